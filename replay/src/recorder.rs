//! Writes a replay, a block at a time, never going back over what it has written.

use std::fmt;
use std::io::{self, Write};

use tickwire_sim::internal::compact::{put, put_varint};
use tickwire_sim::{Digest, Tick, Value, Versions, World};

use crate::block::{self, BlockWriter, QuickPacker};
use crate::frames::Frame;

/// How much play lies between keyframes.
const KEYFRAME_SECONDS: Tick = 30;

/// Records confirmed ticks to any sink. What it has written is at most one second of play behind.
///
/// Once the sink fails, or a level or a state is too large, it writes nothing more. The sink keeps a replay that is good
/// up to its last whole block. A call with the wrong tick, or a world of another game, is refused
/// and changes nothing.
///
/// ```
/// # use tickwire_replay::*;
/// # use tickwire_sim::*;
/// # let rules = Rules::standard();
/// # let mut world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 1);
/// let mut recorder = Recorder::new(Vec::new(), &world)?;
/// for _ in 0..2000 {
///     let inputs = [Input::default()];
///     world.step(&inputs, &[]);
///     recorder.record(&Frame::new(&world, &inputs, &[]))?;
///     if recorder.wants_keyframe() {
///         recorder.keyframe(&world)?;
///     }
/// }
/// let bytes = recorder.finish()?;
/// assert_eq!(summarise(&bytes[..])?.last_hash, Some(world.hash()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Recorder<W: Write> {
    blocks: BlockWriter<W>,
    pending: Vec<Frame>,
    ticks_per_second: u32,
    /// Of the rules that a reader will need.
    versions: Versions,
    last_tick: Tick,
    last_hash: Digest,
    last_keyframe: Tick,
    /// How many bytes the last keyframe has had, while it comes in slices.
    sliced_bytes: Option<usize>,
    packer: QuickPacker,
    failed: bool,
}

impl<W: Write> fmt::Debug for Recorder<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("last_tick", &self.last_tick).finish_non_exhaustive()
    }
}

impl<W: Write> Recorder<W> {
    /// Begins a replay whose start state is `world` as it is now.
    pub fn new(sink: W, world: &World) -> io::Result<Self> {
        let mut blocks = BlockWriter::new(sink)?;
        blocks.write(block::HEADER, &Value::of(&world.versions()).map_err(io::Error::other)?.to_bytes())?;
        let mut recorder = Self {
            blocks,
            pending: Vec::new(),
            ticks_per_second: 1,
            versions: world.rules().versions().clone(),
            last_tick: world.tick(),
            last_hash: world.hash(),
            last_keyframe: 0,
            sliced_bytes: None,
            packer: QuickPacker::new(),
            failed: false,
        };
        recorder.begin_segment(world).map(|()| recorder)
    }

    /// Changes level: `world`, at the tick last recorded, is the start state of what follows.
    ///
    /// Give it what [`World::travel`] made of the world last recorded. A reader runs that again, and any other state is
    /// a mismatch, unless it is that world unchanged or the tick is 0.
    pub fn begin_segment(&mut self, world: &World) -> io::Result<()> {
        self.expect_world(world)?;
        self.flush()?;
        let level = self.pack(world.content().as_bytes())?;
        self.write(block::LEVEL, &level)?;
        self.ticks_per_second = world.content().tick_rate();
        self.last_hash = world.hash();
        self.keyframe(world)
    }

    /// Adds the next tick.
    pub fn record(&mut self, frame: &Frame) -> io::Result<()> {
        self.expect_tick(frame.tick, self.last_tick + 1)?;
        let hash = frame.hash.ok_or_else(|| io::Error::other("a frame to record must come from Frame::new"))?;
        self.last_tick = frame.tick;
        self.last_hash = hash;
        self.pending.push(frame.clone());
        if self.pending.len() >= self.ticks_per_second as usize { self.flush() } else { Ok(()) }
    }

    /// Whether enough play has passed that a [`keyframe`](Self::keyframe) would make seeking quicker.
    pub fn wants_keyframe(&self) -> bool {
        self.last_tick - self.last_keyframe >= KEYFRAME_SECONDS * Tick::from(self.ticks_per_second)
    }

    /// Stores the state at the tick last recorded, for seeking to start from.
    pub fn keyframe(&mut self, world: &World) -> io::Result<()> {
        self.expect_world(world)?;
        self.keyframe_slice(world.tick(), &world.snapshot(), true, true)
    }

    /// Stores a part of a snapshot. The first must be of the tick last recorded, and the others can follow among later ticks.
    /// Those of one that it did not see begin are dropped.
    #[doc(hidden)]
    pub fn keyframe_slice(&mut self, tick: Tick, bytes: &[u8], is_first: bool, is_last: bool) -> io::Result<()> {
        if is_first {
            self.expect_tick(tick, self.last_tick)?;
            self.flush()?;
            (self.last_keyframe, self.sliced_bytes) = (tick, Some(0));
        }
        let Some(before) = self.sliced_bytes.filter(|_| tick == self.last_keyframe) else { return Ok(()) };
        let total = before + bytes.len();
        self.sliced_bytes = Some(total).filter(|_| !is_last);
        let mut payload = Vec::new();
        put_varint(&mut payload, tick);
        if is_first && is_last {
            payload.extend(self.pack(bytes)?);
            return self.write(block::KEYFRAME, &payload);
        } else if total > block::MAX_PAYLOAD_BYTES {
            // Seeking can do without it.
            self.sliced_bytes = None;
            return Ok(());
        }
        payload.push(if is_first {
            block::FIRST_SLICE
        } else if is_last {
            block::LAST_SLICE
        } else {
            0
        });
        payload.extend(self.packer.pack(bytes));
        self.write(block::SLICE, &payload)
    }

    /// Marks the replay as complete, and gives the sink back.
    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        let mut payload = Vec::new();
        put(&mut payload, &(self.last_tick, self.last_hash)).map_err(io::Error::other)?;
        self.write(block::END, &payload).map(|()| self.blocks.sink)
    }

    fn expect_world(&self, world: &World) -> io::Result<()> {
        if let Err(cause) = self.versions.accept_peer(world.rules().versions()) {
            let message = format!("the recorder was given a world of other rules: {cause}");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.expect_tick(world.tick(), self.last_tick)
    }

    fn expect_tick(&self, given: Tick, wanted: Tick) -> io::Result<()> {
        let message = || format!("the recorder was given tick {given} where it needs tick {wanted}");
        if given == wanted { Ok(()) } else { Err(io::Error::new(io::ErrorKind::InvalidInput, message())) }
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let payload = Frame::pack(&self.pending);
        self.pending.clear();
        self.write(block::FRAMES, &payload)
    }

    fn pack(&mut self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        block::pack(bytes).inspect_err(|_| self.failed = true)
    }

    fn write(&mut self, kind: u8, payload: &[u8]) -> io::Result<()> {
        if self.failed {
            return Err(io::Error::other("recording stopped at an earlier error"));
        }
        self.blocks.write(kind, payload).inspect_err(|_| self.failed = true)
    }
}
