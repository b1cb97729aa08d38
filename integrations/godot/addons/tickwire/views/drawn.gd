extends RefCounted
## The rooms and the props of a level's scene, while a view uses them for that level.

## By id.
var rooms: Dictionary[String, Node]
var props: Dictionary[String, Node]

var _homes: Dictionary[int, Node]


## With no layout it has nothing.
func _init(layout: TickwireLayout) -> void:
	if layout == null:
		return
	var parts: Array[TickwirePart] = layout.parts().filter(func(it: Node) -> bool: return it.has_place())
	for part: TickwirePart in parts:
		if part is TickwireRoomPart or part is TickwirePropPart:
			# Moving a node can cut it off from the scene that its id comes from.
			part.set_meta(&"tickwire_id", part.get_meta(&"tickwire_id", part.scoped_id(part.id).to_lower()))
			(rooms if part is TickwireRoomPart else props)[part.get_meta(&"tickwire_id")] = part
	for room: Node in rooms.values():
		_take_out_of_parts(room, layout)
		room.visible = false
	for prop: Node in props.values():
		_take_out_of_parts(prop, prop.room())
		_homes[prop.get_instance_id()] = prop.get_parent()
		prop.visible = false
	if rooms.is_empty() and layout.has_place():
		rooms[TickwireBake.ONLY_ROOM] = layout


## Whether a node is one of its props, and not a copy.
func has(node: Node) -> bool:
	return node.get_instance_id() in _homes


## Puts back the props that went to other rooms.
func release() -> void:
	for id: int in _homes:
		var prop: Node = instance_from_id(id)
		if prop != null and not is_instance_valid(_homes[id]):
			prop.queue_free()
		elif prop != null and prop.get_parent() != _homes[id]:
			prop.reparent(_homes[id], false)


# One that is under a prop or a room must not move or go with it, and one under a plain node would not be hidden.
func _take_out_of_parts(part: Node, to: Node) -> void:
	var above: Node = part.get_parent()
	while above != to:
		if above is TickwireKeyed or not above.is_class("Node2D" if part is Node2D else "Node3D"):
			part.reparent(to)
			return
		above = above.get_parent()
