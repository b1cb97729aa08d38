//! A value together with where each part of it was written, for the steps that rearrange a level before it is compiled.

use tickwire_sim::{Id, Value};

use super::parse::Location;

#[derive(Clone, Default)]
pub(super) struct Node {
    pub(super) value: Value,
    pub(super) location: Location,
}

impl Node {
    /// A value that nobody wrote, all of whose parts are blamed on one place.
    pub(super) fn made(value: Value, blame: &Location) -> Self {
        Self { value, location: blame.alone() }
    }

    pub(super) fn list(items: Vec<Self>, blame: &Location) -> Self {
        let (values, parts) = items.into_iter().map(|item| (item.value, item.location)).unzip();
        Self { value: Value::List(values), location: Location { parts, ..blame.alone() } }
    }

    /// Its items, or itself if it is no list.
    pub(super) fn into_items(self) -> Vec<Self> {
        let Value::List(values) = self.value else { return vec![self] };
        values.into_iter().zip(self.location.into_parts()).map(|(value, location)| Self { value, location }).collect()
    }

    pub(super) fn into_entries(self) -> Vec<(String, Self)> {
        let Value::Table(entries) = self.value else { return Vec::new() };
        entries
            .into_iter()
            .zip(self.location.into_parts())
            .map(|((key, value), location)| (key, Self { value, location }))
            .collect()
    }

    /// Removes a table's key, in any letter case.
    pub(super) fn take(&mut self, key: &str) -> Option<Self> {
        let Value::Table(entries) = &mut self.value else { return None };
        let at = entries.iter().position(|entry| entry.0.eq_ignore_ascii_case(key))?;
        let location =
            if at < self.location.parts.len() { self.location.parts.remove(at) } else { self.location.alone() };
        Some(Self { value: entries.remove(at).1, location })
    }

    /// Sets a table's key, in place of any that it has.
    pub(super) fn put(&mut self, key: &str, node: Self) {
        self.take(key);
        if let Value::Table(entries) = &mut self.value {
            let blame = self.location.alone();
            self.location.parts.resize(entries.len(), blame);
            entries.push((key.into(), node.value));
            self.location.parts.push(node.location);
        }
    }

    /// Changes each item of the list under a key.
    pub(super) fn edit_items(&mut self, key: &str, edit: &mut dyn FnMut(&mut Self)) {
        if let Some(Value::List(_)) = self.value.get(key)
            && let Some(list) = self.take(key)
        {
            let blame = list.location.alone();
            let mut items = list.into_items();
            items.iter_mut().for_each(edit);
            self.put(key, Self::list(items, &blame));
        }
    }

    pub(super) fn id(&self) -> Option<Id> {
        self.value.as_text().map(Id::from)
    }
}
