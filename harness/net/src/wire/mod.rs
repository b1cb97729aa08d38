//! What travels between peers, and the links that it travels on.
//!
//! Each link carries one pulse a tick, which may be lost. Messages that must arrive ride inside pulses, on a reliable
//! side channel.

mod link;
mod post;
mod seal;
mod side;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tickwire_replay::Testimony;
use tickwire_sim::internal::compact;
use tickwire_sim::{Digest, PlayerId, Tick, Versions};

use self::link::Link;
pub(super) use self::post::{Arrival, Post};
use super::agreement::Hashes;
use super::roster::{Roster, Vote};

/// One run of one peer. It takes a new one each time that it joins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct PeerId(pub(super) u64);

/// How far a peer has the match's confirmed frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Position {
    pub(super) epoch: u64,
    pub(super) tick: Tick,
}

/// What a pulse says of the match.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Status {
    /// Nothing until the sender has a world.
    pub(super) position: Option<Position>,
    /// Only between members.
    pub(super) play: Option<Play>,
}

/// A member's turns and hashes, for the epoch of its position. Counts are of frames.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Play {
    pub(super) frame: u32,
    /// How far the sender sees itself ahead of the receiver.
    pub(super) lead: i16,
    /// How many of the receiver's turns the sender has.
    pub(super) received: u32,
    /// How many turns come before `turns`.
    pub(super) after: u32,
    pub(super) turns: Vec<u8>,
    pub(super) hashes: Hashes,
}

/// What a joiner asks of the first peer that answers it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) versions: Versions,
    pub(super) players: Vec<PlayerId>,
    /// The level that the match must be on, or have begun on.
    pub(super) level: Option<Digest>,
    /// The state that it already has.
    pub(super) has: Option<(Tick, Digest)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Welcome {
    pub(super) roster: Roster,
    /// Where the other members are, in the compact form.
    pub(super) addresses: Vec<(PeerId, Vec<u8>)>,
    /// An agreed tick and its hash.
    pub(super) agreed: (Tick, Digest),
    /// The state there, unless the joiner has it.
    pub(super) snapshot: Option<Vec<u8>>,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Denial {
    Version(Versions),
    /// The match's level, so that the joiner can say what differs.
    Level(Vec<u8>),
    Full,
    AlreadyPlaying(PlayerId),
    Over,
}

/// What must arrive, once and in order.
#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Request(Request),
    Welcome(Box<Welcome>),
    Denial(Denial),
    WantLevel(Digest),
    Level(Vec<u8>),
    /// Confirmed frames of an epoch, packed.
    Frames(u64, Vec<u8>),
    /// The sender's vote in an epoch.
    Vote(u64, Vote),
    /// The vote that ended an epoch.
    Ended(u64, Vote),
    Testimony(Tick, Box<Testimony>),
}

impl Message {
    /// Whether it can be large, and so must not hold up the others.
    fn is_bulky(&self) -> bool {
        matches!(self, Self::Welcome(_) | Self::Denial(_) | Self::Level(_) | Self::Testimony(..))
    }
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    compact::put(&mut bytes, value).expect("what travels holds no floats");
    bytes
}

/// The addresses that this transport can read.
pub(super) fn decoded<'a, A: DeserializeOwned>(
    addresses: impl Iterator<Item = (PeerId, &'a Vec<u8>)>,
) -> impl Iterator<Item = (PeerId, A)> {
    addresses.filter_map(|(id, address)| Some((id, compact::decode(address).ok()?)))
}
