//! Checks of the store that trust neither its running hash nor its bytes.

use alloc::vec::Vec;

use super::Store;
use super::digest::{Message, Sum, unhashable};
use super::schema::Role;

impl Store {
    /// The sum of all digests, worked out from nothing. It equals [`sum`](Self::sum) unless something is broken.
    pub fn audit(&self) -> [u8; 32] {
        let mut sum = Sum::ZERO;
        let mut bytes = Vec::new();
        for (info, column) in self.filled() {
            let (index, slots) = column.parts();
            let added = index.visit(&mut |key, slot| {
                sum = sum.plus(&Message { tag: info.tag, key, record: slots.record(slot) }.digest(&mut bytes)?);
                Ok(())
            });
            added.unwrap_or_else(|cause| unhashable(info.name, cause));
        }
        sum.to_bytes()
    }

    /// Digests the next `count` records again, going round the store, and names a table whose record has changed
    /// behind the store's back.
    pub(crate) fn audit_slice(&mut self, mut count: usize) -> Result<(), &'static str> {
        for _ in 0..self.columns.len() {
            let info = &self.schema.tables[self.audited_column];
            let (index, slots) = self.columns[self.audited_column].parts_mut();
            if count == 0 {
                break;
            } else if info.role != Role::Index && index.count() > 0 {
                let mut is_sound = true;
                let is_done = index.visit_more(count, &mut |key, slot| {
                    let message = Message { tag: info.tag, key, record: slots.record(slot) };
                    if let Some(digest_at) = slots.digest_at(slot) {
                        is_sound &= self.hash.check(digest_at, message)?;
                    }
                    count -= 1;
                    Ok(())
                });
                let is_done = is_done.unwrap_or_else(|cause| unhashable(info.name, cause));
                if !(self.hash.finish_checking() && is_sound) {
                    return Err(info.name);
                } else if !is_done {
                    break;
                }
            }
            self.audited_column = (self.audited_column + 1) % self.columns.len();
        }
        Ok(())
    }

    /// The first table, indexes included, whose records differ by `PartialEq`.
    pub(crate) fn first_unequal(&self, other: &Self) -> Option<&'static str> {
        let position = self.columns.iter().zip(&other.columns).position(|(own, other)| {
            let (index, slots) = own.parts();
            let (other_index, other_slots) = other.parts();
            !index.matches(other_index, &|slot, theirs| slots.equals(slot, other_slots, theirs))
        });
        Some(self.schema.tables[position?].name)
    }
}
