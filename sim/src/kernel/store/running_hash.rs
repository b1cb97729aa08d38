//! The digest of every slot's record, and the sum of those that are current.
//!
//! A digest is kept in a numbered place, whatever its table. That lets one batch serve all the tables of a tick.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::Serialize;

use super::batch::{Batch, Receiver};
use super::digest::{Message, Sum};
use crate::kernel::data::DataError;

#[derive(Clone, Default)]
pub(super) struct RunningHash {
    current: Digests,
    batch: Box<Batch>,
}

#[derive(Clone, Default)]
struct Digests {
    digests: Vec<Sum>,
    sum: Sum,
}

impl Receiver for Digests {
    #[inline]
    fn receive(&mut self, places: &[u32], digests: &[[u8; 32]]) {
        let mut sum = self.sum;
        let all = &mut self.digests[..];
        for (&digest_at, digest) in places.iter().zip(digests) {
            let new = Sum::from_bytes(digest);
            all[digest_at as usize] = new;
            sum = sum.plus(&new);
        }
        self.sum = sum;
    }
}

/// Compares digests with the places, and changes nothing.
struct Checker<'a> {
    digests: &'a [Sum],
    is_sound: bool,
}

impl Receiver for Checker<'_> {
    fn receive(&mut self, places: &[u32], digests: &[[u8; 32]]) {
        let agrees = |(&digest_at, digest)| self.digests.get(digest_at as usize) == Some(&Sum::from_bytes(digest));
        self.is_sound &= places.iter().zip(digests).all(agrees);
    }
}

impl RunningHash {
    /// The sum as of the last [`flush`](Self::flush).
    #[inline]
    pub(super) fn sum(&self) -> Sum {
        self.current.sum
    }

    pub(super) fn reserve_digest(&mut self) -> u32 {
        self.current.digests.push(Sum::ZERO);
        u32::try_from(self.current.digests.len() - 1).expect("a store holds fewer than 2^32 records")
    }

    /// Gives a place a message's digest, and adds that to the sum, by the next flush.
    #[inline]
    pub(super) fn enter(
        &mut self,
        digest_at: u32,
        tag: [u8; 8],
        key: &impl Serialize,
        record: &impl Serialize,
    ) -> Result<(), DataError> {
        self.batch.push(digest_at, tag, key, record, &mut self.current)
    }

    /// Takes a place's digest out of the sum. It stays in its place, for a rewind to return to.
    #[inline]
    pub(super) fn subtract(&mut self, digest_at: u32) {
        self.current.sum = self.current.sum.minus(&self.current.digests[digest_at as usize]);
    }

    pub(super) fn restore(&mut self, sum: Sum) {
        self.current.sum = sum;
    }

    pub(super) fn flush(&mut self) {
        self.batch.flush(&mut self.current);
    }

    /// Compares a message's digest with a place. False if this one, or one that was waiting, differs.
    pub(super) fn check(&mut self, digest_at: u32, message: Message<'_>) -> Result<bool, DataError> {
        let mut checker = Checker { digests: &self.current.digests, is_sound: true };
        self.batch.push_any(digest_at, message, &mut checker).map(|()| checker.is_sound)
    }

    /// Whether the checks that were still waiting pass.
    pub(super) fn finish_checking(&mut self) -> bool {
        let mut checker = Checker { digests: &self.current.digests, is_sound: true };
        self.batch.flush(&mut checker);
        checker.is_sound
    }
}
