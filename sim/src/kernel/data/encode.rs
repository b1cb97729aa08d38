//! Writes the compact form. One value has one encoding, on every machine.
//!
//! Integers are little-endian at their full width. Lengths and variant numbers are LEB128. Fields follow each other
//! with no names. Floats and hash-ordered collections are refused.

use alloc::vec::Vec;

use serde::Serialize;
use serde::ser;

use super::DataError;

type Done = Result<(), DataError>;

pub(crate) fn encode<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, DataError> {
    let mut out = Vec::new();
    encode_into(value, &mut out).map(|()| out)
}

/// Where bytes are written.
pub(crate) trait Sink {
    fn put(&mut self, bytes: &[u8]);
}

impl Sink for Vec<u8> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }
}

#[inline]
pub(crate) fn encode_into<T: Serialize + ?Sized>(value: &T, out: &mut impl Sink) -> Done {
    value.serialize(Writer(out))
}

#[inline]
pub(crate) fn put_varint(out: &mut impl Sink, number: impl Into<u128>) {
    let mut rest = number.into();
    while rest >= 0x80 {
        out.put(&[rest as u8 | 0x80]);
        rest >>= 7;
    }
    out.put(&[rest as u8]);
}

/// Serde hands over a whole collection by its type, and the type's name is the only sign of its order.
pub(super) fn refuse_unordered<I>() -> Done {
    let outer = core::any::type_name::<I>().split('<').next().unwrap_or_default();
    match ["HashMap", "HashSet", "BinaryHeap"].into_iter().find(|name| outer.ends_with(name)) {
        Some(name) => Err(DataError::Unordered(name)),
        None => Ok(()),
    }
}

struct Writer<'a, S>(&'a mut S);

impl<S: Sink> Writer<'_, S> {
    #[inline]
    fn prefixed(self, number: impl Into<u128>) -> Result<Self, DataError> {
        put_varint(self.0, number);
        Ok(self)
    }

    fn counted(self, length: Option<usize>) -> Result<Self, DataError> {
        let length = length.ok_or_else(|| DataError::invalid("it has no fixed shape, as with #[serde(flatten)]"))?;
        self.prefixed(length as u64)
    }

    #[inline]
    fn put<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        encode_into(value, self.0)
    }
}

macro_rules! integers {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, number: $type) -> Done {
            self.0.put(&number.to_le_bytes());
            Ok(())
        }
    )*};
}

#[allow(clippy::disallowed_types)]
impl<S: Sink> ser::Serializer for Writer<'_, S> {
    type Ok = ();
    type Error = DataError;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    integers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    integers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_bool(self, flag: bool) -> Done {
        self.serialize_u8(flag.into())
    }

    fn serialize_f32(self, _: f32) -> Done {
        Err(DataError::Float)
    }

    fn serialize_f64(self, _: f64) -> Done {
        Err(DataError::Float)
    }

    fn serialize_char(self, letter: char) -> Done {
        self.serialize_u32(letter.into())
    }

    fn serialize_str(self, text: &str) -> Done {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Done {
        self.prefixed(bytes.len() as u64).map(|writer| writer.0.put(bytes))
    }

    #[inline]
    fn serialize_none(self) -> Done {
        self.serialize_u8(0)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        self.prefixed(1_u8)?.put(value)
    }

    #[inline]
    fn serialize_unit(self) -> Done {
        Ok(())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Done {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, index: u32, _: &'static str) -> Done {
        self.prefixed(index).map(drop)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Done {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, index: u32, _: &str, value: &T) -> Done {
        self.prefixed(index)?.put(value)
    }

    fn serialize_seq(self, length: Option<usize>) -> Result<Self, DataError> {
        self.counted(length)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, DataError> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Self, DataError> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self, DataError> {
        self.prefixed(index)
    }

    fn serialize_map(self, length: Option<usize>) -> Result<Self, DataError> {
        self.counted(length)
    }

    #[inline]
    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Self, DataError> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct_variant(self, _: &str, index: u32, _: &str, _: usize) -> Result<Self, DataError> {
        self.prefixed(index)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Done {
        refuse_unordered::<I>()?;
        let mut items = items.into_iter();
        let mut writer = self.counted(exact_length(&items))?;
        items.try_for_each(|item| writer.put(&item))
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Done {
        self.collect_seq(entries)
    }
}

fn exact_length(items: &impl Iterator) -> Option<usize> {
    let (least, most) = items.size_hint();
    most.filter(|&most| most == least)
}

macro_rules! parts {
    ($($trait:ident { $(fn $method:ident($($name:ty)?);)+ $({ $($extra:tt)* })? })*) => {$(
        impl<S: Sink> ser::$trait for Writer<'_, S> {
            type Ok = ();
            type Error = DataError;
            $(
                #[inline]
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Done {
                    self.put(value)
                }
            )+
            $($($extra)*)?
            #[inline]
            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

fn skipped(field: &str) -> Done {
    Err(DataError::invalid(format_args!("the field `{field}` is sometimes skipped, so it could not be read back")))
}

parts! {
    SerializeSeq { fn serialize_element(); }
    SerializeTuple { fn serialize_element(); }
    SerializeTupleStruct { fn serialize_field(); }
    SerializeTupleVariant { fn serialize_field(); }
    SerializeMap { fn serialize_key(); fn serialize_value(); }
    SerializeStruct {
        fn serialize_field(&'static str);
        { fn skip_field(&mut self, field: &'static str) -> Done { skipped(field) } }
    }
    SerializeStructVariant {
        fn serialize_field(&'static str);
        { fn skip_field(&mut self, field: &'static str) -> Done { skipped(field) } }
    }
}
