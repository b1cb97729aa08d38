//! Reads a replay's blocks in order, checking that each follows from the last. It runs no rules.

use std::fmt::Display;
use std::io::Read;

use tickwire_sim::internal::compact::{decode, take_varint};
use tickwire_sim::internal::open_level;
use tickwire_sim::{Digest, Tick, Value, Versions};

use crate::ReplayError;
use crate::block::{self, BlockReader, Next};
use crate::frames::Frame;

pub(crate) enum Entry {
    /// A level's canonical bytes, and its start state, still packed.
    Segment {
        level: Vec<u8>,
        start: Vec<u8>,
    },
    Keyframe(Vec<u8>),
    /// A part of a keyframe that is spread among the ticks which follow it.
    Slice(Slice),
    Frames(Vec<Frame>),
    End(Digest),
}

pub(crate) struct Slice {
    /// The tick that the keyframe is of.
    pub(crate) tick: Tick,
    pub(crate) is_first: bool,
    pub(crate) is_last: bool,
    pub(crate) packed: Vec<u8>,
}

pub(crate) struct Reader<R> {
    pub(crate) blocks: BlockReader<R>,
    pub(crate) versions: Versions,
    /// Where the entry last read began.
    pub(crate) entry_offset: u64,
    /// The last tick that the entries so far reach.
    pub(crate) tick: Option<Tick>,
    pub(crate) ended: bool,
}

fn damaged(offset: u64, last_good: Option<Tick>, cause: impl Display) -> ReplayError {
    ReplayError::Damaged { offset, last_good, cause: cause.to_string() }
}

impl<R: Read> Reader<R> {
    pub(crate) fn new(source: R) -> Result<Self, ReplayError> {
        let mut blocks = BlockReader::new(source)?;
        let offset = blocks.offset;
        let versions = match blocks.next()? {
            Next::Block(block::HEADER, payload) => {
                Value::from_bytes(&payload).and_then(|value| value.read()).map_err(|why| damaged(offset, None, why))?
            }
            Next::Block(..) => return Err(damaged(offset, None, "it should be the header")),
            Next::Damaged(cause) => return Err(damaged(offset, None, cause)),
            Next::Stopped { .. } => return Err(ReplayError::CutBeforeStart { offset }),
        };
        Ok(Self { blocks, versions, entry_offset: offset, tick: None, ended: false })
    }

    pub(crate) fn damaged(&self, cause: impl Display) -> ReplayError {
        damaged(self.entry_offset, self.tick, cause)
    }

    fn block(&mut self) -> Result<Option<(u8, Vec<u8>)>, ReplayError> {
        let offset = self.blocks.offset;
        match self.blocks.next()? {
            Next::Stopped { mid_block: false } if self.ended => Ok(None),
            _ if self.ended => Err(damaged(offset, self.tick, "there are bytes after the replay's end")),
            Next::Block(kind, payload) => Ok(Some((kind, payload))),
            Next::Damaged(cause) => Err(damaged(offset, self.tick, cause)),
            Next::Stopped { .. } if self.tick.is_none() => Err(ReplayError::CutBeforeStart { offset }),
            Next::Stopped { .. } => Ok(None),
        }
    }

    /// The next entry, or `None` where the replay ends or is cut.
    pub(crate) fn next(&mut self) -> Result<Option<Entry>, ReplayError> {
        self.entry_offset = self.blocks.offset;
        self.block()?.map_or(Ok(None), |(kind, payload)| self.entry(kind, payload))
    }

    /// The next entry that is not a run of ticks. Every block's checksum is tested, but only the last run is decoded.
    pub(crate) fn skip_frames(&mut self) -> Result<Option<Entry>, ReplayError> {
        let mut last_run = None;
        let after = loop {
            self.entry_offset = self.blocks.offset;
            match self.block() {
                Ok(Some((block::FRAMES, payload))) if self.tick.is_some() => last_run = Some(payload),
                other => break other,
            }
        };
        if let Some(payload) = last_run {
            let frames = Frame::unpack(&payload).map_err(|cause| self.damaged(cause))?;
            let last = frames.last().map(|last| last.tick).filter(|&last| Some(last) > self.tick);
            self.tick = Some(last.ok_or_else(|| self.damaged("its ticks do not follow on"))?);
        }
        after?.map_or(Ok(None), |(kind, payload)| self.entry(kind, payload))
    }

    fn entry(&mut self, kind: u8, payload: Vec<u8>) -> Result<Option<Entry>, ReplayError> {
        Ok(Some(match (kind, self.tick) {
            (block::LEVEL, _) => match self.block()? {
                Some((block::KEYFRAME, start)) => {
                    let level = block::unpack(&payload).map_err(|cause| self.damaged(cause))?;
                    Entry::Segment { level, start: self.keyframe(&start)? }
                }
                Some(_) => return Err(self.damaged("the level has no start state")),
                None => return Ok(None),
            },
            (block::KEYFRAME, Some(_)) => Entry::Keyframe(self.keyframe(&payload)?),
            (block::SLICE, Some(reached)) if self.blocks.format >= 2 => {
                let mut rest = &payload[..];
                let (Ok(tick), [flags @ 0..=block::LAST_SLICE, packed @ ..]) = (take_varint(&mut rest), rest) else {
                    return Err(self.damaged("it is no slice of a state"));
                };
                let (is_first, is_last) = (*flags == block::FIRST_SLICE, *flags == block::LAST_SLICE);
                if tick > reached || (is_first && tick != reached) {
                    return Err(self.damaged("the state is of another tick"));
                }
                Entry::Slice(Slice { tick, is_first, is_last, packed: packed.into() })
            }
            (block::FRAMES, Some(tick)) => {
                let frames = Frame::unpack(&payload).map_err(|cause| self.damaged(cause))?;
                if frames.first().is_none_or(|first| Some(first.tick) != tick.checked_add(1)) {
                    return Err(self.damaged("its ticks do not follow on"));
                }
                self.tick = frames.last().map(|last| last.tick);
                Entry::Frames(frames)
            }
            (block::END, Some(tick)) => match decode::<(Tick, Digest)>(&payload) {
                Ok((last, hash)) if last == tick => {
                    self.ended = true;
                    Entry::End(hash)
                }
                _ => return Err(self.damaged("it does not end on the last tick")),
            },
            _ => return Err(self.damaged("it is of a kind that does not belong there")),
        }))
    }

    fn keyframe(&mut self, mut payload: &[u8]) -> Result<Vec<u8>, ReplayError> {
        let tick = take_varint(&mut payload).ok().filter(|&tick| self.tick.is_none_or(|last| last == tick));
        self.tick = Some(tick.ok_or_else(|| self.damaged("the state is of another tick"))?);
        Ok(payload.to_vec())
    }
}

/// What a replay holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The file format's version.
    pub format: u32,
    /// Whose rules recorded it.
    pub versions: Versions,
    /// Its levels, in order. There is at least one.
    pub segments: Vec<SegmentSummary>,
    /// Its last tick.
    pub last_tick: Tick,
    /// That tick's hash, or `None` if the replay was cut short.
    pub last_hash: Option<Digest>,
    /// How many commands its inputs hold.
    pub commands: u64,
    /// The size of its whole blocks.
    pub bytes: u64,
}

/// One level of a replay.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SegmentSummary {
    /// The tick that it starts at.
    pub first_tick: Tick,
    /// The level's name.
    pub name: String,
    /// The level's content hash.
    pub content_hash: Digest,
}

/// Reads a replay through without running it, so it works on one from any game or rules version.
#[doc(alias = "summarize")]
pub fn summarise(mut source: impl Read) -> Result<Summary, ReplayError> {
    summarise_erased(&mut source)
}

fn summarise_erased(source: &mut dyn Read) -> Result<Summary, ReplayError> {
    let mut reader = Reader::new(source)?;
    let mut segments = Vec::new();
    let mut last_hash = None;
    let mut commands = 0;
    while let Some(entry) = reader.next()? {
        match entry {
            Entry::Segment { level, .. } => {
                let (value, content_hash) = open_level(&level).map_err(|cause| reader.damaged(cause))?;
                segments.push(SegmentSummary {
                    first_tick: reader.tick.unwrap_or(0),
                    name: value.get("name").and_then(Value::as_text).unwrap_or_default().into(),
                    content_hash,
                });
            }
            Entry::Frames(frames) => {
                commands +=
                    frames.iter().flat_map(|frame| &frame.inputs).filter_map(|input| input.command()).count() as u64;
            }
            Entry::End(hash) => last_hash = Some(hash),
            Entry::Keyframe(_) | Entry::Slice(_) => {}
        }
    }
    let last_tick = reader.tick.unwrap_or(0);
    let bytes = reader.blocks.offset;
    Ok(Summary {
        format: reader.blocks.format,
        versions: reader.versions,
        segments,
        last_tick,
        last_hash,
        commands,
        bytes,
    })
}
