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

# The properties that have had a value. An instance of a scene has to save that it leaves out what the scene sets.
var _once_set: Dictionary[String, bool]
# Those that hold text. The inspector would show a null there as text of its own, so for them empty stands for left out.
var _texts: Dictionary[String, bool]


func _get_property_list() -> Array[Dictionary]:
	var listed: Array[Dictionary] = Properties.list(PREFIX, _shape(), keys, is_class("Node2D"))
	var unlisted: Dictionary[String, bool] = _once_set.duplicate()
	_texts.clear()
	for property: Dictionary in listed:
		if unlisted.erase(property.name):
			property.usage |= PROPERTY_USAGE_STORAGE
		if property.type == TYPE_STRING:
			_texts[property.name] = true
	for property: String in unlisted:
		if _read(property) == null:
			listed.append({"name": property, "type": TYPE_NIL, "usage": PROPERTY_USAGE_STORAGE})
	return listed


func _get(property: StringName) -> Variant:
	var value: Variant = _read(property) if property.begins_with(PREFIX) else null
	return "" if value == null and String(property) in _texts else value


func _set(property: StringName, given: Variant) -> bool:
	if not property.begins_with(PREFIX):
		return false
	var value: Variant = null if given is String and given == "" else given
	var is_shape: bool = Properties.steps(property)[-1] in [Properties.COUNT, Properties.CHOICE]
	var was_null: bool = _read(property) == null
	if value != null:
		_once_set[String(property)] = true
	Properties.write(keys, Properties.steps(property), value)
	# Listing them again would put the caret back, in the middle of a word.
	if is_shape or (was_null != (value == null) and String(property) not in _texts):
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


func _read(property: String) -> Variant:
	return Properties.read(keys, Properties.steps(property))


# The shape of its table, without the keys that nodes stand for.
func _shape() -> Dictionary:
	return {}


static func _without(shape: Dictionary, taken: Array[String]) -> Dictionary:
	var rest: Dictionary = shape.get("keys", {}).duplicate()
	for key: String in taken:
		rest.erase(key)
	return rest
