//! Props that come and go while the world runs.
//!
//! A spawned prop's handle is a draw of its origin's dice, so what others spawn does not shift it. If the handle is
//! taken, its first holder keeps it and the next draw is used.

use crate::kernel::content::{Action, Activation};
use crate::kernel::data::{PropId, RoomId, Thing};
use crate::kernel::kinds::{Lock, clear_box_of};
use crate::kernel::kinds::{
    Placement, SetAside, Spawned, Status, box_changed, call_handler, locate_present, notify_followers, replace_spawned,
    run_handler, run_in_turn,
};
use crate::kernel::messages::{Happening, Limit, Signal};
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::signals::WireCount;
use crate::kernel::space::recheck_occupants;
use crate::kernel::space::replace_placement;
use crate::kernel::tick::{Call, Ctx, Job, forget_rolls};
use crate::kernel::versions::Quirk;
use crate::limits;

impl Ctx<'_> {
    /// Makes a copy of a template prop. `None` if that is no template, or the limit is reached.
    pub fn spawn_prop(&mut self, origin: impl Into<Thing>, template: PropId, room: RoomId, at: Vec3) -> Option<PropId> {
        spawn_drawn(self, origin.into(), Spawned::Template(template), Placement { room, position: at })
    }

    /// Takes a prop out of the world. What it holds falls in a pile. Says whether it was there, and not already on its way
    /// out. From inside one of that prop's handlers, it goes when the handler has returned.
    pub fn remove_prop(&mut self, prop: PropId) -> bool {
        let is_there = locate_present(self, prop).is_some() && !self.scratch.removing.contains(&prop);
        if is_there {
            run_in_turn(self, prop, &Job::Other(remove_now));
        }
        is_there
    }
}

fn spawn_drawn(ctx: &mut Ctx<'_>, origin: Thing, what: Spawned, placement: Placement) -> Option<PropId> {
    what.pattern(ctx.content)?;
    if ctx.store.count::<Spawned>() >= limits::SPAWNED {
        ctx.emit(Happening::LimitReached { limit: Limit::Spawned });
        return None;
    }
    let mut dice = ctx.dice(origin, "spawn");
    let mut handles = core::iter::repeat_with(|| PropId(dice.bits() | PropId::SPAWNED_BIT));
    let prop = handles.find(|&prop| ctx.get::<Spawned>(prop).is_none() && ctx.get::<SetAside>(prop).is_none())?;
    spawn_as(ctx, prop, what, placement);
    Some(prop)
}

pub(crate) fn spawn_as(ctx: &mut Ctx<'_>, prop: PropId, what: Spawned, placement: Placement) {
    replace_spawned(ctx, prop, Some(what));
    replace_placement(ctx, prop, Some(placement));
    ctx.emit(Happening::Spawned { thing: prop.into() });
    let starts = what.pattern(ctx.content).is_some_and(|placed| {
        (ctx.rules.level.kinds[usize::from(placed.kind)].starts)(&ctx.content.settings[placed.settings as usize])
    });
    if starts {
        call_handler(ctx, prop, Call::Start);
    }
    if what.pattern(ctx.content).is_some_and(|placed| placed.size.z > Fx::ZERO) {
        clear_box_of(ctx, prop);
    }
}

fn remove_now(ctx: &mut Ctx<'_>, prop: PropId) {
    let Some(located) = locate_present(ctx, prop) else { return };
    let placed = located.placed;
    let was_on = ctx.prop(prop).is_some_and(|found| found.is_on());
    ctx.scratch.removing.push(prop);
    run_handler(ctx, prop, &Call::Signal(Signal::unwired(prop, Action::Remove, ctx.by)));
    ctx.scratch.removing.pop();
    ctx.rules.kinds[usize::from(placed.kind)].forget(ctx, prop);
    ctx.remove_range::<WireCount>((prop, 0)..=(prop, u32::MAX));
    forget_rolls(ctx, prop.into());
    for listener in &ctx.rules.on.prop_removed {
        listener(ctx, prop);
    }
    ctx.remove::<Lock>(prop);
    if placed.activation == Activation::Trigger && !ctx.has_quirk(Quirk::RemovalEndsNothing) {
        recheck_occupants(ctx, prop);
    }
    box_changed(ctx, &located);
    replace_placement(ctx, prop, None);
    ctx.write(prop, Status { removed: prop.index().is_some(), ..Status::default() });
    replace_spawned(ctx, prop, None);
    ctx.emit(Happening::Removed { thing: prop.into() });
    if was_on {
        notify_followers(ctx, prop, placed);
    }
}
