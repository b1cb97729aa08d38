//! Moves a box through what is round it, so that it ends inside nothing and passes through nothing at any speed.
//!
//! Among boxes alone a move is swept along x, then y, then z, which is exact and cheap. Near a slope or an angled wall
//! it goes straight, and is turned along each face that it meets. A box that starts inside an obstacle ignores it.

use core::cmp::Reverse;

use smallvec::SmallVec;

use super::{Obstacle, visit_obstacles};
use crate::kernel::data::{PropId, RoomId};
use crate::kernel::num::{Axis, Bounds, Contact, Fx, SKIN, Vec3};
use crate::kernel::tick::View;

/// The most faces that one move is turned along.
const TURNS: usize = 8;
/// What is this near under a box holds it up.
pub(crate) const FOOTING: Fx = Fx::from_bits(SKIN.to_bits() * 32);

/// Room for [`Surroundings`]. It is a variable of the caller's, being too large to move cheaply.
pub(crate) type Obstacles<'v> = SmallVec<[Obstacle<'v>; 32]>;

/// What a box could meet on one move.
pub(crate) struct Surroundings<'a> {
    pub(crate) obstacles: &'a [Obstacle<'a>],
    ground: Fx,
    roof: Fx,
    pub(crate) has_hulls: bool,
    /// The least z of a normal that can be walked on.
    steepest: Fx,
    /// The highest edge that is stepped up.
    step: Fx,
}

/// Fills an empty list with the obstacles that a box could meet on a move with a step in it, but for `itself`.
#[inline(always)]
pub(crate) fn gather<'v>(
    found: &mut Obstacles<'v>,
    view: &'v View,
    room: RoomId,
    start: &Bounds,
    area: &Bounds,
    itself: Option<PropId>,
) {
    visit_obstacles(view, room, area, |obstacle| {
        if (itself.is_none() || obstacle.prop() != itself) && !obstacle.overlaps(start) {
            found.push(obstacle);
        }
    });
}

/// All that a box could touch on a move, with a step up in it. An oblique face may turn it any way.
#[inline(always)]
pub(crate) fn area_of_move(view: &View, room: RoomId, start: &Bounds, motion: Vec3, step: Fx) -> Bounds {
    let mut area = start.swept(motion);
    if view.content.has_hulls[room.index()] {
        let across = motion.x.abs() + motion.y.abs();
        let (sine, cosine) = view.content.steepest;
        area = start.grown(across + motion.z.abs() + FOOTING);
        area.max.z += across * sine / cosine;
    }
    area.max.z += step;
    area
}

/// A move, less what of it goes into a face. A little more is taken off, so that rounding leaves it going away.
fn along_face(motion: Vec3, normal: Vec3) -> Vec3 {
    let into = -motion.dot(normal);
    let is_square = Axis::ALL.into_iter().any(|axis| normal[axis].abs() == Fx::ONE);
    motion + normal * (into.max(Fx::ZERO) + if is_square { Fx::ZERO } else { rounding_of(motion) })
}

fn rounding_of(motion: Vec3) -> Fx {
    Fx::from_bits(64 + ((motion.x.abs() + motion.y.abs() + motion.z.abs()).to_bits() >> 27))
}

impl<'a> Surroundings<'a> {
    #[inline(always)]
    pub(crate) fn new(obstacles: &'a [Obstacle<'a>], view: &View, room: RoomId, step: Fx) -> Self {
        let def = view.content.room(room);
        let has_hulls = obstacles.iter().any(|obstacle| obstacle.hull().is_some());
        Self { obstacles, ground: def.floor, roof: def.roof(), has_hulls, steepest: view.content.steepest.1, step }
    }

    /// How much of `wanted` a box can move along an axis, without turning.
    #[inline(always)]
    pub(crate) fn clip(&self, bounds: &Bounds, axis: Axis, wanted: Fx) -> Fx {
        let mut allowed = if axis == Axis::Z { self.between_ground_and_roof(bounds, wanted) } else { wanted };
        if self.has_hulls {
            return self.advance(bounds, axis.vector(allowed)).0[axis];
        }
        for Obstacle { bounds: obstacle, .. } in self.obstacles {
            if Axis::ALL.into_iter().any(|other| other != axis && !bounds.overlaps_along(obstacle, other)) {
                continue;
            }
            allowed = if obstacle.min[axis] >= bounds.max[axis] {
                allowed.min(obstacle.min[axis] - bounds.max[axis])
            } else {
                allowed.max((obstacle.max[axis] - bounds.min[axis]).min(Fx::ZERO))
            };
        }
        allowed
    }

    #[inline(always)]
    fn between_ground_and_roof(&self, bounds: &Bounds, wanted: Fx) -> Fx {
        if wanted < Fx::ZERO {
            wanted.max((self.ground - bounds.min.z).min(Fx::ZERO))
        } else {
            wanted.min((self.roof - bounds.max.z).max(Fx::ZERO))
        }
    }

    /// The first obstacle on a straight move. Of those met together, the one with the most level face counts.
    pub(crate) fn first_met(&self, bounds: &Bounds, motion: Vec3) -> Option<(Contact, &'a Obstacle<'a>)> {
        let met = self.obstacles.iter().filter_map(|it| Some((it.contact(bounds, motion, SKIN)?, it)));
        met.min_by_key(|(Contact { fraction, normal, square, .. }, obstacle)| {
            let room = square.map(|(_, distance)| distance.abs());
            (*fraction, Reverse(normal.z), normal.x.abs(), room, obstacle.rank())
        })
    }

    /// How much of a straight move a box can make, and what stops it.
    #[inline(never)]
    fn advance(&self, bounds: &Bounds, motion: Vec3) -> (Vec3, Option<(Vec3, &'a Obstacle<'a>)>) {
        let met = self.first_met(bounds, motion);
        let mut made = met.map_or(motion, |(contact, _)| motion * contact.fraction);
        if let Some((axis, distance)) = met.and_then(|(contact, _)| contact.square) {
            made[axis] = distance;
        }
        // Rounding could still put it a hair into an edge that it only grazes.
        let end = bounds.shifted(made);
        if self.obstacles.iter().any(|obstacle| obstacle.overlaps(&end)) {
            made = Vec3::ZERO;
        }
        (made, met.map(|(contact, obstacle)| (contact.normal, obstacle)))
    }

    /// Whether a face can be stood on by feet at a height. A steep one can where its top is within a step.
    pub(crate) fn is_floor(&self, normal: Vec3, obstacle: &Obstacle<'_>, feet: Fx) -> bool {
        normal.z >= self.steepest || (normal.z > Fx::ZERO && obstacle.bounds.max.z - feet <= self.step)
    }

    /// Whether there is something under a box to stand on.
    pub(crate) fn holds_up(&self, bounds: &Bounds) -> bool {
        bounds.min.z <= self.ground
            || self
                .first_met(bounds, Vec3::up(-FOOTING))
                .is_some_and(|(contact, obstacle)| self.is_floor(contact.normal, obstacle, bounds.min.z))
    }

    /// Takes a box that has moved by `so_far` on along the ground: along walls and up slopes. The result includes `so_far`.
    #[inline(always)]
    pub(crate) fn across(&self, start: &Bounds, mut so_far: Vec3, stride: Vec3) -> Vec3 {
        if self.has_hulls {
            return so_far + self.across_hulls(&start.shifted(so_far), stride.horizontal());
        }
        for axis in [Axis::X, Axis::Y] {
            if stride[axis] != Fx::ZERO {
                let allowed = self.clip(&start.shifted(so_far), axis, stride[axis]);
                so_far[axis] += allowed;
            }
        }
        so_far
    }

    #[inline(never)]
    fn across_hulls(&self, start: &Bounds, stride: Vec3) -> Vec3 {
        let mut moved = Vec3::ZERO;
        let mut left = stride;
        // The normal and the top of the slope that it is going up, and the normal of the wall that it is going along.
        let mut slope = None::<(Vec3, Fx)>;
        let mut wall = None::<Vec3>;
        for _ in 0..TURNS {
            let here = start.shifted(moved);
            let mut leg = left;
            let mut is_under_roof = false;
            if let Some((normal, top)) = slope {
                let climb = ((rounding_of(left) - normal.dot(left)) / normal.z).max(Fx::ZERO);
                let to_top = (top - here.min.z).max(Fx::ZERO);
                let room = self.between_ground_and_roof(&here, to_top);
                is_under_roof = room < to_top;
                leg = Vec3 { z: climb.min(room), ..if climb > room { left * (room / climb) } else { left } };
            }
            let (made, met) = self.advance(&here, leg);
            moved += made;
            left -= made.horizontal();
            let facing = match met {
                _ if left == Vec3::ZERO => break,
                Some((normal, it)) if normal.z > Fx::ZERO && self.is_floor(normal, it, start.min.z + moved.z) => {
                    slope = Some((normal, it.bounds.max.z));
                    continue;
                }
                Some((normal, _)) if normal.z >= Fx::ZERO => normal,
                None if !is_under_roof && slope.take().is_some() => continue,
                // Where a slope meets a ceiling, the two make a wall.
                _ => slope.take().map_or(Vec3::ZERO, |(normal, _)| normal),
            };
            let facing = if facing.z == Fx::ZERO { facing } else { facing.horizontal().normalised() };
            left = along_face(left, facing);
            let is_cornered = wall.replace(facing).is_some_and(|last| last != facing && left.dot(last) < Fx::ZERO);
            if facing == Vec3::ZERO || is_cornered || left.dot(stride) <= Fx::ZERO || left.is_within(SKIN) {
                break;
            }
        }
        moved
    }

    /// Takes a box that has moved by `so_far` up or down, and on down a slope that is too steep. Also says whether it
    /// was stopped.
    #[inline(always)]
    pub(crate) fn vertically(&self, start: &Bounds, so_far: Vec3, wanted: Fx) -> (Vec3, bool) {
        if wanted == Fx::ZERO {
            return (so_far, false);
        }
        let here = start.shifted(so_far);
        let allowed = self.clip(&here, Axis::Z, wanted);
        let moved = so_far + Vec3::up(allowed);
        if self.has_hulls && wanted < allowed {
            let slipped = self.slip(&start.shifted(moved), wanted - allowed);
            return (moved + slipped, slipped.z > -SKIN || self.holds_up(&start.shifted(moved + slipped)));
        }
        (moved, allowed != wanted)
    }

    #[inline(never)]
    fn slip(&self, bounds: &Bounds, fall: Fx) -> Vec3 {
        match self.first_met(bounds, Vec3::up(fall)) {
            Some((Contact { normal, .. }, obstacle)) if !self.is_floor(normal, obstacle, bounds.min.z) => {
                let down = along_face(Vec3::up(fall), normal);
                let out = self.across(bounds, Vec3::ZERO, down);
                out + Vec3::up(self.clip(&bounds.shifted(out), Axis::Z, down.z))
            }
            _ => Vec3::ZERO,
        }
    }

    /// How much of `motion` a box can make.
    pub(crate) fn slide(&self, start: &Bounds, motion: Vec3) -> Vec3 {
        self.vertically(start, self.across(start, Vec3::ZERO, motion), motion.z).0
    }

    /// How much of a level `stride` a box that stands on something can make, if it steps up what is low enough.
    #[inline(always)]
    pub(crate) fn stride(&self, start: &Bounds, stride: Vec3) -> Vec3 {
        let moved = self.across(start, Vec3::ZERO, stride);
        let is_wall = |it: &Obstacle<'_>| it.bounds.max.z > start.min.z + self.step && it.bounds.min.z <= start.min.z;
        let is_final = moved.horizontal() == stride || (!self.has_hulls && self.obstacles.iter().all(is_wall));
        if is_final { moved } else { self.step_up(start, stride, moved) }
    }

    fn step_up(&self, start: &Bounds, stride: Vec3, moved: Vec3) -> Vec3 {
        let lifted = Vec3::up(self.clip(start, Axis::Z, self.step));
        let mut over = self.across(start, lifted, stride);
        let fall = self.clip(&start.shifted(over), Axis::Z, -over.z);
        over.z += fall;
        let is_better = if self.has_hulls {
            (over - moved).dot(stride.normalised()) > SKIN
                && (over.z == Fx::ZERO || self.holds_up(&start.shifted(over)))
        } else {
            over.x.abs() + over.y.abs() > moved.x.abs() + moved.y.abs()
        };
        if is_better { over } else { moved }
    }
}

impl View {
    /// How much of `motion` a box can make, sliding along solids, the ground, the ceiling and props that block.
    pub fn slide(&self, room: RoomId, bounds: &Bounds, motion: Vec3) -> Vec3 {
        let mut found = Obstacles::new();
        gather(&mut found, self, room, bounds, &area_of_move(self, room, bounds, motion, Fx::ZERO), None);
        Surroundings::new(&found, self, room, Fx::ZERO).slide(bounds, motion)
    }
}
