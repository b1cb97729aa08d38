//! What a game reads of the built-in kinds through a [`Prop`]. Only this crate can add methods to that type, so they are
//! kept apart from the kinds.

use alloc::string::String;

use super::{Display, DisplayStatus, Door, DoorPose, Puzzle, Spawner, Vendor};
use crate::{ActorId, ItemId, Prop, Vec3, View};

impl Prop<'_, Display> {
    /// How well it works now.
    pub fn status(&self) -> DisplayStatus {
        self.state.status()
    }
}

impl Prop<'_, Door> {
    /// The unit direction, across the door, of the side that an actor last opened it from.
    pub fn opened_from(&self) -> Option<Vec3> {
        Door::opened_from(self)
    }

    /// The pose for its progress.
    pub fn pose(&self, view: &View) -> DoorPose {
        Door::pose(self, view)
    }
}

impl<'a> Prop<'a, Puzzle> {
    /// The numbers entered so far, or how often each wheel or tile has been turned, or one byte for each right step.
    pub fn entries(&self) -> &[u8] {
        self.state.entries()
    }

    /// The hints that have been given.
    pub fn hints(&self) -> &'a [String] {
        self.state.hints(self.def)
    }
}

impl Prop<'_, Spawner> {
    /// Its living enemies, in order of id.
    pub fn enemies<'v>(&self, view: &'v View) -> impl Iterator<Item = ActorId> + use<'v> {
        view.enemies_of(self.id)
    }
}

impl Prop<'_, Vendor> {
    /// What it asks for one of an item.
    pub fn price(&self, view: &View, item: ItemId) -> u32 {
        self.def.price(view, item)
    }
}
