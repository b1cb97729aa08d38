//! The points that a search tries from one that it has reached.
//!
//! In the open they are a square lattice. Beside a wall they are moved just clear of it, and its corners are added, so a
//! gap is found wherever it lies. Beside a narrow floor they are moved onto it.

use smallvec::SmallVec;

use super::terrain::{Piece, Role, Walker};
use crate::kernel::num::{Axis, Bounds, Fx, Vec3};

/// How far from a wall a point is put.
pub(super) const CLEARANCE: Fx = Fx::milli(10);

pub(super) type Spots = SmallVec<[Vec3; 256]>;

/// The lattice point that is nearest to a point, at its height.
pub(super) fn lattice_point(at: Vec3, spacing: Fx) -> Vec3 {
    let snap = |metres: Fx| Fx::from_bits((metres / spacing).round_scaled(1).saturating_mul(spacing.to_bits()));
    Vec3::new(snap(at.x), snap(at.y), at.z)
}

impl Walker<'_> {
    /// Fills an empty list with the points within `area`, at the height of `from`. A `thorough` search also goes round what
    /// it could step on, and under what hangs.
    pub(super) fn find_spots(
        &self,
        spots: &mut Spots,
        pieces: &[Piece<'_>],
        from: Vec3,
        seeds: &[Vec3],
        area: &Bounds,
        thorough: bool,
    ) {
        spots.extend_from_slice(seeds);
        let spacing = self.query.spacing;
        for piece @ Piece { obstacle, role } in pieces.iter().filter(|piece| piece.role != Role::Door) {
            let Bounds { min, max } = obstacle.bounds;
            let covers_all = obstacle.hull().is_none()
                && [Axis::X, Axis::Y]
                    .into_iter()
                    .all(|axis| min[axis] <= area.min[axis] && area.max[axis] <= max[axis]);
            if covers_all || max.z < from.z - self.step || min.z >= from.z + self.size.z + self.step {
                continue;
            }
            let is_wall = *role != Role::Solid || max.z > from.z + self.step;
            if is_wall || thorough {
                self.add_corners(spots, piece, from.z);
                spots.extend(seeds.iter().filter_map(|&seed| self.pushed_clear(piece, seed)));
            }
            let is_floor = *role == Role::Solid && (!is_wall || obstacle.incline().is_some());
            if is_floor && (thorough || (max.x - min.x).min(max.y - min.y) < spacing) {
                spots.extend(seeds.iter().map(|&seed| onto(piece, seed)));
            }
        }
        spots.retain(|spot| Bounds { min: *spot, max: *spot }.touches(area));
        spots.sort_unstable();
        spots.dedup();
    }

    /// Where the actor's box would be corner to corner with a piece.
    fn add_corners(&self, spots: &mut Spots, piece: &Piece<'_>, z: Fx) {
        let half = self.size.x.half() + CLEARANCE;
        let Bounds { min, max } = piece.obstacle.bounds;
        match piece.obstacle.hull().filter(|hull| !hull.is_slope()) {
            None => {
                for x in [min.x - half, max.x + half] {
                    spots.extend([min.y - half, max.y + half].map(|y| Vec3::new(x, y, z)));
                }
            }
            Some(wall) => {
                for corner in wall.corners() {
                    let beside = [(-half, -half), (-half, half), (half, -half), (half, half)]
                        .map(|(x, y)| Vec3::new(corner.x + x, corner.y + y, z));
                    let is_clear = |spot: &Vec3| !wall.overlaps(&self.box_at(Vec3 { z: min.z, ..*spot }));
                    spots.extend(beside.into_iter().filter(is_clear));
                }
            }
        }
    }

    /// A point, moved the shortest way out from over a piece. `None` if it is clear already.
    fn pushed_clear(&self, piece: &Piece<'_>, point: Vec3) -> Option<Vec3> {
        let bounds = self.box_at(point).grown(CLEARANCE);
        let Bounds { min, max } = piece.obstacle.bounds;
        let square = [Axis::X, Axis::Y].map(|axis| {
            [
                (bounds.max[axis] - min[axis], axis.vector(-Fx::ONE)),
                (max[axis] - bounds.min[axis], axis.vector(Fx::ONE)),
            ]
        });
        let upright = piece.obstacle.planes().iter().filter(|face| face.normal.z == Fx::ZERO);
        let (depth, way) =
            square.into_iter().flatten().chain(upright.map(|face| (-face.gap(&bounds), face.normal))).min()?;
        (depth > Fx::ZERO).then(|| point + way * depth)
    }
}

/// A point, moved the shortest way to be over a piece.
pub(super) fn onto(piece: &Piece<'_>, point: Vec3) -> Vec3 {
    let mut point = Vec3 { z: point.z, ..piece.obstacle.bounds.nearest(point) };
    for face in piece.obstacle.planes().iter().filter(|face| face.normal.z == Fx::ZERO) {
        point -= face.normal * face.gap(&Bounds { min: point, max: point }).max(Fx::ZERO);
    }
    point
}
