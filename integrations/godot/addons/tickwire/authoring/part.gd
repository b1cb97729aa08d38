@tool
@icon("../icon.svg")
class_name TickwirePart
extends Node
## A node that goes into a level's file. Its script goes on a [Node2D] or a [Node3D] alike.

## In 2D, how many metres it is above what it is under.
@export var elevation: float = 0.0

## What the last check found wrong with it.
var problems: PackedStringArray:
	set(value):
		if value != problems:
			problems = value
			update_configuration_warnings()


func _validate_property(property: Dictionary) -> void:
	if property.name == "elevation" and not is_class("Node2D"):
		property.usage = PROPERTY_USAGE_NONE


func _get_configuration_warnings() -> PackedStringArray:
	return problems


## The level that it is in, or null.
func layout() -> TickwireLayout:
	var node: Node = self
	while node != null and node is not TickwireLayout:
		node = node.get_parent()
	return node


## The room that it is in, or else its level.
func room() -> TickwirePart:
	var node: Node = self
	while node != null and node is not TickwireLayout and node is not TickwireRoomPart:
		node = node.get_parent()
	return node


## Whether it is a 2D or a 3D node.
func has_place() -> bool:
	return is_class("Node2D") or is_class("Node3D")


## Where it is in its room, in metres and in the axes of 3D. It need not be in a tree.
func placement() -> Transform3D:
	var around: Node = room()
	var pixels: float = pixels_per_metre()
	var own: Transform3D = _whole_transform(self, pixels)
	return _whole_transform(around, pixels).affine_inverse() * own if around else own


## Where another node of the scene is, in this one's axes.
func place_of(other: Node) -> Vector3:
	var pixels: float = pixels_per_metre()
	return _whole_transform(self, pixels).affine_inverse() * _whole_transform(other, pixels).origin


## Its level's scale in 2D.
func pixels_per_metre() -> float:
	return layout().metre if layout() else TickwireLayout.USUAL_METRE


## Its box in its own axes, if it has one of its own.
func outline() -> AABB:
	return AABB()


static func _whole_transform(node: Node, pixels: float) -> Transform3D:
	var own: Transform3D = Transform3D.IDENTITY
	var parent: Node = node.get_parent()
	if node is Node3D:
		own = node.transform
		return _whole_transform(parent, pixels) * own if parent is Node3D and not node.top_level else own
	if node is Node2D:
		var flat: Transform2D = node.transform
		own.basis = Basis(Vector3(flat.x.x, 0, flat.x.y), Vector3.UP, Vector3(flat.y.x, 0, flat.y.y))
		own.origin = Vector3(flat.origin.x / pixels, 0, flat.origin.y / pixels)
		own.origin.y = node.elevation if node is TickwirePart else 0.0
		return _whole_transform(parent, pixels) * own if parent is Node2D and not node.top_level else own
	return own
