//! Figures for a game's overlay and lobby.

use std::time::Duration;

use tickwire_sim::PlayerId;

/// One peer's running totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The longest round trip to another peer, smoothed.
    pub round_trip: Duration,
    /// How many times the world was rewound.
    pub rollbacks: u64,
    /// How many ticks were run again.
    pub ticks_rerun: u64,
    /// How many ticks were hashed. One that is rolled back before all its inputs have come is not.
    pub ticks_hashed: u64,
    /// How many ticks' time was spent waiting for other peers.
    pub stalls: u64,
    /// The longest that the world stood still when it should have moved.
    pub longest_stall: Duration,
    /// Bytes handed to the transport.
    pub bytes_sent: u64,
    /// Bytes taken from the transport.
    pub bytes_received: u64,
    /// Datagrams that were not used.
    pub dropped: Dropped,
}

/// How many datagrams were dropped, by why.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Not Tickwire's, changed on the way, or made with another key.
    pub unauthentic: u64,
    /// Seen before, from a peer that has left, or meant for an earlier run of this one.
    pub stale: u64,
    /// Made with the key, but against the protocol.
    pub malformed: u64,
}

/// The link to one other peer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PeerStats<A> {
    /// Where it is, or if that is not known, the peer that forwards to it.
    pub address: A,
    /// Whether what is sent to it goes through another peer.
    pub is_forwarded: bool,
    /// Its players. A spectator, or a peer that is still joining, has none.
    pub players: Vec<PlayerId>,
    /// The round trip, smoothed.
    pub round_trip: Duration,
    /// How long it is since each heard the other.
    pub silent_for: Duration,
    /// Bytes sent to it.
    pub bytes_sent: u64,
    /// Bytes received from it.
    pub bytes_received: u64,
}

impl<A> PeerStats<A> {
    pub(crate) fn with_address<B>(self, address: B) -> PeerStats<B> {
        let Self { is_forwarded, players, round_trip, silent_for, bytes_sent, bytes_received, .. } = self;
        PeerStats { address, is_forwarded, players, round_trip, silent_for, bytes_sent, bytes_received }
    }
}

/// Who is in a match and who may come, as the peers have agreed it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lobby {
    /// The players whose peers are there.
    pub players: Vec<PlayerId>,
    /// The players whose peers have gone silent.
    pub idle: Vec<PlayerId>,
    /// The most players that it takes.
    pub max_players: u8,
    /// Whether it takes nobody new.
    pub is_locked: bool,
    /// Whether it stands still.
    pub is_paused: bool,
}
