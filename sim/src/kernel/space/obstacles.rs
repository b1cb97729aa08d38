//! What is in the way: solids of any shape, and the props that block now.

use super::{BLOCKERS, visit_props};
use crate::kernel::data::{ActorId, PropId, RoomId, Thing};
use crate::kernel::num::{Bounds, Contact, Fx, Hull, Plane, Vec3, first_contact};
use crate::kernel::tick::View;

/// Something that blocks.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle<'a> {
    pub(crate) bounds: Bounds,
    pub(crate) sort: Sort<'a>,
}

#[derive(Clone, Copy)]
pub(crate) enum Sort<'a> {
    Box,
    /// With its place in the level's list.
    Hull(u32, &'a Hull),
    Prop(PropId),
    Body(PropId),
    /// Only bodies are stopped by one.
    Actor(ActorId),
}

impl<'a> Obstacle<'a> {
    #[inline]
    pub(crate) const fn prop(&self) -> Option<PropId> {
        if let Sort::Prop(prop) | Sort::Body(prop) = self.sort { Some(prop) } else { None }
    }

    pub(crate) fn thing(&self) -> Option<Thing> {
        if let Sort::Actor(actor) = self.sort { Some(actor.into()) } else { self.prop().map(Thing::Prop) }
    }

    #[inline]
    pub(crate) const fn is_body(&self) -> bool {
        matches!(self.sort, Sort::Body(_))
    }

    #[inline]
    pub(crate) const fn hull(&self) -> Option<&'a Hull> {
        if let Sort::Hull(_, hull) = self.sort { Some(hull) } else { None }
    }

    /// The normal of its top, if that is inclined.
    #[inline]
    pub(crate) fn incline(&self) -> Option<Vec3> {
        self.hull().filter(|hull| hull.is_slope()).map(|hull| hull.planes()[0].normal)
    }

    #[inline]
    pub(crate) fn planes(&self) -> &'a [Plane] {
        self.hull().map_or(&[], Hull::planes)
    }

    /// What decides between obstacles that are met together: solids, then props, then actors, each in order.
    pub(crate) fn rank(&self) -> (u32, Option<PropId>, Option<ActorId>) {
        match self.sort {
            Sort::Box => (0, None, None),
            Sort::Hull(number, _) => (number + 1, None, None),
            Sort::Prop(prop) | Sort::Body(prop) => (u32::MAX - 1, Some(prop), None),
            Sort::Actor(actor) => (u32::MAX, None, Some(actor)),
        }
    }

    #[inline]
    pub(crate) fn overlaps(&self, bounds: &Bounds) -> bool {
        self.bounds.overlaps(bounds) && self.hull().is_none_or(|hull| hull.overlaps(bounds))
    }

    /// Whether a point is inside it or on its surface.
    pub(crate) fn holds(&self, point: Vec3) -> bool {
        self.bounds.nearest(point) == point
            && self.planes().iter().all(|plane| plane.gap(&Bounds { min: point, max: point }) <= Fx::ZERO)
    }

    /// The height at which a box that is over it would rest on it.
    #[inline]
    pub(crate) fn top_under(&self, bounds: &Bounds) -> Fx {
        self.hull().map_or(self.bounds.max.z, |hull| hull.top_under(bounds))
    }

    #[inline]
    pub(crate) fn contact(&self, mover: &Bounds, motion: Vec3, skin: Fx) -> Option<Contact> {
        first_contact(&self.bounds, self.planes(), mover, motion, skin)
    }

    /// As [`Bounds::entry`].
    #[inline]
    pub(super) fn entry(&self, from: Vec3, to: Vec3) -> Option<Fx> {
        match self.hull() {
            None => self.bounds.entry(from, to),
            Some(_) => self.contact(&Bounds { min: from, max: from }, to - from, Fx::ZERO).map(|it| it.fraction),
        }
    }
}

/// Visits every solid whose box touches `area`.
#[inline]
pub(crate) fn visit_solids<'v>(view: &'v View, room: RoomId, area: &Bounds, mut visit: impl FnMut(Obstacle<'v>)) {
    let content = &*view.content;
    content.grids.solids.visit(room, area, |number| {
        let obstacle = match content.solids.get(number as usize) {
            Some(&(_, bounds)) => Obstacle { bounds, sort: Sort::Box },
            None => {
                let (_, hull) = &content.hulls[number as usize - content.solids.len()];
                Obstacle { bounds: hull.bounds(), sort: Sort::Hull(number, hull) }
            }
        };
        if obstacle.bounds.touches(area) {
            visit(obstacle);
        }
    });
}

/// Visits every solid, and every prop that blocks now, whose box touches `area`.
#[inline]
pub(crate) fn visit_obstacles<'v>(view: &'v View, room: RoomId, area: &Bounds, mut visit: impl FnMut(Obstacle<'v>)) {
    visit_solids(view, room, area, &mut visit);
    visit_props::<BLOCKERS>(
        view,
        room,
        area,
        |_| true,
        |prop, &bounds| {
            if prop.blocks() {
                let sort = if prop.placed().is_body { Sort::Body(prop.id()) } else { Sort::Prop(prop.id()) };
                visit(Obstacle { bounds, sort });
            }
        },
    );
}
