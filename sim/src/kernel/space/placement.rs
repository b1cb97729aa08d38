//! Puts things down where there is room, so that nothing is ever inside something solid.
//!
//! A box that is in the way of something is pushed out through each face in turn, nearest result first. It is not put on
//! the far side of a wall or a door that its middle was not in.

use alloc::collections::BTreeSet;

use super::actors::{Actor, actor_box, is_sheltered};
use super::queries::find_actors;
use super::{Obstacle, cast_ray, visit_obstacles};
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::num::{Axis, Bounds, Fx, SKIN, Vec3};
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// How many places are tried before the box is simply lifted clear.
const MAX_TRIES: usize = 256;
/// A metre up or down counts for so many along the ground, so that nobody is put on a wall that they could stand beside.
const CLIMB_COST: Fx = Fx::int(4);

/// What a box must be clear of, besides the ground and the ceiling.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Avoid {
    Everything,
    AllButBodies,
    Solids,
}

fn counts(avoid: Avoid, obstacle: &Obstacle<'_>) -> bool {
    match avoid {
        Avoid::Everything => true,
        Avoid::AllButBodies => !obstacle.is_body(),
        Avoid::Solids => obstacle.prop().is_none(),
    }
}

/// The lowest of the obstacles that a box overlaps, in an order that does not depend on how they are indexed.
fn obstacle_in<'v>(view: &'v View, room: RoomId, bounds: &Bounds, avoid: Avoid) -> Option<Obstacle<'v>> {
    let mut first = None;
    visit_obstacles(view, room, bounds, |obstacle| {
        if obstacle.overlaps(bounds) && counts(avoid, &obstacle) {
            first = first.into_iter().chain([obstacle]).min_by_key(|it| (it.bounds.min, it.bounds.max, it.rank()));
        }
    });
    first
}

/// Whether a box is clear of the ground, the ceiling, solids, and all props that block but bodies.
fn is_clear(view: &View, room: RoomId, bounds: &Bounds) -> bool {
    let def = view.content.room(room);
    bounds.min.z >= def.floor
        && bounds.max.z <= def.roof()
        && obstacle_in(view, room, bounds, Avoid::AllButBodies).is_none()
}

/// Whether the middle of a box is in one of those, so that there is no telling which side of it the box is on.
pub(crate) fn is_buried(view: &View, room: RoomId, bounds: &Bounds) -> bool {
    let middle = bounds.centre();
    !is_clear(view, room, &Bounds { min: middle, max: middle }.grown(Fx::from_bits(1)))
}

/// The least that a box must be moved to be clear. Of two ways that are as short, it takes the one nearer `toward`.
pub(crate) fn way_out(view: &View, room: RoomId, wanted: &Bounds, avoid: Avoid, toward: Vec3) -> Vec3 {
    let def = view.content.room(room);
    let mut lift = Vec3::up((def.roof() - wanted.max.z).min(Fx::ZERO).max(def.floor - wanted.min.z));
    let Some(obstacle) = obstacle_in(view, room, &wanted.shifted(lift), avoid) else { return lift };
    // A point on a slope is under the height at which a box rests there.
    let on_top = obstacle.top_under(wanted) - wanted.min.z;
    let size = wanted.max - wanted.min;
    if obstacle.incline().is_some() && on_top <= size.x.max(size.y) && wanted.max.z + on_top <= def.roof() {
        lift.z = on_top;
    }
    lift + search(view, room, &wanted.shifted(lift), avoid, toward)
}

/// The moves that take a box just out of an obstacle, through each of its faces.
fn ways_through_faces(obstacle: &Obstacle<'_>, here: &Bounds) -> impl Iterator<Item = Vec3> {
    let Bounds { min, max } = obstacle.bounds;
    let square =
        Axis::ALL.map(|axis| [min[axis] - here.max[axis], max[axis] - here.min[axis]].map(|it| axis.vector(it)));
    let oblique = obstacle.planes().iter().map(|face| match obstacle.incline() {
        Some(_) => Vec3::up(obstacle.top_under(here) - here.min.z),
        None => face.normal * (SKIN - face.gap(here)),
    });
    square.into_iter().flatten().chain(oblique)
}

#[cold]
fn search(view: &View, room: RoomId, start: &Bounds, avoid: Avoid, toward: Vec3) -> Vec3 {
    let def = view.content.room(room);
    let headroom = (def.roof() - start.max.z).max(Fx::ZERO);
    let middle = start.centre();
    let is_walled_off = |offset: Vec3| {
        let is_fixed = |it: &Obstacle<'_>| !it.holds(middle) && !it.is_body();
        cast_ray(view, room, middle, middle + offset, is_fixed).is_some()
    };
    let rank = |offset: Vec3| {
        let cost = Vec3 { z: offset.z * CLIMB_COST, ..offset }.length();
        (cost, (start.base() + offset - toward).length(), offset)
    };
    let (mut open, mut seen) = (BTreeSet::new(), BTreeSet::new());
    open.insert(rank(Vec3::ZERO));
    seen.insert(Vec3::ZERO);
    let mut beyond_a_wall = None;
    for _ in 0..MAX_TRIES {
        let Some((.., offset)) = open.pop_first() else { break };
        let here = start.shifted(offset);
        let Some(obstacle) = obstacle_in(view, room, &here, avoid) else {
            if is_walled_off(offset) {
                beyond_a_wall.get_or_insert(offset);
                continue;
            }
            return offset;
        };
        for next in ways_through_faces(&obstacle, &here).map(|push| offset + push) {
            if start.min.z + next.z >= def.floor && next.z <= headroom && seen.insert(next) {
                open.insert(rank(next));
            }
        }
    }
    // Deep in a wall that is made of many boxes, every way out is through another.
    if let Some(offset) = beyond_a_wall.filter(|_| is_buried(view, room, start)) {
        return offset;
    }
    // There is always room on top, or under a ceiling far enough to the east.
    let beyond_all = |axis: Axis| {
        let mut offset = Fx::ZERO;
        while let Some(obstacle) = obstacle_in(view, room, &start.shifted(axis.vector(offset)), avoid) {
            let further = obstacle.bounds.max[axis] - start.min[axis];
            if core::mem::replace(&mut offset, further) == further {
                break;
            }
        }
        axis.vector(offset)
    };
    Some(beyond_all(Axis::Z)).filter(|lift| lift.z <= headroom).or(beyond_a_wall).unwrap_or_else(|| beyond_all(Axis::X))
}

/// An actor's state, moved as little as it takes to be clear of everything.
pub(crate) fn put_down(view: &View, actor: ActorId, state: Actor) -> Actor {
    if view.has_quirk(Quirk::PlacesAreNotChecked) {
        return state;
    }
    let toward = view.actor(actor).filter(|old| old.room == state.room).map_or(state.position, |old| old.position);
    let offset = way_out(view, state.room, &actor_box(view, actor, &state), Avoid::Everything, toward);
    Actor { position: state.position + offset, ..state }
}

/// Whether an actor is inside something that it has no business being in. A body may lie on one.
pub(crate) fn is_stuck(view: &View, actor: ActorId, state: &Actor) -> bool {
    !is_clear(view, state.room, &actor_box(view, actor, state)) && !is_sheltered(view, actor)
}

/// Moves actors out of a prop that has come to block where they stand.
pub(super) fn move_actors_out_of(ctx: &mut Ctx<'_>, prop: PropId) {
    let Some((room, bounds)) = ctx.prop(prop).and_then(|found| Some((found.room()?, found.bounds()))) else { return };
    for actor in find_actors(ctx, room, &bounds) {
        if let Some(&state) = ctx.actor(actor).filter(|_| !is_sheltered(ctx, actor)) {
            ctx.teleport(actor, state);
        }
    }
}
