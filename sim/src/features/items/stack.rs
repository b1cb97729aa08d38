//! A stack: an item, a count, and any data of the game's own.

use alloc::sync::Arc;
use core::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::kernel::data::{DataError, ItemId, Value};

/// A game's own data on a stack, such as wear. Stacks merge only if their data is the same.
///
/// It is self-describing, so a level can write it as a table and reports show its fields by name.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ItemData(Option<Arc<[u8]>>);

impl ItemData {
    /// No data.
    pub const NONE: Self = Self(None);

    /// Data from anything that serde can write without floats.
    pub fn new<T: Serialize>(data: &T) -> Result<Self, DataError> {
        Value::of(data).map(|value| Self::from(&value))
    }

    /// The data as a `T`, or `None` if there is none or it has another shape.
    pub fn read<T: DeserializeOwned>(&self) -> Option<T> {
        self.0.as_ref().and_then(|_| self.value().read().ok())
    }

    /// Whether there is no data.
    pub const fn is_none(&self) -> bool {
        self.0.is_none()
    }

    fn value(&self) -> Value {
        self.0.as_ref().and_then(|bytes| Value::from_bytes(bytes).ok()).unwrap_or_default()
    }
}

impl From<&Value> for ItemData {
    fn from(value: &Value) -> Self {
        Self((*value != Value::Null).then(|| value.to_bytes().into()))
    }
}

impl fmt::Debug for ItemData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.value(), f)
    }
}

/// The compact form is that of the [`Value`], written without decoding it.
impl Serialize for ItemData {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.value().serialize(serializer)
        } else {
            serializer.serialize_bytes(self.0.as_deref().unwrap_or(&[0]))
        }
    }
}

impl<'de> Deserialize<'de> for ItemData {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Value::deserialize(deserializer).map(|value| Self::from(&value))
    }
}

/// Some of one item.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stack {
    /// The item.
    pub item: ItemId,
    /// How many.
    pub count: u32,
    /// The game's own data.
    #[serde(default)]
    pub data: ItemData,
}

impl Stack {
    /// A stack with no data.
    pub const fn new(item: ItemId, count: u32) -> Self {
        Self { item, count, data: ItemData::NONE }
    }

    /// Sets its data.
    #[must_use]
    pub fn with_data(self, data: ItemData) -> Self {
        Self { data, ..self }
    }

    /// The same item and data, with another count.
    #[must_use]
    pub fn times(&self, count: u32) -> Self {
        Self { count, ..self.clone() }
    }

    /// Whether the two could share a slot.
    pub fn merges_with(&self, other: &Self) -> bool {
        self.item == other.item && self.data == other.data
    }
}
