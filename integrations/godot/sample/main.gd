extends Node
## Builds the dungeon's rooms in stone, and shows its blows.

const STONE: Shader = preload("stone.gdshader")
## Walls are cut down to this, so that the camera sees over them.
const WALL_METRES: float = 1.0
const FLOORS: Dictionary[String, Color] = {"camp": Color("5f7048"), "throne": Color("6e4a50")}

@onready var _view: TickwireView = $View


func _build_room(room: TickwireRoom, scenery: Node) -> void:
	var whole: AABB = AABB(room.solids[0].corners[0], Vector3.ZERO)
	for solid: TickwireSolid in room.solids:
		var box: AABB = AABB(solid.corners[0], Vector3.ZERO).expand(solid.corners[2])
		whole = whole.merge(box)
		scenery.add_child(_block(box, 0.0, WALL_METRES, Color("8a8fa0"), Vector3(1, 0.5, 1)))
	scenery.add_child(_block(whole, -0.5, 0.0, FLOORS.get(room.key, Color("66636e")), Vector3.ONE))


func _block(plan: AABB, bottom: float, top: float, colour: Color, stones: Vector3) -> MeshInstance3D:
	var paint: ShaderMaterial = ShaderMaterial.new()
	paint.shader = STONE
	paint.set_shader_parameter(&"colour", colour)
	paint.set_shader_parameter(&"block", stones)
	var mesh: BoxMesh = BoxMesh.new()
	mesh.size = Vector3(plan.size.x, top - bottom, plan.size.z)
	mesh.material = paint
	var block: MeshInstance3D = MeshInstance3D.new()
	block.mesh = mesh
	block.position = Vector3(plan.get_center().x, (top + bottom) / 2, plan.get_center().z)
	return block


func _show_event(event: TickwireWorldEvent) -> void:
	var victim: Node3D = _view.node_of(event.subject)
	if event.name != "damaged" or victim == null:
		return
	var number: Label3D = Label3D.new()
	number.text = event.field("amount").text
	number.modulate = Color("ff6a55")
	number.font_size = 96
	number.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	victim.get_parent().add_child(number)
	number.position = victim.position + Vector3.UP * 2
	var rise: Tween = number.create_tween()
	rise.tween_property(number, ^"position:y", number.position.y + 0.8, 0.6)
	rise.tween_callback(number.queue_free)
