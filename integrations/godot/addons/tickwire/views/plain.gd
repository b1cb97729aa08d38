extends RefCounted
## What a thing with no scene looks like, in 2D and in 3D.

const FLOOR: Color = Color("3a3f4b")
const SOLID: Color = Color("757c8c")
const COLOURS: Dictionary[String, Color] = {
	"player": Color("4fc3f7"),
	"enemy": Color("ef5350"),
	"door": Color("b07d48"),
	"pickup": Color("ffd54f"),
	"portal": Color("ab7df6"),
}
## How far a floor reaches in a room with no solid.
const OPEN_GROUND: Rect2 = Rect2(-20, -20, 40, 40)


static func colour(thing: TickwireThing, look: TickwireLook) -> Color:
	var own: Color = COLOURS.get(thing.kind, Color.from_hsv(thing.kind.hash() % 360 / 360.0, 0.5, 0.8))
	if not look.is_enabled or look.state in ["locked", "dead"]:
		return own.darkened(0.5)
	return own.lightened(0.5) if look.state == "open" else own


static func is_seen(thing: TickwireThing, look: TickwireLook) -> bool:
	var is_spent: bool = look.state == "broken" or (look.state == "depleted" and thing.kind == "pickup")
	return not is_spent and look.phase != "hiding"


static func size(thing: TickwireThing) -> Vector3:
	if thing.size == Vector3.ZERO:
		return Vector3.ONE * 0.4
	var is_walked_into: bool = thing.kind in ["plate", "portal", "teleporter"]
	return Vector3(thing.size.x, 0.05 if is_walked_into else thing.size.y, thing.size.z)


## The share of it that is left to see.
static func shut(thing: TickwireThing, pose: TickwireThingPose) -> float:
	return maxf(1.0 - pose.progress, 0.02) if thing.kind == "door" else 1.0


static func ground(room: TickwireRoom) -> Rect2:
	var corners: Array[Vector2] = []
	for solid: TickwireSolid in room.solids:
		corners.append_array(solid.corners.map(func(at: Vector3) -> Vector2: return Vector2(at.x, at.z)))
	if corners.is_empty():
		return OPEN_GROUND
	return corners.reduce(
		func(box: Rect2, at: Vector2) -> Rect2: return box.expand(at), Rect2(corners[0], Vector2.ZERO)
	)
