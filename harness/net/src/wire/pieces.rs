//! A packet that is too long for its path goes in pieces, with consecutive sequence numbers. Losing one loses the packet.

use std::collections::BTreeMap;

/// How many packets can be partly here at once.
const MAX_PARTIAL: usize = 32;

/// Which piece of its packet a datagram is. The default is a whole packet.
#[derive(Clone, Copy, Default)]
pub(super) struct Piece {
    index: u8,
    last: u8,
}

impl Piece {
    pub(super) fn to_byte(self) -> u8 {
        self.index << 4 | self.last
    }

    pub(super) fn from_byte(byte: u8) -> Self {
        Self { index: byte >> 4, last: byte & 15 }
    }
}

/// The longest packet, a turn of 32 seats that all change, makes well under the 16 pieces that can be numbered.
pub(super) fn split(packet: &[u8], piece_bytes: usize) -> impl Iterator<Item = (Piece, &[u8])> {
    let last = (packet.len().saturating_sub(1) / piece_bytes) as u8;
    packet.chunks(piece_bytes).zip(0..).map(move |(bytes, index)| (Piece { index, last }, bytes))
}

/// Packets that are partly here, by the sequence number of their first piece.
#[derive(Default)]
pub(super) struct Reassembly(BTreeMap<u32, Vec<Option<Vec<u8>>>>);

impl Reassembly {
    /// Gives the packet that a piece completes.
    pub(super) fn add(&mut self, sequence: u32, piece: Piece, bytes: &[u8]) -> Option<Vec<u8>> {
        if piece.last == 0 {
            return Some(bytes.to_vec());
        }
        if self.0.len() >= MAX_PARTIAL {
            self.0.pop_first();
        }
        let first = sequence.wrapping_sub(piece.index.into());
        let pieces = self.0.entry(first).or_insert_with(|| vec![None; usize::from(piece.last) + 1]);
        *pieces.get_mut(usize::from(piece.index))? = Some(bytes.to_vec());
        if pieces.contains(&None) {
            return None;
        }
        Some(self.0.remove(&first)?.into_iter().flatten().flatten().collect())
    }
}
