//! Commands that move an actor's own items. Each moves all that it names, or nothing.

use super::Stack;
use super::equipment::unequip_all;
use super::inventory::inventory_rule;
use crate::kernel::data::{ActorId, Thing};
use crate::kernel::messages::{Happening, Refusal, Request};
use crate::kernel::space::{is_down, reaches_thing};
use crate::kernel::tick::{Ctx, View};

impl View {
    /// The slot of its actor's inventory that a request's detail names, and so many from it.
    pub fn offered(&self, request: &Request) -> Result<(u16, Stack), Refusal> {
        let slot = request.slot().ok_or(Refusal::Empty)? as u16;
        Ok((slot, stack_in(self, request.actor, slot, request.count().unwrap_or(0))?))
    }
}

/// So many from one of an actor's slots; a count of zero means all that are there.
pub(super) fn stack_in(view: &View, actor: ActorId, slot: u16, count: u32) -> Result<Stack, Refusal> {
    let mut found = None;
    inventory_rule(view.rules.registry()).slots(view, actor, &mut |own, held| {
        if own == slot && held.count >= count {
            found = Some(held.times(if count == 0 { held.count } else { count }));
        }
    });
    found.ok_or(Refusal::Empty)
}

impl Ctx<'_> {
    /// Takes a stack that [`offered`](View::offered) gave out of its slot.
    pub fn take_from(&mut self, actor: ActorId, slot: u16, stack: &Stack) {
        self.emit(Happening::ItemsLost { actor, item: stack.item, count: stack.count });
        inventory_rule(self.rules).take_from(self, actor, slot, stack.count);
    }
}

pub(super) fn drop_slot(ctx: &mut Ctx<'_>, actor: ActorId, slot: u16, count: u32) -> Result<(), Refusal> {
    let stack = stack_in(ctx, actor, slot, count)?;
    ctx.drop_at_feet(actor, stack.clone()).map_err(|_| Refusal::Absent)?;
    ctx.take_from(actor, slot, &stack);
    Ok(())
}

pub(crate) fn drop_everything(ctx: &mut Ctx<'_>, actor: ActorId) {
    unequip_all(ctx, actor);
    for (slot, _) in ctx.inventory(actor) {
        _ = drop_slot(ctx, actor, slot, 0);
    }
}

pub(super) fn discard_inventory(ctx: &mut Ctx<'_>, actor: ActorId) {
    for (slot, stack) in ctx.inventory(actor) {
        inventory_rule(ctx.rules).take_from(ctx, actor, slot, stack.count);
        ctx.emit(Happening::ItemsDiscarded { holder: actor.into(), item: stack.item, count: stack.count });
    }
}

pub(super) fn hand_over(
    ctx: &mut Ctx<'_>,
    from: ActorId,
    to: ActorId,
    slot: u16,
    count: u32,
    allowed: bool,
) -> Result<(), Refusal> {
    Refusal::NoTarget.unless(from != to && ctx.actor(to).is_some() && !is_down(ctx, to))?;
    if !allowed {
        reaches_thing(ctx, from, Thing::Actor(to), None)?;
    }
    let stack = stack_in(ctx, from, slot, count)?;
    Refusal::InventoryFull.unless(ctx.fits(to, &[], core::slice::from_ref(&stack)))?;
    ctx.take_from(from, slot, &stack);
    ctx.give(to, stack);
    Ok(())
}
