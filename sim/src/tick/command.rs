//! One-shot commands from a seat, and control commands from the driver.
//!
//! The order of variants is part of the replay format: add new ones at the end.

use serde::{Deserialize, Serialize};

use crate::data::{PlayerId, PropId, RecipeId, Tag};

/// Something that an actor does once. An [`Input`](crate::Input) holds at most one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// Applies a verb to a prop.
    Verb {
        /// One of [`verbs`](crate::verbs), or a game's or a level's own.
        verb: Tag,
        /// The prop.
        target: PropId,
        /// What the verb needs besides, such as which slot to loot. Zero for nothing.
        detail: u32,
    },
    /// Crafts a recipe some times in a row, stopping at the first failure.
    Craft {
        /// The recipe.
        recipe: RecipeId,
        /// How many times, from 1 to [`CRAFTS_IN_A_ROW`](crate::limits::CRAFTS_IN_A_ROW).
        count: u16,
    },
    /// Stops a timed craft, at no cost.
    CancelCraft,
}

impl Command {
    /// A verb with no detail.
    pub const fn verb(verb: Tag, target: PropId) -> Self {
        Self::Verb { verb, target, detail: 0 }
    }

    /// One craft.
    pub const fn craft(recipe: RecipeId) -> Self {
        Self::Craft { recipe, count: 1 }
    }

    /// The prop that it names, if any.
    pub const fn target(&self) -> Option<PropId> {
        match *self {
            Self::Verb { target, .. } => Some(target),
            _ => None,
        }
    }
}

/// A change that the peers have agreed on, applied at the start of a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Control {
    /// A player takes a free seat. One who was here before comes back where they left, with what they carried.
    Join {
        /// The seat.
        seat: u8,
        /// Who they are.
        player: PlayerId,
    },
    /// The player in a seat leaves.
    Leave {
        /// The seat.
        seat: u8,
    },
    /// A named trigger from the host.
    Trigger {
        /// The trigger.
        name: Tag,
    },
}
