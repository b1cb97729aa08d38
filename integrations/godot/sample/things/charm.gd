extends Node3D
## A portal or something to pick up. It turns, and is gone once it is spent.


func _process(delta: float) -> void:
	$Body.rotate_y(2 * delta)


func tickwire_look(look: TickwireLook) -> void:
	$Body.visible = look.state != "depleted"
