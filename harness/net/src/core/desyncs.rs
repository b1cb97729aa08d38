//! What a member does when hashes differ.
//!
//! It sends its testimony of the first bad tick to each peer that differs, and makes a report from the first that it
//! gets back. The odd peer then rejoins. If it does not, the peers that differ drop each other, so a desync never hangs
//! a match. A peer that keeps going out of sync waits longer each time, and then gives up.

use std::io;
use std::time::Duration;

use tickwire_replay::{Report, Testimony};
use tickwire_sim::Tick;
use tickwire_sim::internal::compact;

use super::seeking::Purpose;
use super::{Core, Role};
use crate::hash_exchange::{Mismatch, short_hash};
use crate::replica::Replica;
use crate::wire::{Message, PeerId, TickTestimony};
use crate::{Departure, Desync, DriverError, Notice};

/// How long peers that differ stay together, for their states to cross and the odd one to leave.
const DESYNC_TIMEOUT: Duration = Duration::from_secs(15);

/// Desyncs of this peer that are less than this apart are a streak.
const STREAK_GAP: Duration = Duration::from_secs(30);
const MAX_STREAK: u32 = 3;
const BACKOFF: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct DesyncStreak {
    count: u32,
    latest: Duration,
}

/// A desync that is still being looked into.
pub(super) struct OpenDesync {
    tick: Tick,
    since: Duration,
    has_majority: bool,
    /// Whether our own second run of the tick gave another state.
    rerun_differs: bool,
    /// Whether we are to take the others' state. With no majority one peer must stay, whatever each finds of itself.
    must_resync: bool,
    /// The peers that differ from us, and those of them whose testimony has not come.
    differing: Vec<PeerId>,
    awaited: Vec<PeerId>,
    /// It is kept until the report is made.
    evidence: Option<Evidence>,
}

/// Our half of a report.
struct Evidence {
    testimony: Testimony,
    lead_up: Vec<u8>,
}

impl Evidence {
    fn collect(replica: &Replica, tick: Tick, seat: Option<u8>) -> io::Result<Self> {
        let ran = replica.history.current.frame_at(tick).ok_or_else(|| io::Error::other("the tick is not kept"))?;
        let world = replica.timeline.world_at(tick).map_err(io::Error::other)?;
        let testimony = Testimony::of(&world, &ran.frame, ran.hash_after_step, seat)?;
        Ok(Self { testimony, lead_up: replica.history.replay_to(tick - 1)? })
    }
}

impl Core {
    /// Leaves to take the others' state, unless that has not been helping.
    pub(super) fn resync(&mut self) -> Result<(), DriverError> {
        let now = self.connections.now;
        let earlier = if now - self.desync_streak.latest < STREAK_GAP { self.desync_streak.count } else { 0 };
        self.desync_streak = DesyncStreak { count: earlier + 1, latest: now };
        if earlier + 1 >= MAX_STREAK {
            return Err(DriverError::KeepsDesyncing(MAX_STREAK));
        }
        self.seek_after(Purpose::Resync, BACKOFF * earlier);
        Ok(())
    }

    pub(super) fn compare_hashes(&mut self) -> Result<(), DriverError> {
        let Role::Member { epoch, replica } = &mut self.role else { return Ok(()) };
        let mismatch = epoch.hashes.compare();
        let agreed = epoch.hashes.agreed_tick();
        replica.agreed = agreed;
        if let Some(mismatch) = &mismatch
            && self.open_desync.as_ref().is_none_or(|open| open.tick != mismatch.tick)
        {
            self.raise_desync(mismatch);
        }
        self.collect_testimony();
        let Some(open) = &self.open_desync else { return Ok(()) };
        let is_timed_out = self.connections.now - open.since > DESYNC_TIMEOUT;
        let has_ours = |peer: &PeerId| self.connections.links.get(peer).is_none_or(|link| link.reliable.is_flushed());
        let is_exchanged = open.awaited.is_empty() && open.differing.iter().all(has_ours);
        if open.must_resync && self.settings.rejoin_after_desync && (is_exchanged || is_timed_out) {
            self.confirm_ticks();
            self.resync()?;
        } else if is_timed_out && mismatch.is_some() {
            for peer in open.differing.clone() {
                self.drop_peer(peer, Departure::Desynced);
            }
        } else if agreed >= open.tick && (open.awaited.is_empty() || is_timed_out) {
            self.open_desync = None;
        }
        Ok(())
    }

    fn raise_desync(&mut self, &Mismatch { tick, ours, ref theirs }: &Mismatch) {
        let Role::Member { replica, .. } = &self.role else { return };
        let me = self.connections.me;
        let seat_of = |peer: PeerId| replica.roster().member(peer)?.lowest_seat();
        let evidence = Evidence::collect(replica, tick, seat_of(me)).ok();
        let testimony = evidence.as_ref().map(|evidence| &evidence.testimony);

        let all = || theirs.iter().copied().chain([(me, ours)]);
        let is_majority = |&hash: &u64| 2 * all().filter(|&(_, other)| other == hash).count() > all().count();
        let majority = all().map(|(_, hash)| hash).find(is_majority);
        let right = majority.or(testimony.map(|testimony| short_hash(testimony.rerun))).unwrap_or(ours);
        let mut odd_peers: Vec<u8> =
            all().filter(|&(_, hash)| hash != right).filter_map(|(peer, _)| seat_of(peer)).collect();
        odd_peers.sort_unstable();
        let desync = Desync { tick, odd_peers, is_local: ours != right };
        self.output.notices.push(Notice::Desync(self.desync.insert(desync).clone()));

        let differing: Vec<PeerId> = theirs.iter().filter(|&&(_, hash)| hash != ours).map(|&(peer, _)| peer).collect();
        let mut bytes = Vec::new();
        if testimony.is_some_and(|testimony| compact::put(&mut bytes, testimony).is_ok()) {
            let message = Message::Testimony(TickTestimony { tick, testimony: bytes });
            for &peer in &differing {
                self.connections.send_reliable(peer, &message);
            }
        }
        self.open_desync = Some(OpenDesync {
            tick,
            since: self.connections.now,
            has_majority: majority.is_some(),
            rerun_differs: testimony.is_some_and(|ours| ours.rerun != ours.hash),
            must_resync: majority.is_some() && ours != right,
            awaited: differing.clone(),
            differing,
            evidence,
        });
    }

    fn collect_testimony(&mut self) {
        let Role::Member { replica, .. } = &self.role else { return };
        let Some(open) = &mut self.open_desync else { return };
        let join_order = |peer: PeerId| replica.roster().member(peer).map(|member| member.join_order);
        for peer in std::mem::take(&mut open.awaited) {
            let Some(link) = self.connections.links.get_mut(&peer) else { continue };
            let Some(received) = link.remote.testimony.take_if(|received| received.tick == open.tick) else {
                open.awaited.push(peer);
                continue;
            };
            let Ok(theirs) = compact::decode::<Testimony>(&received.testimony) else {
                self.connections.stats.dropped.malformed += 1;
                continue;
            };
            // Each may find its own state right, or each find it wrong. The later to join then gives way.
            let their_rank = (theirs.rerun != theirs.hash, join_order(peer));
            let our_rank = (open.rerun_differs, join_order(self.connections.me));
            open.must_resync |= !open.has_majority && their_rank < our_rank;
            if let Some(desync) = &mut self.desync {
                desync.is_local |= open.must_resync;
            }
            if let Some(Evidence { testimony, lead_up }) = open.evidence.take() {
                let report = Report::new(open.tick, [testimony, theirs], lead_up);
                self.output.notices.push(Notice::Report(Box::new(report)));
            }
        }
    }
}
