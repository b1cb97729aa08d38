//! Which way the viewer and the terminal client look at a room: from above, or from the south if it is a side-on lane.

use tickwire_sim::{Bounds, Fx, RoomDef, Vec3};

/// A lane is no wider than this between the walls at its front and back.
const WIDEST_LANE: Fx = Fx::int(2);

#[derive(Clone, Copy, Default)]
pub(super) struct Elevation {
    /// The y that a side-on room is cut at.
    cut: Option<Fx>,
}

impl Elevation {
    /// A room is side-on if it has only solids, two of which wall in all the others from the south and the north.
    pub(super) fn of(room: &RoomDef) -> Self {
        let [.., front, back] = &room.solids[..] else { return Self::default() };
        let (south, north) = (front.to.y, back.from.y);
        let others = &room.solids[..room.solids.len() - 2];
        let is_lane = room.tiles.is_empty()
            && room.walls.is_empty()
            && !others.is_empty()
            && (Fx::ZERO..=WIDEST_LANE).contains(&(north - south))
            && others.iter().all(|solid| (solid.from.y, solid.to.y) == (south, north));
        Self { cut: is_lane.then(|| (south + north).half()) }
    }

    pub(super) fn is_side_on(self) -> bool {
        self.cut.is_some()
    }

    /// A point as it is drawn, with x to the right and y up the picture.
    pub(super) fn point(self, at: Vec3) -> Vec3 {
        if self.is_side_on() { Vec3::new(at.x, at.z, at.y) } else { at }
    }

    /// A box as it is drawn, unless it is in front of or behind what is shown.
    pub(super) fn bounds(self, bounds: &Bounds) -> Option<Bounds> {
        let is_shown = self.cut.is_none_or(|cut| (bounds.min.y..=bounds.max.y).contains(&cut));
        is_shown.then(|| Bounds::between(self.point(bounds.min), self.point(bounds.max)))
    }

    /// Where something that fills a box is marked.
    pub(super) fn middle(self, bounds: &Bounds) -> Vec3 {
        self.point(bounds.centre())
    }
}
