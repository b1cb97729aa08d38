//! What travels between peers, and the links that it travels on.
//!
//! Each link carries one packet a tick, which may be lost. Messages that must arrive ride inside packets, on a reliable
//! channel. The order of the fields and variants here is the protocol.

mod connections;
mod envelope;
mod link;
mod reliable;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwire_replay::Testimony;
use tickwire_sim::internal::compact;
use tickwire_sim::{Digest, PlayerId, Tick, Versions, World};

pub(crate) use self::connections::{Connections, Incoming};
pub(crate) use self::link::ReceivedJoin;
use crate::hash_exchange::HashBatch;
use crate::roster::{Roster, Vote};

/// One run of one peer. It takes a new one each time that it joins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PeerId(pub(crate) u64);

/// How far a peer has the match's confirmed frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Position {
    pub(crate) epoch: u64,
    pub(crate) tick: Tick,
}

/// A state, known by its tick and hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    pub(crate) tick: Tick,
    pub(crate) hash: Digest,
}

impl Checkpoint {
    pub(crate) fn of(world: &World) -> Self {
        Self { tick: world.tick(), hash: world.hash() }
    }
}

/// What a packet says of the match.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Status {
    /// Nothing until the sender has a world.
    pub(crate) position: Option<Position>,
    /// Only between members.
    pub(crate) inputs: Option<InputBatch>,
}

/// A member's turns and hashes, for the epoch of its position. Counts are of frames.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct InputBatch {
    pub(crate) frame: u32,
    /// How far the sender sees itself ahead of the receiver.
    pub(crate) frame_advantage: i16,
    /// How many of the receiver's turns the sender has.
    pub(crate) ack: u32,
    /// How many turns come before `turns`.
    pub(crate) offset: u32,
    pub(crate) turns: Vec<u8>,
    pub(crate) hashes: HashBatch,
}

/// What a joiner asks of the first peer that answers it.
#[derive(Serialize, Deserialize)]
pub(crate) struct JoinRequest {
    pub(crate) versions: Versions,
    pub(crate) players: Vec<PlayerId>,
    /// The level that the match must be on, or have begun on.
    pub(crate) level: Option<Digest>,
    /// The state that it already has.
    pub(crate) resume_from: Option<Checkpoint>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PeerAddress {
    pub(crate) peer: PeerId,
    /// In the compact form.
    pub(crate) address: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct JoinAccept {
    pub(crate) roster: Roster,
    /// Where the other members are.
    pub(crate) addresses: Vec<PeerAddress>,
    pub(crate) agreed: Checkpoint,
    /// The state there, unless the joiner has it.
    pub(crate) snapshot: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum JoinReject {
    Version(Versions),
    /// The match's level, so that the joiner can say what differs.
    Level(Vec<u8>),
    Full,
    AlreadyPlaying(PlayerId),
    Over,
}

/// A vote, and the epoch that it is to end.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EpochVote {
    pub(crate) epoch: u64,
    pub(crate) vote: Vote,
}

/// The sender's state at the first bad tick of a desync.
#[derive(Serialize, Deserialize)]
pub(crate) struct TickTestimony {
    pub(crate) tick: Tick,
    pub(crate) testimony: Testimony,
}

/// What must arrive, once and in order.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    JoinRequest(JoinRequest),
    JoinAccept(Box<JoinAccept>),
    JoinReject(JoinReject),
    LevelRequest(Digest),
    Level(Vec<u8>),
    /// Confirmed frames.
    Frames {
        epoch: u64,
        packed: Vec<u8>,
    },
    /// The sender's vote.
    Vote(EpochVote),
    /// The vote that was carried.
    EpochEnded(EpochVote),
    Testimony(Box<TickTestimony>),
}

impl Message {
    /// Whether it can be large, and so must not hold up the others.
    fn is_bulk(&self) -> bool {
        matches!(self, Self::JoinAccept(_) | Self::JoinReject(_) | Self::Level(_) | Self::Testimony(_))
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    compact::put(&mut bytes, value).expect("what travels holds no floats");
    bytes
}

/// An address from another peer, if this transport can read it.
pub(crate) fn decode_address<A: DeserializeOwned>(bytes: &[u8]) -> Option<A> {
    compact::decode(bytes).ok()
}
