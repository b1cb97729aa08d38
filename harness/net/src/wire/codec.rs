//! How messages between peers become bytes. This is the only use of bincode.
//!
//! It reads several spellings of one value, so nothing that is hashed or stored goes through here.

use bincode::config::standard;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most that a datagram's body or an address can decode to.
const SMALL_BYTES: usize = 64 << 10;
/// The most that a reliable message can decode to.
pub(super) const LARGE_BYTES: usize = 512 << 20;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, standard()).expect("all that travels has a known length")
}

fn decode_within<T: DeserializeOwned, const LIMIT: usize>(bytes: &[u8]) -> Option<T> {
    let (value, read) = bincode::serde::decode_from_slice(bytes, standard().with_limit::<LIMIT>()).ok()?;
    (read == bytes.len()).then_some(value)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    decode_within::<T, SMALL_BYTES>(bytes)
}

pub(super) fn decode_large<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    decode_within::<T, LARGE_BYTES>(bytes)
}
