class_name TickwireCraftingPanel
extends TickwirePanel
## The level's recipes, with what each needs and why it cannot be made. Using a station opens it.


func _ready() -> void:
	super()
	if game != null:
		game.event_happened.connect(_open_at_station)


func _open_at_station(event: TickwireWorldEvent) -> void:
	var is_own: bool = game.player != null and event.by == game.player.actor
	if (
		is_own
		and event.name == "activated"
		and event.subject in game.things
		and game.things[event.subject].kind == "station"
	):
		is_open = true
		refresh()
		_focus(0)


func _rows() -> Array[Row]:
	var rows: Array[Row] = []
	for recipe: TickwireRecipe in game.recipes():
		var needs: Array = recipe.inputs.map(
			func(it: TickwireIngredient) -> String: return "%d %s" % [it.count, tr(it.name)]
		)
		var text: String = "%s: %s\n%s" % [tr(recipe.name), ", ".join(needs), tr(recipe.reason)]
		rows.append(Row.new(text.strip_edges(), [Choice.new("Craft", game.craft.bind(recipe.key), recipe.reason)]))
	return rows
