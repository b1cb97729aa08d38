//! Timers and signals: how one thing sets off another, now or later.

mod queue;
mod timers;
mod wires;

pub use queue::Signal;
pub(crate) use queue::{Delayed, Message, Queued, Waiting};
pub(crate) use timers::Timer;
pub use timers::TimerId;
pub(crate) use wires::{Fired, ON_EMPTY, OUTPUTS, OWN_PORTS};
