@tool
class_name TickwireKeyed
extends TickwirePart
## A part with keys of the level's file, which the inspector lists from the rules. One that is not ticked is left out.

const Properties: GDScript = preload("properties.gd")
const PREFIX: String = "keys/"

## Its keys, as the file nests them. A prop or a room is a [NodePath] or an id, and a point is a vector in Godot's axes.
var keys: Dictionary = {}:
	set(value):
		keys = value.duplicate(true)
		notify_property_list_changed()

# An instance of a scene has to save that it leaves out what the scene sets.
var _cleared: Dictionary[String, bool]


func _get_property_list() -> Array[Dictionary]:
	var listed: Array[Dictionary] = Properties.list(PREFIX, _shape(), keys, is_class("Node2D"))
	for property: Dictionary in listed:
		if property.name in _cleared:
			property.usage |= PROPERTY_USAGE_STORAGE
	return listed


func _get(property: StringName) -> Variant:
	return Properties.read(keys, Properties.steps(property)) if property.begins_with(PREFIX) else null


func _set(property: StringName, value: Variant) -> bool:
	if not property.begins_with(PREFIX):
		return false
	var before: Variant = _get(property)
	var is_shape: bool = Properties.steps(property)[-1] in [Properties.COUNT, Properties.CHOICE]
	var is_cleared: bool = value == null or (is_shape and not value)
	if is_cleared and before != null:
		_cleared[String(property)] = true
	Properties.write(keys, Properties.steps(property), value)
	if is_shape or (before == null) != (value == null):
		notify_property_list_changed()
	return true


## Its id in the level: the one given, or else its name, after those of the scenes that it is instanced in.
func scoped_id(given: String) -> String:
	var id: String = given if given else String(name).to_snake_case()
	var level: Node = layout()
	var scene: Node = owner
	while scene != null and level != null and level.is_ancestor_of(scene):
		id = "%s.%s" % [String(scene.name).to_snake_case(), id]
		scene = scene.owner
	return id


# The shape of its table, without the keys that nodes stand for.
func _shape() -> Dictionary:
	return {}


static func _without(shape: Dictionary, taken: Array[String]) -> Dictionary:
	var rest: Dictionary = shape.get("keys", {}).duplicate()
	for key: String in taken:
		rest.erase(key)
	return rest
