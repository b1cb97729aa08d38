//! A datagram's envelope: who it is from and for, its number on that link, and a keyed BLAKE3 tag over all of it.
//!
//! The first twelve bytes and the `SHUT` answer keep their meaning in every protocol version, so that any two releases
//! can tell each other why they cannot play.

use super::PeerId;
use crate::MatchKey;

const MAGIC: [u8; 2] = *b"TW";
pub(super) const PROTOCOL: u8 = 1;
const HEAD_BYTES: usize = 24;
const TAG_BYTES: usize = 12;

/// Asks who is at an address.
pub(super) const KNOCK: u8 = 0;
/// Answers a knock that could not be opened. It has no tag, and is smaller than the knock.
const SHUT: u8 = 1;
/// Answers a knock.
pub(super) const OPEN: u8 = 2;
pub(super) const PULSE: u8 = 3;
/// The sender is leaving.
pub(super) const FAREWELL: u8 = 4;
/// The sender has gone on without the receiver.
pub(super) const GONE: u8 = 5;

#[derive(Clone, Copy)]
pub(super) struct Head {
    pub(super) kind: u8,
    pub(super) from: PeerId,
    pub(super) to: PeerId,
    pub(super) number: u32,
}

pub(super) enum Opened<'a> {
    Sound(Head, &'a [u8]),
    /// A knock with another key or protocol, and the answer to it.
    Stranger(Vec<u8>),
    /// The answer to such a knock of ours: who knocked, and the protocol there.
    Shut(PeerId, u8),
    Garbage,
}

pub(super) fn seal(key: &MatchKey, head: Head, body: &[u8]) -> Vec<u8> {
    let (from, to) = (head.from.0.to_le_bytes(), head.to.0.to_le_bytes());
    let mut bytes = [&MAGIC[..], &[PROTOCOL, head.kind], &from, &to, &head.number.to_le_bytes(), body].concat();
    bytes.extend_from_slice(&blake3::keyed_hash(&key.0, &bytes).as_bytes()[..TAG_BYTES]);
    bytes
}

pub(super) fn open<'a>(key: &MatchKey, bytes: &'a [u8]) -> Opened<'a> {
    let Some((&[protocol, kind], rest)) = bytes.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk) else {
        return Opened::Garbage;
    };
    let Some((&from, rest)) = rest.split_first_chunk() else { return Opened::Garbage };
    let id = |bytes: [u8; 8]| PeerId(u64::from_le_bytes(bytes));
    let sound = || {
        let (sealed, tag) = bytes.split_last_chunk::<TAG_BYTES>()?;
        let right = blake3::keyed_hash(&key.0, sealed);
        // Every byte is compared, so the time taken says nothing of the tag.
        let wrong_bits = tag.iter().zip(right.as_bytes()).fold(0, |bits, (given, right)| bits | (given ^ right));
        let (&to, rest) = rest.split_first_chunk()?;
        let head = Head { kind, from: id(from), to: id(to), number: u32::from_le_bytes(*rest.first_chunk()?) };
        Some(Opened::Sound(head, sealed.get(HEAD_BYTES..).filter(|_| wrong_bits == 0 && protocol == PROTOCOL)?))
    };
    sound().unwrap_or_else(|| match kind {
        SHUT => Opened::Shut(id(from), protocol),
        KNOCK if bytes.len() >= HEAD_BYTES => Opened::Stranger([&MAGIC[..], &[PROTOCOL, SHUT], &from].concat()),
        _ => Opened::Garbage,
    })
}
