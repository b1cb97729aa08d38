//! A datagram's envelope: who it is from and for, its sequence number on that link, and a keyed BLAKE3 tag over all of it.
//!
//! The first twelve bytes and `PROBE_REJECTION` keep their meaning in every protocol version, so that any two releases
//! can tell each other why they cannot play.

use super::PeerId;
use super::pieces::Piece;
use crate::MatchKey;

const MAGIC: [u8; 2] = *b"TW";
pub(super) const PROTOCOL: u8 = 2;
/// No datagram is longer than this, which fits in one of QUIC's, Steam's or WebTransport's.
pub const MAX_DATAGRAM_BYTES: usize = 1100;
const HEADER_BYTES: usize = 26;
/// The shortest probe of any protocol.
const MIN_PROBE_BYTES: usize = 24;
const TAG_BYTES: usize = 12;
pub(super) const OVERHEAD_BYTES: usize = HEADER_BYTES + TAG_BYTES;

/// Asks who is at an address. Its body is the sender's `Standing`, if it has one, and its sequence number is the time.
pub(super) const PROBE: u8 = 0;
/// Answers a probe that could not be authenticated. It has no tag, and is smaller than the probe.
const PROBE_REJECTION: u8 = 1;
/// As a probe, with that probe's sequence number.
pub(super) const PROBE_ANSWER: u8 = 2;
/// Its body is a `Packet`, or a piece of one.
pub(super) const PACKET: u8 = 3;
/// Its body is a `Goodbye`.
pub(super) const GOODBYE: u8 = 4;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) kind: u8,
    pub(super) from: PeerId,
    pub(super) to: PeerId,
    pub(super) sequence: u32,
    /// How many peers have forwarded it.
    pub(super) hops: u8,
    pub(super) piece: Piece,
}

impl Header {
    pub(super) fn new(kind: u8, from: PeerId, to: PeerId, sequence: u32) -> Self {
        Self { kind, from, to, sequence, hops: 0, piece: Piece::default() }
    }
}

pub(super) enum Datagram<'a> {
    Authentic {
        header: Header,
        body: &'a [u8],
    },
    /// A probe with another key or protocol, and the answer to it.
    ForeignProbe {
        rejection: Vec<u8>,
    },
    /// The answer to such a probe, with the protocol of the peer that answered.
    ProbeRejection {
        prober: PeerId,
        protocol: u8,
    },
    Garbage,
}

pub(super) fn seal(key: &MatchKey, header: Header, body: &[u8]) -> Vec<u8> {
    let from = header.from.0.to_le_bytes();
    let to = header.to.0.to_le_bytes();
    let sequence = header.sequence.to_le_bytes();
    let route = [header.hops, header.piece.to_byte()];
    let mut bytes = [&MAGIC[..], &[PROTOCOL, header.kind], &from, &to, &sequence, &route, body].concat();
    bytes.extend_from_slice(&blake3::keyed_hash(&key.0, &bytes).as_bytes()[..TAG_BYTES]);
    bytes
}

pub(super) fn open<'a>(key: &MatchKey, bytes: &'a [u8]) -> Datagram<'a> {
    let Some((&[protocol, kind], rest)) = bytes.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk) else {
        return Datagram::Garbage;
    };
    let Some((&from, rest)) = rest.split_first_chunk() else { return Datagram::Garbage };
    let id = |bytes: [u8; 8]| PeerId(u64::from_le_bytes(bytes));
    let authenticate = || {
        let (sealed, tag) = bytes.split_last_chunk::<TAG_BYTES>()?;
        let right = blake3::keyed_hash(&key.0, sealed);
        // Every byte is compared, so the time taken says nothing of the tag.
        let wrong_bits = tag.iter().zip(right.as_bytes()).fold(0, |bits, (given, right)| bits | (given ^ right));
        let (&to, rest) = rest.split_first_chunk()?;
        let (&sequence, rest) = rest.split_first_chunk()?;
        let &[hops, piece] = rest.first_chunk()?;
        let sequence = u32::from_le_bytes(sequence);
        let header = Header { kind, from: id(from), to: id(to), sequence, hops, piece: Piece::from_byte(piece) };
        let body = sealed.get(HEADER_BYTES..)?;
        (wrong_bits == 0 && protocol == PROTOCOL).then_some(Datagram::Authentic { header, body })
    };
    authenticate().unwrap_or_else(|| match kind {
        PROBE_REJECTION => Datagram::ProbeRejection { prober: id(from), protocol },
        PROBE if bytes.len() >= MIN_PROBE_BYTES => {
            Datagram::ForeignProbe { rejection: [&MAGIC[..], &[PROTOCOL, PROBE_REJECTION], &from].concat() }
        }
        _ => Datagram::Garbage,
    })
}
