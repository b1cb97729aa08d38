class_name TickwireInventoryPanel
extends TickwirePanel
## What the player wears and carries, with buttons to use it, drop it, and sell or store it while a shop or a chest is
## open.

const TRADES: Dictionary[String, String] = {"vendor": "sell", "container": "deposit"}


func _rows() -> Array[Row]:
	if game.player == null:
		return []
	var session: TickwireSession = game.session
	var player: int = game.player.id
	var rows: Array[Row] = [Row.new(tr("Inventory"))]
	for worn: TickwireItemStack in session.equipment(player):
		var put_away: Choice = Choice.new("Put away", session.unequip.bind(player, worn.place))
		rows.append(Row.new("%s (%s)" % [tr(worn.name), tr(worn.place)], [put_away]))
	var menu: TickwireMenu = game.menu()
	var trade: String = TRADES.get(game.things[menu.prop].kind, "") if menu and menu.prop in game.things else ""
	for stack: TickwireItemStack in game.inventory():
		var row: Row = Row.new("%d %s" % [stack.count, tr(stack.name)], [])
		if stack.can_equip:
			row.buttons.append(Choice.new("Equip", session.equip.bind(player, stack.slot)))
		if stack.can_consume:
			row.buttons.append(Choice.new("Use", session.consume.bind(player, stack.slot)))
		if trade:
			var one: Callable = session.interact_with_slot.bind(player, trade, menu.prop, stack.slot, 1)
			row.buttons.append(Choice.new(trade.capitalize(), one))
		else:
			row.buttons.append(Choice.new("Drop", session.drop_items.bind(player, stack.slot, 1)))
		rows.append(row)
	return rows
