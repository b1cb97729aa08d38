//! The compact encoding that state is hashed and snapshotted in, for replays, reports and datagrams.
//!
//! Integers are little-endian at their full width; lengths and variant numbers are LEB128; fields have no names.
//! Floats and hash-ordered collections are refused. Decoding is safe on any bytes.

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::kernel::data::{self, DataError, Reader};

/// Appends a value's bytes.
pub fn put<T: Serialize + ?Sized>(out: &mut Vec<u8>, value: &T) -> Result<(), DataError> {
    data::encode_into(value, out)
}

/// Appends a number as LEB128.
pub fn put_varint(out: &mut Vec<u8>, number: u64) {
    data::put_varint(out, number);
}

/// Reads a value from the front of `bytes`, and moves past it.
pub fn take<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, DataError> {
    advance(bytes, |reader| reader.read())
}

/// Reads a LEB128 number from the front of `bytes`, and moves past it.
pub fn take_varint(bytes: &mut &[u8]) -> Result<u64, DataError> {
    advance(bytes, |reader| reader.varint()?.try_into().map_err(|_| DataError::invalid("a number is out of range")))
}

/// Reads a value that fills `bytes`.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DataError> {
    data::decode(bytes)
}

fn advance<T>(bytes: &mut &[u8], read: impl FnOnce(&mut Reader<'_>) -> Result<T, DataError>) -> Result<T, DataError> {
    let mut reader = Reader::new(bytes, None);
    let value = read(&mut reader)?;
    *bytes = reader.rest();
    Ok(value)
}
