//! A datagram's envelope: who it is from and for, its sequence number on that link, and a keyed BLAKE3 tag over all of it.
//!
//! The first twelve bytes and `PROBE_REJECTION` keep their meaning in every protocol version, so that any two releases
//! can tell each other why they cannot play.

use super::PeerId;
use crate::MatchKey;

const MAGIC: [u8; 2] = *b"TW";
pub(super) const PROTOCOL: u8 = 1;
const HEADER_BYTES: usize = 24;
const TAG_BYTES: usize = 12;
pub(super) const OVERHEAD_BYTES: usize = HEADER_BYTES + TAG_BYTES;

/// Asks who is at an address.
pub(super) const PROBE: u8 = 0;
/// Answers a probe that could not be authenticated. It has no tag, and is smaller than the probe.
const PROBE_REJECTION: u8 = 1;
pub(super) const PROBE_ANSWER: u8 = 2;
/// Its body is a `Packet`.
pub(super) const PACKET: u8 = 3;
/// The sender is leaving.
pub(super) const DISCONNECT: u8 = 4;
/// The sender has gone on without the receiver.
pub(super) const RESET: u8 = 5;

#[derive(Clone, Copy)]
pub(super) struct Header {
    pub(super) kind: u8,
    pub(super) from: PeerId,
    pub(super) to: PeerId,
    pub(super) sequence: u32,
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
    let mut bytes = [&MAGIC[..], &[PROTOCOL, header.kind], &from, &to, &header.sequence.to_le_bytes(), body].concat();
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
        let header = Header { kind, from: id(from), to: id(to), sequence: u32::from_le_bytes(*rest.first_chunk()?) };
        let body = sealed.get(HEADER_BYTES..)?;
        (wrong_bits == 0 && protocol == PROTOCOL).then_some(Datagram::Authentic { header, body })
    };
    authenticate().unwrap_or_else(|| match kind {
        PROBE_REJECTION => Datagram::ProbeRejection { prober: id(from), protocol },
        PROBE if bytes.len() >= HEADER_BYTES => {
            Datagram::ForeignProbe { rejection: [&MAGIC[..], &[PROTOCOL, PROBE_REJECTION], &from].concat() }
        }
        _ => Datagram::Garbage,
    })
}
