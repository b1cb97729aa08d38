@icon("../icon.svg")
class_name TickwireView
extends Node
## Keeps a node for each actor and prop of a match. Its script goes on a [Node2D] or a [Node3D] alike.
##
## A thing's node is the first of these: the scene for its key, its own node in a level's scene under this one, the
## scene for its kind, or a plain shape. That node and all under it are told of the thing by the methods that they have:
## [code]tickwire_appeared(thing)[/code], [code]tickwire_look(look)[/code] and [code]tickwire_pose(pose)[/code]. An
## [AnimationPlayer] in it plays the animation that is named as the thing's phase.

## A room needs its floor and walls. Put your own under [param scenery], which goes with the level.
signal room_added(room: TickwireRoom, scenery: Node)

const Plain2D: GDScript = preload("plain_2d.gd")
const Plain3D: GDScript = preload("plain_3d.gd")

## The match. With none it is the first in the tree.
@export var game: TickwireMatch
## The game's own scenes, by a prop's id, an enemy's sort or a kind, such as [code]door[/code] or [code]player[/code].
@export var scenes: Dictionary[String, PackedScene]
## It is kept where the local player is. Put a camera under it.
@export var follower: Node
## Whether it draws each room's floor and solids as plain shapes.
@export var draws_rooms: bool = true
## Whether an actor's node turns. It should face -z in 3D, and right in 2D.
@export var turns_actors: bool = true
## In 2D, how many pixels make a metre. A level's scene under this one has its own.
@export_range(1, 256, 1, "or_greater", "suffix:px") var metre: float = TickwireLayout.USUAL_METRE

var _nodes: Dictionary[int, Node]
var _rooms: Array[Node]
# What was made for the rooms, and goes with the level.
var _scenery: Array[Node]
# The rooms and the props of a level's scene, by id, and how each prop was turned there.
var _drawn_rooms: Dictionary[String, Node]
var _drawn_props: Dictionary[String, TickwirePropPart]
var _turns: Dictionary[Node, float]
var _shown_room: int = -1


func _ready() -> void:
	game = game if game else get_tree().get_first_node_in_group(TickwireMatch.GROUP)
	if game == null or not (is_class("Node2D") or is_class("Node3D")):
		push_error("Tickwire: %s must be a Node2D or a Node3D, in a tree with a TickwireMatch." % name)
		return
	for node: Node in find_children("*", "", true, false):
		if node is TickwireLayout:
			_adopt(node)
	game.level_changed.connect(_build_rooms)
	game.thing_appeared.connect(_add)
	game.thing_gone.connect(_remove)
	game.look_changed.connect(_show)
	game.advanced.connect(_move_all)
	game.stage_changed.connect(_clear_if_left)
	if game.level != null:
		_build_rooms(game.level)
	for id: int in game.things:
		_add(game.things[id])
		_show(game.looks[id])


## A thing's node, or null.
func node_of(id: int) -> Node:
	return _nodes.get(id) if is_instance_valid(_nodes.get(id)) else null


func _adopt(layout: TickwireLayout) -> void:
	metre = layout.metre
	var parts: Array[TickwirePart] = layout.parts()
	for part: TickwirePart in parts:
		if part is TickwireRoomPart and part.has_place():
			_drawn_rooms[part.scoped_id(part.id).to_lower()] = part
		elif part is TickwirePropPart and part.has_place():
			_drawn_props[part.scoped_id(part.id).to_lower()] = part
	if _drawn_rooms.is_empty() and layout.has_place():
		_drawn_rooms[TickwireBake.ONLY_ROOM] = layout
	for prop: TickwirePropPart in _drawn_props.values():
		# One that is under another must not move or go with it.
		if prop.get_parent() is TickwirePropPart or not prop.get_parent().is_class(get_class()):
			prop.reparent(prop.room())
		prop.set(&"visible", false)
	for room: Node in _drawn_rooms.values():
		if room is TickwireRoomPart and room.get_parent() is TickwirePart and room.get_parent() != layout:
			room.reparent(layout)


func _clear_if_left(stage: String) -> void:
	if stage == "left" and game.session == null:
		_build_rooms(null)


func _build_rooms(level: TickwireLevel) -> void:
	for made: Node in _scenery:
		for prop: TickwirePropPart in _drawn_props.values().filter(made.is_ancestor_of):
			prop.reparent(self)
		made.queue_free()
	_scenery.clear()
	_rooms.clear()
	_shown_room = -1
	for room: Node in _drawn_rooms.values():
		room.set(&"visible", false)
	for room: TickwireRoom in level.rooms() if level else []:
		var node: Node = _drawn_rooms.get(room.key.to_lower())
		if node == null:
			node = _add_scenery(self)
			node.set(&"visible", false)
		_rooms.append(node)
		var scenery: Node = _add_scenery(node)
		if draws_rooms:
			scenery.add_child(Plain2D.room(room, metre) if is_class("Node2D") else Plain3D.room(room))
		room_added.emit(room, scenery)


func _add_scenery(under: Node) -> Node:
	_scenery.append(ClassDB.instantiate(&"Node2D" if is_class("Node2D") else &"Node3D"))
	under.add_child(_scenery.back())
	under.move_child(_scenery.back(), 0)
	return _scenery.back()


func _add(thing: TickwireThing) -> void:
	if thing.id in _nodes:
		return
	var node: Node = _node_for(thing)
	_nodes[thing.id] = node
	if node.get_parent() == null:
		_rooms[game.poses[thing.id].room].add_child(node)
	if node not in _turns:
		_turns[node] = 0.0 if node is not TickwirePropPart else node.rotation if node is Node2D else node.rotation.y
	node.visible = true
	_tell(node, &"tickwire_appeared", thing)
	_move(game.poses[thing.id])


func _node_for(thing: TickwireThing) -> Node:
	var is_actor: bool = thing.kind in ["player", "enemy", "actor"]
	var drawn: Node = null if is_actor else _drawn_props.get(thing.key.to_lower())
	var has_art: bool = drawn != null and _has_art(drawn)
	var scene: PackedScene = scenes.get(thing.key, null if has_art else scenes.get(thing.kind))
	var made: Node = scene.instantiate() if scene else null
	if made != null and not made.is_class("Node2D" if is_class("Node2D") else "Node3D"):
		push_error("Tickwire: the root of %s is not in the dimensions of %s." % [scene.resource_path, name])
		made.free()
	elif made != null:
		return made
	if has_art:
		return drawn.duplicate() if drawn.keys.get("template", false) else drawn
	return Plain2D.new(metre) if is_class("Node2D") else Plain3D.new()


func _has_art(prop: Node) -> bool:
	return prop.get_child_count() > 0 or prop.get_class() not in ["Node2D", "Node3D"]


func _remove(id: int) -> void:
	var node: Node = node_of(id)
	_nodes.erase(id)
	if node is TickwirePropPart and _drawn_props.find_key(node) != null:
		# A rollback or another match may bring it back.
		node.set(&"visible", false)
	elif node != null:
		_turns.erase(node)
		node.queue_free()


func _show(look: TickwireLook) -> void:
	var node: Node = node_of(look.id)
	if node == null:
		return
	_tell(node, &"tickwire_look", look)
	for animator: AnimationPlayer in node.find_children("*", "AnimationPlayer", true, false):
		if animator.has_animation(look.phase) and animator.assigned_animation != look.phase:
			animator.play(look.phase)


func _move_all(frame: TickwireFrame) -> void:
	for pose: TickwireThingPose in frame.poses:
		_move(pose)
	# With no player of its own it watches the first.
	var followed: TickwirePlayer = game.player if game.player else frame.players.front() if frame.players else null
	if followed == null or followed.actor not in game.poses:
		return
	var at: TickwireThingPose = game.poses[followed.actor]
	if at.room != _shown_room:
		_shown_room = at.room
		for index: int in _rooms.size():
			_rooms[index].visible = index == at.room
	if follower != null:
		follower.global_position = _rooms[at.room].to_global(_local(at.position))


func _move(pose: TickwireThingPose) -> void:
	var node: Node = node_of(pose.id)
	if node == null:
		return
	var room: Node = _rooms[pose.room]
	if not room.is_ancestor_of(node):
		node.reparent(room, false)
	var at: Variant = _local(pose.position)
	node.position = at if node.get_parent() == room else node.get_parent().to_local(room.to_global(at))
	var is_actor: bool = game.things[pose.id].kind in ["player", "enemy", "actor"]
	var turn: float = deg_to_rad(pose.facing_degrees)
	if node is Node2D and (turns_actors or not is_actor):
		node.rotation = _turns[node] - turn
	elif turns_actors or not is_actor:
		node.rotation.y = _turns[node] + turn - (PI / 2 if is_actor else 0.0)
	_tell(node, &"tickwire_pose", pose)


func _local(position: Vector3) -> Variant:
	if is_class("Node2D"):
		return Vector2(position.x, position.z) * metre
	return position


# With propagate_call, a node that is told could not add a child.
func _tell(node: Node, method: StringName, news: RefCounted) -> void:
	if node.has_method(method):
		node.call(method, news)
	for child: Node in node.get_children():
		_tell(child, method, news)
