//! Small changes to a record.

use tickwire_sim::{Fx, Value};

/// Every way of changing one plain value inside a value.
pub fn mutations(value: &Value) -> Vec<Value> {
    let words = [
        "a", "b", "i0", "i1", "p0", "p1", "r0", "r1", "open", "closed", "depleted", "broken", "idle", "active",
        "static", "peeking",
    ];
    match value {
        Value::Null => vec![],
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Int(whole) => vec![Value::Int(whole ^ 1)],
        Value::Number(number) => vec![Value::Number(*number + Fx::from_bits(1))],
        Value::Text(text) => {
            words.iter().filter(|word| *word != text).map(|word| Value::Text(word.to_string())).collect()
        }
        Value::List(items) => {
            let with = |at, new| Value::List([&items[..at], &[new], &items[at + 1..]].concat());
            (0..items.len()).flat_map(|at| mutations(&items[at]).into_iter().map(move |new| with(at, new))).collect()
        }
        Value::Table(entries) => {
            let with = |at: usize, new| {
                Value::Table([&entries[..at], &[(entries[at].0.clone(), new)], &entries[at + 1..]].concat())
            };
            (0..entries.len())
                .flat_map(|at| mutations(&entries[at].1).into_iter().map(move |new| with(at, new)))
                .collect()
        }
    }
}
