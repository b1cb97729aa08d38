extends Node2D
## A square or a disc for a thing that has no scene.

const Plain: GDScript = preload("plain.gd")

var _thing: TickwireThing
var _look: TickwireLook
var _metre: float


func _init(metre: float) -> void:
	_metre = metre


func _draw() -> void:
	if _look == null or not Plain.is_seen(_thing, _look):
		return
	var whole: Vector3 = Plain.size(_thing) * _metre
	var size: Vector2 = Vector2(whole.x, whole.z)
	if _thing.kind in ["player", "enemy"]:
		draw_circle(Vector2.ZERO, size.x / 2, Plain.colour(_thing, _look))
		draw_line(Vector2.ZERO, Vector2(size.x / 2, 0), Color.BLACK, 2)
	else:
		draw_rect(Rect2(-size / 2, size), Plain.colour(_thing, _look))


## A room's floor and solids.
static func room(of: TickwireRoom, metre: float) -> Node2D:
	var node: Node2D = Node2D.new()
	var ground: Rect2 = Plain.ground(of)
	var paint: Callable = func() -> void:
		node.draw_rect(Rect2(ground.position * metre, ground.size * metre), Plain.FLOOR)
		for solid: TickwireSolid in of.solids:
			var corners: Array = solid.corners.map(func(at: Vector3) -> Vector2: return Vector2(at.x, at.z) * metre)
			node.draw_colored_polygon(corners, Plain.SOLID)
	node.draw.connect(paint)
	return node


func tickwire_appeared(thing: TickwireThing) -> void:
	_thing = thing
	z_index = 1 if thing.kind in ["player", "enemy"] else 0


func tickwire_look(look: TickwireLook) -> void:
	_look = look
	queue_redraw()


func tickwire_pose(pose: TickwireThingPose) -> void:
	self_modulate.a = maxf(Plain.shut(_thing, pose), 0.15)
