//! Which triggers each thing is in. Only what moved this tick, or had a trigger move onto or off it, is looked at, in
//! order of id.
//!
//! A thing leaves its old triggers before it enters new ones, each in order of id and in a chain of its own.

use serde::{Deserialize, Serialize};

use super::index::TRIGGERS;
use super::queries::find_actors;
use super::{ANY, ShortList, actor_box, find_props, is_down, visit_props};
use crate::kernel::content::Activation;
use crate::kernel::data::{ActorId, PropId, Thing};
use crate::kernel::kinds::call_handler;
use crate::kernel::messages::{Cause, Happening};
use crate::kernel::store::Table;
use crate::kernel::tick::{Call, Ctx, View};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Inside;

impl Table for Inside {
    const NAME: &str = "inside";
    const SAVED: bool = true;
    type Key = (Thing, PropId);
}

/// The index of [`Inside`] by trigger.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Occupant;

impl Table for Occupant {
    const NAME: &str = "occupant index";
    type Key = (PropId, Thing);
}

/// Something that moved after the last tick's triggers had run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct MovedLate;

impl Table for MovedLate {
    const NAME: &str = "moved late";
    const SAVED: bool = true;
    type Key = Thing;
}

impl View {
    /// What is inside a trigger, in order of id.
    pub fn occupants(&self, trigger: PropId) -> impl Iterator<Item = Thing> {
        self.range::<Occupant>((trigger, Thing::FIRST)..=(trigger, Thing::LAST)).map(|((_, thing), _)| thing)
    }
}

fn triggers_touching(view: &View, thing: Thing) -> ShortList<PropId> {
    let mut found = ShortList::new();
    find_triggers(view, thing, &mut found);
    found
}

/// Fills an empty list with the triggers that a thing touches, in order of id.
#[inline(always)]
fn find_triggers(view: &View, thing: Thing, found: &mut ShortList<PropId>) {
    let place = match thing {
        Thing::Actor(actor) => view.actor(actor).map(|state| (state.room, actor_box(view, actor, state))),
        Thing::Prop(prop) => {
            view.prop(prop).filter(|body| body.placed().moves).and_then(|body| Some((body.room()?, body.bounds())))
        }
    };
    let Some((room, bounds)) = place else { return };
    visit_props::<TRIGGERS>(
        view,
        room,
        &bounds,
        |_| true,
        |prop, _| {
            if Thing::Prop(prop.id()) != thing {
                found.push(prop.id());
            }
        },
    );
    if found.is_empty() {
        return;
    }
    // Asked last, because it calls every feature and most things touch no trigger.
    if thing.actor().is_some_and(|actor| is_down(view, actor)) {
        found.clear();
    }
    found.sort_unstable();
}

#[inline]
fn triggers_holding(view: &View, thing: Thing) -> impl Iterator<Item = PropId> {
    view.range::<Inside>((thing, PropId::FIRST)..=(thing, PropId::LAST)).map(|((_, prop), _)| prop)
}

impl Ctx<'_> {
    /// Counts an actor as already inside the [passages](crate::Traits::passage) that it touches, so that they do not fire
    /// until it has stepped off and on again.
    pub fn arrive_on_passages(&mut self, actor: ActorId) {
        for prop in triggers_touching(self, actor.into()) {
            if self.prop(prop).is_some_and(|found| found.traits().is_passage) {
                put_inside(self, actor.into(), prop);
            }
        }
    }
}

/// Handles everything that has moved. What moves as a result, through a teleporter say, waits a tick.
pub(crate) fn run_triggers(ctx: &mut Ctx<'_>, mut also: impl FnMut(&mut Ctx<'_>, Thing)) {
    if ctx.store.count::<MovedLate>() > 0 {
        ctx.scratch.moved.extend(ctx.view.iter::<MovedLate>().map(|(thing, _)| thing));
        ctx.remove_range::<MovedLate>(Thing::FIRST..=Thing::LAST);
    }
    ctx.scratch.moved.sort_unstable();
    ctx.scratch.moved.dedup();
    let count = ctx.scratch.moved.len();
    for at in 0..count {
        let thing = ctx.scratch.moved[at];
        let mut now = ShortList::new();
        find_triggers(ctx, thing, &mut now);
        let is_as_before = match ctx.store.count::<Inside>() {
            0 => now.is_empty(),
            _ => triggers_holding(ctx, thing).eq(now.iter().copied()),
        };
        if !is_as_before {
            cross_triggers(ctx, thing, &now);
        }
        also(ctx, thing);
    }
    ctx.scratch.moved.drain(..count);
}

/// Counts what a trigger holds or now covers as having moved, because the trigger has.
pub(super) fn recheck_occupants(ctx: &mut Ctx<'_>, trigger: PropId) {
    let found = ctx.view.prop(trigger).filter(|found| found.placed().activation == Activation::Trigger);
    let Some((room, area)) = found.and_then(|found| Some((found.room()?, found.bounds()))) else { return };
    let view = &ctx.view;
    let moved = &mut ctx.scratch.moved;
    moved.extend(view.occupants(trigger));
    moved.extend(find_actors(view, room, &area).into_iter().map(Thing::Actor));
    moved.extend(find_props::<ANY>(view, room, &area, |prop| prop.placed().moves).into_iter().map(Thing::Prop));
}

pub(crate) fn carry_moves_over(ctx: &mut Ctx<'_>) {
    while let Some(thing) = ctx.scratch.moved.pop() {
        ctx.set(thing, MovedLate);
    }
}

fn put_inside(ctx: &mut Ctx<'_>, thing: Thing, trigger: PropId) {
    ctx.set((thing, trigger), Inside);
    ctx.view.store.set((trigger, thing), Occupant);
}

fn cross_triggers(ctx: &mut Ctx<'_>, thing: Thing, now: &[PropId]) {
    let before: ShortList<PropId> = triggers_holding(ctx, thing).collect();
    for &prop in before.iter().filter(|prop| now.binary_search(prop).is_err()) {
        ctx.begin_chain(Cause::Movement, thing.actor());
        ctx.remove::<Inside>((thing, prop));
        ctx.view.store.remove::<Occupant>((prop, thing));
        ctx.emit(Happening::Exited { prop, thing });
        call_handler(ctx, prop, Call::Leave(thing));
    }
    for &prop in now.iter().filter(|prop| before.binary_search(prop).is_err()) {
        // An earlier trigger may have sent it somewhere else.
        if !triggers_touching(ctx, thing).contains(&prop) || ctx.get::<Inside>((thing, prop)).is_some() {
            continue;
        }
        ctx.begin_chain(Cause::Movement, thing.actor());
        put_inside(ctx, thing, prop);
        ctx.emit(Happening::Entered { prop, thing });
        call_handler(ctx, prop, Call::Enter(thing));
    }
}
