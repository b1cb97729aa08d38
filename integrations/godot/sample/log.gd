extends TickwirePanel
## A panel of the game's own: what was said and found in the last few seconds.

const SECONDS: float = 5.0

var _lines: Array[String]


func _ready() -> void:
	super()
	game.event_confirmed.connect(_hear)


func _rows() -> Array[Row]:
	var rows: Array[Row] = []
	for line: String in _lines.slice(-3):
		rows.append(Row.new(line))
	return rows


func _hear(event: TickwireWorldEvent) -> void:
	var is_own: bool = game.player != null and event.subject == game.player.actor
	if event.name == "emitted":
		_say("%s: %s" % [event.field("name").text.capitalize(), event.field("values.0").text])
	elif event.name == "items_gained" and is_own and event.tick > 0:
		_say("You get %s %s." % [event.field("count").text, event.field("item").text])
	elif event.name == "joined" and game.player != null and not is_own:
		_say("Someone joins the party.")
	elif event.name == "goal_reached":
		_say("The king sleeps. You have won.")


func _say(line: String) -> void:
	_lines.append(line)
	await get_tree().create_timer(SECONDS).timeout
	_lines.erase(line)
