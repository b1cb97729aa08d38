//! Where two states or two levels differ, field by field. It needs no rules, only the self-describing form.

use std::collections::BTreeMap;
use std::fmt;

use tickwire_sim::{Record, Value};

/// The field that stands for a whole record: one that has no fields, or that only one side has.
const WHOLE_RECORD: &str = "*";

/// One field that has two values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "Diff")]
pub struct Difference {
    /// The record's table, or for a level its top-level key.
    pub table: String,
    /// The record's key, with ids spelled out.
    pub key: Value,
    /// The path to the field, such as `position.0`, or `*` for the whole record.
    pub field: String,
    /// Its value on the first side. A record that is as authored is not stored, so it shows as nothing.
    pub a: Value,
    /// Its value on the second side.
    pub b: Value,
}

impl Difference {
    /// The fields in which two lists of [`World::records`](tickwire_sim::World::records) differ, by table and key.
    pub fn of_states(a: &[Record], b: &[Record]) -> Vec<Self> {
        let mut pairs = RecordPairs::default();
        for (side, records) in [a, b].into_iter().enumerate() {
            for record in records.iter() {
                pairs.add(side, &record.table, record.key.clone(), &record.value);
            }
        }
        pairs.differences()
    }

    /// The fields in which two levels differ, given their [`Content::as_bytes`](tickwire_sim::Content::as_bytes).
    /// Bytes that are not a level count as an empty one.
    pub fn of_levels(a: &[u8], b: &[u8]) -> Vec<Self> {
        let levels = [a, b].map(|bytes| Value::from_bytes(bytes).unwrap_or_default());
        let mut pairs = RecordPairs::default();
        for (side, level) in levels.iter().enumerate() {
            for (name, value) in level.entries() {
                match value.items() {
                    [] => pairs.add(side, name, Value::Null, value),
                    entries => {
                        for (entry, at) in entries.iter().zip(0..) {
                            pairs.add(side, name, entry.get("id").cloned().unwrap_or(Value::Int(at)), entry);
                        }
                    }
                }
            }
        }
        pairs.differences()
    }

    /// The record's name, such as `door[door.vault]`.
    pub fn record(&self) -> String {
        if self.key == Value::Null { self.table.clone() } else { format!("{}[{}]", self.table, bare_key(&self.key)) }
    }

    /// This field's value in some version of its record.
    pub fn field_in<'a>(&self, record: &'a Value) -> Option<&'a Value> {
        let child =
            |value: &'a Value, step: &str| value.get(step).or_else(|| value.items().get(step.parse::<usize>().ok()?));
        if self.field == WHOLE_RECORD { Some(record) } else { self.field.split('.').try_fold(record, child) }
    }
}

/// `door[door.vault] open: true or false`
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = if self.field == WHOLE_RECORD { String::new() } else { format!(" {}", self.field) };
        write!(f, "{}{field}: {:#} or {:#}", self.record(), self.a, self.b)
    }
}

/// A key without its quotes and braces.
fn bare_key(key: &Value) -> String {
    match key {
        Value::Text(text) => text.clone(),
        Value::List(items) => items.iter().map(bare_key).collect::<Vec<_>>().join(", "),
        Value::Table(entries) => {
            entries.iter().map(|(name, value)| format!("{name} {}", bare_key(value))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// Each record's key and its value on either side, by table and the key's bytes.
#[derive(Default)]
struct RecordPairs<'a>(BTreeMap<(&'a str, Vec<u8>), (Value, Sides<'a>)>);

type Sides<'a> = [Option<&'a Value>; 2];

impl<'a> RecordPairs<'a> {
    fn add(&mut self, side: usize, table: &'a str, key: Value, value: &'a Value) {
        self.0.entry((table, key.to_bytes())).or_insert((key, [None; 2])).1[side] = Some(value);
    }

    fn differences(self) -> Vec<Difference> {
        let mut all = Vec::new();
        for ((table, _), (key, sides)) in self.0.into_iter().filter(|(_, (_, [a, b]))| a != b) {
            // A record with no fields is nothing too, so it needs another way to show that it is there.
            let there = |side: Option<&Value>| match side {
                Some(Value::Null) if sides.contains(&None) => Value::Table(Vec::new()),
                side => side.cloned().unwrap_or_default(),
            };
            compare("", &there(sides[0]), &there(sides[1]), &mut |field, a, b| {
                let field = if field.is_empty() { WHOLE_RECORD } else { field }.into();
                all.push(Difference { table: table.into(), key: key.clone(), field, a: a.clone(), b: b.clone() });
            });
        }
        all
    }
}

fn compare(path: &str, a: &Value, b: &Value, found: &mut dyn FnMut(&str, &Value, &Value)) {
    let below = |step: &dyn fmt::Display| if path.is_empty() { step.to_string() } else { format!("{path}.{step}") };
    match (a, b) {
        _ if a == b => {}
        (Value::Table(ours), Value::Table(theirs)) => {
            for (name, _) in ours.iter().chain(theirs.iter().filter(|entry| a.get(&entry.0).is_none())) {
                let [a, b] = [a, b].map(|side| side.get(name).unwrap_or(&Value::Null));
                compare(&below(name), a, b, found);
            }
        }
        (Value::List(ours), Value::List(theirs)) if ours.len() == theirs.len() => {
            for (at, (a, b)) in ours.iter().zip(theirs).enumerate() {
                compare(&below(&at), a, b, found);
            }
        }
        // A whole number reads back from bytes as an integer.
        _ if a.to_bytes() == b.to_bytes() => {}
        _ => found(path, a, b),
    }
}
