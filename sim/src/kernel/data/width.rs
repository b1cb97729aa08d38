//! Finds how many bytes a type's compact form can take, by making up values of it.
//!
//! Every option is filled, and every mix of variants is tried. Text, lists and maps count as empty, since they need not
//! be any longer.

use alloc::vec::Vec;

use serde::de::value::U32Deserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Visitor};

use super::DataError;

/// A type that holds itself stops here.
const MOST_BYTES: usize = 255;
const MOST_VALUES: usize = 100_000;

/// At least one value of `T` takes this many bytes. An error if it holds a float.
pub(crate) fn widest<T: DeserializeOwned>() -> Result<usize, DataError> {
    let mut maker = Maker::default();
    let mut widest = 0;
    for _ in 0..MOST_VALUES {
        // A type that refuses a made-up part has still taken what came before it.
        if let Err(DataError::Float) = T::deserialize(&mut maker) {
            return Err(DataError::Float);
        }
        widest = widest.max(maker.bytes);
        if !maker.next_mix() {
            break;
        }
    }
    Ok(widest)
}

/// The variant that one enum of a value gets.
struct Pick {
    variant: usize,
    of: usize,
}

#[derive(Default)]
struct Maker {
    /// One for each enum, in the order met.
    picks: Vec<Pick>,
    enums_met: usize,
    bytes: usize,
}

impl Maker {
    /// Counts on as an odometer does, and says whether there was another mix.
    fn next_mix(&mut self) -> bool {
        self.enums_met = 0;
        self.bytes = 0;
        while self.picks.pop_if(|last| last.variant + 1 >= last.of).is_some() {}
        let Some(last) = self.picks.last_mut() else { return false };
        last.variant += 1;
        true
    }

    fn take(&mut self, bytes: usize) -> Result<&mut Self, DataError> {
        self.bytes += bytes;
        if self.bytes > MOST_BYTES { Err(DataError::Cut) } else { Ok(self) }
    }
}

macro_rules! plain {
    ($($($method:ident)|+ => $bytes:literal, $visit:ident $arguments:tt;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
            self.take($bytes)?;
            visitor.$visit $arguments
        }
    )+)*};
}

impl<'de> Deserializer<'de> for &mut Maker {
    type Error = DataError;

    fn is_human_readable(&self) -> bool {
        false
    }

    plain! {
        deserialize_unit | deserialize_any | deserialize_ignored_any | deserialize_identifier => 0, visit_unit();
        deserialize_bool => 1, visit_bool(true);
        deserialize_i8 | deserialize_u8 => 1, visit_u8(1);
        deserialize_i16 | deserialize_u16 => 2, visit_u8(1);
        deserialize_i32 | deserialize_u32 => 4, visit_u8(1);
        deserialize_i64 | deserialize_u64 => 8, visit_u8(1);
        deserialize_i128 | deserialize_u128 => 16, visit_u8(1);
        deserialize_char => 4, visit_char('a');
        deserialize_str | deserialize_string => 1, visit_str("");
        deserialize_bytes | deserialize_byte_buf => 1, visit_bytes(&[]);
    }

    fn deserialize_f32<V: Visitor<'de>>(self, _: V) -> Result<V::Value, DataError> {
        Err(DataError::Float)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, _: V) -> Result<V::Value, DataError> {
        Err(DataError::Float)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_some(self.take(1)?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
        self.take(1)?.deserialize_tuple(0, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
        self.take(1)?;
        visitor.visit_map(de::value::MapDeserializer::new(core::iter::empty::<((), ())>()))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, left: usize, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_seq(Parts { maker: self, left })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, n: usize, visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(n, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: &[&str], visitor: V) -> Result<V::Value, DataError> {
        if self.enums_met == self.picks.len() {
            self.picks.push(Pick { variant: 0, of: variants.len() });
        }
        visitor.visit_enum(self)
    }
}

struct Parts<'m> {
    maker: &'m mut Maker,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Parts<'_> {
    type Error = DataError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.maker).map(Some)
    }
}

impl<'de> de::EnumAccess<'de> for &mut Maker {
    type Error = DataError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), DataError> {
        let variant = self.picks[self.enums_met].variant;
        self.enums_met += 1;
        let name = seed.deserialize(U32Deserializer::<DataError>::new(variant as u32))?;
        Ok((name, self.take(if variant < 128 { 1 } else { 2 })?))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Maker {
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
