//! What reads or writes the whole store, between ticks: snapshots, audits, and records by name.
//!
//! Tables go in order of name and records in order of key. Empty tables and indexes are left out. In a snapshot
//! each record has its length, so that a reader which does not know a table can still pass it and work out the hash.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::Any;

use serde::{Deserialize, Serialize};

use super::column::{AnyColumn, Column, Info, unhashable};
use super::digest::Sum;
use super::ledger::Ledger;
use super::schema::Table;
use super::{Store, list_as_open};
use crate::data::{DataError, Names, Reader, Reading, Value, encode_into, put_varint, to_value};

/// One record, in the self-describing form: with field names, and ids spelled out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// Its table's name.
    pub table: String,
    /// Its key.
    pub key: Value,
    /// Its fields.
    pub value: Value,
}

pub(super) trait Whole {
    fn write(&self, out: &mut Vec<u8>) -> Result<(), DataError>;
    fn read(&mut self, reader: &mut Reader<'_>, count: usize) -> Result<(), DataError>;
    /// The sum of the records' digests, by the definition, so that it checks the fast path too.
    fn audit(&self) -> Sum;
    /// Digests more records again, taking each from `budget`. `None` at a mismatch, else whether it came to the end.
    fn audit_some(&mut self, budget: &mut usize, ledger: &mut Ledger) -> Option<bool>;
    fn equals(&self, other: &dyn Any) -> bool;
    fn describe(&self, names: &dyn Names, out: &mut Vec<Record>) -> Result<(), DataError>;
    fn put(&mut self, names: &dyn Names, record: &Record, replace: bool) -> Result<(), DataError>;
    /// Marks it as open, and says whether it already was.
    fn open(&mut self) -> bool;
}

impl<T: Table> Whole for Column<T> {
    fn write(&self, out: &mut Vec<u8>) -> Result<(), DataError> {
        let mut bytes = Vec::new();
        self.iter().try_for_each(|entry| {
            bytes.clear();
            encode_into(&entry, &mut bytes)?;
            put_varint(out, bytes.len() as u64);
            out.extend_from_slice(&bytes);
            Ok(())
        })
    }

    fn read(&mut self, reader: &mut Reader<'_>, count: usize) -> Result<(), DataError> {
        let (mut previous, mut again) = (None, Vec::new());
        for _ in 0..count {
            let (length, before) = (reader.length()?, reader.rest());
            let (key, record): (T::Key, T) = reader.read()?;
            again.clear();
            encode_into(&(key, &record), &mut again)?;
            let written = &before[..before.len() - reader.rest().len()];
            if written.len() != length {
                return Err(DataError::invalid("a record is not as long as it says"));
            } else if previous.replace(key) >= Some(key) || again != written {
                return Err(DataError::invalid("a record is out of order or not in its one encoding"));
            }
            self.set(key, record);
        }
        Ok(())
    }

    fn audit(&self) -> Sum {
        let mut bytes = Vec::new();
        let digests = self.iter().map(|(key, record)| self.message(&key, record).digest(&mut bytes));
        digests.fold(Sum::ZERO, |sum, digest| sum.plus(&digest.unwrap_or_else(|cause| unhashable(T::NAME, cause))))
    }

    fn audit_some(&mut self, budget: &mut usize, ledger: &mut Ledger) -> Option<bool> {
        let Some(first) = self.audit_from.take().or_else(|| self.iter().next().map(|row| row.0)) else {
            return Some(true);
        };
        let (mut rest, count, mut is_sound) = (self.keys.from(first), *budget, true);
        for (key, slot) in rest.by_ref().take(count).filter_map(|key| Some((key, &self.slots[self.lookup.get(&key)?])))
        {
            let message = self.message(&key, &slot.record);
            is_sound &= ledger.check(slot.account, &message).unwrap_or_else(|cause| unhashable(T::NAME, cause));
            *budget -= 1;
        }
        self.audit_from = rest.next();
        (ledger.finish_checking() && is_sound).then_some(self.audit_from.is_none())
    }

    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref::<Self>().is_some_and(|other| self.iter().eq(other.iter()))
    }

    fn describe(&self, names: &dyn Names, out: &mut Vec<Record>) -> Result<(), DataError> {
        self.iter().try_for_each(|(key, record)| {
            out.push(Record { table: T::NAME.into(), key: to_value(&key, names)?, value: to_value(record, names)? });
            Ok(())
        })
    }

    fn put(&mut self, names: &dyn Names, record: &Record, replace: bool) -> Result<(), DataError> {
        let key = Reading::new(names).strictly(&record.key)?;
        match &record.value {
            _ if !replace && self.get(key).is_some() => {}
            Value::Null => _ = self.remove(key),
            value => self.set(key, Reading::new(names).strictly(value)?),
        }
        Ok(())
    }

    fn open(&mut self) -> bool {
        core::mem::replace(&mut self.is_open, true)
    }
}

impl Store {
    fn filled(&self) -> Vec<(Info, &dyn AnyColumn)> {
        let all = self.columns.iter().map(|column| (column.info(), &**column));
        let mut filled: Vec<_> = all.filter(|(info, _)| !info.derived && info.count > 0).collect();
        filled.sort_by_key(|(info, _)| info.name);
        filled
    }

    fn change_named(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut dyn AnyColumn) -> Result<(), DataError>,
    ) -> Result<(), DataError> {
        let position = self.columns.iter().position(|column| column.info().name == name && !column.info().derived);
        let position = position.ok_or_else(|| DataError::Invalid(format!("this game has no table `{name}`")))?;
        let column = &mut *self.columns[position];
        if !column.open() {
            list_as_open(&mut self.open, &mut self.directory, position);
        }
        change(column).map_err(|cause| DataError::Invalid(format!("in the table `{name}`, {cause}")))
    }

    /// The sum of all digests, worked out from nothing. It equals [`sum`](Self::sum) unless something is broken.
    pub fn audit(&self) -> [u8; 32] {
        self.filled().iter().fold(Sum::ZERO, |sum, (_, column)| sum.plus(&column.audit())).to_bytes()
    }

    /// Digests the next `count` records again, going round the store, and names a table whose record has changed
    /// behind the store's back.
    pub(crate) fn audit_slice(&mut self, mut count: usize) -> Result<(), &'static str> {
        for _ in 0..self.columns.len() {
            let column = &mut self.columns[self.audited_column];
            let Info { derived, name, .. } = column.info();
            if count == 0 || !derived && !column.audit_some(&mut count, &mut self.ledger).ok_or(name)? {
                break;
            }
            self.audited_column = (self.audited_column + 1) % self.columns.len();
        }
        Ok(())
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) -> Result<(), DataError> {
        let filled = self.filled();
        put_varint(out, filled.len() as u64);
        filled.iter().try_for_each(|(info, column)| {
            encode_into(&(info.name, info.version, info.count as u32), out)?;
            column.write(out)
        })
    }

    /// Fills an empty store. The caller rebuilds the indexes and then amends.
    pub(crate) fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DataError> {
        let mut previous = None;
        for _ in 0..reader.length()? {
            let name = reader.text()?;
            let (version, count): (u32, u32) = reader.read()?;
            self.change_named(name, |column| match column.info().version {
                _ if previous.replace(name) >= Some(name) => Err(DataError::invalid("the tables are out of order")),
                own if own == version => column.read(reader, count as usize),
                own => Err(DataError::Invalid(format!("the data is version {version}, and this build has {own}"))),
            })?;
        }
        Ok(())
    }

    /// The first table, indexes included, whose records differ by `PartialEq`.
    pub(crate) fn first_unequal(&self, other: &Self) -> Option<&'static str> {
        let mut pairs = self.columns.iter().zip(&other.columns);
        pairs.find(|(own, other)| !own.equals(&***other)).map(|(own, _)| own.info().name)
    }

    pub(crate) fn records(&self, names: &dyn Names, scope: Scope) -> Result<Vec<Record>, DataError> {
        let mut records = Vec::new();
        let wanted = |info: &Info| match scope {
            Scope::All => true,
            Scope::Travelling => info.travels,
            Scope::Saved => info.saved,
        };
        self.filled().iter().filter(|(info, _)| wanted(info)).try_for_each(|(_, c)| c.describe(names, &mut records))?;
        Ok(records)
    }

    /// Stores a record given by name, or removes it if its value is nothing.
    pub(crate) fn put(&mut self, names: &dyn Names, record: &Record) -> Result<(), DataError> {
        self.change_named(&record.table, |column| column.put(names, record, true))
    }

    /// Stores a record given by name, unless its key is taken. Says whether it did.
    pub(crate) fn put_new(&mut self, names: &dyn Names, record: &Record) -> Result<bool, DataError> {
        let mut added = false;
        self.change_named(&record.table, |column| {
            let Info { saved, count, .. } = column.info();
            saved.then_some(()).ok_or_else(|| DataError::invalid("records are not saved"))?;
            column.put(names, record, false).map(|()| added = column.info().count > count)
        })?;
        Ok(added)
    }

    pub(crate) fn saved_versions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.columns.iter().map(|column| column.info()).filter(|info| info.saved).map(|info| (info.name, info.version))
    }
}

/// Which tables to list.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    All,
    Travelling,
    Saved,
}
