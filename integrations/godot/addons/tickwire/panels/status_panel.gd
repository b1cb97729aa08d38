class_name TickwireStatusPanel
extends TickwirePanel
## The player's health, and the party's objectives.


func _rows() -> Array[Row]:
	if game.player == null:
		return [Row.new(game.stage.capitalize())]
	var look: TickwireLook = game.looks[game.player.actor]
	var rows: Array[Row] = [Row.new(tr("Health %d of %d") % [look.health, look.max_health])]
	if game.stage in ["gathering", "paused", "finished"]:
		rows.append(Row.new(game.stage.capitalize()))
	for objective: TickwireObjective in game.session.objectives():
		var count: String = " (%d/%d)" % [objective.progress, objective.total] if objective.total > 1 else ""
		rows.append(Row.new("[%s] %s%s" % ["x" if objective.is_done else "  ", tr(objective.text), count]))
	if game.session.has_reached_goal():
		rows.append(Row.new("The goal is reached."))
	return rows
