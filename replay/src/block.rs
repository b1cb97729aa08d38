//! The file's framing: a preamble, then blocks.
//!
//! A block is its kind (1 byte), its payload's length (4), a check of those (4), the payload, and a check of that (8).
//! The length has its own check so that a damaged length is not taken for a cut. Both checks cover the block's offset,
//! so a block that is moved, repeated or left out is damage too.

use std::io::{self, Read, Write};

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::deflate::core::{
    CompressionStrategy, CompressorOxide, TDEFLFlush, compress_to_output, create_comp_flags_from_zip_params,
};

use crate::{FORMAT_VERSION, ReplayError};

const MAGIC: [u8; 8] = *b"TWREPLAY";
const PREAMBLE_BYTES: u64 = 12;
const HEAD_BYTES: usize = 9;
const TAIL_BYTES: usize = 8;
/// The most that a payload can be, packed or unpacked.
pub(crate) const MAX_PAYLOAD_BYTES: usize = 256 << 20;
/// How many times larger a payload can grow when unpacked, so that a small file cannot claim much memory.
const MAX_GROWTH: usize = 64;

/// Who recorded it.
pub(crate) const HEADER: u8 = 1;
/// A level, which begins a segment. Its start state follows as a keyframe.
pub(crate) const LEVEL: u8 = 2;
pub(crate) const KEYFRAME: u8 = 3;
pub(crate) const FRAMES: u8 = 4;
/// The last tick and its whole hash. A file without one was cut short.
pub(crate) const END: u8 = 5;
/// Since format 2.
pub(crate) const SLICE: u8 = 6;

/// A slice's flags.
pub(crate) const FIRST_SLICE: u8 = 1;
pub(crate) const LAST_SLICE: u8 = 2;

fn checksum<const N: usize>(offset: u64, kind: u8, bytes: &[u8]) -> [u8; N] {
    let digest = blake3::Hasher::new().update(&offset.to_le_bytes()).update(&[kind]).update(bytes).finalize();
    digest.as_bytes().as_chunks::<N>().0[0]
}

pub(crate) struct BlockWriter<W> {
    pub(crate) sink: W,
    offset: u64,
}

impl<W: Write> BlockWriter<W> {
    pub(crate) fn new(mut sink: W) -> io::Result<Self> {
        sink.write_all(&[&MAGIC[..], &FORMAT_VERSION.to_le_bytes()].concat())?;
        Ok(Self { sink, offset: PREAMBLE_BYTES })
    }

    /// Writes a block in one call, and flushes it.
    pub(crate) fn write(&mut self, kind: u8, payload: &[u8]) -> io::Result<()> {
        if payload.len() > MAX_PAYLOAD_BYTES {
            return Err(too_large(payload));
        }
        let length = (payload.len() as u32).to_le_bytes();
        let head = checksum::<4>(self.offset, kind, &length);
        let tail = checksum::<TAIL_BYTES>(self.offset, kind, payload);
        let block = [&[kind][..], &length, &head, payload, &tail].concat();
        self.sink.write_all(&block)?;
        self.offset += block.len() as u64;
        self.sink.flush()
    }
}

fn too_large(bytes: &[u8]) -> io::Error {
    io::Error::other(format!("a level or state of {} bytes is past the limit of {MAX_PAYLOAD_BYTES}", bytes.len()))
}

/// Raw DEFLATE; stored uncompressed if it would otherwise grow too much when unpacked.
pub(crate) fn pack(bytes: &[u8]) -> io::Result<Vec<u8>> {
    if bytes.len() > MAX_PAYLOAD_BYTES {
        return Err(too_large(bytes));
    }
    Ok(unless_too_small(compress_to_vec(bytes, 6), bytes))
}

fn unless_too_small(packed: Vec<u8>, bytes: &[u8]) -> Vec<u8> {
    if bytes.len() <= packed.len() * MAX_GROWTH { packed } else { compress_to_vec(bytes, 0) }
}

/// Packs many short runs of bytes, each on its own and with the least effort. Making one takes longer than using it.
pub(crate) struct QuickPacker(Box<CompressorOxide>);

impl QuickPacker {
    pub(crate) fn new() -> Self {
        // Fitting a code to so few bytes would cost more time than it saves room.
        Self(Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(1, 0, CompressionStrategy::Fixed as i32))))
    }

    pub(crate) fn pack(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        self.0.reset();
        compress_to_output(&mut self.0, bytes, TDEFLFlush::Finish, |more| {
            packed.extend_from_slice(more);
            true
        });
        unless_too_small(packed, bytes)
    }
}

pub(crate) fn unpack(packed: &[u8]) -> Result<Vec<u8>, String> {
    let limit = packed.len().saturating_mul(MAX_GROWTH).min(MAX_PAYLOAD_BYTES);
    miniz_oxide::inflate::decompress_to_vec_with_limit(packed, limit).map_err(|_| "it does not unpack".into())
}

pub(crate) enum Next {
    Block(u8, Vec<u8>),
    /// The bytes stop, between blocks or inside one.
    Stopped {
        mid_block: bool,
    },
    Damaged(&'static str),
}

pub(crate) struct BlockReader<R> {
    pub(crate) source: R,
    pub(crate) format: u32,
    /// Where the next block begins.
    pub(crate) offset: u64,
}

impl<R: Read> BlockReader<R> {
    pub(crate) fn new(source: R) -> Result<Self, ReplayError> {
        let mut reader = Self { source, format: 0, offset: PREAMBLE_BYTES };
        let preamble = reader.up_to(PREAMBLE_BYTES as usize)?;
        if preamble.starts_with(&crate::report::MAGIC) {
            return Err(ReplayError::IsAReport);
        } else if preamble.starts_with(b"TWSAVE") {
            return Err(ReplayError::IsASavedGame);
        } else if let Some(offset) = preamble.iter().zip(MAGIC).position(|(&found, wanted)| found != wanted) {
            return Err(ReplayError::NotAReplay { offset: offset as u64 });
        }
        match preamble.get(MAGIC.len()..).and_then(<[u8]>::first_chunk).map(|&format| u32::from_le_bytes(format)) {
            Some(format @ 1..=FORMAT_VERSION) => Ok(Self { format, ..reader }),
            Some(found) => Err(ReplayError::FormatTooNew { found }),
            None if preamble.is_empty() => Err(ReplayError::Empty),
            None => Err(ReplayError::CutBeforeStart { offset: preamble.len() as u64 }),
        }
    }

    /// Memory grows with the bytes that are really there, and not with the length that is claimed.
    fn up_to(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(length.min(1 << 16));
        self.source.by_ref().take(length as u64).read_to_end(&mut bytes).map(|_| bytes)
    }

    pub(crate) fn next(&mut self) -> io::Result<Next> {
        let head = self.up_to(HEAD_BYTES)?;
        let [kind, l0, l1, l2, l3, ref head_check @ ..] = head[..] else {
            return Ok(Next::Stopped { mid_block: !head.is_empty() });
        };
        let length = u32::from_le_bytes([l0, l1, l2, l3]) as usize;
        if head.len() < HEAD_BYTES {
            return Ok(Next::Stopped { mid_block: true });
        } else if *head_check != checksum::<4>(self.offset, kind, &[l0, l1, l2, l3]) || length > MAX_PAYLOAD_BYTES {
            return Ok(Next::Damaged("its header's checksum does not match"));
        }
        let mut payload = self.up_to(length + TAIL_BYTES)?;
        if payload.len() < length + TAIL_BYTES {
            return Ok(Next::Stopped { mid_block: true });
        } else if payload[length..] != checksum::<TAIL_BYTES>(self.offset, kind, &payload[..length]) {
            return Ok(Next::Damaged("its checksum does not match"));
        }
        self.offset += (HEAD_BYTES + payload.len()) as u64;
        payload.truncate(length);
        Ok(Next::Block(kind, payload))
    }
}
