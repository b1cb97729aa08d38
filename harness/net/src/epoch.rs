//! One epoch as a member plays it: turns going out and coming in, the session that runs them, and the hashes.
//!
//! Frames count from 0 at the epoch's first tick. Every datagram repeats the turns that its receiver has not
//! acknowledged, so a loss costs one frame.

use std::collections::{BTreeMap, VecDeque};

use tickwire_sim::{Control, Input, RewindError, Tick, World};

use crate::DriverError;
use crate::ggrs_bridge::GgrsBridge;
use crate::hash_exchange::HashExchange;
use crate::roster::{Roster, Vote};
use crate::session::Rollback;
use crate::timeline::Timeline;
use crate::turns::{self, MAX_LEAD, Turn};
use crate::wire::{InputBatch, PeerId};

/// Frame advantages are kept in this many parts of a tick, and each new sample moves one by this fraction.
pub(crate) const ADVANTAGE_PARTS: i32 = 16;

#[derive(Default)]
struct RemoteMember {
    /// Its place in the roster.
    index: usize,
    /// How many inputs each of its turns has.
    width: usize,
    /// Its turns that the session has not had yet.
    waiting: VecDeque<Turn>,
    /// How many of its turns have come.
    received: usize,
    /// How many of ours it has.
    acked: usize,
    /// How far our frame is ahead of its frame when that arrives, and the same as it sees us.
    local_advantage: i32,
    remote_advantage: i32,
}

pub(crate) struct Epoch {
    start: Tick,
    ggrs: GgrsBridge,
    /// Our turns after the first `base`, kept until they are complete and every member has them.
    own: VecDeque<Turn>,
    base: usize,
    remotes: BTreeMap<PeerId, RemoteMember>,
    pub(crate) hashes: HashExchange,
    /// Our vote. Once there is one, the session runs no more.
    pub(crate) vote: Option<Vote>,
}

impl Epoch {
    /// `carried` are our turns that the last epoch did not reach. They come first here, so each runs exactly once.
    pub(crate) fn new(
        roster: &Roster,
        me: PeerId,
        world: &World,
        max_prediction: usize,
        carried: VecDeque<Turn>,
    ) -> Result<Self, DriverError> {
        let widths: Vec<usize> = roster.members.iter().map(|member| member.seats.len() + 1).collect();
        let ids = roster.members.iter().map(|member| member.id).enumerate();
        let own_place = ids.clone().find(|entry| entry.1 == me).ok_or(DriverError::NotPlaying)?.0;
        let remote = |(member, id): (usize, PeerId)| {
            (id, RemoteMember { index: member, width: widths[member], ..RemoteMember::default() })
        };
        let mut remotes = BTreeMap::new();
        remotes.extend(ids.filter(|entry| entry.1 != me).map(remote));
        Ok(Self {
            start: roster.start,
            ggrs: GgrsBridge::new(world, &widths, own_place, max_prediction)?,
            own: carried,
            base: 0,
            hashes: HashExchange::new(roster.start, remotes.keys().copied()),
            remotes,
            vote: None,
        })
    }

    pub(crate) fn removes(&self, peer: PeerId) -> bool {
        self.vote.as_ref().is_some_and(|vote| vote.removed.contains_key(&peer))
    }

    /// The other members, but for those that our vote removes.
    pub(crate) fn remaining_peers(&self) -> Vec<PeerId> {
        self.remotes.keys().copied().filter(|&id| !self.removes(id)).collect()
    }

    /// Our turns for the ticks after one that is complete.
    pub(crate) fn into_turns_after(mut self, tick: Tick) -> VecDeque<Turn> {
        self.own.split_off((((tick - self.start) as usize).saturating_sub(self.base)).min(self.own.len()))
    }

    /// How many parts of a tick we run ahead of the slowest member.
    pub(crate) fn frame_advantage(&self) -> i32 {
        self.remotes.values().map(|remote| (remote.local_advantage - remote.remote_advantage) / 2).max().unwrap_or(0)
    }

    pub(crate) fn complete_tick(&self) -> Tick {
        self.start + self.ggrs.confirmed_frames()
    }

    pub(crate) fn inputs_for(&self, to: PeerId) -> Option<InputBatch> {
        let remote = self.remotes.get(&to)?;
        Some(InputBatch {
            frame: self.ggrs.frame() as u32,
            frame_advantage: remote.local_advantage.clamp(i16::MIN.into(), i16::MAX.into()) as i16,
            ack: remote.received as u32,
            offset: remote.acked as u32,
            turns: turns::pack(self.own.iter().skip(remote.acked - self.base)),
            hashes: self.hashes.batch_for(to),
        })
    }

    /// Takes a member's turns and hashes. `None`, with nothing taken, if no honest member could have sent them.
    pub(crate) fn receive_inputs(&mut self, from: PeerId, batch: &InputBatch) -> Option<()> {
        let remote = self.remotes.get_mut(&from)?;
        let made = self.base + self.own.len();
        let turns = turns::unpack(&batch.turns, remote.width)?;
        let offset = batch.offset as usize;
        if offset > remote.received || offset + turns.len() > made + MAX_LEAD || batch.ack as usize > made {
            return None;
        }
        let known = remote.received - offset;
        remote.received += turns.len().saturating_sub(known);
        remote.waiting.extend(turns.into_iter().skip(known));
        remote.acked = remote.acked.max(batch.ack as usize);
        let advantage = (self.ggrs.frame() as i64 - i64::from(batch.frame)).clamp(-1000, 1000) as i32 * ADVANTAGE_PARTS;
        remote.local_advantage += (advantage - remote.local_advantage) / (ADVANTAGE_PARTS / 2);
        remote.remote_advantage = batch.frame_advantage.into();
        self.hashes.receive(from, &batch.hashes);
        Some(())
    }

    /// Tries to run one frame, first making our turns up to `delay` frames ahead. Says whether it ran.
    pub(crate) fn advance(
        &mut self,
        roster: &Roster,
        timeline: &mut Timeline,
        delay: usize,
        next_turn: &mut dyn FnMut(Tick) -> Turn,
    ) -> Result<bool, DriverError> {
        let frame = self.ggrs.frame();
        while self.base + self.own.len() <= frame + delay {
            self.own.push_back(next_turn(self.start + (self.base + self.own.len()) as Tick + 1));
        }
        for remote in self.remotes.values_mut() {
            while let Some(turn) = remote.waiting.pop_front_if(|_| self.ggrs.wants_turn(remote.index)) {
                self.ggrs.add_remote_turn(remote.index, &turn);
            }
        }
        self.ggrs.advance(&self.own[frame - self.base], &mut RollbackTimeline { roster, timeline })?;
        let complete = (self.complete_tick().min(roster.last_tick).saturating_sub(self.start)) as usize;
        // Past the last tick nothing is complete, and nothing will be carried either.
        let settled = if self.complete_tick() > roster.last_tick { frame } else { complete };
        let droppable = self.remotes.values().map(|remote| remote.acked).fold(settled, usize::min).max(self.base);
        self.own.drain(..droppable - self.base);
        self.base = droppable;
        Ok(self.ggrs.frame() > frame)
    }
}

/// A timeline as ggrs sees it: with the members' turns end to end, in place of inputs by seat.
struct RollbackTimeline<'a> {
    roster: &'a Roster,
    timeline: &'a mut Timeline,
}

impl Rollback for RollbackTimeline<'_> {
    fn save(&mut self) -> (Tick, Option<u128>) {
        (self.timeline.position, None)
    }

    fn load(&mut self, tick: Tick) -> Result<(), RewindError> {
        let undone = self.timeline.world.tick().saturating_sub(tick);
        self.timeline.rollbacks += u64::from(undone > 0);
        self.timeline.ticks_rerun += undone;
        self.timeline.rewind_to(tick)
    }

    fn advance(&mut self, turns: &[Input]) {
        // Past the last tick ggrs runs on without the world, which is how the last inputs get confirmed.
        if self.timeline.position >= self.roster.last_tick {
            self.timeline.position += 1;
            return;
        }
        let is_first = self.timeline.position == self.roster.start;
        let mut controls = if is_first { self.roster.controls.clone() } else { Vec::new() };
        let mut inputs = [Input::default(); tickwire_sim::limits::SEATS];
        let mut turns = turns.iter();
        for member in &self.roster.members {
            for (seat, &input) in member.seats.iter().zip(&mut turns) {
                inputs[usize::from(seat.number)] = input;
            }
            controls.extend(turns.next().and_then(turns::trigger_in).map(|name| Control::Trigger { name }));
        }
        self.timeline.run(&inputs, &controls);
    }
}
