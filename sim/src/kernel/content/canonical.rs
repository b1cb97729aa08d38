//! Builds the bytes that the content hash covers: the level as a [`Value`], with entries in order of id, defaults
//! left out, ids folded and durations in ticks.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::{Digest, Settings, SettingsSchema};
use crate::kernel::data::{DataError, Names, Path, Problem, Reading, Space, Unread, Value, without_defaults};

/// The section that follows those bytes and is outside the hash. No rule may read it.
pub(crate) const NOTES: &str = "tickwire:lines";

/// A level's bytes as a value, with its notes, and its content hash.
pub fn open_level(bytes: &[u8]) -> Result<(Value, Digest), DataError> {
    let (mut level, props, hash) = open_without_props(bytes)?;
    if let Value::Table(entries) = &mut level
        && let Some((_, Value::List(list))) = entries.iter_mut().rfind(|entry| entry.0 == "prop")
    {
        list.extend(props.iter().map(Unread::read));
    }
    Ok((level, hash))
}

/// The same, with its props apart and unread. As values they would take ten times the room that they do compiled.
pub(super) fn open_without_props(bytes: &[u8]) -> Result<(Value, Vec<Unread<'_>>, Digest), DataError> {
    let (mut level, props, notes) = Value::first_in(bytes, "prop")?;
    if let (Value::Table(entries), [_, ..]) = (&mut level, notes) {
        entries.push((NOTES.into(), Value::from_bytes(notes)?));
    }
    Ok((level, props, Digest(blake3::hash(&bytes[..bytes.len() - notes.len()]).into())))
}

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

    /// Adds an entry to a list, and gives the bytes to write it to.
    pub(super) fn push(&mut self, key: &'static str) -> &mut Vec<u8> {
        let (count, bytes) = self.0.entry(key).or_default();
        *count.get_or_insert(0) += 1;
        bytes
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        let mut out = Vec::new();
        let notes = self.0.remove(NOTES);
        Value::begin_table(&mut out, self.0.len());
        for (key, (count, bytes)) in self.0 {
            Value::write_key(&mut out, key);
            if let Some(count) = count {
                Value::begin_list(&mut out, count);
            }
            out.extend_from_slice(&bytes);
        }
        out.extend(notes.into_iter().flat_map(|(_, bytes)| bytes));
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

/// Reports each key of `written` that was read and is then never written back, so that no world would see it.
pub(super) fn check_nothing_lost(
    schema: &SettingsSchema,
    reading: &Reading<'_>,
    path: &Path,
    written: &Value,
    settings: &Settings,
) {
    let names = Skips { names: reading.names(), fields: RefCell::default() };
    let Ok(whole) = (schema.describe)(settings, &names) else { return };
    let empty = [Value::Null, Value::Bool(false), Value::Int(0), Value::List(Vec::new()), Value::Table(Vec::new())];
    for (key, value) in written.entries() {
        let was_skipped = || names.fields.borrow().iter().any(|field| field.eq_ignore_ascii_case(key));
        if whole.get(key).is_some() || empty.contains(value) || was_skipped() {
            continue;
        }
        // It may be another name for a key that is written.
        let others = Value::Table(written.entries().iter().filter(|entry| entry.0 != *key).cloned().collect());
        let without = reading.unless_problems(|| (schema.read)(reading, path, &others, &[]));
        if without.is_some_and(|without| (schema.describe)(&without, &names).as_ref() == Ok(&whole)) {
            let message = format_args!("the game's type reads `{key}` but does not write it, so it would be lost");
            reading.report(Problem::error(path.clone().key(key), message));
        }
    }
}

/// A level's names, noting the fields that a type leaves out on purpose.
struct Skips<'a> {
    names: &'a dyn Names,
    fields: RefCell<Vec<String>>,
}

impl Names for Skips<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        self.names.name(space, index)
    }

    fn index(&self, space: Space, id: &str) -> Option<u64> {
        self.names.index(space, id)
    }

    fn skipped(&self, field: &str) {
        self.fields.borrow_mut().push(field.into());
    }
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
