@tool
extends VBoxContainer
## Lists the open level's problems, and runs the solver on it.

var _bake: TickwireBake
var _solver: TickwireSolver
# The level that the report is of.
var _solved_hash: String
var _status: Label = Label.new()
var _problems: ItemList = ItemList.new()
var _players: SpinBox = SpinBox.new()
var _solve: Button = Button.new()
var _report: TextEdit = TextEdit.new()


func _init() -> void:
	name = "Tickwire"
	_status.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	# With no width it would ask for the height of one letter a line.
	_status.custom_minimum_size.x = 150
	_problems.size_flags_vertical = Control.SIZE_EXPAND_FILL
	_problems.item_selected.connect(_select)
	_players.min_value = 1
	_players.max_value = 8
	_players.prefix = "Players:"
	_players.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_solve.text = "Solve"
	_solve.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	_solve.pressed.connect(_start_or_stop)
	_report.editable = false
	_report.wrap_mode = TextEdit.LINE_WRAPPING_BOUNDARY
	_report.size_flags_vertical = Control.SIZE_EXPAND_FILL
	_report.size_flags_stretch_ratio = 2
	var bar: HBoxContainer = HBoxContainer.new()
	bar.add_child(_players)
	bar.add_child(_solve)
	for control: Control in [_status, _problems, bar, _report]:
		add_child(control)
	show_bake(null)


func _process(_delta: float) -> void:
	if _solver == null:
		return
	var outcome: Dictionary = _solver.take_outcome()
	if outcome.is_empty():
		_report.text = "Solving: %d%% of the budget." % (100 * _solver.progress())
	else:
		_stop(describe(outcome))


func show_bake(bake: TickwireBake) -> void:
	_bake = bake
	_problems.clear()
	var level: TickwireLevel = bake.compile() if bake else null
	if _solved_hash and (level == null or level.hash() != _solved_hash):
		_solved_hash = ""
		_stop("The level has changed. Solve it again.")
	_solve.disabled = level == null
	if bake == null:
		_status.text = "Open a scene whose root is a TickwireLayout2D or a TickwireLayout3D."
		return
	_status.text = "Saving bakes %s. Problems: %d." % [bake.path, bake.problems.size()]
	for problem: Dictionary in bake.problems:
		var icon: StringName = &"StatusError" if problem.is_error else &"StatusWarning"
		_problems.add_item("%s: %s" % [problem.node.name, problem.message], get_theme_icon(icon, &"EditorIcons"))


## What the solver found, in words.
static func describe(outcome: Dictionary) -> String:
	if "error" in outcome:
		return "It cannot be solved: %s." % outcome.error
	var lines: Array[String] = []
	match outcome.verdict:
		"solved":
			lines.append_array(["Solved.", _moves(outcome.solution)])
		"stuck":
			lines.append("Stuck: there is no way to the goal.")
		_:
			lines.append("Unknown: no way was found, but %s." % outcome.unfinished)
	lines.append_array(outcome.blocked_by)
	for softlock: Dictionary in outcome.softlocks:
		lines.append_array(["Softlock: " + softlock.summary, _moves(softlock["script"])])
	if outcome.verdict == "solved" and outcome.unfinished:
		lines.append("There may be other softlocks, as %s." % outcome.unfinished)
	elif outcome.verdict == "solved" and outcome.softlocks.is_empty():
		lines.append("No softlocks.")
	for list: Array in [
		["rolls", "It depends on rolls for"], ["never_reached", "Never reached"], ["not_tried", "Not tried"]
	]:
		if outcome[list[0]]:
			lines.append("%s: %s." % [list[1], ", ".join(outcome[list[0]])])
	return "\n".join(lines)


static func _moves(script: String) -> String:
	var moves: Array = Array(script.split("\n", false)).filter(func(it: String) -> bool: return not it.begins_with("#"))
	return "\n".join(moves).indent("  ")


func _select(index: int) -> void:
	if is_instance_valid(_bake.problems[index].node):
		EditorInterface.get_selection().clear()
		EditorInterface.get_selection().add_node(_bake.problems[index].node)


func _start_or_stop() -> void:
	if _solver != null:
		_stop("Stopped.")
		return
	var level: TickwireLevel = _bake.compile()
	if level != null:
		_solved_hash = level.hash()
		_solver = TickwireSolver.start(level, int(_players.value))
		_solve.text = "Stop"


func _stop(report: String) -> void:
	_solver = null
	_solve.text = "Solve"
	_report.text = report
