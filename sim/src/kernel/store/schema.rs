//! Which tables a store has. A table that holds no records has no effect on any hash.

use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::hash::{BuildHasherDefault, Hash, Hasher};

use hashbrown::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::column::Column;
use super::digest::table_tag;
use super::erased::ErasedColumn;
use crate::kernel::data::{DataError, Reader, encode};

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
#[doc(alias("Component"))]
pub trait Table: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The table's name in hashes, snapshots and reports.
    const NAME: &str;
    /// Raise it when the record's fields change, so that old snapshots are refused and not misread.
    const VERSION: u32 = 1;
    /// Whether the records go with the players to the next level.
    const TRAVELS: bool = false;
    /// Whether a saved game holds the records, and a level that is left remembers them.
    const SAVED: bool = true;
    /// For built-in tables only: other records follow this table's, and must be kept up when a game writes to it.
    #[doc(hidden)]
    const INDEXED: bool = false;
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

/// Put before the name of a game's table or system, in hashes and files, if something built in has that name.
///
/// The built-in one keeps its name, so that adding the game's changes nothing that was stored before. For the same reason,
/// whatever has been built in since rules 1 has a name that begins with `tickwire:`, which no older game can have used.
pub(crate) const GAME_PREFIX: &str = "game:";

/// Who added something to the rules.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Owner {
    BuiltIn,
    Game,
}

/// What a table is for. That decides what becomes of a saved record which an edited level has no place for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Such a record waits until a level has a place for it.
    State,
    /// Where actors are and what they are in the middle of. Such a record is dropped, since it would be stale by then.
    Transient,
    /// Stacks, under an owner and a slot. One that has waited and finds its slot taken goes in the next that is free.
    Slots,
    /// Worked out from other tables. It rewinds with them, but is never hashed, snapshotted or saved.
    Index,
}

/// All that the store knows of a table besides its records.
#[derive(Clone, Copy)]
pub(super) struct TableInfo {
    /// Its name in hashes and files.
    pub(super) name: &'static str,
    /// Its [`Table::NAME`], which is another only for a game's table that has a built-in's name.
    pub(super) declared_name: &'static str,
    /// For a built-in table, what a game's table of the same name is called.
    qualified_name: &'static str,
    pub(super) version: u32,
    pub(super) tag: [u8; 8],
    pub(super) travels: bool,
    pub(super) saved: bool,
    pub(super) role: Role,
    pub(super) owner: Owner,
    type_id: TypeId,
    pub(super) empty_column: fn() -> ErasedColumn,
}

impl TableInfo {
    fn of<T: Table>(owner: Owner, role: Role) -> Self {
        Self {
            name: T::NAME,
            declared_name: T::NAME,
            qualified_name: T::NAME,
            version: T::VERSION,
            tag: table_tag(T::NAME, T::VERSION),
            travels: T::TRAVELS,
            saved: T::SAVED,
            role,
            owner,
            type_id: TypeId::of::<T>(),
            empty_column: Column::<T>::empty,
        }
    }
}

/// [`GAME_PREFIX`] and a name, padded with spaces. Names are `'static` in the API, so it is made at compile time.
const fn qualified(name: &str) -> [u8; 40] {
    let mut bytes = [b' '; 40];
    let (prefix, rest) = bytes.split_at_mut(GAME_PREFIX.len());
    prefix.copy_from_slice(GAME_PREFIX.as_bytes());
    rest.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
    bytes
}

/// A set of tables.
#[derive(Clone, Default)]
pub struct Schema {
    pub(super) tables: Vec<TableInfo>,
    positions: HashMap<TypeId, usize, FastHash>,
}

impl fmt::Debug for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Schema").field("tables", &self.tables.len()).finish_non_exhaustive()
    }
}

impl Schema {
    /// Adds a table. Adding it again does nothing.
    pub fn add<T: Table>(&mut self) -> Result<(), TableError> {
        probe::<T>()
            .and_then(|()| probe::<T::Key>())
            .map_err(|cause| TableError::Unhashable { table: T::NAME, cause })?;
        self.insert(TableInfo::of::<T>(Owner::Game, Role::State))
    }

    pub(crate) fn add_built_in<T: Table>(&mut self, role: Role) {
        self.insert_built_in(TableInfo::of::<T>(Owner::BuiltIn, role), const { &qualified(T::NAME) });
    }

    #[inline(never)]
    fn insert_built_in(&mut self, table: TableInfo, qualified_name: &'static [u8]) {
        let qualified_name = str::from_utf8(qualified_name).expect("it is made of text").trim_ascii_end();
        self.insert(TableInfo { qualified_name, ..table }).expect("the built-in tables' names differ");
    }

    fn insert(&mut self, mut table: TableInfo) -> Result<(), TableError> {
        if self.positions.contains_key(&table.type_id) {
            return Ok(());
        }
        while let Some(taken) = self.tables.iter().find(|known| known.name == table.name) {
            if table.owner == Owner::BuiltIn || taken.owner == Owner::Game {
                return Err(TableError::Duplicate(table.declared_name));
            }
            table.name = taken.qualified_name;
            table.tag = table_tag(table.name, table.version);
        }
        self.positions.insert(table.type_id, self.tables.len());
        self.tables.push(table);
        Ok(())
    }

    /// The names of the tables that are state, and not indexes.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.tables.iter().filter(|table| table.role != Role::Index).map(|table| table.name)
    }

    #[inline]
    pub(super) fn position<T: Table>(&self) -> usize {
        self.position_of(TypeId::of::<T>(), T::NAME)
    }

    #[inline(never)]
    fn position_of(&self, table: TypeId, name: &str) -> usize {
        self.positions.get(&table).copied().unwrap_or_else(|| unregistered(name))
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
pub type FastHash = BuildHasherDefault<FoldHasher>;

/// The hasher of [`FastHash`].
#[derive(Debug, Default)]
pub struct FoldHasher(pub(super) u64);

impl Hasher for FoldHasher {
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
