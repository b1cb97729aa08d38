extends SceneTree
## Run in the sample: it begins a game alone, walks east until it is hurt, and prints its health.


func _initialize() -> void:
	var main: Node = load(ProjectSettings.get_setting("application/run/main_scene")).instantiate()
	root.add_child(main)
	await process_frame
	var game: TickwireMatch = main.get_node("Match")
	main.get_node("%Play").pressed.emit()
	Input.action_press(&"tickwire_right")
	while game.player == null or game.looks[game.player.actor].health == 100:
		await process_frame
	print("health ", game.looks[game.player.actor].health)
	quit()
