extends RefCounted
## Carries a session's datagrams over the game's own [MultiplayerPeer]. An address is a peer's id.
##
## It uses [method SceneMultiplayer.send_bytes], which reaches other clients through the server and leaves RPCs alone.

## What each of ours begins with, to tell it from the game's own packets.
const MARK: PackedByteArray = [0xF4, 0x74, 0x77]

## Whether the server has gone.
var is_cut_off: bool = false

var _api: SceneMultiplayer
var _session: TickwireSession


func _init(api: SceneMultiplayer, session: TickwireSession) -> void:
	_api = api
	_session = session
	api.peer_packet.connect(_receive)
	api.server_disconnected.connect(_lose_server)


func send(datagrams: Array[TickwireDatagram]) -> void:
	var peer: MultiplayerPeer = _api.multiplayer_peer
	if peer == null or peer.get_connection_status() != MultiplayerPeer.CONNECTION_CONNECTED:
		return
	var connected: PackedInt32Array = _api.get_peers()
	for datagram: TickwireDatagram in datagrams:
		if datagram.to.is_valid_int() and datagram.to.to_int() in connected:
			_api.send_bytes(MARK + datagram.bytes, datagram.to.to_int(), MultiplayerPeer.TRANSFER_MODE_UNRELIABLE)


func _receive(id: int, packet: PackedByteArray) -> void:
	if packet.slice(0, MARK.size()) == MARK:
		_session.receive(str(id), packet.slice(MARK.size()))


func _lose_server() -> void:
	is_cut_off = true
