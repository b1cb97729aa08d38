extends SceneTree
## Runs each method whose name begins with test_. A script error ends only its own method, so the caller looks for those
## too.

var _failures: int = 0


func _initialize() -> void:
	await process_frame
	for method: Dictionary in get_script().get_script_method_list():
		if method.name.begins_with("test_"):
			await call(method.name)
			for child: Node in root.get_children():
				child.free()
			print("ran ", method.name)
	quit(_failures)


func expect(found: Variant, wanted: Variant = true) -> void:
	if not is_same(found, wanted) and var_to_str(found) != var_to_str(wanted) and str(found) != str(wanted):
		_failures += 1
		push_error("FAILED: %s is not %s" % [var_to_str(found), var_to_str(wanted)])


func expect_in(part: String, whole: String) -> void:
	expect(part if part in whole else whole, part)


func write(path: String, text: String) -> void:
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	FileAccess.open(path, FileAccess.WRITE).store_string(text)
