//! Overlap, ray, reach and sight queries. Lists are in order of id, and a tie goes to the lowest.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::actors::{WIDEST, eye_in};
use super::index::{self, ActorCell, PropCell};
use crate::content::Grid;
use crate::data::{ActorId, PropId, RoomId};
use crate::num::{Axis, Bounds, Fx, Vec3};
use crate::prop::PropRef;
use crate::tick::View;

/// A short list that needs no allocation.
pub(crate) type Few<T> = SmallVec<[T; 32]>;

/// Where a ray met something that blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// How far along the ray, from 0 to 1.
    pub fraction: Fx,
    /// The point.
    pub point: Vec3,
    /// The prop that it met, or `None` for a solid.
    pub prop: Option<PropId>,
}

impl View {
    /// Visits the props of a grid that touch `area`, and every moved or spawned prop that does. Some come twice.
    #[inline]
    fn visit_props<'v>(&'v self, grid: &Grid, room: RoomId, area: &Bounds, mut visit: impl FnMut(PropRef<'v>)) {
        let mut consider = |id: PropId| {
            if let Some(prop) = self.prop(id).filter(|prop| prop.placed.room == room && prop.bounds().touches(area)) {
                visit(prop);
            }
        };
        grid.visit(room, area, |index| {
            if self.content.props[index as usize].bounds().touches(area) {
                consider(PropId(index.into()));
            }
        });
        if self.store.count::<PropCell>() > 0 {
            let reach = area.grown(self.content.grids.widest_loose.half());
            index::visit::<PropCell>(&self.store, room, &reach, consider);
        }
    }

    #[inline]
    pub(crate) fn find_props(
        &self,
        grid: &Grid,
        room: RoomId,
        area: &Bounds,
        wanted: impl Fn(&PropRef<'_>) -> bool,
    ) -> Few<PropId> {
        let mut found = Few::new();
        self.visit_props(grid, room, area, |prop| found.extend(wanted(&prop).then_some(prop.id())));
        if found.len() > 1 {
            found.sort_unstable();
            found.dedup();
        }
        found
    }

    /// The props whose boxes touch an area, in order of id.
    pub fn props_in(&self, room: RoomId, area: &Bounds) -> Vec<PropId> {
        self.find_props(&self.content.grids.props, room, area, |_| true).into_vec()
    }

    pub(crate) fn find_actors(&self, room: RoomId, area: &Bounds) -> Few<ActorId> {
        let mut found = Few::new();
        index::visit::<ActorCell>(&self.store, room, &area.grown(WIDEST.half()), |actor| {
            found.extend(self.actor_bounds(actor).filter(|(_, bounds)| bounds.overlaps(area)).map(|_| actor));
        });
        found.sort_unstable();
        found
    }

    /// The actors whose boxes overlap an area, in order of id.
    pub fn actors_in(&self, room: RoomId, area: &Bounds) -> Vec<ActorId> {
        self.find_actors(room, area).into_vec()
    }

    /// Whether an actor, or a prop that can be moved, overlaps an area.
    pub fn is_occupied(&self, room: RoomId, area: &Bounds) -> bool {
        let is_body = |prop: &PropRef<'_>| prop.placed.moves && prop.bounds().overlaps(area);
        !self.find_actors(room, area).is_empty()
            || !self.find_props(&self.content.grids.props, room, area, is_body).is_empty()
    }

    /// Visits every solid, and every prop that blocks now, that touches `area`. Some come twice.
    #[inline]
    pub(crate) fn visit_obstacles(&self, room: RoomId, area: &Bounds, mut visit: impl FnMut(Option<PropId>, Bounds)) {
        self.content.grids.solids.visit(room, area, |index| {
            let (_, solid) = self.content.solids[index as usize];
            if solid.touches(area) {
                visit(None, solid);
            }
        });
        self.visit_props(&self.content.grids.blockers, room, area, |prop| {
            if prop.blocks() {
                visit(Some(prop.id()), prop.bounds());
            }
        });
    }

    /// Whether a box is clear of solids, of props that block, and of the ground.
    pub fn is_free(&self, room: RoomId, area: &Bounds) -> bool {
        let mut free = area.min.z >= self.content.room(room).floor;
        self.visit_obstacles(room, area, |_, obstacle| free &= !obstacle.overlaps(area));
        free
    }

    /// The first solid or blocking prop on a line. Of two met together, a solid wins, then the lower id.
    pub fn ray(&self, room: RoomId, from: Vec3, to: Vec3) -> Option<Hit> {
        self.cast(room, from, to, |_, _| true)
    }

    pub(crate) fn cast(
        &self,
        room: RoomId,
        from: Vec3,
        to: Vec3,
        counts: impl Fn(Option<PropId>, &Bounds) -> bool,
    ) -> Option<Hit> {
        // A line that keeps to one x or y could run down the seam between two obstacles. It is tried a hair to
        // each side, and is stopped where both have been.
        let hair = from.zip(to, |a, b| Fx::from_bits((a == b).into()));
        let mut sides = [(hair, None::<(Fx, Option<PropId>)>), (-hair, None)];
        self.visit_obstacles(room, &Bounds::between(from, to), |prop, obstacle| {
            for (offset, first) in sides.iter_mut().filter(|_| counts(prop, &obstacle)) {
                if let Some(fraction) = obstacle.entry(from + *offset, to + *offset) {
                    *first = Some(first.map_or((fraction, prop), |best| best.min((fraction, prop))));
                }
            }
        });
        let first = sides[0].1.zip(sides[1].1).map(|(a, b)| if a.0 == b.0 { a.min(b) } else { a.max(b) });
        first.map(|(fraction, prop)| Hit { fraction, point: from + (to - from) * fraction, prop })
    }

    /// From an actor's upright axis to the nearest point of a box, or `None` if they are in different rooms.
    pub(crate) fn offset_to(&self, actor: ActorId, room: RoomId, target: &Bounds) -> Option<Vec3> {
        let (_, bounds) = self.actor_bounds(actor).filter(|(own, _)| *own == room)?;
        let feet = bounds.base();
        Some(Bounds { min: feet, max: Vec3 { z: bounds.max.z, ..feet } }.gap(target))
    }

    /// How far a prop's nearest point is from an actor, or `None` if they are not in one room.
    pub fn distance_to(&self, actor: ActorId, prop: PropId) -> Option<Fx> {
        let prop = self.prop(prop)?;
        self.offset_to(actor, prop.room()?, &prop.bounds()).map(Vec3::length)
    }

    /// Whether the line from an actor's eye to a prop's nearest point is clear, whichever way the actor faces.
    ///
    /// A prop that is set into a solid shows on the side that it is nearest to, so a button may be sunk into its wall.
    pub fn can_see(&self, actor: ActorId, prop: PropId) -> bool {
        self.prop(prop)
            .is_some_and(|found| found.room().is_some_and(|room| self.sees(actor, room, &found.bounds(), Some(prop))))
    }

    pub(crate) fn sees(&self, actor: ActorId, room: RoomId, target: &Bounds, itself: Option<PropId>) -> bool {
        let Some((_, bounds)) = self.actor_bounds(actor).filter(|(own, _)| *own == room) else { return false };
        let eye = eye_in(&bounds);
        let point = target.nearest(eye);
        let counts = |prop: Option<PropId>, obstacle: &Bounds| {
            if prop.is_some() { prop != itself } else { !shows(obstacle, target, eye) }
        };
        self.cast(room, eye, point, counts).is_none()
    }
}

/// Whether a target is set into a solid, and `eye` is above that solid or on the side that the target is nearest to.
fn shows(solid: &Bounds, target: &Bounds, eye: Vec3) -> bool {
    let middle = target.centre();
    let sides = [Axis::X, Axis::Y].map(|a| {
        [(middle[a] - solid.min[a], eye[a] <= solid.min[a]), (solid.max[a] - middle[a], eye[a] >= solid.max[a])]
    });
    let shallowest = sides.as_flattened().iter().map(|side| side.0).min();
    solid.nearest(middle) == middle
        && (eye.z > solid.max.z
            || sides
                .as_flattened()
                .iter()
                .any(|&(depth, faces_eye)| faces_eye && Some(depth - Fx::milli(1)) <= shallowest))
}
