//! One table's records and journal.
//!
//! A sealed record is never overwritten. A key's first write in a tick goes to a fresh slot, and the journal notes the
//! slot that it replaced, so undoing a write copies nothing. A slot is free again once no tick can return to it.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use core::any::Any;
use core::mem;
use core::ops::RangeInclusive;

use super::changes::Changes;
use super::digest::{Message, table_tag};
use super::ledger::Ledger;
use super::lookup::{Lookup, SlotId};
use super::schema::Table;
use super::slots::{Age, Slots};
use super::sorted::{Keys, SortedSet};
use super::whole::Whole;
use crate::data::DataError;

/// Where a key's record was before a write, and after it.
#[derive(Clone, Copy)]
struct Write<K> {
    key: K,
    old: Option<SlotId>,
    new: Option<SlotId>,
}

/// Oldest first.
type Journal<K> = VecDeque<Write<K>>;

/// The writes from one on, as slices, which are quicker to go through than a ring.
#[inline]
fn since<K>(journal: &Journal<K>, first: usize) -> [&[Write<K>]; 2] {
    let (older, newer) = journal.as_slices();
    older.get(first..).map_or_else(|| [&newer[first - older.len()..], &[]], |rest| [rest, newer])
}

#[derive(Clone)]
pub(super) struct Column<T: Table> {
    pub(super) lookup: Lookup<T::Key>,
    pub(super) keys: SortedSet<T::Key>,
    pub(super) slots: Slots<T>,
    journal: Journal<T::Key>,
    /// How many of those entries are older than the last seal.
    sealed: usize,
    /// Whether the store has it listed for the next seal.
    pub(super) is_open: bool,
    tag: [u8; 8],
    derived: bool,
    pub(super) audit_from: Option<T::Key>,
}

#[derive(Clone, Copy)]
pub(super) struct Info {
    pub(super) name: &'static str,
    pub(super) version: u32,
    pub(super) travels: bool,
    pub(super) saved: bool,
    pub(super) derived: bool,
    pub(super) count: usize,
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
        let (column, key) = (self.column?, self.keys.next()?);
        if self.last.is_some_and(|last| key > last) { None } else { Some((key, column.get(key)?)) }
    }
}

impl<T: Table> Column<T> {
    pub(super) fn new(derived: bool) -> Self {
        Self {
            lookup: Lookup::new(),
            keys: SortedSet::new(),
            slots: Slots::new(),
            journal: VecDeque::new(),
            sealed: 0,
            is_open: false,
            tag: table_tag(T::NAME, T::VERSION),
            derived,
            audit_from: None,
        }
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.lookup.len()
    }

    #[inline]
    pub(super) fn get(&self, key: T::Key) -> Option<&T> {
        self.lookup.get(&key).map(|slot| &self.slots[slot].record)
    }

    #[inline]
    pub(super) fn iter(&self) -> Rows<'_, T> {
        Rows { keys: self.keys.iter(), last: None, column: Some(self) }
    }

    #[inline]
    pub(super) fn range(&self, keys: RangeInclusive<T::Key>) -> Rows<'_, T> {
        Rows { keys: self.keys.from(*keys.start()), last: Some(*keys.end()), column: Some(self) }
    }

    /// What a key held before the newest journal entries were made.
    pub(super) fn before(&self, key: T::Key, entries: usize) -> Option<&T> {
        let oldest = self.journal.range(self.journal.len() - entries..).find(|write| write.key == key);
        oldest.map_or_else(|| self.get(key), |write| write.old.map(|slot| &self.slots[slot].record))
    }

    pub(super) fn last_key(&self, keys: RangeInclusive<T::Key>) -> Option<T::Key> {
        self.keys.up_to(*keys.end()).filter(|key| key >= keys.start())
    }

    pub(super) fn message<'a>(&self, key: &'a T::Key, record: &'a T) -> Message<'a, T::Key, T> {
        Message { tag: self.tag, key, record }
    }

    /// Replaces a key's record with what `change` makes of it, and says whether there was one.
    #[inline]
    pub(super) fn update(&mut self, key: T::Key, change: impl FnOnce(&T) -> T) -> bool {
        let Some(slot) = self.lookup.get_mut(&key) else { return false };
        let record = change(&self.slots[*slot].record);
        Self::replace(&mut self.slots, &mut self.journal, key, slot, record);
        true
    }

    #[inline]
    pub(super) fn set(&mut self, key: T::Key, record: T) {
        match self.lookup.get_mut(&key) {
            Some(slot) if self.slots[*slot].record == record => {}
            Some(slot) => Self::replace(&mut self.slots, &mut self.journal, key, slot, record),
            None => self.insert(key, record),
        }
    }

    #[inline(always)]
    fn replace(slots: &mut Slots<T>, journal: &mut Journal<T::Key>, key: T::Key, slot: &mut SlotId, record: T) {
        let there = &mut slots[*slot];
        if there.age != Age::Sealed {
            there.record = record;
        } else {
            let new = slots.take(record);
            journal.push_back(Write { key, old: Some(mem::replace(slot, new)), new: Some(new) });
        }
    }

    #[inline(never)]
    fn insert(&mut self, key: T::Key, record: T) {
        let new = self.slots.take(record);
        self.lookup.insert(key, new);
        self.keys.insert(key);
        self.journal.push_back(Write { key, old: None, new: Some(new) });
    }

    pub(super) fn remove(&mut self, key: T::Key) -> Option<T> {
        let old = self.lookup.remove(&key)?;
        self.keys.remove(key);
        self.journal.push_back(Write { key, old: Some(old), new: None });
        let slot = &mut self.slots[old];
        if slot.age == Age::Fresh {
            slot.age = Age::Fleeting;
        }
        Some(slot.record.clone())
    }

    /// Undoes an insertion or a removal.
    #[inline(never)]
    fn undo_move(&mut self, &Write { key, old, new }: &Write<T::Key>) {
        if let Some(old) = old {
            self.lookup.insert(key, old);
            self.keys.insert(key);
        } else {
            self.lookup.remove(&key);
            self.keys.remove(key);
        }
        new.into_iter().for_each(|new| self.slots.free(new));
    }
}

#[cold]
pub(super) fn unhashable(table: &str, cause: DataError) -> ! {
    panic!("the table `{table}` cannot be hashed: {cause}")
}

pub(super) struct Sealed {
    /// How many journal entries the tick made.
    pub(super) entries: usize,
    pub(super) is_empty: bool,
}

/// What the store does to a column without knowing its type.
pub(super) trait AnyColumn: Whole + Any + Send + Sync {
    fn info(&self) -> Info;
    fn duplicate(&self) -> Box<dyn AnyColumn>;
    /// Enters the fresh records in the ledger, and withdraws those that they replaced.
    fn seal(&mut self, ledger: &mut Ledger, changes: &mut Changes) -> Sealed;
    /// Puts back the newest journal entries, and says whether that leaves it empty.
    fn undo(&mut self, entries: usize, changes: &mut Changes) -> bool;
    /// Drops the oldest journal entries.
    fn forget(&mut self, entries: usize);
}

impl<T: Table> AnyColumn for Column<T> {
    fn info(&self) -> Info {
        let (derived, count) = (self.derived, self.count());
        Info { name: T::NAME, version: T::VERSION, travels: T::TRAVELS, saved: T::SAVED, derived, count }
    }

    fn duplicate(&self) -> Box<dyn AnyColumn> {
        Box::new(self.clone())
    }

    fn seal(&mut self, ledger: &mut Ledger, changes: &mut Changes) -> Sealed {
        let first = mem::replace(&mut self.sealed, self.journal.len());
        if !self.derived {
            self.slots.open_accounts(ledger);
        }
        for writes in since(&self.journal, first) {
            for Write { key, old, new } in writes {
                changes.note(key);
                if let Some(old) = old.map(|old| &self.slots[old]).filter(|old| old.age == Age::Sealed && !self.derived)
                {
                    ledger.withdraw(old.account);
                }
                let Some(new) = new.map(|new| &mut self.slots[new]).filter(|new| new.age == Age::Fresh) else {
                    continue;
                };
                new.age = Age::Sealed;
                if !self.derived {
                    let message = Message { tag: self.tag, key, record: &new.record };
                    ledger.enter(new.account, &message).unwrap_or_else(|cause| unhashable(T::NAME, cause));
                }
            }
        }
        self.is_open = false;
        Sealed { entries: self.sealed - first, is_empty: self.count() == 0 }
    }

    fn undo(&mut self, entries: usize, changes: &mut Changes) -> bool {
        let mut journal = mem::take(&mut self.journal);
        self.sealed = journal.len() - entries;
        for writes in since(&journal, self.sealed).into_iter().rev() {
            for write in writes.iter().rev() {
                changes.note(&write.key);
                if let (Some(old), Some(new)) = (write.old, write.new)
                    && let Some(slot) = self.lookup.get_mut(&write.key)
                {
                    *slot = old;
                    self.slots.free(new);
                } else {
                    self.undo_move(write);
                }
            }
        }
        journal.truncate(self.sealed);
        self.journal = journal;
        self.count() == 0
    }

    fn forget(&mut self, entries: usize) {
        for _ in 0..entries {
            self.journal.pop_front().and_then(|write| write.old).into_iter().for_each(|old| self.slots.free(old));
        }
        self.sealed -= entries;
    }
}
