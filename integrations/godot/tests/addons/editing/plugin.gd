@tool
extends EditorPlugin
## Plants a mistake in the open editor, mends it, solves the level and saves it. It prints what the editor shows.


func _ready() -> void:
	if "edit" not in OS.get_cmdline_user_args():
		return
	await _until(func() -> bool: return not EditorInterface.get_resource_filesystem().is_scanning())
	await get_tree().create_timer(2).timeout
	EditorInterface.open_scene_from_path("res://cellar.tscn")
	var gem: Node = EditorInterface.get_edited_scene_root().get_node("Vault/Gem")
	var dock: Node = EditorInterface.get_base_control().find_child("Tickwire", true, false)
	dock = dock if dock.has_method(&"show_bake") else dock.get_child(0)
	EditorInterface.inspect_object(gem)
	_change(gem, "keys/item", "gme")
	await _until(func() -> bool: return not gem.problems.is_empty())
	print("on the node: ", gem._get_configuration_warnings()[0])
	print("in the dock: ", dock._problems.get_item_text(0))
	_change(gem, "keys/item", "gem")
	_change(gem, "keys/count", 7)
	await _until(func() -> bool: return gem.problems.is_empty())
	dock._solve.pressed.emit()
	await _until(func() -> bool: return dock._solver == null)
	print(dock._report.text)
	EditorInterface.save_scene()
	await get_tree().create_timer(1).timeout
	get_tree().quit()


func _change(node: Node, property: String, value: Variant) -> void:
	get_undo_redo().create_action("Edit")
	get_undo_redo().add_do_property(node, property, value)
	get_undo_redo().commit_action()


func _until(condition: Callable) -> void:
	while not condition.call():
		await get_tree().process_frame
