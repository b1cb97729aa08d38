//! Builds the bytes that the content hash covers: the level as a [`Value`], with entries in order of id, defaults
//! left out, ids folded and durations in ticks.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use crate::data::Value;

/// Each top-level key's bytes so far, and for a list how many entries they hold.
#[derive(Default)]
pub(super) struct Canonical(BTreeMap<&'static str, (Option<usize>, Vec<u8>)>);

impl Canonical {
    /// Sets a key, unless its value is empty.
    pub(super) fn set(&mut self, key: &'static str, value: &Value) {
        let empty = [Value::Null, Value::List(Vec::new()), Value::Table(Vec::new())];
        if !empty.contains(value) {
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
            count.into_iter().for_each(|count| Value::begin_list(&mut out, count));
            out.extend_from_slice(&bytes);
        }
        out.shrink_to_fit();
        out
    }
}
