//! Keeps enemies apart, without their jamming a doorway.
//!
//! None steps into another. Those with less of their way left go first: each slides round the ones ahead of it and backs
//! off from them, so the foremost always has room. One that is getting nowhere works its way round them, always to the same
//! hand, so that a queue spreads out.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::waking::Post;
use crate::kernel::data::{ActorId, PlayerId, RoomId};
use crate::kernel::num::{Angle, Bounds, Fx, Vec3};
use crate::kernel::space::visit_actors_near;
use crate::kernel::tick::View;

/// The gap that an enemy leaves to one ahead of it. At half of this it backs off.
const SPACE: Fx = Fx::milli(160);
/// How many rings of places round a spawner are tried for a free one.
const RINGS: i32 = 12;
/// The most neighbours that one enemy heeds, so that a heap costs no more than a crowd.
const MOST_HEEDED: usize = 16;
/// The cosine and sine of a sixteenth of a turn, and the most such turns that going round others takes.
const TURN: [Fx; 2] = [Fx::milli(924), Fx::milli(383)];
const MOST_TURNS: usize = 6;
const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub(super) id: ActorId,
    pub(super) room: RoomId,
    pub(super) feet: Vec3,
    pub(super) half_width: Fx,
    pub(super) height: Fx,
    /// The most that it moves in a tick.
    pub(super) pace: Fx,
    /// How far it has yet to go.
    pub(super) rank: Fx,
    pub(super) is_stalled: bool,
}

/// An enemy's id is a roll, so its bits serve to tell enemies apart.
pub(super) const fn number_of(id: ActorId) -> u64 {
    let (ActorId::Npc(number) | ActorId::Player(PlayerId(number))) = id;
    number
}

/// Another member, as the one that is being moved finds it.
#[derive(Clone, Copy)]
struct Neighbour {
    /// From its feet to the mover's.
    apart: Vec3,
    /// Their half widths together.
    widths: Fx,
    /// Between their boxes, along the ground.
    gap: Fx,
    height: Fx,
    is_ahead: bool,
}

/// Where a member is in the lists of its bucket.
#[derive(Clone, Copy)]
struct Link {
    cell: [i32; 2],
    next: u32,
}

/// A stride, less what of it goes toward those ahead, who are each so far behind the member's feet.
fn slide_past(own: &Member, wanted: Vec3, ahead: &[Vec3]) -> Vec3 {
    let mut stride = wanted;
    for &apart in ahead {
        let into = stride.dot(apart);
        if into < Fx::ZERO {
            stride -= apart * (into / apart.dot(apart));
        }
    }
    let is_hemmed_in = || ahead.iter().any(|&apart| stride.dot(apart) < -Fx::milli(1));
    if stride != wanted && (stride.is_within(own.pace.per(8)) || is_hemmed_in()) { Vec3::ZERO } else { stride }
}

/// A stride, turned to the member's own hand until it goes toward none of those ahead.
fn go_round(own: &Member, stride: Vec3, ahead: &[Vec3]) -> Vec3 {
    let [cosine, sine] = TURN;
    let sine = if number_of(own.id) & 1 == 0 { sine } else { -sine };
    let turned = |way: &Vec3| Some(Vec3::flat(way.x * cosine - way.y * sine, way.x * sine + way.y * cosine));
    let mut ways = core::iter::successors(Some(stride), turned).skip(1).take(MOST_TURNS);
    ways.find(|way| ahead.iter().all(|&apart| way.dot(apart) >= Fx::ZERO)).unwrap_or_default()
}

/// The enemies that are awake, filed by where they stood as the tick's moves began.
#[derive(Default)]
pub(super) struct Crowd {
    pub(super) members: Vec<Member>,
    /// The first member in each bucket.
    buckets: Vec<u32>,
    links: Vec<Link>,
    /// Cells are two to this power metres wide.
    shift: u32,
    /// How far from a member's middle another can be and still matter.
    reach: Fx,
    /// The neighbours of the member that is being moved.
    near: Vec<Neighbour>,
}

impl Crowd {
    #[inline]
    fn bucket(&self, [x, y]: [i32; 2]) -> usize {
        let hash = (x as u32).wrapping_mul(0xC13F_A9A9).wrapping_add((y as u32).wrapping_mul(0x91E1_0DA5));
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    /// Files the members.
    pub(super) fn gather(&mut self) {
        let widest = self.members.iter().fold(Fx::ZERO, |most, it| most.max(it.half_width + it.pace));
        self.reach = widest + widest + SPACE;
        self.shift = (self.reach.floor().unsigned_abs() + 1).next_power_of_two().trailing_zeros().min(30);
        self.buckets.clear();
        self.buckets.resize(self.members.len() * 4, NOBODY);
        self.links.clear();
        for at in 0..self.members.len() {
            let Vec3 { x, y, .. } = self.members[at].feet;
            let cell = [x, y].map(|metres| metres.floor() >> self.shift);
            let bucket = self.bucket(cell);
            self.links.push(Link { cell, next: core::mem::replace(&mut self.buckets[bucket], at as u32) });
        }
    }

    /// Members in cells side by side are too near for their differences to overflow, so those are taken on plain numbers.
    #[inline(never)]
    fn find_near(&mut self, at: usize) {
        let own = &self.members[at];
        let cell = |metres: Fx| metres.floor() >> self.shift;
        let [[west, east], [south, north]] =
            [own.feet.x, own.feet.y].map(|it| [cell(it - self.reach), cell(it + self.reach)]);
        let most = (SPACE.max(own.pace + own.pace) + own.half_width).to_bits();
        self.near.clear();
        for x in west..east + 1 {
            for y in south..north + 1 {
                let mut next = self.buckets[self.bucket([x, y])] as usize;
                while let Some((link, other)) = self.links.get(next).zip(self.members.get(next)) {
                    let is_other = core::mem::replace(&mut next, link.next as usize) != at;
                    let distance = |own: Fx, other: Fx| own.to_bits().wrapping_sub(other.to_bits()).wrapping_abs();
                    let furthest = distance(own.feet.x, other.feet.x).max(distance(own.feet.y, other.feet.y));
                    let to_side = furthest.wrapping_sub(other.half_width.to_bits());
                    if to_side >= most || link.cell != [x, y] || !is_other || other.room != own.room {
                        continue;
                    }
                    let apart = own.feet - other.feet;
                    if apart.z < other.height && -apart.z < own.height {
                        let gap = Fx::from_bits(to_side) - own.half_width;
                        let is_ahead = gap < SPACE && (other.rank, other.id) < (own.rank, own.id);
                        let widths = own.half_width + other.half_width;
                        self.near.push(Neighbour { apart, widths, gap, height: other.height, is_ahead });
                        if self.near.len() == MOST_HEEDED {
                            return;
                        }
                    }
                }
            }
        }
    }

    /// What a member makes of the stride that it wants, among the others.
    #[inline(never)]
    pub(super) fn make_way(&mut self, at: usize, wanted: Vec3) -> Vec3 {
        self.find_near(at);
        if self.near.is_empty() {
            return wanted;
        }
        let own = &self.members[at];
        let mut ahead = SmallVec::<[Vec3; MOST_HEEDED]>::new();
        let mut away = Vec3::ZERO;
        for other in self.near.iter().filter(|other| other.is_ahead) {
            let mut apart = other.apart.horizontal();
            if other.gap < Fx::milli(2) - other.widths && apart.is_within(Fx::milli(1)) {
                apart = Angle(number_of(own.id) as u16).direction();
            }
            if other.gap < SPACE.half() {
                away += apart * (own.pace.half() / apart.x.abs().max(apart.y.abs()));
            }
            ahead.push(apart);
        }
        let slid = slide_past(own, wanted, &ahead);
        let is_held_up = own.is_stalled && slid != wanted && slid.is_within(own.pace.half());
        let stride = if is_held_up { go_round(own, wanted, &ahead) } else { slid };
        let stride = if away == Vec3::ZERO { stride } else { (stride + away).clamp_length(own.pace) };
        self.stop_short(stride)
    }

    /// As much of a stride as takes a member into none of its neighbours, along x and then y.
    fn stop_short(&self, stride: Vec3) -> Vec3 {
        let mut moved = stride.horizontal();
        for other in self.near.iter().filter(|other| other.gap < stride.x.abs()) {
            moved.x = other.allow(moved.x, other.apart.x, other.apart.y);
        }
        let furthest = moved.x.abs().max(stride.y.abs());
        for other in self.near.iter().filter(|other| other.gap < furthest) {
            moved.y = other.allow(moved.y, other.apart.y, other.apart.x + moved.x);
        }
        moved
    }

    /// Whether walls have turned the member that last made way into a neighbour that it was clear of.
    pub(super) fn would_intrude(&self, at: usize, feet: Vec3) -> bool {
        let own = &self.members[at];
        let motion = feet - own.feet;
        let furthest = motion.x.abs().max(motion.y.abs());
        self.near.iter().filter(|other| other.gap < furthest && other.gap >= Fx::ZERO).any(|other| {
            let apart = other.apart + motion;
            apart.z < other.height && -apart.z < own.height && apart.x.abs().max(apart.y.abs()) < other.widths
        })
    }
}

impl Neighbour {
    /// As much of a step along one axis as stays out of it, from so far along that axis and so far across.
    #[inline]
    fn allow(&self, step: Fx, along: Fx, across: Fx) -> Fx {
        let room = along.abs() - self.widths;
        match along < Fx::ZERO {
            _ if across.abs() >= self.widths || room < Fx::ZERO => step,
            true => step.min(room),
            false => step.max(-room),
        }
    }
}

/// The place nearest to a point, on the same floor and side of the walls, where a new enemy is clear of the others.
pub(super) fn free_place(view: &View, room: RoomId, at: Vec3, size: Vec3) -> Vec3 {
    let pitch = size.x + SPACE;
    let start = Bounds::standing(at, size);
    let is_free = |offset: Vec3| {
        let bounds = start.shifted(offset).grown(SPACE.half());
        let mut is_free = true;
        visit_actors_near(view, room, &bounds.grown(Fx::ONE), |other| {
            is_free = is_free
                && !(view.actor_bounds(other).is_some_and(|it| it.1.overlaps(&bounds))
                    && view.get::<Post>(other).is_some());
        });
        let fall = |bounds: Bounds| view.slide(room, &bounds, Vec3::up(-size.z)).z;
        is_free
            && (offset == Vec3::ZERO
                || (view.slide(room, &start, offset) == offset && fall(start.shifted(offset)) >= fall(start)))
    };
    let ring = |ring: i32| {
        (-ring..=ring)
            .flat_map(move |x| (-ring..=ring).filter(move |y| x.abs().max(y.abs()) == ring).map(move |y| (x, y)))
    };
    let mut offsets = (0..=RINGS).flat_map(ring).map(|(x, y)| Vec3::flat(x.into(), y.into()) * pitch);
    at + offsets.find(|&offset| is_free(offset)).unwrap_or_default()
}
