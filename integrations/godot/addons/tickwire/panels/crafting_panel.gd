class_name TickwireCraftingPanel
extends TickwirePanel
## The level's recipes, with what each needs and why it cannot be made.


func _rows() -> Array[Row]:
	var rows: Array[Row] = []
	for recipe: TickwireRecipe in game.recipes():
		var needs: Array = recipe.inputs.map(
			func(it: TickwireAmount) -> String: return "%d %s" % [it.count, tr(it.name)]
		)
		var text: String = "%s: %s\n%s" % [tr(recipe.name), ", ".join(needs), tr(recipe.reason)]
		rows.append(Row.new(text.strip_edges(), [Choice.new("Craft", game.craft.bind(recipe.key), recipe.reason)]))
	return rows
