//! One table's records and journal.
//!
//! A record is journalled on its first write in a tick, and its digest leaves the sum then. It stays dirty until the
//! tick is sealed, so later writes in that tick cost nothing more.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::any::Any;
use core::mem;
use core::ops::RangeInclusive;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::changes::Changes;
use super::digest::{Batch, Sum, table_tag};
use super::schema::{Quick, Table};
use super::sorted::SortedSet;
use super::whole::Whole;

#[derive(Clone)]
pub(super) struct Slot<T> {
    pub(super) record: T,
    pub(super) digest: Sum,
    dirty: bool,
}

#[derive(Clone)]
pub(super) struct Column<T: Table> {
    pub(super) slots: HashMap<T::Key, Slot<T>, Quick>,
    pub(super) keys: SortedSet<T::Key>,
    /// What each written key held before, oldest first.
    journal: VecDeque<(T::Key, Option<Slot<T>>)>,
    /// How many of those entries are newer than the last seal.
    unsealed: usize,
    /// The keys whose records are in the batch, in its order.
    hashing: Vec<T::Key>,
    pub(super) tag: [u8; 8],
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

impl<T: Table> Column<T> {
    pub(super) fn new(derived: bool) -> Self {
        Self {
            slots: HashMap::default(),
            keys: SortedSet::new(),
            journal: VecDeque::new(),
            unsealed: 0,
            hashing: Vec::new(),
            tag: table_tag(T::NAME, T::VERSION),
            derived,
            audit_from: None,
        }
    }

    #[inline]
    pub(super) fn is_open(&self) -> bool {
        self.unsealed > 0
    }

    #[inline]
    pub(super) fn count(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(super) fn get(&self, key: T::Key) -> Option<&T> {
        self.slots.get(&key).map(|slot| &slot.record)
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = (T::Key, &T)> {
        self.keys.iter().map(|key| (key, &self.slots[&key].record))
    }

    #[inline]
    pub(super) fn range(&self, keys: RangeInclusive<T::Key>) -> impl Iterator<Item = (T::Key, &T)> {
        let (first, last) = keys.into_inner();
        self.keys.from(first).take_while(move |&key| key <= last).map(|key| (key, &self.slots[&key].record))
    }

    /// What a key held before the newest journal entries were made.
    pub(super) fn before(&self, key: T::Key, entries: usize) -> Option<&T> {
        let oldest = self.journal.range(self.journal.len() - entries..).find(|entry| entry.0 == key);
        oldest.map_or_else(|| self.get(key), |(_, old)| old.as_ref().map(|slot| &slot.record))
    }

    pub(super) fn last_key(&self, keys: RangeInclusive<T::Key>) -> Option<T::Key> {
        self.keys.up_to(*keys.end()).filter(|key| key >= keys.start())
    }

    #[inline]
    pub(super) fn set(&mut self, key: T::Key, record: T, sum: &mut Sum) {
        let fresh = Slot { record, digest: Sum::ZERO, dirty: true };
        let old = match self.slots.entry(key) {
            Entry::Occupied(entry) if entry.get().record == fresh.record => return,
            Entry::Occupied(entry) => Some(mem::replace(entry.into_mut(), fresh)),
            Entry::Vacant(entry) => {
                entry.insert(fresh);
                self.keys.insert(key);
                None
            }
        };
        self.remember(key, old, sum);
    }

    #[inline]
    pub(super) fn remove(&mut self, key: T::Key, sum: &mut Sum) -> Option<T> {
        let old = self.slots.remove(&key)?;
        self.keys.remove(key);
        let record = old.record.clone();
        self.remember(key, Some(old), sum);
        Some(record)
    }

    #[inline]
    fn remember(&mut self, key: T::Key, old: Option<Slot<T>>, sum: &mut Sum) {
        match &old {
            Some(slot) if slot.dirty => return,
            Some(slot) => *sum = sum.minus(&slot.digest),
            None => {}
        }
        self.journal.push_back((key, old));
        self.unsealed += 1;
    }
}

#[inline]
pub(super) fn push_record<T: Table>(batch: &mut Batch, tag: [u8; 8], key: T::Key, record: &T) {
    if let Err(cause) = batch.push(tag, &key, record) {
        panic!("the table `{}` cannot be hashed: {cause}", T::NAME);
    }
}

/// What the store does to a column without knowing its type.
pub(super) trait AnyColumn: Whole + Any + Send + Sync {
    fn info(&self) -> Info;
    fn duplicate(&self) -> Box<dyn AnyColumn>;
    fn encode_dirty(&mut self, batch: &mut Batch);
    /// Takes this column's digests from the front of the batch's, and says how many entries the tick journalled.
    fn seal(&mut self, digests: &mut &[Sum], changes: &mut Changes) -> usize;
    /// Puts back the newest journal entries.
    fn undo(&mut self, entries: usize, changes: &mut Changes);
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

    fn encode_dirty(&mut self, batch: &mut Batch) {
        for &(key, _) in self.journal.range(self.journal.len() - self.unsealed..) {
            let Some(slot) = self.slots.get_mut(&key).filter(|slot| slot.dirty) else { continue };
            slot.dirty = false;
            if !self.derived {
                push_record(batch, self.tag, key, &slot.record);
                self.hashing.push(key);
            }
        }
    }

    fn seal(&mut self, digests: &mut &[Sum], changes: &mut Changes) -> usize {
        self.journal.range(self.journal.len() - self.unsealed..).for_each(|(key, _)| changes.note(key));
        let (own, rest) = digests.split_at(self.hashing.len());
        *digests = rest;
        for (key, digest) in self.hashing.drain(..).zip(own) {
            if let Some(slot) = self.slots.get_mut(&key) {
                slot.digest = *digest;
            }
        }
        mem::take(&mut self.unsealed)
    }

    fn undo(&mut self, entries: usize, changes: &mut Changes) {
        for _ in 0..entries {
            let Some((key, old)) = self.journal.pop_back() else { return };
            changes.note(&key);
            match (self.slots.entry(key), old) {
                (Entry::Occupied(entry), Some(old)) => *entry.into_mut() = old,
                (Entry::Occupied(entry), None) => {
                    entry.remove();
                    self.keys.remove(key);
                }
                (Entry::Vacant(entry), Some(old)) => {
                    entry.insert(old);
                    self.keys.insert(key);
                }
                (Entry::Vacant(_), None) => {}
            }
        }
    }

    fn forget(&mut self, entries: usize) {
        self.journal.drain(..entries);
    }
}
