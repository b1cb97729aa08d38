//! Records by name, for saved games, reports and level changes.
//!
//! Tables go in order of name and records in order of key. Empty tables and indexes are left out.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::column::AnyColumn;
use super::schema::{Owner, Role, TableInfo};
use super::{Store, list_as_open};
use crate::kernel::data::{DataError, Names, OrByNumber, Reading, Value, sort_by_key};

/// One record, in the self-describing form: with field names, and ids spelled out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Its table's name.
    pub table: String,
    /// Its key.
    #[serde(default)]
    pub key: Value,
    /// Its fields.
    #[serde(default)]
    pub value: Value,
}

/// Which tables to list.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    All,
    Named(fn(&str) -> bool),
    Travelling,
    Saved,
    SavedOrTravelling,
}

type Change<'a> = &'a mut dyn FnMut(&TableInfo, &mut dyn AnyColumn) -> Result<(), DataError>;

impl Store {
    /// The tables that are state and have records, in order of name.
    pub(super) fn filled(&self) -> Vec<(&TableInfo, &dyn AnyColumn)> {
        let all = self.schema.tables.iter().zip(self.columns.iter().map(|column| &**column));
        let mut filled: Vec<_> =
            all.filter(|(info, column)| info.role != Role::Index && column.parts().0.count() > 0).collect();
        sort_by_key(&mut filled, |(info, _)| info.name);
        filled
    }

    fn position_named(&self, name: &str) -> Option<usize> {
        self.schema.tables.iter().position(|table| table.name == name && table.role != Role::Index)
    }

    pub(crate) fn role_of(&self, table: &str) -> Option<Role> {
        Some(self.schema.tables[self.position_named(table)?].role)
    }

    /// Who added a table, if its records travel.
    pub(crate) fn traveller_of(&self, table: &str) -> Option<Owner> {
        Some(&self.schema.tables[self.position_named(table)?]).filter(|info| info.travels).map(|info| info.owner)
    }

    pub(super) fn change_named(&mut self, name: &str, change: Change<'_>) -> Result<(), DataError> {
        let position = self.position_named(name);
        let position = position.ok_or_else(|| DataError::Invalid(format!("this game has no table `{name}`")))?;
        let column = &mut *self.columns[position];
        if !column.open() {
            list_as_open(&mut self.open, &mut self.directory, position);
        }
        change(&self.schema.tables[position], column)
            .map_err(|cause| DataError::Invalid(format!("in the table `{name}`, {cause}")))
    }

    pub(crate) fn records(&self, names: &dyn Names, scope: Scope) -> Result<Vec<Record>, DataError> {
        let mut records = Vec::new();
        for (info, column) in self.filled() {
            let is_wanted = match scope {
                Scope::All => true,
                Scope::Named(is_wanted) => is_wanted(info.name),
                Scope::Travelling => info.travels,
                Scope::Saved => info.saved,
                Scope::SavedOrTravelling => info.saved || info.travels,
            };
            if is_wanted {
                let (index, slots) = column.parts();
                index.visit(&mut |key, slot| {
                    let value = slots.record(slot).describe(names)?;
                    records.push(Record { table: info.name.into(), key: key.describe(names)?, value });
                    Ok(())
                })?;
            }
        }
        Ok(records)
    }

    /// Stores a record given by name, or removes it if its value is nothing.
    pub(crate) fn put(&mut self, names: &dyn Names, record: &Record) -> Result<(), DataError> {
        self.change_named(&record.table, &mut |info, column| put(info, column, names, record, true))
    }

    /// Stores a record given by name, unless its key is taken. Says whether it did.
    pub(crate) fn put_new(&mut self, names: &dyn Names, record: &Record) -> Result<bool, DataError> {
        let mut added = false;
        self.change_named(&record.table, &mut |info, column| {
            if !info.saved && !info.travels {
                return Err(DataError::invalid("records are not saved"));
            }
            let before = column.parts().0.count();
            put(info, column, names, record, false)?;
            added = column.parts().0.count() > before;
            Ok(())
        })?;
        Ok(added)
    }

    pub(crate) fn saved_versions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.schema.tables.iter().filter(|info| info.saved).map(|info| (info.name, info.version))
    }
}

/// A game's own table may hold handles that no level has, as it may in a snapshot.
fn put(
    info: &TableInfo,
    column: &mut dyn AnyColumn,
    names: &dyn Names,
    record: &Record,
    replace: bool,
) -> Result<(), DataError> {
    let any = OrByNumber { names, is_allowed: |_, _| true };
    let names = if info.owner == Owner::Game { &any } else { names };
    column.put(&Reading::new(names), &record.key, &record.value, replace)
}
