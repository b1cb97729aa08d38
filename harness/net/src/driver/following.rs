//! A follower knocks, shakes hands, takes the level and a snapshot, and then runs the ticks that it is fed.
//!
//! If its feeder leaves, it knocks on every member that it knows of and goes on from the tick that it has reached.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use tickwire_replay::{Difference, Frame};
use tickwire_sim::{Tick, World};

use super::{Driver, Role};
use crate::replica::Replica;
use crate::roster::Vote;
use crate::wire::{Arrival, Denial, Message, PeerId, Position, Request, Welcome, decoded};
use crate::{Desync, DriverError, JoinRefusal, Notice, Transport};

const KNOCK_EVERY: Duration = Duration::from_millis(100);
/// The most ticks that are run in one call when catching up.
const SPRINT: usize = 240;

enum Entry {
    Frame(Frame),
    Ended(Vote),
}

pub(super) struct Follower {
    /// When it began to knock, and when it next will.
    began: Duration,
    next_knock: Duration,
    /// Whether the state that it has, if any, is worth going on from.
    is_sound: bool,
    feeder: Option<PeerId>,
    /// A welcome that waits for its level.
    welcome: Option<Box<Welcome>>,
    /// Where `inbox` ends, once it has a world.
    received: Option<Position>,
    inbox: VecDeque<Entry>,
}

impl Follower {
    pub(super) fn new(now: Duration, is_sound: bool) -> Self {
        Self {
            began: now,
            next_knock: now,
            is_sound,
            feeder: None,
            welcome: None,
            received: None,
            inbox: VecDeque::new(),
        }
    }

    pub(super) fn is_welcomed(&self) -> bool {
        self.received.is_some()
    }

    pub(super) fn position(&self) -> Option<Position> {
        self.received
    }

    /// Takes what follows on from what it has, from whichever peer sends it first.
    fn queue(&mut self, of: u64, entry: Entry) -> bool {
        let Some(at) = self.received.as_mut().filter(|at| at.epoch == of) else { return false };
        match &entry {
            Entry::Frame(frame) if frame.tick.checked_sub(1) == Some(at.tick) => at.tick = frame.tick,
            Entry::Ended(vote) if vote.tick == at.tick => at.epoch = vote.next_epoch(of),
            _ => return false,
        }
        self.inbox.push_back(entry);
        true
    }
}

impl<T: Transport> Driver<T> {
    pub(super) fn take_as_follower(&mut self, arrival: Arrival<T::Address>) -> Result<(), DriverError> {
        let Role::Follower(follower) = &mut self.role else { return Ok(()) };
        match arrival {
            Arrival::Opened(peer, address) if follower.feeder.is_none() => {
                follower.feeder = Some(peer);
                let timeline = self.replica.as_ref().map(|replica| &replica.timeline).filter(|_| follower.is_sound);
                let request = Request {
                    versions: self.rules.versions().clone(),
                    players: self.settings.players.clone(),
                    level: self.settings.level.as_ref().filter(|_| self.replica.is_none()).map(|level| level.hash()),
                    has: timeline.map(|timeline| (timeline.confirmed, timeline.hash)),
                };
                self.post.link(peer, Some(address)).side.send(&Message::Request(request));
            }
            // One of many old addresses may well be another match's by now.
            Arrival::Shut(refusal) if follower.feeder.is_none() && self.doors.len() == 1 => return Err(refusal.into()),
            Arrival::Message(from, Message::Denial(denial)) if follower.feeder == Some(from) => {
                return Err(self.refusal(denial).into());
            }
            Arrival::Message(from, Message::Welcome(welcome))
                if follower.feeder == Some(from) && !follower.is_welcomed() =>
            {
                self.book = decoded(welcome.addresses.iter().map(|(id, address)| (*id, address))).collect();
                follower.welcome = Some(welcome);
            }
            Arrival::Message(_, Message::Frames(of, bytes)) => match Frame::unpack(&bytes) {
                Ok(frames) => frames.into_iter().for_each(|frame| _ = follower.queue(of, Entry::Frame(frame))),
                Err(_) => self.post.stats.dropped.malformed += 1,
            },
            Arrival::Message(from, Message::Ended(of, vote)) => {
                // Whoever first tells us of an epoch is in it, which our feeder may not be.
                follower.feeder = follower.queue(of, Entry::Ended(vote)).then_some(from).or(follower.feeder);
            }
            Arrival::Departed(peer, _) => self.post.retire(peer),
            _ => {}
        }
        Ok(())
    }

    fn refusal(&self, denial: Denial) -> JoinRefusal {
        match denial {
            Denial::Version(theirs) => {
                self.rules.versions().accept_peer(&theirs).err().map_or(JoinRefusal::Over, Into::into)
            }
            Denial::Level(theirs) => {
                let ours = self.settings.level.as_ref().map_or(&[][..], |level| level.as_bytes());
                JoinRefusal::Level { differences: Difference::of_levels(&theirs, ours) }
            }
            Denial::Full => JoinRefusal::Full,
            Denial::AlreadyPlaying(player) => JoinRefusal::AlreadyPlaying(player),
            Denial::Over => JoinRefusal::Over,
        }
    }

    pub(super) fn follow(&mut self) -> Result<(), DriverError> {
        let (Role::Follower(follower), now) = (&mut self.role, self.post.now) else { return Ok(()) };
        let Some(feeder) = follower.feeder else {
            if now - follower.began > self.settings.timeout {
                return Err(DriverError::NoAnswer(self.settings.timeout));
            } else if now >= follower.next_knock {
                follower.next_knock = now + KNOCK_EVERY;
                self.doors.iter().for_each(|door| self.post.knock(door));
            }
            return Ok(());
        };
        if let Some(welcome) = follower.welcome.take() {
            self.arrive(feeder, welcome)?;
        }
        let has_more = self.run_inbox(feeder)?;
        let is_over = self.replica.as_ref().is_some_and(|replica| replica.agreed >= replica.roster().last_tick);
        let is_done = is_over && self.queues.is_empty();
        if matches!(self.role, Role::Follower(_))
            && !has_more
            && !is_done
            && self.post.silence(feeder) > self.settings.timeout
        {
            self.rejoin();
        }
        Ok(())
    }

    fn arrive(&mut self, feeder: PeerId, welcome: Box<Welcome>) -> Result<(), DriverError> {
        let bad = |cause: &dyn ToString| DriverError::BadTransfer(cause.to_string());
        let (level, (tick, hash)) = (self.level(welcome.roster.level), welcome.agreed);
        let world = match (&welcome.snapshot, level, self.world()) {
            (Some(snapshot), Some(level), _) => World::restore(level, snapshot).map_err(|cause| bad(&cause))?,
            (Some(_), None, _) => {
                self.ask_for_level(feeder, welcome.roster.level);
                if let Role::Follower(follower) = &mut self.role {
                    follower.welcome = Some(welcome);
                }
                return Ok(());
            }
            (None, _, world) => world.cloned().ok_or_else(|| bad(&"it has no snapshot"))?,
        };
        if (world.tick(), world.hash()) != (tick, hash) {
            let found = world.hash();
            return Err(bad(&format!(
                "the snapshot's hash is {found:.16}, and the peers agreed on {hash:.16} for tick {tick}"
            )));
        } else if !welcome.roster.is_sound() || welcome.roster.start > tick {
            return Err(bad(&"its seats make no sense"));
        }
        let Welcome { roster, snapshot, .. } = *welcome;
        if let Role::Follower(follower) = &mut self.role {
            follower.received = Some(Position { epoch: roster.epoch, tick });
        }
        let mut replica = Replica::new(world, roster, self.fault.clone());
        if let Some(old) = self.replica.take() {
            (replica.timeline.rollbacks, replica.timeline.ticks_rerun) =
                (old.timeline.rollbacks, old.timeline.ticks_rerun);
        }
        self.replica = Some(replica);
        if snapshot.is_some() {
            self.begin_afresh(tick);
        }
        Ok(())
    }

    /// A replay cannot skip ticks, so one that was being recorded ends where it was.
    fn begin_afresh(&mut self, tick: Tick) {
        self.desync = None;
        let skipped = || io::Error::other("this peer took another's state, so its replay ends where it left");
        let ended = self.outlet.recorder.take().map(|recorder| recorder.finish().err().unwrap_or_else(skipped));
        let failures = ended.into_iter().chain(self.start_recording().err());
        self.outlet.notices.extend(failures.map(Notice::RecordingStopped).chain([Notice::Arrived { tick }]));
    }

    /// Runs what has been fed: a spectator at the tick rate unless it is well behind, and a joiner as fast as it can.
    /// Says whether there is more that could run without the feeder.
    fn run_inbox(&mut self, feeder: PeerId) -> Result<bool, DriverError> {
        let (now, period) = (self.post.now, self.period());
        for _ in 0..SPRINT {
            let (Role::Follower(follower), Some(replica)) = (&mut self.role, &mut self.replica) else {
                return Ok(false);
            };
            let is_hurried =
                !self.queues.is_empty() || period * follower.inbox.len() as u32 > Duration::from_millis(400);
            let is_due = self.pace.wait(now, period).is_zero();
            match follower.inbox.pop_front_if(|entry| is_due || is_hurried || matches!(entry, Entry::Ended(_))) {
                None => {
                    self.pace.stalled(now, period);
                    return Ok(!follower.inbox.is_empty());
                }
                Some(Entry::Frame(frame)) if replica.run_fed(&frame)? => {
                    replica.publish(frame.tick, &mut self.outlet, drop);
                    replica.agreed = frame.tick;
                    is_due.then(|| self.pace.ran(now, period, 0));
                }
                Some(Entry::Frame(frame)) => {
                    let desync = Desync { tick: frame.tick, odd_peers: Vec::new(), is_local: true };
                    self.outlet.notices.push(Notice::Desync(self.desync.insert(desync).clone()));
                    if self.settings.rejoin_after_desync {
                        self.rejoin()
                    } else {
                        self.leave()
                    }
                    return Ok(false);
                }
                Some(Entry::Ended(vote)) if self.holds_level(&vote) => self.end_epoch(vote)?,
                Some(Entry::Ended(vote)) => {
                    vote.level.into_iter().for_each(|hash| self.ask_for_level(feeder, hash));
                    if let Role::Follower(follower) = &mut self.role {
                        follower.inbox.push_front(Entry::Ended(vote));
                    }
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
