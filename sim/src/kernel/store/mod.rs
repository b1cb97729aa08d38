//! The one home of mutable state: typed tables, with a journal and a running hash.
//!
//! Every write keeps the old record beside the new one. Sealing a tick digests the new records only, and rewinding
//! goes back to the old ones, so neither visits a record that did not change. Every listing is in key order.

mod audit;
mod batch;
mod changes;
mod column;
mod digest;
mod directory;
mod index;
#[cfg(target_arch = "x86_64")]
mod lanes;
mod lookup;
mod records;
mod running_hash;
mod schema;
mod slots;
mod snapshot;
mod sorted;

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;
use core::iter;
use core::ops::RangeInclusive;

pub(crate) use self::changes::ChangeCount;
use self::column::{AnyColumn, Column, Rows, Sealed};
use self::digest::Sum;
use self::directory::Directory;
pub use self::records::Record;
pub(crate) use self::records::Scope;
use self::running_hash::RunningHash;
pub use self::schema::FastHash;
pub(crate) use self::schema::{GAME_PREFIX, Owner, Role};
pub use self::schema::{Key, Schema, Table, TableError};

/// Typed tables that rewind and hash at the cost of what changed.
///
/// A [`World`](crate::World) owns one, and games reach it through [`View`](crate::View) and [`Ctx`](crate::Ctx).
///
/// # Panics
/// If a table that is not in the store's [`Schema`] is written to. Reading one panics too, or finds nothing.
#[derive(Clone)]
pub struct Store {
    schema: Arc<Schema>,
    columns: Vec<Box<dyn AnyColumn>>,
    directory: Directory,
    hash: RunningHash,
    /// The columns written since the last seal.
    open: Vec<usize>,
    /// The sealed ticks, oldest first.
    marks: VecDeque<Mark>,
    /// A column, and how many of its journal entries one tick made.
    runs: VecDeque<(usize, usize)>,
    audited_column: usize,
    pub(crate) changes: changes::Changes,
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("depth", &self.depth()).finish_non_exhaustive()
    }
}

/// What it takes to undo one tick.
#[derive(Clone, Copy)]
struct Mark {
    runs: usize,
    sum_before: Sum,
}

#[inline]
fn typed<T: Table>(column: &dyn AnyColumn) -> Option<&Column<T>> {
    (column as &dyn Any).downcast_ref()
}

#[inline(never)]
fn list_as_open(open: &mut Vec<usize>, directory: &mut Directory, position: usize) {
    open.push(position);
    directory.note(position, false);
}

impl Store {
    /// An empty store.
    pub fn new(schema: Arc<Schema>) -> Self {
        Self {
            directory: Directory::new(schema.tables.iter().map(|table| table.declared_name)),
            columns: schema.tables.iter().map(|table| (table.empty_column)()).collect(),
            schema,
            hash: RunningHash::default(),
            open: Vec::new(),
            marks: VecDeque::new(),
            runs: VecDeque::new(),
            audited_column: 0,
            changes: changes::Changes::default(),
        }
    }

    /// A table's column, or `None` if it is known to be empty.
    #[inline]
    fn column<T: Table>(&self) -> Option<&Column<T>> {
        self.directory.position_unless_empty::<T>().map(|position| self.column_at(position))
    }

    #[inline]
    fn column_at<T: Table>(&self, position: usize) -> &Column<T> {
        self.columns.get(position).and_then(|column| typed(&**column)).unwrap_or_else(|| self.unlisted_column())
    }

    #[cold]
    fn unlisted_column<T: Table>(&self) -> &Column<T> {
        typed(&*self.columns[self.schema.position::<T>()]).expect("the schema files each column under its own type")
    }

    /// A table's column, which the next seal will look at.
    #[inline(always)]
    fn open_column<T: Table>(&mut self) -> &mut Column<T> {
        let position = self.directory.position::<T>().unwrap_or_else(|| self.schema.position::<T>());
        let column: &mut dyn Any = &mut *self.columns[position];
        let column: &mut Column<T> = column.downcast_mut().unwrap_or_else(|| schema::unregistered(T::NAME));
        if !column.is_open {
            column.is_open = true;
            list_as_open(&mut self.open, &mut self.directory, position);
        }
        column
    }

    /// The record under a key.
    #[inline(always)]
    pub fn get<T: Table>(&self, key: T::Key) -> Option<&T> {
        self.get_at(self.directory.position_unless_empty::<T>()?, key)
    }

    /// Apart, so that only the test for an empty table is copied into every caller.
    #[inline(never)]
    fn get_at<T: Table>(&self, position: usize, key: T::Key) -> Option<&T> {
        self.column_at::<T>(position).get(key)
    }

    /// The records whose keys are in a range, in key order.
    #[inline]
    pub fn range<T: Table>(&self, keys: RangeInclusive<T::Key>) -> impl Iterator<Item = (T::Key, &T)> {
        self.column::<T>().map_or_else(Rows::none, |column| column.range(keys))
    }

    /// Each write to a table in the last few sealed ticks, oldest first: its key, and the record that it replaced.
    pub(crate) fn replaced<T: Table>(&self, ticks: usize) -> impl Iterator<Item = (T::Key, Option<&T>)> {
        let position = self.schema.position::<T>();
        let runs = self.marks.iter().rev().take(ticks).map(|mark| mark.runs).sum();
        let entries = self.runs.iter().rev().take(runs).filter(|run| run.0 == position).map(|run| run.1).sum();
        self.unlisted_column::<T>().replaced(entries)
    }

    /// The greatest key in a range.
    #[inline]
    pub(crate) fn last_key<T: Table>(&self, keys: RangeInclusive<T::Key>) -> Option<T::Key> {
        self.column::<T>()?.last_key(keys)
    }

    /// All of a table's records, in key order.
    #[inline]
    pub fn iter<T: Table>(&self) -> impl Iterator<Item = (T::Key, &T)> {
        self.column::<T>().map_or_else(Rows::none, Column::iter)
    }

    /// A table's name in hashes and files.
    pub(crate) fn name_of<T: Table>(&self) -> &'static str {
        self.schema.tables[self.schema.position::<T>()].name
    }

    /// How many records a table has.
    #[inline]
    pub fn count<T: Table>(&self) -> usize {
        self.column::<T>().map_or(0, Column::count)
    }

    /// Stores a record. Storing what is already there costs a comparison and changes nothing.
    #[inline]
    pub fn set<T: Table>(&mut self, key: T::Key, record: T) {
        self.open_column().set(key, record);
    }

    /// Replaces a record with what `change` makes of it, and says whether there was one. Unlike [`set`](Self::set), it
    /// does not look for a change that changes nothing.
    #[inline]
    pub fn update<T: Table>(&mut self, key: T::Key, change: impl FnOnce(&T) -> T) -> bool {
        self.open_column().update(key, change)
    }

    /// Takes a record out.
    #[inline]
    pub fn remove<T: Table>(&mut self, key: T::Key) -> Option<T> {
        self.directory.position_unless_empty::<T>()?;
        self.open_column::<T>().remove(key)
    }

    /// Ends a tick: digests what it changed, and makes it one step for [`rewind`](Self::rewind).
    ///
    /// # Panics
    /// If a record holds a float or a hash-ordered collection that [`Schema::add`] could not see.
    pub fn seal(&mut self) {
        self.marks.push_back(Mark { runs: 0, sum_before: self.hash.sum() });
        let noted = self.changes.total;
        self.amend();
        self.changes.expect((self.changes.total - noted) as usize);
    }

    /// Makes the writes since the last seal part of that tick, or of the start if no tick can be undone.
    pub(crate) fn amend(&mut self) {
        let mut mark = self.marks.back_mut();
        for &position in &self.open {
            let column = &mut self.columns[position];
            let Sealed { entries, is_empty } =
                column.seal(&self.schema.tables[position], &mut self.hash, &mut self.changes);
            self.directory.note(position, is_empty);
            match &mut mark {
                _ if entries == 0 => {}
                Some(mark) => {
                    mark.runs += 1;
                    self.runs.push_back((position, entries));
                }
                None => column.forget(entries),
            }
        }
        self.open.clear();
        self.hash.flush();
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
        let noted = self.changes.total;
        for mark in self.marks.drain(kept..).rev() {
            for (position, entries) in iter::from_fn(|| self.runs.pop_back()).take(mark.runs) {
                let is_empty = self.columns[position].undo(entries, &mut self.changes);
                self.directory.note(position, is_empty);
            }
            self.hash.restore(mark.sum_before);
            self.changes.expect((self.changes.total - noted) as usize);
        }
        true
    }

    /// Drops the journal of all but the last `ticks` ticks.
    pub fn keep(&mut self, ticks: usize) {
        while self.marks.len() > ticks
            && let Some(mark) = self.marks.pop_front()
        {
            for (position, entries) in iter::from_fn(|| self.runs.pop_front()).take(mark.runs) {
                self.columns[position].forget(entries);
            }
        }
    }

    /// The sum of all records' digests as of the last seal: 256 bits, least significant byte first.
    #[inline]
    pub fn sum(&self) -> [u8; 32] {
        self.hash.sum().to_bytes()
    }
}

impl Clone for Box<dyn AnyColumn> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
