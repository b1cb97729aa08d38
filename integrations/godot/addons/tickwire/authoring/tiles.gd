@tool
class_name TickwireTilesPart
extends TickwirePart
## Goes on a [TileMapLayer] or a [GridMap] with square cells, and makes every cell that is painted a solid.

## How high a tile map's solids are, in metres. A grid map's cells have their own height.
@export var height: float = 3.0


func _validate_property(property: Dictionary) -> void:
	super(property)
	if property.name == "height" and is_class("GridMap"):
		property.usage = PROPERTY_USAGE_NONE


## Each painted cell's box, in this node's axes and in metres. A map whose cells are no boxes gives none.
func cells() -> Array[AABB]:
	var node: Node = self
	var found: Array[AABB] = []
	if node is GridMap:
		for cell: Vector3i in node.get_used_cells():
			found.append(AABB(Vector3(cell) * node.cell_size, node.cell_size))
	elif is_square():
		var tile: Vector2 = Vector2(node.tile_set.tile_size) / pixels_per_metre()
		for cell: Vector2i in node.get_used_cells():
			found.append(AABB(Vector3(cell.x * tile.x, 0, cell.y * tile.y), Vector3(tile.x, height, tile.y)))
	return found


## Whether it is a map of upright boxes, and not an isometric or a hexagonal one.
func is_square() -> bool:
	var node: Node = self
	if node is TileMapLayer:
		return node.tile_set != null and node.tile_set.tile_shape == TileSet.TILE_SHAPE_SQUARE
	return node is GridMap
