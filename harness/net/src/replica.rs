//! A peer's copy of the match, and what it puts out as ticks become final: notices and the replay.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use tickwire_replay::{Frame, Recorder};
use tickwire_sim::internal::{SlicedSnapshot, hash_at};
use tickwire_sim::{Content, Digest, RewindError, Tick, World};

use crate::history::History;
use crate::roster::{Roster, Vote};
use crate::timeline::{PlantedFault, Timeline};
use crate::wire::PeerId;
use crate::{Departure, DriverError, Notice};

/// A state of up to so many records is snapshotted at once, and a larger one so many records a frame.
const MOST_AT_ONCE: usize = 512;
const SLICE_RECORDS: usize = 32;

pub(crate) type Sink = Box<dyn Write + Send + Sync>;

#[derive(Default)]
pub(crate) struct Output {
    pub(crate) notices: Vec<Notice>,
    pub(crate) recorder: Option<Recorder<Sink>>,
    /// The roster that the notices so far add up to.
    announced: Option<Roster>,
}

impl Output {
    /// Tells the game how a roster differs from the last. It reads the first from the lobby.
    pub(crate) fn announce(&mut self, roster: &Roster, tick: Tick, removed: &BTreeMap<PeerId, Departure>) {
        if let Some(last) = self.announced.replace(roster.clone()) {
            last.announce_changes(roster, tick, removed, &mut self.notices);
        }
    }

    /// Writes to the replay, if there is one. A failure ends the replay and not the match.
    pub(crate) fn record(&mut self, write: impl FnOnce(&mut Recorder<Sink>) -> io::Result<()>) {
        if let Some(Err(cause)) = self.recorder.as_mut().map(write) {
            self.recorder = None;
            self.notices.push(Notice::RecordingStopped(cause));
        }
    }
}

pub(crate) struct Replica {
    pub(crate) timeline: Timeline,
    pub(crate) history: History,
    /// Every member has this tick, with the same hash.
    pub(crate) agreed: Tick,
}

impl Replica {
    pub(crate) fn new(world: World, roster: Roster, fault: Option<PlantedFault>) -> Self {
        Self { history: History::new(roster, &world), agreed: world.tick(), timeline: Timeline::new(world, fault) }
    }

    pub(crate) fn roster(&self) -> &Roster {
        &self.history.current.roster
    }

    /// Counts the ticks up to one as complete, telling `on_hash` the hash of each.
    pub(crate) fn complete_up_to(&mut self, up_to: Tick, on_hash: &mut dyn FnMut(Digest)) {
        while let Some(complete) = self.timeline.complete_next(up_to) {
            on_hash(complete.frame.hash().unwrap_or_default());
            self.history.push(complete);
        }
    }

    /// Makes the complete ticks up to one final.
    pub(crate) fn confirm_up_to(&mut self, up_to: Tick, output: &mut Output) {
        let before = self.timeline.confirmed;
        while let Some(frame) = self.timeline.confirm_next(up_to, &mut output.notices) {
            output.record(|recorder| recorder.record(&frame));
            let is_wanted = self.history.wants_keyframe(frame.tick)
                || output.recorder.as_ref().is_some_and(Recorder::wants_keyframe);
            if is_wanted && self.timeline.keyframe.is_none() {
                let room = self.history.room_for_keyframe();
                self.timeline.keyframe = SlicedSnapshot::begin(&self.timeline.world, frame.tick, room);
                self.slice_keyframe(true, output);
            }
        }
        if self.timeline.confirmed > before {
            self.slice_keyframe(false, output);
        }
    }

    /// One snapshot serves the replay and the history. Ticks are often confirmed several at once, on a frame that is already
    /// long from a rollback, so a large one gets one slice for them all.
    fn slice_keyframe(&mut self, is_first: bool, output: &mut Output) {
        let Timeline { world, keyframe, confirmed, .. } = &mut self.timeline;
        let Some(keyframe) = keyframe.as_mut().filter(|keyframe| !keyframe.is_done()) else { return };
        let records = if is_first && keyframe.records_left() <= MOST_AT_ONCE { usize::MAX } else { SLICE_RECORDS };
        let slice = keyframe.next_slice(world, *confirmed, records).to_vec();
        output.record(|recorder| recorder.keyframe_slice(keyframe.tick(), &slice, is_first, keyframe.is_done()));
    }

    /// Takes back all that is not confirmed.
    pub(crate) fn rewind_to_confirmed(&mut self, output: &mut Output) {
        self.timeline.rewind_to_confirmed(&mut output.notices);
        self.history.truncate(self.timeline.confirmed);
        self.agreed = self.agreed.min(self.timeline.confirmed);
    }

    /// The last tick that is both agreed and confirmed.
    pub(crate) fn settled_tick(&self) -> Tick {
        self.agreed.min(self.timeline.confirmed)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.settled_tick() >= self.roster().last_tick
    }

    /// Runs a frame from another peer as the tick after the complete one, and says whether the state matches its.
    pub(crate) fn run_streamed(&mut self, frame: &Frame) -> Result<bool, RewindError> {
        self.timeline.rewind_to(self.timeline.complete)?;
        self.timeline.run(&frame.inputs, &frame.controls);
        // So that the comparison finds it hashed.
        hash_at(&mut self.timeline.world, frame.tick);
        Ok(frame.matches(&self.timeline.world))
    }

    /// Lets go of what settled ticks no longer need. Frames after `needed` are kept for a peer that is catching up.
    pub(crate) fn prune(&mut self, needed: Tick) {
        let settled = self.settled_tick();
        if let Some(keyframe) = self.timeline.keyframe.take_if(|it| it.is_done() && it.tick() <= settled) {
            self.history.add_keyframe(keyframe, needed);
        }
        self.timeline.keep_from(settled);
    }

    /// Ends the epoch at the complete tick, which is the vote's, and leaves the world at the start of `roster`'s.
    pub(crate) fn end_epoch(
        &mut self,
        vote: Vote,
        roster: Roster,
        level: Option<Arc<Content>>,
        commands_dropped: usize,
        output: &mut Output,
    ) -> Result<(), DriverError> {
        let tick = vote.tick;
        self.timeline.rewind_to(tick)?;
        self.timeline.cancel_after(roster.last_tick, &mut output.notices);
        self.agreed = tick;
        if !roster.is_provisional() {
            self.confirm_up_to(tick, output);
        }
        output.announce(&roster, tick, &vote.removed);
        if let Some(level) = level {
            let arrival = self
                .timeline
                .world
                .travel(level.clone())
                .map_err(|cause| DriverError::BadTransfer(cause.to_string()))?;
            output.record(|recorder| recorder.begin_segment(&arrival.world));
            self.history.change_level(&self.timeline.world, &arrival.world);
            self.timeline.replace(arrival.world, &mut output.notices);
            output.notices.push(Notice::LevelChanged {
                tick,
                level,
                left_behind: arrival.left_behind,
                commands_dropped,
            });
        }
        self.history.end_epoch(vote, roster, &self.timeline.world);
        Ok(())
    }
}
