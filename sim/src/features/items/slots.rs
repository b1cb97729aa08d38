//! The built-in inventory: numbered slots, each holding one stack up to its item's limit.
//!
//! Adding tops up stacks from the first slot on, then fills the lowest empty slots. Taking starts from the last slot,
//! where the part-filled stack usually is. Each slot is its own record, so a change costs one slot.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Inventory, Stack};
use crate::kernel::data::{ActorId, ItemId};
use crate::kernel::messages::Refusal;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Slot(Stack);

impl Table for Slot {
    const NAME: &str = "slot";
    const TRAVELS: bool = true;
    type Key = (ActorId, u16);
}

/// The built-in [`Inventory`], with as many slots as `[player]` says.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slots;

fn filled(view: &View, actor: ActorId) -> impl Iterator<Item = (u16, &Stack)> {
    view.range::<Slot>((actor, 0)..=(actor, u16::MAX)).map(|((_, slot), stack)| (slot, &stack.0))
}

fn put(ctx: &mut Ctx<'_>, actor: ActorId, slot: u16, stack: Stack) {
    if stack.count == 0 { _ = ctx.remove::<Slot>((actor, slot)) } else { ctx.set((actor, slot), Slot(stack)) }
}

impl Inventory for Slots {
    fn slots(&self, view: &View, actor: ActorId, visit: &mut dyn FnMut(u16, &Stack)) {
        for (slot, stack) in filled(view, actor) {
            visit(slot, stack);
        }
    }

    fn fits(&self, view: &View, actor: ActorId, removals: &[(ItemId, u32)], additions: &[Stack]) -> bool {
        // There is usually a slot for each addition past the last that is filled.
        let last = view.store.last_key::<Slot>((actor, 0)..=(actor, u16::MAX));
        let past_last =
            usize::from(view.content().player().slots).saturating_sub(last.map_or(0, |last| usize::from(last.1) + 1));
        if additions.len() <= past_last && additions.iter().all(|new| new.count <= view.content().item(new.item).stack)
        {
            return true;
        }
        let mut after: SmallVec<[(&Stack, u32); 64]> =
            filled(view, actor).map(|(_, held)| (held, held.count)).collect();
        for &(item, mut wanted) in removals {
            for (_, left) in after.iter_mut().rev().filter(|(held, _)| held.item == item) {
                let taken = wanted.min(*left);
                *left -= taken;
                wanted -= taken;
            }
        }
        after.retain(|(_, left)| *left > 0);
        let free = usize::from(view.content().player().slots).saturating_sub(after.len());
        let firsts =
            additions.iter().enumerate().filter(|(at, new)| !additions[..*at].iter().any(|e| e.merges_with(new)));
        let new_slots = firsts.map(|(_, new)| {
            let limit = view.content().item(new.item).stack;
            let total: u64 =
                additions.iter().filter(|other| other.merges_with(new)).map(|same| u64::from(same.count)).sum();
            let alike = after.iter().filter(|(held, _)| held.merges_with(new));
            let room: u64 = alike.map(|(_, left)| u64::from(limit.saturating_sub(*left))).sum();
            total.saturating_sub(room).div_ceil(limit.into())
        });
        new_slots.sum::<u64>() <= free as u64
    }

    fn take(&self, ctx: &mut Ctx<'_>, actor: ActorId, item: ItemId, mut count: u32) {
        while let Some((slot, held)) = filled(ctx, actor).filter(|(_, held)| count > 0 && held.item == item).last() {
            let taken = count.min(held.count);
            self.take_from(ctx, actor, slot, taken);
            count -= taken;
        }
    }

    fn take_from(&self, ctx: &mut Ctx<'_>, actor: ActorId, slot: u16, count: u32) {
        if let Some(Slot(held)) = ctx.get((actor, slot)) {
            put(ctx, actor, slot, held.times(held.count.saturating_sub(count)));
        }
    }

    fn move_slot(&self, ctx: &mut Ctx<'_>, actor: ActorId, from: u16, to: u16) -> Result<(), Refusal> {
        Refusal::Malformed.unless(to < ctx.content().player().slots && to != from)?;
        let [moving, there] = [from, to].map(|slot| ctx.get::<Slot>((actor, slot)).map(|held| held.0.clone()));
        let moving = moving.ok_or(Refusal::Empty)?;
        let there = there.unwrap_or_else(|| moving.times(0));
        let merged = moving.count.min(ctx.content().item(moving.item).stack.saturating_sub(there.count));
        let (left, arrived) = if there.merges_with(&moving) && merged > 0 {
            (moving.times(moving.count - merged), there.times(there.count + merged))
        } else {
            (there, moving)
        };
        put(ctx, actor, from, left);
        put(ctx, actor, to, arrived);
        Ok(())
    }

    fn add(&self, ctx: &mut Ctx<'_>, actor: ActorId, stack: Stack) {
        let limit = ctx.content().item(stack.item).stack;
        let mut left = stack.count;
        while left > 0 {
            let part_filled = filled(ctx, actor).find(|(_, held)| held.merges_with(&stack) && held.count < limit);
            let first_empty = || filled(ctx, actor).zip(0..u16::MAX).take_while(|((slot, _), at)| slot == at).count();
            let (slot, there) =
                part_filled.map_or_else(|| (first_empty() as u16, 0), |(slot, held)| (slot, held.count));
            let added = left.min(limit - there);
            put(ctx, actor, slot, stack.times(there + added));
            left -= added;
        }
    }
}
