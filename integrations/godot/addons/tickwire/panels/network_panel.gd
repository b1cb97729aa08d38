class_name TickwireNetworkPanel
extends TickwirePanel
## The match's round trip, rollbacks and stalls, and the last tick that all peers agree on.


func _rows() -> Array[Row]:
	var stats: TickwireStats = game.session.read_stats()
	var players: int = game.session.read_lobby().players.size() if game.player else 0
	return [
		Row.new("%s, %d in the match%s" % [game.stage, players, ", cut off" if stats.is_apart else ""]),
		Row.new("ping %d ms, delay %d ticks" % [stats.round_trip_seconds * 1000, stats.input_delay]),
		Row.new("%d rollbacks, %d stalls" % [stats.rollbacks, stats.stalls]),
		Row.new("%d kB out, %d kB in" % [stats.bytes_sent / 1000.0, stats.bytes_received / 1000.0]),
		Row.new("in sync to tick %d" % stats.agreed_tick),
	]
