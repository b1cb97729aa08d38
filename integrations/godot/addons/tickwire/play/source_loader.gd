@tool
class_name TickwireSourceLoader
extends ResourceFormatLoader
## Makes level and Lua files resources, so that they can be dragged into the inspector and are exported.

const SCRIPT_CLASS: String = "TickwireSource"


func _get_recognized_extensions() -> PackedStringArray:
	return ["toml", "lua"]


func _handles_type(type: StringName) -> bool:
	return type == &"Resource" or type == SCRIPT_CLASS


func _get_resource_type(path: String) -> String:
	return "Resource" if _is_ours(path) else ""


func _get_resource_script_class(path: String) -> String:
	return SCRIPT_CLASS if _is_ours(path) else ""


func _get_dependencies(path: String, _add_types: bool) -> PackedStringArray:
	var files: Array[TickwireLevelFile] = TickwireSource.gather(path, FileAccess.get_file_as_bytes(path))
	return files.slice(1).map(func(file: TickwireLevelFile) -> String: return file.path)


func _load(path: String, _original_path: String, _use_sub_threads: bool, _cache_mode: int) -> Variant:
	var source: TickwireSource = TickwireSource.new()
	source.path = path
	return source


func _is_ours(path: String) -> bool:
	return path.get_extension().to_lower() in _get_recognized_extensions()
