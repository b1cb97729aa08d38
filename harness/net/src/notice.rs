//! What the driver tells the game.

use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwire_replay::Report;
use tickwire_sim::{Content, DataError, Event, EventId, PlayerId, Record, Tick};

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
    /// It went silent, or went on without this peer, and was not back by the timeout.
    Lost,
    /// A player [kicked](crate::Driver::kick) it.
    Kicked,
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
        /// Its level.
        level: Arc<Content>,
        /// How many local commands were for the old world and may not have run. They never will.
        commands_dropped: usize,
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
        /// The new level.
        level: Arc<Content>,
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
    /// The replay cannot go on, though the match does. Either its sink failed, or the error's kind is `Interrupted`: this
    /// peer took a snapshot, and the replay is complete up to there. [Record](crate::Driver::record) again now, and the
    /// next replay starts from that snapshot.
    RecordingStopped(io::Error),
    /// A peer has gone silent. The match goes on, and its players stand idle until it returns or the timeout ends.
    #[non_exhaustive]
    #[doc(alias("NetworkInterrupted"))]
    PeerIdle {
        /// Its players.
        players: Vec<PlayerId>,
        /// The last tick with its inputs.
        tick: Tick,
    },
    /// An idle peer is back, this one perhaps. Its players never left their seats.
    #[non_exhaustive]
    #[doc(alias("NetworkResumed"))]
    PeerReturned {
        /// Its players.
        players: Vec<PlayerId>,
        /// The last tick without its inputs.
        tick: Tick,
    },
    /// The match went on without this peer, and the driver is taking it back there. What it played meanwhile is given up.
    #[non_exhaustive]
    Merging {
        /// The players of the part that goes on.
        winners: Vec<PlayerId>,
    },
    /// The part that went on no longer answers. This peer plays on [apart](crate::Driver::is_apart), and keeps looking for it.
    MergeFailed,
    /// The match stands still for all.
    #[non_exhaustive]
    Paused {
        /// The last tick before the pause.
        tick: Tick,
    },
    /// The pause is over.
    #[non_exhaustive]
    Resumed {
        /// The last tick before the pause.
        tick: Tick,
    },
    /// A peer [sent a message](crate::Driver::send_message), this one perhaps.
    #[non_exhaustive]
    #[doc(alias("Chat"))]
    Message {
        /// The players at that peer. A spectator has none.
        players: Vec<PlayerId>,
        /// As it was sent.
        bytes: Vec<u8>,
    },
}
