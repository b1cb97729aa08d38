//! A follower runs the ticks that one member, its upstream, streams to it.
//!
//! If its upstream goes, it probes every member that it knows of and goes on from the tick that it has confirmed.

use std::time::Duration;

use tickwire_replay::Frame;

use super::seeking::Follower;
use super::silence::GRACE;
use super::{Core, Role};
use crate::roster::Vote;
use crate::wire::{EpochVote, Frames, Goodbye, Incoming, Message, PeerId};
use crate::{Departure, Desync, DriverError, Notice};

/// The most ticks that are run in one call when catching up.
const MAX_CATCH_UP_TICKS: usize = 240;
/// A spectator that is further behind than this catches up at once.
const MAX_SPECTATOR_LAG: Duration = Duration::from_millis(400);

pub(super) enum Streamed {
    Frame(Frame),
    EpochEnded(Vote),
}

impl Follower {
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

impl Core {
    pub(super) fn handle_as_follower(&mut self, incoming: Incoming) -> Result<(), DriverError> {
        let Role::Follower { follower, replica } = &mut self.role else { return Ok(()) };
        match incoming {
            Incoming::ProbeAnswered(answer) => return self.handle_answer_as_follower(answer),
            // An address that a peer once had may well be another match's by now.
            Incoming::ProbeRejected(refusal) if follower.upstream.is_none() && replica.is_none() => {
                return Err(refusal.into());
            }
            Incoming::Message(from, Message::JoinReject(reject)) if follower.upstream == Some(from) => {
                return self.handle_reject(reject);
            }
            Incoming::Message(from, Message::JoinAccept(accept))
                if follower.upstream == Some(from) && !follower.is_synced() =>
            {
                self.peer_addresses.clear();
                self.peer_addresses.extend(accept.addresses.iter().map(|other| (other.peer, other.address.clone())));
                follower.accepted = Some(accept);
            }
            Incoming::Message(_, Message::Frames(Frames { epoch, packed, confirmed })) => {
                match Frame::unpack(&packed) {
                    Ok(frames) => {
                        for frame in frames {
                            let tick = frame.tick;
                            if follower.enqueue(epoch, Streamed::Frame(frame)) {
                                follower.confirmed = follower.confirmed.max(confirmed.min(tick));
                            }
                        }
                    }
                    Err(_) => self.connections.stats.dropped.malformed += 1,
                }
            }
            Incoming::Message(from, Message::EpochEnded(EpochVote { epoch, vote })) => {
                // Whoever first tells us of an epoch is in it, which our upstream may not be.
                let is_news = follower.enqueue(epoch, Streamed::EpochEnded(vote));
                if is_news {
                    follower.upstream = Some(from);
                }
            }
            Incoming::Goodbye(_, Goodbye::Blocked) => return Err(DriverError::Blocked),
            Incoming::Goodbye(_, Goodbye::Parted(Departure::Kicked)) => return Err(DriverError::Kicked),
            Incoming::Goodbye(peer, goodbye) => self.connections.close(peer, goodbye),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn follow(&mut self) -> Result<(), DriverError> {
        let Role::Follower { follower, .. } = &mut self.role else { return Ok(()) };
        let Some(upstream) = follower.upstream else { return self.probe_for_upstream() };
        if let Some(accept) = follower.accepted.take() {
            self.take_initial_state(upstream, accept)?;
            // The game gets to see a new world, and to record from it, before any tick runs there.
            if matches!(&self.role, Role::Follower { follower, .. } if follower.is_synced()) {
                return Ok(());
            }
        }
        let has_more = self.run_inbox(upstream)?;
        let Role::Follower { follower, replica } = &self.role else { return Ok(()) };
        let is_done = follower.is_synced() && replica.as_ref().is_some_and(|it| it.is_over()) && !self.is_voter;
        if has_more || is_done || follower.upstream.is_none() {
            return Ok(());
        }
        let timeout = self.roster().map_or(self.settings.timeout, |roster| roster.timeout.max(self.settings.timeout));
        let silence = self.connections.silent_for(upstream);
        let link = self.connections.links.get(&upstream);
        let patience = match self.roster() {
            Some(roster) if link.is_some_and(|link| link.last_contact().is_some()) => roster.idle_after * 3 / 2,
            _ => timeout,
        };
        if silence > patience {
            self.seek_again()
        } else if link.is_some_and(|link| link.reliable.blocked_for() > timeout + silence + GRACE) {
            Err(DriverError::Blocked)
        } else {
            Ok(())
        }
    }

    /// Runs what has been streamed: a spectator at the tick rate unless it is well behind, and a joiner as fast as it
    /// can. Says whether there is more that could run without the upstream.
    fn run_inbox(&mut self, upstream: PeerId) -> Result<bool, DriverError> {
        let now = self.connections.now;
        let period = self.tick_period();
        for _ in 0..MAX_CATCH_UP_TICKS {
            let Role::Follower { follower, replica: Some(replica) } = &mut self.role else { return Ok(false) };
            let is_catching_up = self.is_voter || period * follower.inbox.len() as u32 > MAX_SPECTATOR_LAG;
            let is_due = self.pacer.wait(now, period).is_zero();
            let is_ready = |next: &mut Streamed| is_due || is_catching_up || matches!(next, Streamed::EpochEnded(_));
            match follower.inbox.pop_front_if(is_ready) {
                None => {
                    self.pacer.stalled(now, period);
                    return Ok(!follower.inbox.is_empty());
                }
                Some(Streamed::Frame(frame)) if replica.run_streamed(&frame)? => {
                    self.inputs.take_off(replica.roster(), &frame);
                    replica.complete_up_to(frame.tick, &mut drop);
                    replica.agreed = frame.tick;
                    let is_lockstep = self.settings.max_prediction == 0;
                    replica.confirm_up_to(if is_lockstep { frame.tick } else { follower.confirmed }, &mut self.output);
                    if !self.is_voter {
                        follower.attempts = 0;
                    }
                    if is_due {
                        self.pacer.ran(now, period, 0);
                    }
                }
                Some(Streamed::Frame(frame)) => {
                    let desync = Desync { tick: frame.tick, odd_peers: Vec::new(), is_local: true };
                    self.output.notices.push(Notice::Desync(self.desync.insert(desync).clone()));
                    if self.settings.rejoin_after_desync {
                        self.resync()?;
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
