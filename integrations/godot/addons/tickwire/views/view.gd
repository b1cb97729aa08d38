@icon("../icon.svg")
class_name TickwireView
extends Node
## Keeps a node for each actor and prop of a match. Its script goes on a [Node2D] or a [Node3D] alike.
##
## A thing's node is the first of these: the scene for its key, its own node in the level's scene if that is under this
## one, the scene for its kind, or a plain shape. That node and all under it are told of the thing by the methods that
## they have: [code]tickwire_appeared(thing)[/code], [code]tickwire_look(look)[/code] and
## [code]tickwire_pose(pose)[/code]. An [AnimationPlayer] in it plays the animation that is named as the thing's phase.

## A room needs its floor and walls. Put your own under [param scenery], which goes with the level.
signal room_added(room: TickwireRoom, scenery: Node)

const Drawn: GDScript = preload("drawn.gd")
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
var _drawn: RefCounted = Drawn.new(null)
var _layouts: Array[Node]
var _shown_room: int = -1


func _ready() -> void:
	game = game if game else get_tree().get_first_node_in_group(TickwireMatch.GROUP)
	if game == null or not (is_class("Node2D") or is_class("Node3D")):
		push_error("Tickwire: %s must be a Node2D or a Node3D, in a tree with a TickwireMatch." % name)
		return
	child_order_changed.connect(_follow_layouts, CONNECT_DEFERRED)
	game.level_changed.connect(_rebuild.unbind(1))
	game.thing_appeared.connect(_add)
	game.thing_gone.connect(_remove)
	game.look_changed.connect(_show)
	game.advanced.connect(_move_all)
	game.stage_changed.connect(_clear_if_left)
	_rebuild()


## A thing's node, or null.
func node_of(id: int) -> Node:
	return _nodes.get(id) if is_instance_valid(_nodes.get(id)) else null


func _find_layouts(under: Node) -> Array[Node]:
	var found: Array[Node] = []
	for child: Node in under.get_children():
		if child is TickwireLayout and not child.is_queued_for_deletion():
			found.append(child)
		elif not _scenery.has(child):
			found.append_array(_find_layouts(child))
	return found


func _follow_layouts() -> void:
	if is_inside_tree() and _find_layouts(self) != _layouts:
		_rebuild()


func _clear_if_left(stage: String) -> void:
	if stage == "left" and game.session == null:
		_rebuild()


# Begins again from the match as it is now.
func _rebuild() -> void:
	for id: int in _nodes.keys():
		_remove(id)
	_drawn.release()
	for made: Variant in _scenery:
		if is_instance_valid(made):
			made.queue_free()
	_layouts = _find_layouts(self)
	_scenery.clear()
	_rooms.clear()
	_shown_room = -1
	var own: TickwireLayout = null
	for layout: TickwireLayout in _layouts:
		var is_own: bool = own == null and game.level != null and layout.level_name() == game.level.name()
		layout.set(&"visible", is_own)
		if is_own:
			own = layout
			metre = layout.metre
	_drawn = Drawn.new(own)
	for room: TickwireRoom in game.level.rooms() if game.level else []:
		_add_room(room)
	for id: int in game.things:
		_add(game.things[id])
		_show(game.looks[id])


func _add_room(room: TickwireRoom) -> void:
	var node: Node = _drawn.rooms.get(room.key.to_lower())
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
	if thing.id in _nodes or not _has_rooms():
		return
	var node: Node = _node_for(thing)
	_nodes[thing.id] = node
	if node.get_parent() == null:
		_rooms[game.poses[thing.id].room].add_child(node)
	# A prop of a level's scene keeps the turn that it was given there.
	var turn: float = 0.0 if node is not TickwirePropPart else node.rotation if node is Node2D else node.rotation.y
	node.set_meta(&"tickwire_turn", node.get_meta(&"tickwire_turn", turn))
	node.visible = true
	_tell(node, &"tickwire_appeared", thing)
	_move(game.poses[thing.id])


# A level's scene may have been freed on this very frame.
func _has_rooms() -> bool:
	return _rooms.all(is_instance_valid)


func _node_for(thing: TickwireThing) -> Node:
	var is_actor: bool = thing.kind in ["player", "enemy", "actor"]
	var drawn: Node = null if is_actor else _drawn.props.get(thing.key.to_lower())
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
	if node != null and _drawn.has(node):
		# A rollback or another match may bring it back.
		node.set(&"visible", false)
	elif node != null:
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
	if not _has_rooms():
		_rebuild()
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
		node.rotation = node.get_meta(&"tickwire_turn") - turn
	elif turns_actors or not is_actor:
		node.rotation.y = node.get_meta(&"tickwire_turn") + turn - (PI / 2 if is_actor else 0.0)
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
