//! Goes on from saved state.
//!
//! In a level that has not been edited, nothing happens but players joining and leaving. After an edit, the state is
//! brought into line with the level, and whatever that presses, releases or satisfies fires on the next tick.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::names::SavedNames;
use super::retiming::Retiming;
use super::{LeftBehind, SavedGame, put_records};
use crate::kernel::data::{ActorId, DataError, PlayerId, PropId};
use crate::kernel::kinds::{forget_memos, tell_props_of_edit};
use crate::kernel::lifecycle::{LastPlace, apply_control, depart, go_away, leave_world};
use crate::kernel::messages::{Cause, Control};
use crate::kernel::signals::carry_signals_over;
use crate::kernel::space::{
    actor_box, carry_moves_over, is_buried, is_stuck, note_crossings_of_edit, occupied_triggers, rebuild_indexes,
};
use crate::kernel::tick::{Ctx, notify_all};
use crate::world::World;
use crate::world::start::{start_followers, start_others};

pub(crate) struct Resumption<'a> {
    pub(crate) save: &'a SavedGame,
    pub(crate) joins: &'a [Control],
    /// The game's hook has changed the save.
    pub(crate) is_migrated: bool,
    /// The players are coming back from another level, and so start at the spawn points.
    pub(crate) is_return: bool,
}

pub(crate) fn resume(world: &mut World, resumption: &Resumption<'_>) -> Result<LeftBehind, DataError> {
    let save = resumption.save;
    let ours = world.versions();
    let is_edited = resumption.is_migrated
        || save.origin.as_ref().is_none_or(|origin| origin.hash != world.content.hash())
        || (save.versions.rules, save.versions.game_version) != (ours.rules, ours.game_version);
    let known = SavedNames::new(world, save, Retiming::new(save, 0, 1)).known_props();
    // A new gate settles to the level as it starts, and then hears of all that has happened since.
    world.with_ctx(|ctx| start_followers(ctx, &known));
    let left_behind = put_records(&mut world.view, save)?;
    rebuild_indexes(&mut world.view);
    world.with_ctx(|ctx| {
        notify_all(ctx, &ctx.rules.on.restored);
        if resumption.is_return {
            see_everyone_off(ctx);
        }
        if is_edited {
            follow_edit(ctx, &known);
        }
        seat_players(ctx, resumption.joins);
        if is_edited {
            let occupied = occupied_triggers(ctx).collect();
            tell_props_of_edit(ctx, occupied);
        }
        forget_memos(ctx);
        notify_all(ctx, &ctx.rules.on.resumed);
        carry_signals_over(ctx, 0);
        carry_moves_over(ctx);
    });
    world.view.store.amend();
    Ok(left_behind)
}

fn players_present(ctx: &Ctx<'_>) -> Vec<PlayerId> {
    ctx.actors()
        .filter_map(|(actor, _)| if let ActorId::Player(player) = actor { Some(player) } else { None })
        .collect()
}

/// Takes every player out of the level, and forgets where any of them was.
pub(crate) fn see_everyone_off(ctx: &mut Ctx<'_>) {
    for player in players_present(ctx) {
        depart(ctx, player.into());
    }
    ctx.remove_range::<LastPlace>(PlayerId(0)..=PlayerId(u64::MAX));
}

fn follow_edit(ctx: &mut Ctx<'_>, known: &BTreeSet<PropId>) {
    notify_all(ctx, &ctx.rules.on.edited);
    let stuck: Vec<_> =
        ctx.actors().filter(|&(actor, state)| is_stuck(ctx, actor, state)).map(|(actor, &it)| (actor, it)).collect();
    for (actor, state) in stuck {
        ctx.begin_chain(Cause::Start, Some(actor));
        // There is no telling which side of the wall such a player belongs on, so they start again at their spawn point.
        if matches!(actor, ActorId::Player(_)) && is_buried(ctx, state.room, &actor_box(ctx, actor, &state)) {
            leave_world(ctx, actor);
        } else {
            ctx.teleport(actor, state);
        }
    }
    start_others(ctx, known);
    note_crossings_of_edit(ctx);
}

fn seat_players(ctx: &mut Ctx<'_>, joins: &[Control]) {
    for &join in joins {
        ctx.begin_chain(Cause::Start, None);
        apply_control(ctx, join);
    }
    for player in players_present(ctx) {
        if ctx.seat_of(player).is_none() {
            ctx.begin_chain(Cause::Start, None);
            go_away(ctx, player);
        }
    }
}
