//! The digest of every slot's record, and the sum of those that are current.
//!
//! A digest is kept in a numbered account, whatever its table. That lets one batch serve all the tables of a tick.

use alloc::boxed::Box;
use alloc::vec::Vec;

use serde::Serialize;

use super::batch::{Batch, Receiver};
use super::digest::{Message, Sum};
use crate::data::DataError;

#[derive(Clone, Default)]
pub(super) struct Ledger {
    accounts: Accounts,
    batch: Box<Batch>,
}

#[derive(Clone, Default)]
struct Accounts {
    digests: Vec<Sum>,
    sum: Sum,
}

impl Receiver for Accounts {
    #[inline]
    fn receive(&mut self, accounts: &[u32], digests: &[[u8; 32]]) {
        let (mut sum, all) = (self.sum, &mut self.digests[..]);
        for (&account, digest) in accounts.iter().zip(digests) {
            let new = Sum::from_bytes(digest);
            (all[account as usize], sum) = (new, sum.plus(&new));
        }
        self.sum = sum;
    }
}

/// Compares digests with the accounts, and changes nothing.
struct Checker<'a> {
    digests: &'a [Sum],
    is_sound: bool,
}

impl Receiver for Checker<'_> {
    fn receive(&mut self, accounts: &[u32], digests: &[[u8; 32]]) {
        let agrees = |(&account, digest)| self.digests.get(account as usize) == Some(&Sum::from_bytes(digest));
        self.is_sound &= accounts.iter().zip(digests).all(agrees);
    }
}

impl Ledger {
    /// The sum as of the last [`flush`](Self::flush).
    #[inline]
    pub(super) fn sum(&self) -> Sum {
        self.accounts.sum
    }

    pub(super) fn open_account(&mut self) -> u32 {
        self.accounts.digests.push(Sum::ZERO);
        u32::try_from(self.accounts.digests.len() - 1).expect("a store holds fewer than 2^32 records")
    }

    /// Gives an account a message's digest, and adds that to the sum, by the next flush.
    #[inline]
    pub(super) fn enter(
        &mut self,
        account: u32,
        message: &Message<'_, impl Serialize, impl Serialize>,
    ) -> Result<(), DataError> {
        self.batch.push(account, message, &mut self.accounts)
    }

    /// Takes an account's digest out of the sum. It stays in the account, for a rewind to return to.
    #[inline]
    pub(super) fn withdraw(&mut self, account: u32) {
        self.accounts.sum = self.accounts.sum.minus(&self.accounts.digests[account as usize]);
    }

    pub(super) fn restore(&mut self, sum: Sum) {
        self.accounts.sum = sum;
    }

    pub(super) fn flush(&mut self) {
        self.batch.flush(&mut self.accounts);
    }

    /// Compares a message's digest with an account. False if this one, or one that was waiting, differs.
    pub(super) fn check(
        &mut self,
        account: u32,
        message: &Message<'_, impl Serialize, impl Serialize>,
    ) -> Result<bool, DataError> {
        let mut checker = Checker { digests: &self.accounts.digests, is_sound: true };
        self.batch.push(account, message, &mut checker).map(|()| checker.is_sound)
    }

    /// Whether the checks that were still waiting pass.
    pub(super) fn finish_checking(&mut self) -> bool {
        let mut checker = Checker { digests: &self.accounts.digests, is_sound: true };
        self.batch.flush(&mut checker);
        checker.is_sound
    }
}
