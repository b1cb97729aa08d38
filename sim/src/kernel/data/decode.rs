//! Reads the compact form, from bytes that may be anything.
//!
//! No length is trusted beyond the bytes that are left, nesting is limited, and handles can be checked against the level.

use serde::de::value::U32Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use super::{DataError, Names, PropId, Space};

const MAX_DEPTH: u32 = 64;

/// Reads a value that fills `bytes` and belongs to no level.
pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DataError> {
    let mut reader = Reader::new(bytes, None);
    let value = reader.read()?;
    reader.finish().map(|()| value)
}

pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    /// Checks handles; without it they pass unchecked.
    names: Option<&'a dyn Names>,
    /// The sorts of handle that pass unchecked all the same.
    pub(crate) unchecked: &'static [Space],
    depth: u32,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(bytes: &'a [u8], names: Option<&'a dyn Names>) -> Self {
        Self { rest: bytes, names, unchecked: &[], depth: 0 }
    }

    #[inline(never)]
    pub(crate) fn read<T: DeserializeOwned>(&mut self) -> Result<T, DataError> {
        T::deserialize(self)
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn finish(&self) -> Result<(), DataError> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(DataError::invalid(format_args!("{extra} bytes are left over"))),
        }
    }

    pub(crate) fn array<const N: usize>(&mut self) -> Result<[u8; N], DataError> {
        let (head, rest) = self.rest.split_first_chunk().ok_or(DataError::Cut)?;
        self.rest = rest;
        Ok(*head)
    }

    #[inline]
    pub(crate) fn varint(&mut self) -> Result<u128, DataError> {
        match *self.rest {
            [small @ ..0x80, ref rest @ ..] => {
                self.rest = rest;
                Ok(small.into())
            }
            _ => self.long_varint(),
        }
    }

    #[inline(never)]
    fn long_varint(&mut self) -> Result<u128, DataError> {
        let mut number = 0;
        for shift in (0..126).step_by(7) {
            let [byte] = self.array()?;
            number |= u128::from(byte & 0x7f) << shift;
            match byte {
                0 if shift > 0 => break,
                0..0x80 => return Ok(number),
                _ => {}
            }
        }
        Err(DataError::invalid("a number is written longer than it needs to be"))
    }

    /// A count of things that each take at least a byte.
    pub(crate) fn length(&mut self) -> Result<usize, DataError> {
        usize::try_from(self.varint()?).ok().filter(|&length| length <= self.rest.len()).ok_or(DataError::Cut)
    }

    pub(crate) fn bytes(&mut self) -> Result<&'a [u8], DataError> {
        let length = self.length()?;
        let (head, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(head)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, DataError> {
        str::from_utf8(self.bytes()?).map_err(|_| DataError::invalid("some text is not UTF-8"))
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, DataError>) -> Result<T, DataError> {
        self.descend()?;
        let value = read(self);
        self.depth -= 1;
        value
    }

    fn descend(&mut self) -> Result<(), DataError> {
        if self.depth == MAX_DEPTH {
            return Err(DataError::invalid(format_args!("it nests more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        Ok(())
    }

    fn flag(&mut self) -> Result<bool, DataError> {
        match self.array()? {
            [0] => Ok(false),
            [1] => Ok(true),
            [other] => Err(DataError::invalid(format_args!("a flag is {other}, not 0 or 1"))),
        }
    }

    fn check_handle(&self, space: Space, names: &dyn Names) -> Result<(), DataError> {
        if space == Space::Tag || self.unchecked.contains(&space) {
            return Ok(());
        }
        let mut ahead = Reader::new(self.rest, None);
        let index = if space == Space::Prop { ahead.read::<u64>()? } else { ahead.read::<u32>()?.into() };
        if index >= PropId::SPAWNED_BIT || names.name(space, index).is_some() {
            return Ok(());
        }
        Err(DataError::invalid(format_args!("the level has no {} number {index}", space.noun())))
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
            visitor.$visit(<$type>::from_le_bytes(self.array()?))
        }
    )*};
}

macro_rules! methods {
    ($(fn $($method:ident)|+ ($reader:ident, $visitor:ident) $body:block)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $visitor: V) -> Result<V::Value, DataError> {
            let $reader = self;
            $body
        }
    )+)*};
}

impl<'de> Deserializer<'de> for &mut Reader<'_> {
    type Error = DataError;

    fn is_human_readable(&self) -> bool {
        false
    }

    integers! {
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64, deserialize_i128 visit_i128 i128,
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64, deserialize_u128 visit_u128 u128,
    }

    methods! {
        fn deserialize_f32 | deserialize_f64(_reader, _visitor) { Err(DataError::Float) }
        fn deserialize_any | deserialize_ignored_any | deserialize_identifier(_reader, _visitor) {
            Err(DataError::invalid("it has no fixed shape, as with #[serde(untagged)] or #[serde(tag)]"))
        }
        fn deserialize_bool(reader, visitor) { visitor.visit_bool(reader.flag()?) }
        fn deserialize_char(reader, visitor) {
            visitor.visit_char(char::from_u32(reader.read()?).ok_or_else(|| DataError::invalid("not a character"))?)
        }
        fn deserialize_str | deserialize_string(reader, visitor) { visitor.visit_str(reader.text()?) }
        fn deserialize_bytes | deserialize_byte_buf(reader, visitor) { visitor.visit_bytes(reader.bytes()?) }
        fn deserialize_unit(_reader, visitor) { visitor.visit_unit() }
        fn deserialize_option(reader, visitor) {
            if reader.flag()? { reader.nested(|inner| visitor.visit_some(inner)) } else { visitor.visit_none() }
        }
        fn deserialize_seq(reader, visitor) {
            let length = reader.length()?;
            reader.deserialize_tuple(length, visitor)
        }
        fn deserialize_map(reader, visitor) {
            let left = reader.length()?;
            reader.nested(|reader| visitor.visit_map(Parts { reader, left }))
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, mark: &str, visitor: V) -> Result<V::Value, DataError> {
        if let Some((names, space)) = self.names.zip(Space::of_mark(mark)) {
            self.check_handle(space, names)?;
        }
        self.nested(|inner| visitor.visit_newtype_struct(inner))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, left: usize, visitor: V) -> Result<V::Value, DataError> {
        self.nested(|reader| visitor.visit_seq(Parts { reader, left }))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, n: usize, visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(n, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, DataError> {
        self.nested(|inner| visitor.visit_enum(inner))
    }
}

struct Parts<'r, 'a> {
    reader: &'r mut Reader<'a>,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Parts<'_, '_> {
    type Error = DataError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_, '_> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DataError> {
        seed.deserialize(&mut *self.reader)
    }
}

impl<'de> de::EnumAccess<'de> for &mut Reader<'_> {
    type Error = DataError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), DataError> {
        let index = u32::try_from(self.varint()?).unwrap_or(u32::MAX);
        Ok((seed.deserialize(U32Deserializer::<DataError>::new(index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Reader<'_> {
    type Error = DataError;

    fn unit_variant(self) -> Result<(), DataError> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, DataError> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &[&str], visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
