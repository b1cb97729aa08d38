//! How an [`Fx`] is written: its bits in a binary format, an exact decimal in a readable one.

use core::fmt;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Fx;

/// The serde name by which our self-describing form knows an [`Fx`] from text or an integer.
pub(crate) const FX_MARK: &str = "tickwire::Fx";

struct Written(Fx);

impl Serialize for Written {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&self.0)
        } else {
            serializer.serialize_i64(self.0.to_bits())
        }
    }
}

impl Serialize for Fx {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(FX_MARK, &Written(*self))
    }
}

impl<'de> Deserialize<'de> for Fx {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(FX_MARK, Reader)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = Fx;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Fx, D::Error> {
        if inner.is_human_readable() { inner.deserialize_any(self) } else { i64::deserialize(inner).map(Fx::from_bits) }
    }

    /// Our own reader hands over the bits this way, to spare a trip through decimal text.
    fn visit_bytes<E: de::Error>(self, bits: &[u8]) -> Result<Fx, E> {
        let bits = bits.try_into().map_err(|_| E::invalid_length(bits.len(), &self))?;
        Ok(Fx::from_bits(i64::from_le_bytes(bits)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Fx, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, whole: i64) -> Result<Fx, E> {
        i32::try_from(whole).map(Fx::int).map_err(|_| E::custom(super::ParseFxError))
    }

    fn visit_u64<E: de::Error>(self, whole: u64) -> Result<Fx, E> {
        self.visit_i64(i64::try_from(whole).unwrap_or(i64::MAX))
    }

    #[allow(clippy::disallowed_types)]
    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Fx, E> {
        Ok(Fx::from_f64(number))
    }
}
