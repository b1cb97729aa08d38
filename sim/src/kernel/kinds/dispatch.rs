//! The one way into a prop's handlers, so that one place reports every change of state.
//!
//! A handler works on a copy of its prop's state, so no two run on one prop at once. A call that comes back to a busy
//! prop waits until the handler has returned, and such calls then run in order.

use super::locks::{behind_lock, follow_call, is_locked, is_stopped_by_lock};
use super::reference::is_on;
use super::{Status, locate};
use crate::kernel::content::CompiledProp;
use crate::kernel::data::PropId;
use crate::kernel::messages::{Happening, Limit, Message, Phase, PropState};
use crate::kernel::num::Fx;
use crate::kernel::signals::{NOTICE, ON_EMPTY, fire_port, raise_change, send_message, signal_along};
use crate::kernel::tick::{Call, Ctx, Deferred, Job, Located};
use crate::kernel::versions::Quirk;
use crate::limits::NESTED_CALLS;

impl Ctx<'_> {
    /// Puts a prop in a state, even out of broken or depleted, without activating it or firing its wires.
    ///
    /// From inside one of that prop's handlers, it takes effect when the handler has returned.
    pub fn force(&mut self, prop: PropId, state: PropState) {
        call_handler(self, prop, Call::Force(state));
    }
}

/// Runs a handler now, or as soon as the prop is not busy.
#[inline]
pub(crate) fn call_handler(ctx: &mut Ctx<'_>, prop: PropId, call: Call) {
    run_in_turn(ctx, prop, &Job::Call(call));
}

/// Does a job now, or as soon as the prop is not busy. It is busy meanwhile.
pub(crate) fn run_in_turn(ctx: &mut Ctx<'_>, prop: PropId, job: &Job) {
    if ctx.scratch.busy.contains(&prop) && !ctx.has_quirk(Quirk::NestedCallsRunAtOnce) {
        let Ctx { cause, by, chain, .. } = *ctx;
        return ctx.scratch.deferred.push_back(Deferred { prop, job: *job, cause, by, chain });
    }
    ctx.scratch.busy.push(prop);
    run_job(ctx, prop, job);
    if !ctx.scratch.deferred.is_empty() {
        run_deferred(ctx, prop);
    }
    ctx.scratch.busy.pop();
}

#[inline]
fn run_job(ctx: &mut Ctx<'_>, prop: PropId, job: &Job) {
    match job {
        Job::Call(call) => run_handler(ctx, prop, call),
        Job::Other(run) => run(ctx, prop),
    }
}

#[cold]
fn run_deferred(ctx: &mut Ctx<'_>, prop: PropId) {
    let Ctx { cause, by, chain, .. } = *ctx;
    for done in 0.. {
        let Some(at) = ctx.scratch.deferred.iter().position(|deferred| deferred.prop == prop) else { break };
        if done == NESTED_CALLS {
            ctx.scratch.deferred.retain(|deferred| deferred.prop != prop);
            ctx.emit(Happening::LimitReached { limit: Limit::NestedCalls });
        } else if let Some(next) = ctx.scratch.deferred.remove(at) {
            ctx.resume_chain(next.cause, next.by, next.chain);
            run_job(ctx, prop, &next.job);
        }
    }
    ctx.resume_chain(cause, by, chain);
}

/// Runs a handler of a prop that is busy for it, unless the prop is gone, broken or depleted.
pub(crate) fn run_handler(ctx: &mut Ctx<'_>, id: PropId, call: &Call) {
    let status = ctx.read::<Status>(id);
    let Some(located) = locate(ctx, ctx.content, id).filter(|_| !status.removed) else { return };
    let placed = located.placed;
    let before = status.ended;
    let was_locked = is_locked(ctx, id);
    if let Call::Force(state) = *call {
        ctx.update(id, |status: &mut Status| match state {
            PropState::Broken | PropState::Depleted => status.ended = Some(state),
            _ if status.ended.take() == Some(PropState::Depleted) => status.charges_spent = 0,
            _ => {}
        });
    } else if before.is_some() || (was_locked && is_stopped_by_lock(call)) {
        return;
    }
    let called = ctx.rules.kinds[usize::from(placed.kind)].call(ctx, &located, call);
    let is_locked = follow_call(ctx, id, call, &called, was_locked);
    let now = ctx.read::<Status>(id);
    if now.charges_left(placed) == Some(0) && status.charges_left(placed) > Some(0) {
        fire_port(ctx, id, placed, ON_EMPTY, false);
    }
    let after = now.ended;
    let from = before.map_or(behind_lock(called.before, was_locked), Phase::from);
    let to = after.map_or(behind_lock(called.after, is_locked), Phase::from);
    if from != to {
        ctx.emit(Happening::PropChanged { prop: id, from: from.state, to: to.state, phase: to.name });
    }
    if from != to && placed.size.z > Fx::ZERO {
        box_changed(ctx, &located);
    }
    if called.has_come_to_block || (before == Some(PropState::Broken) && after != before) {
        clear_box_of(ctx, id);
    }
    if from.state != to.state {
        raise_change(ctx, id, ctx.authored(id));
    }
    if is_on(called.before, before) != is_on(called.after, after) {
        notify_followers(ctx, id, placed);
        for listener in &ctx.rules.on.turned {
            listener(ctx, id);
        }
    }
}

/// Tells each wired prop that follows its inputs. A second notice in one chain waits a tick, so that such a prop
/// is never left stale, and a loop of them takes one step a tick.
pub(crate) fn notify_followers(ctx: &mut Ctx<'_>, prop: PropId, placed: &CompiledProp) {
    for ((_, wire), number) in ctx.content.wires[placed.wires()].iter().zip(0..) {
        if wire.action.feeds() && ctx.prop(wire.to.get()).is_some_and(|target| target.follows_inputs()) {
            let again = !ctx.scratch.done.insert((ctx.chain, prop, number | NOTICE));
            send_message(ctx, Message::InputChanged(signal_along(ctx, prop, wire)), again.into());
        }
    }
}

/// Tells the features that a prop's box is not as it was, if anything can rest on it.
pub(crate) fn box_changed(ctx: &mut Ctx<'_>, prop: &Located<'_>) {
    let may_block = ctx.rules.level.kinds[usize::from(prop.placed.kind)].traits.may_block;
    if !may_block && !ctx.has_quirk(Quirk::AnyPropWakesBodies) {
        return;
    }
    let bounds = prop.bounds();
    for listener in &ctx.rules.on.box_changed {
        listener(ctx, prop.room, &bounds);
    }
}

/// Has whatever is inside a prop make way, if the prop blocks. Bodies are left to fall and stack by themselves.
pub(crate) fn clear_box_of(ctx: &mut Ctx<'_>, prop: PropId) {
    let blocks = ctx.prop(prop).is_some_and(|found| !found.placed().is_body && found.blocks());
    if blocks && !ctx.has_quirk(Quirk::PlacesAreNotChecked) {
        for listener in &ctx.rules.on.blocking {
            listener(ctx, prop);
        }
    }
}
