@tool
extends RefCounted
## A baked file begins with a digest of the rest, so that baking never replaces what somebody has typed.

const MARK: String = "# Baked from the Godot scene of the same name. Edit that, and not this. "
## How many lines come before the level.
const LINES: int = 1


static func stamped(level: String) -> String:
	return MARK + level.sha256_text().left(16) + "\n" + level


static func is_baked(path: String) -> bool:
	return _read(path).begins_with(MARK)


## Gives the reason if it does not.
static func write(path: String, text: String) -> String:
	var old: String = _read(path)
	if old == text:
		return ""
	if FileAccess.file_exists(path) and old != stamped(old.substr(old.find("\n") + 1)):
		var history: String = "has been edited since it was baked" if old.begins_with(MARK) else "was not baked"
		return "%s %s, so it is left as it is. Move or delete it, and bake again." % [path, history]
	var draft: String = path + ".tmp"
	var file: FileAccess = FileAccess.open(draft, FileAccess.WRITE)
	var error: Error = FileAccess.get_open_error()
	if file != null:
		error = OK if file.store_string(text) else ERR_FILE_CANT_WRITE
		file.close()
	if error == OK:
		error = DirAccess.rename_absolute(draft, path)
	return "" if error == OK else "%s cannot be written: %s." % [path, error_string(error)]


static func _read(path: String) -> String:
	return FileAccess.get_file_as_string(path).replace("\r\n", "\n") if FileAccess.file_exists(path) else ""
