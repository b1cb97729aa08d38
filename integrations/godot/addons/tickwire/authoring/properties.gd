@tool
extends RefCounted
## Nested keys as the inspector's flat properties, such as [code]keys/outputs/0/to[/code].
##
## A value that does not fit its shape, or has none, is listed as it is. So nothing is hidden, and the check can name
## it.

## What ends the name of the property that holds a list's length, and of the one that holds which word of a choice is
## taken.
const COUNT: String = "__count"
const CHOICE: String = "_choice"

const TYPES: Dictionary[String, Variant.Type] = {
	"bool": TYPE_BOOL,
	"whole": TYPE_INT,
	"number": TYPE_FLOAT,
	"duration": TYPE_STRING,
	"text": TYPE_STRING,
	"choice": TYPE_STRING,
	"list": TYPE_ARRAY,
	"map": TYPE_DICTIONARY,
	"table": TYPE_DICTIONARY,
}


static func list(prefix: String, shapes: Dictionary, table: Dictionary, is_flat: bool) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	for key: String in shapes.merged(table):
		var shape: Dictionary = shapes.get(key, {"type": "any"})
		found.append_array(_describe(prefix + key, shape, table.get(key), is_flat))
	return found


## The way to a property's value, from the keys.
static func steps(property: String) -> PackedStringArray:
	return property.replace(COUNT, "/" + COUNT).split("/").slice(1)


static func read(from: Variant, path: PackedStringArray) -> Variant:
	var value: Variant = from
	for step: String in path:
		if step == COUNT:
			return value.size() if value is Array else 0
		if step == CHOICE:
			return _word_of(value)
		if value is Array and step.is_valid_int():
			value = value[step.to_int()] if step.to_int() < value.size() else null
		else:
			value = value.get(step) if value is Dictionary else null
	return value


## Gives what is to stand in the place of [param into], which is null if nothing is left in it.
static func write(into: Variant, path: PackedStringArray, value: Variant) -> Variant:
	if path.is_empty():
		return value.duplicate(true) if value is Array or value is Dictionary else value
	if path[0] == CHOICE:
		return into if _word_of(into) == value else value
	if path[0] == COUNT or path[0].is_valid_int():
		return _write_in_list(Array(into) if into is Array else [], path, value)
	if into is not Dictionary and value == null:
		return into
	var table: Dictionary = into if into is Dictionary else {}
	table[path[0]] = write(table.get(path[0]), path.slice(1), value)
	if table[path[0]] == null:
		table.erase(path[0])
	return null if table.is_empty() else table


static func _write_in_list(given: Array, path: PackedStringArray, value: Variant) -> Variant:
	var items: Array = []
	items.assign(given)
	if path[0] == COUNT:
		items.resize(value if value else 0)
	elif value != null or path[0].to_int() < items.size():
		var at: int = path[0].to_int()
		items.resize(maxi(items.size(), at + 1))
		items[at] = write(items[at], path.slice(1), value)
	return null if items.is_empty() else items


static func _word_of(value: Variant) -> Variant:
	return value.keys().front() if value is Dictionary and not value.is_empty() else value if value is String else null


static func _is_nested(shape: Dictionary) -> bool:
	if shape.type == "choice":
		return shape.words.values().any(func(takes: Variant) -> bool: return takes != null)
	return shape.type == "table"


static func _fits(shape: Dictionary, value: Variant) -> bool:
	if shape.type == "choice" and value is Dictionary:
		return value.size() == 1 and shape.words.get(_word_of(value)) != null
	return value == null or typeof(value) == TYPES[shape.type]


static func _describe(path: String, shape: Dictionary, value: Variant, is_flat: bool) -> Array[Dictionary]:
	var found: Array[Dictionary] = []
	var is_rows: bool = shape.type == "list" and _is_nested(shape.item) and _fits(shape, value)
	if is_rows and (value == null or value.all(func(it: Variant) -> bool: return _fits(shape.item, it))):
		var items: Array = value if value else []
		var usage: int = PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_ARRAY | (PROPERTY_USAGE_STORAGE if items else 0)
		var section: String = "%s,%s/" % [path.get_file().capitalize(), path]
		found.append({"name": path + COUNT, "type": TYPE_INT, "usage": usage, "class_name": section})
		for at: int in items.size():
			found.append_array(_describe(path.path_join(str(at)), shape.item, items[at], is_flat))
	elif not _is_nested(shape) or not _fits(shape, value):
		found.append(_single(path, shape, value, is_flat))
	elif shape.type == "table":
		found = list(path + "/", shape["keys"], value if value else {}, is_flat)
	else:
		var word: Variant = _word_of(value)
		found.append(_single(path.path_join(CHOICE), shape, word, is_flat))
		if shape.words.get(word) != null:
			found.append_array(_describe(path.path_join(word), shape.words[word], read(value, [word]), is_flat))
	return found


static func _single(path: String, shape: Dictionary, value: Variant, is_flat: bool) -> Dictionary:
	var property: Dictionary = _editor_for(shape, is_flat)
	property.name = path
	property.usage = PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_CHECKABLE
	if value != null:
		property.usage |= PROPERTY_USAGE_CHECKED | PROPERTY_USAGE_STORAGE
		if typeof(value) != property.type and not (value is int and property.type == TYPE_FLOAT):
			property.merge({"type": typeof(value), "hint": PROPERTY_HINT_NONE, "hint_string": ""}, true)
	return property


static func _editor_for(shape: Dictionary, is_flat: bool) -> Dictionary:
	var editor: Dictionary = {"type": TYPES.get(shape.type, TYPE_STRING), "hint": PROPERTY_HINT_NONE, "hint_string": ""}
	if shape.type == "point":
		editor.type = TYPE_VECTOR2 if is_flat else TYPE_VECTOR3
	elif shape.type == "id" and shape.noun in ["prop", "room"]:
		editor.type = TYPE_NODE_PATH
	elif shape.type == "number":
		editor.merge({"hint": PROPERTY_HINT_RANGE, "hint_string": "0,1,0.000001,or_greater,or_less,hide_slider"}, true)
	elif shape.type == "duration":
		editor.merge({"hint": PROPERTY_HINT_PLACEHOLDER_TEXT, "hint_string": "such as 1.5s"}, true)
	elif shape.type == "choice":
		editor.merge({"hint": PROPERTY_HINT_ENUM, "hint_string": ",".join(shape.words.keys())}, true)
	elif shape.type in ["list", "map"] and shape.item.type != "any":
		var item: Dictionary = _editor_for(shape.item, is_flat)
		var key: String = "%d:;" % TYPE_STRING if shape.type == "map" else ""
		editor.hint = PROPERTY_HINT_TYPE_STRING
		editor.hint_string = "%s%d/%d:%s" % [key, item.type, item.hint, item.hint_string]
	return editor
