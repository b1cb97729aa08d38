//! Saved games: state by string id and field name, so that it survives edits to the level and to the game.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Origin;
use crate::kernel::data::{DataError, Id, Value};
use crate::kernel::store::Record;
use crate::kernel::versions::{VersionMismatch, Versions};

const MAGIC: [u8; 8] = *b"TWSAVE\r\n";
/// Format 1 has no `origin`.
const FORMAT: u32 = 2;

/// What a world keeps from one session to the next. [`World::save`](crate::World::save) makes one.
///
/// A migration hook, set with [`RulesBuilder::migration`](crate::RulesBuilder::migration), may change any of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SavedGame {
    /// Whose rules saved it.
    pub versions: Versions,
    /// The level's name.
    pub level: String,
    /// The seed, so that rolls go on as they would have.
    pub seed: u64,
    /// The play time so far, in ticks.
    pub played_ticks: u64,
    /// The [`VERSION`](crate::Table::VERSION) of each table that has records here.
    pub table_versions: BTreeMap<String, u32>,
    /// The kind of each prop that has state or had been started.
    pub kinds: BTreeMap<String, String>,
    /// The records.
    pub records: Vec<Record>,
    pub(crate) origin: Option<Origin>,
    /// Old ids and their new ones, for items, props, rooms and recipes alike. See [`rename`](Self::rename).
    #[serde(skip)]
    pub(crate) renames: BTreeMap<Id, Id>,
}

/// Why a saved game cannot be loaded.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SaveError {
    /// The bytes are something else.
    #[error("this is not a Tickwire saved game")]
    NotASave,
    /// A later release wrote it.
    #[error("the saved game has format {found}; this build reads up to {FORMAT}")]
    #[non_exhaustive]
    FormatTooNew { found: u32 },
    /// It was cut short or changed.
    #[error("the saved game is cut short or damaged: the checksum in its last 32 bytes does not match")]
    Damaged,
    /// It is from another game, or a later version of this one.
    #[error("the saved game cannot be used: {0}")]
    Version(#[from] VersionMismatch),
    /// It is whole, but not in the shape of a saved game.
    #[error("the saved game cannot be read: {0}")]
    Data(#[from] DataError),
}

impl SavedGame {
    /// Has every mention of an id that the level no longer has load as another.
    pub fn rename(&mut self, old: &str, new: &str) {
        self.renames.insert(old.into(), new.into());
    }

    /// The bytes to store.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &FORMAT.to_le_bytes()].concat();
        Value::of(self).expect("a saved game holds no floats").write(&mut bytes);
        let checksum = blake3::hash(&bytes);
        [&bytes[..], checksum.as_bytes()].concat()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        let (_, checksum) = bytes
            .strip_prefix(&MAGIC)
            .ok_or(SaveError::NotASave)?
            .split_last_chunk::<32>()
            .ok_or(SaveError::Damaged)?;
        let body = &bytes[..bytes.len() - checksum.len()];
        let (format, value) = body[MAGIC.len()..]
            .split_first_chunk()
            .filter(|_| blake3::hash(body) == *checksum)
            .ok_or(SaveError::Damaged)?;
        match u32::from_le_bytes(*format) {
            1..=FORMAT => Ok(Value::from_bytes(value)?.read()?),
            found => Err(SaveError::FormatTooNew { found }),
        }
    }
}
