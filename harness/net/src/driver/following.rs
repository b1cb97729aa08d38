//! A follower probes for a member, shakes hands, takes the level and a snapshot, and then runs the ticks that this
//! member, its upstream, streams to it.
//!
//! If its upstream leaves, it probes every member that it knows of and goes on from the tick that it has reached.

use std::collections::VecDeque;
use std::io;
use std::time::Duration;

use tickwire_replay::{Difference, Frame};
use tickwire_sim::{Tick, World};

use super::{Driver, Role};
use crate::replica::Replica;
use crate::roster::Vote;
use crate::wire::{
    Checkpoint, EpochVote, Incoming, JoinAccept, JoinReject, JoinRequest, Message, PeerId, Position, decode_address,
};
use crate::{Desync, DriverError, JoinRefusal, Notice, Transport};

const PROBE_INTERVAL: Duration = Duration::from_millis(100);
/// The most ticks that are run in one call when catching up.
const MAX_CATCH_UP_TICKS: usize = 240;
/// A spectator that is further behind than this catches up at once.
const MAX_SPECTATOR_LAG: Duration = Duration::from_millis(400);

enum Streamed {
    Frame(Frame),
    EpochEnded(Vote),
}

pub(super) struct Follower {
    probing_since: Duration,
    next_probe: Duration,
    /// Whether the state that it has, if any, is worth going on from.
    can_resume: bool,
    upstream: Option<PeerId>,
    /// An acceptance that waits for its level.
    accepted: Option<Box<JoinAccept>>,
    /// Where `inbox` ends, once it has a world.
    received: Option<Position>,
    inbox: VecDeque<Streamed>,
}

impl Follower {
    pub(super) fn new(now: Duration, can_resume: bool) -> Self {
        Self {
            probing_since: now,
            next_probe: now,
            can_resume,
            upstream: None,
            accepted: None,
            received: None,
            inbox: VecDeque::new(),
        }
    }

    /// Whether it has the match's state, and so can take what is streamed.
    pub(super) fn is_synced(&self) -> bool {
        self.received.is_some()
    }

    pub(super) fn position(&self) -> Option<Position> {
        self.received
    }

    /// Takes what follows on from what it has, from whichever peer sends it first. Says whether this did.
    fn enqueue(&mut self, epoch: u64, streamed: Streamed) -> bool {
        let Some(at) = self.received.as_mut().filter(|at| at.epoch == epoch) else { return false };
        match &streamed {
            Streamed::Frame(frame) if frame.tick.checked_sub(1) == Some(at.tick) => at.tick = frame.tick,
            Streamed::EpochEnded(vote) if vote.tick == at.tick => at.epoch = vote.next_epoch(epoch),
            _ => return false,
        }
        self.inbox.push_back(streamed);
        true
    }
}

impl<T: Transport> Driver<T> {
    pub(super) fn handle_as_follower(&mut self, incoming: Incoming<T::Address>) -> Result<(), DriverError> {
        let Role::Follower { follower, replica } = &mut self.role else { return Ok(()) };
        match incoming {
            Incoming::ProbeAnswered(peer, address) if follower.upstream.is_none() => {
                follower.upstream = Some(peer);
                let timeline = replica.as_ref().map(|replica| &replica.timeline).filter(|_| follower.can_resume);
                let request = JoinRequest {
                    versions: self.rules.versions().clone(),
                    players: self.settings.players.clone(),
                    level: self.settings.level.as_ref().filter(|_| replica.is_none()).map(|level| level.hash()),
                    resume_from: timeline.map(|timeline| Checkpoint { tick: timeline.confirmed, hash: timeline.hash }),
                };
                self.connections.link(peer, Some(address)).reliable.send(&Message::JoinRequest(request));
            }
            // One of many old addresses may well be another match's by now.
            Incoming::ProbeRejected(refusal) if follower.upstream.is_none() && self.rejoin_addresses.len() == 1 => {
                return Err(refusal.into());
            }
            Incoming::Message(from, Message::JoinReject(reject)) if follower.upstream == Some(from) => {
                return Err(self.refusal(reject).into());
            }
            Incoming::Message(from, Message::JoinAccept(accept))
                if follower.upstream == Some(from) && !follower.is_synced() =>
            {
                self.peer_addresses.clear();
                for other in &accept.addresses {
                    if let Some(address) = decode_address(&other.address) {
                        self.peer_addresses.insert(other.peer, address);
                    }
                }
                follower.accepted = Some(accept);
            }
            Incoming::Message(_, Message::Frames { epoch, packed }) => match Frame::unpack(&packed) {
                Ok(frames) => {
                    for frame in frames {
                        follower.enqueue(epoch, Streamed::Frame(frame));
                    }
                }
                Err(_) => self.connections.stats.dropped.malformed += 1,
            },
            Incoming::Message(from, Message::EpochEnded(EpochVote { epoch, vote })) => {
                // Whoever first tells us of an epoch is in it, which our upstream may not be.
                let is_news = follower.enqueue(epoch, Streamed::EpochEnded(vote));
                if is_news {
                    follower.upstream = Some(from);
                }
            }
            Incoming::Disconnected(peer, _) => self.connections.close(peer),
            _ => {}
        }
        Ok(())
    }

    fn refusal(&self, reject: JoinReject) -> JoinRefusal {
        match reject {
            JoinReject::Version(theirs) => {
                self.rules.versions().accept_peer(&theirs).err().map_or(JoinRefusal::Over, Into::into)
            }
            JoinReject::Level(theirs) => {
                let ours = self.settings.level.as_ref().map_or(&[][..], |level| level.as_bytes());
                JoinRefusal::Level { differences: Difference::of_levels(&theirs, ours) }
            }
            JoinReject::Full => JoinRefusal::Full,
            JoinReject::AlreadyPlaying(player) => JoinRefusal::AlreadyPlaying(player),
            JoinReject::Over => JoinRefusal::Over,
        }
    }

    pub(super) fn follow(&mut self) -> Result<(), DriverError> {
        let Role::Follower { follower, .. } = &mut self.role else { return Ok(()) };
        let now = self.connections.now;
        let Some(upstream) = follower.upstream else {
            if now - follower.probing_since > self.settings.timeout {
                return Err(DriverError::NoAnswer(self.settings.timeout));
            } else if now >= follower.next_probe {
                follower.next_probe = now + PROBE_INTERVAL;
                for address in &self.rejoin_addresses {
                    self.connections.send_probe(address);
                }
            }
            return Ok(());
        };
        if let Some(accept) = follower.accepted.take() {
            self.take_initial_state(upstream, accept)?;
        }
        let has_more = self.run_inbox(upstream)?;
        let Role::Follower { replica, .. } = &self.role else { return Ok(()) };
        let is_over = replica.as_ref().is_some_and(|replica| replica.agreed >= replica.roster().last_tick);
        let is_done = is_over && self.input_queues.is_empty();
        if !has_more && !is_done && self.connections.silent_for(upstream) > self.settings.timeout {
            self.rejoin();
        }
        Ok(())
    }

    fn take_initial_state(&mut self, upstream: PeerId, accept: Box<JoinAccept>) -> Result<(), DriverError> {
        let bad = |cause: &dyn ToString| DriverError::BadTransfer(cause.to_string());
        let world = match (&accept.snapshot, self.find_level(accept.roster.level)) {
            (Some(snapshot), Some(level)) => World::restore(level, snapshot).map_err(|cause| bad(&cause))?,
            (Some(_), None) => {
                self.request_level(upstream, accept.roster.level);
                if let Role::Follower { follower, .. } = &mut self.role {
                    follower.accepted = Some(accept);
                }
                return Ok(());
            }
            (None, _) => self.world().cloned().ok_or_else(|| bad(&"it has no snapshot"))?,
        };
        let JoinAccept { roster, snapshot, agreed, .. } = *accept;
        let Checkpoint { tick, hash } = agreed;
        if Checkpoint::of(&world) != agreed {
            let found = world.hash();
            return Err(bad(&format!(
                "the snapshot's hash is {found:.16}, and the peers agreed on {hash:.16} for tick {tick}"
            )));
        } else if !roster.is_valid() || roster.start > tick {
            return Err(bad(&"its seats make no sense"));
        }
        let Role::Follower { follower, replica } = &mut self.role else { return Ok(()) };
        follower.received = Some(Position { epoch: roster.epoch, tick });
        let mut new = Replica::new(world, roster, self.fault.clone());
        if let Some(old) = replica {
            new.timeline.rollbacks = old.timeline.rollbacks;
            new.timeline.ticks_rerun = old.timeline.ticks_rerun;
        }
        *replica = Some(Box::new(new));
        if snapshot.is_some() {
            self.restart_output(tick);
        }
        Ok(())
    }

    /// A replay cannot skip ticks, so one that was being recorded ends where it was.
    fn restart_output(&mut self, tick: Tick) {
        self.desync = None;
        if let Some(recorder) = self.output.recorder.take() {
            let skipped = || io::Error::other("this peer took another's state, so its replay ends where it left");
            self.output.notices.push(Notice::RecordingStopped(recorder.finish().err().unwrap_or_else(skipped)));
        }
        if let Err(cause) = self.start_recording() {
            self.output.notices.push(Notice::RecordingStopped(cause));
        }
        self.output.notices.push(Notice::Arrived { tick });
    }

    /// Runs what has been streamed: a spectator at the tick rate unless it is well behind, and a joiner as fast as it
    /// can. Says whether there is more that could run without the upstream.
    fn run_inbox(&mut self, upstream: PeerId) -> Result<bool, DriverError> {
        let now = self.connections.now;
        let period = self.tick_period();
        for _ in 0..MAX_CATCH_UP_TICKS {
            let Role::Follower { follower, replica: Some(replica) } = &mut self.role else { return Ok(false) };
            let is_catching_up =
                !self.input_queues.is_empty() || period * follower.inbox.len() as u32 > MAX_SPECTATOR_LAG;
            let is_due = self.pacer.wait(now, period).is_zero();
            let is_ready = |next: &mut Streamed| is_due || is_catching_up || matches!(next, Streamed::EpochEnded(_));
            match follower.inbox.pop_front_if(is_ready) {
                None => {
                    self.pacer.stalled(now, period);
                    return Ok(!follower.inbox.is_empty());
                }
                Some(Streamed::Frame(frame)) if replica.run_streamed(&frame)? => {
                    replica.confirm_up_to(frame.tick, &mut self.output, &mut drop);
                    replica.agreed = frame.tick;
                    if is_due {
                        self.pacer.ran(now, period, 0);
                    }
                }
                Some(Streamed::Frame(frame)) => {
                    let desync = Desync { tick: frame.tick, odd_peers: Vec::new(), is_local: true };
                    self.output.notices.push(Notice::Desync(self.desync.insert(desync).clone()));
                    if self.settings.rejoin_after_desync {
                        self.rejoin();
                    } else {
                        self.leave();
                    }
                    return Ok(false);
                }
                Some(Streamed::EpochEnded(vote)) if self.holds_level(&vote) => self.end_epoch(vote)?,
                Some(Streamed::EpochEnded(vote)) => {
                    if let Some(hash) = vote.level {
                        self.request_level(upstream, hash);
                    }
                    if let Role::Follower { follower, .. } = &mut self.role {
                        follower.inbox.push_front(Streamed::EpochEnded(vote));
                    }
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
