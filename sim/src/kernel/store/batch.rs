//! Gathers short messages, so that they can be digested together where the CPU allows.
//!
//! Every way gives the digest of [`Message::digest`]. They are handed over as they are ready, in no promised order.

use alloc::vec::Vec;

use serde::Serialize;

use super::digest::{BLOCK, Message, plain, put_header, put_length};
use crate::kernel::data::{DataError, Sink, encode_into};

pub(super) const LANES: usize = 16;
const LONGEST: usize = Lane::BLOCKS * BLOCK;

/// Room for one message. Bytes that do not fit are only counted.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Lane {
    /// A block more than the longest message, so that padding is one store of a fixed size.
    bytes: [u8; LONGEST + BLOCK],
    length: usize,
}

impl Lane {
    /// Longer messages are rare, and go alone.
    pub(super) const BLOCKS: usize = 4;

    #[allow(dead_code, reason = "some CPUs have no lanes")]
    #[inline]
    pub(super) fn block(&self, number: usize) -> &[u8; BLOCK] {
        &self.bytes.as_chunks().0[number]
    }
}

impl Sink for Lane {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        let at = self.length;
        if at <= LONGEST && bytes.len() <= self.bytes.len() - at {
            self.bytes[at..at + bytes.len()].copy_from_slice(bytes);
        }
        self.length = at + bytes.len();
    }
}

#[derive(Clone)]
pub(super) struct Batch {
    lanes: [Lane; LANES],
    /// The length of each lane's message, and zero for lanes that are not filled.
    blocks: [u32; LANES],
    /// The caller's number for each lane's message.
    labels: [u32; LANES],
    filled: usize,
    /// The greatest of `blocks`, and at least 1.
    longest: u32,
    long_message: Vec<u8>,
}

impl Default for Batch {
    fn default() -> Self {
        let lanes = [Lane { bytes: [0; _], length: 0 }; LANES];
        Self { lanes, blocks: [0; LANES], labels: [0; LANES], filled: 0, longest: 1, long_message: Vec::new() }
    }
}

/// Takes digests, with their messages' labels.
pub(super) trait Receiver {
    fn receive(&mut self, labels: &[u32], digests: &[[u8; 32]]);
}

impl Batch {
    /// The way for a record whose type is known: it is written straight into a lane.
    #[inline]
    pub(super) fn push(
        &mut self,
        label: u32,
        tag: [u8; 8],
        key: &impl Serialize,
        record: &impl Serialize,
        receiver: &mut impl Receiver,
    ) -> Result<(), DataError> {
        let lane = self.next_lane();
        put_header(lane, tag);
        encode_into(key, lane)?;
        encode_into(record, lane)?;
        if self.close_lane(label, receiver) {
            Ok(())
        } else {
            self.push_long(label, Message { tag, key, record }, receiver)
        }
    }

    /// The way for any other.
    pub(super) fn push_any(
        &mut self,
        label: u32,
        message: Message<'_>,
        receiver: &mut impl Receiver,
    ) -> Result<(), DataError> {
        let mut bytes = core::mem::take(&mut self.long_message);
        message.write(&mut bytes)?;
        self.next_lane().put(&bytes);
        self.long_message = bytes;
        if self.close_lane(label, receiver) { Ok(()) } else { self.push_long(label, message, receiver) }
    }

    #[inline]
    fn next_lane(&mut self) -> &mut Lane {
        let lane = &mut self.lanes[self.filled % LANES];
        lane.length = 0;
        lane
    }

    /// Pads the message that has just been written and counts it in, unless it did not fit.
    #[inline]
    fn close_lane(&mut self, label: u32, receiver: &mut impl Receiver) -> bool {
        let at = self.filled % LANES;
        let lane = &mut self.lanes[at];
        let length = lane.length;
        if length > LONGEST {
            return false;
        }
        lane.bytes[length..length + BLOCK].fill(0);
        put_length(&mut lane.bytes, length);
        self.blocks[at] = length.div_ceil(BLOCK) as u32;
        self.labels[at] = label;
        self.filled = at + 1;
        if length > BLOCK {
            self.longest = self.longest.max(self.blocks[at]);
        }
        if self.filled == LANES {
            self.flush(receiver);
        }
        true
    }

    #[cold]
    fn push_long(&mut self, label: u32, message: Message<'_>, receiver: &mut impl Receiver) -> Result<(), DataError> {
        receiver.receive(&[label], &[message.digest(&mut self.long_message)?.to_bytes()]);
        Ok(())
    }

    /// Digests what is waiting.
    #[inline(never)]
    pub(super) fn flush(&mut self, receiver: &mut impl Receiver) {
        let filled = core::mem::take(&mut self.filled);
        if filled == 0 {
            return;
        }
        let mut digests = [[0; 32]; LANES];
        if !super::lanes::hash(&self.lanes, &self.blocks, filled, self.longest, &mut digests) {
            self.digest_one_by_one(filled, &mut digests);
        }
        self.blocks = [0; LANES];
        self.longest = 1;
        receiver.receive(&self.labels[..filled], &digests[..filled]);
    }

    fn digest_one_by_one(&self, filled: usize, digests: &mut [[u8; 32]; LANES]) {
        for ((digest, lane), &blocks) in digests.iter_mut().zip(&self.lanes).zip(&self.blocks).take(filled) {
            *digest = plain(&lane.bytes[..blocks as usize * BLOCK]).to_bytes();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::store::digest::Sum;

    impl Receiver for Vec<(u32, Sum)> {
        fn receive(&mut self, labels: &[u32], digests: &[[u8; 32]]) {
            self.extend(labels.iter().copied().zip(digests.iter().map(Sum::from_bytes)));
        }
    }

    #[test]
    fn any_number_of_messages_of_any_mix_of_lengths_get_their_plain_digests() {
        let mut batch = Batch::default();
        let mut noise = [0; 400];
        blake3::Hasher::new().finalize_xof().fill(&mut noise);
        for (count, step) in (1..=2 * LANES as u32 + 1).flat_map(|count| [0, 1, 29, 64].map(|step| (count, step))) {
            for first in (0..300).step_by(7) {
                let mut got = Vec::new();
                let mut expected = Vec::new();
                for label in 0..count {
                    let record = &noise[label as usize..][..(first + label as usize * step) % 300];
                    let message = Message { tag: *b"a table.", key: &label, record: &record };
                    expected.push((label, message.digest(&mut Vec::new()).unwrap()));
                    if label % 3 == 0 {
                        batch.push_any(label, message, &mut got).unwrap();
                    } else {
                        batch.push(label, message.tag, &label, &record, &mut got).unwrap();
                    }
                }
                let mut portable = [[0; 32]; LANES];
                batch.digest_one_by_one(batch.filled, &mut portable);
                for (&label, digest) in batch.labels.iter().zip(&portable).take(batch.filled) {
                    assert_eq!(Sum::from_bytes(digest), expected[label as usize].1);
                }
                batch.flush(&mut got);
                got.sort_by_key(|digest| digest.0);
                assert_eq!(got, expected, "{count} messages from {first} bytes, in steps of {step}");
            }
        }
    }
}
