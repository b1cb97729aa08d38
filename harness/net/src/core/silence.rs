//! When a member gives up on a peer.
//!
//! A member that has lost contact with another only *suspects* it. It votes the peer out once all the members that it still
//! hears suspect it too: while one of them does not, there is a path through that one. So a peer with a bad connection can
//! cost nobody else their place.

use std::time::Duration;

use super::{Core, Role};
use crate::Departure;
use crate::roster::Vote;
use crate::wire::{Goodbye, PeerId};

/// Time for a link to fall back on short datagrams, before it counts as blocked.
pub(super) const GRACE: Duration = Duration::from_secs(2);

impl Core {
    /// Goes on without a peer.
    pub(super) fn drop_peer(&mut self, peer: PeerId, why: Departure) {
        let is_disbanding = self.is_disbanding();
        match &mut self.role {
            Role::Member { epoch, replica } if replica.roster().member(peer).is_some() && !is_disbanding => {
                epoch.vote.get_or_insert_default().remove(peer, why);
                epoch.hashes.forget(peer);
            }
            _ => self.connections.close(peer, Goodbye::Parted(why)),
        }
    }

    /// Whether this member has all of a match that is over, so that it no longer matters who goes.
    pub(super) fn is_disbanding(&self) -> bool {
        let Role::Member { epoch, replica } = &self.role else { return false };
        replica.is_over() && replica.roster().absent.is_empty() && epoch.vote.is_none()
    }

    pub(super) fn suspects(&self) -> Vec<PeerId> {
        let Role::Member { epoch, replica } = &self.role else { return Vec::new() };
        let mut peers = epoch.remaining_peers();
        peers.retain(|&peer| self.connections.silent_for(peer) > replica.roster().idle_after);
        peers
    }

    pub(super) fn drop_silent_peers(&mut self) {
        self.drop_silent_followers();
        let suspects = self.suspects();
        let is_disbanding = self.is_disbanding();
        let Role::Member { epoch, replica } = &self.role else { return };
        if is_disbanding {
            return;
        }
        let roster = replica.roster();
        let now = self.connections.now;
        let join_order = |peer: PeerId| roster.member(peer).map(|member| member.join_order);
        let peers = epoch.remaining_peers();
        let mut lost = Vec::new();
        for &peer in &peers {
            let mut trouble = self.connections.silent_for(peer);
            if let Some(link) = self.connections.links.get_mut(&peer) {
                // A peer that has taken an epoch which we never will is in another part, however much it talks.
                let is_known = |epoch: u64| replica.history.epochs().rev().any(|log| log.roster.epoch == epoch);
                if link.remote.position.is_some_and(|at| is_known(at.epoch)) {
                    link.remote.diverged_since = None;
                } else {
                    trouble = trouble.max(now - *link.remote.diverged_since.get_or_insert(now));
                }
                trouble = trouble.max(link.reliable.blocked_for());
            }
            let also_suspects = |witness: &PeerId| {
                suspects.contains(witness)
                    || self.connections.links.get(witness).is_some_and(|link| link.remote.suspects.contains(&peer))
            };
            // If two that the others hear cannot work together, the earlier to join loses patience first, and so stays.
            let patience = (roster.timeout + roster.idle_after)
                * if join_order(peer) < join_order(self.connections.me) { 2 } else { 1 };
            if suspects.contains(&peer) && peers.iter().all(also_suspects) || trouble > patience {
                lost.push(peer);
            }
        }
        for peer in lost {
            self.drop_peer(peer, Departure::Lost);
        }
    }

    fn drop_silent_followers(&mut self) {
        let Role::Member { replica, .. } = &self.role else { return };
        let roster = replica.roster();
        let mut ended = Vec::new();
        for (&peer, link) in self.connections.links.iter().filter(|(peer, _)| roster.member(**peer).is_none()) {
            if self.connections.silent_for(peer) > roster.timeout {
                ended.push((peer, Goodbye::Parted(Departure::Lost)));
            } else if link.reliable.blocked_for() > roster.timeout + link.silent_for(self.connections.now) + GRACE {
                ended.push((peer, Goodbye::Blocked));
            }
        }
        for (peer, goodbye) in ended {
            self.connections.close(peer, goodbye);
        }
    }

    /// Adds to a vote the absent members whose time is up.
    pub(super) fn expire_absent(&mut self, vote: &mut Vote) {
        let Role::Member { replica, .. } = &self.role else { return };
        let roster = replica.roster();
        let now = self.connections.now;
        self.absent_since.retain(|&id, _| roster.absent.iter().any(|member| member.id == id));
        for member in &roster.absent {
            if now - *self.absent_since.entry(member.id).or_insert(now) >= roster.timeout {
                vote.remove(member.id, Departure::Lost);
            }
        }
    }
}
