extends "suite.gd"

const Scenes: GDScript = preload("scenes.gd")
const Dock: GDScript = preload("res://addons/tickwire/editor/dock.gd")


func _kept(node: Node) -> Node:
	root.add_child(node)
	return node


func _solve(level: Node) -> Dictionary:
	var solver: TickwireSolver = TickwireSolver.start(TickwireBake.new(level).compile(), 1)
	var outcome: Dictionary = {}
	while outcome.is_empty():
		await process_frame
		outcome = solver.take_outcome()
	return outcome


func test_a_scene_bakes_to_the_same_bytes_in_2d_in_3d_and_after_it_is_saved() -> void:
	var bake: TickwireBake = TickwireBake.new(_kept(Scenes.cellar()), "res://cellar.toml")
	expect(bake.problems, [])
	expect_in('outputs = [{ action = "open", delay = "0.25s", to = "iron_door" }]', bake.text)
	expect_in("from = [4, 1.75]\nto = [6, 2.25]\nfloor = 0\ntop = 1", bake.text)
	expect_in('origin = [0, 0]\nsize = 1\nfloor = 0\ntop = 3\nrows = [\n    "#########",', bake.text)
	for is_flat: bool in [true, false]:
		var scene: PackedScene = Scenes.save(Scenes.cellar(is_flat), "res://cellar.tscn")
		expect(TickwireBake.new(_kept(scene.instantiate())).text, bake.text)


func test_laying_rooms_out_and_the_order_of_edits_change_nothing() -> void:
	var level: Node = _kept(Scenes.cellar())
	level.get_node("Hall/IronDoor").set("keys/label", "Heave")
	var before: String = TickwireBake.new(level).text
	level.get_node("Vault").transform = Transform3D(Basis(Vector3.UP, 0.7), Vector3(-123.4, 9, 56.7))
	level.get_node("Hall/IronDoor").set("keys/activation", null)
	level.get_node("Hall/IronDoor").set("keys/activation", "indirect")
	expect(TickwireBake.new(level).text, before)


func test_each_mistake_shows_on_its_node_until_it_is_mended() -> void:
	var mistakes: Array[Array] = [
		["Vault/Gem", "keys/item", "gme", "`gem`"],
		["Hall/IronDoor", "keys/lokced", true, "`locked`"],
		["Hall/IronDoor", "keys/open_time", "soon", "soon"],
		["Hall/Lever", "keys/outputs/0/to", ^"../Gone", "`../Gone` is no prop"],
		["Vault/Gem", "id", "lever", "Hall/Lever"],
		["Hall/Start", "position", Vector3(0.5, 0, -0.5), "inside"],
		["Vault/Plinth", "rotation", Vector3(0.3, 0, 0), "tilted"],
		["Hall/Walls", "cell_size", Vector3(1, 3, 2), "square"],
		["Vault/Gem", "keys/count", NAN, "cannot hold"],
		[".", "keys/tick_rate", 0, "0"],
	]
	for mistake: Array in mistakes:
		var level: Node = _kept(Scenes.cellar())
		var node: TickwirePart = level.get_node(mistake[0])
		var right: Variant = node.get(mistake[1])
		node.set(mistake[1], mistake[2])
		TickwireBake.new(level)
		expect_in(mistake[3], "".join(node._get_configuration_warnings()))
		node.set(mistake[1], right)
		expect(TickwireBake.new(level).problems, [])
		expect(node.problems.is_empty())


func test_every_key_of_every_kind_is_in_the_inspector() -> void:
	var prop: Node = Scenes.add(_kept(Scenes.layout()), TickwirePropPart, "Prop", 0, 0)
	var kinds: Dictionary = TickwireSchema.kinds()
	expect(kinds.size() > 20)
	for kind: String in kinds:
		prop.kind = kind
		var listed: Array = prop.get_property_list().map(
			func(it: Dictionary) -> String: return it.name.get_slice("/", 1).trim_suffix("__count")
		)
		var missing: Array = kinds[kind]["keys"].keys().filter(func(key: String) -> bool: return key not in listed)
		expect(missing, ["room", "at"])


func test_the_inspector_s_properties_make_lists_and_choices() -> void:
	var prop: Node = Scenes.add(_kept(Scenes.layout()), TickwirePropPart, "Prop", 0, 0)
	prop.set("keys/outputs__count", 2)
	prop.set("keys/outputs/1/delay", "1s")
	prop.set("keys/input/_choice", "hold")
	prop.set("keys/input/hold", "2s")
	expect(prop.keys, {"outputs": [null, {"delay": "1s"}], "input": {"hold": "2s"}})
	prop.set("keys/outputs__count", 0)
	prop.set("keys/input/_choice", "auto")
	expect(prop.keys, {"input": "auto"})


func test_an_instanced_scene_is_a_prefab_whose_keys_can_be_changed_or_left_out() -> void:
	var trap: Node = Node3D.new()
	Scenes.add(trap, TickwirePropPart, "Gate", 2, 0, {"keys/size": Vector3(1, 3, 0.2), "keys/label": "Lift"})
	Scenes.add(trap, TickwirePropPart, "Lever", 0, 0, {"kind": "switch", "keys/outputs/0/to": ^"../Gate"})
	var scene: PackedScene = Scenes.save(trap, "res://trap.tscn")
	var level: Node = Scenes.layout()
	for title: String in ["East", "North"]:
		var copy: Node3D = scene.instantiate(PackedScene.GEN_EDIT_STATE_DISABLED)
		copy.name = title
		level.add_child(copy)
		copy.owner = level
	level.get_node("North").rotate_y(PI / 2)
	level.get_node("North/Gate").set("keys/label", null)
	var text: String = TickwireBake.new(_kept(level)).text
	expect_in('id = "east.gate"\nkind = "door"\nat = [2, 0]\nlabel = "Lift"\nsize = [1, 0.2, 3]', text)
	expect_in('id = "north.gate"\nkind = "door"\nat = [0, 2]\nsize = [0.2, 1, 3]', text)
	expect_in('outputs = [{ to = "north.gate" }]', text)


func test_what_an_instance_takes_away_stays_away_once_it_is_saved() -> void:
	var part: Node = Node3D.new()
	var wires: Array = [{"to": ^".", "action": "open", "delay": "1s"}, {"to": ^"."}]
	Scenes.add(
		part, TickwirePropPart, "Lever", 0, 0, {"kind": "switch", "keys": {"on": true, "odd": 1, "outputs": wires}}
	)
	var level: Node = Scenes.layout()
	var copy: Node = Scenes.save(part, "res://part.tscn").instantiate()
	level.add_child(copy)
	copy.owner = level
	level.set_editable_instance(copy, true)
	copy.get_node("Lever").keys = {"outputs": [{"to": ^"."}]}
	var saved: Node = _kept(Scenes.save(level, "res://whole.tscn").instantiate())
	expect(saved.get_child(0).get_node("Lever").keys, {"outputs": [{"to": ^"."}]})


func test_a_turned_solid_is_a_wall_and_a_turned_slope_rises_the_new_way() -> void:
	var level: Node = _kept(Scenes.layout())
	Scenes.add(
		level, TickwireSolidPart, "Wall", 9, 0, {"size": Vector3(10, 2, 0.4), "rotation": Vector3(0, atan2(3, 4), 0)}
	)
	Scenes.add(level, TickwireSolidPart, "Ramp", -9, 0, {"slope": "east", "rotation": Vector3(0, PI / 2, 0)})
	var bake: TickwireBake = TickwireBake.new(level)
	expect(bake.problems, [])
	expect_in("[[room.walls]]\nfrom = [5, -3]\nto = [13, 3]\nthickness = 0.4", bake.text)
	expect_in('slope = "north"', bake.text)


func test_typing_does_not_rebuild_the_inspector_under_the_caret() -> void:
	var level: Node = _kept(Scenes.layout())
	var rebuilds: Array[bool] = []
	level.get_property_list()
	level.property_list_changed.connect(rebuilds.append.bind(true))
	for typed: String in ["", "d", "do", ""]:
		level.set("keys/goal", typed)
	expect(rebuilds.size(), 0)
	level.set("keys/tick_rate", 30)
	expect(rebuilds.size(), 1)


func test_text_stays_text() -> void:
	var level: Node = _kept(Scenes.layout())
	var title: String = 'a"\n[[prop]]\\ é\u001b'
	Scenes.add(level, TickwirePropPart, "Door", 3, 0, {"keys/name": title})
	var things: Array = TickwireSession.alone(TickwireBake.new(level).compile(), null).advance(0).appeared
	expect(things.filter(func(it: TickwireThing) -> bool: return it.kind == "door")[0].name, title)


func test_baking_never_replaces_what_was_typed() -> void:
	var level: Node = _kept(Scenes.cellar())
	var bake: TickwireBake = TickwireBake.new(level, "user://kept.toml")
	for typed: Array in [["name = 'mine'", "was not baked"], [bake.text + "# mine", "has been edited"]]:
		write(bake.path, typed[0])
		expect_in(typed[1], bake.save())
		expect(FileAccess.get_file_as_string(bake.path), typed[0])
	write(bake.path, bake.text.replace("\n", "\r\n"))
	level.set("keys/name", "Renamed")
	expect(TickwireBake.new(level, bake.path).save(), "")
	expect_in("Renamed", FileAccess.get_file_as_string(bake.path))


func test_the_solver_finds_the_way_or_says_what_blocks_it() -> void:
	var level: Node = _kept(Scenes.cellar())
	expect_in("p0 use lever", Dock.describe(await _solve(level)))
	level.get_node("Hall/Lever").set("keys/outputs__count", 0)
	var report: String = Dock.describe(await _solve(level))
	expect_in("Stuck", report)
	expect_in("iron_door", report)
	level.set("keys/goal", null)
	expect_in("no `goal`", Dock.describe(await _solve(level)))
