//! A quest item stays with the party. It goes from a player who leaves to the one in the lowest seat, or if there is none,
//! to the next who joins.

use alloc::vec::Vec;

use crate::features::items::take_out_all;
use crate::kernel::data::{ActorId, PlayerId};
use crate::kernel::lifecycle::LastPlace;
use crate::kernel::tick::{Ctx, View};

fn has_quest_items(view: &View) -> bool {
    view.content.items().any(|(_, item)| item.quest)
}

fn hand_over(ctx: &mut Ctx<'_>, from: ActorId, to: ActorId) {
    let content = ctx.content;
    for stack in take_out_all(ctx, from, &|item| content.item(item).quest) {
        ctx.give_or_drop(to, stack);
    }
}

pub(super) fn leave_with_party(ctx: &mut Ctx<'_>, leaver: ActorId) {
    let heir = ctx.seats().map(|(_, player)| player.into()).find(|&player| ctx.actor(player).is_some());
    if let Some(heir) = heir.filter(|_| has_quest_items(ctx)) {
        hand_over(ctx, leaver, heir);
    }
}

pub(super) fn collect_from_absent(ctx: &mut Ctx<'_>, joiner: PlayerId) {
    if has_quest_items(ctx) {
        for absent in ctx.iter::<LastPlace>().map(|(player, _)| player).collect::<Vec<_>>() {
            hand_over(ctx, absent.into(), joiner.into());
        }
    }
}
