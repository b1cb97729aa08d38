extends Node3D
## Spikes that sink when they are jammed, or the lever that does it.

## How many metres it goes down.
@export var spent_drop: float


func tickwire_look(look: TickwireLook) -> void:
	var is_spent: bool = not look.is_enabled or look.state == "depleted"
	create_tween().tween_property($Body, ^"position:y", -spent_drop if is_spent else 0.0, 0.2)
