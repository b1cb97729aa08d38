@icon("../icon.svg")
class_name TickwirePanel
extends PanelContainer
## Rows of labels and buttons about a match, which the theme styles. It is hidden while it has none. A level's text
## stays text.
##
## To make your own, extend it and override [method _rows].

const REFRESH_SECONDS: float = 0.1

## The match. With none it is the first in the tree.
@export var game: TickwireMatch
## Whether it is wanted on the screen.
@export var is_open: bool = true
## An action that opens and shuts it.
@export var toggle_action: StringName

var _box: VBoxContainer = VBoxContainer.new()
var _shown: Array[Row]
var _layout: Array
var _due: float


## A line of text, and what can be done with it.
class Row:
	var text: String
	var buttons: Array[Choice]
	## From 0 to 1. Above 0 it has a bar.
	var progress: float

	func _init(words: String = "", choices: Array[Choice] = []) -> void:
		text = words
		buttons = choices


## A button. With a reason it is disabled, and says why.
class Choice:
	var text: String
	var action: Callable
	var reason: String

	func _init(words: String, does: Callable, why_not: String = "") -> void:
		text = words
		action = does
		reason = why_not


func _ready() -> void:
	game = game if game else get_tree().get_first_node_in_group(TickwireMatch.GROUP)
	mouse_filter = Control.MOUSE_FILTER_IGNORE
	add_child(_box)
	visible = false


func _process(delta: float) -> void:
	_due -= delta
	if _due <= 0.0:
		refresh()


func _unhandled_input(event: InputEvent) -> void:
	if InputMap.has_action(toggle_action) and event.is_action_pressed(toggle_action):
		is_open = not is_open
		refresh()
		_focus(0)


## Reads the match again now, and not at the next tenth of a second.
func refresh() -> void:
	_due = REFRESH_SECONDS
	_shown.assign(_rows() if is_open and game != null and game.session != null else [])
	visible = not _shown.is_empty()
	# Controls are kept where they can be, so that a button is still there when its click ends.
	var layout: Array = _shown.map(
		func(row: Row) -> Array: return [row.text != "", row.buttons.size(), row.progress > 0]
	)
	if layout != _layout:
		_layout = layout
		_rebuild()
	for at: int in _shown.size():
		_fill(_box.get_child(at), _shown[at])


# What to show now.
func _rows() -> Array[Row]:
	return []


func _rebuild() -> void:
	var focused: int = _buttons().find(get_viewport().gui_get_focus_owner())
	for old: Node in _box.get_children():
		_box.remove_child(old)
		old.queue_free()
	for at: int in _shown.size():
		var line: HBoxContainer = _line(at)
		_fill(line, _shown[at])
		_box.add_child(line)
	if focused >= 0:
		_focus(focused)


func _fill(line: Node, row: Row) -> void:
	var controls: Array[Node] = line.get_children()
	if row.text:
		controls.pop_front().text = row.text
	for choice: Choice in row.buttons:
		var button: Button = controls.pop_front()
		button.text = choice.text
		button.tooltip_text = choice.reason
		button.disabled = choice.reason != ""
	if controls:
		controls[0].value = row.progress


func _line(at: int) -> HBoxContainer:
	var row: Row = _shown[at]
	var line: HBoxContainer = HBoxContainer.new()
	if row.text:
		var label: Label = Label.new()
		label.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		label.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART if custom_minimum_size.x else TextServer.AUTOWRAP_OFF
		line.add_child(label)
	for index: int in row.buttons.size():
		var button: Button = Button.new()
		button.size_flags_horizontal = Control.SIZE_FILL if row.text else Control.SIZE_EXPAND_FILL
		button.size_flags_vertical = Control.SIZE_SHRINK_CENTER
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.pressed.connect(_press.bind(at, index))
		button.gui_input.connect(_keep_jump.bind(button))
		line.add_child(button)
	if row.progress > 0.0:
		var bar: ProgressBar = ProgressBar.new()
		bar.max_value = 1.0
		bar.custom_minimum_size.x = 120
		bar.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		line.add_child(bar)
	return line


# The row may be a tenth of a second old, and its slot empty by now.
func _press(at: int, index: int) -> void:
	var pressed: Choice = _shown[at].buttons[index]
	refresh()
	var now: Choice = _shown[at].buttons[index] if at < _shown.size() and index < _shown[at].buttons.size() else null
	if (
		now != null
		and now.text == pressed.text
		and now.action.get_bound_arguments() == pressed.action.get_bound_arguments()
	):
		now.action.call()


# Space is also ui_accept, and a jump should not drop what has the focus.
func _keep_jump(event: InputEvent, button: Button) -> void:
	if event is InputEventKey and event.is_action(&"tickwire_jump"):
		button.accept_event()
		if event.is_action_pressed(&"tickwire_jump") and game.reads_input:
			game.perform("jump")


func _buttons() -> Array[Node]:
	return _box.find_children("*", "Button", true, false)


func _focus(index: int) -> void:
	var buttons: Array[Node] = _buttons()
	if visible and not buttons.is_empty():
		buttons[mini(index, buttons.size() - 1)].grab_focus()
