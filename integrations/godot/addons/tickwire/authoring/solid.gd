@tool
class_name TickwireSolidPart
extends TickwirePart
## A wall, a block or a slope, with the node at the middle of its underside. It can be scaled, and turned about the
## upright.

## Its width, height and depth in metres.
@export var size: Vector3 = Vector3(1, 3, 1)
## The side that its top rises toward, before it is turned. North is up the screen in 2D, and along -z in 3D.
@export_enum("none", "north", "east", "south", "west") var slope: String = "none"


func outline() -> AABB:
	return AABB(Vector3(-size.x, 0, -size.z) / 2, size).abs()
