//! The whole store as bytes: tables in order of name, and records in order of key.
//!
//! Each record has its length, so that a reader which does not know a table can still pass it and work out the hash.

use alloc::format;
use alloc::vec::Vec;

use super::Store;
use super::column::AnyColumn;
use super::schema::{Owner, TableInfo};
use crate::kernel::data::{AnyValue, DataError, Reader, Space, encode_into, put_varint};

impl Store {
    pub(crate) fn write(&self, out: &mut Vec<u8>) -> Result<(), DataError> {
        let filled = self.filled();
        let mut bytes = Vec::new();
        put_varint(out, filled.len() as u64);
        for (info, column) in filled {
            let (index, slots) = column.parts();
            write_table_header(info, index.count(), out)?;
            index.visit(&mut |key, slot| write_record(key, slots.record(slot), &mut bytes, out))?;
        }
        Ok(())
    }

    /// Fills an empty store. The caller rebuilds the indexes and then amends.
    pub(crate) fn read(&mut self, reader: &mut Reader<'_>) -> Result<(), DataError> {
        let mut previous = None;
        for _ in 0..reader.length()? {
            let name = reader.text()?;
            let (version, count): (u32, u32) = reader.read()?;
            self.change_named(name, &mut |info, column| match info.version {
                _ if previous.replace(name) >= Some(name) => Err(DataError::invalid("the tables are out of order")),
                own if own == version => {
                    reader.unchecked = unchecked_handles(info.owner);
                    read_table(column, reader, count as usize)
                }
                own => Err(DataError::Invalid(format!("the data is version {version}, and this build has {own}"))),
            })?;
        }
        Ok(())
    }
}

pub(super) fn write_table_header(info: &TableInfo, count: usize, out: &mut Vec<u8>) -> Result<(), DataError> {
    encode_into(&(info.name, info.version, count as u32), out)
}

/// `bytes` is only for its capacity.
pub(super) fn write_record(
    key: &dyn AnyValue,
    record: &dyn AnyValue,
    bytes: &mut Vec<u8>,
    out: &mut Vec<u8>,
) -> Result<(), DataError> {
    bytes.clear();
    key.encode(bytes)?;
    record.encode(bytes)?;
    put_varint(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
    Ok(())
}

/// Whatever could be stored must come back, and a game can come by handles that its level lacks: a default, a `NONE`, or
/// one in a peer's command. The built-in rules take any prop in their stride, but never store the others.
fn unchecked_handles(owner: Owner) -> &'static [Space] {
    match owner {
        Owner::BuiltIn => &[Space::Prop],
        Owner::Game => &[Space::Room, Space::Item, Space::Recipe, Space::Prop],
    }
}

fn read_table(column: &mut dyn AnyColumn, reader: &mut Reader<'_>, count: usize) -> Result<(), DataError> {
    let mut last = Vec::new();
    for number in 1..=count {
        let length = reader.length()?;
        let before = reader.rest();
        column.decode(reader)?;
        let written = &before[..before.len() - reader.rest().len()];
        if written.len() != length {
            return Err(DataError::invalid("a record is not as long as it says"));
        }
        // It must be new, be the last so far, and give the same bytes again.
        let (index, slots) = column.parts();
        last.clear();
        index.visit_last(&mut |key, slot| key.encode(&mut last).and_then(|()| slots.record(slot).encode(&mut last)))?;
        if index.count() != number || last != written {
            return Err(DataError::invalid("a record is out of order or not in its one encoding"));
        }
    }
    Ok(())
}
