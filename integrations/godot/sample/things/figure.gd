extends Node3D
## A player or an enemy. It bobs as it walks, falls when it dies, and shows its health once it is hurt.

var _health: Label3D = Label3D.new()
var _last: Vector3
var _walked: float

@onready var _body: Node3D = $Body


func tickwire_appeared(thing: TickwireThing) -> void:
	_health.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	_health.font_size = 48
	_health.position.y = thing.size.y + 0.3
	add_child(_health)


func tickwire_look(look: TickwireLook) -> void:
	_health.text = str(look.health) if look.health in range(1, look.max_health) else ""
	_body.rotation.x = PI / 2 if look.state == "dead" else 0.0
	_body.scale.y = 0.65 if look.phase == "crouching" else 1.0


func tickwire_pose(pose: TickwireThingPose) -> void:
	_walked += pose.position.distance_to(_last)
	_last = pose.position
	_body.position.y = 0.08 * absf(sin(_walked * 4))
