//! Walks the parts of a list, a table or a variant for serde, keeping the path as it goes.

use alloc::collections::BTreeSet;
use alloc::string::String;
use alloc::vec::Vec;
use core::iter::Enumerate;
use core::slice::Iter;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};

use super::{ALL_OTHER_KEYS, Node, Reading};
use crate::kernel::data::{DataError, Id, Step, Value, did_you_mean};

pub(super) struct Items<'r> {
    pub(super) reading: &'r Reading<'r>,
    pub(super) items: Enumerate<Iter<'r, Value>>,
}

impl<'r> Items<'r> {
    #[inline(never)]
    fn enter_next(&mut self) -> Option<Node<'r>> {
        let (index, value) = self.items.find(|item| !self.reading.skips(|step| *step == Step::Index(item.0)))?;
        Some(self.reading.enter(Step::Index(index), value))
    }

    /// Refuses items that were left unread.
    #[inline(never)]
    pub(super) fn finish(&self, all: usize) -> Result<(), DataError> {
        match self.items.len() {
            0 => Ok(()),
            extra => Err(DataError::invalid(format_args!("expected at most {} values, but found {all}", all - extra))),
        }
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = DataError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        match self.enter_next() {
            Some(node) => Ok(Some(node.read_and_leave(seed)?)),
            None => Ok(None),
        }
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

/// A table read as a struct.
pub(super) struct Fields<'r> {
    reading: &'r Reading<'r>,
    entries: &'r [(String, Value)],
    keys: &'static [&'static str],
    shared_keys: &'static [&'static str],
}

impl<'r> Fields<'r> {
    pub(super) fn of(node: Node<'r>, entries: &'r [(String, Value)], keys: &'static [&'static str]) -> Self {
        Self { reading: node.reading, entries, keys, shared_keys: node.reading.shared_keys.take() }
    }

    #[inline(never)]
    fn enter_value(&mut self) -> Result<Node<'r>, DataError> {
        let ((key, value), rest) = self.entries.split_first().ok_or(DataError::Cut)?;
        self.entries = rest;
        Ok(self.reading.enter(self.reading.step_to(key), value))
    }

    /// Moves on to the next entry that the struct has a field for, and gives the field's name.
    #[inline(never)]
    pub(super) fn skip_unknown(&mut self) -> Option<&'static str> {
        while let [(key, _), rest @ ..] = self.entries {
            let find = |keys: &[&'static str]| keys.iter().copied().find(|known| known.eq_ignore_ascii_case(key));
            let is_skipped = self.reading.skips(|step| matches!(step, Step::Key(skipped) if skipped == key));
            if let Some(field) = find(self.keys).filter(|_| !is_skipped) {
                return Some(field);
            }
            if !is_skipped && self.shared_keys != ALL_OTHER_KEYS && find(self.shared_keys).is_none() {
                let hint = did_you_mean(key, self.keys.iter().chain(self.shared_keys).copied());
                self.reading.path.borrow_mut().push(Step::Key(key.clone()));
                self.reading.note(format_args!("unknown key `{key}`{hint}"));
                self.reading.path.borrow_mut().pop();
            }
            self.entries = rest;
        }
        None
    }
}

impl<'de> de::MapAccess<'de> for Fields<'_> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        match self.skip_unknown() {
            Some(field) => Ok(Some(seed.deserialize(StrDeserializer::<DataError>::new(field))?)),
            None => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DataError> {
        self.enter_value()?.read_and_leave(seed)
    }
}

/// A table, or a list of pairs, read as a map.
pub(super) struct Entries<'r> {
    reading: &'r Reading<'r>,
    /// In reverse, so that the next is the last.
    left: Vec<(Step, Value, &'r Value)>,
    ids: BTreeSet<String>,
}

impl<'r> Entries<'r> {
    pub(super) fn of(node: Node<'r>) -> Result<Self, DataError> {
        let pair = |(index, pair): (usize, &'r Value)| match pair.items() {
            [key, value] => Some((Step::Index(index), key.clone(), value)),
            _ => None,
        };
        let entry = |(key, value): &'r (String, Value)| (Step::Key(key.clone()), Value::Text(key.clone()), value);
        let left = match node.value {
            Value::Table(entries) => Some(entries.iter().rev().map(entry).collect()),
            Value::List(pairs) => pairs.iter().enumerate().rev().map(pair).collect(),
            _ => None,
        };
        let left = left.ok_or_else(|| node.expected("a table such as { name = 1 }"))?;
        Ok(Self { reading: node.reading, left, ids: BTreeSet::new() })
    }

    #[inline(never)]
    fn enter_key(&self) -> Option<Node<'_>> {
        let (step, key, _) = self.left.last()?;
        self.reading.read_an_id.set(false);
        Some(self.reading.enter(step.clone(), key))
    }

    #[inline(never)]
    fn leave_key(&mut self) -> Result<(), DataError> {
        let text = self.left.last().and_then(|(_, key, _)| key.as_text()).filter(|_| self.reading.read_an_id.get());
        if let Some(id) = text.and_then(|text| self.ids.replace(Id::fold(text))) {
            return Err(DataError::invalid(format_args!("`{id}` is given twice; ids ignore letter case")));
        }
        self.reading.leave();
        Ok(())
    }

    fn enter_value(&mut self) -> Result<Node<'r>, DataError> {
        let (step, _, value) = self.left.pop().ok_or(DataError::Cut)?;
        Ok(self.reading.enter(step, value))
    }
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = DataError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, DataError> {
        let Some(node) = self.enter_key() else { return Ok(None) };
        let key = seed.deserialize(node)?;
        self.leave_key()?;
        Ok(Some(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, DataError> {
        self.enter_value()?.read_and_leave(seed)
    }
}

pub(super) struct Variant<'r> {
    pub(super) reading: &'r Reading<'r>,
    pub(super) name: &'r str,
    pub(super) payload: Option<&'r Value>,
}

impl<'r> Variant<'r> {
    #[inline(never)]
    fn enter(&self) -> Result<Node<'r>, DataError> {
        let name = self.name;
        let missing = || DataError::invalid(format_args!("`{name}` needs a value: write {{ {name} = ... }}"));
        Ok(self.reading.enter(Step::Key(name.into()), self.payload.ok_or_else(missing)?))
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = DataError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), DataError> {
        Ok((seed.deserialize(StrDeserializer::<DataError>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = DataError;

    fn unit_variant(self) -> Result<(), DataError> {
        let extra = |_| Err(DataError::invalid(format_args!("`{0}` takes no value: write \"{0}\"", self.name)));
        self.payload.map_or(Ok(()), extra)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, DataError> {
        self.enter()?.read_and_leave(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value, DataError> {
        let read = self.enter()?.deserialize_tuple(length, visitor)?;
        self.reading.leave();
        Ok(read)
    }

    fn struct_variant<V: Visitor<'de>>(self, keys: &'static [&'static str], visitor: V) -> Result<V::Value, DataError> {
        let read = self.enter()?.deserialize_struct("", keys, visitor)?;
        self.reading.leave();
        Ok(read)
    }
}
