//! The bytes of a [`Value`]: a type byte, then the payload.
//!
//! Tables are written in key order and whole numbers as integers, so values that mean the same have the same bytes.

use alloc::string::String;
use alloc::vec::Vec;

use smallvec::SmallVec;

use super::{DataError, Reader, Value, put_varint};
use crate::kernel::num::Fx;

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const INT: u8 = 3;
const NUMBER: u8 = 4;
const TEXT: u8 = 5;
const LIST: u8 = 6;
const TABLE: u8 = 7;

impl Value {
    /// The value's canonical bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DataError> {
        let mut reader = Reader::new(bytes, None);
        let value = Self::take(&mut reader)?;
        reader.finish().map(|()| value)
    }

    /// The value that some bytes begin with, and the rest of them. If it is a table with a list under `long`, that is left
    /// empty, and its items are given as they are written, so that they need not all be held at once.
    pub(crate) fn first_in<'b>(bytes: &'b [u8], long: &str) -> Result<(Self, Vec<Unread<'b>>, &'b [u8]), DataError> {
        let (mut reader, mut items) = (Reader::new(bytes, None), Vec::new());
        let value = if bytes.first() == Some(&TABLE) {
            reader.array::<1>()?;
            Self::Table(take_many(&mut reader, |inner| {
                let key = inner.text()?;
                if key != long || inner.rest().first() != Some(&LIST) {
                    return Ok((key.into(), Self::take(inner)?));
                }
                inner.array::<1>()?;
                items = take_many(inner, Unread::take)?;
                Ok((key.into(), Self::List(Vec::new())))
            })?)
        } else {
            Self::take(&mut reader)?
        };
        Ok((value, items, reader.rest()))
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Null => out.push(NULL),
            Self::Bool(flag) => out.push(if *flag { TRUE } else { FALSE }),
            Self::Int(whole) => put_signed(out, INT, *whole),
            Self::Number(number) if Fx::int(number.floor()) == *number => put_signed(out, INT, number.floor().into()),
            Self::Number(number) => put_signed(out, NUMBER, number.to_bits().into()),
            Self::Text(text) => {
                out.push(TEXT);
                Self::write_key(out, text);
            }
            Self::List(items) => {
                Self::begin_list(out, items.len());
                for item in items.iter() {
                    item.write(out);
                }
            }
            Self::Table(entries) => Self::write_table(&mut entries.iter(), out),
        }
    }

    /// Writes a table of some entries.
    pub(crate) fn write_table(entries: &mut dyn Iterator<Item = &(String, Self)>, out: &mut Vec<u8>) {
        let mut sorted: SmallVec<[_; 16]> = entries.collect();
        sorted.sort_by(|a, b| a.0.cmp(&b.0));
        Self::begin_table(out, sorted.len());
        for (key, value) in sorted {
            Self::write_key(out, key);
            value.write(out);
        }
    }

    /// Lets a long list be written an item at a time, without building it.
    pub(crate) fn begin_list(out: &mut Vec<u8>, length: usize) {
        out.push(LIST);
        put_varint(out, length as u64);
    }

    pub(crate) fn begin_table(out: &mut Vec<u8>, length: usize) {
        out.push(TABLE);
        put_varint(out, length as u64);
    }

    pub(crate) fn write_key(out: &mut Vec<u8>, key: &str) {
        put_varint(out, key.len() as u64);
        out.extend_from_slice(key.as_bytes());
    }

    fn take(reader: &mut Reader<'_>) -> Result<Self, DataError> {
        let too_big = |_| DataError::invalid("a number is out of range");
        Ok(match reader.array()? {
            [NULL] => Self::Null,
            [FALSE] => Self::Bool(false),
            [TRUE] => Self::Bool(true),
            [INT] => Self::Int(take_signed(reader)?),
            [NUMBER] => Self::Number(Fx::from_bits(take_signed(reader)?.try_into().map_err(too_big)?)),
            [TEXT] => Self::Text(reader.text()?.into()),
            [LIST] => Self::List(take_many(reader, Self::take)?),
            [TABLE] => Self::Table(take_many(reader, |inner| Ok((inner.text()?.into(), Self::take(inner)?)))?),
            [other] => return Err(DataError::invalid(format_args!("{other} is not a type of value"))),
        })
    }
}

/// The bytes of a value, which are known to be sound.
#[derive(Clone, Copy)]
pub(crate) struct Unread<'b> {
    bytes: &'b [u8],
    /// The text under `id`, if it is a table with that.
    pub(crate) id: Option<&'b str>,
}

impl<'b> Unread<'b> {
    fn take(reader: &mut Reader<'b>) -> Result<Self, DataError> {
        let start = reader.rest();
        let id = skip(reader)?.1.and_then(|id| str::from_utf8(id).ok());
        Ok(Self { bytes: &start[..start.len() - reader.rest().len()], id })
    }

    pub(crate) fn read(&self) -> Value {
        Value::from_bytes(self.bytes).expect("`skip` refuses all that `take` does")
    }
}

type Text<'b> = Option<&'b [u8]>;

/// Passes over a value. Gives its text if it is text, and the text of its id if it is a table with one.
fn skip<'b>(reader: &mut Reader<'b>) -> Result<(Text<'b>, Text<'b>), DataError> {
    let mut id = None;
    match reader.rest().first() {
        Some(&TEXT) => return reader.array::<1>().and_then(|_| Ok((Some(skip_text(reader)?), None))),
        Some(&kind @ (LIST | TABLE)) => {
            reader.array::<1>()?;
            for _ in 0..reader.length()? {
                let is_id = kind == TABLE && skip_text(reader)?.eq_ignore_ascii_case(b"id");
                let (text, _) = reader.nested(skip)?;
                id = id.or(is_id.then_some(text));
            }
        }
        _ => _ = Value::take(reader)?,
    }
    Ok((None, id.flatten()))
}

fn skip_text<'b>(reader: &mut Reader<'b>) -> Result<&'b [u8], DataError> {
    let bytes = reader.bytes()?;
    if bytes.is_ascii() || str::from_utf8(bytes).is_ok() {
        Ok(bytes)
    } else {
        Err(DataError::invalid("some text is not UTF-8"))
    }
}

fn take_many<'b, T>(
    reader: &mut Reader<'b>,
    mut take: impl FnMut(&mut Reader<'b>) -> Result<T, DataError>,
) -> Result<Vec<T>, DataError> {
    let length = reader.length()?;
    // A claimed length reserves little, so that nested claims cannot multiply into a large allocation.
    let mut items = Vec::with_capacity(length.min(16));
    for _ in 0..length {
        items.push(reader.nested(&mut take)?);
    }
    Ok(items)
}

fn put_signed(out: &mut Vec<u8>, kind: u8, number: i128) {
    out.push(kind);
    put_varint(out, ((number << 1) ^ (number >> 127)) as u128);
}

fn take_signed(reader: &mut Reader<'_>) -> Result<i128, DataError> {
    reader.varint().map(|zigzag| (zigzag >> 1) as i128 ^ -((zigzag & 1) as i128))
}
