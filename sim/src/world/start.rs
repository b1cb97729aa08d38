//! Tick 0: of a new world, or of one that goes on from a saved game.

use alloc::collections::{BTreeSet, VecDeque};
use alloc::vec::Vec;

use super::step::run_triggers_and_signals;
use crate::kernel::content::Action;
use crate::kernel::data::{ActorId, PlayerId, PropId};
use crate::kernel::kinds::call_handler;
use crate::kernel::lifecycle::{LastPlace, apply_control, leave_world};
use crate::kernel::messages::{Cause, Control, Message, Signal};
use crate::kernel::signals::{WaitingSignal, carry_signals_over, send_message};
use crate::kernel::space::{carry_moves_over, run_triggers};
use crate::kernel::tick::{Call, Ctx, View, each_system, notify};

pub(super) fn run_start(ctx: &mut Ctx<'_>, joins: &[Control]) {
    start_props(ctx, &BTreeSet::new());
    for &join in joins {
        ctx.begin_chain(Cause::Start, None);
        apply_control(ctx, join);
    }
    each_system(ctx, Cause::Start, |ctx, system| system.start(ctx));
    run_triggers_and_signals(ctx);
}

fn start_props(ctx: &mut Ctx<'_>, started: &BTreeSet<PropId>) {
    let follows = |view: &View, prop: PropId| view.prop(prop).is_some_and(|found| found.follows_inputs());
    let (mut followers, others): (VecDeque<PropId>, _) =
        ctx.content.starters.iter().partition(|&&prop| follows(ctx, prop));
    for prop in others.into_iter().filter(|prop| !started.contains(prop)) {
        ctx.begin_chain(Cause::Start, None);
        call_handler(ctx, prop, Call::Start);
    }
    ctx.begin_chain(Cause::Start, None);
    // A saved game can hold a change that one has yet to hear of, and it must fire when it does.
    let behind: BTreeSet<PropId> = ctx.iter::<WaitingSignal>().filter_map(|(_, signal)| signal.follower()).collect();
    followers.retain(|prop| !behind.contains(prop));
    start_followers(ctx, followers);
    for listener in &ctx.rules.on.started {
        listener(ctx);
    }
}

/// Lets props that follow their inputs settle in silence, so that neither their ids nor an edit to their wiring
/// fires anything. A loop that never settles is cut short, and goes on in the signal phase.
fn start_followers(ctx: &mut Ctx<'_>, mut waiting: VecDeque<PropId>) {
    let was_silenced = core::mem::replace(&mut ctx.scratch.silenced, true);
    let mut budget = 64 * waiting.len();
    let is_on = |view: &View, prop: PropId| view.prop(prop).is_some_and(|found| found.is_on());
    while let Some(prop) = waiting.pop_front_if(|_| budget > 0) {
        let before = is_on(ctx, prop);
        call_handler(ctx, prop, Call::Start);
        budget -= 1;
        if is_on(ctx, prop) != before {
            let targets = ctx.content.wires(prop).map(|wire| wire.to.get());
            for to in targets.filter(|&to| ctx.prop(to).is_some_and(|found| found.follows_inputs())) {
                waiting.push_front(to);
            }
        }
    }
    ctx.scratch.silenced = was_silenced;
    for to in waiting {
        send_message(ctx, Message::InputChanged(Signal::unwired(to, Action::Actuate, None)), 0);
    }
}

/// Kind by kind, and then in order of id.
fn tell_props_of_load(ctx: &mut Ctx<'_>) {
    for (kind, number) in ctx.rules.kinds.iter().zip(0..) {
        for prop in kind.stored(ctx) {
            // Kinds may share a table.
            if ctx.prop(prop).is_some_and(|found| found.placed().kind == number) {
                ctx.begin_chain(Cause::Start, None);
                call_handler(ctx, prop, Call::Loaded);
            }
        }
    }
}

/// Brings the saved state into line with the level and the players, with every wire and hook silenced.
pub(super) fn run_resume(ctx: &mut Ctx<'_>, started: &BTreeSet<PropId>, players: &[PlayerId]) {
    ctx.scratch.silenced = true;
    start_props(ctx, started);
    let present: Vec<ActorId> = ctx.actors().map(|(actor, _)| actor).collect();
    for &actor in &present {
        ctx.scratch.moved.push(actor.into());
        notify(ctx, &ctx.rules.on.actor_loaded, actor);
        if let ActorId::Player(player) = actor
            && !players.iter().take(crate::limits::SEATS).any(|&joining| joining == player)
            && let Some(state) = leave_world(ctx, actor)
        {
            ctx.set(player, LastPlace(state));
        }
    }
    for (&player, seat) in players.iter().zip(0..=u8::MAX) {
        ctx.begin_chain(Cause::Start, None);
        apply_control(ctx, Control::Join { seat, player });
    }
    run_triggers(ctx, |_, _| {});
    carry_moves_over(ctx);
    ctx.scratch.silenced = false;
    for listener in &ctx.rules.on.loaded {
        listener(ctx);
    }
    tell_props_of_load(ctx);
    carry_signals_over(ctx, 0);
    carry_moves_over(ctx);
}
