class_name TickwireDialoguePanel
extends TickwirePanel
## The player's dialogue, or the chest, shop or list of verbs that they have open. It takes the focus as it opens.
##
## In a dialogue, the interact action presses the button that has the focus.

## A line takes no answer so soon after it appears, since that would be the end of a double click on the last.
const SETTLE_SECONDS: float = 0.4

var _said: Array
var _said_for: float


func _init() -> void:
	visibility_changed.connect(_focus.bind(0), CONNECT_DEFERRED)


func _exit_tree() -> void:
	if is_instance_valid(game):
		game.has_dialogue_screen = false


func _process(delta: float) -> void:
	_said_for += delta
	if game != null:
		game.has_dialogue_screen = is_open
	super(delta)


func _unhandled_input(event: InputEvent) -> void:
	super(event)
	if (
		is_visible_in_tree()
		and not _said.is_empty()
		and game.reads_input
		and event.is_action_pressed(&"tickwire_interact")
	):
		var focused: Control = get_viewport().gui_get_focus_owner()
		if focused not in _buttons():
			_focus(0)
		elif not focused.disabled:
			focused.pressed.emit()


func _rows() -> Array[Row]:
	var line: TickwireDialogue = game.dialogue()
	var said: Array = [line.text, line.replies.map(func(it: TickwireReply) -> String: return it.text)] if line else []
	if said != _said:
		_said = said
		_said_for = 0.0
	if line != null:
		return _dialogue_rows(line)
	var menu: TickwireMenu = game.menu()
	if menu != null:
		return _menu_rows(menu)
	return []


func _dialogue_rows(line: TickwireDialogue) -> Array[Row]:
	var rows: Array[Row] = [Row.new("%s: %s" % [tr(line.speaker), tr(line.text)] if line.speaker else line.text)]
	for at: int in line.replies.size():
		var why_not: String = "" if line.replies[at].is_enabled else tr("You cannot say that now.")
		rows.append(Row.new("", [Choice.new(line.replies[at].text, _answer.bind(game.choose, at), why_not)]))
	if line.replies.is_empty():
		rows.append(Row.new("", [Choice.new("Go on", _answer.bind(game.perform, "confirm"))]))
	return rows


func _answer(action: Callable, argument: Variant) -> void:
	if _said_for >= SETTLE_SECONDS:
		action.call(argument)


func _menu_rows(menu: TickwireMenu) -> Array[Row]:
	var rows: Array[Row] = []
	if menu.text:
		rows.append(Row.new(menu.text))
	for at: int in menu.entries.size():
		var entry: TickwireMenuEntry = menu.entries[at]
		var text: String = tr(entry.prompt.label)
		if menu.currency:
			text += tr(" for %d %s") % [entry.price, tr(menu.currency_name)]
		if entry.stock:
			text += " (%d)" % entry.stock
		rows.append(Row.new("", [Choice.new(text, game.choose.bind(at), entry.prompt.reason)]))
	rows.append(Row.new("", [Choice.new("Close", game.perform.bind("close"))]))
	return rows
