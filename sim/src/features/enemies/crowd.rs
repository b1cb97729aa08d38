//! Keeps enemies apart, without their jamming a doorway.
//!
//! None steps into another. Those with less of their way left go first: each slides round the ones ahead of it and backs
//! off from them, so the foremost always has room.

use alloc::vec::Vec;

use super::waking::Post;
use crate::kernel::data::{ActorId, RoomId};
use crate::kernel::num::{Angle, Axis, Bounds, Fx, Vec3};
use crate::kernel::space::visit_actors_near;
use crate::kernel::tick::View;

/// The gap that an enemy leaves to one ahead of it. At half of this it backs off.
const SPACE: Fx = Fx::milli(160);
/// How many rings of places round a spawner are tried for a free one.
const RINGS: i32 = 12;
/// The most neighbours that one enemy heeds, so that a heap costs no more than a crowd.
const MOST_HEEDED: usize = 16;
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
        let mut stride = wanted;
        let mut away = Vec3::ZERO;
        let mut count = 0;
        for other in self.neighbours().filter(is_ahead) {
            let mut apart = (own.feet - other.feet).horizontal();
            if apart.is_within(Fx::milli(1)) {
                apart = Angle(
                    own.id.to_bytes().iter().fold(0, |sum: u16, &byte| sum.wrapping_mul(251).wrapping_add(byte.into())),
                )
                .direction();
            }
            let into = stride.dot(apart);
            if into < Fx::ZERO {
                stride -= apart * (into / apart.dot(apart));
                count += 1;
            }
            if own.gap_to(own.feet, other) < Some(SPACE.half()) {
                away += apart * (own.pace.half() / apart.x.abs().max(apart.y.abs()));
            }
        }
        let is_hemmed_in = count > 1
            && self
                .neighbours()
                .filter(is_ahead)
                .any(|it| stride.dot((own.feet - it.feet).horizontal()) < -Fx::milli(1));
        if is_hemmed_in || (count > 0 && stride.is_within(own.pace.per(8))) {
            stride = Vec3::ZERO;
        }
        stride = (stride + away).clamp_length(own.pace.max(wanted.x.abs() + wanted.y.abs()).min(own.pace + own.pace));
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
