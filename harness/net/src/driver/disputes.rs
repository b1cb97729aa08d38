//! What a member does when hashes differ.
//!
//! It sends its account of the first bad tick to each peer that differs, and makes a report from the first account that
//! it gets. The odd peer then rejoins. If it does not, the peers that differ part, so a desync never hangs a match.

use std::io;
use std::time::Duration;

use tickwire_replay::{Report, Testimony};
use tickwire_sim::Tick;

use super::{Driver, Role};
use crate::agreement::{Mismatch, short};
use crate::replica::Replica;
use crate::wire::{Message, PeerId};
use crate::{Departure, Desync, Notice, Transport};

/// How long peers that differ stay together, for their states to cross and the odd one to leave.
const PATIENCE: Duration = Duration::from_secs(15);

pub(super) struct Dispute {
    tick: Tick,
    since: Duration,
    has_majority: bool,
    /// Whether our own second run of the tick gave another state.
    is_unsteady: bool,
    /// Whether we are to take the others' state. With no majority one peer must stay, whatever each finds of itself.
    gives_way: bool,
    /// The peers that differ from us, and those of them whose accounts have not come.
    differing: Vec<PeerId>,
    awaited: Vec<PeerId>,
    /// Our account and the replay that leads up to it, until the report is made.
    evidence: Option<(Testimony, Vec<u8>)>,
}

fn gather(replica: &Replica, tick: Tick, seat: Option<u8>) -> io::Result<(Testimony, Vec<u8>)> {
    let (frame, stepped) = replica.history.now.entry(tick).ok_or_else(|| io::Error::other("the tick is not kept"))?;
    let world = replica.timeline.world_at(tick).map_err(io::Error::other)?;
    Ok((Testimony::of(&world, frame, *stepped, seat)?, replica.history.replay_to(tick - 1)?))
}

impl<T: Transport> Driver<T> {
    pub(super) fn compare_hashes(&mut self) {
        let (Role::Member(epoch), Some(replica)) = (&mut self.role, &mut self.replica) else { return };
        let mismatch = epoch.agreement.compare();
        replica.agreed = epoch.agreement.agreed_tick();
        let is_open = mismatch.is_some();
        if let Some(mismatch) = mismatch.filter(|found| self.dispute.as_ref().is_none_or(|old| old.tick != found.tick))
        {
            self.open_dispute(&mismatch);
        }
        self.hear_accounts();
        let Some(dispute) = &self.dispute else { return };
        let is_late = self.post.now - dispute.since > PATIENCE;
        let is_told = |peer: &PeerId| self.post.links.get(peer).is_none_or(|link| link.side.is_flushed());
        let is_heard = dispute.awaited.is_empty() && dispute.differing.iter().all(is_told);
        if dispute.gives_way && self.settings.rejoin_after_desync && (is_heard || is_late) {
            self.rejoin();
        } else if is_late && is_open {
            dispute.differing.clone().into_iter().for_each(|peer| self.part_with(peer, Departure::Desynced));
        } else if self.agreed_tick() >= dispute.tick && (dispute.awaited.is_empty() || is_late) {
            self.dispute = None;
        }
    }

    fn open_dispute(&mut self, Mismatch { tick, ours, theirs }: &Mismatch) {
        let Some(replica) = &self.replica else { return };
        let seat_of = |peer: PeerId| replica.roster().member(peer)?.lowest_seat();
        let evidence = gather(replica, *tick, seat_of(self.post.me)).ok();
        let all = || theirs.iter().copied().chain([(self.post.me, *ours)]);
        let majority =
            all().map(|peer| peer.1).find(|&hash| 2 * all().filter(|peer| peer.1 == hash).count() > all().count());
        let right = majority.or(evidence.as_ref().map(|evidence| short(evidence.0.rerun))).unwrap_or(*ours);
        let mut odd_peers: Vec<u8> = all().filter(|peer| peer.1 != right).filter_map(|peer| seat_of(peer.0)).collect();
        odd_peers.sort_unstable();
        let desync = Desync { tick: *tick, odd_peers, is_local: *ours != right };
        self.outlet.notices.push(Notice::Desync(self.desync.insert(desync).clone()));
        let differing: Vec<PeerId> = theirs.iter().filter(|peer| peer.1 != *ours).map(|peer| peer.0).collect();
        if let Some((testimony, _)) = &evidence {
            let message = Message::Testimony(*tick, Box::new(testimony.clone()));
            differing.iter().for_each(|&peer| self.post.tell(peer, &message));
        }
        let (since, has_majority, awaited) = (self.post.now, majority.is_some(), differing.clone());
        let is_unsteady = evidence.as_ref().is_some_and(|(ours, _)| ours.rerun != ours.hash);
        let (tick, gives_way) = (*tick, has_majority && *ours != right);
        self.dispute =
            Some(Dispute { tick, since, has_majority, is_unsteady, gives_way, differing, awaited, evidence });
    }

    fn hear_accounts(&mut self) {
        let (Some(dispute), Some(replica)) = (&mut self.dispute, &self.replica) else { return };
        let place = |peer: PeerId| replica.roster().members.iter().position(|member| member.id == peer);
        for peer in dispute.awaited.clone() {
            let link = self.post.links.get_mut(&peer);
            let is_gone = link.is_none();
            let account = link.and_then(|link| link.notes.testimony.take_if(|account| account.0 == dispute.tick));
            dispute.awaited.retain(|&other| other != peer || !(is_gone || account.is_some()));
            let Some((tick, theirs)) = account else { continue };
            // Each may find its own state right, or each find it wrong. The later to join then gives way.
            let ranks = [(theirs.rerun != theirs.hash, place(peer)), (dispute.is_unsteady, place(self.post.me))];
            dispute.gives_way |= !dispute.has_majority && ranks[0] < ranks[1];
            self.desync.iter_mut().for_each(|desync| desync.is_local |= dispute.gives_way);
            if let Some((ours, lead_up)) = dispute.evidence.take() {
                self.outlet.notices.push(Notice::Report(Box::new(Report::new(tick, [ours, *theirs], lead_up))));
            }
        }
    }
}
