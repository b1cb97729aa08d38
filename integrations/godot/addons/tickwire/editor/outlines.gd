@tool
extends RefCounted
## The lines that the editor draws for a part: its box, and a wire to each node that its keys point to.

const WIRE: Color = Color("ffca5f")
const WRONG: Color = Color("ff5f5f")
const ARROW_METRES: float = 0.3


static func parts_under(root: Node) -> Array[TickwirePart]:
	var found: Array[TickwirePart] = []
	for node: Node in root.find_children("*", "", true, false) + ([root] as Array[Node]) if root else []:
		if node is TickwirePart:
			found.append(node)
	return found


## Gives each prop the size that the rules give it.
static func measure(layout: TickwireLayout, level: TickwireLevel) -> void:
	var sizes: Dictionary[String, Vector3] = {}
	for thing: TickwireThing in TickwireSession.alone(level, null).advance(0.0).appeared:
		sizes[thing.key.to_lower()] = thing.size
	for part: TickwirePart in layout.parts():
		if part is TickwirePropPart:
			part.checked_size = sizes.get(part.scoped_id(part.id).to_lower(), Vector3.ZERO)


static func colour(part: TickwirePart) -> Color:
	if not part.problems.is_empty():
		return WRONG
	return Color("4fc3f7") if part is TickwireSpawnPart else Color("8be28b") if part is TickwirePropPart else Color.GRAY


## Pairs of points in the part's own axes. A slope's top comes down on its low side.
static func box(part: TickwirePart) -> PackedVector3Array:
	var outline: AABB = part.outline()
	var rise: Vector3 = TickwireBake.Geometry.SIDES.get(part.slope, Vector3.ZERO) if "slope" in part else Vector3.ZERO
	var lines: PackedVector3Array = []
	for corner: int in 8 if outline.has_surface() else 0:
		for axis: int in [1, 2, 4]:
			for end: int in [corner, corner | axis] if corner & axis == 0 else []:
				var at: Vector3 = outline.get_endpoint(end)
				lines.append(Vector3(at.x, 0, at.z) if at.dot(rise) < 0 else at)
	return lines


## Likewise, with an arrow's head at each wire's middle.
static func wires(part: TickwirePart) -> PackedVector3Array:
	var lines: PackedVector3Array = []
	for target: Node in part.targets() if part is TickwirePropPart else []:
		if target is TickwirePart and target.has_place() and target != part:
			var to: Vector3 = part.place_of(target)
			var back: Vector3 = -to.normalized() * ARROW_METRES
			lines.append_array([Vector3.ZERO, to])
			for side: float in [-0.5, 0.5]:
				lines.append_array([to / 2, to / 2 + back.rotated(Vector3.UP, side)])
	return lines


static func draw_flat(part: TickwirePart, overlay: Control) -> void:
	var to_screen: Transform2D = part.call(&"get_viewport_transform") * part.call(&"get_global_transform")
	var pixels: float = part.pixels_per_metre()
	var flatten: Callable = func(at: Vector3) -> Vector2: return to_screen * (Vector2(at.x, at.z) * pixels)
	for lines: Array in [[box(part), colour(part)], [wires(part), WIRE]]:
		if lines[0]:
			overlay.draw_multiline(Array(lines[0]).map(flatten), lines[1], 2)
