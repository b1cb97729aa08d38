//! One-shot commands from a seat, and control commands from the driver.
//!
//! The order of variants is part of the replay format: add new ones at the end.

use serde::{Deserialize, Serialize};

use crate::kernel::data::{ActorId, PlayerId, PropId, RecipeId, Tag, Thing};
use crate::kernel::num::Angle;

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
    /// Stops a timed craft or a hold, at no cost.
    Cancel,
    /// Strikes an actor or a prop, with the equipped weapon if there is one.
    Attack {
        /// What to strike.
        target: Thing,
    },
    /// Equips one item from the inventory.
    Equip {
        /// Its slot.
        slot: u16,
    },
    /// Puts an equipped item, and any rounds in it, back in the inventory.
    Unequip {
        /// The place that it is in.
        place: Tag,
    },
    /// Fills an equipped weapon from the inventory.
    Reload,
    /// Drops items on the actor's pile.
    Drop {
        /// Their slot.
        slot: u16,
        /// How many; zero for the whole stack.
        count: u32,
    },
    /// Hands items to an actor in reach.
    Give {
        /// Who to.
        to: ActorId,
        /// Their slot.
        slot: u16,
        /// How many; zero for the whole stack.
        count: u32,
    },
    /// Moves a stack to another slot, merging with or swapping with what is there.
    MoveSlot {
        /// The slot that it is in.
        from: u16,
        /// The other.
        to: u16,
    },
    /// Moves an open menu's selection, wrapping round.
    Select {
        /// How far; negative for back.
        steps: i16,
    },
    /// Chooses an entry of an open menu, or a reply in a dialogue.
    Choose {
        /// Which, if not the selected one.
        index: Option<u16>,
    },
    /// Closes whatever is open. With nothing open it does nothing, and succeeds.
    Close,
    /// Gets past what is ahead, or from a hang, climbs. [`Cancel`](Self::Cancel) drops from a hang.
    Traverse,
    /// Grabs the body on the actor's line of sight.
    Grab,
    /// Turns the held body about the upright.
    Rotate {
        /// How far, anticlockwise.
        by: Angle,
    },
    /// Lets go of the held body.
    LetGo,
    /// Throws the held body along the line of sight.
    Throw,
    /// One of the game's own. Make it with [`Command::game`].
    Game {
        /// Which.
        name: Tag,
        /// Its fields.
        payload: [u8; 13],
    },
    /// Jumps, as high as the level's `jump`.
    Jump,
    /// Launches the equipped weapon's projectile along the line of sight.
    Shoot,
    /// Uses up one of what is in a slot, such as a potion.
    Consume {
        /// The slot.
        slot: u16,
    },
    /// A [`Choose`](Self::Choose) for one line of a dialogue, which is refused if another has come since. Make it with
    /// [`DialogueLine::reply`](crate::activities::DialogueLine::reply).
    Reply {
        /// The dialogue.
        dialogue: Tag,
        /// The line's node, if that has an id.
        node: Option<Tag>,
        /// Which reply, if not the first that is enabled.
        index: Option<u16>,
    },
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
            Self::Attack { target } => target.prop(),
            _ => None,
        }
    }
}

/// A change that the peers have agreed on, applied at the start of a tick.
///
/// ```
/// # use tickwire_sim::*;
/// # let mut level = Level::new("porch");
/// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
/// # let content = Rules::standard().compile(&level)?;
/// # let lever = content.find_prop("lever").unwrap();
/// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
/// # let mut world = World::with_seats(content.clone(), 7, 1);
/// world.step(&[], &[Control::Join { seat: 3, player: PlayerId(42) }, Control::Leave { seat: 0 }]);
/// assert_eq!(Vec::from_iter(world.seats()), [(3, PlayerId(42))]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(alias("SessionCommand"))]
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
