extends SceneTree
## Bakes scenes from the command line, and exits with 1 if any has an error:
## [code]godot --headless --script addons/tickwire/editor/bake.gd -- cellar.tscn[/code]
##
## With no scene it bakes again all that have been baked.

const Baking: GDScript = preload("baking.gd")


func _initialize() -> void:
	var is_good: bool = Baking.bake_project() if OS.get_cmdline_user_args().is_empty() else true
	for given: String in OS.get_cmdline_user_args():
		var path: String = ProjectSettings.localize_path(given)
		var scene: PackedScene = load(path) as PackedScene if ResourceLoader.exists(path) else null
		if not Baking.is_level(scene):
			push_error("Tickwire: %s is no scene with a TickwireLayout at its root." % path)
		is_good = Baking.is_level(scene) and Baking.bake(scene, path) and is_good
	quit(0 if is_good else 1)
