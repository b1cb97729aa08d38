//! Foretells a straight walk, without stepping through its ticks.
//!
//! The line is cut wherever the actor's box comes over or leaves a piece. In each stretch the same pieces are under and
//! over it, so the two ends of the stretch decide whether it can be walked. After a drop the way must be clear for a fall
//! at any speed.

use smallvec::SmallVec;

use super::terrain::{BERTH, Piece, Pieces, Role, Walker};
use crate::kernel::data::{PropId, RoomId};
use crate::kernel::num::{Axis, Bounds, Fx, Vec3, first_contact};

/// Each piece's share of the line is widened by this, so that one which is only grazed still counts.
const GRAZE: Fx = Fx::from_bits(1 << 10);
/// How far from a point an actor who was steered to it may be.
pub(super) const PLAY: Fx = Fx::milli(2);

/// How a straight walk ends.
#[derive(Clone, Copy)]
pub(crate) struct Walk {
    pub(crate) end: Vec3,
    /// The first door on the way.
    pub(crate) through: Option<PropId>,
    pub(super) has_more_doors: bool,
    /// The greatest fall on the way.
    pub(super) drop: Fx,
    /// The prop that it ends on.
    pub(super) floor: Option<PropId>,
    /// The passage that it was let into, where it ends.
    pub(super) entered: Option<PropId>,
}

struct Crossing<'p> {
    piece: &'p Piece<'p>,
    from: Fx,
    to: Fx,
    /// The axis along which it is come over, if by a square face.
    axis: Option<Axis>,
    is_underfoot: bool,
}

/// The state of a walk, from stretch to stretch.
struct Pace {
    walk: Walk,
    /// The greatest height that the feet may be at: where a fall began, or else where they are.
    highest: Fx,
    /// What was overhead on the last stretch.
    roof: Fx,
}

fn column(bounds: &Bounds) -> Bounds {
    Bounds { min: Vec3 { z: -Fx::int(1 << 24), ..bounds.min }, max: Vec3 { z: Fx::int(1 << 24), ..bounds.max } }
}

/// Whether a walk along an axis comes so exactly flush with the side of a piece that it could go either way.
fn may_catch_on(piece: &Piece<'_>, start: &Bounds, motion: Vec3, along: Axis, across: Axis) -> bool {
    let bounds = &piece.obstacle.bounds;
    let gap = (bounds.min[across] - start.max[across]).max(start.min[across] - bounds.max[across]);
    let is_beside_it =
        piece.obstacle.hull().is_none() && bounds.overlaps_along(start, along) && bounds.overlaps_along(start, Axis::Z);
    gap.abs() < PLAY
        && piece.role == Role::Solid
        && bounds.max.z > start.min.z
        && !is_beside_it
        && bounds.overlaps_along(&start.swept(motion), along)
}

impl Walker<'_> {
    /// Where walking straight from a point toward another would end, as things are now. `None` if it would not get there.
    pub(crate) fn walk_now(&self, from: Vec3, to: Vec3) -> Option<Walk> {
        let mut pieces = Pieces::new();
        self.survey(&mut pieces, self.state.room, &self.box_at(from).joined(&self.box_at(to)), from);
        self.walk(&pieces, self.state.room, from, to, None)
    }

    /// Whether a straight walk from where the actor is would end at a point.
    pub(crate) fn can_walk_to(&self, to: Vec3) -> bool {
        self.walk_now(self.state.position, to).is_some_and(|walk| self.is_level_with(walk.end, to))
    }

    pub(super) fn is_level_with(&self, a: Vec3, b: Vec3) -> bool {
        (a.z - b.z).abs() <= self.step.half().max(Fx::milli(10))
    }

    /// The same walker, but too thin to hang over an edge.
    pub(super) fn narrowed(&self, width: Fx) -> Self {
        Self { size: Vec3 { x: width, y: width, ..self.size }, ..*self }
    }

    fn crossing<'p>(piece: &'p Piece<'p>, start: &Bounds, motion: Vec3) -> Option<Crossing<'p>> {
        let Piece { obstacle, role } = piece;
        let mut bounds = obstacle.bounds;
        if !bounds.overlaps_in_plan(&start.swept(motion)) {
            return None;
        } else if *role != Role::Door && obstacle.overlaps(start) {
            // Whoever starts inside something can walk out. Beside a passage, only the passage itself must be missed.
            bounds = bounds.grown(Fx::milli(1) - BERTH);
            if *role != Role::Passage || bounds.overlaps(start) {
                return None;
            }
        }
        let planes = if obstacle.incline().is_some() { &[] } else { obstacle.planes() };
        let met = first_contact(&bounds, planes, &column(start), motion, Fx::ZERO)?;
        let from = (met.fraction - GRAZE).max(Fx::ZERO);
        let axis = met.square.map(|(axis, _)| axis);
        Some(Crossing { piece, from, to: (met.leaves + GRAZE).min(Fx::ONE), axis, is_underfoot: false })
    }

    /// Where a straight walk among some pieces would end. It may go into the one passage that it is `entering`.
    pub(super) fn walk(
        &self,
        pieces: &[Piece<'_>],
        room: RoomId,
        from: Vec3,
        to: Vec3,
        entering: Option<PropId>,
    ) -> Option<Walk> {
        let motion = (to - from).horizontal();
        let start = self.box_at(from);
        let mut crossings = SmallVec::<[Crossing<'_>; 32]>::new();
        let runs_along = [(Axis::X, Axis::Y), (Axis::Y, Axis::X)].into_iter().find(|it| motion[it.1].abs() <= PLAY);
        for piece in pieces {
            if runs_along.is_some_and(|(along, across)| may_catch_on(piece, &start, motion, along, across)) {
                return None;
            }
            crossings.extend(Self::crossing(piece, &start, motion));
        }
        let walk = Walk { end: from, through: None, has_more_doors: false, drop: Fx::ZERO, floor: None, entered: None };
        let mut pace = Pace { walk, highest: from.z, roof: Fx::MAX };
        let mut begins = Fx::ZERO;
        while begins < Fx::ONE && pace.walk.entered.is_none() {
            let cuts = crossings.iter().map(|it| if it.from > begins { it.from } else { it.to });
            let ends = cuts.filter(|&cut| cut > begins).fold(Fx::ONE, Fx::min);
            let boxes = [begins, ends].map(|share| start.shifted(motion * share));
            let feet = pace.walk.end.z;
            self.stretch(&mut pace, &mut crossings, room, begins, &boxes, entering)?;
            if pace.walk.end.z > feet
                && (self.would_miss_step(&crossings, begins, &boxes[0], feet, motion)
                    || self.would_glance_off(&crossings, begins, &boxes[0], pace.walk.end.z, motion))
            {
                return None;
            }
            begins = ends;
        }
        Some(Walk { end: Vec3 { z: pace.walk.end.z, ..to }, ..pace.walk })
    }

    /// A tick's move goes along one axis before the other. So an actor who comes to a stair from the side may be beside the
    /// next one, which is too high, before it tries to step up.
    fn would_miss_step(&self, crossings: &[Crossing<'_>], begins: Fx, here: &Bounds, feet: Fx, motion: Vec3) -> bool {
        let stepped_on = crossings.iter().find(|it| it.from == begins && it.is_underfoot);
        let Some(axis) = stepped_on.and_then(|it| it.axis) else { return false };
        let mut ahead = self.two_strides(motion);
        ahead[axis] = ahead[axis].clamp(-Fx::milli(1), Fx::milli(1));
        let beside = here.shifted(ahead);
        crossings.iter().filter(|it| it.piece.role == Role::Solid).map(|it| &it.piece.obstacle).any(|obstacle| {
            obstacle.overlaps(&beside.shifted(Vec3::up(feet + self.step - beside.min.z)))
                && obstacle.bounds.min.z < feet + self.size.z
        })
    }

    /// A step up needs headroom where its tick begins. Without that, an actor slides away along an edge that is at an angle.
    fn would_glance_off(&self, crossings: &[Crossing<'_>], begins: Fx, here: &Bounds, top: Fx, motion: Vec3) -> bool {
        let is_angled = |it: &Crossing<'_>| it.from == begins && it.is_underfoot && it.axis.is_none();
        let lifted = || here.swept(-self.two_strides(motion)).shifted(Vec3::up(top - here.min.z));
        let is_overhead = |it: &Crossing<'_>| {
            let obstacle = &it.piece.obstacle;
            it.piece.role == Role::Solid && !it.is_underfoot && it.from <= begins && obstacle.overlaps(&lifted())
        };
        crossings.iter().any(is_angled) && crossings.iter().any(is_overhead)
    }

    fn two_strides(&self, motion: Vec3) -> Vec3 {
        let speed = self.view.content.player().speed;
        motion.normalised() * (speed + speed).per(self.view.content.tick_rate())
    }

    fn stretch(
        &self,
        pace: &mut Pace,
        crossings: &mut [Crossing<'_>],
        room: RoomId,
        begins: Fx,
        boxes: &[Bounds; 2],
        entering: Option<PropId>,
    ) -> Option<()> {
        let def = self.view.content.room(room);
        let feet = pace.walk.end.z;
        let reach = pace.highest.max(feet + self.step);
        let is_here = |it: &Crossing<'_>| it.from <= begins && begins < it.to;
        let mut floors = [(def.floor, None::<&Piece<'_>>); 2];
        let mut roof = def.roof();
        for it in crossings.iter_mut().filter(|it| is_here(it) && it.piece.role == Role::Solid) {
            let tops = boxes.each_ref().map(|bounds| it.piece.obstacle.top_under(bounds));
            it.is_underfoot |= tops[0] <= reach;
            if !it.is_underfoot {
                roof = roof.min(it.piece.obstacle.bounds.min.z);
            }
            for (floor, top) in floors.iter_mut().zip(tops).filter(|(floor, top)| it.is_underfoot && *top > floor.0) {
                *floor = (top, Some(it.piece));
            }
        }
        let [(first, _), (last, floor)] = floors;
        let is_too_steep = |Piece { obstacle, .. }: &&Piece<'_>| {
            obstacle.incline().is_some_and(|normal| normal.z < self.view.content.steepest.1)
                && obstacle.bounds.max.z - first.min(last) > self.step
        };
        for steep in floors.iter().filter_map(|floor| floor.1).filter(is_too_steep) {
            // Only its foot can be walked down, and right off it.
            let [upper, lower] = boxes.each_ref().map(|bounds| steep.obstacle.top_under(bounds));
            let is_left = crossings.iter().any(|it| core::ptr::eq(it.piece, steep) && it.to < Fx::ONE);
            if !is_left || lower >= upper || upper > feet || upper - steep.obstacle.bounds.min.z > self.size.x {
                return None;
            }
        }
        if first < feet - self.step {
            pace.walk.drop = pace.walk.drop.max(pace.highest - first);
        } else if pace.walk.drop == Fx::ZERO {
            pace.highest = first;
        }
        let head = pace.highest.max(first).max(last).max(feet) + self.size.z;
        let has_room = head <= roof && (first <= feet || first + self.size.z <= pace.roof);
        if first > feet + self.step || !has_room {
            return None;
        }
        for Crossing { piece, .. } in crossings.iter().filter(|it| is_here(it) && it.piece.role != Role::Solid) {
            let Bounds { min, max } = piece.obstacle.bounds;
            let prop = piece.obstacle.prop();
            match piece.role {
                _ if min.z >= head || max.z <= first.min(last) => {}
                Role::Door if pace.walk.through.is_none() => pace.walk.through = prop,
                Role::Door => pace.walk.has_more_doors |= pace.walk.through != prop,
                Role::Passage if prop == entering && max.z - BERTH >= first && min.z + BERTH <= first + self.size.z => {
                    pace.walk.entered = prop;
                }
                _ => return None,
            }
        }
        pace.highest = if pace.walk.drop == Fx::ZERO { last } else { pace.highest.max(last) };
        pace.roof = roof;
        pace.walk.end.z = last;
        pace.walk.floor = floor.and_then(|piece| piece.obstacle.prop());
        Some(())
    }

    /// The height of the highest floor under a box that is no more than a step above its feet.
    pub(super) fn floor_under(&self, pieces: &[Piece<'_>], room: RoomId, bounds: &Bounds) -> Fx {
        let under =
            pieces.iter().filter(|piece| piece.role == Role::Solid && piece.obstacle.bounds.overlaps_in_plan(bounds));
        let tops = under
            .filter(|piece| piece.obstacle.incline().is_some() || piece.obstacle.overlaps(&column(bounds)))
            .map(|piece| piece.obstacle.top_under(bounds));
        tops.filter(|&top| top <= bounds.min.z + self.step).fold(self.view.content.room(room).floor, Fx::max)
    }
}
