//! Parts of a match find each other again.
//!
//! A member keeps probing where it lost a peer. When a member of another part answers with a higher rank, it leaves its own
//! part and joins that one. Only a fresh answer to its own probe counts, so no old datagram can move a peer.

use std::time::Duration;

use super::seeking::Purpose;
use super::{Core, Role};
use crate::wire::{Address, Claim, Goodbye, PeerId, Probe, Standing};
use crate::{Departure, DriverError};

/// Probes are this far apart until the timeout, and after that a tenth of the time since, up to the most.
const MIN_PROBE_INTERVAL: Duration = Duration::from_millis(100);
const MAX_PROBE_INTERVAL: Duration = Duration::from_secs(1);
/// How long after the timeout a lost peer is looked for. One that comes looking for us is still answered.
const SEARCH_TIME: Duration = Duration::from_secs(600);
const MAX_LOST_PEERS: usize = 64;
/// For how long after a gap in its polling a peer takes the blame for being left behind.
const WAKING_TIME: Duration = Duration::from_secs(2);

pub(super) struct LostPeer {
    address: Address,
    since: Duration,
    next_probe: Duration,
}

impl Core {
    pub(super) fn look_for(&mut self, address: Address) {
        let now = self.connections.now;
        self.lost_peers.retain(|lost| lost.address != address);
        self.lost_peers.truncate(MAX_LOST_PEERS - 1);
        self.lost_peers.insert(0, LostPeer { address, since: now, next_probe: now });
    }

    /// A peer that went out of sync, and whose game wants it to stay so, keeps to its own part.
    fn can_merge(&self) -> bool {
        self.settings.rejoin_after_desync || !self.desync.as_ref().is_some_and(|desync| desync.is_local)
    }

    fn has_just_woken(&self) -> bool {
        self.woke_at.is_some_and(|then| self.connections.now - then < WAKING_TIME)
    }

    pub(super) fn standing(&self) -> Option<Standing> {
        let roster = self.roster()?;
        let claim = match &self.role {
            Role::Member { epoch, replica } => {
                let is_heard = |peer: &PeerId| self.connections.silent_for(*peer) < roster.idle_after / 2;
                let peers = epoch.remaining_peers();
                let is_whole = peers.iter().all(is_heard) && (peers.is_empty() || !self.has_just_woken());
                let is_sure = epoch.vote.is_none() && (is_whole || replica.is_over()) && self.can_merge();
                Claim::Member { rank: is_sure.then(|| roster.rank()), players: roster.players(), has_kicked: false }
            }
            Role::Follower { follower, replica } if self.is_voter && follower.upstream.is_none() => {
                let confirmed = replica.as_ref().map(|replica| replica.timeline.confirmed);
                Claim::Seeking { resumes_from: confirmed.filter(|_| follower.purpose != Purpose::Resync) }
            }
            _ => return None,
        };
        Some(Standing { match_id: roster.match_id, claim })
    }

    pub(super) fn probe_lost_peers(&mut self) {
        let Role::Member { replica, .. } = &self.role else { return };
        let roster = replica.roster();
        let now = self.connections.now;
        let links = &self.connections.links;
        let is_back = |lost: &LostPeer| {
            let mut members = roster.members.iter().filter_map(|member| links.get(&member.id));
            members.any(|link| link.address.as_ref() == Some(&lost.address))
        };
        self.lost_peers.retain(|lost| now - lost.since < roster.timeout + SEARCH_TIME && !is_back(lost));
        let mut due = Vec::new();
        for lost in self.lost_peers.iter_mut().filter(|lost| now >= lost.next_probe) {
            let overdue = (now - lost.since).saturating_sub(roster.timeout);
            lost.next_probe = now + (overdue / 10).clamp(MIN_PROBE_INTERVAL, MAX_PROBE_INTERVAL);
            due.push(lost.address.clone());
        }
        for address in due {
            self.connections.send_probe(&address, &self.standing());
        }
    }

    /// The claim in a probe or an answer, if it is from this match.
    pub(super) fn claim_in<'a>(&self, probe: &'a Probe) -> Option<&'a Claim> {
        let standing = probe.standing.as_ref()?;
        (standing.match_id == self.roster()?.match_id).then_some(&standing.claim)
    }

    fn has_kicked(&self, peer: PeerId) -> bool {
        self.connections.goodbye_to(peer) == Some(Goodbye::Parted(Departure::Kicked))
    }

    fn outranks_us(&self, probe: &Probe) -> bool {
        let is_in_our_part = self.roster().is_some_and(|roster| roster.member(probe.from).is_some());
        match (self.claim_in(probe), self.standing().map(|ours| ours.claim)) {
            (Some(Claim::Member { rank: Some(theirs), .. }), Some(Claim::Member { rank: Some(ours), .. })) => {
                *theirs > ours && !is_in_our_part
            }
            _ => false,
        }
    }

    fn should_join(&self, probe: &Probe) -> bool {
        let was_put_out = matches!(
            self.connections.goodbye_to(probe.from),
            Some(Goodbye::Parted(Departure::Kicked | Departure::Desynced))
        );
        self.outranks_us(probe) && !was_put_out
    }

    pub(super) fn handle_probe(&mut self, probe: Probe) {
        if let Some(mut standing) = self.standing() {
            if let Claim::Member { has_kicked, .. } = &mut standing.claim {
                *has_kicked = self.has_kicked(probe.from);
            }
            self.connections.answer_probe(&probe, standing);
        }
        if matches!(self.claim_in(&probe), Some(Claim::Member { .. })) && self.was_left_asleep(probe.from) {
            self.give_way();
        } else if self.should_join(&probe) {
            self.look_for(probe.address);
        }
    }

    pub(super) fn handle_answer_as_member(&mut self, answer: Probe) -> Result<(), DriverError> {
        let is_fresh = self.roster().is_some_and(|roster| self.connections.age_of(&answer) < roster.timeout);
        let Some(&Claim::Member { has_kicked, .. }) = self.claim_in(&answer).filter(|_| is_fresh) else {
            return Ok(());
        };
        // Of two that have kicked each other, the one that would win a merge stays.
        if has_kicked && (!self.has_kicked(answer.from) || self.outranks_us(&answer)) {
            return Err(DriverError::Kicked);
        }
        if self.should_join(&answer) {
            self.give_way();
            return self.handle_answer_as_follower(answer);
        }
        Ok(())
    }

    /// Whether it is our own fault if a member has gone on without us.
    pub(super) fn was_left_asleep(&self, peer: PeerId) -> bool {
        let Role::Member { epoch, .. } = &self.role else { return false };
        self.has_just_woken() && epoch.remaining_peers().contains(&peer) && self.can_merge()
    }

    /// Leaves this part for the one that goes on. The game is told who they are when one of them answers.
    pub(super) fn give_way(&mut self) {
        self.seek(Purpose::Recover);
        self.is_apart = true;
        if let Role::Follower { follower, .. } = &mut self.role {
            follower.is_merging = true;
        }
    }

    /// Notes how long it was since the last call, and says whether the others must have gone on in that time.
    pub(super) fn note_gap(&mut self, gap: Duration) -> bool {
        let Some(roster) = self.roster() else { return false };
        let has_timed_out = gap > roster.idle_after + roster.timeout;
        if gap > roster.idle_after / 2 {
            self.woke_at = Some(self.connections.now);
        }
        has_timed_out
    }
}
