@tool
class_name TickwireBake
extends RefCounted
## A scene as a level's file, and what [code]tickwire check[/code] finds in it. One scene always gives the same bytes.

const Geometry: GDScript = preload("geometry.gd")
const Stamp: GDScript = preload("stamp.gd")
## The room of a level that has none.
const ONLY_ROOM: String = "world"

## The file that it is for: the scene's, as [code].toml[/code].
var path: String
## What the file holds.
var text: String
## Each has a [code]node[/code], a [code]message[/code] and [code]is_error[/code].
var problems: Array[Dictionary]

var _layout: TickwireLayout
var _lines: PackedStringArray
# The node that each line is about.
var _owners: Array[TickwirePart]
var _is_whole: bool


## Bakes and checks a level, and leaves each problem on its node. It writes nothing.
func _init(layout: TickwireLayout, to: String = "") -> void:
	_layout = layout
	path = to if to else layout.level_path()
	var parts: Array[TickwirePart] = layout.parts()
	var rooms: Array[TickwirePart] = parts.filter(func(it: Node) -> bool: return it is TickwireRoomPart)
	_add_level()
	_add_rooms(rooms, parts)
	for part: TickwirePart in parts:
		if part is TickwirePropPart:
			_add_prop(part, rooms.is_empty())
	text = Stamp.stamped("\n".join(_lines) + "\n")
	_is_whole = problems.is_empty()
	_check()
	var messages: Dictionary[Node, PackedStringArray] = {}
	for problem: Dictionary in problems:
		var said: String = ("Error: " if problem.is_error else "Warning: ") + problem.message
		messages[problem.node] = messages.get(problem.node, PackedStringArray()) + PackedStringArray([said])
	for part: TickwirePart in parts + ([layout] as Array[TickwirePart]):
		part.problems = messages.get(part, PackedStringArray())


## Whether the level cannot be played.
func has_errors() -> bool:
	return problems.any(func(it: Dictionary) -> bool: return it.is_error)


## The level, or null if it has errors.
func compile() -> TickwireLevel:
	return null if has_errors() else TickwireLevel.load(_files())


## Writes the file, and gives the reason if it does not.
##
## A level with errors is written, as the file has them too, unless some node could not be put in it at all.
func save() -> String:
	if not _is_whole:
		return "%s is not baked, because of %s: %s" % [path, problems[0].node.name, problems[0].message]
	return Stamp.write(path, text)


func _files() -> Array[TickwireLevelFile]:
	return TickwireSource.gather(path, text.to_utf8_buffer())


func _check() -> void:
	for found: TickwireProblem in TickwireLevel.check(_files()):
		var line: int = found.line - 1 - Stamp.LINES
		if found.path == path and line >= 0 and line < _owners.size():
			_report(_owners[line], _with_nodes(found.message), found.is_error)
		else:
			_report(_layout, "%s:%d: %s" % [found.path, found.line, found.message], found.is_error)


# A message about a duplicate gives the line of the first.
func _with_nodes(message: String) -> String:
	var line: int = message.get_slice(path + ":", 1).to_int() - 1 - Stamp.LINES
	if not message.contains(path + ":") or line < 0 or line >= _owners.size():
		return message
	return message.replace("%s:%d" % [path, line + 1 + Stamp.LINES], _layout.get_path_to(_owners[line]))


func _report(node: TickwirePart, message: String, is_error: bool = true) -> void:
	problems.append({"node": node, "message": message, "is_error": is_error})


func _add_level() -> void:
	var table: Dictionary = {"name": path.get_file().get_basename()}.merged(_convert(_layout, _layout.keys), true)
	for key: String in ["include", "scripts"]:
		var files: Array = _layout.get(key).filter(func(it: TickwireSource) -> bool: return it != null)
		if files:
			table[key] = files.map(func(it: TickwireSource) -> String: return _relative(it.real_path()))
	_add_table(_layout, "", table)


func _add_rooms(rooms: Array[TickwirePart], parts: Array[TickwirePart]) -> void:
	var contents: Dictionary[Node, Array] = {}
	for part: TickwirePart in parts:
		if part is not TickwireKeyed:
			contents.get_or_add(part.room(), []).append(part)
	if rooms.is_empty():
		_add_room(_layout, {"id": ONLY_ROOM}, contents.get(_layout, []))
		return
	for stray: TickwirePart in contents.get(_layout, []):
		_report(stray, "it is in no room; move it under one")
	for room: TickwireRoomPart in rooms:
		_add_room(room, {"id": room.scoped_id(room.id)}.merged(_convert(room, room.keys)), contents.get(room, []))


func _add_room(room: TickwirePart, table: Dictionary, parts: Array) -> void:
	_add_table(room, "room", table)
	var spawns: Array = parts.filter(func(it: Node) -> bool: return it is TickwireSpawnPart)
	if spawns:
		_add_line(room, "spawn = [")
		for spawn: TickwireSpawnPart in spawns:
			_add_line(spawn, "    %s," % _toml(spawn, Geometry.point(spawn.placement().origin)))
		_add_line(room, "]")
	for part: TickwirePart in parts:
		if not part.has_place():
			_report(part, "it has no place; make it a Node2D or a Node3D")
		elif part is TickwireSolidPart or part is TickwireTilesPart:
			var made: Dictionary = Geometry.solid(part) if part is TickwireSolidPart else Geometry.tiles(part)
			if "error" in made:
				_report(part, made.error)
			for row: Dictionary in made.get("rows", []):
				_add_table(part, "room." + made.key, row)


func _add_prop(prop: TickwirePropPart, is_one_room: bool) -> void:
	var table: Dictionary = {"id": prop.scoped_id(prop.id), "kind": prop.kind}
	var room: TickwirePart = prop.room()
	if room is TickwireRoomPart and prop.has_place():
		table.room = room.scoped_id(room.id)
	if (room is TickwireRoomPart or is_one_room) and prop.has_place():
		table.at = Geometry.point(prop.placement().origin)
	elif prop.has_place():
		_report(prop, "it is in no room; move it under one, or make it a plain Node if it needs no place")
	var keys: Dictionary = prop.keys.duplicate()
	var basis: Basis = prop.placement().basis.orthonormalized()
	var size: Variant = keys.get("size")
	if size is Vector2 or size is Vector3:
		var whole: Vector3 = size if size is Vector3 else Vector3(size.x, 0, size.y)
		if Geometry.is_aligned(basis):
			whole = (basis * whole).abs()
		elif not is_equal_approx(whole.x, whole.z):
			_report(prop, "a prop's box can only be turned by quarter turns; turn its art instead")
		keys["size"] = [whole.x, whole.z, whole.y].slice(0, 3 if size is Vector3 else 2).map(Geometry.metres)
	_add_table(prop, "prop", table.merged(_convert(prop, keys)))


# A value of a node's keys as the file has it. Keys are sorted, since their order in a dictionary is that of the edits.
func _convert(node: TickwirePart, value: Variant) -> Variant:
	if value is Dictionary:
		var table: Dictionary = {}
		for key: Variant in value:
			if value[key] != null:
				table[str(key)] = _convert(node, value[key])
		table.sort()
		return table
	if value is Array:
		return value.map(func(item: Variant) -> Variant: return _convert(node, {} if item == null else item))
	if value is Vector2 or value is Vector3:
		return Geometry.point(value if value is Vector3 else Vector3(value.x, 0, value.y))
	return _id_at(node, value) if value is NodePath else value


func _id_at(node: TickwirePart, to: NodePath) -> String:
	var target: Node = null if to.is_empty() else node.get_node_or_null(to)
	if (target is TickwirePropPart or target is TickwireRoomPart) and target.layout() == _layout:
		return target.scoped_id(target.id)
	if to.is_empty():
		_report(node, "one of its keys needs a prop or a room, and has none assigned")
	else:
		_report(node, "`%s` is no prop or room of this level" % to)
	return ""


func _add_table(node: TickwirePart, header: String, table: Dictionary) -> void:
	if header:
		_add_line(node, "")
		_add_line(node, "[[%s]]" % header)
	for key: String in table:
		var value: Variant = table[key]
		if value is Array and value.size() > 1 and (key == "rows" or value[0] is Dictionary):
			_add_line(node, "%s = [" % TickwireSchema.to_toml_key(key))
			for item: Variant in value:
				_add_line(node, "    %s," % _toml(node, item))
			_add_line(node, "]")
		else:
			_add_line(node, "%s = %s" % [TickwireSchema.to_toml_key(key), _toml(node, value)])


func _toml(node: TickwirePart, value: Variant) -> String:
	var written: String = TickwireSchema.to_toml(value)
	if written == "":
		_report(node, "a level cannot hold %s" % str(value))
	return written if written else "0"


func _add_line(node: TickwirePart, line: String) -> void:
	_lines.append(line)
	_owners.append(node)


func _relative(file: String) -> String:
	var from: PackedStringArray = path.get_base_dir().split("/", false)
	var to: PackedStringArray = file.split("/", false)
	while not from.is_empty() and to.size() > 1 and from[0] == to[0]:
		from.remove_at(0)
		to.remove_at(0)
	return "../".repeat(from.size()) + "/".join(to)
