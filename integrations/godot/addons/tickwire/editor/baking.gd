@tool
extends RefCounted
## Bakes scenes as they are saved on disk. A level's file goes stale when a scene that it instances changes, so all are
## baked again before the game is run or exported.

const Stamp: GDScript = preload("../authoring/stamp.gd")


static func is_level(scene: PackedScene) -> bool:
	var state: SceneState = scene.get_state() if scene else null
	if state == null or state.get_node_count() == 0:
		return false
	for at: int in state.get_node_property_count(0):
		if state.get_node_property_name(0, at) == &"script":
			var script: Script = state.get_node_property_value(0, at)
			while script != null and script != TickwireLayout:
				script = script.get_base_script()
			return script != null
	return is_level(state.get_node_instance(0))


## Says whether the file is now the scene's, and has no errors.
static func bake(scene: PackedScene, path: String) -> bool:
	var layout: TickwireLayout = scene.instantiate()
	var made: TickwireBake = TickwireBake.new(layout, path.get_basename() + ".toml")
	var refusal: String = made.save()
	if refusal:
		push_error("Tickwire: " + refusal)
	for problem: Dictionary in made.problems:
		var text: String = "Tickwire: %s, at %s: %s" % [path, layout.get_path_to(problem.node), problem.message]
		if problem.is_error:
			push_error(text)
		else:
			push_warning(text)
	layout.free()
	return refusal == "" and not made.has_errors()


static func bake_project() -> bool:
	var is_good: bool = true
	for path: String in files_under("res://", ["tscn", "scn"]):
		if Stamp.is_baked(path.get_basename() + ".toml"):
			var scene: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
			if is_level(scene):
				is_good = bake(scene, path) and is_good
	return is_good


static func files_under(folder: String, extensions: PackedStringArray) -> PackedStringArray:
	var found: PackedStringArray = []
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return found
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension().to_lower() in extensions:
			found.append(folder.path_join(file))
	for inner: String in DirAccess.get_directories_at(folder):
		found += files_under(folder.path_join(inner), extensions)
	return found
