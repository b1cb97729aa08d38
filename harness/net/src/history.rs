//! The last minute or so of a match: its complete frames by epoch, and two keyframes.
//!
//! It is what is streamed to a peer that is behind, and what leads up to a desync in a report.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use tickwire_replay::{Frame, Recorder};
use tickwire_sim::internal::SlicedSnapshot;
use tickwire_sim::{Content, Digest, Tick, World};

use crate::roster::{Roster, Vote};
use crate::timeline::CompleteFrame;
use crate::wire::{Checkpoint, Position};

/// How much play lies between keyframes.
const KEYFRAME_SECONDS: Tick = 30;
/// The most keyframes' worth of play that is kept for a peer that is slow to catch up.
const MAX_KEYFRAME_INTERVALS: Tick = 20;

/// What is kept of one epoch.
pub(crate) struct EpochLog {
    pub(crate) roster: Roster,
    pub(crate) level: Arc<Content>,
    /// The tick before the first of `frames`.
    base: Checkpoint,
    frames: VecDeque<CompleteFrame>,
    pub(crate) ended_by: Option<Vote>,
}

impl EpochLog {
    fn new(roster: Roster, world: &World) -> Self {
        let level = world.content().clone();
        Self { roster, level, base: Checkpoint::of(world), frames: VecDeque::new(), ended_by: None }
    }

    pub(crate) fn last_tick(&self) -> Tick {
        self.base.tick + self.frames.len() as Tick
    }

    /// The frames after a tick, unless that is out of its reach.
    pub(crate) fn frames_after(&self, tick: Tick) -> Option<impl Iterator<Item = &Frame>> {
        let skipped = tick.checked_sub(self.base.tick).filter(|_| tick <= self.last_tick())?;
        Some(self.frames.range(skipped as usize..).map(|complete| &complete.frame))
    }

    pub(crate) fn frame_at(&self, tick: Tick) -> Option<&CompleteFrame> {
        self.frames.get(tick.checked_sub(self.base.tick + 1)?.try_into().ok()?)
    }

    pub(crate) fn hash_at(&self, tick: Tick) -> Option<Digest> {
        if tick == self.base.tick { Some(self.base.hash) } else { self.frame_at(tick)?.frame.hash() }
    }
}

#[derive(Clone)]
struct Keyframe {
    tick: Tick,
    level: Arc<Content>,
    snapshot: Vec<u8>,
}

impl Keyframe {
    fn of(world: &World) -> Self {
        Self { tick: world.tick(), level: world.content().clone(), snapshot: world.snapshot() }
    }

    fn restore(&self) -> io::Result<World> {
        World::restore(self.level.clone(), &self.snapshot).map_err(io::Error::other)
    }
}

pub(crate) struct History {
    earlier: VecDeque<EpochLog>,
    pub(crate) current: EpochLog,
    /// Two agreed ticks of this level.
    older: Keyframe,
    newer: Keyframe,
    /// The end of the last level, until this one has a keyframe of its own.
    before_level_change: Option<Keyframe>,
    /// The last keyframe that was dropped, for the next to be made in.
    spare_room: Vec<u8>,
}

impl History {
    pub(crate) fn new(roster: Roster, world: &World) -> Self {
        let first = Keyframe::of(world);
        Self {
            earlier: VecDeque::new(),
            current: EpochLog::new(roster, world),
            older: first.clone(),
            newer: first,
            before_level_change: None,
            spare_room: Vec::new(),
        }
    }

    /// Takes over the past from a history that ends where this one begins, so that a peer which is further behind can go
    /// on from here too.
    pub(crate) fn continue_from(&mut self, old: &mut Self) {
        if old.position() == self.position() {
            std::mem::swap(self, old);
            self.current.roster = old.current.roster.clone();
        }
    }

    pub(crate) fn position(&self) -> Position {
        Position { epoch: self.current.roster.epoch, tick: self.current.last_tick() }
    }

    /// Oldest first.
    pub(crate) fn epochs(&self) -> impl DoubleEndedIterator<Item = &EpochLog> {
        self.earlier.iter().chain([&self.current])
    }

    pub(crate) fn push(&mut self, complete: CompleteFrame) {
        self.current.frames.push_back(complete);
    }

    /// Forgets what came after a confirmed tick, which is on this level.
    pub(crate) fn truncate(&mut self, tick: Tick) {
        while self.current.roster.is_provisional()
            && self.current.roster.start >= tick
            && let Some(earlier) = self.earlier.pop_back()
        {
            self.current = EpochLog { ended_by: None, ..earlier };
        }
        self.current.frames.truncate(tick.saturating_sub(self.current.base.tick) as usize);
    }

    pub(crate) fn change_level(&mut self, from: &World, to: &World) {
        self.before_level_change = Some(Keyframe::of(from));
        self.newer = Keyframe::of(to);
        self.older = self.newer.clone();
    }

    /// `world` is the next epoch's start.
    pub(crate) fn end_epoch(&mut self, vote: Vote, next: Roster, world: &World) {
        let ended = std::mem::replace(&mut self.current, EpochLog::new(next, world));
        self.earlier.push_back(EpochLog { ended_by: Some(vote), ..ended });
    }

    fn keyframe_interval(&self) -> Tick {
        KEYFRAME_SECONDS * Tick::from(self.current.level.tick_rate())
    }

    pub(crate) fn wants_keyframe(&self, tick: Tick) -> bool {
        tick >= self.newer.tick + self.keyframe_interval()
    }

    /// Room enough that the next keyframe is unlikely to be moved as it grows.
    pub(crate) fn room_for_keyframe(&mut self) -> Vec<u8> {
        let (room, last) = (std::mem::take(&mut self.spare_room), self.newer.snapshot.len());
        if room.capacity() >= last + last / 8 { room } else { Vec::with_capacity(last + last / 2) }
    }

    /// Takes a keyframe, and drops what neither a report nor a peer at `needed` has a use for.
    pub(crate) fn add_keyframe(&mut self, snapshot: SlicedSnapshot, needed: Tick) {
        let tick = snapshot.tick();
        let newest = Keyframe { tick, level: self.newer.level.clone(), snapshot: snapshot.into_bytes() };
        self.spare_room = std::mem::replace(&mut self.older, std::mem::replace(&mut self.newer, newest)).snapshot;
        self.before_level_change = None;
        let horizon = tick.saturating_sub(MAX_KEYFRAME_INTERVALS * self.keyframe_interval());
        let from = self.older.tick.min(needed.max(horizon));
        self.earlier.retain(|log| log.last_tick() >= from);
        let oldest = self.earlier.front_mut().unwrap_or(&mut self.current);
        while let Some(CompleteFrame { frame, .. }) = oldest.frames.pop_front_if(|it| it.frame.tick <= from) {
            oldest.base = Checkpoint { tick: frame.tick, hash: frame.hash().unwrap_or_default() };
        }
    }

    /// A replay from the older keyframe to a tick of this level.
    ///
    /// Peers never compare the state that a level starts in. So a replay that ends there holds the change of level
    /// too, for its reader to run.
    pub(crate) fn replay_to(&self, tick: Tick) -> io::Result<Vec<u8>> {
        let start = self.older.restore()?;
        if let Some(before) = self.before_level_change.as_ref().filter(|before| before.tick == tick) {
            let mut recorder = Recorder::new(Vec::new(), &before.restore()?)?;
            recorder.begin_segment(&start)?;
            return recorder.finish();
        }
        let mut recorder = Recorder::new(Vec::new(), &start)?;
        for CompleteFrame { frame, .. } in self.epochs().flat_map(|log| &log.frames) {
            if (start.tick() + 1..=tick).contains(&frame.tick) {
                recorder.record(frame)?;
            }
        }
        recorder.finish()
    }
}
