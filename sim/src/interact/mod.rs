//! Interaction: verbs, what targets offer, and the checks between a command and its effect.

mod button;
mod check;
mod commands;
mod detector;
mod engagement;
mod hiding;
mod menu;
mod offer;
mod verb;

pub(crate) use button::Pressing;
pub use check::{Authority, Verdict};
pub(crate) use detector::Scan;
pub use detector::{Detection, DetectorState};
pub use engagement::Interaction;
pub(crate) use engagement::{ENGAGEMENT, Engaged};
pub(crate) use hiding::HIDING;
pub use hiding::{Hiding, HidingStage};
pub use menu::{Menu, MenuEntry};
pub use offer::{Choice, Offer};
pub use verb::{KindDecides, Request, Verb, verbs};

use crate::content::{Mode, Priority};
