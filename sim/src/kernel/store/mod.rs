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
mod erased;
mod frozen;
mod index;
mod journal;
mod lanes;
mod lookup;
mod records;
mod running_hash;
mod schema;
mod slots;
mod snapshot;
mod sorted;

use alloc::collections::VecDeque;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;

pub(crate) use self::changes::ChangeCount;
use self::column::{Column, Rows};
use self::directory::Directory;
use self::erased::ErasedColumn;
pub(crate) use self::frozen::FrozenStore;
use self::journal::Mark;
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
    columns: Vec<ErasedColumn>,
    directory: Directory,
    hash: RunningHash,
    /// The columns written since the last seal.
    open: Vec<usize>,
    /// The sealed ticks, oldest first.
    marks: VecDeque<Mark>,
    /// A column, and how many of its journal entries one tick made.
    runs: VecDeque<(usize, usize)>,
    /// How many of the newest marks, and of the newest runs, are yet to be digested.
    undigested: usize,
    undigested_runs: usize,
    /// How many ticks have ever been digested, counting each run of one.
    pub(crate) ticks_digested: u64,
    audited_column: usize,
    pub(crate) changes: changes::Changes,
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("depth", &self.depth()).finish_non_exhaustive()
    }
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
            undigested: 0,
            undigested_runs: 0,
            ticks_digested: 0,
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
        self.columns.get(position).and_then(ErasedColumn::typed).unwrap_or_else(|| self.unlisted_column())
    }

    #[cold]
    fn unlisted_column<T: Table>(&self) -> &Column<T> {
        self.columns[self.schema.position::<T>()].typed().expect("the schema files each column under its own type")
    }

    /// A table's column, which the next seal will look at.
    #[inline(always)]
    fn open_column<T: Table>(&mut self) -> &mut Column<T> {
        let position = self.directory.position::<T>().unwrap_or_else(|| self.schema.position::<T>());
        let column = self.columns[position].typed_mut::<T>().unwrap_or_else(|| schema::unregistered(T::NAME));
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
        match self.columns.get(position).and_then(ErasedColumn::typed::<T>) {
            Some(column) => column.get(key),
            None => self.get_unlisted(key),
        }
    }

    #[cold]
    #[inline(never)]
    fn get_unlisted<T: Table>(&self, key: T::Key) -> Option<&T> {
        self.unlisted_column::<T>().get(key)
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

    /// A record, to be changed in place. It counts as changed whatever is done with it.
    #[inline]
    pub fn edit<T: Table>(&mut self, key: T::Key) -> Option<&mut T> {
        self.open_column().edit(key)
    }

    /// Takes a record out.
    #[inline]
    pub fn remove<T: Table>(&mut self, key: T::Key) -> Option<T> {
        self.directory.position_unless_empty::<T>()?;
        self.open_column::<T>().remove(key)
    }
}
