//! What the editor asks of the rules: the keys that a level can have, and TOML for a value.

use godot::prelude::*;
use tickwire_levels::internal::{LevelSchema, toml_key, toml_value};
use tickwire_sim::{Fx, Shape, ShapeKey, Value};

use crate::rules;

/// A dictionary can hold itself.
const MOST_DEPTH: usize = 32;

/// For the add-on's own use, in the editor.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
struct TickwireSchema;

#[godot_api]
impl TickwireSchema {
    /// The shape of a level, as a dictionary with a `type` and what else that type has.
    #[func]
    fn level() -> VarDictionary {
        describe(&LevelSchema::of(rules()).level)
    }

    /// The shape of each kind of prop, by name.
    #[func]
    fn kinds() -> VarDictionary {
        let kinds = LevelSchema::of(rules()).kinds;
        kinds.iter().map(|(name, kind)| (name.to_variant(), table(&kind.keys).to_variant())).collect()
    }

    /// A value as TOML on one line, or nothing if a level cannot hold it.
    #[func]
    fn to_toml(value: Variant) -> GString {
        value_of(&value, 0).map(|value| (&toml_value(&value)).into()).unwrap_or_default()
    }

    /// A key as TOML.
    #[func]
    fn to_toml_key(key: GString) -> GString {
        (&toml_key(&key.to_string())).into()
    }
}

fn shape(sort: &str, details: &[(&str, Variant)]) -> VarDictionary {
    let details = details.iter().cloned().chain([("type", sort.to_variant())]);
    details.map(|(key, value)| (key.to_variant(), value)).collect()
}

fn table(keys: &[ShapeKey]) -> VarDictionary {
    let keys: VarDictionary =
        keys.iter().map(|key| (key.name.to_variant(), describe(&key.shape).to_variant())).collect();
    shape("table", &[("keys", keys.to_variant())])
}

fn describe(of: &Shape) -> VarDictionary {
    let inner = |shape: &Shape| describe(shape).to_variant();
    match of {
        Shape::Bool => shape("bool", &[]),
        Shape::Whole(..) => shape("whole", &[]),
        Shape::Number => shape("number", &[]),
        Shape::Duration => shape("duration", &[]),
        Shape::Text => shape("text", &[]),
        Shape::Point => shape("point", &[]),
        Shape::Id(noun) => shape("id", &[("noun", noun.to_variant())]),
        Shape::List(item) => shape("list", &[("item", inner(item))]),
        Shape::Map(_, item) => shape("map", &[("item", inner(item))]),
        Shape::Table(_, keys) => table(keys),
        Shape::Choice(words) => {
            let words =
                words.iter().map(|(word, takes)| (word.to_variant(), takes.as_ref().map(inner).unwrap_or_default()));
            shape("choice", &[("words", words.collect::<VarDictionary>().to_variant())])
        }
        _ => shape("any", &[]),
    }
}

fn value_of(given: &Variant, depth: usize) -> Option<Value> {
    let inner = |part: Variant| value_of(&part, depth + 1);
    Some(match given.get_type() {
        _ if depth > MOST_DEPTH => return None,
        VariantType::BOOL => Value::Bool(given.to()),
        VariantType::INT => Value::Int(given.to::<i64>().into()),
        VariantType::FLOAT if given.to::<f64>().abs() < i32::MAX.into() => Value::Number(Fx::from_f64(given.to())),
        VariantType::STRING | VariantType::STRING_NAME => Value::Text(given.to_string()),
        VariantType::ARRAY => Value::List(given.to::<AnyArray>().iter_shared().map(inner).collect::<Option<_>>()?),
        VariantType::DICTIONARY => {
            let entries = given.to::<AnyDictionary>();
            Value::Table(
                entries.iter_shared().map(|(key, it)| Some((key.to_string(), inner(it)?))).collect::<Option<_>>()?,
            )
        }
        _ => return None,
    })
}
