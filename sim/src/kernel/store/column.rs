//! One table: its keys, its records, and all that must be compiled for each type of record. The rest is not.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;
use core::mem;
use core::ops::RangeInclusive;

use super::changes::Changes;
use super::digest::unhashable;
use super::index::{AnyIndex, Index, Journal, Write, since};
use super::lookup::SlotId;
use super::running_hash::RunningHash;
use super::schema::{Role, Table, TableInfo};
use super::slots::{Age, AnySlots, Slots};
use super::sorted::Keys;
use crate::kernel::data::{DataError, Reader, Reading, Value};

#[derive(Clone)]
pub(super) struct Column<T: Table> {
    index: Index<T::Key>,
    slots: Slots<T>,
    /// Whether the store has it listed for the next seal.
    pub(super) is_open: bool,
}

/// Records in key order.
pub(super) struct Rows<'a, T: Table> {
    keys: Keys<'a, T::Key>,
    last: Option<T::Key>,
    column: Option<&'a Column<T>>,
}

impl<T: Table> Rows<'_, T> {
    #[inline]
    pub(super) fn none() -> Self {
        Self { keys: Keys::none(), last: None, column: None }
    }
}

impl<'a, T: Table> Iterator for Rows<'a, T> {
    type Item = (T::Key, &'a T);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let column = self.column?;
        let key = self.keys.next()?;
        if self.last.is_some_and(|last| key > last) { None } else { Some((key, column.get(key)?)) }
    }
}

impl<T: Table> Column<T> {
    #[cold]
    pub(super) fn empty() -> Box<dyn AnyColumn> {
        Box::new(Self { index: Index::new(), slots: Slots::new(), is_open: false })
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.index.lookup.len()
    }

    #[inline]
    pub(super) fn get(&self, key: T::Key) -> Option<&T> {
        Some(&self.slots[self.index.lookup.get(&key)?].record)
    }

    #[inline]
    pub(super) fn iter(&self) -> Rows<'_, T> {
        Rows { keys: self.index.keys.iter(), last: None, column: Some(self) }
    }

    #[inline]
    pub(super) fn range(&self, keys: RangeInclusive<T::Key>) -> Rows<'_, T> {
        Rows { keys: self.index.keys.from(*keys.start()), last: Some(*keys.end()), column: Some(self) }
    }

    /// What each of the newest journal entries replaced.
    pub(super) fn replaced(&self, entries: usize) -> impl Iterator<Item = (T::Key, Option<&T>)> {
        let writes = self.index.journal.range(self.index.journal.len() - entries..);
        writes.map(|write| (write.key, write.old.map(|slot| &self.slots[slot].record)))
    }

    pub(super) fn last_key(&self, keys: RangeInclusive<T::Key>) -> Option<T::Key> {
        self.index.keys.up_to(*keys.end()).filter(|key| key >= keys.start())
    }

    /// Replaces a key's record with what `change` makes of it, and says whether there was one.
    #[inline]
    pub(super) fn update(&mut self, key: T::Key, change: impl FnOnce(&T) -> T) -> bool {
        let Index { lookup, journal, free, .. } = &mut self.index;
        let Some(slot) = lookup.get_mut(&key) else { return false };
        let record = change(&self.slots[*slot].record);
        replace(&mut self.slots, journal, free, key, slot, record);
        true
    }

    #[inline]
    pub(super) fn set(&mut self, key: T::Key, record: T) {
        let Index { lookup, journal, free, .. } = &mut self.index;
        match lookup.get_mut(&key) {
            Some(slot) if self.slots[*slot].record == record => {}
            Some(slot) => replace(&mut self.slots, journal, free, key, slot, record),
            None => self.insert(key, record),
        }
    }

    #[inline(never)]
    fn insert(&mut self, key: T::Key, record: T) {
        let slot = self.slots.take(&mut self.index.free, record);
        self.index.insert(key, slot);
    }

    pub(super) fn remove(&mut self, key: T::Key) -> Option<T> {
        Some(self.take_out(key)?.clone())
    }

    #[inline]
    fn take_out(&mut self, key: T::Key) -> Option<&T> {
        let slot = &mut self.slots[self.index.remove(key)?];
        if slot.age == Age::Fresh {
            slot.age = Age::Discarded;
        }
        Some(&slot.record)
    }
}

#[inline(always)]
fn replace<T: Table>(
    slots: &mut Slots<T>,
    journal: &mut Journal<T::Key>,
    free: &mut Vec<SlotId>,
    key: T::Key,
    slot: &mut SlotId,
    record: T,
) {
    let there = &mut slots[*slot];
    if there.age != Age::Sealed {
        there.record = record;
    } else {
        let new = slots.take(free, record);
        journal.push_back(Write { key, old: Some(mem::replace(slot, new)), new: Some(new) });
    }
}

pub(super) struct Sealed {
    /// How many journal entries the tick made.
    pub(super) entries: usize,
    pub(super) is_empty: bool,
}

/// What the store does to a column without knowing its type.
pub(super) trait AnyColumn: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn AnyColumn>;
    /// Enters the fresh records in the running hash, and subtracts those that they replaced.
    fn seal(&mut self, info: &TableInfo, hash: &mut RunningHash, changes: &mut Changes) -> Sealed;
    /// Puts back the newest journal entries, and says whether that leaves it empty.
    fn undo(&mut self, entries: usize, changes: &mut Changes) -> bool;
    /// Drops the oldest journal entries.
    fn forget(&mut self, entries: usize);
    fn parts(&self) -> (&dyn AnyIndex, &dyn AnySlots);
    fn parts_mut(&mut self) -> (&mut dyn AnyIndex, &dyn AnySlots);
    /// Marks it as open, and says whether it already was.
    fn open(&mut self) -> bool;
    /// Adds a key and a record from their compact form, unless the key is taken.
    fn decode(&mut self, reader: &mut Reader<'_>) -> Result<(), DataError>;
    /// Stores a key and a record from their self-describing form. A record of nothing removes the key.
    fn put(&mut self, reading: &Reading<'_>, key: &Value, record: &Value, replace: bool) -> Result<(), DataError>;
}

impl<T: Table> AnyColumn for Column<T> {
    #[cold]
    fn duplicate(&self) -> Box<dyn AnyColumn> {
        Box::new(self.clone())
    }

    fn seal(&mut self, info: &TableInfo, hash: &mut RunningHash, changes: &mut Changes) -> Sealed {
        let first = mem::replace(&mut self.index.sealed, self.index.journal.len());
        let is_hashed = info.role != Role::Index;
        if is_hashed {
            self.slots.reserve_digests(hash);
        }
        for writes in since(&self.index.journal, first) {
            for Write { key, old, new } in writes {
                changes.note(key);
                if let Some(old) = *old
                    && is_hashed
                    && self.slots[old].age == Age::Sealed
                {
                    hash.subtract(self.slots[old].digest_at);
                }
                let Some(new) = *new else { continue };
                let new = &mut self.slots[new];
                if new.age != Age::Fresh {
                    continue;
                }
                new.age = Age::Sealed;
                if is_hashed && let Err(cause) = hash.enter(new.digest_at, info.tag, key, &new.record) {
                    unhashable(info.name, cause);
                }
            }
        }
        self.is_open = false;
        Sealed { entries: self.index.sealed - first, is_empty: self.count() == 0 }
    }

    fn undo(&mut self, entries: usize, changes: &mut Changes) -> bool {
        self.index.undo(entries, changes)
    }

    fn forget(&mut self, entries: usize) {
        self.index.forget(entries);
    }

    fn parts(&self) -> (&dyn AnyIndex, &dyn AnySlots) {
        (&self.index, &self.slots)
    }

    fn parts_mut(&mut self) -> (&mut dyn AnyIndex, &dyn AnySlots) {
        (&mut self.index, &self.slots)
    }

    fn open(&mut self) -> bool {
        mem::replace(&mut self.is_open, true)
    }

    fn decode(&mut self, reader: &mut Reader<'_>) -> Result<(), DataError> {
        let key = reader.read()?;
        let record = reader.read()?;
        if self.index.lookup.get(&key).is_none() {
            self.insert(key, record);
        }
        Ok(())
    }

    #[cold]
    fn put(&mut self, reading: &Reading<'_>, key: &Value, record: &Value, replace: bool) -> Result<(), DataError> {
        let key = reading.strictly(key)?;
        if !replace && self.index.lookup.get(&key).is_some() {
            return Ok(());
        }
        let record = if matches!(record, Value::Null) { None } else { Some(reading.strictly(record)?) };
        self.take_out(key);
        if let Some(record) = record {
            self.insert(key, record);
        }
        Ok(())
    }
}
