//! The items that `[player]` gives each player, once.

use serde::{Deserialize, Serialize};

use super::Stack;
use crate::kernel::content::{Check, PlayerDef};
use crate::kernel::data::{ItemId, PlayerId, Ref};
use crate::kernel::store::Table;
use crate::kernel::tick::Ctx;

/// A player who has had their starting items.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct HadStartingItems;

impl Table for HadStartingItems {
    const NAME: &str = "outfitted";
    const TRAVELS: bool = true;
    type Key = PlayerId;
}

pub(super) fn give_starting_items(ctx: &mut Ctx<'_>, player: PlayerId) {
    if ctx.get::<HadStartingItems>(player).is_none() {
        ctx.set(player, HadStartingItems);
        for (item, &count) in &ctx.content.player().items {
            ctx.give_or_drop(player.into(), Stack::new(item.get(), count));
        }
    }
}

pub(super) fn check_starting_items(player: &PlayerDef, check: &mut Check<'_>) {
    let stack_of = |item: &Ref<ItemId>| check.content().item(item.get()).stack.max(1);
    let needed: u64 = player.items.iter().map(|(item, count)| u64::from(count.div_ceil(stack_of(item)))).sum();
    let slots = player.slots;
    if needed > u64::from(slots) {
        let message = format_args!("the starting items need {needed} slots, but a player has {slots}; raise `slots`");
        check.error("items", message);
    }
}
