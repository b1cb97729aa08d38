//! Rays and swept boxes: what is met along a line, nearest first.

use alloc::vec::Vec;
use core::fmt;

use super::obstacles::{Obstacle, Sort, visit_solids};
use super::queries::find_actors;
use super::{ANY, is_down, is_sheltered, visit_obstacles, visit_props};
use crate::kernel::content::Activation;
use crate::kernel::data::{ActorId, PropId, RoomId, Thing};
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::tick::View;
use crate::kernel::versions::Quirk;

/// Where a ray or a box met something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// How far along the way, from 0 to 1.
    pub fraction: Fx,
    /// Where the ray ends, or the middle of the box's underside is then.
    pub point: Vec3,
    /// The direction that the face looks in. Zero if the way begins inside.
    pub normal: Vec3,
    /// The prop, if it met one.
    pub prop: Option<PropId>,
    /// The actor, if it met one.
    pub actor: Option<ActorId>,
}

impl Hit {
    pub(super) fn new(fraction: Fx, point: Vec3, normal: Vec3, thing: Option<Thing>) -> Self {
        Self { fraction, point, normal, prop: thing.and_then(Thing::prop), actor: thing.and_then(Thing::actor) }
    }

    /// What it met, or `None` for a solid, the ground or the ceiling.
    pub fn thing(&self) -> Option<Thing> {
        self.prop.map(Thing::Prop).or(self.actor.map(Thing::Actor))
    }
}

/// A ray or a moving box, and what it can hit. By default that is all but triggers.
///
/// ```
/// # use tickwire_sim::*;
/// # let world = World::with_seats(Rules::standard().compile(&Level::new("range"))?, 7, 2);
/// let (room, eye) = (RoomId::default(), world.eye(PlayerId(0)).unwrap());
/// let mut shot = Sweep::ray(room, eye, eye + Vec3::flat(Fx::int(50), Fx::ZERO));
/// shot.filter = &|thing| thing != Thing::Actor(PlayerId(0).into());
/// assert_eq!(world.first_hit(&shot).unwrap().actor, Some(PlayerId(1).into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy)]
#[non_exhaustive]
#[doc(alias("RayCast", "ShapeCast", "QueryFilter"))]
pub struct Sweep<'a> {
    room: RoomId,
    bounds: Bounds,
    motion: Vec3,
    /// Solids, the ground, the ceiling, and props that block but are no bodies.
    pub walls: bool,
    /// It passes through the solids that it begins inside.
    pub(crate) leaves_solids: bool,
    /// Bodies, held or not.
    pub bodies: bool,
    /// Actors who are neither dead nor hidden.
    pub actors: bool,
    /// The boxes of triggers.
    pub triggers: bool,
    /// Whether an actor or a prop of those sorts counts.
    pub filter: &'a dyn Fn(Thing) -> bool,
}

impl fmt::Debug for Sweep<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sweep").field("bounds", &self.bounds).field("motion", &self.motion).finish_non_exhaustive()
    }
}

impl Sweep<'_> {
    /// A line between two points.
    pub fn ray(room: RoomId, from: Vec3, to: Vec3) -> Self {
        Self::of_box(room, Bounds { min: from, max: from }, to - from)
    }

    /// A box that moves in a straight line.
    pub fn of_box(room: RoomId, bounds: Bounds, motion: Vec3) -> Self {
        Self {
            room,
            bounds,
            motion,
            walls: true,
            leaves_solids: false,
            bodies: true,
            actors: true,
            triggers: false,
            filter: &|_| true,
        }
    }
}

fn order(hit: &Hit) -> impl Ord + use<> {
    (hit.fraction, hit.actor, hit.prop, hit.normal)
}

impl View {
    /// All that a sweep meets, nearest first. Of those met together, solids come first, then props and then actors, each
    /// in order of id.
    pub fn hits(&self, sweep: &Sweep<'_>) -> Vec<Hit> {
        let mut hits = Vec::new();
        visit_hits(self, sweep, &mut |hit| hits.push(hit));
        crate::kernel::data::sort_by_key(&mut hits, order);
        hits
    }

    /// The first of [`hits`](Self::hits).
    pub fn first_hit(&self, sweep: &Sweep<'_>) -> Option<Hit> {
        let mut first = None::<Hit>;
        visit_hits(self, sweep, &mut |hit| first = first.into_iter().chain([hit]).min_by_key(order));
        first
    }

    /// The first solid or blocking prop on a line: what would hide one point from another. Of two met together, a solid
    /// wins, then the lower id.
    pub fn ray(&self, room: RoomId, from: Vec3, to: Vec3) -> Option<Hit> {
        let (fraction, obstacle) = cast_ray(self, room, from, to, |_| true)?;
        let face = obstacle.contact(&thickened(Bounds { min: from, max: from }, to - from), to - from, Fx::ZERO);
        Some(Hit::new(fraction, from.lerp(to, fraction), face.map_or(Vec3::ZERO, |it| it.normal), obstacle.thing()))
    }
}

/// A box with no thickness could run down the seam between two solids, so it is given a hair.
fn thickened(mut bounds: Bounds, motion: Vec3) -> Bounds {
    for axis in Axis::ALL {
        if motion[axis] == Fx::ZERO && bounds.min[axis] == bounds.max[axis] {
            bounds.max[axis] += Fx::from_bits(1);
        }
    }
    bounds
}

fn visit_hits(view: &View, sweep: &Sweep<'_>, visit: &mut dyn FnMut(Hit)) {
    let Sweep { room, motion, .. } = *sweep;
    let mover = thickened(sweep.bounds, motion);
    let area = mover.swept(motion);
    let mut test = |obstacle: Obstacle<'_>| {
        let thing = obstacle.thing();
        let counts = || thing.map_or_else(|| !(sweep.leaves_solids && obstacle.overlaps(&mover)), sweep.filter);
        if let Some(met) = obstacle.contact(&mover, motion, Fx::ZERO).filter(|_| counts()) {
            let mut made = motion * met.fraction;
            if let Some((axis, distance)) = met.square {
                made[axis] = distance;
            }
            visit(Hit::new(met.fraction, sweep.bounds.base() + made, met.normal, thing));
        }
    };
    if sweep.walls {
        visit_solids(view, room, &area, &mut test);
        let def = view.content.room(room);
        let Bounds { min, max } = area.grown(Fx::ONE);
        for (low, high) in [(min.z.min(def.floor), def.floor), (def.roof(), max.z.max(def.roof()))] {
            let bounds = Bounds { min: Vec3 { z: low, ..min }, max: Vec3 { z: high, ..max } };
            test(Obstacle { bounds, sort: Sort::Box });
        }
    }
    visit_props::<ANY>(
        view,
        room,
        &area,
        |_| true,
        |prop, &bounds| {
            let is_solid = if prop.placed().is_body { sweep.bodies } else { sweep.walls && prop.blocks() };
            if is_solid || (sweep.triggers && prop.activation() == Activation::Trigger) {
                test(Obstacle { bounds, sort: Sort::Prop(prop.id()) });
            }
        },
    );
    if sweep.actors {
        visit_standing_actors(view, room, &area, test);
    }
}

/// Visits the actors in an area who are neither dead nor hidden, in order of id.
pub(crate) fn visit_standing_actors<'v>(view: &View, room: RoomId, area: &Bounds, mut visit: impl FnMut(Obstacle<'v>)) {
    for actor in find_actors(view, room, area) {
        if let Some((_, bounds)) =
            view.actor_bounds(actor).filter(|_| !is_down(view, actor) && !is_sheltered(view, actor))
        {
            visit(Obstacle { bounds, sort: Sort::Actor(actor) });
        }
    }
}

/// A line that keeps to one x or y could run down the seam between two obstacles. It is tried a hair to each side, and is
/// stopped where both have been. A line that is a hair off the seam would be moved onto it, so a side that is clear is tried
/// two hairs out as well.
pub(super) struct Ray {
    from: Vec3,
    to: Vec3,
    hair: Vec3,
    wide: Vec3,
}

impl Ray {
    #[inline]
    pub(super) fn new(view: &View, from: Vec3, to: Vec3) -> Self {
        let hair = from.zip(to, |a, b| Fx::from_bits((a == b).into()));
        Self { from, to, hair, wide: if view.has_quirk(Quirk::SeamsLeakSight) { Vec3::ZERO } else { hair + hair } }
    }

    /// How far along each of its sides enters an obstacle.
    #[inline]
    pub(super) fn entries(&self, obstacle: &Obstacle<'_>) -> [Option<Fx>; 2] {
        let Self { from, to, hair, wide } = *self;
        let entry = |aside: Vec3| obstacle.entry(from + aside, to + aside);
        let side = |near: Vec3, far: Vec3| entry(near).or_else(|| entry(far).filter(|_| far != Vec3::ZERO));
        if hair == Vec3::ZERO { [entry(hair); 2] } else { [side(hair, wide), side(-hair, -wide)] }
    }
}

/// The first of the obstacles on a line that `counts`, and how far along the line it is.
pub(crate) fn cast_ray<'v>(
    view: &'v View,
    room: RoomId,
    from: Vec3,
    to: Vec3,
    counts: impl Fn(&Obstacle<'_>) -> bool,
) -> Option<(Fx, Obstacle<'v>)> {
    let ray = Ray::new(view, from, to);
    let order = |(fraction, obstacle): &(Fx, Obstacle<'_>)| (*fraction, obstacle.prop());
    let mut sides = [None::<(Fx, Obstacle<'v>)>; 2];
    let line = Bounds::between(from, to);
    visit_obstacles(view, room, &Bounds { min: line.min - ray.wide, max: line.max + ray.wide }, |obstacle| {
        if counts(&obstacle) {
            for (first, fraction) in sides.iter_mut().zip(ray.entries(&obstacle)) {
                if let Some(met) = fraction.map(|fraction| (fraction, obstacle))
                    && first.as_ref().is_none_or(|first| order(&met) < order(first))
                {
                    *first = Some(met);
                }
            }
        }
    });
    let [Some(a), Some(b)] = sides else { return None };
    Some(if (a.0 == b.0) == (order(&a) <= order(&b)) { a } else { b })
}
