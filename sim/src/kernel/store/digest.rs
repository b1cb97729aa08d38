//! Records' digests, and their sum.
//!
//! A digest is plain BLAKE3 of: the length of what follows (`u32`), the table's 8-byte tag, the key, the record, and
//! zeros up to a whole number of 64-byte blocks. Digests are added as 256-bit little-endian numbers, wrapping.

use alloc::vec::Vec;

use crate::kernel::data::{AnyValue, DataError, Sink};

pub(super) const BLOCK: usize = 64;

/// A digest, or a sum of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Sum([u64; 4]);

impl Sum {
    pub(super) const ZERO: Self = Self([0; 4]);

    #[inline]
    pub(super) fn from_bytes(bytes: &[u8; 32]) -> Self {
        let (words, _) = bytes.as_chunks::<8>();
        Self(core::array::from_fn(|at| u64::from_le_bytes(words[at])))
    }

    #[inline]
    pub(super) fn to_bytes(self) -> [u8; 32] {
        let mut bytes = [0; 32];
        for (out, word) in bytes.as_chunks_mut::<8>().0.iter_mut().zip(self.0) {
            *out = word.to_le_bytes();
        }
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

/// What a digest is taken of.
#[derive(Clone, Copy)]
pub(super) struct Message<'a> {
    pub(super) tag: [u8; 8],
    pub(super) key: &'a dyn AnyValue,
    pub(super) record: &'a dyn AnyValue,
}

impl Message<'_> {
    /// Replaces `bytes` with all but the padding, and zeros in place of the length.
    pub(super) fn write(&self, bytes: &mut Vec<u8>) -> Result<(), DataError> {
        bytes.clear();
        put_header(bytes, self.tag);
        self.key.encode(bytes)?;
        self.record.encode(bytes)
    }

    /// The digest, by the definition and with no fast path. `bytes` is only for its capacity.
    pub(super) fn digest(&self, bytes: &mut Vec<u8>) -> Result<Sum, DataError> {
        self.write(bytes)?;
        let length = bytes.len();
        bytes.resize(length.next_multiple_of(BLOCK), 0);
        put_length(bytes, length);
        Ok(plain(bytes))
    }
}

/// Begins a message, with zeros in place of its length.
#[inline]
pub(super) fn put_header(out: &mut impl Sink, tag: [u8; 8]) {
    out.put(&[0; 4]);
    out.put(&tag);
}

#[cold]
pub(super) fn unhashable(table: &str, cause: DataError) -> ! {
    panic!("the table `{table}` cannot be hashed: {cause}")
}

/// Fills in the length of a message that is `written` bytes long before its padding.
#[inline]
pub(super) fn put_length(message: &mut [u8], written: usize) {
    message[..4].copy_from_slice(&(written as u32 - 4).to_le_bytes());
}

pub(super) fn plain(bytes: &[u8]) -> Sum {
    Sum::from_bytes(blake3::hash(bytes).as_bytes())
}
