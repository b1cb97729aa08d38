//! Work that a driver puts off or spreads out: hashing a tick only once it is final, and taking a snapshot in slices.

use alloc::vec::Vec;
use core::fmt;

use super::World;
use super::snapshot::ENCODED;
use crate::kernel::content::Digest;
use crate::kernel::messages::{Control, Event, Input};
use crate::kernel::num::Tick;
use crate::kernel::store::{FrozenStore, Store};

/// [`World::step`], but with the tick's digests left for [`hash_at`]. Until then [`World::hash`] is right, and slower.
pub fn step_unhashed<'w>(world: &'w mut World, inputs: &[Input], controls: &[Control]) -> &'w [Event] {
    world.step_and(inputs, controls, Store::seal_lazily)
}

/// The hash of a tick that can be rewound to.
pub fn hash_at(world: &mut World, tick: Tick) -> Option<Digest> {
    let ticks = world.tick().checked_sub(tick)?.try_into().ok()?;
    let sum = world.view.store.earlier_sum(ticks)?;
    Some(world.hash_with(tick, sum))
}

/// How many ticks a world and those that it was cloned from have hashed, counting each run of one.
pub fn ticks_hashed(world: &World) -> u64 {
    world.store.ticks_digested
}

/// What [`World::snapshot`] would have given on one tick, made while the world goes on.
///
/// Until it is done, the world must keep that tick in its journal, and never go back before it.
pub struct SlicedSnapshot {
    tick: Tick,
    /// No tick up to this one has run since the last slice, or will again.
    settled: Tick,
    tables: FrozenStore,
    bytes: Vec<u8>,
    /// How many of the bytes have been given out, and their checksum.
    given: usize,
    checksum: blake3::Hasher,
    is_done: bool,
}

impl fmt::Debug for SlicedSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SlicedSnapshot").field("tick", &self.tick).finish_non_exhaustive()
    }
}

impl SlicedSnapshot {
    /// `None` if the tick cannot be rewound to. It is made in `room`, whose contents do not matter.
    pub fn begin(world: &World, tick: Tick, mut room: Vec<u8>) -> Option<Self> {
        let ticks = world.tick().checked_sub(tick).filter(|_| tick >= world.oldest_tick())?;
        room.clear();
        room.extend(world.snapshot_header(tick));
        let tables = world.store.freeze(ticks as usize, &mut room);
        Some(Self {
            tick,
            settled: tick,
            tables,
            bytes: room,
            given: 0,
            checksum: blake3::Hasher::new(),
            is_done: false,
        })
    }

    /// The tick that it is of.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// At most so many records are left.
    pub fn records_left(&self) -> usize {
        self.tables.records()
    }

    /// Whether it has given all its bytes.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// The bytes of some more records. The world will never again go back before `settled`.
    pub fn next_slice(&mut self, world: &World, settled: Tick, records: usize) -> &[u8] {
        let first = self.given;
        if !self.is_done {
            let ticks = (world.tick() - core::mem::replace(&mut self.settled, settled)) as usize;
            self.is_done = self.tables.write_more(&world.store, ticks, records, &mut self.bytes).expect(ENCODED);
            self.checksum.update(&self.bytes[first..]);
            if self.is_done {
                self.bytes.extend_from_slice(self.checksum.finalize().as_bytes());
            }
            self.given = self.bytes.len();
        }
        &self.bytes[first..]
    }

    /// All the slices so far.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}
