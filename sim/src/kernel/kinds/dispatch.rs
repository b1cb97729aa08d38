//! The one way into a prop's handlers, so that one place reports every change of state.

use super::reference::is_on;
use super::{Status, locate};
use crate::kernel::content::CompiledProp;
use crate::kernel::data::PropId;
use crate::kernel::messages::{Happening, Hook, Message, Phase, PropState};
use crate::kernel::num::Fx;
use crate::kernel::signals::{NOTICE, ON_EMPTY, fire_port, raise_hook, send_message, signal_along};
use crate::kernel::tick::{Call, Ctx, Located};

impl Ctx<'_> {
    /// Puts a prop in a state, even out of broken or depleted, without activating it or firing its wires.
    pub fn force(&mut self, prop: PropId, state: PropState) {
        call_handler(self, prop, Call::Force(state));
    }
}

/// Runs a handler, unless the prop is gone, broken or depleted.
pub(crate) fn call_handler(ctx: &mut Ctx<'_>, id: PropId, call: Call) {
    let status = ctx.read::<Status>(id);
    let Some(located) = locate(ctx, ctx.content, id).filter(|_| !status.removed) else { return };
    let placed = located.placed;
    let before = status.ended;
    if let Call::Force(state) = call {
        ctx.update(id, |status: &mut Status| match state {
            PropState::Broken | PropState::Depleted => status.ended = Some(state),
            _ if status.ended.take() == Some(PropState::Depleted) => status.charges_spent = 0,
            _ => {}
        });
    } else if before.is_some() {
        return;
    }
    let [own_before, own_after] = ctx.rules.kinds[usize::from(placed.kind)].call(ctx, &located, &call);
    let now = ctx.read::<Status>(id);
    if now.charges_left(placed) == Some(0) && status.charges_left(placed) > Some(0) {
        fire_port(ctx, id, placed, ON_EMPTY, false);
    }
    let after = now.ended;
    let from = before.map_or(own_before, Phase::from);
    let to = after.map_or(own_after, Phase::from);
    if from != to {
        ctx.emit(Happening::PropChanged { prop: id, from: from.state, to: to.state, phase: to.name });
    }
    if from != to && placed.size.z > Fx::ZERO {
        box_changed(ctx, &located);
    }
    if from.state != to.state {
        raise_hook(ctx, Hook::Changed(ctx.authored(id)));
    }
    if is_on(own_before, before) != is_on(own_after, after) {
        notify_followers(ctx, id, placed);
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

/// Tells the features that a prop's box is not as it was.
pub(crate) fn box_changed(ctx: &mut Ctx<'_>, prop: &Located<'_>) {
    let bounds = prop.bounds();
    for listener in &ctx.rules.on.box_changed {
        listener(ctx, prop.room, &bounds);
    }
}
