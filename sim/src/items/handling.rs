//! Commands that move an actor's own items. Each moves all that it names, or nothing.

use super::Stack;
use crate::data::{ActorId, Thing};
use crate::interact::Request;
use crate::tick::{Ctx, Happening, Refusal, View};

impl View {
    /// So many from one of an actor's slots; a count of zero means all that are there.
    pub(crate) fn stack_in(&self, actor: ActorId, slot: u16, count: u32) -> Result<Stack, Refusal> {
        let mut found = None;
        self.rules.registry().inventory.slots(self, actor, &mut |own, held| {
            if own == slot && held.count >= count {
                found = Some(held.times(if count == 0 { held.count } else { count }));
            }
        });
        found.ok_or(Refusal::Empty)
    }

    /// The slot of its actor's inventory that a request's detail names, and so many from it.
    pub(crate) fn offered(&self, request: &Request) -> Result<(u16, Stack), Refusal> {
        let slot = request.slot().ok_or(Refusal::Empty)? as u16;
        Ok((slot, self.stack_in(request.actor, slot, request.count().unwrap_or(0))?))
    }
}

impl Ctx<'_> {
    pub(crate) fn take_from(&mut self, actor: ActorId, slot: u16, stack: &Stack) {
        self.emit(Happening::ItemsLost { actor, item: stack.item, count: stack.count });
        self.rules.inventory.take_from(self, actor, slot, stack.count);
    }

    pub(crate) fn drop_slot(&mut self, actor: ActorId, slot: u16, count: u32) -> Result<(), Refusal> {
        let stack = self.stack_in(actor, slot, count)?;
        self.drop_at_feet(actor, stack.clone()).map_err(|_| Refusal::Absent)?;
        self.take_from(actor, slot, &stack);
        Ok(())
    }

    pub(crate) fn drop_everything(&mut self, actor: ActorId) {
        for (place, _) in self.equipment(actor) {
            self.wear(actor, place, None);
        }
        for (slot, _) in self.inventory(actor) {
            _ = self.drop_slot(actor, slot, 0);
        }
    }

    pub(crate) fn hand_over(
        &mut self,
        from: ActorId,
        to: ActorId,
        slot: u16,
        count: u32,
        allowed: bool,
    ) -> Result<(), Refusal> {
        Refusal::NoTarget.unless(from != to && self.actor(to).is_some() && !self.is_dead(to))?;
        if !allowed {
            self.reaches_thing(from, Thing::Actor(to), None)?;
        }
        let stack = self.stack_in(from, slot, count)?;
        Refusal::InventoryFull.unless(self.fits(to, &[], core::slice::from_ref(&stack)))?;
        self.take_from(from, slot, &stack);
        self.give(to, stack);
        Ok(())
    }
}
