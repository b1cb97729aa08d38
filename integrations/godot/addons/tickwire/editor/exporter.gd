@tool
extends EditorExportPlugin
## Bakes every level before an export, and sees to it that level files go in.

const Baking: GDScript = preload("baking.gd")


## Godot passes over a level or a Lua file, and would not export it, if it met the file before it knew of the add-on.
static func claim_sources() -> void:
	var known: EditorFileSystem = EditorInterface.get_resource_filesystem()
	for path: String in Baking.files_under("res://", ["toml", "lua"]):
		if known.get_file_type(path) in ["", "TextFile"]:
			known.update_file(path)


func _get_name() -> String:
	return "Tickwire"


func _export_begin(_features: PackedStringArray, _is_debug: bool, _path: String, _flags: int) -> void:
	claim_sources()
	if not Baking.bake_project():
		get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Tickwire", "A level has errors.")
