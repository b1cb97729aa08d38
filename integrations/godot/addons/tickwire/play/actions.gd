extends RefCounted
## Turns the input map's actions into a player's controls and commands.

const PREFIX: String = "tickwire_"
## Each is given when the action of its name is pressed, if the input map has one.
const COMMANDS: Array[String] = [
	"jump", "traverse", "confirm", "close", "cancel", "shoot", "reload", "grab", "let_go", "throw"
]
const KEYS: Dictionary[String, Key] = {
	"left": KEY_A,
	"right": KEY_D,
	"forward": KEY_W,
	"back": KEY_S,
	"interact": KEY_E,
	"attack": KEY_F,
	"jump": KEY_SPACE,
	"crouch": KEY_C,
	"peek": KEY_Q,
	"traverse": KEY_V,
	"reload": KEY_R,
	"grab": KEY_G,
	"let_go": KEY_H,
	"throw": KEY_T,
	"cancel": KEY_X,
	"close": KEY_ESCAPE,
	"inventory": KEY_I,
	"crafting": KEY_K,
	"network": KEY_F3,
}
const BUTTONS: Dictionary[String, JoyButton] = {
	"interact": JOY_BUTTON_X,
	"attack": JOY_BUTTON_RIGHT_SHOULDER,
	"jump": JOY_BUTTON_A,
	"close": JOY_BUTTON_B,
	"inventory": JOY_BUTTON_Y,
	"crafting": JOY_BUTTON_BACK,
}
## Each is an axis and a sign.
const STICK: Dictionary[String, Vector2i] = {
	"left": Vector2i(JOY_AXIS_LEFT_X, -1),
	"right": Vector2i(JOY_AXIS_LEFT_X, 1),
	"forward": Vector2i(JOY_AXIS_LEFT_Y, -1),
	"back": Vector2i(JOY_AXIS_LEFT_Y, 1),
}
const DEAD_ZONE: float = 0.2


static func default_events(action: String) -> Array[InputEvent]:
	var key: InputEventKey = InputEventKey.new()
	key.physical_keycode = KEYS[action]
	var events: Array[InputEvent] = [key]
	if action in BUTTONS:
		var button: InputEventJoypadButton = InputEventJoypadButton.new()
		button.button_index = BUTTONS[action]
		events.append(button)
	if action in STICK:
		var stick: InputEventJoypadMotion = InputEventJoypadMotion.new()
		stick.axis = STICK[action].x as JoyAxis
		stick.axis_value = STICK[action].y
		events.append(stick)
	for event: InputEvent in events:
		event.device = -1
	return events


## Gives the input map the actions that the project has not set.
static func add_missing() -> void:
	for action: String in KEYS:
		if not InputMap.has_action(PREFIX + action):
			InputMap.add_action(PREFIX + action, DEAD_ZONE)
			for event: InputEvent in default_events(action):
				InputMap.action_add_event(PREFIX + action, event)


## Sets the movement and the buttons. Forward is up the screen.
static func hold(controls: TickwireControls, viewport: Viewport) -> void:
	var focus: Control = viewport.gui_get_focus_owner()
	var is_typing: bool = focus is LineEdit or focus is TextEdit
	var walk: Vector2 = Vector2.ZERO
	if not is_typing:
		walk = Input.get_vector(PREFIX + "left", PREFIX + "right", PREFIX + "back", PREFIX + "forward")
	var camera: Camera3D = viewport.get_camera_3d()
	if camera != null:
		walk = walk.rotated(atan2(-camera.global_basis.x.z, camera.global_basis.x.x))
	controls.move_x = walk.x
	controls.move_y = walk.y
	for button: String in ["interact", "crouch", "peek"]:
		# A tap can begin and end between two frames.
		var is_down: bool = Input.is_action_pressed(PREFIX + button) or Input.is_action_just_pressed(PREFIX + button)
		controls.set(button, is_down and not is_typing)


static func command_of(event: InputEvent) -> String:
	for command: String in COMMANDS:
		if InputMap.has_action(PREFIX + command) and event.is_action_pressed(PREFIX + command):
			return command
	return ""
