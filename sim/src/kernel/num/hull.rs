//! Solids with a face that is not square to the axes, and sweeping a box against them or against other boxes.
//!
//! A hull is its bounding box, cut by some planes. For the two shapes here those faces are all the separating axes that
//! there are against an upright box, so the test for overlap is exact.

use super::{Axis, Bounds, Fx, Vec3};

/// What moves stops this far from an oblique face, about 0.015 mm, so that rounding never takes it inside.
pub(crate) const SKIN: Fx = Fx::from_bits(1 << 16);

/// An oblique face.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Plane {
    /// It points out of the solid.
    pub(crate) normal: Vec3,
    offset: i128,
}

#[inline]
fn exact_dot(a: Vec3, b: Vec3) -> i128 {
    Axis::ALL.into_iter().map(|axis| i128::from(a[axis].to_bits()) * i128::from(b[axis].to_bits())).sum()
}

impl Plane {
    fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, offset: exact_dot(normal, point) }
    }

    /// How far a box is in front of it; negative if the box reaches behind it.
    #[inline]
    pub(crate) fn gap(&self, bounds: &Bounds) -> Fx {
        let pick = |axis: Axis| if self.normal[axis] < Fx::ZERO { bounds.max[axis] } else { bounds.min[axis] };
        let bits = (exact_dot(self.normal, Vec3::new(pick(Axis::X), pick(Axis::Y), pick(Axis::Z))) - self.offset) >> 32;
        Fx::from_bits(bits.clamp(i64::MIN.into(), i64::MAX.into()) as i64)
    }
}

/// A solid that is no plain box: a slope, or a wall at an angle. Its underside is level, and its sides are upright.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("Ramp", "Wedge", "ConvexCollider"))]
pub struct Hull {
    bounds: Bounds,
    corners: [Vec3; 4],
    /// A slope has only the first.
    planes: [Plane; 4],
}

impl Hull {
    /// A box whose top rises from its floor toward one side, which is along an axis.
    pub(crate) fn slope(bounds: Bounds, toward: Vec3) -> Self {
        let Bounds { min, max } = bounds;
        let middle = bounds.centre();
        let corners = [(min.x, min.y), (max.x, min.y), (max.x, max.y), (min.x, max.y)].map(|(x, y)| {
            let is_high = (Vec3::flat(x, y) - middle).dot(toward) > Fx::ZERO;
            Vec3::new(x, y, if is_high { max.z } else { min.z })
        });
        let size = max - min;
        let normal = (Vec3::up(size.dot(toward).abs()) - toward * size.z).normalised();
        let foot = corners.into_iter().find(|corner| corner.z == min.z).unwrap_or(min);
        let mut planes = [Plane::default(); 4];
        planes[0] = Plane::through(foot, normal);
        Self { bounds, corners, planes }
    }

    /// A wall whose middle line joins two points.
    pub(crate) fn wall(from: Vec3, to: Vec3, thickness: Fx, floor: Fx, top: Fx) -> Self {
        let along = (to - from).horizontal().normalised();
        let left = Vec3::flat(-along.y, along.x);
        let side = left * thickness.half();
        let corners = [from - side, to - side, to + side, from + side].map(|corner| Vec3 { z: top, ..corner });
        let underside = Bounds::between(corners[0], Vec3 { z: floor, ..corners[0] });
        let bounds = corners.iter().fold(underside, |all, &corner| all.joined(&Bounds::between(corner, corner)));
        let faces = [(from + side, left), (from - side, -left), (from, -along), (to, along)];
        Self { bounds, corners, planes: faces.map(|(point, normal)| Plane::through(point, normal)) }
    }

    /// The smallest box that holds it. The box's underside is its own.
    #[inline]
    pub const fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The corners of its top, anticlockwise.
    pub const fn corners(&self) -> [Vec3; 4] {
        self.corners
    }

    /// Whether its top is inclined.
    #[inline]
    pub fn is_slope(&self) -> bool {
        self.planes[0].normal.z > Fx::ZERO
    }

    /// Whether a box reaches inside it.
    #[inline]
    pub fn overlaps(&self, bounds: &Bounds) -> bool {
        self.bounds.overlaps(bounds) && self.planes().iter().all(|plane| plane.gap(bounds) < Fx::ZERO)
    }

    #[inline]
    pub(crate) fn planes(&self) -> &[Plane] {
        &self.planes[..if self.is_slope() { 1 } else { 4 }]
    }

    /// The height at which a box that is over it would rest on it.
    pub(crate) fn top_under(&self, bounds: &Bounds) -> Fx {
        if !self.is_slope() {
            return self.bounds.max.z;
        }
        let face = &self.planes[0];
        (bounds.min.z + (SKIN - face.gap(bounds)) / face.normal.z).min(self.bounds.max.z)
    }
}

/// The part of a move during which a box is in a solid.
#[derive(Clone, Copy)]
pub(crate) struct Contact {
    /// How much of the move is clear, from 0 to 1.
    pub(crate) fraction: Fx,
    /// How much of it has been made when the box is out again, or 1.
    pub(crate) leaves: Fx,
    /// Of the face that is met. Zero if the box starts inside.
    pub(crate) normal: Vec3,
    /// For a face that is square to an axis: that axis, and exactly how far the box can go along it.
    pub(crate) square: Option<(Axis, Fx)>,
}

/// Where a moving box meets the solid that `planes` cut from `solid`. It stops `skin` short of those.
///
/// A box that ends on a face or runs along one does not meet it. Of faces that it meets together, an oblique one counts.
pub(crate) fn first_contact(
    solid: &Bounds,
    planes: &[Plane],
    mover: &Bounds,
    motion: Vec3,
    skin: Fx,
) -> Option<Contact> {
    if !solid.overlaps(&mover.swept(motion)) {
        return None;
    }
    let mut contact = Contact { fraction: Fx::ZERO, leaves: Fx::ONE, normal: Vec3::ZERO, square: None };
    let mut latest = -Fx::ONE;
    let mut enters = Fx::ZERO;
    for axis in Axis::ALL.into_iter().filter(|&axis| motion[axis] != Fx::ZERO) {
        let run = motion[axis].abs();
        let sides = (solid.min[axis] - mover.max[axis], solid.max[axis] - mover.min[axis]);
        let (sign, near, far) =
            if motion[axis] > Fx::ZERO { (Fx::ONE, sides.0, sides.1) } else { (-Fx::ONE, -sides.1, -sides.0) };
        if far < run {
            contact.leaves = contact.leaves.min(far / run);
        }
        if near >= Fx::ZERO && near / run > latest {
            latest = near / run;
            enters = latest;
            let square = Some((axis, near * sign));
            contact = Contact { fraction: latest, normal: axis.vector(-sign), square, ..contact };
        }
    }
    for plane in planes {
        let [before, after] = [*mover, mover.shifted(motion)].map(|it| plane.gap(&it));
        let closing = before - after;
        if before < Fx::ZERO {
            if after > Fx::ZERO {
                contact.leaves = contact.leaves.min(before / closing);
            }
        } else if after >= skin.half() || after >= before {
            return None;
        } else if (before + skin) / closing > latest {
            latest = (before + skin) / closing;
            // What already lies against the face stays where it is, and does not creep.
            let fraction = if before <= skin + skin { Fx::ZERO } else { (before - skin) / closing };
            enters = enters.max(fraction);
            contact = Contact { fraction, normal: plane.normal, square: None, ..contact };
        }
    }
    (enters <= contact.leaves).then_some(contact)
}
