//! Which tables a store has. A table that holds no records has no effect on any hash.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::hash::{BuildHasherDefault, Hash, Hasher};

use hashbrown::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::column::{AnyColumn, Column};
use crate::data::{DataError, Reader, encode};

/// What a table's records are filed under: an id, a number, or a tuple of them.
pub trait Key: Copy + Ord + Hash + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<K: Copy + Ord + Hash + Serialize + DeserializeOwned + Send + Sync + 'static> Key for K {}

/// A type of record. Implementing this is all it takes to have it rewound, hashed, snapshotted and diffed.
///
/// ```
/// use serde::{Deserialize, Serialize};
/// use tickwire_sim::{ActorId, Table};
///
/// #[derive(Clone, PartialEq, Serialize, Deserialize)]
/// struct Mana {
///     points: u32,
/// }
///
/// impl Table for Mana {
///     const NAME: &str = "mana";
///     type Key = ActorId;
/// }
/// ```
pub trait Table: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The table's name in hashes, snapshots and reports.
    const NAME: &str;
    /// Raise it when the record's fields change, so that old snapshots are refused and not misread.
    const VERSION: u32 = 1;
    /// Whether the records go with the players to the next level.
    const TRAVELS: bool = false;
    /// Whether a saved game holds the records.
    const SAVED: bool = false;
    /// What the records are filed under.
    type Key: Key;
}

/// Why a table cannot be added.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// Two types have one table name.
    #[error("two tables are named `{0}`")]
    Duplicate(&'static str),
    /// The record or its key cannot be encoded alike on all machines.
    #[error("the table `{table}` cannot be hashed: {cause}")]
    #[non_exhaustive]
    Unhashable {
        /// The table's name.
        table: &'static str,
        /// What it holds.
        cause: DataError,
    },
}

/// A set of tables.
#[derive(Clone, Default)]
pub struct Schema {
    columns: Vec<Box<dyn AnyColumn>>,
    positions: HashMap<TypeId, usize, Quick>,
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("tables", &self.columns.len()).finish_non_exhaustive()
    }
}

impl Schema {
    /// Adds a table. Adding it again does nothing.
    pub fn add<T: Table>(&mut self) -> Result<(), TableError> {
        probe::<T>()
            .and_then(|()| probe::<T::Key>())
            .map_err(|cause| TableError::Unhashable { table: T::NAME, cause })?;
        self.insert::<T>(false)
    }

    /// The names of the tables that are state, and not indexes.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.columns.iter().map(|column| column.info()).filter(|info| !info.derived).map(|info| info.name)
    }

    /// Adds an index: a table that rewinds with the rest, but is neither hashed nor snapshotted.
    pub(crate) fn add_derived<T: Table>(&mut self) -> Result<(), TableError> {
        self.insert::<T>(true)
    }

    fn insert<T: Table>(&mut self, derived: bool) -> Result<(), TableError> {
        if self.positions.contains_key(&TypeId::of::<T>()) {
            return Ok(());
        }
        if self.columns.iter().any(|column| column.info().name == T::NAME) {
            return Err(TableError::Duplicate(T::NAME));
        }
        self.positions.insert(TypeId::of::<T>(), self.columns.len());
        self.columns.push(Box::new(Column::<T>::new(derived)));
        Ok(())
    }

    pub(super) fn empty_columns(&self) -> Vec<Box<dyn AnyColumn>> {
        self.columns.clone()
    }

    #[inline(never)]
    pub(super) fn position<T: Table>(&self) -> usize {
        match self.positions.get(&TypeId::of::<T>()) {
            Some(&position) => position,
            None => unregistered(T::NAME),
        }
    }
}

#[cold]
pub(super) fn unregistered(name: &str) -> ! {
    panic!("the table `{name}` is used but was never added to the rules")
}

/// Looks for floats and unordered collections by decoding and encoding made-up values.
///
/// A run of one byte picks that variant of each enum and that length for each list, and all ones fills every option.
fn probe<T: Serialize + DeserializeOwned>() -> Result<(), DataError> {
    (0..8).try_for_each(|byte| match Reader::new(&[byte; 1024], None).read::<T>() {
        Ok(value) => encode(&value).map(drop),
        Err(DataError::Float) => Err(DataError::Float),
        Err(_) => Ok(()),
    })
}

/// A multiply-and-fold hasher for lookups. Nothing ever sees the order that it gives.
pub(crate) type Quick = BuildHasherDefault<Fold>;

#[derive(Default)]
pub(crate) struct Fold(pub(super) u64);

impl Hasher for Fold {
    #[inline]
    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 32)
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_ne_bytes(word));
        }
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    #[inline]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(26) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}
