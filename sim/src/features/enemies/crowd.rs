//! Keeps enemies apart, without their jamming a doorway.
//!
//! None steps into another. Those with less of their way left go first: each slides round the ones ahead of it and backs
//! off from them, so the foremost always has room. One that is getting nowhere works its way round them, always to the same
//! hand, so that a queue spreads out.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::waking::Post;
use crate::kernel::data::{ActorId, PlayerId, RoomId};
use crate::kernel::num::{Angle, Axis, Bounds, Fx, Vec3};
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

impl Member {
    /// How far its box is from another's along the ground, with its feet at a point. `None` on another storey.
    #[inline]
    fn gap_to(&self, feet: Vec3, other: &Self) -> Option<Fx> {
        let apart = feet - other.feet;
        (apart.z < other.height && -apart.z < self.height)
            .then(|| apart.x.abs().max(apart.y.abs()) - self.half_width - other.half_width)
    }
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
    let is_hemmed_in = ahead.iter().any(|&apart| stride.dot(apart) < -Fx::milli(1));
    if stride != wanted && (is_hemmed_in || stride.is_within(own.pace.per(8))) { Vec3::ZERO } else { stride }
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
    /// The first member in each bucket, and each member's cell and the next in its bucket.
    buckets: Vec<u32>,
    links: Vec<([i32; 2], u32)>,
    /// Cells are two to this power metres wide.
    shift: u32,
    /// How far from a member's middle another can be and still matter.
    reach: Fx,
    /// The neighbours of the member that is being moved.
    near: Vec<u32>,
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
            self.links.push((cell, core::mem::replace(&mut self.buckets[bucket], at as u32)));
        }
    }

    fn find_near(&mut self, at: usize) {
        let own = self.members[at];
        let cells = |metres: Fx| {
            ((metres - self.reach).floor() >> self.shift)..((metres + self.reach).floor() >> self.shift) + 1
        };
        let (columns, rows) = (cells(own.feet.x), cells(own.feet.y));
        self.near.clear();
        for x in columns {
            for y in rows.clone() {
                let mut next = self.buckets[self.bucket([x, y])];
                while let Some(&(cell, after)) = self.links.get(next as usize).filter(|_| self.near.len() < MOST_HEEDED)
                {
                    let other = &self.members[next as usize];
                    if cell == [x, y]
                        && next as usize != at
                        && other.room == own.room
                        && own.gap_to(own.feet, other).is_some_and(|gap| gap < SPACE.max(own.pace + own.pace))
                    {
                        self.near.push(next);
                    }
                    next = after;
                }
            }
        }
    }

    fn neighbours(&self) -> impl Iterator<Item = &Member> {
        self.near.iter().map(|&at| &self.members[at as usize])
    }

    /// What a member makes of the stride that it wants, among the others.
    pub(super) fn make_way(&mut self, at: usize, wanted: Vec3) -> Vec3 {
        self.find_near(at);
        if self.near.is_empty() {
            return wanted;
        }
        let own = self.members[at];
        let is_ahead =
            |other: &&Member| (other.rank, other.id) < (own.rank, own.id) && own.gap_to(own.feet, other) < Some(SPACE);
        let mut ahead = SmallVec::<[Vec3; MOST_HEEDED]>::new();
        let mut away = Vec3::ZERO;
        for other in self.neighbours().filter(is_ahead) {
            let apart = Some((own.feet - other.feet).horizontal()).filter(|apart| !apart.is_within(Fx::milli(1)));
            let apart = apart.unwrap_or_else(|| Angle(number_of(own.id) as u16).direction());
            if own.gap_to(own.feet, other) < Some(SPACE.half()) {
                away += apart * (own.pace.half() / apart.x.abs().max(apart.y.abs()));
            }
            ahead.push(apart);
        }
        let slid = slide_past(&own, wanted, &ahead);
        let is_held_up = own.is_stalled && slid != wanted && slid.is_within(own.pace.half());
        let stride = if is_held_up { go_round(&own, wanted, &ahead) } else { slid };
        let stride = if away == Vec3::ZERO { stride } else { (stride + away).clamp_length(own.pace) };
        self.stop_short(&own, stride)
    }

    /// As much of a stride as takes a member into none of its neighbours, along x and then y.
    fn stop_short(&self, own: &Member, stride: Vec3) -> Vec3 {
        let mut feet = own.feet;
        for (axis, across) in [(Axis::X, Axis::Y), (Axis::Y, Axis::X)] {
            let mut allowed = stride[axis];
            for other in self.neighbours().filter(|_| stride[axis] != Fx::ZERO) {
                let apart = other.feet - feet;
                let widths = own.half_width + other.half_width;
                let room = apart[axis].abs() - widths;
                if apart[across].abs() < widths && room >= Fx::ZERO {
                    allowed = if apart[axis] > Fx::ZERO { allowed.min(room) } else { allowed.max(-room) };
                }
            }
            feet[axis] += allowed;
        }
        feet - own.feet
    }

    /// Whether walls have turned the member that last made way into a neighbour that it was clear of.
    pub(super) fn would_intrude(&self, at: usize, feet: Vec3) -> bool {
        let own = &self.members[at];
        let is_in = |feet: Vec3, other: &Member| own.gap_to(feet, other).is_some_and(|gap| gap < Fx::ZERO);
        self.neighbours().any(|other| is_in(feet, other) && !is_in(own.feet, other))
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
