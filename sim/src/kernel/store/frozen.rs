//! The store as it was on one tick, written out a few records at a time while the world goes on.
//!
//! The journal must keep that tick, so its records are all still in their slots. A key's first write since then says which
//! slot that was, and stays true if the write is undone.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use super::Store;
use super::index::{AnyIndex, Index, Visit};
use super::lookup::{Lookup, SlotId};
use super::schema::{Key, Role};
use super::snapshot::{write_record, write_table_header};
use super::sorted::SortedSet;
use crate::kernel::data::{DataError, put_varint, sort_by_key};

/// How one table differed from what it is now.
pub(super) struct Frozen<K> {
    /// The slots of the keys that have been written since, and those keys in order.
    replaced: Lookup<K>,
    replaced_keys: SortedSet<K>,
    /// The keys that had no record. Their slots mean nothing.
    added: Lookup<K>,
    last_visited: Option<K>,
}

impl<K: Key> Frozen<K> {
    pub(super) const fn new() -> Self {
        Self { replaced: Lookup::new(), replaced_keys: SortedSet::new(), added: Lookup::new(), last_visited: None }
    }
}

pub(super) trait AnyFrozen: Send + Sync {
    /// Learns from the newest journal entries, and says how many records they added, less those that they removed.
    fn note(&mut self, index: &dyn AnyIndex, entries: usize) -> isize;
    /// Visits the next key that it had, or passes one that is new. False at the end.
    fn visit_next(&mut self, index: &dyn AnyIndex, visit: Visit<'_>) -> Result<bool, DataError>;
}

fn typed<K: Key>(index: &dyn AnyIndex) -> &Index<K> {
    (index as &dyn Any).downcast_ref().expect("it was frozen from this index")
}

impl<K: Key> AnyFrozen for Frozen<K> {
    #[cold]
    fn note(&mut self, index: &dyn AnyIndex, entries: usize) -> isize {
        let journal = &typed::<K>(index).journal;
        let mut growth = 0;
        for write in journal.range(journal.len() - entries..) {
            growth += isize::from(write.new.is_some()) - isize::from(write.old.is_some());
            if self.replaced.get(&write.key).or(self.added.get(&write.key)).is_some() {
                continue;
            } else if let Some(old) = write.old {
                self.replaced.insert(write.key, old);
                self.replaced_keys.insert(write.key);
            } else {
                self.added.insert(write.key, SlotId::last_of(1));
            }
        }
        growth
    }

    #[cold]
    fn visit_next(&mut self, index: &dyn AnyIndex, visit: Visit<'_>) -> Result<bool, DataError> {
        let index = typed::<K>(index);
        let next = match (index.keys.after(self.last_visited), self.replaced_keys.after(self.last_visited)) {
            (Some(one), Some(other)) => Some(one.min(other)),
            (one, other) => one.or(other),
        };
        let Some(key) = next else { return Ok(false) };
        self.last_visited = next;
        if self.added.get(&key).is_none() {
            visit(&key, self.replaced.get(&key).or(index.lookup.get(&key)).expect("every listed key has a slot"))?;
        }
        Ok(true)
    }
}

struct FrozenTable {
    position: usize,
    count: usize,
    keys: Box<dyn AnyFrozen>,
    is_begun: bool,
}

/// The tables that are yet to be written, the next one last.
pub(crate) struct FrozenStore(Vec<FrozenTable>);

impl Store {
    /// How many journal entries each column has from the last few ticks.
    fn recent_entries(&self, ticks: usize) -> Vec<usize> {
        let mut entries = alloc::vec![0; self.columns.len()];
        let runs = self.marks.iter().rev().take(ticks).map(|mark| mark.runs).sum();
        for &(position, count) in self.runs.iter().rev().take(runs) {
            entries[position] += count;
        }
        entries
    }

    /// Begins what [`write`](Self::write) would have written some ticks ago.
    pub(crate) fn freeze(&self, ticks: usize, out: &mut Vec<u8>) -> FrozenStore {
        let mut tables = Vec::new();
        for (position, entries) in self.recent_entries(ticks).into_iter().enumerate() {
            let (index, _) = self.columns[position].parts();
            if self.schema.tables[position].role != Role::Index && index.count() + entries > 0 {
                let mut keys = index.freeze();
                let count = index.count().wrapping_add_signed(-keys.note(index, entries));
                tables.push(FrozenTable { position, count, keys, is_begun: false });
            }
        }
        tables.retain(|table| table.count > 0);
        sort_by_key(&mut tables, |table| core::cmp::Reverse(self.schema.tables[table.position].name));
        put_varint(out, tables.len() as u64);
        FrozenStore(tables)
    }
}

impl FrozenStore {
    /// How many records are in the tables that it has not finished.
    pub(crate) fn records(&self) -> usize {
        self.0.iter().map(|table| table.count).sum()
    }

    /// Writes some records, and as many more as the newest tick wrote. True once it has written all.
    ///
    /// The last `ticks` must include every tick that has run since the last call.
    pub(crate) fn write_more(
        &mut self,
        store: &Store,
        ticks: usize,
        records: usize,
        out: &mut Vec<u8>,
    ) -> Result<bool, DataError> {
        let entries = store.recent_entries(ticks);
        for table in self.0.iter_mut().filter(|table| entries[table.position] > 0) {
            table.keys.note(store.columns[table.position].parts().0, entries[table.position]);
        }
        // So the journal that is kept meanwhile is never much larger than the store.
        let mut left = records.saturating_add(entries.iter().sum::<usize>() / ticks.max(1));
        let mut bytes = Vec::new();
        while let Some(table) = self.0.last_mut().filter(|_| left > 0) {
            if !core::mem::replace(&mut table.is_begun, true) {
                write_table_header(&store.schema.tables[table.position], table.count, out)?;
            }
            let (index, slots) = store.columns[table.position].parts();
            if table.keys.visit_next(index, &mut |key, slot| write_record(key, slots.record(slot), &mut bytes, out))? {
                left -= 1;
            } else {
                self.0.pop();
            }
        }
        Ok(self.0.is_empty())
    }
}
