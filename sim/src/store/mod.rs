//! The one home of mutable state: typed tables, with a journal and a running hash.
//!
//! Every write saves the old record and marks the new one dirty. Sealing a tick digests the dirty records only, and
//! rewinding puts the old ones back, so neither visits a record that did not change. Every listing is in key order.

mod changes;
mod column;
mod digest;
#[cfg(target_arch = "x86_64")]
mod lanes;
mod schema;
mod sorted;
mod whole;

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::ops::RangeInclusive;

use self::column::{AnyColumn, Column};
use self::digest::Batch;
use self::digest::Sum;
pub(crate) use self::schema::Quick;
pub use self::schema::{Key, Schema, SchemaError, Table};
pub use self::whole::Record;
pub(crate) use self::whole::Scope;

/// Typed tables that rewind and hash at the cost of what changed.
///
/// A [`World`](crate::World) owns one, and games reach it through [`View`](crate::View) and [`Ctx`](crate::Ctx). It
/// is public for those who want the journal and the hash without the rules.
///
/// # Panics
/// Any accessor panics if its table is not in the store's [`Schema`].
#[derive(Clone)]
pub struct Store {
    schema: Arc<Schema>,
    columns: Vec<Box<dyn AnyColumn>>,
    /// The digests of all records that are not dirty.
    sum: Sum,
    sealed_sum: Sum,
    /// The columns written since the last seal.
    open: Vec<usize>,
    /// For each sealed tick, oldest first: how many `runs` it has, and the sum before it.
    marks: VecDeque<(usize, Sum)>,
    /// A column, and how many of its journal entries one tick made.
    runs: VecDeque<(usize, usize)>,
    batch: Batch,
    audited_column: usize,
    pub(crate) changes: changes::Changes,
}

impl Store {
    /// An empty store.
    pub fn new(schema: Arc<Schema>) -> Self {
        Self {
            columns: schema.empty_columns(),
            schema,
            sum: Sum::ZERO,
            sealed_sum: Sum::ZERO,
            open: Vec::new(),
            marks: VecDeque::new(),
            runs: VecDeque::new(),
            batch: Batch::default(),
            audited_column: 0,
            changes: changes::Changes::default(),
        }
    }

    #[inline]
    fn column<T: Table>(&self) -> &Column<T> {
        let column: &dyn Any = &*self.columns[self.schema.position::<T>()];
        column.downcast_ref().expect("the schema files each column under its own type")
    }

    #[inline]
    fn change<T: Table, R>(&mut self, change: impl FnOnce(&mut Column<T>, &mut Sum) -> R) -> R {
        let position = self.schema.position::<T>();
        let column: &mut dyn Any = &mut *self.columns[position];
        let column: &mut Column<T> = column.downcast_mut().expect("the schema files each column under its own type");
        let was_open = column.is_open();
        let result = change(column, &mut self.sum);
        if !was_open && column.is_open() {
            self.open.push(position);
        }
        result
    }

    /// The record under a key.
    #[inline]
    pub fn get<T: Table>(&self, key: T::Key) -> Option<&T> {
        self.column::<T>().get(key)
    }

    /// The records whose keys are in a range, in key order.
    #[inline]
    pub fn range<T: Table>(&self, keys: RangeInclusive<T::Key>) -> impl Iterator<Item = (T::Key, &T)> {
        self.column::<T>().range(keys)
    }

    /// The record under a key before the last sealed tick, or as it is if that tick is not in the journal.
    pub(crate) fn previous<T: Table>(&self, key: T::Key) -> Option<&T> {
        let (position, runs) = (self.schema.position::<T>(), self.marks.back().map_or(0, |mark| mark.0));
        let entries = self.runs.iter().rev().take(runs).filter(|run| run.0 == position).map(|run| run.1).sum();
        self.column::<T>().before(key, entries)
    }

    /// The greatest key in a range.
    pub(crate) fn last_key<T: Table>(&self, keys: RangeInclusive<T::Key>) -> Option<T::Key> {
        self.column::<T>().last_key(keys)
    }

    /// All of a table's records, in key order.
    #[inline]
    pub fn iter<T: Table>(&self) -> impl Iterator<Item = (T::Key, &T)> {
        self.column::<T>().iter()
    }

    /// How many records a table has.
    #[inline]
    pub fn count<T: Table>(&self) -> usize {
        self.column::<T>().count()
    }

    /// Stores a record. Storing what is already there costs a comparison and changes nothing.
    #[inline]
    pub fn set<T: Table>(&mut self, key: T::Key, record: T) {
        self.change(|column, sum| column.set(key, record, sum));
    }

    /// Takes a record out.
    #[inline]
    pub fn remove<T: Table>(&mut self, key: T::Key) -> Option<T> {
        self.change(|column: &mut Column<T>, sum| column.remove(key, sum))
    }

    /// Ends a tick: digests what it changed, and makes it one step for [`rewind`](Self::rewind).
    ///
    /// # Panics
    /// If a record holds a float or a hash-ordered collection that [`Schema::add`] could not see.
    pub fn seal(&mut self) {
        self.marks.push_back((0, self.sealed_sum));
        self.amend();
    }

    /// Makes the writes since the last seal part of that tick, or of the start if no tick can be undone.
    pub(crate) fn amend(&mut self) {
        self.batch.clear();
        for &position in &self.open {
            self.columns[position].encode_dirty(&mut self.batch);
        }
        let mut digests = self.batch.digest();
        self.sum = digests.iter().fold(self.sum, |sum, digest| sum.plus(digest));
        self.sealed_sum = self.sum;
        for position in self.open.drain(..) {
            let column = &mut self.columns[position];
            let entries = column.seal(&mut digests, &mut self.changes);
            match self.marks.back_mut() {
                Some((runs, _)) => {
                    *runs += 1;
                    self.runs.push_back((position, entries));
                }
                None => column.forget(entries),
            }
        }
    }

    /// How many sealed ticks can be undone.
    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    /// Undoes any unsealed writes and the last `ticks` sealed ticks. Does nothing, and says so, if the journal is
    /// shorter than that.
    #[must_use]
    pub fn rewind(&mut self, ticks: usize) -> bool {
        let Some(kept) = self.marks.len().checked_sub(ticks) else { return false };
        if !self.open.is_empty() {
            self.seal();
        }
        for (runs, sum_before) in self.marks.drain(kept..).rev() {
            for (position, entries) in self.runs.drain(self.runs.len() - runs..).rev() {
                self.columns[position].undo(entries, &mut self.changes);
            }
            self.sum = sum_before;
        }
        self.sealed_sum = self.sum;
        true
    }

    /// Drops the journal of all but the last `ticks` ticks.
    pub fn keep(&mut self, ticks: usize) {
        for (runs, _) in self.marks.drain(..self.marks.len().saturating_sub(ticks)) {
            for (position, entries) in self.runs.drain(..runs) {
                self.columns[position].forget(entries);
            }
        }
    }

    /// The sum of all records' digests as of the last seal: 256 bits, least significant byte first.
    pub fn sum(&self) -> [u8; 32] {
        self.sealed_sum.to_bytes()
    }
}

impl Clone for Box<dyn AnyColumn> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
