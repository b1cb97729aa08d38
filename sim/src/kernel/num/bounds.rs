//! Upright boxes. Boxes that only touch do not overlap, so a walker can slide along a wall and stand on a floor.

use super::{Axis, Fx, Vec3};

/// A box whose sides follow the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    /// The corner with the least x, y and z.
    pub min: Vec3,
    /// The opposite corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box with these opposite corners, given in any order.
    #[inline]
    pub fn between(a: Vec3, b: Vec3) -> Self {
        Self { min: a.zip(b, Fx::min), max: a.zip(b, Fx::max) }
    }

    /// The box of `size` whose underside is centred on `base`.
    #[inline]
    pub fn standing(base: Vec3, size: Vec3) -> Self {
        let x = size.x.half();
        let y = size.y.half();
        Self { min: Vec3::new(base.x - x, base.y - y, base.z), max: base + Vec3::new(x, y, size.z) }
    }

    /// The middle of the underside.
    #[inline]
    pub fn base(&self) -> Vec3 {
        Vec3 { z: self.min.z, ..self.centre() }
    }

    /// The middle.
    #[inline]
    pub fn centre(&self) -> Vec3 {
        self.min.zip(self.max, |low, high| low.half() + high.half())
    }

    /// The box, moved.
    #[inline]
    #[must_use]
    pub fn shifted(&self, offset: Vec3) -> Self {
        Self { min: self.min + offset, max: self.max + offset }
    }

    /// The box, with each side moved out by `margin`.
    #[inline]
    #[must_use]
    pub fn grown(&self, margin: Fx) -> Self {
        let margin = Vec3::new(margin, margin, margin);
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn joined(&self, other: &Self) -> Self {
        Self { min: self.min.zip(other.min, Fx::min), max: self.max.zip(other.max, Fx::max) }
    }

    /// The smallest box that holds it all the way along a move.
    #[inline]
    pub(crate) fn swept(&self, motion: Vec3) -> Self {
        let back = motion.zip(Vec3::ZERO, Fx::min);
        let forth = motion.zip(Vec3::ZERO, Fx::max);
        Self { min: self.min + back, max: self.max + forth }
    }

    /// Whether one reaches inside the other.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        Axis::ALL.into_iter().all(|axis| self.overlaps_along(other, axis))
    }

    #[inline]
    pub(crate) fn overlaps_along(&self, other: &Self, axis: Axis) -> bool {
        self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis]
    }

    /// Whether they overlap when seen from above.
    #[inline]
    pub(crate) fn overlaps_in_plan(&self, other: &Self) -> bool {
        self.overlaps_along(other, Axis::X) && self.overlaps_along(other, Axis::Y)
    }

    /// Whether they overlap or touch.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        Axis::ALL.into_iter().all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    /// The point of the box that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3) -> Vec3 {
        point.zip(self.min, Fx::max).zip(self.max, Fx::min)
    }

    /// How far apart the boxes are along each axis; zero where they overlap.
    #[inline]
    pub fn gap(&self, other: &Self) -> Vec3 {
        (other.min - self.max).zip(self.min - other.max, |ahead, behind| ahead.max(behind).max(Fx::ZERO))
    }

    /// How far from `from` to `to` the line enters the box, from 0 to 1.
    ///
    /// A line that ends on a face or runs along one does not enter. One through an edge does, so that sight cannot
    /// slip between two solids that meet at a corner.
    pub fn entry(&self, from: Vec3, to: Vec3) -> Option<Fx> {
        if !self.overlaps(&Self::between(from, to)) {
            return None;
        }
        let mut enters = Fx::ZERO;
        let mut leaves = Fx::ONE;
        for axis in Axis::ALL {
            let run = to[axis] - from[axis];
            if run != Fx::ZERO {
                let a = (self.min[axis] - from[axis]) / run;
                let b = (self.max[axis] - from[axis]) / run;
                enters = enters.max(a.min(b));
                leaves = leaves.min(a.max(b));
            }
        }
        (enters <= leaves).then_some(enters)
    }
}
