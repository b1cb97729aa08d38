//! One epoch as a member plays it: turns going out and coming in, the session that runs them, and the hashes.
//!
//! Frames count from 0 at the epoch's first tick. Every datagram repeats the turns that its receiver has not
//! acknowledged, so a loss costs one frame.

use std::collections::{BTreeMap, VecDeque};

use tickwire_sim::{Control, Input, RewindError, Tick, World};

use super::DriverError;
use super::agreement::Agreement;
use super::roster::{Roster, Vote};
use super::scheduler::Scheduler;
use super::session::{Rollback, checksum};
use super::timeline::Timeline;
use super::turns::{self, MAX_LEAD, Turn};
use super::wire::{PeerId, Play};

/// Leads are kept in this many parts of a tick, and each new sample moves one by this fraction.
pub(crate) const LEAD_PARTS: i32 = 16;

#[derive(Default)]
struct Other {
    /// Its place in the roster.
    member: usize,
    width: usize,
    /// Its turns that the session has not had yet.
    waiting: VecDeque<Turn>,
    /// How many of its turns have come.
    received: usize,
    /// How many of ours it has.
    has: usize,
    /// How far our frame is ahead of its frame when that arrives, and the same as it sees us.
    our_lead: i32,
    their_lead: i32,
}

pub(crate) struct Epoch {
    start: Tick,
    scheduler: Scheduler,
    /// Our turns after the first `base`, kept until they are confirmed and every member has them.
    own: VecDeque<Turn>,
    base: usize,
    others: BTreeMap<PeerId, Other>,
    pub(crate) agreement: Agreement,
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
        let other = |(member, id): (usize, PeerId)| (id, Other { member, width: widths[member], ..Other::default() });
        let others: BTreeMap<PeerId, Other> = ids.filter(|entry| entry.1 != me).map(other).collect();
        Ok(Self {
            start: roster.start,
            scheduler: Scheduler::new(world, &widths, own_place, max_prediction)?,
            own: carried,
            base: 0,
            agreement: Agreement::new(roster.start, others.keys().copied()),
            others,
            vote: None,
        })
    }

    pub(crate) fn removes(&self, peer: PeerId) -> bool {
        self.vote.as_ref().is_some_and(|vote| vote.removed.contains_key(&peer))
    }

    /// The other members, but for those that our vote removes.
    pub(crate) fn companions(&self) -> Vec<PeerId> {
        self.others.keys().copied().filter(|&id| !self.removes(id)).collect()
    }

    /// Our turns for the ticks after one that is confirmed.
    pub(crate) fn into_turns_after(mut self, tick: Tick) -> VecDeque<Turn> {
        self.own.split_off((((tick - self.start) as usize).saturating_sub(self.base)).min(self.own.len()))
    }

    /// How many parts of a tick we run ahead of the slowest member.
    pub(crate) fn lead(&self) -> i32 {
        self.others.values().map(|other| (other.our_lead - other.their_lead) / 2).max().unwrap_or(0)
    }

    pub(crate) fn confirmed_tick(&self) -> Tick {
        self.start + self.scheduler.confirmed_frames()
    }

    pub(crate) fn outgoing(&self, to: PeerId) -> Option<Play> {
        let other = self.others.get(&to)?;
        Some(Play {
            frame: self.scheduler.frame() as u32,
            lead: other.our_lead.clamp(i16::MIN.into(), i16::MAX.into()) as i16,
            received: other.received as u32,
            after: other.has as u32,
            turns: turns::pack(self.own.iter().skip(other.has - self.base)),
            hashes: self.agreement.outgoing(to),
        })
    }

    /// Takes a member's turns and hashes. `None`, with nothing taken, if no honest member could have sent them.
    pub(crate) fn incoming(&mut self, from: PeerId, play: &Play) -> Option<()> {
        let (other, made) = (self.others.get_mut(&from)?, self.base + self.own.len());
        let (turns, after) = (turns::unpack(&play.turns, other.width)?, play.after as usize);
        if after > other.received || after + turns.len() > made + MAX_LEAD || play.received as usize > made {
            return None;
        }
        let known = other.received - after;
        other.received += turns.len().saturating_sub(known);
        other.waiting.extend(turns.into_iter().skip(known));
        other.has = other.has.max(play.received as usize);
        let lead = (self.scheduler.frame() as i64 - i64::from(play.frame)).clamp(-1000, 1000) as i32 * LEAD_PARTS;
        other.our_lead += (lead - other.our_lead) / (LEAD_PARTS / 2);
        other.their_lead = play.lead.into();
        self.agreement.incoming(from, &play.hashes);
        Some(())
    }

    /// Tries to run one frame, first making our turns up to `delay` frames ahead. Says whether it ran.
    pub(crate) fn advance(
        &mut self,
        (roster, timeline): (&Roster, &mut Timeline),
        delay: usize,
        mut next_turn: impl FnMut() -> Turn,
    ) -> Result<bool, DriverError> {
        let frame = self.scheduler.frame();
        while self.base + self.own.len() <= frame + delay {
            self.own.push_back(next_turn());
        }
        for other in self.others.values_mut() {
            while let Some(turn) = other.waiting.pop_front_if(|_| self.scheduler.wants(other.member)) {
                self.scheduler.give(other.member, &turn);
            }
        }
        self.scheduler.advance(&self.own[frame - self.base], &mut Seated { roster, timeline })?;
        let confirmed = (self.confirmed_tick().min(roster.last_tick).saturating_sub(self.start)) as usize;
        // Past the last tick nothing is confirmed, and nothing will be carried either.
        let settled = if self.confirmed_tick() > roster.last_tick { frame } else { confirmed };
        let needless = self.others.values().map(|other| other.has).fold(settled, usize::min).max(self.base);
        self.own.drain(..needless - self.base);
        self.base = needless;
        Ok(self.scheduler.frame() > frame)
    }
}

/// A timeline as ggrs sees it: with the members' turns end to end, in place of inputs by seat.
struct Seated<'a> {
    roster: &'a Roster,
    timeline: &'a mut Timeline,
}

impl Rollback for Seated<'_> {
    fn save(&mut self) -> (Tick, u128) {
        (self.timeline.position, checksum(self.timeline.hash))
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
        let (mut inputs, mut turns) = ([Input::default(); tickwire_sim::limits::SEATS], turns.iter());
        for member in &self.roster.members {
            member.seats.iter().zip(&mut turns).for_each(|(&(seat, _), &input)| inputs[usize::from(seat)] = input);
            controls.extend(turns.next().and_then(turns::trigger_in).map(|name| Control::Trigger { name }));
        }
        self.timeline.run(&inputs, &controls);
    }
}
