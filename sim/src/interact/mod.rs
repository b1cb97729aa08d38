//! Interaction: verbs, what targets offer, and the checks between a command and its effect.

mod check;
mod commands;
mod offer;
mod verb;

pub use check::{Authority, Verdict};
pub use offer::{Choice, Mode, Offer, Priority};
pub use verb::{KindDecides, Request, Verb, verbs};
