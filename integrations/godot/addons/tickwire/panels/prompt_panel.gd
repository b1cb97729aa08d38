class_name TickwirePromptPanel
extends TickwirePanel
## What the interact button would do or why it would not, and how far a hold or a craft has got.


func _rows() -> Array[Row]:
	var player: TickwirePlayer = game.player
	if player == null or player.has_menu or player.has_dialogue or (player.prompt == "" and player.progress == 0.0):
		return []
	var thing: TickwireThing = game.things.get(player.target)
	var what: String = tr(player.prompt) + (": " + tr(thing.name) if thing and thing.name else "")
	var row: Row = Row.new("%s. %s" % [what, tr(player.reason)] if player.reason else "[%s] %s" % [_button(), what])
	if player.prompt == "":
		row.text = ""
	row.progress = player.progress
	return [row]


func _button() -> String:
	var events: Array[InputEvent] = InputMap.action_get_events(&"tickwire_interact")
	if events and events[0] is InputEventKey and events[0].physical_keycode:
		return events[0].as_text_physical_keycode()
	return events[0].as_text() if events else "?"
