//! Ticks as steps of the journal: sealing them, digesting them, undoing them and forgetting them.
//!
//! A tick can be sealed and left undigested, so that one which is rolled back is never hashed. Ticks are digested in order.

use alloc::vec::Vec;
use core::iter;

use super::Store;
use super::column::{Pass, Sealed};
use super::digest::{Message, Sum, unhashable};
use super::schema::Role;

/// What it takes to undo one tick.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub(super) runs: usize,
    /// It means nothing until the tick is digested.
    sum_before: Sum,
}

impl Store {
    /// Ends a tick: digests what it changed, and makes it one step for [`rewind`](Self::rewind).
    ///
    /// # Panics
    /// If a record holds a float or a hash-ordered collection that [`Schema::add`](super::Schema::add) could not see.
    pub fn seal(&mut self) {
        self.digest_all_but(0);
        self.ticks_digested += 1;
        self.add_mark(Pass::SealAndDigest);
    }

    /// Ends a tick, and leaves its digests until a sum is wanted.
    pub(crate) fn seal_lazily(&mut self) {
        let before = self.runs.len();
        self.add_mark(Pass::Seal);
        self.undigested += 1;
        self.undigested_runs += self.runs.len() - before;
    }

    fn add_mark(&mut self, pass: Pass) {
        self.marks.push_back(Mark { runs: 0, sum_before: self.hash.sum() });
        let noted = self.changes.total;
        self.close_columns(pass);
        self.changes.expect((self.changes.total - noted) as usize);
    }

    /// Makes the writes since the last seal part of that tick, or of the start if no tick can be undone.
    pub(crate) fn amend(&mut self) {
        self.digest_all_but(0);
        self.close_columns(Pass::SealAndDigest);
    }

    fn close_columns(&mut self, pass: Pass) {
        let mut mark = self.marks.back_mut();
        for &position in &self.open {
            let column = &mut self.columns[position];
            let Sealed { entries, is_empty } =
                column.seal(pass, &self.schema.tables[position], &mut self.hash, &mut self.changes);
            self.directory.note(position, is_empty);
            match &mut mark {
                _ if entries == 0 => {}
                Some(mark) => {
                    mark.runs += 1;
                    self.runs.push_back((position, entries));
                }
                None => column.forget(entries),
            }
        }
        self.open.clear();
        self.hash.flush();
    }

    #[inline]
    fn digest_all_but(&mut self, ticks: usize) {
        while self.undigested > ticks {
            self.digest_next();
        }
    }

    fn digest_next(&mut self) {
        let at = self.marks.len() - self.undigested;
        let mark = &mut self.marks[at];
        mark.sum_before = self.hash.sum();
        for &(position, entries) in self.runs.range(self.runs.len() - self.undigested_runs..).take(mark.runs) {
            let info = &self.schema.tables[position];
            self.columns[position].seal(Pass::Digest(entries), info, &mut self.hash, &mut self.changes);
        }
        self.hash.flush();
        self.undigested -= 1;
        self.undigested_runs -= mark.runs;
        self.ticks_digested += 1;
    }

    /// How many sealed ticks can be undone.
    pub fn depth(&self) -> usize {
        self.marks.len()
    }

    /// Undoes any unsealed writes and the last `ticks` sealed ticks. Does nothing, and says so, if the journal is
    /// shorter than that.
    #[must_use]
    pub fn rewind(&mut self, ticks: usize) -> bool {
        let Some(kept) = self.marks.len().checked_sub(ticks) else { return false };
        if !self.open.is_empty() {
            self.seal_lazily();
        }
        let noted = self.changes.total;
        for mark in self.marks.drain(kept..).rev() {
            for (position, entries) in iter::from_fn(|| self.runs.pop_back()).take(mark.runs) {
                let is_empty = self.columns[position].undo(entries, &mut self.changes);
                self.directory.note(position, is_empty);
            }
            if self.undigested > 0 {
                self.undigested -= 1;
                self.undigested_runs -= mark.runs;
            } else {
                self.hash.restore(mark.sum_before);
            }
            self.changes.expect((self.changes.total - noted) as usize);
        }
        true
    }

    /// Drops the journal of all but the last `ticks` ticks.
    pub fn keep(&mut self, ticks: usize) {
        self.digest_all_but(ticks);
        while self.marks.len() > ticks
            && let Some(mark) = self.marks.pop_front()
        {
            for (position, entries) in iter::from_fn(|| self.runs.pop_front()).take(mark.runs) {
                self.columns[position].forget(entries);
            }
        }
    }

    /// The sum of all records' digests as of the last seal: 256 bits, least significant byte first.
    #[inline]
    pub fn sum(&self) -> [u8; 32] {
        if self.undigested == 0 { self.hash.sum() } else { self.sum_with_undigested() }.to_bytes()
    }

    /// The sum as it was some ticks ago, if the journal reaches that far.
    pub(crate) fn earlier_sum(&mut self, ticks: usize) -> Option<[u8; 32]> {
        let after = self.marks.len().checked_sub(ticks)?;
        self.digest_all_but(ticks);
        Some(if self.undigested == ticks { self.hash.sum() } else { self.marks[after].sum_before }.to_bytes())
    }

    /// Keeps nothing of its work, so it is for the odd look at a prediction.
    #[cold]
    fn sum_with_undigested(&self) -> Sum {
        let mut sum = self.hash.sum();
        let mut bytes = Vec::new();
        for (info, column) in self.schema.tables.iter().zip(&self.columns).filter(|it| it.0.role != Role::Index) {
            let (index, slots) = column.parts();
            index.visit_undigested(&mut |key, old, new| {
                for (slot, join) in [(old, Sum::minus as fn(Sum, &Sum) -> Sum), (new, Sum::plus)] {
                    if let Some(slot) = slot.filter(|&slot| !slots.is_discarded(slot)) {
                        let digest = Message { tag: info.tag, key, record: slots.record(slot) }.digest(&mut bytes);
                        sum = join(sum, &digest.unwrap_or_else(|cause| unhashable(info.name, cause)));
                    }
                }
            });
        }
        sum
    }
}
