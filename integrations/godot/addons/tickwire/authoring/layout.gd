@tool
class_name TickwireLayout
extends TickwireKeyed
## The root of a scene that is a level. Saving the scene bakes it to a [code].toml[/code] file of the same name.
##
## With no [TickwireRoomPart] under it, it is one room itself.

const USUAL_METRE: float = 32.0

static var _keys: Dictionary

## In 2D, how many pixels make a metre.
@export_range(1, 256, 1, "or_greater", "suffix:px") var metre: float = USUAL_METRE
## The level's Lua files.
@export var scripts: Array[TickwireSource]
## Level files to merge into it, such as a list of items that levels share.
@export var include: Array[TickwireSource]


func _validate_property(property: Dictionary) -> void:
	if property.name == "elevation" or (property.name == "metre" and not is_class("Node2D")):
		property.usage = PROPERTY_USAGE_NONE


## Where it bakes to: its scene's path, as [code].toml[/code].
func level_path() -> String:
	return (scene_file_path if scene_file_path else "res://level").get_basename() + ".toml"


## Its level's name: that key, or else its file's.
func level_name() -> String:
	return keys.get("name", level_path().get_file().get_basename())


## Every part of this level, in the order of the tree.
func parts() -> Array[TickwirePart]:
	var found: Array[TickwirePart] = []
	for node: Node in find_children("*", "", true, false):
		if node is TickwirePart and node.layout() == self:
			found.append(node)
	return found


func _shape() -> Dictionary:
	if _keys.is_empty():
		# A scene that is instanced does what a prefab does.
		_keys = _without(TickwireSchema.level(), ["room", "prop", "prefab", "place", "scripts"])
	return _keys
