//! A peer's copy of the match, and what it puts out as ticks become final: notices and the replay.

use std::io::{self, Write};
use std::sync::Arc;

use tickwire_replay::{Frame, Recorder};
use tickwire_sim::{Content, Digest, RewindError, Tick, World};

use crate::history::History;
use crate::roster::{Roster, Vote};
use crate::timeline::{PlantedFault, Timeline};
use crate::{DriverError, Notice};

pub(crate) type Sink = Box<dyn Write + Send + Sync>;

#[derive(Default)]
pub(crate) struct Output {
    pub(crate) notices: Vec<Notice>,
    pub(crate) recorder: Option<Recorder<Sink>>,
}

impl Output {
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

    /// Makes the ticks up to one final, telling `on_hash` the hash of each.
    pub(crate) fn confirm_up_to(&mut self, up_to: Tick, output: &mut Output, on_hash: &mut dyn FnMut(Digest)) {
        while let Some(confirmed) = self.timeline.confirm_next(up_to, &mut output.notices) {
            let frame = &confirmed.frame;
            output.record(|recorder| {
                recorder.record(frame)?;
                if recorder.wants_keyframe() {
                    recorder.keyframe(&self.timeline.world_at(frame.tick).map_err(io::Error::other)?)?;
                }
                Ok(())
            });
            on_hash(frame.hash().unwrap_or_default());
            self.history.push(confirmed);
        }
    }

    /// Runs a frame from another peer as the tick after the confirmed one, and says whether the state matches its.
    pub(crate) fn run_streamed(&mut self, frame: &Frame) -> Result<bool, RewindError> {
        self.timeline.rewind_to(self.timeline.confirmed)?;
        self.timeline.run(&frame.inputs, &frame.controls);
        Ok(frame.matches(&self.timeline.world))
    }

    /// Lets go of what agreed ticks no longer need. Frames after `needed` are kept for a peer that is catching up.
    pub(crate) fn prune(&mut self, needed: Tick) -> Result<(), RewindError> {
        if self.history.wants_keyframe(self.agreed) {
            self.history.add_keyframe(&self.timeline.world_at(self.agreed)?, needed);
        }
        self.timeline.keep_from(self.agreed);
        Ok(())
    }

    /// Ends the epoch at the confirmed tick, which is the vote's, and leaves the world at the next one's start.
    pub(crate) fn end_epoch(
        &mut self,
        vote: Vote,
        level: Option<Arc<Content>>,
        commands_dropped: usize,
        output: &mut Output,
    ) -> Result<(), DriverError> {
        let before = self.roster().clone();
        let tick = vote.tick;
        let roster = before.after(&vote);
        self.timeline.rewind_to(tick)?;
        self.timeline.cancel_after(roster.last_tick, &mut output.notices);
        self.agreed = tick;
        for member in &before.members {
            if let Some(&why) = vote.removed.get(&member.id) {
                output.notices.push(Notice::PeerLeft { players: member.players(), tick, why });
            }
        }
        let newcomers = roster.members.iter().filter(|member| before.member(member.id).is_none());
        output.notices.extend(newcomers.map(|member| Notice::PeerJoined { players: member.players(), tick }));
        if let Some(level) = level {
            let arrival =
                self.timeline.world.travel(level).map_err(|cause| DriverError::BadTransfer(cause.to_string()))?;
            output.record(|recorder| recorder.begin_segment(&arrival.world));
            self.history.change_level(&self.timeline.world, &arrival.world);
            self.timeline.replace(arrival.world, &mut output.notices);
            output.notices.push(Notice::LevelChanged { tick, left_behind: arrival.left_behind, commands_dropped });
        }
        self.history.end_epoch(vote, roster, &self.timeline.world);
        Ok(())
    }
}
