//! One workload with no game rules, for our store and its peers.
//!
//! Each frame rewinds to the same tick, so all end in the same state however many frames each has run.

mod chart;
mod copying;
mod journalled;
mod sweep;

use serde::{Deserialize, Serialize};

pub use self::copying::Copying;
pub use self::journalled::Journalled;
pub use self::sweep::{Entrant, sweep};

/// A record of 32 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Record([u64; 4]);

impl Record {
    /// What a key starts with.
    pub fn new(key: u32) -> Self {
        Self([key.into(), 1, 2, 3])
    }

    /// What a tick makes of it.
    #[inline]
    #[must_use]
    pub fn changed(self, tick: u64) -> Self {
        let [a, b, c, d] = self.0;
        Self([b, c, d, a.wrapping_mul(31).wrapping_add(tick)])
    }
}

/// The size of a workload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// How many records there are, with keys from 0.
    pub records: u32,
    /// How many of them each tick changes.
    pub changed: u32,
}

impl Workload {
    /// The keys that a tick changes, scattered over the whole table. The multiplier is prime, so none comes twice.
    #[inline]
    pub fn touched(self, tick: u64) -> impl Iterator<Item = u32> {
        let (records, changed) = (u64::from(self.records), u64::from(self.changed));
        (0..changed).map(move |n| ((tick * changed + n) * 2_654_435_761 % records) as u32)
    }

    /// The records at the start.
    pub fn start(self) -> Vec<Record> {
        (0..self.records).map(Record::new).collect()
    }

    /// Runs one tick on plain records.
    #[inline]
    fn step(self, state: &mut [Record], tick: u64) {
        self.touched(tick).for_each(|key| state[key as usize] = state[key as usize].changed(tick));
    }
}

/// One way to keep state that can be rolled back.
pub trait Contender {
    /// Goes back to the start, then [`DEPTH`](crate::DEPTH) times changes a tick's records, saves and hashes.
    fn frame(&mut self);

    /// The records, in key order.
    fn state(&mut self) -> Vec<Record>;
}
