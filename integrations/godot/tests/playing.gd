extends "suite.gd"

const Scenes: GDScript = preload("scenes.gd")
const SHOP: String = """
item = [{ id = 'coin' }, { id = 'iron', name = '[b]iron[/b]' }, { id = 'nail' }]
recipe = [{ id = 'nail', inputs = 'iron', outputs = 'nail' }]
prop = [{ id = 'shop', kind = 'vendor', at = [1, 0], currency = 'coin', items = { iron = 3 } },
	{ id = 'anvil', kind = 'station', at = [-1, 0], station = 'anvil' }]
player = { items = { coin = 2 } }
"""
const TOLL: String = """
entry = [{ id = 'e', activity = 'd' }]
script = [{ id = 's', on = { trigger = 'talk' }, then = [{ raise = 'e' }] }]
dialogue = [{ id = 'd', nodes = [{ text = 'One', choices = [{ text = 'Pay', next = 'b', then = [{ fact = 'paid' }] }] },
	{ id = 'b', text = 'Two', choices = [{ text = 'Pay', then = [{ fact = 'paid', add = 9 }] }, { text = 'No' }] }] }]
"""


func _match() -> TickwireMatch:
	var game: TickwireMatch = TickwireMatch.new()
	root.add_child(game)
	game.set_process(false)
	return game


func _level(text: String) -> TickwireLevel:
	return TickwireLevel.load(TickwireSource.gather("res://level.toml", text.to_utf8_buffer()))


func _run(game: TickwireMatch, frames: int) -> void:
	for frame: int in frames:
		game._process(1.0 / 60)


func _view(is_flat: bool) -> Node:
	var view: Node = Node2D.new() if is_flat else Node3D.new()
	view.set_script(TickwireView)
	return view


func _press(panel: TickwirePanel, label: String) -> void:
	panel.refresh()
	var buttons: Array[Node] = panel.find_children("*", "Button", true, false)
	buttons.filter(func(it: Button) -> bool: return label in it.text)[0].pressed.emit()


func _words(panel: TickwirePanel) -> String:
	panel.refresh()
	return "|".join(panel.find_children("*", "Label", true, false).map(func(it: Label) -> String: return it.text))


func test_the_input_map_plays_a_scene_whose_own_nodes_follow() -> void:
	for is_flat: bool in [true, false]:
		var game: TickwireMatch = _match()
		var level: Node = Scenes.cellar(is_flat)
		var gem: Node = level.get_node("Vault/Gem")
		gem.add_child(Node.new())
		var view: Node = _view(is_flat)
		view.game = game
		view.add_child(level)
		view.follower = Node2D.new() if is_flat else Node3D.new()
		view.add_child(view.follower)
		root.add_child(view)
		var heard: Array[String] = []
		game.event_confirmed.connect(func(event: TickwireWorldEvent) -> void: heard.append(event.name))
		expect(game.play_alone(TickwireBake.new(level).compile()), OK)
		_run(game, 10)
		expect([level.get_node("Hall").visible, level.get_node("Vault").visible], [true, false])
		expect(game.prompts()[0].verb, "use")
		Input.action_press(&"tickwire_interact")
		_run(game, 2)
		Input.action_release(&"tickwire_interact")
		await process_frame
		_run(game, 60)
		expect(game.looks[game.session.find("iron_door")].phase, "open")
		Input.action_press(&"tickwire_right")
		_run(game, 120)
		Input.action_release(&"tickwire_right")
		expect("teleported" in heard)
		expect([level.get_node("Hall").visible, gem.is_visible_in_tree()], [false, true])
		expect(view.node_of(game.session.find("gem")), gem)
		expect(view.node_of(game.player.actor).global_position, view.follower.global_position)
		expect(view.follower.global_position.x > 40 * (32 if is_flat else 1))
		game.leave()
		expect([gem.visible, game.things.size()], [false, 0])


func test_a_late_view_catches_up_and_a_scene_is_animated_by_phase() -> void:
	var door: Node3D = Node3D.new()
	var animator: AnimationPlayer = AnimationPlayer.new()
	animator.add_animation_library("", AnimationLibrary.new())
	animator.get_animation_library("").add_animation("opening", Animation.new())
	door.add_child(animator)
	animator.owner = door
	var game: TickwireMatch = _match()
	game.play_alone(_level("prop = [{ id = 'door', kind = 'door', at = [1, 2] }]"))
	_run(game, 2)
	var view: Node = _view(false)
	view.scenes["door"] = Scenes.save(door, "user://door.tscn")
	root.add_child(view)
	var id: int = game.session.find("door")
	expect(view.node_of(id).position, Vector3(1, 0, -2))
	game.interact("use", id)
	_run(game, 3)
	expect(view.node_of(id).get_child(0).assigned_animation, "opening")
	game.session.change_level(_level("name = 'next'"), 0)
	_run(game, 30)
	expect([game.level.name(), view.node_of(id), game.things.size()], ["next", null, 1])
	expect(view.node_of(game.player.actor).is_visible_in_tree())


func test_each_level_has_its_own_scene_whenever_that_comes_or_goes() -> void:
	var game: TickwireMatch = _match()
	var view: Node = _view(false)
	root.add_child(view)
	var scenes: Array[Node] = []
	for title: String in ["first", "second"]:
		scenes.append(Scenes.layout())
		scenes[-1].keys = {"name": title}
		var pivot: Node = Scenes.add(Scenes.add(scenes[-1], TickwirePropPart, "Door", 3, 0), null, "Pivot", 0, 0)
		Scenes.add(pivot, TickwirePropPart, "Lever", 0, 2, {"kind": "switch"}).add_child(Node3D.new())
	var levels: Array = scenes.map(func(it: Node) -> TickwireLevel: return TickwireBake.new(it).compile())
	view.add_child(scenes[0])
	game.play_alone(levels[0])
	_run(game, 5)
	var lever: Node = view.node_of(game.session.find("lever"))
	expect([lever.get_parent(), lever.position], [scenes[0], Vector3(3, 0, -2)])
	for turn: int in [1, 0, 1]:
		game.session.change_level(levels[turn], 0)
		_run(game, 30)
		expect([game.level.name(), scenes[0].visible], [levels[turn].name(), turn == 0])
	view.add_child(scenes[1])
	await process_frame
	expect(view.node_of(game.session.find("lever")).get_parent(), scenes[1])
	scenes[1].free()
	_run(game, 2)
	expect(view.node_of(game.session.find("lever")).is_visible_in_tree())


func test_a_client_fails_once_when_its_server_goes() -> void:
	var game: TickwireMatch = _match()
	var said: Array[String] = []
	game.failed.connect(func(error: TickwireError) -> void: said.append(error.message))
	expect(game.join(), FAILED)
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	peer.create_mesh(2)
	game.multiplayer.multiplayer_peer = peer
	expect(game.join(), OK)
	game.multiplayer.server_disconnected.emit()
	_run(game, 3)
	expect([said.size(), game.session], [2, null])
	expect_in("server has gone", said[1])
	game.multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()


func test_the_panels_buy_and_craft() -> void:
	var game: TickwireMatch = _match()
	var hud: Control = load("res://addons/tickwire/panels/hud.tscn").instantiate()
	root.add_child(hud)
	for panel: String in ["Inventory", "Network"]:
		hud.get_node(panel).is_open = true
	game.play_alone(_level(SHOP))
	_run(game, 10)
	expect_in("[E] ", _words(hud.get_node("Prompt")))
	game.interact("use", game.player.target)
	_run(game, 3)
	_press(hud.get_node("Dialogue"), "iron")
	_run(game, 3)
	expect_in("1 coin|1 [b]iron[/b]", _words(hud.get_node("Inventory")))
	_press(hud.get_node("Dialogue"), "Close")
	game.interact("use", game.session.find("anvil"))
	_run(game, 3)
	_press(hud.get_node("Crafting"), "Craft")
	_run(game, 3)
	expect_in("1 nail", _words(hud.get_node("Inventory")))
	expect_in("Health 100", _words(hud.get_node("Status")))
	expect_in("1 in the match", _words(hud.get_node("Network")))


func test_a_double_click_pays_once_and_the_interact_key_presses_the_reply_with_the_focus() -> void:
	var game: TickwireMatch = _match()
	var panel: TickwireDialoguePanel = TickwireDialoguePanel.new()
	root.add_child(panel)
	game.play_alone(_level(TOLL))
	game.session.trigger("talk")
	_run(game, 5)
	panel._process(1.0)
	panel._process(1.0)
	for click: int in 2:
		_press(panel, "Pay")
		_run(game, 5)
		panel._process(0.15)
	expect(game.session.fact("paid"), 1)
	panel._process(1.0)
	panel._focus(1)
	var press: InputEventAction = InputEventAction.new()
	press.action = &"tickwire_interact"
	press.pressed = true
	Input.action_press(press.action)
	_run(game, 3)
	root.push_input(press)
	_run(game, 5)
	Input.action_release(press.action)
	expect([game.session.fact("paid"), game.player.has_dialogue], [1, false])


func test_a_save_that_cannot_be_read_leaves_the_game_running() -> void:
	var game: TickwireMatch = _match()
	var said: Array[String] = []
	game.failed.connect(func(error: TickwireError) -> void: said.append(error.kind))
	write("user://shop.toml", SHOP)
	game.source = load("user://shop.toml")
	game.play_alone()
	_run(game, 2)
	game.session.interact_with_slot(0, "buy", game.session.find("shop"), 0, 1)
	_run(game, 3)
	var before: TickwireSession = game.session
	var carried: int = game.inventory().size()
	expect(game.play_alone(game.source.compile().with_saved_game([])), FAILED)
	expect(game.host(game.source.compile().with_saved_game(before.save().slice(1)), "127.0.0.1:0"), FAILED)
	expect([said, game.session == before], [["bad_file", "bad_file"], true])
	expect(game.play_alone(game.source.compile().with_saved_game(before.save())), OK)
	_run(game, 2)
	expect([carried, game.inventory().size()], [2, 2])


func test_a_level_finds_its_files_however_they_were_saved() -> void:
	write("user://clean/main.toml", "name = 'a'\nscripts = ['rules.lua']")
	write("user://clean/rules.lua", "on.start(function() facts.x = 1 end)")
	write("user://odd/main.toml", "\ufeffname = 'a'\r\ninclude = 'Parts\\More.TOML'")
	write("user://odd/parts/more.toml", "scripts = '../RULES.lua'")
	write("user://odd/rules.lua", "on.start(function()\r\n facts.x = 1 end)")
	expect(load("user://odd/main.toml").compile().hash(), load("user://clean/main.toml").compile().hash())


func test_a_misuse_is_an_error_that_names_its_cause() -> void:
	var game: TickwireMatch = _match()
	var said: Array[String] = []
	game.failed.connect(func(error: TickwireError) -> void: said.append(error.kind))
	write("user://bad.toml", "scripts = ['gone.lua']")
	game.source = load("user://bad.toml")
	expect(game.play_alone(), FAILED)
	expect(game.host(_level(SHOP), "0.0.0.0:0"), FAILED)
	expect(game.join("nowhere"), FAILED)
	expect(said, ["bad_level", "bad_argument", "bad_argument"])
	game.play_alone(_level(SHOP))
	_run(game, 2)
	var misuses: Dictionary[String, Callable] = {
		"jump": game.perform.bind("jmup"),
		"`prop`: -1": game.interact.bind("use", -1),
		"999": game.session.contents.bind(999),
		"`level`: it is null": game.session.change_level.bind(null, 0),
	}
	for cause: String in misuses:
		misuses[cause].call()
		expect_in(cause, TickwireError.last().message)
	expect([game.perform("jump"), TickwireError.last()], [OK, null])


func test_a_handler_can_leave_and_a_replay_keeps_the_one_before() -> void:
	var game: TickwireMatch = _match()
	game.replay_path = "user://replays/last.twr"
	game.event_confirmed.connect(_leave_after_five.bind(game))
	for path: String in ["user://replays/last.twr", "user://replays/last-2.twr"]:
		game.play_alone(_level(SHOP))
		_run(game, 6)
		game.perform("cancel")
		_run(game, 6)
		expect(game.stage, "left")
		expect(TickwireSession.verify(FileAccess.get_file_as_bytes(path)).is_ok)


func _leave_after_five(event: TickwireWorldEvent, game: TickwireMatch) -> void:
	if event.tick > 5:
		game.leave()
