//! Room for one table's records: those that are current, and those that a rewind could bring back.
//!
//! The slot freed last is taken first, so a tick that is run again writes where it did before.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use super::ledger::Ledger;
use super::lookup::SlotId;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Age {
    /// Written since the last seal, so it can be written again in place.
    Fresh,
    Sealed,
    /// Written and then removed within one tick, so never hashed.
    Fleeting,
}

#[derive(Clone)]
pub(super) struct Slot<T> {
    /// In a free slot, whatever was last there.
    pub(super) record: T,
    /// Where the ledger keeps its digest.
    pub(super) account: u32,
    pub(super) age: Age,
}

#[derive(Clone)]
pub(super) struct Slots<T> {
    all: Vec<Slot<T>>,
    free: Vec<SlotId>,
    /// How many have an account.
    accounted: usize,
}

impl<T> Slots<T> {
    pub(super) const fn new() -> Self {
        Self { all: Vec::new(), free: Vec::new(), accounted: 0 }
    }

    /// Puts a record in a slot of its own.
    #[inline]
    pub(super) fn take(&mut self, record: T) -> SlotId {
        let Some(id) = self.free.pop() else {
            // Here, because a record that is passed to a call goes through the stack, and reading it back stalls.
            self.all.push(Slot { record, account: 0, age: Age::Fresh });
            return self.added();
        };
        let slot = &mut self[id];
        (slot.record, slot.age) = (record, Age::Fresh);
        id
    }

    #[cold]
    fn added(&mut self) -> SlotId {
        // Now, so that a rewind never has to.
        self.free.reserve(self.all.len());
        SlotId::last_of(self.all.len())
    }

    #[inline]
    pub(super) fn free(&mut self, id: SlotId) {
        self.free.push(id);
    }

    /// Gives each new slot an account, which it keeps for good.
    #[inline]
    pub(super) fn open_accounts(&mut self, ledger: &mut Ledger) {
        self.all[self.accounted..].iter_mut().for_each(|slot| slot.account = ledger.open_account());
        self.accounted = self.all.len();
    }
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
