extends RefCounted
## Writes a match's replays and desync reports, and never over a file that is there.

const REPORTS: String = "user://tickwire/desync.twd"


## Gives the path that it took: the one that was asked for, or that with a number.
static func write(wanted: String, bytes: PackedByteArray) -> String:
	var path: String = wanted
	var number: int = 1
	while FileAccess.file_exists(path):
		number += 1
		path = "%s-%d.%s" % [wanted.get_basename(), number, wanted.get_extension()]
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	var file: FileAccess = FileAccess.open(path, FileAccess.WRITE)
	if file == null or not file.store_buffer(bytes):
		push_error('Tickwire: cannot write "%s": %s.' % [path, error_string(FileAccess.get_open_error())])
		return ""
	return path


static func write_report(bytes: PackedByteArray) -> void:
	var path: String = ProjectSettings.globalize_path(write(REPORTS, bytes))
	push_warning('Tickwire: the peers fell out of sync. To see why, run: tickwire diff "%s"' % path)
