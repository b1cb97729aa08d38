//! Writes the self-describing form: handles become their ids, and fields that hold nothing are left out.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use serde::{Serialize, ser};

use super::encode::refuse_unordered;
use super::{AHEAD, DataError, Names, Space, Value, decode, encode, encode_into};
use crate::kernel::num::{DURATION_MARK, Duration, FX_MARK, Fx, MOMENT_MARK};

type Made = Result<Value, DataError>;

#[inline(never)]
#[cold]
pub(crate) fn to_value<T: Serialize + ?Sized>(value: &T, names: &dyn Names) -> Made {
    value.serialize(Describer(names))
}

/// [`to_value`], and then [`without_defaults`].
pub(crate) fn to_sparse_value<T: Serialize + Default>(value: &T, names: &dyn Names) -> Made {
    Ok(without_defaults(to_value(value, names)?, &to_value(&T::default(), names)?))
}

/// A struct's fields, without those that equal its default's.
///
/// So a default that is written out, or a field added in a later release, leaves the content hash as it was.
#[inline(never)]
pub(crate) fn without_defaults(full: Value, default: &Value) -> Value {
    let Value::Table(mut entries) = full else { return full };
    let cleared = default.entries().iter().filter(|old| entries.iter().all(|entry| entry.0 != old.0));
    let cleared: Vec<(String, Value)> = cleared.map(|old| (old.0.clone(), Value::Null)).collect();
    entries.retain(|entry| !default.entries().contains(entry));
    entries.extend(cleared);
    Value::Table(entries)
}

/// A value of any type that serde can write. Code that is not hot takes one of these, and so is compiled once.
pub(crate) trait AnyValue {
    /// Appends its compact form.
    fn encode(&self, out: &mut Vec<u8>) -> Result<(), DataError>;
    /// Its self-describing form.
    fn describe(&self, names: &dyn Names) -> Made;
}

impl<T: Serialize> AnyValue for T {
    fn encode(&self, out: &mut Vec<u8>) -> Result<(), DataError> {
        encode_into(self, out)
    }

    fn describe(&self, names: &dyn Names) -> Made {
        to_value(self, names)
    }
}

#[derive(Clone, Copy)]
struct Describer<'a>(&'a dyn Names);

impl<'a> Describer<'a> {
    fn parts(self, variant: Option<&'static str>) -> Result<Parts<'a>, DataError> {
        Ok(Parts { names: self.0, variant, items: Vec::new(), fields: Vec::new() })
    }

    /// A number, a duration or a handle, from its compact form.
    #[cold]
    #[inline(never)]
    fn marked(self, mark: &str, bytes: Result<Vec<u8>, DataError>) -> Made {
        let bytes = &bytes?;
        if let Some(space) = Space::of_mark(mark) {
            let index = if space == Space::Prop { decode::<u64>(bytes)? } else { decode::<u32>(bytes)?.into() };
            return Ok(Value::Text(self.0.name(space, index).map_or_else(|| format!("#{index:x}"), String::from)));
        }
        Ok(match self.0.tick_rate().filter(|_| mark == DURATION_MARK) {
            Some(rate) => Value::Text(Duration::ticks(decode::<Duration>(bytes)?.to_ticks(rate)).to_string()),
            None => Value::Number(Fx::from_bits(decode(bytes)?)),
        })
    }
}

#[inline(never)]
fn tagged(variant: Option<&str>, value: Value) -> Made {
    Ok(match variant {
        Some(variant) => Value::Table(alloc::vec![(variant.into(), value)]),
        None => value,
    })
}

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {$(
        fn $method(self, number: $type) -> Made {
            Ok(Value::Int(number.into()))
        }
    )*};
}

#[allow(clippy::disallowed_types)]
impl<'a> ser::Serializer for Describer<'a> {
    type Ok = Value;
    type Error = DataError;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64);

    fn serialize_i128(self, number: i128) -> Made {
        let fits = (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(&number);
        Ok(if fits { Value::Int(number) } else { Value::Text(number.to_string()) })
    }

    fn serialize_u128(self, number: u128) -> Made {
        Ok(u64::try_from(number).map_or_else(|_| Value::Text(number.to_string()), |small| Value::Int(small.into())))
    }

    fn serialize_bool(self, flag: bool) -> Made {
        Ok(Value::Bool(flag))
    }

    fn serialize_f32(self, _: f32) -> Made {
        Err(DataError::Float)
    }

    fn serialize_f64(self, _: f64) -> Made {
        Err(DataError::Float)
    }

    fn serialize_char(self, letter: char) -> Made {
        Ok(Value::Text(letter.into()))
    }

    fn serialize_str(self, text: &str) -> Made {
        Ok(Value::Text(text.into()))
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Made {
        self.collect_seq(bytes)
    }

    fn serialize_none(self) -> Made {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Made {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Made {
        Ok(Value::Table(Vec::new()))
    }

    fn serialize_unit_struct(self, _: &'static str) -> Made {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Made {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, mark: &'static str, value: &T) -> Made {
        match (mark, Space::of_mark(mark), self.0.tick_rate()) {
            (FX_MARK, ..) | (DURATION_MARK, _, Some(_)) | (_, Some(_), _) => self.marked(mark, encode(value)),
            (MOMENT_MARK, ..) => Ok(match (to_value(value, self.0)?, self.0.present()) {
                (Value::Int(moment), Some(now)) => {
                    Value::Table(alloc::vec![(AHEAD.into(), Value::Int(moment - i128::from(now)))])
                }
                (moment, _) => moment,
            }),
            _ => to_value(value, self.0),
        }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Made {
        tagged(Some(variant), value.serialize(self)?)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>, DataError> {
        self.parts(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>, DataError> {
        self.parts(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts<'a>, DataError> {
        self.parts(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &'static str, _: usize) -> Result<Parts<'a>, DataError> {
        self.parts(Some(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>, DataError> {
        self.parts(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Parts<'a>, DataError> {
        self.parts(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, name: &'static str, _: usize) -> Result<Parts<'a>, DataError> {
        self.parts(Some(name))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Made {
        refuse_unordered::<I>()?;
        let mut parts = self.parts(None)?;
        for item in items {
            parts.item(&item)?;
        }
        ser::SerializeSeq::end(parts)
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Made {
        refuse_unordered::<I>()?;
        let mut parts = self.parts(None)?;
        for (key, value) in entries {
            parts.item(&key)?;
            parts.item(&value)?;
        }
        ser::SerializeMap::end(parts)
    }
}

struct Parts<'a> {
    names: &'a dyn Names,
    variant: Option<&'static str>,
    items: Vec<Value>,
    fields: Vec<(String, Value)>,
}

impl Parts<'_> {
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), DataError> {
        self.add_item(to_value(value, self.names))
    }

    #[inline(never)]
    fn add_item(&mut self, item: Made) -> Result<(), DataError> {
        self.items.push(item?);
        Ok(())
    }

    #[inline(never)]
    fn add_field(&mut self, key: &str, value: Made) -> Result<(), DataError> {
        match value? {
            Value::Null => {}
            value => self.fields.push((key.into(), value)),
        }
        Ok(())
    }
}

macro_rules! lists {
    ($($trait:ident $method:ident,)*) => {$(
        impl ser::$trait for Parts<'_> {
            type Ok = Value;
            type Error = DataError;
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), DataError> {
                self.item(value)
            }
            fn end(self) -> Made {
                tagged(self.variant, Value::List(self.items))
            }
        }
    )*};
}

lists! {
    SerializeSeq serialize_element,
    SerializeTuple serialize_element,
    SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field,
}

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for Parts<'_> {
            type Ok = Value;
            type Error = DataError;
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), DataError> {
                self.add_field(key, to_value(value, self.names))
            }

            fn skip_field(&mut self, key: &str) -> Result<(), DataError> {
                self.names.skipped(key);
                Ok(())
            }
            fn end(self) -> Made {
                tagged(self.variant, Value::Table(self.fields))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);

/// A map with text keys is a table. Any other is a list of pairs.
impl ser::SerializeMap for Parts<'_> {
    type Ok = Value;
    type Error = DataError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), DataError> {
        self.item(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), DataError> {
        self.item(value)
    }

    fn end(self) -> Made {
        let (pairs, _) = self.items.as_chunks::<2>();
        let table = pairs.iter().map(|[key, value]| Some((key.as_text()?.into(), value.clone())));
        let list = || Value::List(pairs.iter().map(|pair| Value::List(pair.to_vec())).collect());
        Ok(table.collect::<Option<_>>().map_or_else(list, Value::Table))
    }
}
