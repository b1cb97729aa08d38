//! Every kind of event.

use core::ops::Deref;

use serde::{Serialize, Serializer};
use smallvec::SmallVec;

use super::{Command, Control, Refusal};
use crate::content::Action;
use crate::data::{ActorId, ItemId, PropId, RecipeId, RoomId, Tag, Thing};
use crate::prop::PropState;

/// Items with their counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ItemList(SmallVec<[(ItemId, u32); 4]>);

impl ItemList {
    pub(crate) fn push(&mut self, item: ItemId, count: u32) {
        self.0.push((item, count));
    }
}

impl Deref for ItemList {
    type Target = [(ItemId, u32)];
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Serialize for ItemList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// One of the [`limits`](crate::limits) that a running world can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Some signals wait for the next tick.
    SignalsPerTick,
    /// Some signals were dropped.
    PendingSignals,
    /// Something was not spawned.
    Spawned,
}

/// Declares each kind once: its name, its fields, and which of them is its subject.
macro_rules! happenings {
    ($($(#[$doc:meta])* $name:literal $variant:ident { $($field:ident: $type:ty),* } $(of $subject:ident)?;)*) => {
        /// What an [`Event`](crate::Event) tells of. Fields may be added, so match with `..`.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Happening {
            $($(#[$doc])* #[serde(rename = $name)] #[non_exhaustive] $variant { $($field: $type),* },)*
        }

        impl Happening {
            /// The kind's name, such as `prop_changed`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                }
            }

            /// The actor or prop that it is mostly about.
            pub fn subject(&self) -> Option<Thing> {
                match self {
                    $(Self::$variant { $($subject,)? .. } => None$(.or(Some(Thing::from(*$subject))))?,)*
                }
            }
        }
    };
}

happenings! {
    /// A player took a seat.
    "joined" Joined { actor: ActorId, seat: u8 } of actor;
    /// A player left a seat.
    "left" Left { actor: ActorId, seat: u8 } of actor;
    /// A control command named a seat that was taken, empty or past the limit, or a player who was already here.
    "control_refused" ControlRefused { control: Control };
    /// A named trigger was raised.
    "triggered" Triggered { name: Tag };
    /// A command was carried out.
    "succeeded" Succeeded { actor: ActorId, command: Command } of actor;
    /// A command was refused, and changed nothing. There is no `command` if its bytes were malformed.
    "refused" Refused { actor: ActorId, command: Option<Command>, refusal: Refusal } of actor;
    /// A prop's state or phase changed.
    "prop_changed" PropChanged { prop: PropId, from: PropState, to: PropState, phase: &'static str } of prop;
    /// A prop activated: it spent a charge, if it has them, and fired its outputs.
    "activated" Activated { prop: PropId } of prop;
    /// A prop was enabled or disabled.
    "enabled" Enabled { prop: PropId, enabled: bool } of prop;
    /// A prop or one of the game's own actors entered the world.
    "spawned" Spawned { thing: Thing } of thing;
    /// A prop or one of the game's own actors left the world.
    "removed" Removed { thing: Thing } of thing;
    /// A signal reached a prop. The event's cause says where from.
    "signalled" Signalled { prop: PropId, action: Action } of prop;
    /// Something entered a trigger's box.
    "entered" Entered { prop: PropId, thing: Thing } of prop;
    /// Something left a trigger's box.
    "exited" Exited { prop: PropId, thing: Thing } of prop;
    /// An actor jumped to another place.
    "teleported" Teleported { actor: ActorId, room: RoomId } of actor;
    /// Items went into an inventory.
    "items_gained" ItemsGained { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Items came out of an inventory.
    "items_lost" ItemsLost { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Items were used up, other than by crafting: a key in its lock, say.
    "items_spent" ItemsSpent { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Items fell onto an actor's pile.
    "items_dropped" ItemsDropped { actor: ActorId, pile: PropId, item: ItemId, count: u32 } of actor;
    /// A timed craft began.
    "craft_started" CraftStarted { actor: ActorId, recipe: RecipeId, ticks: u32 } of actor;
    /// A craft succeeded.
    "crafted" Crafted { actor: ActorId, recipe: RecipeId, consumed: ItemList, produced: ItemList } of actor;
    /// A craft failed, at no cost.
    "craft_failed" CraftFailed { actor: ActorId, recipe: RecipeId, refusal: Refusal } of actor;
    /// A timed craft was stopped, at no cost.
    "craft_cancelled" CraftCancelled { actor: ActorId, recipe: RecipeId } of actor;
    /// The world met a limit, and went on.
    "limit_reached" LimitReached { limit: Limit };
}
