//! Finds a type's [`Shape`] by asking its own `Deserialize`, so the two cannot drift apart.
//!
//! Each probe leads the type down one route, notes what it asks for at the end, and gives up.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::{Node, Reading};
use crate::kernel::data::id::ID_MARK;
use crate::kernel::data::{DataError, NoNames, Shape, ShapeKey, Space, Value};
use crate::kernel::num::{DURATION_MARK, FX_MARK};

/// No file nests deeper.
const MAX_DEPTH: usize = 32;

type Names = &'static [&'static str];

enum Turn {
    /// Into a struct's field or an enum's variant.
    Named(&'static str),
    /// Into a list's first item, or a map's first key.
    First,
    /// Into a map's value, past this key.
    Past(Value),
    /// No further: the struct here is read from this.
    Offer(Value),
}

enum Asked {
    Plain(Shape),
    Unit,
    List,
    Tuple(usize),
    Map,
    Struct(&'static str, Names),
    Enum(&'static str, Names),
    Refused(DataError),
}

pub(crate) fn shape_of<T: DeserializeOwned>() -> Shape {
    Explorer { read: |probe| _ = T::deserialize(probe), route: Vec::new(), open: Vec::new() }
        .here()
        .unwrap_or(Shape::Any)
}

struct Explorer {
    read: fn(Probe<'_>),
    route: Vec<Turn>,
    /// The types being described, so that one that holds itself ends.
    open: Vec<(&'static str, Names)>,
}

impl Explorer {
    fn ask(&self) -> Option<Asked> {
        let asked = Cell::new(None);
        (self.read)(Probe { route: &self.route, asked: &asked });
        asked.into_inner()
    }

    fn after<T>(&mut self, turn: Turn, look: impl FnOnce(&mut Self) -> T) -> T {
        self.route.push(turn);
        let found = look(self);
        self.route.pop();
        found
    }

    fn inner(&mut self, turn: Turn) -> Shape {
        self.after(turn, Self::here).unwrap_or(Shape::Any)
    }

    /// `None` for a variant that takes no value.
    fn here(&mut self) -> Option<Shape> {
        Some(match self.ask().filter(|_| self.route.len() < MAX_DEPTH) {
            Some(Asked::Unit) => return None,
            Some(Asked::Plain(shape)) => shape,
            Some(Asked::Tuple(3)) if self.inner(Turn::First) == Shape::Number => Shape::Point,
            Some(Asked::Tuple(_)) => Shape::List(Box::new(Shape::Any)),
            Some(Asked::List) => Shape::List(Box::new(self.inner(Turn::First))),
            Some(Asked::Map) => {
                let key = self.inner(Turn::First);
                let value = self.inner(Turn::Past(sample(&key)));
                Shape::Map(Box::new(key), Box::new(value))
            }
            Some(Asked::Struct(name, keys)) if !self.open.contains(&(name, keys)) => {
                let keys = self.parts(name, keys).into_iter();
                let keys = keys.map(|(key, shape)| ShapeKey::optional(key, shape.unwrap_or(Shape::Any))).collect();
                Shape::Table(name, self.with_required(keys))
            }
            Some(Asked::Enum(name, words)) if !self.open.contains(&(name, words)) => {
                Shape::Choice(self.parts(name, words))
            }
            _ => Shape::Any,
        })
    }

    fn parts(&mut self, name: &'static str, parts: Names) -> Vec<(&'static str, Option<Shape>)> {
        self.open.push((name, parts));
        let found = parts.iter().map(|&part| (part, self.after(Turn::Named(part), Self::here))).collect();
        self.open.pop();
        found
    }

    /// Offers the struct the keys known to be needed, until it stops asking for more.
    fn with_required(&mut self, mut keys: Vec<ShapeKey>) -> Vec<ShapeKey> {
        while let Some(Asked::Refused(why)) = self.after(Turn::Offer(least_table(&keys)), |this| this.ask())
            && let Some(key) = keys.iter_mut().find(|key| !key.required && why == DataError::missing_field(key.name))
        {
            key.required = true;
        }
        keys
    }
}

fn least_table(keys: &[ShapeKey]) -> Value {
    Value::Table(keys.iter().filter(|key| key.required).map(|key| (key.name.into(), sample(&key.shape))).collect())
}

fn sample(shape: &Shape) -> Value {
    match shape {
        Shape::Bool => Value::Bool(false),
        Shape::Any | Shape::Whole(..) | Shape::Number | Shape::Duration => Value::Int(1),
        Shape::Text | Shape::Id(_) => Value::Text("a".into()),
        Shape::Point => Value::List(vec![Value::Int(1); 2]),
        Shape::List(_) | Shape::Map(..) => Value::List(Vec::new()),
        Shape::Table(_, keys) => least_table(keys),
        Shape::Choice(words) => match words.first() {
            Some((word, Some(value))) => Value::Table(vec![((*word).into(), sample(value))]),
            Some((word, None)) => Value::Text((*word).into()),
            None => Value::Null,
        },
    }
}

#[derive(Clone, Copy)]
struct Probe<'p> {
    route: &'p [Turn],
    asked: &'p Cell<Option<Asked>>,
}

impl Probe<'_> {
    fn stop<T>(self, asked: Asked) -> Result<T, DataError> {
        self.asked.set(Some(asked));
        Err(DataError::Cut)
    }

    fn onward(self) -> Self {
        Self { route: self.route.get(1..).unwrap_or_default(), ..self }
    }

    /// A field's or a variant's name. A struct's keys can be nothing else, so that is all that is compiled for them.
    fn name<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, DataError> {
        let Some(Turn::Named(name)) = self.route.first() else { return Err(DataError::Cut) };
        seed.deserialize(StrDeserializer::new(name))
    }
}

macro_rules! plain {
    ($($($method:ident)|+ => $shape:expr,)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, DataError> {
            self.stop(Asked::Plain($shape))
        }
    )+)*};
}

macro_rules! whole {
    ($type:ty) => {
        Shape::Whole(<$type>::MIN.into(), <$type>::MAX.into())
    };
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = DataError;

    plain! {
        deserialize_i8 => whole!(i8), deserialize_i16 => whole!(i16), deserialize_i32 => whole!(i32),
        deserialize_u8 => whole!(u8), deserialize_u16 => whole!(u16), deserialize_u32 => whole!(u32),
        deserialize_i64 | deserialize_i128 => whole!(i64),
        deserialize_u64 | deserialize_u128 => whole!(u64),
        deserialize_bool => Shape::Bool,
        deserialize_f32 | deserialize_f64 => Shape::Number,
        deserialize_char | deserialize_str | deserialize_string | deserialize_identifier => Shape::Text,
        deserialize_bytes | deserialize_byte_buf => Shape::List(Box::new(whole!(u8))),
        deserialize_any | deserialize_unit | deserialize_ignored_any => Shape::Any,
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, mark: &str, visitor: V) -> Result<V::Value, DataError> {
        self.stop(Asked::Plain(match (mark, Space::of_mark(mark)) {
            (FX_MARK, _) => Shape::Number,
            (DURATION_MARK, _) => Shape::Duration,
            (ID_MARK, _) => Shape::Id(Space::Tag.noun()),
            (_, Some(space)) => Shape::Id(space.noun()),
            _ => return visitor.visit_newtype_struct(self),
        }))
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &'static str, _: V) -> Result<V::Value, DataError> {
        self.stop(Asked::Plain(Shape::Table(name, Vec::new())))
    }

    #[cold]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
        if self.route.is_empty() { self.stop(Asked::List) } else { visitor.visit_seq(self) }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, DataError> {
        if self.route.is_empty() { self.stop(Asked::Tuple(length)) } else { visitor.visit_seq(self) }
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, n: usize, visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(n, visitor)
    }

    #[cold]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
        if self.route.is_empty() { self.stop(Asked::Map) } else { visitor.visit_map(self) }
    }

    #[cold]
    fn deserialize_struct<V: Visitor<'de>>(self, name: &'static str, keys: Names, v: V) -> Result<V::Value, DataError> {
        match self.route.first() {
            None => self.stop(Asked::Struct(name, keys)),
            Some(Turn::Offer(value)) => Node { reading: &Reading::new(&NoNames), value }
                .deserialize_struct(name, keys, v)
                .map_or_else(|why| self.stop(Asked::Refused(why)), |_| Err(DataError::Cut)),
            Some(_) => v.visit_map(Field(self)),
        }
    }

    #[cold]
    fn deserialize_enum<V: Visitor<'de>>(self, name: &'static str, words: Names, v: V) -> Result<V::Value, DataError> {
        if self.route.is_empty() { self.stop(Asked::Enum(name, words)) } else { v.visit_enum(self) }
    }
}

impl<'de> de::SeqAccess<'de> for Probe<'_> {
    type Error = DataError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        seed.deserialize(self.onward()).and(Err(DataError::Cut))
    }
}

impl<'de> de::MapAccess<'de> for Probe<'_> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        match self.route.first() {
            Some(Turn::Past(value)) => seed.deserialize(Node { reading: &Reading::new(&NoNames), value }).map(Some),
            _ => seed.deserialize(self.onward()).map(Some),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DataError> {
        seed.deserialize(self.onward()).and(Err(DataError::Cut))
    }
}

/// The one field of a struct that a probe leads to.
struct Field<'p>(Probe<'p>);

impl<'de> de::MapAccess<'de> for Field<'_> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        Ok(Some(self.0.name(seed)?))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DataError> {
        self.0.next_value_seed(seed)
    }
}

impl<'de> de::EnumAccess<'de> for Probe<'_> {
    type Error = DataError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), DataError> {
        Ok((self.name(seed)?, self.onward()))
    }
}

impl<'de> de::VariantAccess<'de> for Probe<'_> {
    type Error = DataError;

    fn unit_variant(self) -> Result<(), DataError> {
        self.stop(Asked::Unit)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, DataError> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(length, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, keys: Names, visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_struct("Variant", keys, visitor)
    }
}
