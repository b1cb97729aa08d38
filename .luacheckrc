std = "lua54"
unused_args = false
globals = { "facts" }
read_globals = {
  "on", "can", "wait", "signal", "state", "phase", "is", "prop", "trigger", "start_timer", "stop_timer", "time", "players",
  "seat", "enemies", "copies", "distance", "random", "emit", "spawn", "spawn_enemy", "remove",
}
