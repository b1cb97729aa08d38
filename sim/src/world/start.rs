//! The start of a level: its props, then its players, then the game's systems.

use alloc::collections::{BTreeSet, VecDeque};

use super::step::run_triggers_and_signals;
use crate::kernel::content::Action;
use crate::kernel::data::PropId;
use crate::kernel::kinds::call_handler;
use crate::kernel::lifecycle::apply_control;
use crate::kernel::messages::{Cause, Control, Message, Signal};
use crate::kernel::signals::send_message;
use crate::kernel::tick::{Call, Ctx, View, each_system};

pub(super) fn run_start(ctx: &mut Ctx<'_>, joins: &[Control]) {
    let none = BTreeSet::new();
    start_each(ctx, &none);
    start_followers(ctx, &none);
    tell_features(ctx);
    for &join in joins {
        ctx.begin_chain(Cause::Start, None);
        apply_control(ctx, join);
    }
    each_system(ctx, Cause::Start, |ctx, system| system.start(ctx));
    run_triggers_and_signals(ctx);
}

fn follows_inputs(view: &View, prop: PropId) -> bool {
    view.prop(prop).is_some_and(|found| found.follows_inputs())
}

/// Starts all that has not been, but for the props that follow their inputs.
pub(super) fn start_others(ctx: &mut Ctx<'_>, started: &BTreeSet<PropId>) {
    start_each(ctx, started);
    ctx.begin_chain(Cause::Start, None);
    tell_features(ctx);
}

fn start_each(ctx: &mut Ctx<'_>, started: &BTreeSet<PropId>) {
    for &prop in &ctx.content.starters {
        if !started.contains(&prop) && !follows_inputs(ctx, prop) {
            ctx.begin_chain(Cause::Start, None);
            call_handler(ctx, prop, Call::Start);
        }
    }
}

fn tell_features(ctx: &mut Ctx<'_>) {
    for listener in &ctx.rules.on.started {
        listener(ctx);
    }
}

/// Lets props that follow their inputs settle in silence, so that their ids do not decide what fires. A loop that never
/// settles is cut short, and goes on in the signal phase.
pub(super) fn start_followers(ctx: &mut Ctx<'_>, started: &BTreeSet<PropId>) {
    let is_new = |view: &View, prop: PropId| !started.contains(&prop) && follows_inputs(view, prop);
    let is_on = |view: &View, prop: PropId| view.prop(prop).is_some_and(|found| found.is_on());
    let mut waiting: VecDeque<PropId> =
        ctx.content.starters.iter().copied().filter(|&prop| is_new(ctx, prop)).collect();
    let mut budget = 64 * waiting.len();
    ctx.begin_chain(Cause::Start, None);
    ctx.scratch.silenced = true;
    while let Some(prop) = waiting.pop_front_if(|_| budget > 0) {
        let before = is_on(ctx, prop);
        call_handler(ctx, prop, Call::Start);
        budget -= 1;
        if is_on(ctx, prop) != before {
            for to in ctx.content.wires(prop).map(|wire| wire.to.get()).filter(|&to| is_new(ctx, to)) {
                waiting.push_front(to);
            }
        }
    }
    ctx.scratch.silenced = false;
    for to in waiting {
        send_message(ctx, Message::InputChanged(Signal::unwired(to, Action::Actuate, None)), 0);
    }
}
