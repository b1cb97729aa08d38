//! Which slot holds each key's record, now and in each tick that can be undone. Tables with one type of key share this
//! code.
//!
//! A sealed record is never overwritten. A key's first write in a tick goes to a fresh slot, and the journal notes the
//! slot that it replaced, so undoing a write copies nothing. A slot is free again once no tick can return to it. The
//! slot freed last is taken first, so a tick that is run again writes where it did before.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::any::Any;
use core::mem;
use core::ops::Range;

use super::changes::Changes;
use super::column::Pass;
use super::frozen::{AnyFrozen, Frozen};
use super::lookup::{Lookup, SlotId};
use super::schema::Key;
use super::sorted::SortedSet;
use crate::kernel::data::{AnyValue, DataError};

/// Where a key's record was before a write, and after it.
#[derive(Clone, Copy)]
pub(super) struct Write<K> {
    pub(super) key: K,
    pub(super) old: Option<SlotId>,
    pub(super) new: Option<SlotId>,
}

/// Oldest first.
pub(super) type Journal<K> = VecDeque<Write<K>>;

/// Some of the writes, as slices, which are quicker to go through than a ring.
#[inline]
pub(super) fn between<K>(journal: &Journal<K>, Range { start, end }: Range<usize>) -> [&[Write<K>]; 2] {
    let (older, newer) = journal.as_slices();
    let split = older.len();
    [&older[start.min(split)..end.min(split)], &newer[start.saturating_sub(split)..end.saturating_sub(split)]]
}

pub(super) struct Index<K> {
    pub(super) lookup: Lookup<K>,
    pub(super) keys: SortedSet<K>,
    pub(super) journal: Journal<K>,
    /// How many of those entries are older than the last seal.
    sealed: usize,
    /// How many of those have been digested.
    digested: usize,
    pub(super) free: Vec<SlotId>,
    /// Where the next slice of the audit begins.
    audit_from: Option<K>,
}

impl<K: Key> Clone for Index<K> {
    #[inline(never)]
    #[cold]
    fn clone(&self) -> Self {
        let Self { lookup, keys, journal, free, .. } = self;
        Self { lookup: lookup.clone(), keys: keys.clone(), journal: journal.clone(), free: free.clone(), ..*self }
    }
}

impl<K: Key> Index<K> {
    pub(super) const fn new() -> Self {
        Self {
            lookup: Lookup::new(),
            keys: SortedSet::new(),
            journal: VecDeque::new(),
            sealed: 0,
            digested: 0,
            free: Vec::new(),
            audit_from: None,
        }
    }

    /// Adds a key that is not there.
    #[inline(never)]
    pub(super) fn insert(&mut self, key: K, slot: SlotId) {
        self.lookup.insert(key, slot);
        self.keys.insert(key);
        self.journal.push_back(Write { key, old: None, new: Some(slot) });
    }

    #[inline(never)]
    pub(super) fn remove(&mut self, key: K) -> Option<SlotId> {
        let old = self.lookup.remove(&key)?;
        self.keys.remove(key);
        self.journal.push_back(Write { key, old: Some(old), new: None });
        Some(old)
    }

    /// The entries that a pass covers, which from now on count as done.
    #[inline(never)]
    pub(super) fn begin_pass(&mut self, pass: Pass, changes: &mut Changes) -> Range<usize> {
        if let Pass::Digest(entries) = pass {
            self.digested += entries;
            return self.digested - entries..self.digested;
        }
        let entries = mem::replace(&mut self.sealed, self.journal.len())..self.journal.len();
        if pass == Pass::SealAndDigest {
            self.digested = self.sealed;
        }
        for writes in between(&self.journal, entries.clone()) {
            changes.note_all(writes.iter().map(|write| &write.key));
        }
        entries
    }

    /// Puts back the newest journal entries, and says whether that leaves it empty.
    #[inline(never)]
    pub(super) fn undo(&mut self, entries: usize, changes: &mut Changes) -> bool {
        let mut journal = mem::take(&mut self.journal);
        self.sealed = journal.len() - entries;
        self.digested = self.digested.min(self.sealed);
        for writes in between(&journal, self.sealed..journal.len()).into_iter().rev() {
            changes.note_all(writes.iter().rev().map(|write| &write.key));
            for write in writes.iter().rev() {
                if let (Some(old), Some(new)) = (write.old, write.new)
                    && let Some(slot) = self.lookup.get_mut(&write.key)
                {
                    *slot = old;
                    self.free.push(new);
                } else {
                    self.undo_move(write);
                }
            }
        }
        journal.truncate(self.sealed);
        self.journal = journal;
        self.lookup.len() == 0
    }

    /// Undoes an insertion or a removal.
    #[inline(never)]
    fn undo_move(&mut self, &Write { key, old, new }: &Write<K>) {
        if let Some(old) = old {
            self.lookup.insert(key, old);
            self.keys.insert(key);
        } else {
            self.lookup.remove(&key);
            self.keys.remove(key);
        }
        if let Some(new) = new {
            self.free.push(new);
        }
    }

    /// Drops the oldest journal entries.
    #[inline(never)]
    pub(super) fn forget(&mut self, entries: usize) {
        for _ in 0..entries {
            if let Some(Write { old: Some(old), .. }) = self.journal.pop_front() {
                self.free.push(old);
            }
        }
        self.sealed -= entries;
        self.digested -= entries;
    }
}

/// Is shown a key and its slot.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&dyn AnyValue, SlotId) -> Result<(), DataError>;

type VisitWrite<'a> = &'a mut dyn FnMut(&dyn AnyValue, Option<SlotId>, Option<SlotId>);

/// An index with its type of key erased, for what goes through a whole table.
pub(super) trait AnyIndex: Any {
    fn count(&self) -> usize;
    /// Visits every key in order.
    fn visit(&self, visit: Visit<'_>) -> Result<(), DataError>;
    /// Visits the greatest key.
    fn visit_last(&self, visit: Visit<'_>) -> Result<(), DataError>;
    /// Visits up to `count` keys, going on from the last such call, and says whether it came to the end.
    fn visit_more(&mut self, count: usize, visit: Visit<'_>) -> Result<bool, DataError>;
    /// Visits each sealed write that has not been digested, with its old and its new slot.
    fn visit_undigested(&self, visit: VisitWrite<'_>);
    /// What will stand for it as it was on an earlier tick.
    fn freeze(&self) -> Box<dyn AnyFrozen>;
    /// Whether another has the same keys, and `same` holds of each one's two slots.
    fn matches(&self, other: &dyn AnyIndex, same: &dyn Fn(SlotId, SlotId) -> bool) -> bool;
}

impl<K: Key> Index<K> {
    #[inline(never)]
    fn show(&self, key: K, visit: Visit<'_>) -> Result<(), DataError> {
        visit(&key, self.lookup.get(&key).expect("every listed key has a slot"))
    }
}

impl<K: Key> AnyIndex for Index<K> {
    fn count(&self) -> usize {
        self.lookup.len()
    }

    fn visit(&self, visit: Visit<'_>) -> Result<(), DataError> {
        for key in self.keys.iter() {
            self.show(key, visit)?;
        }
        Ok(())
    }

    fn visit_last(&self, visit: Visit<'_>) -> Result<(), DataError> {
        self.keys.last().map_or(Ok(()), |key| self.show(key, visit))
    }

    fn visit_more(&mut self, count: usize, visit: Visit<'_>) -> Result<bool, DataError> {
        let mut rest = self.audit_from.map_or_else(|| self.keys.iter(), |first| self.keys.from(first));
        for _ in 0..count {
            let Some(key) = rest.next() else { break };
            self.show(key, visit)?;
        }
        self.audit_from = rest.next();
        Ok(self.audit_from.is_none())
    }

    #[cold]
    fn visit_undigested(&self, visit: VisitWrite<'_>) {
        for write in self.journal.range(self.digested..self.sealed) {
            visit(&write.key, write.old, write.new);
        }
    }

    #[cold]
    fn freeze(&self) -> Box<dyn AnyFrozen> {
        Box::new(Frozen::<K>::new())
    }

    fn matches(&self, other: &dyn AnyIndex, same: &dyn Fn(SlotId, SlotId) -> bool) -> bool {
        let Some(other) = (other as &dyn Any).downcast_ref::<Self>() else { return false };
        for key in self.keys.iter() {
            match (self.lookup.get(&key), other.lookup.get(&key)) {
                (Some(own), Some(theirs)) if same(own, theirs) => {}
                _ => return false,
            }
        }
        self.count() == other.count()
    }
}
