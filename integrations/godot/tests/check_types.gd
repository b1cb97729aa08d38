extends SceneTree
## Compiles every script of the project, whose settings make a missing type an error.


func _initialize() -> void:
	quit(_count_bad("res://"))


func _count_bad(folder: String) -> int:
	var bad: int = 0
	for file: String in DirAccess.get_files_at(folder):
		if file.ends_with(".gd") and not load(folder.path_join(file)).can_instantiate():
			bad += 1
	for inner: String in DirAccess.get_directories_at(folder):
		bad += _count_bad(folder.path_join(inner))
	return bad
