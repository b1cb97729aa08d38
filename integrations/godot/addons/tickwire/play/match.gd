@icon("../icon.svg")
class_name TickwireMatch
extends Node
## Plays a level alone, hosts it or joins it, with one player on the input map.
##
## It sends over this node's [member Node.multiplayer] peer, unless it is given a UDP address. Whatever has no method
## here is a call on [member session].

## There is a first level, or another. Its things appear next.
signal level_changed(level: TickwireLevel)
## [member stage] has changed.
signal stage_changed(stage: String)
## An actor or a prop is new. Its look and its pose are already known.
signal thing_appeared(thing: TickwireThing)
## An actor or a prop has left the world.
signal thing_gone(id: int)
## A thing has a first or another state, phase or health.
signal look_changed(look: TickwireLook)
## The first that is heard of an event, which a rollback may yet cancel. Play its sound.
signal event_happened(event: TickwireWorldEvent)
## An event is final. Give its award.
signal event_confirmed(event: TickwireWorldEvent)
## An event did not happen after all.
signal event_cancelled(event: TickwireWorldEvent)
## Something has happened to the match: a player has come or gone, or sent a message.
signal noticed(notice: TickwireNotice)
## The match could not begin or go on. This node has left it, unless it was only given a level that did not load.
signal failed(error: TickwireError)
## The end of each frame, after all other signals.
signal advanced(frame: TickwireFrame)

const GROUP: StringName = &"tickwire_matches"
const Actions: GDScript = preload("actions.gd")
const Carrier: GDScript = preload("carrier.gd")
const Evidence: GDScript = preload("evidence.gd")

## The level's file. A joiner needs none.
@export var source: TickwireSource
## Whether it plays alone as soon as it is ready.
@export var plays_at_once: bool = false
## Whether the input map moves the player. Without it, set [member controls] yourself.
@export var reads_input: bool = true
## Where to write a replay when the match ends, such as [code]user://last.twr[/code]. A file that is there is kept.
@export var replay_path: String

## The key, the seed, the players on this peer and so on. With no seed it picks one, and with no player it makes one up.
var options: TickwireOptions = TickwireOptions.new()
## What the player holds. The input map sets all but the facing and a game's own bytes.
var controls: TickwireControls = TickwireControls.new()
## Whether a screen of the game's answers dialogues. Otherwise the interact action takes the first reply.
var has_dialogue_screen: bool = false
## Null outside a match.
var session: TickwireSession
## The level that is being played, once there is one.
var level: TickwireLevel
## As a frame's [member TickwireFrame.stage]. Outside a match it is [code]left[/code].
var stage: String = "left"
## This peer's first player and what their screen should say, or null while they have no seat.
var player: TickwirePlayer
## All that is in the world, by id.
var things: Dictionary[int, TickwireThing]
## Each thing's look.
var looks: Dictionary[int, TickwireLook]
## Each thing's pose.
var poses: Dictionary[int, TickwireThingPose]

var _carrier: RefCounted
var _is_alone: bool = false
var _is_interact_spent: bool = false
var _made_up_player: int = randi() + 1
var _recording_to: String
var _last_frame_usec: int


func _init() -> void:
	add_to_group(GROUP)
	# The other peers do not stop for this one's pause menu.
	process_mode = Node.PROCESS_MODE_ALWAYS
	Actions.add_missing()


func _ready() -> void:
	if plays_at_once:
		play_alone.call_deferred()


func _exit_tree() -> void:
	leave()


func _process(delta: float) -> void:
	var now: int = Time.get_ticks_usec()
	# Godot scales and caps its delta, which only a game with no peers can follow.
	var seconds: float = delta if _is_alone else (now - _last_frame_usec) / 1e6
	_last_frame_usec = now
	if session != null and not (_is_alone and get_tree().paused):
		if reads_input:
			_read_input()
		advance(seconds)


func _unhandled_input(event: InputEvent) -> void:
	if not reads_input or player == null or stage != "playing" or get_tree().paused:
		return
	var command: String = Actions.command_of(event)
	if command != "":
		perform(command)
	elif event.is_action_pressed(Actions.PREFIX + "attack"):
		attack()


## Plays a level, or [member source], with no peers.
func play_alone(on: TickwireLevel = _compile_source()) -> Error:
	if not _is_loaded(on):
		return FAILED
	leave()
	var error: Error = _begin(TickwireSession.alone(on, _options(0, "")), false)
	_is_alone = error == OK
	return error


## Begins a match that others can join at any time. [param udp] is where to listen, such as [code]0.0.0.0:7777[/code].
func host(on: TickwireLevel = _compile_source(), udp: String = "") -> Error:
	if not _is_loaded(on):
		return FAILED
	leave()
	if udp == "" and not _has_peer():
		return FAILED
	return _begin(TickwireSession.host(on, _options(0, udp)), udp == "")


## Joins the match of the multiplayer server, or of the peer at an IP address and a port.
func join(udp: String = "") -> Error:
	leave()
	if udp == "" and not _has_peer():
		return FAILED
	var own: String = "[::]:0" if udp.begins_with("[") else "127.0.0.1:0" if udp.begins_with("127.") else "0.0.0.0:0"
	var joining: TickwireOptions = _options(_made_up_player, own if udp else "")
	return _begin(TickwireSession.join(udp if udp else "1", joining), udp == "")


## Leaves the match, so that the others need not wait. Everything is then gone.
func leave() -> void:
	if session == null:
		return
	_finish_recording()
	if session.leave() == OK and _carrier != null:
		var last: TickwireFrame = session.advance(0.0)
		if last != null:
			_carrier.send(last.datagrams)
	var ids: Array[int] = things.keys()
	session = null
	_carrier = null
	_is_alone = false
	level = null
	player = null
	stage = "left"
	for table: Dictionary in [things, looks, poses]:
		table.clear()
	for id: int in ids:
		thing_gone.emit(id)
	stage_changed.emit(stage)


## Runs one frame. It is called for you, unless you turn this node's processing off.
func advance(seconds: float) -> void:
	if _carrier != null and _carrier.is_cut_off and stage != "finished":
		_fail("no_answer", "the multiplayer server has gone, and with it the way to the other peers")
		return
	if player != null and stage != "finished":
		session.set_controls(player.id, controls)
	var frame: TickwireFrame = session.advance(seconds)
	if frame == null:
		_fail(TickwireError.last().kind, TickwireError.last().message)
		return
	if _carrier != null:
		_carrier.send(frame.datagrams)
	var playing: TickwireSession = session
	# A handler may leave the match.
	for news: Callable in _apply(frame):
		if session == playing:
			news.call()


## What the player could do with a prop, best first. With none it is the one that their interact button is for.
func prompts(prop: int = 0) -> Array[TickwirePrompt]:
	if player == null or (prop == 0 and player.target == 0):
		return []
	return session.prompts(player.id, prop if prop else player.target)


## What the player carries.
func inventory() -> Array[TickwireItemStack]:
	if player == null:
		return []
	return session.inventory(player.id)


## The level's recipes, and whether the player could craft each.
func recipes() -> Array[TickwireRecipe]:
	if player == null:
		return []
	return session.recipes(player.id)


## The line that the player's dialogue is at, or null.
func dialogue() -> TickwireDialogue:
	return session.dialogue_of(player.id) if player else null


## The chest, shop or list of verbs that the player has open, or null.
func menu() -> TickwireMenu:
	return session.menu_of(player.id) if player else null


## Applies a verb, such as [code]use[/code], to a prop.
func interact(verb: String, prop: int) -> Error:
	return session.interact(player.id, verb, prop) if player else ERR_UNAVAILABLE


## Crafts a recipe some times in a row.
func craft(recipe: String, count: int = 1) -> Error:
	return session.craft(player.id, recipe, count) if player else ERR_UNAVAILABLE


## Takes an entry of the menu or a reply of the dialogue, counting from 0.
func choose(index: int) -> Error:
	return session.choose(player.id, index) if player else ERR_UNAVAILABLE


## Gives a command that names nothing, such as [code]jump[/code].
func perform(command: String) -> Error:
	return session.perform(player.id, command) if player else ERR_UNAVAILABLE


## Strikes or shoots at a thing. With none it is the nearest that can be hurt and is no player.
func attack(target: int = 0) -> Error:
	if player == null:
		return ERR_UNAVAILABLE
	var chosen: int = target if target else _nearest_foe()
	return session.attack(player.id, chosen) if chosen else ERR_DOES_NOT_EXIST


func _read_input() -> void:
	Actions.hold(controls, get_viewport())
	# It stays spent until it is let go, or the press that ends a dialogue would start the next.
	var is_for_screen: bool = has_dialogue_screen and player != null and player.has_dialogue
	_is_interact_spent = controls.interact and (_is_interact_spent or is_for_screen)
	controls.interact = controls.interact and not _is_interact_spent


func _nearest_foe() -> int:
	var own: TickwireThingPose = poses[player.actor]
	var nearest: int = 0
	var least: float = INF
	for id: int in looks:
		if looks[id].health > 0 and things[id].kind != "player" and poses[id].room == own.room:
			var distance: float = poses[id].position.distance_to(own.position)
			if distance < least:
				nearest = id
				least = distance
	return nearest


func _compile_source() -> TickwireLevel:
	if source == null:
		push_error("Tickwire: %s has no level; set its source, or pass it one." % name)
		return TickwireLevel.load([])
	return source.compile()


# Null is what a level or a saved game gives that could not be read, so it must never stand for a new game.
func _is_loaded(given: TickwireLevel) -> bool:
	if given == null:
		var cause: TickwireError = TickwireError.last()
		failed.emit(cause if cause else _error("bad_argument", "the level is null"))
	return given != null


func _has_peer() -> bool:
	var peer: MultiplayerPeer = multiplayer.multiplayer_peer if multiplayer is SceneMultiplayer else null
	if peer == null or peer is OfflineMultiplayerPeer:
		_refuse("there is no multiplayer peer; set one first, or give a UDP address")
		return false
	return true


func _refuse(why: String) -> void:
	push_error("Tickwire: %s." % why)
	_fail("bad_argument", why)


func _fail(kind: String, message: String) -> void:
	leave()
	failed.emit(_error(kind, message))


func _error(kind: String, message: String) -> TickwireError:
	var error: TickwireError = TickwireError.new()
	error.kind = kind
	error.message = message
	return error


func _options(own_player: int, udp: String) -> TickwireOptions:
	var filled: TickwireOptions = TickwireOptions.new()
	for property: Dictionary in ClassDB.class_get_property_list(&"TickwireOptions", true):
		filled.set(property.name, options.get(property.name))
	filled.udp = udp
	if filled.players.is_empty():
		filled.players = [own_player]
	if filled.seed == 0:
		filled.seed = randi()
	return filled


func _begin(made: TickwireSession, is_carried: bool) -> Error:
	if made == null:
		failed.emit(TickwireError.last())
		return FAILED
	session = made
	_carrier = Carrier.new(multiplayer, made) if is_carried else null
	_last_frame_usec = Time.get_ticks_usec()
	_recording_to = replay_path
	return session.start_recording() if replay_path else OK


func _finish_recording() -> void:
	if _recording_to != "" and level != null:
		var replay: PackedByteArray = session.finish_recording()
		if not replay.is_empty():
			Evidence.write(_recording_to, replay)
	_recording_to = ""


# Brings this node's own record up to date, and gives the signals that are then due.
func _apply(frame: TickwireFrame) -> Array[Callable]:
	var news: Array[Callable] = []
	for id: int in frame.gone:
		for table: Dictionary in [things, looks, poses]:
			table.erase(id)
		news.append(thing_gone.emit.bind(id))
	for notice: TickwireNotice in frame.notices:
		if notice.kind == "new_world" and _take_level():
			news.append(level_changed.emit.bind(level))
		elif notice.kind == "replay_completed" and _recording_to != "":
			Evidence.write(_recording_to, notice.bytes)
		elif notice.kind == "desync_report":
			Evidence.write_report(notice.bytes)
	for thing: TickwireThing in frame.appeared:
		things[thing.id] = thing
		news.append(thing_appeared.emit.bind(thing))
	for look: TickwireLook in frame.looks:
		looks[look.id] = look
		news.append(look_changed.emit.bind(look))
	for pose: TickwireThingPose in frame.poses:
		poses[pose.id] = pose
	var local: int = frame.players.find_custom(func(it: TickwirePlayer) -> bool: return it.is_local)
	player = frame.players[local] if local >= 0 else null
	for event: TickwireWorldEvent in frame.events:
		if event.is_new:
			news.append(event_happened.emit.bind(event))
		if event.status != "predicted":
			news.append((event_confirmed if event.status == "confirmed" else event_cancelled).emit.bind(event))
	for notice: TickwireNotice in frame.notices:
		news.append(noticed.emit.bind(notice))
	if frame.stage != stage:
		stage = frame.stage
		news.append(stage_changed.emit.bind(stage))
	news.append(advanced.emit.bind(frame))
	return news


func _take_level() -> bool:
	var before: TickwireLevel = level
	level = session.current_level()
	return before == null or before.hash() != level.hash()
