//! Room for one table's records: those that are current, and those that a rewind could bring back.

use alloc::vec::Vec;
use core::any::Any;
use core::ops::{Index, IndexMut};

use super::lookup::SlotId;
use super::running_hash::RunningHash;
use super::schema::Table;
use crate::kernel::data::AnyValue;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Age {
    /// Written since the last seal, so it can be written again in place.
    Fresh,
    /// Sealed, and not yet in the running hash.
    Undigested,
    Digested,
    /// Written and then removed within one tick, so never hashed.
    Discarded,
}

#[derive(Clone)]
pub(super) struct Slot<T> {
    /// In a free slot, whatever was last there.
    pub(super) record: T,
    /// Where the running hash keeps its digest.
    pub(super) digest_at: u32,
    pub(super) age: Age,
}

#[derive(Clone)]
pub(super) struct Slots<T> {
    all: Vec<Slot<T>>,
    /// How many have a place for their digest.
    reserved: usize,
}

impl<T> Slots<T> {
    pub(super) const fn new() -> Self {
        Self { all: Vec::new(), reserved: 0 }
    }

    /// Puts a record in a slot of its own.
    #[inline]
    pub(super) fn take(&mut self, free: &mut Vec<SlotId>, record: T) -> SlotId {
        let Some(id) = free.pop() else {
            // Here, because a record that is passed to a call goes through the stack, and reading it back stalls.
            self.all.push(Slot { record, digest_at: 0, age: Age::Fresh });
            return added(free, self.all.len());
        };
        let slot = &mut self[id];
        slot.record = record;
        slot.age = Age::Fresh;
        id
    }

    /// Gives each new slot a place for its digest, which it keeps for good.
    #[inline]
    pub(super) fn reserve_digests(&mut self, hash: &mut RunningHash) {
        while let Some(slot) = self.all.get_mut(self.reserved) {
            slot.digest_at = hash.reserve_digest();
            self.reserved += 1;
        }
    }
}

/// The last of so many slots.
#[cold]
fn added(free: &mut Vec<SlotId>, slots: usize) -> SlotId {
    // Now, so that a rewind never has to.
    free.reserve(slots);
    SlotId::last_of(slots)
}

impl<T> Index<SlotId> for Slots<T> {
    type Output = Slot<T>;
    #[inline]
    fn index(&self, id: SlotId) -> &Slot<T> {
        &self.all[id.index()]
    }
}

impl<T> IndexMut<SlotId> for Slots<T> {
    #[inline]
    fn index_mut(&mut self, id: SlotId) -> &mut Slot<T> {
        &mut self.all[id.index()]
    }
}

/// Slots with their type of record erased, for what goes through a whole table.
pub(super) trait AnySlots: Any {
    fn record(&self, slot: SlotId) -> &dyn AnyValue;
    /// `None` until it has a digest.
    fn digest_at(&self, slot: SlotId) -> Option<u32>;
    fn is_discarded(&self, slot: SlotId) -> bool;
    /// Whether a record equals one of another store's.
    fn equals(&self, slot: SlotId, other: &dyn AnySlots, theirs: SlotId) -> bool;
}

impl<T: Table> AnySlots for Slots<T> {
    fn record(&self, slot: SlotId) -> &dyn AnyValue {
        &self[slot].record
    }

    fn digest_at(&self, slot: SlotId) -> Option<u32> {
        (self[slot].age == Age::Digested).then_some(self[slot].digest_at)
    }

    fn is_discarded(&self, slot: SlotId) -> bool {
        self[slot].age == Age::Discarded
    }

    fn equals(&self, slot: SlotId, other: &dyn AnySlots, theirs: SlotId) -> bool {
        matches!((other as &dyn Any).downcast_ref::<Self>(), Some(other) if self[slot].record == other[theirs].record)
    }
}
