//! Puts things down where there is room, so that nothing is ever inside something solid.
//!
//! A box that is in the way of something is pushed out through each face in turn, nearest result first. It is not put on
//! the far side of a wall or a door that its middle was not in.

use alloc::collections::BTreeSet;

use super::actors::{Actor, actor_box, is_sheltered};
use super::queries::{cast_ray, find_actors};
use super::visit_obstacles;
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// How many places are tried before the box is simply lifted clear.
const MAX_TRIES: usize = 256;
/// A metre up or down counts for so many along the ground, so that nobody is put on a wall that they could stand beside.
const CLIMB_COST: Fx = Fx::int(4);

/// What a box must be clear of, besides the ground.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Avoid {
    Everything,
    AllButBodies,
    Solids,
}

fn counts(view: &View, avoid: Avoid, prop: Option<PropId>) -> bool {
    match (avoid, prop) {
        (Avoid::Everything, _) | (_, None) => true,
        (Avoid::AllButBodies, Some(prop)) => view.prop(prop).is_none_or(|prop| !prop.placed().moves),
        (Avoid::Solids, Some(_)) => false,
    }
}

/// The lowest of the obstacles that a box overlaps, in an order that does not depend on how they are indexed.
fn obstacle_in(view: &View, room: RoomId, bounds: &Bounds, avoid: Avoid) -> Option<Bounds> {
    let mut first = None;
    visit_obstacles(view, room, bounds, |prop, obstacle| {
        if obstacle.overlaps(bounds) && counts(view, avoid, prop) {
            first = first.into_iter().chain([(obstacle.min, obstacle.max)]).min();
        }
    });
    first.map(|(min, max)| Bounds { min, max })
}

/// Whether a box is clear of the ground, of solids, and of all props that block but bodies.
fn is_clear(view: &View, room: RoomId, bounds: &Bounds) -> bool {
    bounds.min.z >= view.content.room(room).floor && obstacle_in(view, room, bounds, Avoid::AllButBodies).is_none()
}

/// Whether the middle of a box is in one of those, so that there is no telling which side of it the box is on.
pub(crate) fn is_buried(view: &View, room: RoomId, bounds: &Bounds) -> bool {
    let middle = bounds.centre();
    !is_clear(view, room, &Bounds { min: middle, max: middle }.grown(Fx::from_bits(1)))
}

/// The least that a box must be moved to be clear. Of two ways that are as short, it takes the one nearer `toward`.
pub(crate) fn way_out(view: &View, room: RoomId, wanted: &Bounds, avoid: Avoid, toward: Vec3) -> Vec3 {
    let ground = view.content.room(room).floor;
    let lift = Vec3 { z: (ground - wanted.min.z).max(Fx::ZERO), ..Vec3::ZERO };
    let start = wanted.shifted(lift);
    match obstacle_in(view, room, &start, avoid) {
        None => lift,
        Some(_) => lift + search(view, room, &start, avoid, toward),
    }
}

#[cold]
fn search(view: &View, room: RoomId, start: &Bounds, avoid: Avoid, toward: Vec3) -> Vec3 {
    let ground = view.content.room(room).floor;
    let middle = start.centre();
    let is_walled_off = |offset: Vec3| {
        let is_fixed = |prop, it: &Bounds| it.nearest(middle) != middle && counts(view, Avoid::AllButBodies, prop);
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
        for axis in Axis::ALL {
            for push in [obstacle.min[axis] - here.max[axis], obstacle.max[axis] - here.min[axis]] {
                let mut next = offset;
                next[axis] += push;
                if start.min.z + next.z >= ground && seen.insert(next) {
                    open.insert(rank(next));
                }
            }
        }
    }
    // Deep in a wall that is made of many boxes, every way out is through another.
    if let Some(offset) = beyond_a_wall.filter(|_| is_buried(view, room, start)) {
        return offset;
    }
    // Rooms have no ceiling, so there is always room on top.
    let mut offset = Vec3::ZERO;
    while let Some(obstacle) = obstacle_in(view, room, &start.shifted(offset), avoid) {
        let lift = obstacle.max.z - start.min.z;
        if core::mem::replace(&mut offset.z, lift) == lift {
            break;
        }
    }
    offset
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
