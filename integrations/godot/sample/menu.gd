extends CenterContainer
## Plays alone, hosts or joins. The match runs over ENet, and would run the same over any other [MultiplayerPeer].

@onready var _game: TickwireMatch = $"../Match"
@onready var _address: LineEdit = %Address
@onready var _key: LineEdit = %Key
@onready var _note: Label = %Note


func _ready() -> void:
	%Play.pressed.connect(func() -> void: _game.play_alone(TickwireLevel.embedded("barrow")))
	%Host.pressed.connect(_connect.bind(true))
	%Join.pressed.connect(_connect.bind(false))
	%Play.grab_focus()
	_game.stage_changed.connect(_show_if_out)
	_game.failed.connect(func(error: TickwireError) -> void: _end(error.message))


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and event.keycode == KEY_F10:
		_end("You have left the barrow.")


func _connect(is_host: bool) -> void:
	var address: PackedStringArray = _address.text.strip_edges().rsplit(":", true, 1)
	if address.size() != 2 or not address[0].is_valid_ip_address() or address[1].to_int() not in range(1, 65536):
		_note.text = "An address is an IP address and a port, such as 127.0.0.1:7777."
		return
	if is_host and _key.text == "" and not address[0].begins_with("127."):
		_note.text = "Give the party a key, or anyone could join."
		return
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	var port: int = address[1].to_int()
	if is_host:
		peer.set_bind_ip(address[0])
	if (peer.create_server(port) if is_host else peer.create_client(address[0], port)) != OK:
		_note.text = "Cannot %s %s." % ["listen on" if is_host else "reach", _address.text]
		return
	multiplayer.multiplayer_peer = peer
	_game.options.key = _key.text
	if is_host:
		_game.host(TickwireLevel.embedded("barrow"))
	else:
		_game.join()


func _show_if_out(stage: String) -> void:
	visible = stage == "left"
	if visible and is_inside_tree():
		%Play.grab_focus()


func _end(why: String) -> void:
	_game.leave()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	_note.text = why
