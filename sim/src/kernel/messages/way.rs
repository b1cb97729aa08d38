//! What a prop tells a route about itself.

use crate::kernel::data::RoomId;
use crate::kernel::num::Vec3;

/// How a prop can be part of a route. See [`PropKind::way`](crate::PropKind::way).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Way<'a> {
    /// It is only in the way or not.
    None,
    /// The actor can open it with the verb `open`, or it is opening.
    Opens,
    /// It sends the actor to a room and a point.
    LeadsTo(RoomId, Vec3),
    /// It carries whoever stands on it.
    Carries(Ride<'a>),
}

/// A prop that goes between two ends. If an actor can `use` it, that sends it to the other end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ride<'a> {
    /// Its position at the first end.
    pub start: Vec3,
    /// The positions that it then passes through, up to the last end.
    pub path: &'a [Vec3],
    /// Whether it is at the last end or on its way there, and not the first.
    pub is_outward: bool,
    /// Whether it goes to and fro by itself.
    pub shuttles: bool,
    /// For the first end and the last: whether standing on its middle there sets it off.
    pub sets_off: [bool; 2],
}

impl<'a> Ride<'a> {
    /// One that stays at its first end.
    pub const fn new(start: Vec3, path: &'a [Vec3]) -> Self {
        Self { start, path, is_outward: false, shuttles: false, sets_off: [false; 2] }
    }

    /// Its position at the last end, or at the first.
    pub fn end(&self, last: bool) -> Vec3 {
        self.path.last().copied().filter(|_| last).unwrap_or(self.start)
    }
}
