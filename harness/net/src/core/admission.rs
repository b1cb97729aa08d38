//! A member lets other peers in: it checks their request, sends them the state, and puts them to the vote when they
//! have caught up.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_sim::{RewindError, Tick};

use super::{Core, Role};
use crate::DriverError;
use crate::replica::Replica;
use crate::roster::Joiner;
use crate::wire::{
    Checkpoint, JoinAccept, JoinReject, JoinRequest, Message, PeerAddress, PeerId, Position, ReceivedJoin,
};

/// A peer that is heard this long after another has asked for its player is not a crashed run of that other.
const LIVENESS_DELAY: Duration = Duration::from_secs(1);

impl Core {
    pub(super) fn handle_join_request(&mut self, from: PeerId, request: JoinRequest) -> Result<(), DriverError> {
        let is_new = self.connections.links.get(&from).is_some_and(|link| !link.remote.is_follower());
        let replica = match &self.role {
            Role::Member { replica, .. } if is_new && replica.roster().member(from).is_none() => replica,
            _ => {
                self.connections.stats.dropped.malformed += 1;
                return Ok(());
            }
        };
        let roster = replica.roster();
        let versions = self.rules.versions();
        let joiner = request.joiner(roster.match_id);
        let is_stranger = request.match_id != Some(roster.match_id);
        let answer = if versions.accept_peer(&request.versions).is_err() {
            Message::JoinReject(JoinReject::Version(versions.clone()))
        } else if request.level.is_some_and(|level| level != roster.level && level != roster.first_level) {
            Message::JoinReject(JoinReject::Level(replica.history.current.level.as_bytes().to_vec()))
        } else if let Some(reject) = joiner.as_ref().and_then(|joiner| roster.refusal(joiner)) {
            Message::JoinReject(reject)
        } else if roster.is_locked && is_stranger && request.players.as_ref().is_none_or(Vec::is_empty) {
            Message::JoinReject(JoinReject::Locked)
        } else {
            Message::JoinAccept(Box::new(self.accept(replica, &request)?))
        };
        let received_at = self.connections.now;
        let link = self.connections.link(from, None);
        if let Message::JoinAccept(accept) = &answer {
            link.remote.streamed_to = Some(Position { epoch: accept.roster.epoch, tick: accept.agreed.tick });
        }
        let is_accepted = matches!(answer, Message::JoinAccept(_));
        link.remote.join = Some(ReceivedJoin { joiner: joiner.filter(|_| is_accepted), received_at, is_accepted });
        link.reliable.send(&answer);
        Ok(())
    }

    /// A peer whose state is one that the match went through goes on from there, and needs no snapshot.
    fn accept(&self, replica: &Replica, request: &JoinRequest) -> Result<JoinAccept, RewindError> {
        let address =
            |peer: PeerId| Some(PeerAddress { peer, address: self.connections.links.get(&peer)?.address.clone()? });
        let addresses = replica.roster().members.iter().filter_map(|member| address(member.id)).collect();
        if let Some(agreed) = request.resume_from
            && let Some(log) = replica.history.epochs().rev().find(|log| log.hash_at(agreed.tick) == Some(agreed.hash))
        {
            return Ok(JoinAccept { roster: log.roster.clone(), addresses, agreed, snapshot: None });
        }
        // The hash is the one that all members compared, and not one made now from the state being sent.
        let tick = replica.agreed;
        let agreed = Checkpoint { tick, hash: replica.history.current.hash_at(tick).unwrap_or_default() };
        let snapshot = Some(replica.timeline.world_at(tick)?.snapshot());
        Ok(JoinAccept { roster: replica.roster().clone(), addresses, agreed, snapshot })
    }

    /// Those of our followers that want seats and can have them now. Those that never can are told so.
    pub(super) fn ready_joiners(&mut self) -> BTreeMap<PeerId, Joiner> {
        let mut ready = BTreeMap::new();
        let mut rejected = Vec::new();
        let Role::Member { replica, .. } = &self.role else { return ready };
        let roster = replica.roster();
        let a_second = Tick::from(replica.history.current.level.tick_rate());
        for (&id, link) in &self.connections.links {
            let Some(ReceivedJoin { joiner: Some(joiner), received_at, .. }) = &link.remote.join else { continue };
            let Some(position) = link.remote.position else { continue };
            let is_alive = |owner: PeerId| {
                let contact = self.connections.links.get(&owner).and_then(|link| link.last_contact());
                owner == self.connections.me || contact > Some(*received_at + LIVENESS_DELAY)
            };
            let is_awaited = roster.is_awaited(joiner);
            // One that was in the match is let back in after its end, since others may reach the match only through it.
            let may_be_late = is_awaited || joiner.is_returning && roster.refusal(joiner).is_none();
            let seated = joiner.players.iter().find_map(|&player| Some((player, roster.owner_of(player)?)));
            match (seated.filter(|_| !is_awaited), roster.refusal(joiner)) {
                (Some((player, owner)), _) if is_alive(owner) => {
                    rejected.push((id, JoinReject::AlreadyPlaying(player)))
                }
                (Some(_), _) if !self.is_disbanding() => {}
                _ if replica.timeline.complete >= roster.last_tick && !may_be_late => {
                    rejected.push((id, JoinReject::Over))
                }
                (_, Some(reject)) => rejected.push((id, reject)),
                _ if position.tick.saturating_add(a_second) >= replica.agreed => {
                    ready.insert(id, Joiner { address: link.address.clone(), ..joiner.clone() });
                }
                _ => {}
            }
        }
        for (id, reject) in rejected {
            let link = self.connections.link(id, None);
            if let Some(join) = &mut link.remote.join {
                join.joiner = None;
            }
            link.reliable.send(&Message::JoinReject(reject));
        }
        ready
    }
}
