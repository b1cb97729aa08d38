//! Builds the bytes that the content hash covers: the level as a [`Value`], with entries in order of id, defaults
//! left out, ids folded and durations in ticks.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{Settings, SettingsSchema};
use crate::kernel::data::{DataError, Names, Path, Reading, Space, Value, without_defaults};

/// Each top-level key's bytes so far, and for a list how many entries they hold.
#[derive(Default)]
pub(super) struct Canonical(BTreeMap<&'static str, (Option<usize>, Vec<u8>)>);

impl Canonical {
    /// Sets a key, unless its value is empty and so is what a level without the key gets.
    pub(super) fn set(&mut self, key: &'static str, value: &Value, default: &Value) {
        let empty = [Value::Null, Value::List(Vec::new()), Value::Table(Vec::new())];
        if !(empty.contains(value) && empty.contains(default)) {
            self.0.insert(key, (None, value.to_bytes()));
        }
    }

    pub(super) fn push(&mut self, key: &'static str, entry: &Value) {
        let (count, bytes) = self.0.entry(key).or_default();
        *count.get_or_insert(0) += 1;
        entry.write(bytes);
    }

    pub(super) fn finish(self) -> Vec<u8> {
        let mut out = Vec::new();
        Value::begin_table(&mut out, self.0.len());
        for (key, (count, bytes)) in self.0 {
            Value::write_key(&mut out, key);
            if let Some(count) = count {
                Value::begin_list(&mut out, count);
            }
            out.extend_from_slice(&bytes);
        }
        out.shrink_to_fit();
        out
    }
}

/// Settings in their canonical form: without the keys that are as their type's default has them.
pub(super) fn to_canonical(
    schema: &SettingsSchema,
    settings: &Settings,
    names: &dyn Names,
) -> Result<Value, DataError> {
    Ok(without_defaults((schema.describe)(settings, names)?, &(schema.describe)(&(schema.default)(), names)?))
}

/// Reads what [`to_canonical`] gave.
///
/// The keys that were left out are put back from the type's `Default`. Serde could fill them in another way or not at
/// all, and would leave a `Ref` among them with no handle. It gets its turn only if a default means nothing in this level.
pub(super) fn from_canonical(
    schema: &SettingsSchema,
    reading: &Reading<'_>,
    path: &Path,
    value: &Value,
) -> Option<Settings> {
    let read = |value: &Value| (schema.read)(reading, path, value, &[]);
    let default = (schema.describe)(&(schema.default)(), &ExactDurations(reading.names()));
    let (Value::Table(given), Ok(Value::Table(mut whole))) = (value, default) else { return read(value) };
    whole.retain(|(key, _)| value.get(key).is_none());
    whole.extend_from_slice(given);
    reading.unless_problems(|| read(&Value::Table(whole))).or_else(|| read(value))
}

/// A level's names, with durations left as they are and not turned into ticks.
struct ExactDurations<'a>(&'a dyn Names);

impl Names for ExactDurations<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        self.0.name(space, index)
    }

    fn index(&self, space: Space, id: &str) -> Option<u64> {
        self.0.index(space, id)
    }
}
