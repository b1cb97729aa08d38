//! What makes a prop a body: its kind has [`BodyDef`] for its keys and [`BodyState`] for its state.

use serde::{Deserialize, Serialize};

use crate::kernel::data::{ActorId, PropId};
use crate::kernel::num::{Angle, Fx};
use crate::kernel::store::Table;

/// A body's keys. Any [movable](crate::Traits::movable) kind with these keys and a [`BodyState`] falls and slides.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BodyDef {
    /// Its weight, in kilograms.
    pub weight: Fx,
    /// How hard the ground slows it, as a share of gravity.
    pub friction: Fx,
    /// Whether walking into it moves it.
    pub pushable: bool,
    /// The highest lip that it is pushed over.
    pub step: Fx,
}

impl Default for BodyDef {
    fn default() -> Self {
        Self { weight: Fx::int(10), friction: Fx::milli(600), pushable: false, step: Fx::milli(200) }
    }
}

/// A body's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BodyState {
    /// Who holds it.
    pub holder: Option<ActorId>,
    /// How far it has been turned about the upright, for drawing. Its box does not turn.
    pub turned: Angle,
}

impl Table for BodyState {
    const NAME: &str = "body";
    type Key = PropId;
}
