extends TickwireMatch
## The exported game, which prints what its level's Lua has done, and how many gems the baked level has.


func _ready() -> void:
	play_alone()
	advance(0.1)
	print("began ", session.fact("began"))
	print("gems ", FileAccess.get_file_as_string("res://cellar.toml").get_slice("count = ", 1).to_int())
	get_tree().quit()
