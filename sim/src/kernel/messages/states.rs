//! The states and stages that events tell of.

use core::fmt;

use serde::{Deserialize, Serialize};

/// The five states that every prop is in one of. For a switch or a plate, on is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PropState {
    /// Closed, off or waiting.
    Closed,
    /// Open, or on.
    Open,
    /// Closed, and not to be opened as it is.
    Locked,
    /// Destroyed. This is final, unless forced.
    Broken,
    /// Used up. This is final, unless forced.
    Depleted,
}

impl PropState {
    /// All five.
    pub const ALL: [Self; 5] = [Self::Closed, Self::Open, Self::Locked, Self::Broken, Self::Depleted];

    /// Its name in files and reports.
    pub const fn name(self) -> &'static str {
        ["closed", "open", "locked", "broken", "depleted"][self as usize]
    }

    /// The state with a richer name on top.
    pub const fn called(self, name: &'static str) -> Phase {
        Phase { state: self, name }
    }
}

impl fmt::Display for PropState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A prop's state, and its kind's finer name for it: a door that is `opening` is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Phase {
    /// One of the five states.
    pub state: PropState,
    /// The finer name.
    pub name: &'static str,
}

impl Phase {
    /// Open and called `on`, or closed and called `off`.
    pub const fn on_or_off(on: bool) -> Self {
        if on { PropState::Open.called("on") } else { PropState::Closed.called("off") }
    }
}

impl From<PropState> for Phase {
    fn from(state: PropState) -> Self {
        state.called(state.name())
    }
}

/// How far into hiding an actor is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum HidingStage {
    Entering,
    Hidden,
    Peeking,
    Leaving,
}

/// A way past an obstacle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Move {
    /// Up onto something below the waist.
    Step,
    /// Over something thin that is below the chest.
    Vault,
    /// Up onto something below the head.
    Mantle,
    /// Under something that leaves a gap at the ground.
    Slide,
    /// Through a gap that is narrower than the actor.
    Squeeze,
    /// Up to a ledge above the head, to hang from it.
    Ledge,
}

/// What [`System::audience`](crate::System::audience) is told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum AudienceStep {
    Enter,
    Tick,
    Leave,
}
