@tool
class_name TickwirePropPart
extends TickwireKeyed
## A door, a lever, a gate or any other kind of prop. The node is at the middle of its underside, and its children are
## its art.

static var _kinds: Dictionary

## Which keys it has follows from this.
@export var kind: String = "door":
	set(value):
		kind = value
		notify_property_list_changed()
## Its id in the level. With none it is the node's name, in snake case.
@export var id: String

## The size that it had when its level was last checked.
var checked_size: Vector3


func _validate_property(property: Dictionary) -> void:
	super(property)
	if property.name == "kind":
		property.hint = PROPERTY_HINT_ENUM
		property.hint_string = ",".join(_all_kinds().keys())


func outline() -> AABB:
	var size: Vector3 = checked_size.max(Vector3.ONE * 0.3)
	var box: AABB = AABB(Vector3(-size.x, 0, -size.z) / 2, size)
	return Transform3D(placement().basis.inverse()) * box


## The props and rooms that its wires and other keys point to.
func targets() -> Array[Node]:
	var found: Array[Node] = []
	var values: Array = [keys]
	while not values.is_empty():
		var value: Variant = values.pop_back()
		if value is Dictionary or value is Array:
			values.append_array(value.values() if value is Dictionary else value)
		elif value is NodePath and not value.is_empty() and has_node(value):
			found.append(get_node(value))
	return found


func _shape() -> Dictionary:
	var own: Dictionary = _without(_all_kinds().get(kind, {}), ["id", "kind", "room", "at"])
	# The keys that all kinds share come first in the rules, and its own are the ones that are looked for.
	var shared: Dictionary = _all_kinds().get("relay", {}).get("keys", {})
	var ordered: Dictionary = _without({"keys": own}, Array(shared.keys(), TYPE_STRING, "", null))
	return ordered.merged(own)


static func _all_kinds() -> Dictionary:
	if _kinds.is_empty():
		_kinds = TickwireSchema.kinds()
	return _kinds
