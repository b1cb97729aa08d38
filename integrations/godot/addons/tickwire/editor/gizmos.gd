@tool
extends EditorNode3DGizmoPlugin
## Draws parts' boxes and wires in the 3D editor, where a click on a box selects it.

const Outlines: GDScript = preload("outlines.gd")

var _paints: Dictionary[Color, StandardMaterial3D]


func _get_gizmo_name() -> String:
	return "Tickwire"


func _has_gizmo(node: Node3D) -> bool:
	var any: Node = node
	return any is TickwirePart


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node: Node = gizmo.get_node_3d()
	var box: PackedVector3Array = Outlines.box(node)
	var wires: PackedVector3Array = Outlines.wires(node)
	if box:
		gizmo.add_lines(box, _paint(Outlines.colour(node)))
		gizmo.add_collision_segments(box)
	if wires:
		gizmo.add_lines(wires, _paint(Outlines.WIRE))


func _paint(colour: Color) -> StandardMaterial3D:
	if colour not in _paints:
		_paints[colour] = StandardMaterial3D.new()
		_paints[colour].albedo_color = colour
		_paints[colour].shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		_paints[colour].no_depth_test = true
		_paints[colour].transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	return _paints[colour]
