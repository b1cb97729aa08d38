//! The last minute or so of a match: its confirmed frames by epoch, and two keyframes.
//!
//! It is what a peer that is behind gets fed from, and what leads up to a desync in a report.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use tickwire_replay::{Frame, Recorder};
use tickwire_sim::{Content, Digest, Tick, World};

use super::roster::{Roster, Vote};
use super::wire::Position;

/// How much play lies between keyframes.
const KEYFRAME_SECONDS: Tick = 30;
/// The most keyframes' worth of play that is kept for a peer that is slow to catch up.
const MAX_SPANS: Tick = 20;

pub(crate) struct Era {
    pub(crate) roster: Roster,
    pub(crate) level: Arc<Content>,
    /// The tick before the first of `frames`, and its hash.
    base: (Tick, Digest),
    /// Each frame, with the hash as the step left it.
    frames: VecDeque<(Frame, Digest)>,
    /// The vote that ended it.
    pub(crate) ending: Option<Vote>,
}

impl Era {
    fn new(roster: Roster, world: &World) -> Self {
        let (level, base) = (world.content().clone(), (world.tick(), world.hash()));
        Self { roster, level, base, frames: VecDeque::new(), ending: None }
    }

    pub(crate) fn last_tick(&self) -> Tick {
        self.base.0 + self.frames.len() as Tick
    }

    /// The frames after a tick, unless that is out of its reach.
    pub(crate) fn after(&self, tick: Tick) -> Option<impl Iterator<Item = &Frame>> {
        let skipped = tick.checked_sub(self.base.0).filter(|_| tick <= self.last_tick())?;
        Some(self.frames.range(skipped as usize..).map(|entry| &entry.0))
    }

    pub(crate) fn entry(&self, tick: Tick) -> Option<&(Frame, Digest)> {
        self.frames.get(tick.checked_sub(self.base.0 + 1)?.try_into().ok()?)
    }

    pub(crate) fn hash_at(&self, tick: Tick) -> Option<Digest> {
        if tick == self.base.0 { Some(self.base.1) } else { self.entry(tick)?.0.hash() }
    }
}

pub(crate) struct History {
    earlier: VecDeque<Era>,
    pub(crate) now: Era,
    /// Snapshots of two agreed ticks of this level, the older first.
    keyframes: [(Tick, Vec<u8>); 2],
}

fn keyframe(world: &World) -> (Tick, Vec<u8>) {
    (world.tick(), world.snapshot())
}

impl History {
    pub(crate) fn new(roster: Roster, world: &World) -> Self {
        let first = keyframe(world);
        Self { earlier: VecDeque::new(), now: Era::new(roster, world), keyframes: [first.clone(), first] }
    }

    pub(crate) fn position(&self) -> Position {
        Position { epoch: self.now.roster.epoch, tick: self.now.last_tick() }
    }

    /// Oldest first.
    pub(crate) fn eras(&self) -> impl DoubleEndedIterator<Item = &Era> {
        self.earlier.iter().chain([&self.now])
    }

    pub(crate) fn push(&mut self, frame: Frame, stepped: Digest) {
        self.now.frames.push_back((frame, stepped));
    }

    /// Ends the epoch. `world` is the next one's start.
    pub(crate) fn turn_over(&mut self, ending: Vote, roster: Roster, world: &World) {
        if ending.level.is_some() {
            let first = keyframe(world);
            self.keyframes = [first.clone(), first];
        }
        let ended = std::mem::replace(&mut self.now, Era::new(roster, world));
        self.earlier.push_back(Era { ending: Some(ending), ..ended });
    }

    fn span(&self) -> Tick {
        KEYFRAME_SECONDS * Tick::from(self.now.level.tick_rate())
    }

    pub(crate) fn wants_keyframe(&self, agreed: Tick) -> bool {
        agreed >= self.keyframes[1].0 + self.span()
    }

    /// Takes a keyframe, and drops what neither a report nor a peer at `needed` has a use for.
    pub(crate) fn add_keyframe(&mut self, world: &World, needed: Tick) {
        self.keyframes = [std::mem::take(&mut self.keyframes[1]), keyframe(world)];
        let from = self.keyframes[0].0.min(needed.max(world.tick().saturating_sub(MAX_SPANS * self.span())));
        self.earlier.retain(|era| era.last_tick() >= from);
        let oldest = self.earlier.front_mut().unwrap_or(&mut self.now);
        while let Some((frame, _)) = oldest.frames.pop_front_if(|entry| entry.0.tick <= from) {
            oldest.base = (frame.tick, frame.hash().unwrap_or_default());
        }
    }

    /// A replay from the older keyframe to a tick of this level.
    pub(crate) fn replay_to(&self, tick: Tick) -> io::Result<Vec<u8>> {
        let (first, snapshot) = &self.keyframes[0];
        let start = World::restore(self.now.level.clone(), snapshot).map_err(io::Error::other)?;
        let mut recorder = Recorder::new(Vec::new(), &start)?;
        let frames = self.eras().flat_map(|era| &era.frames).map(|entry| &entry.0);
        frames.filter(|frame| (first + 1..=tick).contains(&frame.tick)).try_for_each(|frame| recorder.record(frame))?;
        recorder.finish()
    }
}
