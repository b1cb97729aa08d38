//! Drop tables, which containers, breakables and vendors share.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::contents::slot_for;
use super::{ItemData, Stack};
use crate::kernel::content::Check;
use crate::kernel::data::{ItemId, PropId, Ref, Thing};
use crate::kernel::dice::Dice;
use crate::kernel::messages::Happening;
use crate::kernel::tick::Ctx;
use crate::kernel::tick::{View, foresee_dice};

const MAX_ROLLS: u32 = 1000;
const PURPOSE: &str = "loot";

/// One row of a drop table. A file may write just the item's id.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LootRow {
    /// The item; with none, this row is a blank.
    pub item: Option<Ref<ItemId>>,
    /// How likely the row is, against the others.
    pub weight: u32,
    /// How many, or with `max` the least.
    pub count: u32,
    /// The most.
    pub max: Option<u32>,
    /// The game's own data on the item.
    pub data: ItemData,
}

impl Default for LootRow {
    fn default() -> Self {
        Self { item: None, weight: 1, count: 1, max: None, data: ItemData::NONE }
    }
}

/// What a prop gives.
#[derive(Clone, Copy, Debug)]
pub struct Loot<'a> {
    items: &'a BTreeMap<Ref<ItemId>, u32>,
    table: &'a [LootRow],
    rolls: u32,
}

impl<'a> Loot<'a> {
    /// All of `items`, and `rolls` picks from `table`.
    pub const fn new(items: &'a BTreeMap<Ref<ItemId>, u32>, table: &'a [LootRow], rolls: u32) -> Self {
        Self { items, table, rolls }
    }

    /// Reports what is wrong with it, under the keys `table` and `rolls`.
    pub fn check(&self, check: &mut Check<'_>) {
        check.range("rolls", self.rolls, 0, MAX_ROLLS);
        check.range("table", self.table.len(), 0, 4096);
        for (index, row) in self.table.iter().enumerate() {
            let mut check = check.at("table", index);
            check.range("weight", row.weight, 1, 1_000_000);
            check.range("max", row.max.unwrap_or(row.count), row.count, u32::MAX - 1);
        }
    }

    /// Makes the items, with the prop's own dice.
    pub fn roll(&self, ctx: &mut Ctx<'_>, prop: PropId) -> Vec<Stack> {
        self.roll_as(ctx, prop.into(), prop)
    }

    /// Makes the items for a prop, with another's dice.
    pub(crate) fn roll_as(&self, ctx: &mut Ctx<'_>, roller: Thing, prop: PropId) -> Vec<Stack> {
        let stacks = self.draw(|| ctx.dice(roller, PURPOSE));
        for stack in &stacks {
            ctx.made(prop, stack);
        }
        stacks
    }

    /// What a prop would hold, by slot, if it were [stocked](Ctx::stock) with its next roll.
    pub fn foresee(&self, view: &View, prop: PropId) -> BTreeMap<u32, Stack> {
        let mut held: BTreeMap<u32, Stack> = view.contents(prop).map(|(slot, stack)| (slot, stack.clone())).collect();
        for stack in self.draw(|| foresee_dice(view, prop.into(), PURPOSE)) {
            let (slot, count) = slot_for(|| held.iter().map(|(&slot, stack)| (slot, stack)), &stack);
            held.insert(slot, stack.times(count));
        }
        held
    }

    fn draw(&self, dice: impl FnOnce() -> Dice) -> Vec<Stack> {
        let mut stacks: Vec<Stack> = self.items.iter().map(|(item, &count)| Stack::new(item.get(), count)).collect();
        if !self.table.is_empty() {
            let mut dice = dice();
            let total = self.table.iter().map(|row| row.weight).sum();
            for _ in 0..self.rolls {
                let mut left = dice.below(total);
                let row = self.table.iter().find(|row| left.checked_sub(row.weight).map(|rest| left = rest).is_none());
                let Some(LootRow { item: Some(item), count, max, data, .. }) = row else { continue };
                let count = count + dice.below(max.map_or(0, |max| max - count) + 1);
                stacks.push(Stack::new(item.get(), count).with_data(data.clone()));
            }
        }
        stacks.retain(|stack| stack.count > 0);
        stacks
    }
}

impl Ctx<'_> {
    /// Tells of items that a prop has brought into the world, before they are stocked or given. An audit of items
    /// allows for these.
    pub fn made(&mut self, prop: PropId, stack: &Stack) {
        self.emit(Happening::ItemsMade { prop, item: stack.item, count: stack.count });
    }
}
