//! All that an engine is told on one frame.

use tickwire_sim::{self as sim, Fx};

use crate::{Notice, PlayerId, ThingId, Tick, WorldEvent};

/// What is different since the last frame. Apply its lists in the order that they are in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The tick that the world is predicted to be at.
    pub tick: Tick,
    /// What the session is doing.
    pub stage: Stage,
    /// What has left the world. When the level changes, that is everything.
    pub gone: Vec<ThingId>,
    /// What is new in it. Each also has a look and a pose on this frame.
    pub appeared: Vec<Thing>,
    /// The looks that have changed.
    pub looks: Vec<Look>,
    /// The poses that have changed, interpolated for this moment and with corrections eased.
    pub poses: Vec<ThingPose>,
    /// Every player who has a seat, on each frame.
    pub players: Vec<Player>,
    /// What has happened in the world, for sounds and effects.
    pub events: Vec<WorldEvent>,
    /// What has happened to the session.
    pub notices: Vec<Notice>,
    /// What to send, unless the session has a UDP socket of its own.
    pub datagrams: Vec<Datagram>,
}

/// What a session is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// It is fetching the level and the state, or catching up.
    #[default]
    Joining,
    /// The first tick waits for more players.
    Gathering,
    /// It plays.
    Playing,
    /// The match stands still for a moment, while the peers agree on a change.
    Regrouping,
    /// A player has paused the match.
    Paused,
    /// It is a spectator, or a replay.
    Watching,
    /// The match or the replay has reached its last tick.
    Finished,
    /// It has left the match, or could not go on.
    Left,
}

/// A point or a size, in metres. x and y are on the ground, and z is up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3 {
    /// East.
    pub x: f32,
    /// North.
    pub y: f32,
    /// Up.
    pub z: f32,
}

pub(crate) fn float(number: Fx) -> f32 {
    number.to_f64() as f32
}

impl Vec3 {
    pub(crate) fn of(vector: sim::Vec3) -> Self {
        Self { x: float(vector.x), y: float(vector.y), z: float(vector.z) }
    }
}

/// An actor or a prop: all about it that never changes.
#[derive(Clone, Debug, PartialEq)]
pub struct Thing {
    /// What stands for it in every other list and call.
    pub id: ThingId,
    /// "player", "enemy", "actor" for another of a game's own, or a prop's kind, such as "door".
    pub kind: String,
    /// A prop's id in the level, its template's if it is a copy, or an enemy's sort. Otherwise it is empty.
    pub key: String,
    /// What players call it, if the level says.
    pub name: String,
    /// The size of its box when it appeared. Many props are points.
    pub size: Vec3,
}

/// What a thing is like, but for where it is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    /// The thing.
    pub id: ThingId,
    /// A prop is `closed`, `open`, `locked`, `broken` or `depleted`. An actor is `alive` or `dead`.
    pub state: String,
    /// A prop's phase, such as `opening`. An actor is `standing`, `crouching`, `traversing`, `hiding` or `dead`.
    pub phase: String,
    /// Whether a prop answers to actors and signals.
    pub is_enabled: bool,
    /// The health that it has left.
    pub health: u32,
    /// Its greatest health, or 0 if it cannot be hurt.
    pub max_health: u32,
}

/// Where to draw a thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThingPose {
    /// The thing.
    pub id: ThingId,
    /// Its room's place among the level's.
    pub room: u32,
    /// The middle of its underside.
    pub position: Vec3,
    /// Which way it faces: 0 is east and 90 north.
    pub facing_degrees: f32,
    /// From 0 to 1: how far open a door is, or how far a dial or a platform has gone.
    pub progress: f32,
}

/// A player, and what their screen should say.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// Their identity.
    pub id: PlayerId,
    /// Their actor.
    pub actor: ThingId,
    /// Whether they play on this peer.
    pub is_local: bool,
    /// The prop that their interact button is for, or 0.
    pub target: ThingId,
    /// What that button would do, such as `Open`, or nothing.
    pub prompt: String,
    /// Why it would be refused, or nothing.
    pub reason: String,
    /// From 0 to 1: how far a hold, a craft or a cinematic has got. It is 0 with none.
    pub progress: f32,
    /// Whether they have a menu open.
    pub has_menu: bool,
    /// Whether they are in a dialogue.
    pub has_dialogue: bool,
}

/// Bytes for a peer. They may be lost, repeated or reordered on the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Datagram {
    /// The peer's address, as it was given to `join` or `receive`, here or on another peer.
    pub to: String,
    /// At most 1,100 bytes.
    pub bytes: Vec<u8>,
}
