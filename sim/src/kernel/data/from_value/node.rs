//! One value, offered to serde as whatever type is asked for.

use alloc::borrow::Cow;
use alloc::string::{String, ToString};
use alloc::vec;

use serde::de::value::BytesDeserializer;
use serde::de::{DeserializeSeed, Deserializer, Visitor};

use super::Reading;
use super::access::{Entries, Fields, Items, Variant};
use crate::kernel::data::Tag;
use crate::kernel::data::id::ID_MARK;
use crate::kernel::data::{DataError, Id, Space, Value, did_you_mean};
use crate::kernel::num::{DURATION_MARK, FX_MARK, Fx, ParseFxError};
use crate::kernel::num::{MOMENT_MARK, TICK_COUNT_MARK};

type Words = &'static [&'static str];

#[derive(Clone, Copy)]
pub(super) struct Node<'r> {
    pub(super) reading: &'r Reading<'r>,
    pub(super) value: &'r Value,
}

/// What a newtype is given, which depends on its serde name.
enum Newtype<'r> {
    Number(Fx),
    Duration(Cow<'r, str>),
    Inner(Cow<'r, Value>),
}

impl<'r> Node<'r> {
    #[inline(never)]
    pub(super) fn expected(self, what: &str) -> DataError {
        DataError::invalid(format_args!("expected {what}, but found {}", self.value.describe()))
    }

    #[inline(never)]
    fn whole<T: TryFrom<i128>>(self, least: i128, most: i128) -> Result<T, DataError> {
        let whole = match *self.value {
            Value::Int(whole) => Some(whole),
            Value::Number(number) if Fx::int(number.floor()) == number => Some(number.floor().into()),
            _ => None,
        };
        let range = || self.expected(&alloc::format!("a whole number from {least} to {most}"));
        whole.and_then(|whole| T::try_from(whole).ok()).ok_or_else(range)
    }

    fn wide<T: TryFrom<i128> + core::str::FromStr>(self) -> Result<T, DataError> {
        match self.value.as_text().and_then(|digits| digits.parse().ok()) {
            Some(number) => Ok(number),
            None => self.whole(i64::MIN.into(), u64::MAX.into()),
        }
    }

    fn number(self) -> Result<Fx, DataError> {
        match *self.value {
            Value::Number(number) => Ok(number),
            Value::Int(whole) => i32::try_from(whole).map(Fx::int).map_err(|_| DataError::invalid(ParseFxError)),
            _ => Err(self.expected("a number")),
        }
    }

    #[inline(never)]
    fn text(self, what: &str) -> Result<&'r str, DataError> {
        self.value.as_text().ok_or_else(|| self.expected(what))
    }

    #[inline(never)]
    #[cold]
    pub(super) fn read_and_leave<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, DataError> {
        let read = seed.deserialize(self)?;
        self.reading.leave();
        Ok(read)
    }

    /// A lone text stands for a list of one.
    #[inline(never)]
    fn items(self) -> Result<&'r [Value], DataError> {
        match self.value {
            Value::List(items) => Ok(items),
            Value::Text(_) => Ok(core::slice::from_ref(self.value)),
            _ => Err(self.expected("a list in square brackets")),
        }
    }

    fn list<'de, V: Visitor<'de>>(self, items: &'r [Value], visitor: V) -> Result<V::Value, DataError> {
        let mut access = Items { reading: self.reading, items: items.iter().enumerate() };
        let value = visitor.visit_seq(&mut access)?;
        access.finish(items.len())?;
        Ok(value)
    }

    /// A struct's fields, from any of the ways to write one.
    #[inline(never)]
    fn fields(self, keys: &[&str]) -> Result<Cow<'r, [(String, Value)]>, DataError> {
        match (self.value, keys.first()) {
            (Value::Table(entries), _) => Ok(entries.into()),
            // A whole value, such as a command from a script, may give its fields in order.
            (Value::List(fields), _) if self.reading.path.borrow().is_empty() => match fields.len() {
                given if given > keys.len() => {
                    Err(DataError::invalid(format_args!("expected {} values, but found {given}", keys.len())))
                }
                _ => Ok(keys.iter().map(|&key| String::from(key)).zip(fields.iter().cloned()).collect()),
            },
            (Value::Text(_), Some(&first)) => Ok(vec![(String::from(first), self.value.clone())].into()),
            _ => Err(self.expected("a table")),
        }
    }

    #[inline(never)]
    fn variant(self, choices: &[&'static str]) -> Result<Variant<'r>, DataError> {
        let (word, payload) = match self.value {
            Value::Text(word) => (word, None),
            Value::Table(entries) if entries.len() == 1 => (&entries[0].0, Some(&entries[0].1)),
            _ => return Err(self.expected(&alloc::format!("one of {}", choices.join(", ")))),
        };
        let Some(name) = choices.iter().find(|choice| choice.eq_ignore_ascii_case(word.trim_ascii())) else {
            let hint = did_you_mean(word, choices.iter().copied());
            return Err(DataError::invalid(format_args!("`{word}` is not a choice here{hint}")));
        };
        Ok(Variant { reading: self.reading, name, payload })
    }

    #[inline(never)]
    fn newtype(self, mark: &str) -> Result<Newtype<'r>, DataError> {
        Ok(match (mark, Space::of_mark(mark)) {
            (FX_MARK, _) => Newtype::Number(self.number()?),
            (DURATION_MARK, _) => match self.value {
                Value::Text(text) => Newtype::Duration(text.into()),
                Value::Int(_) | Value::Number(_) => Newtype::Duration(self.number()?.to_string().into()),
                _ => return Err(self.expected("a duration such as \"1.5s\", \"250ms\" or \"30t\"")),
            },
            (MOMENT_MARK, _) => {
                let moment = self.reading.names.moment(self.whole(0, u64::MAX.into())?);
                Newtype::Inner(Cow::Owned(Value::Int(moment.into())))
            }
            (TICK_COUNT_MARK, _) => {
                let ticks = self.reading.names.tick_count(self.whole(0, u32::MAX.into())?);
                Newtype::Inner(Cow::Owned(Value::Int(ticks.into())))
            }
            (ID_MARK, _) => {
                let word = self.text("an id in quotes")?;
                if word.trim_ascii().is_empty() {
                    return Err(self.expected("an id"));
                }
                Id::check_length(word)?;
                self.reading.read_an_id.set(true);
                self.reading.learn(word);
                self.reading.own_words.borrow_mut().insert(Tag::new(word));
                Newtype::Inner(Cow::Borrowed(self.value))
            }
            (_, Some(space)) => {
                let index = self.reading.resolve(space, self.text("an id in quotes")?);
                Newtype::Inner(Cow::Owned(Value::Int(index.into())))
            }
            _ => Newtype::Inner(Cow::Borrowed(self.value)),
        })
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $type:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, DataError> {
            visitor.$visit(self.whole(<$type>::MIN.into(), <$type>::MAX.into())?)
        }
    )*};
}

macro_rules! methods {
    ($(fn $($method:ident)|+ ($node:ident, $visitor:ident) $body:block)*) => {$($(
        fn $method<V: Visitor<'de>>(self, $visitor: V) -> Result<V::Value, DataError> {
            let $node = self;
            $body
        }
    )+)*};
}

impl<'de> Deserializer<'de> for Node<'_> {
    type Error = DataError;

    integers! {
        deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16, deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64, deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32, deserialize_u64 visit_u64 u64,
    }

    methods! {
        fn deserialize_i128(node, visitor) { visitor.visit_i128(node.wide()?) }
        fn deserialize_u128(node, visitor) { visitor.visit_u128(node.wide()?) }
        fn deserialize_f32 | deserialize_f64(_node, _visitor) { Err(DataError::Float) }
        fn deserialize_unit | deserialize_ignored_any(_node, visitor) { visitor.visit_unit() }
        fn deserialize_char | deserialize_str | deserialize_string | deserialize_identifier(node, visitor) {
            visitor.visit_str(node.text("text in quotes")?)
        }
        fn deserialize_bool(node, visitor) {
            let Value::Bool(flag) = *node.value else { return Err(node.expected("true or false")) };
            visitor.visit_bool(flag)
        }
        fn deserialize_option(node, visitor) {
            if *node.value == Value::Null { visitor.visit_none() } else { visitor.visit_some(node) }
        }
        fn deserialize_seq | deserialize_bytes | deserialize_byte_buf(node, visitor) {
            node.list(node.items()?, visitor)
        }
        fn deserialize_map(node, visitor) { visitor.visit_map(Entries::of(node)?) }
        fn deserialize_any(node, visitor) {
            match *node.value {
                Value::Null => visitor.visit_unit(),
                Value::Bool(flag) => visitor.visit_bool(flag),
                Value::Int(whole) if whole < 0 => node.deserialize_i64(visitor),
                Value::Int(_) => node.deserialize_u64(visitor),
                Value::Number(number) => visitor.visit_newtype_struct(BytesDeserializer::new(&number.to_bits().to_le_bytes())),
                Value::Text(ref text) => visitor.visit_str(text),
                Value::List(ref items) => node.list(items, visitor),
                Value::Table(_) => node.deserialize_map(visitor),
            }
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, mark: &str, visitor: V) -> Result<V::Value, DataError> {
        match self.newtype(mark)? {
            Newtype::Number(number) => visitor.visit_bytes(&number.to_bits().to_le_bytes()),
            Newtype::Duration(text) => visitor.visit_str(&text),
            Newtype::Inner(value) => visitor.visit_newtype_struct(Node { reading: self.reading, value: &value }),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, DataError> {
        Fields::of(self, self.value.entries(), &[]).skip_unknown();
        visitor.visit_unit()
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, DataError> {
        let Value::List(items) = self.value else { return Err(self.expected("a list in square brackets")) };
        self.list(items, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, n: usize, visitor: V) -> Result<V::Value, DataError> {
        self.deserialize_tuple(n, visitor)
    }

    #[cold]
    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: Words, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_map(Fields::of(self, &self.fields(keys)?, keys))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, choices: Words, visitor: V) -> Result<V::Value, DataError> {
        visitor.visit_enum(self.variant(choices)?)
    }
}
