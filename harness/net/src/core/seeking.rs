//! Leaving the match, and looking for a member to get back in by. Every search backs off and has a deadline.
//!
//! If all who are left are looking, the one that has confirmed the most starts the match again from its own state, with the
//! others absent. So does a player who was cut off and finds nobody.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tickwire_sim::Tick;

use super::following::Streamed;
use super::{Core, Role};
use crate::roster::{Joiner, Vote};
use crate::wire::{Address, Claim, Goodbye, JoinAccept, PeerId, Position, Probe};
use crate::{Departure, DriverError, Notice};

/// Probes are a tenth of the time so far apart, within these bounds.
const MIN_PROBE_INTERVAL: Duration = Duration::from_millis(100);
const MAX_PROBE_INTERVAL: Duration = Duration::from_secs(1);
/// The least time that a search goes on, if the game asked for it, it follows a desync, or a spectator was cut off.
const REJOIN_TIME: Duration = Duration::from_secs(30);
/// How many members in a row can answer and then be lost before this peer is in.
const MAX_ATTEMPTS: u32 = 16;
/// How long a member has to answer before another seeker's answer counts.
const ELECTION_DELAY: Duration = Duration::from_millis(300);
/// How many addresses of past and present members are kept.
const MAX_REJOIN_ADDRESSES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Join,
    /// The game asked.
    Rejoin,
    /// Its state is wrong, so it needs a snapshot. It keeps its seats if it is back in time.
    Resync,
    /// It lost the match through no wish of its own, and keeps its seats if it is back in time.
    Recover,
}

pub(super) struct Follower {
    pub(super) purpose: Purpose,
    probing_since: Duration,
    next_probe: Duration,
    pub(super) attempts: u32,
    /// Whether it has given way to another part, and has yet to tell the game which.
    pub(super) is_merging: bool,
    /// Whether its last upstream went silent, and so may be back.
    was_cut_off: bool,
    pub(super) upstream: Option<PeerId>,
    /// An acceptance that waits for its level.
    pub(super) accepted: Option<Box<JoinAccept>>,
    /// Where `inbox` ends, once it has the match's state.
    pub(super) received: Option<Position>,
    pub(super) inbox: VecDeque<Streamed>,
    /// The match has confirmed this tick.
    pub(super) confirmed: Tick,
}

impl Follower {
    /// One that begins to probe at a time.
    pub(super) fn new(purpose: Purpose, from: Duration) -> Self {
        Self {
            purpose,
            probing_since: from,
            next_probe: from,
            attempts: 0,
            is_merging: false,
            was_cut_off: false,
            upstream: None,
            accepted: None,
            received: None,
            inbox: VecDeque::new(),
            confirmed: 0,
        }
    }

    /// Whether it has the match's state, and so can take what is streamed.
    pub(super) fn is_synced(&self) -> bool {
        self.received.is_some()
    }
}

impl Core {
    /// As [`Driver::leave`](crate::Driver::leave).
    pub fn leave(&mut self) {
        self.flush_messages();
        self.end_run(Departure::Quit);
    }

    /// As [`Driver::rejoin`](crate::Driver::rejoin).
    pub fn rejoin(&mut self) {
        let is_wrong = self.desync.as_ref().is_some_and(|desync| desync.is_local);
        self.desync_streak = Default::default();
        self.seek(if is_wrong { Purpose::Resync } else { Purpose::Rejoin });
    }

    /// Takes back what is not confirmed, and tells the others.
    fn end_run(&mut self, why: Departure) {
        self.remember_rejoin_addresses();
        self.connections.end_run(Goodbye::Parted(why));
        self.role = Role::Left { error: None, replica: self.role.take_replica() };
        self.open_desync = None;
        self.woke_at = None;
        if let Some(replica) = self.role.replica_mut() {
            replica.rewind_to_confirmed(&mut self.output);
        }
    }

    pub(super) fn seek(&mut self, purpose: Purpose) {
        self.seek_after(purpose, Duration::ZERO);
    }

    /// Ends this run of the peer, and after a delay begins to look for the match as a new one.
    pub(super) fn seek_after(&mut self, purpose: Purpose, delay: Duration) {
        if purpose == Purpose::Recover {
            for address in self.member_addresses() {
                self.look_for(address);
            }
        }
        let epoch = self.role.take_epoch();
        if let Some(replica) = self.role.replica()
            && (epoch.is_some() || self.inputs.is_in_doubt())
        {
            let turns = epoch.map(|epoch| epoch.into_turns_after(replica.timeline.complete)).unwrap_or_default();
            self.inputs.put_back(replica, &turns);
        }
        self.pending.reopen();
        let keeps_seats = matches!(purpose, Purpose::Recover | Purpose::Resync);
        self.end_run(if keeps_seats { Departure::Lost } else { Departure::Quit });
        let follower = Box::new(Follower::new(purpose, self.connections.now + delay));
        self.role = Role::Follower { follower, replica: self.role.take_replica() };
    }

    /// Looks for another member, in place of an upstream that has gone.
    pub(super) fn seek_again(&mut self) -> Result<(), DriverError> {
        let Role::Follower { follower, .. } = &self.role else { return Ok(()) };
        let attempts = follower.attempts + 1;
        let goodbye = follower.upstream.and_then(|upstream| self.connections.goodbye_to(upstream));
        self.seek(if follower.is_synced() { Purpose::Recover } else { follower.purpose });
        if let Role::Follower { follower, .. } = &mut self.role {
            follower.attempts = attempts;
            follower.was_cut_off = goodbye != Some(Goodbye::Parted(Departure::Quit));
        }
        if attempts > MAX_ATTEMPTS { self.give_up_seeking() } else { Ok(()) }
    }

    fn search_time(&self, purpose: Purpose) -> Duration {
        let timeout = self.roster().map_or(Duration::ZERO, |roster| roster.timeout);
        let was_cut_off = matches!(&self.role, Role::Follower { follower, .. } if follower.was_cut_off);
        match purpose {
            Purpose::Join => self.settings.timeout,
            Purpose::Recover if self.is_voter => timeout,
            Purpose::Recover if !was_cut_off => timeout.max(self.settings.timeout),
            Purpose::Recover | Purpose::Rejoin | Purpose::Resync => REJOIN_TIME.max(timeout).max(self.settings.timeout),
        }
    }

    pub(super) fn probe_for_upstream(&mut self) -> Result<(), DriverError> {
        let Role::Follower { follower, .. } = &mut self.role else { return Ok(()) };
        let now = self.connections.now;
        let searched = now.saturating_sub(follower.probing_since);
        let purpose = follower.purpose;
        if now >= follower.next_probe {
            follower.next_probe = now + (searched / 10).clamp(MIN_PROBE_INTERVAL, MAX_PROBE_INTERVAL);
            for address in &self.rejoin_addresses {
                self.connections.send_probe(address, &None);
            }
        }
        if searched > self.search_time(purpose) { self.give_up_seeking() } else { Ok(()) }
    }

    fn give_up_seeking(&mut self) -> Result<(), DriverError> {
        let Role::Follower { follower, .. } = &self.role else { return Ok(()) };
        // Only a member puts its inputs back, so one that never got in has no match of its own to go on with.
        if follower.purpose != Purpose::Recover || !self.is_voter || !self.inputs.is_in_doubt() {
            return Err(DriverError::NoAnswer(self.search_time(follower.purpose)));
        }
        self.output.notices.push(Notice::MergeFailed);
        self.go_on_alone()
    }

    pub(super) fn handle_answer_as_follower(&mut self, answer: Probe) -> Result<(), DriverError> {
        let Role::Follower { follower, .. } = &self.role else { return Ok(()) };
        let Some(standing) = answer.standing.as_ref().filter(|_| follower.upstream.is_none()) else { return Ok(()) };
        let is_our_match = self.claim_in(&answer).is_some();
        let has_waited = self.connections.now > follower.probing_since + ELECTION_DELAY;
        match (&standing.claim, self.standing().map(|ours| ours.claim)) {
            // Only the game can send a peer into another match.
            (Claim::Member { players, .. }, _)
                if is_our_match || matches!(follower.purpose, Purpose::Join | Purpose::Rejoin) =>
            {
                if follower.is_merging {
                    let winners = players.iter().copied().filter(|it| !self.settings.players.contains(it)).collect();
                    self.output.notices.push(Notice::Merging { winners });
                }
                self.ask_to_join(answer.from, answer.address);
            }
            (&Claim::Seeking { resumes_from: theirs }, Some(Claim::Seeking { resumes_from: ours }))
                if is_our_match && has_waited && (ours, self.connections.me) > (theirs, answer.from) =>
            {
                return self.go_on_alone();
            }
            _ => {}
        }
        Ok(())
    }

    /// Becomes the only member, from the confirmed tick.
    fn go_on_alone(&mut self) -> Result<(), DriverError> {
        let Some(replica) = self.role.replica() else { return Ok(()) };
        let joiner = Joiner { players: self.settings.players.clone(), is_returning: true, address: None };
        let vote = Vote {
            tick: replica.timeline.confirmed,
            removed: replica.roster().members.iter().map(|member| (member.id, Departure::Lost)).collect(),
            joining: BTreeMap::from([(self.connections.me, joiner)]),
            ..Vote::default()
        };
        let is_apart = self.is_apart;
        self.desync = None;
        self.end_epoch(vote)?;
        self.is_apart = is_apart;
        for address in self.rejoin_addresses.clone() {
            self.look_for(address);
        }
        if self.role.is_member() { Ok(()) } else { Err(DriverError::NoAnswer(self.search_time(Purpose::Recover))) }
    }

    pub(super) fn address_of(&self, peer: PeerId) -> Option<Address> {
        let heard_from = self.connections.links.get(&peer).and_then(|link| link.address.as_ref());
        heard_from.or(self.peer_addresses.get(&peer)).cloned()
    }

    fn member_addresses(&self) -> Vec<Address> {
        let members = self.roster().into_iter().flat_map(|roster| &roster.members).map(|member| member.id);
        let upstream = if let Role::Follower { follower, .. } = &self.role { follower.upstream } else { None };
        let known = members.chain(self.peer_addresses.keys().copied()).chain(upstream);
        known.filter(|&id| id != self.connections.me).filter_map(|id| self.address_of(id)).collect()
    }

    /// Remembers where the other members are.
    pub(super) fn remember_rejoin_addresses(&mut self) {
        for address in self.member_addresses() {
            self.rejoin_addresses.retain(|other| *other != address);
            self.rejoin_addresses.insert(0, address);
        }
        self.rejoin_addresses.truncate(MAX_REJOIN_ADDRESSES);
    }

    pub(crate) fn ways_in(&self) -> &[Address] {
        &self.rejoin_addresses
    }
}
