//! Records' digests, and their sum.
//!
//! A digest is plain BLAKE3 of: the length of what follows (`u32`), the table's 8-byte tag, the key, the record, and
//! zeros up to a whole number of 64-byte blocks. Digests are added as 256-bit little-endian numbers, wrapping.

use alloc::vec::Vec;
use core::ops::Range;

use serde::Serialize;

use crate::data::{DataError, encode_into};

pub(super) const BLOCK: usize = 64;

/// A digest, or a sum of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sum([u64; 4]);

impl Sum {
    pub(super) const ZERO: Self = Self([0; 4]);

    #[inline]
    pub(super) fn from_bytes(bytes: &[u8; 32]) -> Self {
        let (words, _) = bytes.as_chunks::<8>();
        Self(core::array::from_fn(|at| u64::from_le_bytes(words[at])))
    }

    pub(super) fn to_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        bytes.as_chunks_mut::<8>().0.iter_mut().zip(self.0).for_each(|(out, word)| *out = word.to_le_bytes());
        bytes
    }

    #[inline]
    pub(super) fn plus(self, other: &Self) -> Self {
        self.limbwise(other, u64::carrying_add)
    }

    #[inline]
    pub(super) fn minus(self, other: &Self) -> Self {
        self.limbwise(other, u64::borrowing_sub)
    }

    #[inline]
    fn limbwise(mut self, other: &Self, step: impl Fn(u64, u64, bool) -> (u64, bool)) -> Self {
        let mut carry = false;
        for (limb, &other) in self.0.iter_mut().zip(&other.0) {
            (*limb, carry) = step(*limb, other, carry);
        }
        self
    }
}

/// The first 8 bytes of BLAKE3 over a table's version (`u32`) and name.
pub(super) fn table_tag(name: &str, version: u32) -> [u8; 8] {
    let digest = blake3::Hasher::new().update(&version.to_le_bytes()).update(name.as_bytes()).finalize();
    digest.as_bytes().as_chunks::<8>().0[0]
}

/// Records laid out for hashing together.
#[derive(Clone, Default)]
pub(super) struct Batch {
    bytes: Vec<u8>,
    spans: Vec<Range<usize>>,
    digests: Vec<Sum>,
}

impl Batch {
    pub(super) fn clear(&mut self) {
        self.bytes.clear();
        self.spans.clear();
    }

    #[inline]
    pub(super) fn push(
        &mut self,
        tag: [u8; 8],
        key: &impl Serialize,
        record: &impl Serialize,
    ) -> Result<(), DataError> {
        let start = self.bytes.len();
        encode_into(&(0_u32, u64::from_le_bytes(tag), key, record), &mut self.bytes)?;
        let length = (self.bytes.len() - start - 4) as u32;
        self.bytes[start..start + 4].copy_from_slice(&length.to_le_bytes());
        // Adding a whole block and cutting back is one fixed-size store, where padding by length is a call.
        let end = self.bytes.len().next_multiple_of(BLOCK);
        self.bytes.extend_from_slice(&[0; BLOCK]);
        self.bytes.truncate(end);
        self.spans.push(start..end);
        Ok(())
    }

    /// Each record's digest, one at a time. The audit uses this, so it checks the fast path too.
    pub(super) fn digest_plainly(&self) -> impl Iterator<Item = Sum> {
        self.spans.iter().map(|span| plain(&self.bytes[span.clone()]))
    }

    /// Each record's digest, in order, by the fastest way that this CPU has.
    pub(super) fn digest(&mut self) -> &[Sum] {
        self.digests.clear();
        #[cfg(target_arch = "x86_64")]
        if let Some(lanes) = super::lanes::Lanes::detect().filter(|_| self.spans.len() > 1) {
            self.digest_in_lanes(lanes);
            return &self.digests;
        }
        self.digests.extend(self.spans.iter().map(|span| plain(&self.bytes[span.clone()])));
        &self.digests
    }

    /// Records of one and of two blocks each fill their own group of eight. Longer ones are rare, and go alone.
    #[cfg(target_arch = "x86_64")]
    fn digest_in_lanes(&mut self, lanes: super::lanes::Lanes) {
        let Self { bytes, spans, digests } = self;
        digests.resize(spans.len(), Sum::ZERO);
        let mut flush = |group: &[usize]| match *group {
            [] => {}
            [only] => digests[only] = plain(&bytes[spans[only].clone()]),
            [first, ..] => {
                let input = |lane: usize| &bytes[spans[group.get(lane).copied().unwrap_or(first)].clone()];
                let hashed = lanes.hash(core::array::from_fn(input));
                group.iter().zip(&hashed).for_each(|(&at, digest)| digests[at] = Sum::from_bytes(digest));
            }
        };
        let mut groups = [([0; 8], 0); 2];
        for (at, span) in spans.iter().enumerate() {
            let Some((group, filled)) = groups.get_mut(span.len() / BLOCK - 1) else {
                flush(&[at]);
                continue;
            };
            group[*filled] = at;
            *filled = (*filled + 1) % 8;
            if *filled == 0 {
                flush(group);
            }
        }
        groups.iter().for_each(|(group, filled)| flush(&group[..*filled]));
    }
}

fn plain(bytes: &[u8]) -> Sum {
    Sum::from_bytes(blake3::hash(bytes).as_bytes())
}
