//! Which triggers each thing is in. Only what moved this tick, or had a trigger move onto or off it, is looked at, in
//! order of id.
//!
//! A thing leaves its old triggers in order of id, and then enters new ones in the order that it met them, each in a chain
//! of its own. It is inside a trigger that it passed right through until the next tick, so the signals that follow find it
//! there.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::ops::Range;

use serde::{Deserialize, Serialize};

use super::index::TRIGGERS;
use super::paths::{LateLeg, add_triggers_along, is_far_from_triggers};
use super::queries::find_actors;
use super::{ANY, ShortList, actor_box, find_props, is_down, visit_props};
use crate::kernel::content::Activation;
use crate::kernel::data::RoomId;
use crate::kernel::data::{ActorId, PropId, Thing};
use crate::kernel::kinds::call_handler;
use crate::kernel::messages::{Cause, Happening};
use crate::kernel::num::{Bounds, Fx, Vec3};
use crate::kernel::store::Table;
use crate::kernel::tick::Leg;
use crate::kernel::tick::{Call, Ctx, View};
use crate::kernel::versions::Quirk;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Inside;

impl Table for Inside {
    const NAME: &str = "inside";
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
    type Key = Thing;
}

impl View {
    /// What is inside a trigger, in order of id.
    pub fn occupants(&self, trigger: PropId) -> impl Iterator<Item = Thing> {
        self.range::<Occupant>((trigger, Thing::FIRST)..=(trigger, Thing::LAST)).map(|((_, thing), _)| thing)
    }
}

/// The room, position and box of something that can set triggers off.
#[inline(always)]
fn place_of(view: &View, thing: Thing) -> Option<(RoomId, Vec3, Bounds)> {
    match thing {
        Thing::Actor(actor) => view.actor(actor).map(|it| (it.room, it.position, actor_box(view, actor, it))),
        Thing::Prop(prop) => {
            let body = view.prop(prop).filter(|body| body.placed().is_body)?;
            Some((body.room()?, body.position(), body.bounds()))
        }
    }
}

fn triggers_touching(view: &View, thing: Thing) -> ShortList<PropId> {
    let mut found = ShortList::new();
    find_triggers(view, thing, None, &mut found);
    found
}

/// Whether [`triggers_touching`] would list one that it has listed before.
fn touches_trigger(view: &View, thing: Thing, trigger: PropId) -> bool {
    let Some(((room, _, bounds), trigger)) = place_of(view, thing).zip(view.prop(trigger)) else { return false };
    trigger.room() == Some(room)
        && trigger.bounds().touches(&bounds)
        && !thing.actor().is_some_and(|actor| is_down(view, actor))
}

/// Fills an empty list with the triggers that a thing touches, in order of id. Says whether it may have passed others on
/// its `last` leg.
#[inline(always)]
fn find_triggers(view: &View, thing: Thing, last: Option<&Leg>, found: &mut ShortList<PropId>) -> bool {
    let Some((room, position, bounds)) = place_of(view, thing) else { return false };
    let mut may_have_passed = false;
    let area = match last {
        Some(leg) if leg.to == position && leg.room == room && leg.height.is_none() => bounds.swept(leg.from - leg.to),
        _ => {
            may_have_passed = last.is_some();
            bounds
        }
    };
    visit_props::<TRIGGERS>(
        view,
        room,
        &area,
        |_| true,
        |prop, trigger| {
            if !trigger.touches(&bounds) {
                may_have_passed = true;
            } else if Thing::Prop(prop.id()) != thing {
                found.push(prop.id());
            }
        },
    );
    if !found.is_empty() {
        // Asked last, because it calls every feature and most things touch no trigger.
        if thing.actor().is_some_and(|actor| is_down(view, actor)) {
            found.clear();
        }
        found.sort_unstable();
    }
    may_have_passed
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
        take_up_late_moves(ctx);
    }
    sort_moves(ctx);
    let count = ctx.scratch.moved.len();
    // Nothing before this one is inside a trigger, among those that are yet to be looked at.
    let everything = |ctx: &Ctx<'_>| (ctx.store.count::<Inside>() > 0).then_some(Thing::FIRST);
    let mut first_held = everything(ctx);
    let mut next = 0;
    while next < count {
        let first = next;
        let (thing, leg) = ctx.scratch.moved[first];
        let mut has_more_legs = false;
        next += 1;
        while next < count && ctx.scratch.moved[next].0 == thing {
            has_more_legs |= ctx.scratch.moved[next].1 != u32::MAX;
            next += 1;
        }
        let mut now = ShortList::new();
        let leg = ctx.scratch.legs.get(leg as usize);
        // Unless a trigger has just moved something, a thing's only leg ends where it is.
        let only_leg = leg.filter(|_| next == first + 1 && ctx.scratch.moved.len() == count);
        let may_have_passed =
            !only_leg.is_some_and(|leg| is_far_from_triggers(ctx, leg)) && find_triggers(ctx, thing, leg, &mut now);
        if first_held.is_some_and(|held| held <= thing) {
            let rest = (thing, PropId::FIRST)..=(Thing::LAST, PropId::LAST);
            first_held = ctx.range::<Inside>(rest).next().map(|((held, _), _)| held);
        }
        let is_as_before = if first_held == Some(thing) {
            triggers_holding(ctx, thing).eq(now.iter().copied())
        } else {
            now.is_empty()
        };
        let events = ctx.scratch.events.len();
        if !is_as_before || may_have_passed || has_more_legs {
            cross_triggers(ctx, thing, &now, first..next);
        }
        also(ctx, thing);
        // A handler can put anything inside a trigger, and none runs without an event.
        if ctx.scratch.events.len() != events {
            first_held = everything(ctx);
        }
    }
    ctx.scratch.moved.drain(..count);
}

/// The room that [`sort_moves`] needs.
#[derive(Default)]
struct Buckets {
    ends: Vec<u32>,
    sorted: Vec<(Thing, u32)>,
}

/// The ids of the game's actors are rolls, so their top bits deal a crowd out almost in order.
#[inline]
fn sort_moves(ctx: &mut Ctx<'_>) {
    const FEW: usize = 32;
    if ctx.scratch.moved.len() > FEW {
        let mut buckets = ctx.scratch.spares.take::<Buckets>();
        deal_out(&mut ctx.scratch.moved, &mut buckets);
        ctx.scratch.spares.give_back(buckets);
    } else {
        ctx.scratch.moved.sort_unstable();
    }
}

#[inline(never)]
fn deal_out(moved: &mut [(Thing, u32)], Buckets { ends, sorted }: &mut Buckets) {
    let bits = moved.len().ilog2() + 1;
    let bucket_of = |thing: Thing| match thing {
        Thing::Actor(ActorId::Player(_)) => 0,
        Thing::Actor(ActorId::Npc(number)) => (number >> (u64::BITS - bits)) as usize,
        Thing::Prop(_) => (1 << bits) - 1,
    };
    ends.clear();
    ends.resize(1 << bits, 0);
    for &(thing, _) in moved.iter() {
        ends[bucket_of(thing)] += 1;
    }
    let mut total = 0;
    for end in ends.iter_mut() {
        total += core::mem::replace(end, total);
    }
    sorted.clear();
    sorted.extend_from_slice(moved);
    for &entry in sorted.iter() {
        let end = &mut ends[bucket_of(entry.0)];
        moved[*end as usize] = entry;
        *end += 1;
    }
    for bucket in moved.chunk_by_mut(|a, b| bucket_of(a.0) == bucket_of(b.0)).filter(|bucket| bucket.len() > 1) {
        bucket.sort_unstable();
    }
}

/// The late legs came first, so they go before this tick's.
#[inline(never)]
fn take_up_late_moves(ctx: &mut Ctx<'_>) {
    let Ctx { view, scratch, .. } = ctx;
    let late = view.store.count::<LateLeg>() as u32;
    if late > 0 {
        for (_, leg) in &mut scratch.moved {
            *leg = leg.saturating_add(late);
        }
        scratch.legs.splice(..0, view.iter::<LateLeg>().map(|(_, late)| late.0));
        scratch.moved.extend(view.iter::<LateLeg>().zip(0..).map(|((_, late), leg)| (late.0.thing, leg)));
    }
    for (thing, _) in view.iter::<MovedLate>() {
        scratch.note_moved(thing);
    }
    ctx.remove_range::<LateLeg>(0..=u32::MAX);
    ctx.remove_range::<MovedLate>(Thing::FIRST..=Thing::LAST);
}

/// Counts what a trigger holds or now covers as having moved, because the trigger has.
pub(crate) fn recheck_occupants(ctx: &mut Ctx<'_>, trigger: PropId) {
    let found = ctx.view.prop(trigger).filter(|found| found.placed().activation == Activation::Trigger);
    let Some((room, area)) = found.and_then(|found| Some((found.room()?, found.bounds()))) else { return };
    let Ctx { view, scratch, .. } = ctx;
    let touching = if view.has_quirk(Quirk::TriggersSeeOnlyEnds) { area } else { area.grown(Fx::from_bits(1)) };
    let actors = find_actors(view, room, &touching).into_iter().map(Thing::Actor);
    let bodies = find_props::<ANY>(view, room, &area, |prop| prop.placed().is_body).into_iter().map(Thing::Prop);
    for thing in view.occupants(trigger).chain(actors).chain(bodies) {
        scratch.note_moved(thing);
    }
}

#[inline]
pub(crate) fn carry_moves_over(ctx: &mut Ctx<'_>) {
    while let Some((thing, leg)) = ctx.scratch.moved.pop() {
        ctx.set(thing, MovedLate);
        if let Some(&late) = ctx.scratch.legs.get(leg as usize).filter(|_| !ctx.has_quirk(Quirk::TriggersSeeOnlyEnds)) {
            ctx.set(leg, LateLeg(late));
        }
    }
    ctx.scratch.legs.clear();
}

/// The triggers that anything is inside.
pub(crate) fn occupied_triggers(view: &View) -> impl Iterator<Item = PropId> {
    view.iter::<Occupant>().map(|((trigger, _), _)| trigger)
}

/// Counts as having moved whatever an edit has put a trigger under, or taken one from. A new passage sends nobody away.
pub(crate) fn note_crossings_of_edit(ctx: &mut Ctx<'_>) {
    let mut things: BTreeSet<Thing> = ctx.iter::<Inside>().map(|((thing, _), _)| thing).collect();
    things.extend(ctx.actors().map(|(actor, _)| Thing::Actor(actor)));
    things.extend(ctx.props().filter(|prop| prop.placed().is_body).map(|prop| Thing::Prop(prop.id())));
    for thing in things {
        if let Some(actor) = thing.actor().filter(|_| ctx.get::<MovedLate>(thing).is_none()) {
            ctx.arrive_on_passages(actor);
        }
        if !triggers_holding(ctx, thing).eq(triggers_touching(ctx, thing)) {
            ctx.scratch.note_moved(thing);
        }
    }
}

fn put_inside(ctx: &mut Ctx<'_>, thing: Thing, trigger: PropId) {
    ctx.set((thing, trigger), Inside);
    ctx.view.store.set((trigger, thing), Occupant);
}

/// The triggers that a thing met on the legs among some of the tick's moves.
fn triggers_met(ctx: &Ctx<'_>, thing: Thing, moves: Range<usize>) -> ShortList<PropId> {
    let mut met = ShortList::new();
    let is_in_play = !thing.actor().is_some_and(|actor| is_down(ctx, actor));
    if let Some((.., bounds)) =
        place_of(ctx, thing).filter(|_| is_in_play && !ctx.has_quirk(Quirk::TriggersSeeOnlyEnds))
    {
        for leg in ctx.scratch.moved[moves].iter().filter_map(|&(_, leg)| ctx.scratch.legs.get(leg as usize)) {
            add_triggers_along(ctx, leg, bounds.max - bounds.min, &mut met);
        }
    }
    met
}

#[inline(never)]
fn cross_triggers(ctx: &mut Ctx<'_>, thing: Thing, now: &[PropId], moves: Range<usize>) {
    let place = place_of(ctx, thing);
    let met = triggers_met(ctx, thing, moves);
    let before: ShortList<PropId> = triggers_holding(ctx, thing).collect();
    for &prop in before.iter().filter(|prop| now.binary_search(prop).is_err()) {
        ctx.begin_chain(Cause::Movement, thing.actor());
        ctx.remove::<Inside>((thing, prop));
        ctx.view.store.remove::<Occupant>((prop, thing));
        ctx.emit(Happening::Exited { prop, thing });
        call_handler(ctx, prop, Call::Leave(thing));
    }
    let mut met_in_order = met.clone();
    met_in_order.sort_unstable();
    let entered = met.iter().chain(now.iter().filter(|prop| met_in_order.binary_search(prop).is_err()));
    for &prop in entered.filter(|prop| before.binary_search(prop).is_err()) {
        // An earlier trigger may have sent it somewhere else.
        let is_on_it = touches_trigger(ctx, thing, prop);
        let has_passed_it = now.binary_search(&prop).is_err() && place_of(ctx, thing) == place;
        if !(is_on_it || has_passed_it) || ctx.get::<Inside>((thing, prop)).is_some() {
            continue;
        }
        if !is_on_it {
            ctx.scratch.note_moved(thing);
        }
        ctx.begin_chain(Cause::Movement, thing.actor());
        put_inside(ctx, thing, prop);
        ctx.emit(Happening::Entered { prop, thing });
        call_handler(ctx, prop, Call::Enter(thing));
    }
}
