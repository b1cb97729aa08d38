@tool
class_name TickwireSource
extends Resource
## A level's file or a Lua file. Every [code].toml[/code] and [code].lua[/code] file loads as one.

## The file. For a JSON level, or one outside the project, make a new resource and set this.
@export_file("*.toml", "*.json", "*.lua") var path: String


## Compiles it with all that it names. With errors it is null, and [TickwireError] lists them.
func compile() -> TickwireLevel:
	return TickwireLevel.load(files())


## The path with [code]res://[/code], where the editor has put an id in its place.
func real_path() -> String:
	return ResourceUID.get_id_path(ResourceUID.text_to_id(path)) if path.begins_with("uid://") else path


## It and all that it names, as they are on disk now.
func files() -> Array[TickwireLevelFile]:
	if not FileAccess.file_exists(real_path()):
		push_error('Tickwire: there is no level at "%s".' % path)
		return []
	return gather(real_path(), FileAccess.get_file_as_bytes(real_path()))


## A level's text and the files that it names. One that is missing is left for the compiler to report.
static func gather(first_path: String, bytes: PackedByteArray) -> Array[TickwireLevelFile]:
	var found: Array[TickwireLevelFile] = [_file(first_path, bytes)]
	var seen: Array[String] = [first_path]
	var next: int = 0
	while next < found.size():
		for named: String in TickwireLevel.dependencies(found[next]):
			var other: String = _find(found[next].path.get_base_dir(), named)
			if other not in seen and FileAccess.file_exists(other):
				seen.append(other)
				found.append(_file(other, FileAccess.get_file_as_bytes(other)))
		next += 1
	return found


static func _file(at: String, bytes: PackedByteArray) -> TickwireLevelFile:
	var file: TickwireLevelFile = TickwireLevelFile.new()
	file.path = at
	file.bytes = bytes
	return file


# A name that works on Windows in another letter case must work in an exported game too.
static func _find(folder: String, named: String) -> String:
	var found: String = folder
	for part: String in named.split("/", false):
		if not DirAccess.dir_exists_absolute(found):
			return ""
		var beside: Array = DirAccess.get_files_at(found) + DirAccess.get_directories_at(found)
		var alike: Array = beside.filter(func(it: String) -> bool: return it.nocasecmp_to(part) == 0)
		found = found.path_join(alike[0] if alike.size() == 1 else part).simplify_path()
	return found
