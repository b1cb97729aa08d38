//! Overlap, reach and sight queries. Lists are in order of id, and a tie goes to the lowest.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::actors::WIDEST;
use super::index::{ActorCell, PropCell, PropFilter, visit_cells};
use super::sweeps::Ray;
use super::{ANY, Obstacle, axis_of, cast_ray, eye_in, visit_obstacles};
use crate::kernel::data::{ActorId, PropId, RoomId};
use crate::kernel::kinds::PropRef;
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};
use crate::kernel::tick::View;
use crate::kernel::versions::Quirk;

/// A short list that needs no allocation.
pub(crate) type ShortList<T> = SmallVec<[T; 32]>;

impl View {
    /// The props whose boxes touch an area, in order of id.
    pub fn props_in(&self, room: RoomId, area: &Bounds) -> Vec<PropId> {
        find_props::<ANY>(self, room, area, |_| true).into_vec()
    }

    /// The actors whose boxes overlap an area, in order of id.
    pub fn actors_in(&self, room: RoomId, area: &Bounds) -> Vec<ActorId> {
        find_actors(self, room, area).into_vec()
    }

    /// Whether an actor, or a prop that can be moved, overlaps an area.
    pub fn is_occupied(&self, room: RoomId, area: &Bounds) -> bool {
        let is_body = |prop: &PropRef<'_>| prop.placed().is_body && prop.bounds().overlaps(area);
        !find_actors(self, room, area).is_empty() || !find_props::<ANY>(self, room, area, is_body).is_empty()
    }

    /// Whether a box is clear of solids, of props that block, and of the ground and the ceiling.
    pub fn is_free(&self, room: RoomId, area: &Bounds) -> bool {
        let def = self.content.room(room);
        let mut free = area.min.z >= def.floor && area.max.z <= def.roof();
        visit_obstacles(self, room, area, |obstacle| free &= !obstacle.overlaps(area));
        free
    }

    /// How far a prop's nearest point is from an actor, or `None` if they are not in one room.
    pub fn distance_to(&self, actor: impl Into<ActorId>, prop: PropId) -> Option<Fx> {
        let actor = actor.into();
        let prop = self.prop(prop)?;
        offset_to(self, actor, prop.room()?, &prop.bounds()).map(Vec3::length)
    }

    /// Whether the line from an actor's eye to a prop's nearest point is clear, whichever way the actor faces.
    ///
    /// A prop that is set into a solid shows on the side that it is nearest to, so a button may be sunk into its wall.
    pub fn can_see(&self, actor: impl Into<ActorId>, prop: PropId) -> bool {
        let actor = actor.into();
        self.prop(prop)
            .is_some_and(|found| found.room().is_some_and(|room| sees(self, actor, room, &found.bounds(), Some(prop))))
    }
}

/// Visits, once each and in no promised order, the props of a sort that touch `area` and whose boxes `may_matter`.
#[inline]
pub(crate) fn visit_props<'v, const FILTER: PropFilter>(
    view: &'v View,
    room: RoomId,
    area: &Bounds,
    may_matter: impl Fn(&Bounds) -> bool,
    mut visit: impl FnMut(&PropRef<'v>, &Bounds),
) {
    let grids = &view.content.grids;
    let mut consider = |id: PropId, bounds: &Bounds, is_loose: bool| {
        if bounds.touches(area) && may_matter(bounds) {
            for it in view.prop(id).iter().filter(|prop| prop.located.is_loose == is_loose) {
                visit(it, bounds);
            }
        }
    };
    [&grids.props, &grids.blockers, &grids.triggers][FILTER].visit(room, area, |index| {
        consider(PropId(index.into()), &view.content.props[index as usize].bounds(), false);
    });
    if view.store.count::<PropCell<FILTER>>() > 0 {
        let mut bases = area.grown(grids.widest_loose.half());
        (bases.min.z, bases.max.z) = (area.min.z - grids.tallest_loose, area.max.z);
        visit_cells(&view.store, room, &bases, |(_, id), &PropCell::<FILTER>(min, max)| {
            consider(id, &Bounds { min, max }, true);
        });
    }
}

/// The props of a sort that touch `area` and are `wanted`, in order of id.
#[inline]
pub(crate) fn find_props<const FILTER: PropFilter>(
    view: &View,
    room: RoomId,
    area: &Bounds,
    wanted: impl Fn(&PropRef<'_>) -> bool,
) -> ShortList<PropId> {
    let mut found = ShortList::new();
    visit_props::<FILTER>(
        view,
        room,
        area,
        |_| true,
        |prop, _| {
            if wanted(prop) {
                found.push(prop.id());
            }
        },
    );
    found.sort_unstable();
    found
}

/// Visits the actors whose feet are in an area, and perhaps others in the room, in no promised order.
pub(crate) fn visit_actors_near(view: &View, room: RoomId, area: &Bounds, mut visit: impl FnMut(ActorId)) {
    visit_cells::<ActorCell>(&view.store, room, area, |actor, _| visit(actor));
}

pub(crate) fn find_actors(view: &View, room: RoomId, area: &Bounds) -> ShortList<ActorId> {
    let mut found = ShortList::new();
    visit_cells::<ActorCell>(&view.store, room, &area.grown(WIDEST.half()), |actor, _| {
        found.extend(view.actor_bounds(actor).filter(|(_, bounds)| bounds.overlaps(area)).map(|_| actor));
    });
    found.sort_unstable();
    found
}

/// From an actor's upright axis to the nearest point of a box, or `None` if they are in different rooms.
pub(crate) fn offset_to(view: &View, actor: ActorId, room: RoomId, target: &Bounds) -> Option<Vec3> {
    view.actor_bounds(actor).filter(|(own, _)| *own == room).map(|(_, bounds)| axis_of(&bounds).gap(target))
}

fn sees(view: &View, actor: ActorId, room: RoomId, target: &Bounds, itself: Option<PropId>) -> bool {
    view.actor_bounds(actor)
        .is_some_and(|(own, it)| own == room && is_in_sight(view, eye_in(&it), room, target, itself))
}

pub(crate) fn is_in_sight(view: &View, eye: Vec3, room: RoomId, target: &Bounds, itself: Option<PropId>) -> bool {
    is_in_sight_past(view, eye, room, target, itself, &mut None)
}

/// The same, for one of many targets. `cover` is what last hid one of them, and is tried before anything is looked up.
pub(crate) fn is_in_sight_past<'v>(
    view: &'v View,
    eye: Vec3,
    room: RoomId,
    target: &Bounds,
    itself: Option<PropId>,
    cover: &mut Option<Obstacle<'v>>,
) -> bool {
    let point = target.nearest(eye);
    let counts = |obstacle: &Obstacle<'_>| match obstacle.prop() {
        None => !shows(view, room, obstacle, target, eye),
        prop => prop != itself && !(obstacle.holds(point) && is_never_covered(view, itself)),
    };
    if cover.as_ref().is_some_and(|it| counts(it) && !Ray::new(view, eye, point).entries(it).contains(&None)) {
        return false;
    }
    cast_ray(view, room, eye, point, counts).map(|(_, first)| *cover = Some(first)).is_none()
}

#[cold]
fn is_never_covered(view: &View, prop: Option<PropId>) -> bool {
    prop.and_then(|prop| view.prop(prop)).is_some_and(|prop| prop.traits().is_never_covered)
        && !view.has_quirk(Quirk::PilesCanBeCovered)
}

/// Whether a target is set into a solid, and `eye` is on the side that the target is nearest to.
///
/// A solid that stands on something has no underside, and what is in it also shows from above, as on a table.
fn shows(view: &View, room: RoomId, obstacle: &Obstacle<'_>, target: &Bounds, eye: Vec3) -> bool {
    let middle = target.centre();
    if !obstacle.holds(middle) {
        return false;
    }
    let solid = &obstacle.bounds;
    if let Some(face) = obstacle.planes().iter().max_by_key(|face| face.gap(&Bounds::between(middle, middle))) {
        return eye.z > solid.max.z || face.gap(&Bounds::between(eye, eye)) >= Fx::ZERO;
    }
    let under = Vec3 { z: solid.min.z - Fx::milli(1), ..middle };
    let mut hangs = under.z > view.content.room(room).floor && !view.has_quirk(Quirk::SolidsHaveNoUnderside);
    if hangs {
        visit_obstacles(view, room, &Bounds { min: under, max: under }, |it| hangs &= it.prop().is_some());
    }
    let faces = Axis::ALL.map(|a| {
        [(middle[a] - solid.min[a], eye[a] <= solid.min[a]), (solid.max[a] - middle[a], eye[a] >= solid.max[a])]
    });
    let faces = faces[..if hangs { 3 } else { 2 }].as_flattened();
    let shallowest = faces.iter().map(|face| face.0).min();
    (!hangs && eye.z > solid.max.z)
        || faces.iter().any(|&(depth, faces_eye)| faces_eye && Some(depth - Fx::milli(1)) <= shallowest)
}
