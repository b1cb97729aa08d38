@tool
extends RefCounted
## Levels built of nodes, the same in 2D and in 3D.


## Adds a part at a place on the ground, in metres east and north.
static func add(under: Node, script: Script, title: String, east: float, north: float, values: Dictionary = {}) -> Node:
	var node: Node = Node2D.new() if under is Node2D else Node3D.new()
	node.set_script(script)
	node.name = title
	if node is Node2D:
		node.position = Vector2(east, -north) * TickwireLayout.USUAL_METRE
	else:
		node.position = Vector3(east, 0, -north)
	under.add_child(node)
	node.owner = under.owner if under.owner else under
	for key: String in values:
		node.set(key, values[key])
	return node


static func layout(is_flat: bool = false) -> Node:
	var node: Node = Node2D.new() if is_flat else Node3D.new()
	node.set_script(TickwireLayout)
	node.name = "Cellar"
	return node


## A lever opens a door in a wall of tiles, and behind that a portal leads to a room with the prize.
static func cellar(is_flat: bool = false) -> Node:
	var level: Node = layout(is_flat)
	level.keys = {"goal": "p0 has gem 1", "item": [{"id": "gem"}], "player": {"start": [^"Hall"]}}
	var hall: Node = add(level, TickwireRoomPart, "Hall", 0, 0)
	var vault: Node = add(level, TickwireRoomPart, "Vault", 40, 7)
	paint(hall, ["#########", "#...#...#", "#.......#", "#...#...#", "#########"])
	add(hall, TickwireSpawnPart, "Start", 1.5, 2.5)
	var wire: Dictionary = {"to": ^"../IronDoor", "action": "open", "delay": "0.25s"}
	add(hall, TickwirePropPart, "Lever", 2.5, 3.5, {"kind": "switch", "keys": {"outputs": [wire]}})
	add(hall, TickwirePropPart, "IronDoor", 4.5, 2.5, {"keys/activation": "indirect"})
	add(hall, TickwirePropPart, "Arch", 7.5, 2.5, {"kind": "portal", "keys/to": ^"../../Vault/Exit"})
	add(vault, TickwirePropPart, "Exit", 0, 0, {"kind": "portal", "keys/to": ^"../../Hall/Arch"})
	add(vault, TickwirePropPart, "Gem", 5, 0, {"kind": "pickup", "keys/item": "gem"})
	add(vault, TickwireSolidPart, "Plinth", 5, 2, {"size": Vector3(2, 1, 0.5)})
	return level


## Its south-west corner is the room's origin.
static func paint(room: Node, rows: Array[String]) -> void:
	var map: Node = TileMapLayer.new() if room is Node2D else GridMap.new()
	map.set_script(TickwireTilesPart)
	map.name = "Walls"
	if map is GridMap:
		map.cell_size = Vector3(1, 3, 1)
	else:
		map.tile_set = TileSet.new()
		map.tile_set.tile_size = Vector2i(32, 32)
	for row: int in rows.size():
		for column: int in rows[row].length():
			if rows[row][column] == "#" and map is GridMap:
				map.set_cell_item(Vector3i(column, 0, row - rows.size()), 0)
			elif rows[row][column] == "#":
				map.set_cell(Vector2i(column, row - rows.size()), 0, Vector2i.ZERO)
	room.add_child(map)
	map.owner = room.owner


static func save(level: Node, path: String) -> PackedScene:
	var scene: PackedScene = PackedScene.new()
	scene.pack(level)
	ResourceSaver.save(scene, path)
	level.free()
	return ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
