class_name TickwireDialoguePanel
extends TickwirePanel
## The player's dialogue, or the chest, shop or list of verbs that they have open. It takes the focus as it opens.


func _init() -> void:
	visibility_changed.connect(_focus.bind(0), CONNECT_DEFERRED)


func _rows() -> Array[Row]:
	var line: TickwireDialogue = game.dialogue()
	if line != null:
		return _dialogue_rows(line)
	var menu: TickwireMenu = game.menu()
	if menu != null:
		return _menu_rows(menu)
	return []


func _dialogue_rows(line: TickwireDialogue) -> Array[Row]:
	var rows: Array[Row] = [Row.new("%s: %s" % [tr(line.speaker), tr(line.text)] if line.speaker else line.text)]
	for at: int in line.replies.size():
		var why_not: String = "" if line.replies[at].is_enabled else tr("You cannot say that now.")
		rows.append(Row.new("", [Choice.new(line.replies[at].text, game.choose.bind(at), why_not)]))
	if line.replies.is_empty():
		rows.append(Row.new("", [Choice.new("Go on", game.perform.bind("confirm"))]))
	return rows


func _menu_rows(menu: TickwireMenu) -> Array[Row]:
	var rows: Array[Row] = []
	if menu.text:
		rows.append(Row.new(menu.text))
	for at: int in menu.entries.size():
		var entry: TickwireMenuEntry = menu.entries[at]
		var text: String = tr(entry.prompt.label)
		if menu.currency:
			text += tr(" for %d %s") % [entry.price, tr(menu.currency_name)]
		if entry.stock:
			text += " (%d)" % entry.stock
		rows.append(Row.new("", [Choice.new(text, game.choose.bind(at), entry.prompt.reason)]))
	rows.append(Row.new("", [Choice.new("Close", game.perform.bind("close"))]))
	return rows
