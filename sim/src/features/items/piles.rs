//! Piles hold what was dropped or had no room. Each actor or prop has at most one in a room.

use super::Stack;
use crate::kernel::data::{ActorId, PropId, RoomId, Tag, Thing};
use crate::kernel::kinds::{Placement, Spawned};
use crate::kernel::lifecycle::spawn_as;
use crate::kernel::messages::Happening;
use crate::kernel::num::Vec3;
use crate::kernel::space::Actor;
use crate::kernel::tick::{Ctx, View, dice_stream};

/// The kind of prop that a pile is.
const PILE: Tag = Tag::new("pile");

impl View {
    /// An actor's pile in a room, if it has one there.
    pub fn pile_of(&self, actor: impl Into<ActorId>, room: RoomId) -> Option<PropId> {
        self.prop(pile_handle(self, Thing::Actor(actor.into()), room)).map(|pile| pile.id())
    }
}

fn pile_handle(view: &View, owner: Thing, room: RoomId) -> PropId {
    let mut dice = dice_stream(view, owner, &[b"pile", view.content.room(room).id.as_bytes()]).dice(0);
    PropId(dice.bits() | PropId::SPAWNED_BIT)
}

impl Ctx<'_> {
    /// Puts items on an actor's pile in its room, and brings the pile to its feet. No limit stops it.
    ///
    /// An actor that is not in the world has no feet: then the items are handed back.
    pub fn drop_at_feet(&mut self, actor: ActorId, stack: Stack) -> Result<PropId, Stack> {
        let Some(&Actor { room, position, .. }) = self.actor(actor) else { return Err(stack) };
        Ok(self.heap(actor.into(), room, position, stack))
    }

    /// Puts items on the pile that something has in a room, and brings the pile to a place.
    pub fn heap(&mut self, from: Thing, room: RoomId, position: Vec3, stack: Stack) -> PropId {
        let pile = pile_handle(self, from, room);
        if !self.move_prop(pile, room, position) {
            spawn_as(self, pile, Spawned::Kind(PILE), Placement { room, position });
        }
        self.emit(Happening::ItemsDropped { from, pile, item: stack.item, count: stack.count });
        self.stock(pile, stack);
        pile
    }
}
