@tool
extends EditorPlugin
## Checks the open level after each edit, bakes it when it is saved, and draws its boxes and wires.

const Actions: GDScript = preload("../play/actions.gd")
const Baking: GDScript = preload("baking.gd")
const Dock: GDScript = preload("dock.gd")
const Exporter: GDScript = preload("exporter.gd")
const Gizmos: GDScript = preload("gizmos.gd")
const Outlines: GDScript = preload("outlines.gd")
const ICON: String = "res://addons/tickwire/icon.svg"
const QUIET_SECONDS: float = 0.4
## Each is offered as a 2D and a 3D node.
const NODES: Dictionary[String, String] = {
	"TickwireLayout": "../authoring/layout.gd",
	"TickwireRoom": "../authoring/room.gd",
	"TickwireSolid": "../authoring/solid.gd",
	"TickwireSpawn": "../authoring/spawn.gd",
	"TickwireProp": "../authoring/prop.gd",
	"TickwireTiles": "../authoring/tiles.gd",
	"TickwireView": "../views/view.gd",
}

var _dock: Control
var _exporter: EditorExportPlugin
var _gizmos: EditorNode3DGizmoPlugin
var _quiet: Timer
var _has_claimed: bool = false


func _enter_tree() -> void:
	var folder: String = get_script().resource_path.get_base_dir()
	var icon: Texture2D = ImageTexture.create_from_image(_icon())
	for type: String in NODES:
		var script: Script = load(folder.path_join(NODES[type]).simplify_path())
		add_custom_type(type + "2D", "TileMapLayer" if type == "TickwireTiles" else "Node2D", script, icon)
		add_custom_type(type + "3D", "GridMap" if type == "TickwireTiles" else "Node3D", script, icon)
	_dock = Dock.new()
	add_control_to_dock(DOCK_SLOT_LEFT_UR, _dock)
	_exporter = Exporter.new()
	add_export_plugin(_exporter)
	_gizmos = Gizmos.new()
	add_node_3d_gizmo_plugin(_gizmos)
	set_force_draw_over_forwarding_enabled()
	_quiet = Timer.new()
	_quiet.one_shot = true
	_quiet.timeout.connect(_check)
	add_child(_quiet)
	get_undo_redo().history_changed.connect(_check_soon)
	get_undo_redo().version_changed.connect(_check_soon)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_check_soon)
	scene_changed.connect(_check_soon.unbind(1))
	scene_saved.connect(_bake_saved)
	_check_soon()


func _exit_tree() -> void:
	for type: String in NODES:
		remove_custom_type(type + "2D")
		remove_custom_type(type + "3D")
	remove_control_from_docks(_dock)
	_dock.free()
	remove_export_plugin(_exporter)
	remove_node_3d_gizmo_plugin(_gizmos)


func _notification(what: int) -> void:
	# A Lua file may have been edited elsewhere.
	if what == NOTIFICATION_APPLICATION_FOCUS_IN and _quiet != null:
		_check_soon()


func _enable_plugin() -> void:
	for action: String in Actions.KEYS:
		var setting: String = "input/" + Actions.PREFIX + action
		if not ProjectSettings.has_setting(setting):
			var events: Array = []
			events.assign(Actions.default_events(action))
			ProjectSettings.set_setting(setting, {"deadzone": Actions.DEAD_ZONE, "events": events})
	ProjectSettings.save()


func _build() -> bool:
	return Baking.bake_project()


func _forward_canvas_force_draw_over_viewport(overlay: Control) -> void:
	var root: Node = EditorInterface.get_edited_scene_root()
	for part: TickwirePart in Outlines.parts_under(root):
		if part.is_class("Node2D") and part.call(&"is_visible_in_tree"):
			Outlines.draw_flat(part, overlay)


func _icon() -> Image:
	var image: Image = Image.new()
	image.load_svg_from_string(FileAccess.get_file_as_string(ICON), EditorInterface.get_editor_scale())
	return image


func _check_soon() -> void:
	_quiet.start(QUIET_SECONDS)


func _check() -> void:
	if not _has_claimed and not EditorInterface.get_resource_filesystem().is_scanning():
		_has_claimed = true
		Exporter.claim_sources()
	var root: Node = EditorInterface.get_edited_scene_root()
	var bake: TickwireBake = TickwireBake.new(root) if root is TickwireLayout else null
	_dock.show_bake(bake)
	if bake != null and not bake.has_errors():
		Outlines.measure(root, bake.compile())
	for part: TickwirePart in Outlines.parts_under(root):
		if part.is_class("Node3D"):
			part.call(&"update_gizmos")
	update_overlays()


func _bake_saved(path: String) -> void:
	var scene: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	if Baking.is_level(scene):
		Baking.bake(scene, path)
		EditorInterface.get_resource_filesystem().update_file(path.get_basename() + ".toml")
	_check_soon()
