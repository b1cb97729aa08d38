@tool
class_name TickwireRoomPart
extends TickwireKeyed
## A space of its own, which portals join to others. Moving this node only lays the rooms out for you.

static var _keys: Dictionary

## Its id in the level. With none it is the node's name, in snake case.
@export var id: String


func _shape() -> Dictionary:
	if _keys.is_empty():
		_keys = _without(TickwireSchema.level()["keys"].room.item, ["id", "spawn", "solids", "walls", "tiles"])
	return _keys
