//! What the driver tells the game.

use std::io;

use tickwire_sim::{Event, EventId, Tick};

/// Peers ran the same tick and got different states.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Desync {
    /// The first tick that differs. Every tick before it was agreed.
    pub tick: Tick,
    /// The peers that depart from the majority, each by its lowest seat. With no majority, those that depart from a
    /// clean run of that tick here.
    pub odd_peers: Vec<u8>,
}

/// Something that the game should know of. Each predicted event is later confirmed or cancelled, exactly once.
#[derive(Debug)]
#[non_exhaustive]
pub enum Notice {
    /// An event on a tick that may yet be rolled back. Play its sound now.
    Predicted(EventId, Event),
    /// An event that is final. Award its achievement now.
    Confirmed {
        /// Its identity.
        id: EventId,
        /// The event as it finally happened.
        event: Event,
        /// Whether it was announced before.
        was_predicted: bool,
    },
    /// A predicted event that did not happen after all.
    Cancelled(EventId, Event),
    /// The peers disagree. This is said once.
    Desync(Desync),
    /// A record in this table changed without going through a tick. This is said once.
    AuditFailed(&'static str),
    /// The replay's sink failed. The match goes on unrecorded.
    RecordingStopped(io::Error),
}
