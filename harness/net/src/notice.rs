//! What the driver tells the game.

use std::io;

use serde::{Deserialize, Serialize};
use tickwire_replay::Report;
use tickwire_sim::{DataError, Event, EventId, PlayerId, Record, Tick};

/// Peers ran the same tick and got different states.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick that differs. Every tick before it was agreed.
    pub tick: Tick,
    /// The lowest seat of each peer that departs from the majority. With no majority, of each that departs from a
    /// clean run of that tick here.
    #[doc(alias("minority"))]
    pub odd_peers: Vec<u8>,
    /// Whether this peer is one of them. [`Driver::rejoin`](crate::Driver::rejoin) puts it right.
    pub is_local: bool,
}

/// Why a peer is no longer in the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias("DisconnectReason"))]
pub enum Departure {
    /// It said that it was leaving.
    Quit,
    /// Its state differed, and it did not leave by itself.
    Desynced,
    /// It went silent, or went on without this peer.
    Lost,
}

/// Something that the game should know of. Each predicted event is later confirmed or cancelled, exactly once.
///
/// ```
/// # use tickwire_net::{Driver, DriverError, Notice, Udp};
/// # use tickwire_sim::*;
/// fn each_frame(driver: &mut Driver<Udp>, input: Input) -> Result<(), DriverError> {
///     driver.input(PlayerId(0), input)?;
///     for notice in driver.advance()? {
///         match notice {
///             Notice::Predicted { id, event, .. } => println!("start the sound {id:?} for {}", event.what.name()),
///             Notice::Cancelled { id, .. } => println!("stop the sound {id:?}"),
///             Notice::Confirmed { event, .. } => println!("count {} toward achievements", event.what.name()),
///             _ => {}
///         }
///     }
///     Ok(())
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias("SessionEvent", "GgrsEvent"))]
pub enum Notice {
    /// An event on a tick that may yet be rolled back. Play its sound now.
    #[non_exhaustive]
    Predicted {
        /// Its identity.
        id: EventId,
        /// The event as it was predicted.
        event: Event,
    },
    /// An event that is final. Award its achievement now.
    #[non_exhaustive]
    Confirmed {
        /// Its identity.
        id: EventId,
        /// The event as it finally happened.
        event: Event,
        /// Whether it was announced before.
        was_predicted: bool,
    },
    /// A predicted event that did not happen after all.
    #[non_exhaustive]
    Cancelled {
        /// Its identity.
        id: EventId,
        /// The event as it was predicted.
        event: Event,
    },
    /// This peer has a new world, from another peer's snapshot. Build the scene from it.
    #[non_exhaustive]
    #[doc(alias("Synchronized", "SnapshotLoaded"))]
    Arrived {
        /// The snapshot's tick.
        tick: Tick,
    },
    /// A peer came into the match, this one perhaps. Its players take their seats on the next tick.
    #[non_exhaustive]
    PeerJoined {
        /// Its players.
        players: Vec<PlayerId>,
        /// The last tick without it.
        tick: Tick,
    },
    /// The match goes on without a peer. Its players leave their seats on the next tick.
    #[non_exhaustive]
    PeerLeft {
        /// Its players.
        players: Vec<PlayerId>,
        /// The last tick with it.
        tick: Tick,
        /// Why.
        why: Departure,
    },
    /// The world is now the start of another level. Events before this notice are of the old one.
    #[non_exhaustive]
    LevelChanged {
        /// The old level's last tick, and the new one's start.
        tick: Tick,
        /// What the new level has no place for, and why.
        left_behind: Vec<(Record, DataError)>,
        /// How many local commands had not yet run. They named things in the old level, so they never will.
        commands_dropped: usize,
    },
    /// The peers disagree. This is said once for each desync.
    Desync(Desync),
    /// The explanation of the last desync, once a peer that differs has sent its state. Write it to a file.
    Report(Box<Report>),
    /// A record in this table changed without going through a tick. This is said once.
    AuditFailed(&'static str),
    /// The replay cannot go on: its sink failed, or this peer skipped ticks by rejoining. The match goes on.
    RecordingStopped(io::Error),
}
