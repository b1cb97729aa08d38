@tool
class_name TickwireSpawnPart
extends TickwirePart
## Where a player starts. The first in the tree is the first player's.


func outline() -> AABB:
	return AABB(Vector3(-0.3, 0, -0.3), Vector3(0.6, 1.8, 0.6))
