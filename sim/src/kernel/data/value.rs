//! The self-describing form: a tree of tables, lists and plain values, with no floats.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{DataError, NoNames, Reading, to_value};
use crate::kernel::num::Fx;

/// Data that carries its own field names: a level before it is compiled, or a record for a person to read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    /// Nothing; a key that holds it counts as left out.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// A whole number in the range of `i64` or `u64`.
    Int(i128),
    /// A fixed-point number.
    Number(Fx),
    /// Text, an id or a keyword.
    Text(String),
    /// Values in order.
    List(Vec<Value>),
    /// Values by key.
    Table(Vec<(String, Value)>),
}

impl Value {
    /// The self-describing form of anything that serde can write without floats.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Result<Self, DataError> {
        to_value(value, &NoNames)
    }

    /// Reads the value as a `T`, refusing keys that `T` does not have.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, DataError> {
        Reading::new(&NoNames).strictly(self)
    }

    /// A table's value for a key, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.0.eq_ignore_ascii_case(key)).map(|entry| &entry.1)
    }

    /// A table's entries; none for anything else.
    pub fn entries(&self) -> &[(String, Self)] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// A list's items; none for anything else.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The text, if it is text.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// What it is, for a message that says what was found.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Null => "nothing".into(),
            Self::List(_) => "a list".into(),
            Self::Table(_) => "a table".into(),
            Self::Text(_) => alloc::format!("the text {self}"),
            plain => alloc::format!("{plain}"),
        }
    }
}

/// One line, much like an inline TOML value. Control characters in text are escaped.
///
/// With `{:#}` a lone number is shown exactly, as [`Fx`] is.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comma = |at: usize| if at == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("none"),
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(whole) => write!(f, "{whole}"),
            Self::Number(number) if f.alternate() => write!(f, "{number:#}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::List(items) => {
                f.write_str("[")?;
                items.iter().enumerate().try_for_each(|(at, item)| write!(f, "{}{item}", comma(at)))?;
                f.write_str("]")
            }
            Self::Table(entries) => {
                f.write_str("{")?;
                for (at, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{} = {value}", comma(at), key.escape_debug())?;
                }
                f.write_str("}")
            }
        }
    }
}

/// A readable format gets the tree itself; a binary one gets [`Value::to_bytes`].
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !serializer.is_human_readable() {
            return serializer.serialize_bytes(&self.to_bytes());
        }
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(whole) => serializer.serialize_i128(*whole),
            Self::Number(number) => number.serialize(serializer),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Table(entries) => serializer.collect_map(entries.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Anything)
        } else {
            deserializer.deserialize_bytes(Anything)
        }
    }
}

struct Anything;

impl<'de> Visitor<'de> for Anything {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_bytes<E: de::Error>(self, bytes: &[u8]) -> Result<Value, E> {
        Value::from_bytes(bytes).map_err(E::custom)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Value, E> {
        Ok(Value::Int(whole.into()))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Value, E> {
        Ok(Value::Int(whole.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, number: D) -> Result<Value, D::Error> {
        Fx::deserialize(number).map(Value::Number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        core::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        core::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Value::Table)
    }
}
