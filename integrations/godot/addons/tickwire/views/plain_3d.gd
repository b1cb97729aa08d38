extends Node3D
## A box or a capsule for a thing that has no scene.

const Plain: GDScript = preload("plain.gd")

var _thing: TickwireThing
var _shape: MeshInstance3D = MeshInstance3D.new()
var _paint: StandardMaterial3D = StandardMaterial3D.new()


func _init() -> void:
	add_child(_shape)
	_shape.material_override = _paint


## A room's floor and solids.
static func room(of: TickwireRoom) -> Node3D:
	var faces: SurfaceTool = SurfaceTool.new()
	faces.begin(Mesh.PRIMITIVE_TRIANGLES)
	faces.set_smooth_group(-1)
	var ground: Rect2 = Plain.ground(of)
	var low: Vector3 = Vector3(ground.position.x, of.floor, ground.position.y)
	var high: Vector3 = Vector3(ground.end.x, of.floor, ground.end.y)
	_add_face(faces, Plain.FLOOR, [low, Vector3(high.x, low.y, low.z), high, Vector3(low.x, low.y, high.z)], Vector3.UP)
	for solid: TickwireSolid in of.solids:
		var middle: Vector3 = (solid.corners[0] + solid.corners[2]) / 2
		_add_face(faces, Plain.SOLID, solid.corners, Vector3.UP)
		for at: int in 4:
			var from: Vector3 = solid.corners[at - 1]
			var to: Vector3 = solid.corners[at]
			var below: Array[Vector3] = [Vector3(to.x, solid.bottom, to.z), Vector3(from.x, solid.bottom, from.z)]
			_add_face(faces, Plain.SOLID, ([from, to] as Array[Vector3]) + below, (from + to) / 2 - middle)
	faces.generate_normals()
	var paint: StandardMaterial3D = StandardMaterial3D.new()
	paint.vertex_color_use_as_albedo = true
	paint.vertex_color_is_srgb = true
	var node: MeshInstance3D = MeshInstance3D.new()
	node.mesh = faces.commit()
	node.material_override = paint
	return node


static func _add_face(faces: SurfaceTool, colour: Color, corners: Array[Vector3], outward: Vector3) -> void:
	# Godot's front faces run clockwise.
	var is_clockwise: bool = (corners[2] - corners[0]).cross(corners[3] - corners[1]).dot(outward) < 0
	faces.set_color(colour)
	for at: int in [0, 1, 2, 0, 2, 3] if is_clockwise else [2, 1, 0, 3, 2, 0]:
		faces.add_vertex(corners[at])


func tickwire_appeared(thing: TickwireThing) -> void:
	_thing = thing
	var size: Vector3 = Plain.size(thing)
	if thing.kind in ["player", "enemy"]:
		_shape.mesh = CapsuleMesh.new()
		_shape.mesh.radius = size.x / 2
		_shape.mesh.height = size.y
	else:
		_shape.mesh = BoxMesh.new()
		_shape.mesh.size = size
	_shape.position.y = size.y / 2


func tickwire_look(look: TickwireLook) -> void:
	_paint.albedo_color = Plain.colour(_thing, look)
	_shape.visible = Plain.is_seen(_thing, look)
	if _thing.kind != "door":
		scale.y = {"dead": 0.15, "crouching": 0.6}.get(look.phase, 1.0)


func tickwire_pose(pose: TickwireThingPose) -> void:
	if _thing.kind == "door":
		scale.y = Plain.shut(_thing, pose)
