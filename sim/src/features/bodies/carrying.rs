//! Moves a prop that blocks, with what stands on it, and pushes what is in its way. It stops short of crushing anything.
//!
//! The move is made along x, then y, then z. The prop itself passes through solids and doors. The dead and the absent ride
//! it. Neither they nor a held body ever hold it up.

use smallvec::SmallVec;

use super::motion::{gather_for_body, shift_body};
use crate::kernel::data::{PlayerId, PropId, RoomId, Thing};
use crate::kernel::kinds::locate_present;
use crate::kernel::lifecycle::LastPlace;
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::space::{
    ANY, Actor, FOOTING, Obstacles, Surroundings, actor_box, area_of_move, find_actors, find_props, gather, is_down,
    is_sheltered, step_actor,
};
use crate::kernel::tick::{Ctx, View};

/// Something that is moved.
#[derive(Clone, Copy)]
pub(super) struct Load {
    thing: Thing,
    bounds: Bounds,
    sort: Sort,
    /// How far the pusher goes before this has to.
    slack: Fx,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// The prop that does the pushing.
    Pusher,
    Actor,
    Body,
    /// A held body: it must stay out of walls, but is in nothing's way.
    Held,
    Dead,
    /// A pile or another spawned prop, which only rides.
    Trinket,
}

type Loads = SmallVec<[Load; 16]>;

/// What can be moved, and touches an area: actors and then props, each in order of id.
fn find_loose(view: &View, room: RoomId, area: &Bounds) -> Loads {
    let mut found = Loads::new();
    for actor in find_actors(view, room, area).into_iter().filter(|&actor| !is_sheltered(view, actor)) {
        let sort = if is_down(view, actor) { Sort::Dead } else { Sort::Actor };
        let load = |(_, bounds)| Load { thing: actor.into(), bounds, sort, slack: Fx::ZERO };
        found.extend(view.actor_bounds(actor).map(load));
    }
    for prop in find_props::<ANY>(view, room, area, |_| true).into_iter().filter_map(|prop| view.prop(prop)) {
        let sort = match (prop.placed().is_body, prop.blocks()) {
            (true, true) => Sort::Body,
            (true, false) => Sort::Held,
            (false, false) if prop.id().index().is_none() && !prop.placed().moves => Sort::Trinket,
            _ => continue,
        };
        found.push(Load { thing: prop.id().into(), bounds: prop.bounds(), sort, slack: Fx::ZERO });
    }
    found
}

/// What stands on a prop, and what stands on that. One that has its middle over something else stays with that.
pub(super) fn find_riders(view: &View, room: RoomId, prop: PropId, bounds: &Bounds) -> Loads {
    let mut riders = Loads::new();
    let mut support = Some((prop, *bounds));
    let mut next = 0;
    while let Some((prop, under)) = support.take() {
        let top = Bounds { min: Vec3 { z: under.max.z, ..under.min }, max: under.max + Vec3::up(FOOTING) };
        for load in find_loose(view, room, &top) {
            let feet = load.bounds.base();
            let stands =
                (top.min.z..=top.max.z).contains(&feet.z) && load.sort != Sort::Held && load.thing != prop.into();
            let has_no_other = || {
                let mut found = Obstacles::new();
                gather(&mut found, view, room, &load.bounds, &load.bounds.swept(Vec3::up(-FOOTING)), Some(prop));
                load.bounds.overlaps_in_plan(&top)
                    && !Surroundings::new(&found, view, room, Fx::ZERO).holds_up(&load.bounds)
            };
            if stands && (top.nearest(feet) == feet || has_no_other()) && riders.iter().all(|it| it.thing != load.thing)
            {
                riders.push(load);
            }
        }
        while let Some(rider) = riders.get(next).filter(|_| support.is_none()) {
            support = rider.thing.prop().filter(|_| rider.sort == Sort::Body).map(|body| (body, rider.bounds));
            next += 1;
        }
    }
    riders
}

fn shift(ctx: &mut Ctx<'_>, room: RoomId, load: &Load, motion: Vec3) {
    match load.thing {
        Thing::Actor(actor) => {
            let Some(&old) = ctx.actor(actor) else { return };
            step_actor(ctx, actor, &old, Actor { position: old.position + motion, ..old });
        }
        Thing::Prop(prop) => {
            let Some(located) = locate_present(ctx, prop) else { return };
            shift_body(ctx, prop, room, located.at, motion);
            ctx.push(prop, Vec3::ZERO);
        }
    }
}

/// Takes riders as far along a move as each has room for, the foremost first.
pub(super) fn carry(ctx: &mut Ctx<'_>, room: RoomId, riders: &mut Loads, motion: Vec3) {
    let way = motion.normalised();
    riders.sort_unstable_by_key(|rider| (-rider.bounds.base().dot(way), rider.thing));
    for rider in riders.iter() {
        let mut found = Obstacles::new();
        let bounds = match rider.thing {
            Thing::Actor(actor) => ctx.actor(actor).map(|state| actor_box(ctx, actor, state)),
            Thing::Prop(prop) => ctx.prop(prop).map(|prop| prop.bounds()),
        };
        let Some(bounds) = bounds else { continue };
        let area = area_of_move(ctx, room, &bounds, motion, Fx::ZERO);
        match rider.thing.prop() {
            Some(prop) => gather_for_body(&mut found, ctx, prop, room, &bounds, &area, rider.sort == Sort::Body),
            None => gather(&mut found, ctx, room, &bounds, &area, None),
        }
        let allowed = Surroundings::new(&found, ctx, room, Fx::ZERO).slide(&bounds, motion);
        drop(found);
        shift(ctx, room, rider, allowed);
    }
}

/// How far a prop can go along an axis, and all that it would push.
fn plan_push(view: &View, room: RoomId, pusher: Load, axis: Axis, wanted: Fx) -> (Fx, Loads) {
    let sign = if wanted < Fx::ZERO { -Fx::ONE } else { Fx::ONE };
    let back = |bounds: &Bounds| if wanted < Fx::ZERO { -bounds.max[axis] } else { bounds.min[axis] };
    let front = |bounds: &Bounds| if wanted < Fx::ZERO { -bounds.min[axis] } else { bounds.max[axis] };
    let mut allowed = wanted.abs();
    let mut waiting = Loads::new();
    let mut pushed = Loads::new();
    waiting.push(pusher);
    // Only what is further back can push a thing, so the hindmost has heard from all that will.
    while let Some(at) = (0..waiting.len()).min_by_key(|&at| (back(&waiting[at].bounds), waiting[at].thing)) {
        let load = waiting.swap_remove(at);
        let reach = (allowed - load.slack).max(Fx::ZERO);
        let area = load.bounds.swept(axis.vector(reach * sign));
        if load.sort != Sort::Pusher {
            let mut found = Obstacles::new();
            gather(&mut found, view, room, &load.bounds, &area, pusher.thing.prop());
            found.retain(|obstacle| !obstacle.is_body());
            let free = Surroundings::new(&found, view, room, Fx::ZERO).clip(&load.bounds, axis, reach * sign);
            if matches!(load.sort, Sort::Dead | Sort::Held) {
                // Moving the pusher then puts them down clear of it.
                pushed.push(Load { slack: load.slack + reach - free.abs(), ..load });
                continue;
            }
            allowed = allowed.min(load.slack + free.abs());
            pushed.push(load);
        }
        for other in find_loose(view, room, &area) {
            let pushes = match (load.sort, other.sort) {
                (_, Sort::Trinket) => false,
                (Sort::Pusher, _) | (Sort::Body, Sort::Actor) | (Sort::Body | Sort::Actor, Sort::Body) => true,
                _ => false,
            };
            let gap = back(&other.bounds) - front(&load.bounds);
            if pushes
                && gap >= Fx::ZERO
                && other.bounds.overlaps(&area)
                && pushed.iter().all(|it| it.thing != other.thing)
            {
                match waiting.iter_mut().find(|known| known.thing == other.thing) {
                    Some(known) => known.slack = known.slack.min(load.slack + gap),
                    None => waiting.push(Load { slack: load.slack + gap, ..other }),
                }
            }
        }
    }
    (allowed * sign, pushed)
}

fn as_pusher(ctx: &Ctx<'_>, prop: PropId) -> Option<(RoomId, Vec3, Load)> {
    let located = locate_present(ctx, prop).filter(|it| it.placed.moves || prop.index().is_none())?;
    let load = Load { thing: prop.into(), bounds: located.bounds(), sort: Sort::Pusher, slack: Fx::ZERO };
    Some((located.room, located.at, load))
}

/// Says how far it went.
fn move_along(ctx: &mut Ctx<'_>, prop: PropId, axis: Axis, wanted: Fx) -> Option<Fx> {
    let (room, position, pusher) = as_pusher(ctx, prop)?;
    let (allowed, pushed) = plan_push(ctx, room, pusher, axis, wanted);
    let mut riders = find_riders(ctx, room, prop, &pusher.bounds);
    for load in pushed.iter().filter(|load| load.slack < allowed.abs()) {
        let way = allowed.abs() - load.slack;
        shift(ctx, room, load, axis.vector(if allowed < Fx::ZERO { -way } else { way }));
        riders.retain(|rider| rider.thing != load.thing);
    }
    let motion = axis.vector(allowed);
    carry_the_absent(ctx, room, prop, &pusher.bounds, motion);
    ctx.move_prop(prop, room, position + motion);
    carry(ctx, room, &mut riders, motion);
    Some(allowed)
}

/// Moves the places that players will come back to, if a prop that is about to move is the first thing under them.
fn carry_the_absent(ctx: &mut Ctx<'_>, room: RoomId, prop: PropId, deck: &Bounds, motion: Vec3) {
    let carried = |(player, &LastPlace(state)): (PlayerId, &LastPlace)| {
        let bounds = actor_box(ctx, player.into(), &state);
        let height = bounds.min.z - deck.max.z;
        if state.room != room || height < Fx::ZERO || !bounds.overlaps_in_plan(deck) {
            return None;
        }
        let area = area_of_move(ctx, room, &bounds, motion, Fx::ZERO).swept(Vec3::up(-height));
        let mut found = Obstacles::new();
        gather(&mut found, ctx, room, &bounds, &area, Some(prop));
        found.retain(|obstacle| !obstacle.is_body());
        let around = Surroundings::new(&found, ctx, room, Fx::ZERO);
        let is_over_it = around.clip(&bounds, Axis::Z, -height) == -height;
        is_over_it.then(|| (player, Actor { position: state.position + around.slide(&bounds, motion), ..state }))
    };
    let places: SmallVec<[_; 4]> = ctx.iter::<LastPlace>().filter_map(carried).collect();
    for (player, state) in places {
        ctx.set(player, LastPlace(state));
    }
}

impl Ctx<'_> {
    /// Moves a [kinematic](crate::Traits::kinematic) prop as a platform moves, and says how far it went. It carries what
    /// stands on it, and pushes actors and bodies out of its way. It stops where one of those has no more room.
    pub fn move_and_carry(&mut self, prop: PropId, motion: Vec3) -> Vec3 {
        let Some((room, _, pusher)) = as_pusher(self, prop) else { return Vec3::ZERO };
        let axes = || Axis::ALL.into_iter().filter(|&axis| motion[axis] != Fx::ZERO);
        // It keeps to its line, by not going on along one axis while it is stopped along another.
        if axes().any(|axis| plan_push(self, room, pusher, axis, motion[axis]).0 == Fx::ZERO) {
            return Vec3::ZERO;
        }
        axes().map(|axis| axis.vector(move_along(self, prop, axis, motion[axis]).unwrap_or_default())).sum()
    }
}
