//! Commands that move an actor's own items. Each moves all that it names, or nothing.

use alloc::vec::Vec;

use super::Stack;
use super::equipment::{put_in_place, unequip_all};
use super::inventory::inventory_rule;
use super::owed::take_owed;
use crate::kernel::data::{ActorId, ItemId, PropId, Thing};
use crate::kernel::messages::{Happening, Refusal, Request};
use crate::kernel::space::ShortList;
use crate::kernel::space::{is_down, reaches_thing};
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

impl View {
    /// The slot of its actor's inventory that a request's detail names, and so many from it.
    pub fn offered(&self, request: &Request) -> Result<(u16, Stack), Refusal> {
        let slot = request.slot().ok_or(Refusal::Empty)? as u16;
        Ok((slot, stack_in(self, request.actor, slot, request.count().unwrap_or(0))?))
    }
}

/// So many of what is in one of an actor's slots, drawing on stacks that are alike; a count of zero means all in that slot.
pub(crate) fn stack_in(view: &View, actor: ActorId, slot: u16, count: u32) -> Result<Stack, Refusal> {
    let held = held_in(view, actor, slot).ok_or(Refusal::Empty)?;
    if count > held.count {
        let alike = alike_slots(view, actor, &held).iter().map(|&(_, count)| u64::from(count)).sum::<u64>();
        Refusal::Empty.unless(alike >= u64::from(count) && !view.has_quirk(Quirk::CountsStopAtOneStack))?;
    }
    Ok(if count == 0 { held } else { held.times(count) })
}

fn held_in(view: &View, actor: ActorId, slot: u16) -> Option<Stack> {
    let mut found = None;
    inventory_rule(view.rules.registry()).slots(view, actor, &mut |own, held| {
        if own == slot {
            found = Some(held.clone());
        }
    });
    found
}

/// The slots that hold the like of a stack, each with its count.
fn alike_slots(view: &View, actor: ActorId, stack: &Stack) -> ShortList<(u16, u32)> {
    let mut found = ShortList::new();
    inventory_rule(view.rules.registry()).slots(view, actor, &mut |slot, held| {
        if held.merges_with(stack) {
            found.push((slot, held.count));
        }
    });
    found
}

impl Ctx<'_> {
    /// Tells the game and the level's scripts that an actor has bought a stack from a prop, or sold it.
    pub fn note_trade(&mut self, actor: ActorId, prop: PropId, goods: &Stack, is_sale: bool) {
        let count = i32::try_from(goods.count).unwrap_or(i32::MAX) * if is_sale { -1 } else { 1 };
        self.emit(Happening::Traded { actor, prop, item: goods.item, count });
        for listener in &self.rules.on.traded {
            listener(self, actor, prop, goods.item, count);
        }
    }

    /// Takes a stack that [`offered`](View::offered) gave out of its slot, and then out of the last that are alike.
    pub fn take_from(&mut self, actor: ActorId, slot: u16, stack: &Stack) {
        self.emit(Happening::ItemsLost { actor, item: stack.item, count: stack.count });
        let mut left = stack.count;
        let mut from = held_in(self, actor, slot).map(|held| (slot, held.count));
        // The slots are listed again each time, since a game's inventory may close up a gap.
        while let Some((slot, held)) = from.filter(|&(_, held)| held > 0) {
            let taken = left.min(held);
            inventory_rule(self.rules).take_from(self, actor, slot, taken);
            left -= taken;
            from = if left > 0 { alike_slots(self, actor, stack).pop() } else { None };
        }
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

/// Takes all of some sorts of item from a player who is away: what is equipped, carried or owed.
pub(crate) fn take_out_all(ctx: &mut Ctx<'_>, actor: ActorId, is_wanted: &dyn Fn(ItemId) -> bool) -> Vec<Stack> {
    for (place, _) in ctx.equipment(actor).into_iter().filter(|(_, worn)| is_wanted(worn.stack.item)) {
        put_in_place(ctx, actor, place, None);
    }
    let mut taken = take_owed(ctx, actor, is_wanted);
    // From the last, since a game's inventory may close up a gap.
    for (slot, stack) in ctx.inventory(actor).into_iter().rev().filter(|(_, stack)| is_wanted(stack.item)) {
        ctx.take_from(actor, slot, &stack);
        taken.push(stack);
    }
    taken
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
    Refusal::QuestItem.unless(matches!(to, ActorId::Player(_)) || !ctx.content.item(stack.item).quest)?;
    Refusal::InventoryFull.unless(ctx.fits(to, &[], core::slice::from_ref(&stack)))?;
    ctx.take_from(from, slot, &stack);
    ctx.give(to, stack);
    Ok(())
}
