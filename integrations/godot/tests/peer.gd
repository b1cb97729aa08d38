extends SceneTree
## One peer of a match, which walks at random: ROLE PORT [REPLAY]. It prints what it hears, and the hash that it ends
## on.
##
## A host ends the match two seconds after it has heard all that its role waits for.

const WAITS_FOR: Dictionary[String, Array] = {
	"host": ["players_joined", "players_joined", "players_joined", "players_left"], "udp-host": ["players_joined"]
}

var _game: TickwireMatch = TickwireMatch.new()
var _awaited: Array
var _dice: RandomNumberGenerator = RandomNumberGenerator.new()


func _initialize() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	Engine.max_fps = 60
	_dice.seed = arguments[0].hash()
	_awaited = WAITS_FOR.get(arguments[0], []).duplicate()
	root.add_child(_game)
	await process_frame
	_game.reads_input = false
	_game.replay_path = arguments[2] if arguments.size() > 2 else ""
	_game.options.timeout_seconds = 3
	_game.noticed.connect(_hear)
	_game.advanced.connect(_play)
	_game.failed.connect(func(error: TickwireError) -> void: print("failed: ", error.message))
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	var port: int = arguments[1].to_int()
	match arguments[0]:
		"udp-host":
			_game.host(TickwireLevel.embedded("foundry"), "127.0.0.1:%d" % port)
		"host":
			peer.set_bind_ip("127.0.0.1")
			peer.create_server(port)
			_game.multiplayer.multiplayer_peer = peer
			_game.host(TickwireLevel.embedded("foundry"))
		_:
			peer.create_client("127.0.0.1", port)
			_game.multiplayer.multiplayer_peer = peer
			_game.join()


func _hear(notice: TickwireNotice) -> void:
	print(notice.kind, " ", notice.text)
	if notice.kind in _awaited:
		_awaited.erase(notice.kind)
		if _awaited.is_empty():
			_game.session.stop_at(_game.session.read_stats().confirmed_tick + 120)


func _play(frame: TickwireFrame) -> void:
	if frame.stage == "finished":
		_game.advanced.disconnect(_play)
		print("%d rollbacks\nhash %s" % [_game.session.read_stats().rollbacks, _game.session.hash()])
		await create_timer(1).timeout
		quit()
	elif _game.player != null and _dice.randi() % 10 == 0:
		print("playing")
		_game.controls.move_x = _dice.randf_range(-1, 1)
		_game.controls.move_y = _dice.randf_range(-1, 1)
		_game.controls.interact = _dice.randi() % 2 == 0
