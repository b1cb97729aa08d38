//! What goes into a tick, what comes out of it and what waits in between, as plain data with no behaviour.
//!
//! The enums here are closed lists that replays and snapshots hold, so they have a variant for each built-in command,
//! event and refusal, whichever feature acts on it.

mod command;
mod event;
mod happening;
mod input;
mod offer;
mod refusal;
mod request;
mod signal;
mod states;
mod way;

pub use self::command::{Command, Control};
pub use self::event::{Cause, Event, EventId, SourceLine};
pub use self::happening::{Happening, ItemList, Limit};
pub use self::input::{Button, Input};
pub use self::offer::{Choice, MenuEntry, Offer};
pub use self::refusal::{Outcome, Refusal};
pub use self::request::{Request, verbs};
pub use self::signal::{ActivityEvent, Hook, Signal};
pub(crate) use self::signal::{MAX_TRIGGERS, Message};
pub use self::states::{AudienceStep, HidingStage, Move, Phase, PropState};
pub use self::way::{Ride, Way};
