//! What props hold: numbered stacks with no limit on their number or size.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Stack;
use super::piles::{PileOwner, is_pile};
use crate::kernel::data::{PropId, Tag};
use crate::kernel::kinds::locate;
use crate::kernel::messages::{Happening, MenuEntry, Refusal, Request};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ContentsSlot(Stack);

impl Table for ContentsSlot {
    const NAME: &str = "contents";
    type Key = (PropId, u32);
}

impl View {
    /// What a pile, container or vendor holds, by slot.
    pub fn contents(&self, prop: PropId) -> impl Iterator<Item = (u32, &Stack)> {
        self.range::<ContentsSlot>((prop, 0)..=(prop, u32::MAX)).map(|((_, slot), stack)| (slot, &stack.0))
    }

    /// Lists what a prop holds as menu entries, each for `count` of one slot; zero means all of it.
    pub fn list_contents<'a>(&'a self, prop: PropId, verb: Tag, count: u16, entry: &mut dyn FnMut(MenuEntry<'a>)) {
        for (slot, stack) in self.contents(prop).filter_map(|(slot, stack)| Some((u16::try_from(slot).ok()?, stack))) {
            let item = self.content.item(stack.item);
            entry(MenuEntry::new(
                if item.name.is_empty() { &item.id } else { &item.name },
                verb,
                Request::slot_detail(slot, count),
            ));
        }
    }

    /// The gate for [`Ctx::loot`]: there is something to take, and at least one of it fits.
    pub fn can_loot(&self, request: &Request) -> Result<(), Refusal> {
        Refusal::Empty.unless(self.contents(request.target).any(|(slot, _)| request.means_slot(slot)))?;
        Refusal::InventoryFull.unless(next_to_loot(self, request, 0).is_some())
    }
}

/// The first slot from `first` on that the request means and that has something which fits, and how much does.
fn next_to_loot(view: &View, request: &Request, first: u32) -> Option<(u32, Stack)> {
    let wanted = view.contents(request.target).filter(|&(slot, _)| slot >= first && request.means_slot(slot));
    let limited = wanted.map(|(slot, held)| (slot, held.times(held.count.min(request.count().unwrap_or(u32::MAX)))));
    let mut fitting = limited.map(|(slot, stack)| (slot, stack.times(view.room_for(request.actor, &stack))));
    fitting.find(|(_, stack)| stack.count > 0)
}

/// The slot that a stack goes in among some others, and how many are there then.
pub(super) fn slot_for<'a, I: Iterator<Item = (u32, &'a Stack)>>(held: impl Fn() -> I, stack: &Stack) -> (u32, u32) {
    let mut alike = held().filter(|(_, held)| held.merges_with(stack));
    let merged = alike.find_map(|(slot, held)| Some((slot, held.count.checked_add(stack.count)?)));
    let first_free = || held().zip(0..).take_while(|((slot, _), at)| slot == at).count() as u32;
    merged.unwrap_or_else(|| (first_free(), stack.count))
}

impl Ctx<'_> {
    /// Adds to what a prop holds, merging with a stack that is alike.
    pub fn stock(&mut self, prop: PropId, stack: Stack) {
        let (slot, count) = slot_for(|| self.contents(prop), &stack);
        if count > 0 {
            self.set((prop, slot), ContentsSlot(stack.times(count)));
        }
    }

    /// Takes up to `count` out of one of a prop's slots.
    pub fn unstock(&mut self, prop: PropId, slot: u32, count: u32) -> Option<Stack> {
        let ContentsSlot(held) = self.remove((prop, slot))?;
        if held.count > count {
            self.set((prop, slot), ContentsSlot(held.times(held.count - count)));
        }
        Some(held.times(held.count.min(count)))
    }

    /// Moves as much as fits from the request's target to its actor: from every slot, or from the one that it names.
    pub fn loot(&mut self, request: &Request) {
        let mut first = Some(0);
        while let Some((slot, stack)) = first.and_then(|first| next_to_loot(self, request, first)) {
            self.unstock(request.target, slot, stack.count);
            self.give(request.actor, stack);
            first = slot.checked_add(1);
        }
    }

    /// Discards all that a prop holds.
    pub fn clear_contents(&mut self, prop: PropId) {
        discard_held(self, prop);
        if !self.has_quirk(Quirk::ContentsGoWithTheirProp) {
            for listener in &self.rules.on.contents_discarded {
                listener(self, prop);
            }
        }
    }
}

fn discard_held(ctx: &mut Ctx<'_>, prop: PropId) {
    while let Some(key) = ctx.store.last_key::<ContentsSlot>((prop, 0)..=(prop, u32::MAX)) {
        if let Some(ContentsSlot(Stack { item, count, .. })) = ctx.remove(key) {
            ctx.emit(Happening::ItemsDiscarded { holder: prop.into(), item, count });
        }
    }
}

/// A pile that is removed takes its items with it. Any other prop's fall where it was.
pub(super) fn empty_removed_prop(ctx: &mut Ctx<'_>, prop: PropId) {
    ctx.remove::<PileOwner>(prop);
    if is_pile(ctx, prop) || ctx.has_quirk(Quirk::ContentsGoWithTheirProp) {
        discard_held(ctx, prop);
    } else {
        spill(ctx, prop);
    }
}

/// Stacks that have waited for their item can come back to a holder that has gone in the meantime.
pub(super) fn spill_orphans(ctx: &mut Ctx<'_>) {
    let holders = ctx.iter::<ContentsSlot>().map(|((prop, _), _)| prop);
    for prop in holders.filter(|&prop| ctx.prop(prop).is_none()).collect::<BTreeSet<_>>() {
        spill(ctx, prop);
    }
}

/// If there is no saying where the prop was, its items fall at a player's feet.
fn spill(ctx: &mut Ctx<'_>, prop: PropId) {
    let stacks: Vec<Stack> = ctx.contents(prop).map(|(_, stack)| stack.clone()).collect();
    if stacks.is_empty() {
        return;
    }
    let own = locate(ctx, ctx.content, prop)
        .filter(|it| it.is_loose || it.placed.has_place)
        .map(|it| (it.room, it.bounds().centre()));
    let players = || ctx.seats().find_map(|(_, player)| ctx.actor(player)).map(|it| (it.room, it.position));
    let (room, position) = own.or_else(players).unwrap_or(ctx.content.spawn(0));
    ctx.remove_range::<ContentsSlot>((prop, 0)..=(prop, u32::MAX));
    for stack in stacks {
        ctx.heap(prop.into(), room, position, stack);
    }
}
