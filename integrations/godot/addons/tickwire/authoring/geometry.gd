@tool
extends RefCounted
## Solids and tile maps as a level's file has them. Lengths are rounded to a millimetre, so that the bytes do not
## wander.
##
## Each function gives the room's key and its rows, or an [code]error[/code].

const MILLIMETRE: float = 0.001
const MOST_CELLS: int = 1 << 24
const SIDES: Dictionary[String, Vector3] = {
	"north": Vector3.FORWARD, "east": Vector3.RIGHT, "south": Vector3.BACK, "west": Vector3.LEFT
}


static func metres(length: float) -> float:
	return snappedf(length, MILLIMETRE)


static func point(at: Vector3) -> Array:
	return flat(at) + [metres(at.y)] if metres(at.y) != 0.0 else flat(at)


static func flat(at: Vector3) -> Array:
	return [metres(at.x), metres(-at.z)]


## Whether it leaves a box an upright box with its sides along the axes.
static func is_aligned(basis: Basis) -> bool:
	var is_along: Callable = func(axis: Vector3) -> bool:
		return absf(axis.y) < MILLIMETRE and minf(absf(axis.x), absf(axis.z)) < MILLIMETRE
	return _is_upright(basis) and is_along.call(basis.x.normalized()) and is_along.call(basis.z.normalized())


static func solid(node: TickwireSolidPart) -> Dictionary:
	var place: Transform3D = node.placement()
	var box: AABB = place * node.outline()
	var row: Dictionary = {"floor": metres(box.position.y), "top": metres(box.end.y)}
	if is_aligned(place.basis):
		row = {"from": flat(_south_west(box)), "to": flat(Vector3(box.end.x, 0, box.position.z))}.merged(row)
		for side: String in SIDES if node.slope in SIDES else {}:
			if SIDES[side].dot((place.basis * SIDES[node.slope]).normalized()) > 0.5:
				row.slope = side
		return {"key": "solids", "rows": [row]}
	var along: Vector3 = place.basis.x * node.size.x
	var across: Vector3 = place.basis.z * node.size.z
	if not _is_upright(place.basis) or absf(along.normalized().dot(across.normalized())) > MILLIMETRE:
		return {"error": "a solid cannot be tilted or skewed; for a ramp, set its slope"}
	if node.slope != "none":
		return {"error": "a slope can only be turned by quarter turns"}
	var length: Vector3 = along if along.length() >= across.length() else across
	var ends: Dictionary = {"from": flat(place.origin - length / 2), "to": flat(place.origin + length / 2)}
	ends.thickness = metres(minf(along.length(), across.length()))
	return {"key": "walls", "rows": [ends.merged(row)]}


static func tiles(node: TickwireTilesPart) -> Dictionary:
	var place: Transform3D = node.placement()
	if not node.is_square():
		return {"error": "this must be a GridMap, or a TileMapLayer with a tile set of square tiles"}
	if not is_aligned(place.basis):
		return {"error": "a map can only be turned by quarter turns"}
	var storeys: Dictionary[float, Array] = {}
	for cell: AABB in node.cells():
		var box: AABB = place * cell
		if absf(box.size.x - box.size.z) > MILLIMETRE:
			return {"error": "its cells are %s by %s metres, and must be square" % flat(box.size * Vector3(1, 0, -1))}
		storeys.get_or_add(metres(box.position.y), []).append(box)
	storeys.sort()
	var grids: Array = storeys.values().map(_grid)
	if grids.has({}):
		return {"error": "its cells are too far apart for one map"}
	return {"key": "tiles", "rows": grids}


static func _grid(boxes: Array) -> Dictionary:
	var whole: AABB = boxes.reduce(func(so_far: AABB, box: AABB) -> AABB: return so_far.merge(box))
	var cell: float = boxes[0].size.x
	var count: Vector3i = Vector3i((whole.size / cell).round())
	if count.x * count.z > MOST_CELLS:
		return {}
	var letters: PackedByteArray = ".".repeat(count.x * count.z).to_ascii_buffer()
	for box: AABB in boxes:
		var at: Vector3i = Vector3i(((box.position - whole.position) / cell).round())
		letters[at.z * count.x + at.x] = "#".unicode_at(0)
	var rows: Array[String] = []
	for row: int in count.z:
		rows.append(letters.slice(row * count.x, (row + 1) * count.x).get_string_from_ascii())
	return {
		"origin": flat(_south_west(whole)),
		# Its error would add up along a row.
		"size": snappedf(whole.size.x / count.x, 0.00001),
		"floor": metres(whole.position.y),
		"top": metres(whole.end.y),
		"rows": rows,
	}


static func _south_west(box: AABB) -> Vector3:
	return Vector3(box.position.x, 0, box.end.z)


static func _is_upright(basis: Basis) -> bool:
	return basis.y.normalized().distance_to(Vector3.UP) < MILLIMETRE
