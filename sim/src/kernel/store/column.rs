//! One table: its keys, its records, and all that must be compiled for each type of record. The rest is not.

use core::mem;
use core::ops::RangeInclusive;

use super::changes::Changes;
use super::digest::unhashable;
use super::erased::ErasedColumn;
use super::index::{AnyIndex, Index, Write, between};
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
    pub(super) fn empty() -> ErasedColumn {
        ErasedColumn::new(Self { index: Index::new(), slots: Slots::new(), is_open: false })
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

    /// A key's record in a slot that this tick can write to.
    #[inline]
    pub(super) fn edit(&mut self, key: T::Key) -> Option<&mut T> {
        let Index { lookup, journal, free, .. } = &mut self.index;
        let slot = lookup.get_mut(&key)?;
        let there = &self.slots[*slot];
        if there.age != Age::Fresh {
            let copy = there.record.clone();
            let new = self.slots.take(free, copy);
            journal.push_back(Write { key, old: Some(mem::replace(slot, new)), new: Some(new) });
        }
        Some(&mut self.slots[*slot].record)
    }

    #[inline]
    pub(super) fn set(&mut self, key: T::Key, record: T) {
        let Index { lookup, journal, free, .. } = &mut self.index;
        let Some(slot) = lookup.get_mut(&key) else { return self.insert(key, record) };
        match &mut self.slots[*slot] {
            there if there.record == record => {}
            there if there.age == Age::Fresh => there.record = record,
            _ => {
                let new = self.slots.take(free, record);
                journal.push_back(Write { key, old: Some(mem::replace(slot, new)), new: Some(new) });
            }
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

/// What to do with journal entries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pass {
    /// End the tick of those that are not sealed.
    Seal,
    /// Enter the records of so many sealed ones in the running hash, and subtract those that they replaced.
    Digest(usize),
    SealAndDigest,
}

pub(super) struct Sealed {
    /// How many journal entries the tick made.
    pub(super) entries: usize,
    pub(super) is_empty: bool,
}

/// What the store does to a column without knowing its type.
pub(super) trait AnyColumn: Send + Sync {
    fn duplicate(&self) -> ErasedColumn;
    fn seal(&mut self, pass: Pass, info: &TableInfo, hash: &mut RunningHash, changes: &mut Changes) -> Sealed;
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
    fn duplicate(&self) -> ErasedColumn {
        ErasedColumn::new(self.clone())
    }

    fn seal(&mut self, pass: Pass, info: &TableInfo, hash: &mut RunningHash, changes: &mut Changes) -> Sealed {
        let entries = self.index.begin_pass(pass, changes);
        let digests = pass != Pass::Seal && info.role != Role::Index;
        let age = if pass == Pass::Seal { Age::Undigested } else { Age::Digested };
        if digests {
            self.slots.reserve_digests(hash);
        }
        for writes in between(&self.index.journal, entries.clone()) {
            for Write { key, old, new } in writes {
                if digests
                    && let Some(old) = old.map(|old| &self.slots[old])
                    && old.age == Age::Digested
                {
                    hash.subtract(old.digest_at);
                }
                let Some(new) = new.map(|new| &mut self.slots[new]).filter(|new| new.age != Age::Discarded) else {
                    continue;
                };
                new.age = age;
                if digests && let Err(cause) = hash.enter(new.digest_at, info.tag, key, &new.record) {
                    unhashable(info.name, cause);
                }
            }
        }
        self.is_open &= matches!(pass, Pass::Digest(_));
        Sealed { entries: entries.len(), is_empty: self.count() == 0 }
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
        // A saved record is nothing if it only wraps an empty option, and it is still a record.
        let record = if replace && matches!(record, Value::Null) { None } else { Some(reading.strictly(record)?) };
        self.take_out(key);
        if let Some(record) = record {
            self.insert(key, record);
        }
        Ok(())
    }
}
