//! What peers say to each other. The order of the fields and variants here is the protocol.

use serde::{Deserialize, Serialize};
use tickwire_sim::{Digest, PlayerId, Tick, Versions, World};

use crate::Departure;
use crate::hash_exchange::HashBatch;
use crate::roster::{Joiner, Rank, Roster, Vote};

/// Where a peer is, in bytes that only the transport reads.
pub(crate) type Address = Vec<u8>;

/// One run of one peer. It takes a new one each time that it joins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PeerId(pub(crate) u64);

/// How far a peer has the match's complete frames.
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

/// What a probe or its answer says of its sender.
#[derive(Serialize, Deserialize)]
pub(crate) struct Standing {
    pub(crate) match_id: u64,
    pub(crate) claim: Claim,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Claim {
    /// It is looking for the match, and could start it again from this tick.
    Seeking { resumes_from: Option<Tick> },
    /// It is a member. It gives no rank while it is unsure who else is, and tells a prober that it has kicked.
    Member { rank: Option<Rank>, players: Vec<PlayerId>, has_kicked: bool },
}

/// Why the sender will say no more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Goodbye {
    /// The two have parted. With `Kicked` it is the receiver that was.
    Parted(Departure),
    /// It hears the receiver, but what it sent reliably never arrived.
    Blocked,
}

/// What a packet says of the match.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Status {
    /// Nothing until the sender has a world.
    pub(crate) position: Option<Position>,
    /// Only between members.
    pub(crate) inputs: Option<InputBatch>,
    /// The members that the sender has lost contact with.
    pub(crate) suspects: Vec<PeerId>,
    /// Whether the sender has confirmed the last tick.
    pub(crate) is_done: bool,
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

/// What a joiner asks of the first member that answers it.
#[derive(Serialize, Deserialize)]
pub(crate) struct JoinRequest {
    pub(crate) versions: Versions,
    /// Nothing for a spectator, and no players for a server.
    pub(crate) players: Option<Vec<PlayerId>>,
    /// The level that the match must be on, or have begun on.
    pub(crate) level: Option<Digest>,
    /// The match that it has been in.
    pub(crate) match_id: Option<u64>,
    /// The state that it already has.
    pub(crate) resume_from: Option<Checkpoint>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct PeerAddress {
    pub(crate) peer: PeerId,
    pub(crate) address: Address,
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
    Locked,
    Kicked(PlayerId),
}

/// A vote, and the epoch that it is to end.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct EpochVote {
    pub(crate) epoch: u64,
    pub(crate) vote: Vote,
}

/// Complete frames of one epoch.
#[derive(Serialize, Deserialize)]
pub(crate) struct Frames {
    pub(crate) epoch: u64,
    pub(crate) packed: Vec<u8>,
    /// The sender's confirmed tick.
    pub(crate) confirmed: Tick,
}

/// The sender's state at the first bad tick of a desync.
#[derive(Serialize, Deserialize)]
pub(crate) struct TickTestimony {
    pub(crate) tick: Tick,
    /// In the compact form, whose reader bounds how deep values nest.
    pub(crate) testimony: Vec<u8>,
}

/// A game's own message.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct GameMessage {
    /// The first id of the peer that wrote it, which outlasts rejoining.
    pub(crate) author: PeerId,
    /// Counts that peer's messages from 1.
    pub(crate) number: u64,
    pub(crate) players: Vec<PlayerId>,
    pub(crate) bytes: Vec<u8>,
}

/// What must arrive, once and in order.
#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    JoinRequest(JoinRequest),
    JoinAccept(Box<JoinAccept>),
    JoinReject(JoinReject),
    LevelRequest(Digest),
    Level(Vec<u8>),
    Frames(Frames),
    /// The sender's vote.
    Vote(EpochVote),
    /// The vote that was carried.
    EpochEnded(EpochVote),
    Testimony(TickTestimony),
    /// The peers that hear the sender directly.
    Neighbours(Vec<PeerId>),
    Game(GameMessage),
}

impl Message {
    /// Whether it can be large, and so must not hold up the others.
    pub(super) fn is_bulk(&self) -> bool {
        matches!(self, Self::JoinAccept(_) | Self::JoinReject(_) | Self::Level(_) | Self::Testimony(_))
    }
}

impl JoinRequest {
    /// What it would be put to the vote as, in the match with an id.
    pub(crate) fn joiner(&self, match_id: u64) -> Option<Joiner> {
        let is_returning = self.match_id == Some(match_id);
        Some(Joiner { players: self.players.clone()?, is_returning, address: None })
    }
}
