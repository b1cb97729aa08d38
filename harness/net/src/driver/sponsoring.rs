//! A member lets other peers in: it checks their request, sends them the state, and puts them to the vote when they
//! have caught up.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_sim::{RewindError, Tick};

use super::{Driver, Role};
use crate::replica::Replica;
use crate::roster::Applicant;
use crate::wire::{Denial, Message, PeerId, Position, Request, Welcome, encode};
use crate::{DriverError, Transport};

/// A peer that is heard this long after another has asked for its player is not a crashed run of that other.
const SIGN_OF_LIFE: Duration = Duration::from_secs(1);

impl<T: Transport> Driver<T> {
    pub(super) fn answer(&mut self, from: PeerId, request: Request) -> Result<(), DriverError> {
        let replica = self.replica.as_ref().filter(|_| matches!(self.role, Role::Member(_)));
        let is_new = self.post.links.get(&from).is_some_and(|link| link.notes.request.is_none());
        let Some(replica) = replica.filter(|replica| is_new && replica.roster().member(from).is_none()) else {
            self.post.stats.dropped.malformed += 1;
            return Ok(());
        };
        let (roster, versions) = (replica.roster(), self.rules.versions());
        let answer = if versions.accept_peer(&request.versions).is_err() {
            Message::Denial(Denial::Version(versions.clone()))
        } else if request.level.is_some_and(|level| level != roster.level && level != roster.first_level) {
            Message::Denial(Denial::Level(replica.history.now.level.as_bytes().to_vec()))
        } else {
            Message::Welcome(Box::new(self.welcome(replica, &request)?))
        };
        let now = self.post.now;
        let link = self.post.link(from, None);
        if let Message::Welcome(welcome) = &answer {
            link.notes.fed = Some(Position { epoch: welcome.roster.epoch, tick: welcome.agreed.0 });
        }
        link.notes.request = Some((request, now));
        link.side.send(&answer);
        Ok(())
    }

    /// A peer whose state is one that the match went through goes on from there, and needs no snapshot.
    fn welcome(&self, replica: &Replica, request: &Request) -> Result<Welcome, RewindError> {
        let address = |id: PeerId| Some((id, encode(self.post.links.get(&id)?.address.as_ref()?)));
        let addresses = replica.roster().members.iter().filter_map(|member| address(member.id)).collect();
        let mut eras = replica.history.eras().rev();
        if let Some(agreed) = request.has
            && let Some(era) = eras.find(|era| era.hash_at(agreed.0) == Some(agreed.1))
        {
            return Ok(Welcome { roster: era.roster.clone(), addresses, agreed, snapshot: None });
        }
        // The hash is the one that all members compared, and not one made now from the state being sent.
        let agreed = (replica.agreed, replica.history.now.hash_at(replica.agreed).unwrap_or_default());
        let snapshot = Some(replica.timeline.world_at(replica.agreed)?.snapshot());
        Ok(Welcome { roster: replica.roster().clone(), addresses, agreed, snapshot })
    }

    /// Those of our followers that want seats and can have them now. Those that never can are told so.
    pub(super) fn applicants(&mut self) -> BTreeMap<PeerId, Applicant> {
        let (mut ready, mut denied) = (BTreeMap::new(), Vec::new());
        let (Role::Member(_), Some(replica)) = (&self.role, &self.replica) else { return ready };
        let (roster, a_second) = (replica.roster(), Tick::from(replica.history.now.level.tick_rate()));
        for (&id, link) in &self.post.links {
            let request = link.notes.request.as_ref().filter(|request| !request.0.players.is_empty());
            let Some(((Request { players, .. }, asked), position)) = request.zip(link.notes.position) else { continue };
            let is_alive = |owner: PeerId| {
                // A link to a newcomer counts as heard from when it is made, even if that run has crashed since it applied.
                let link = self.post.links.get(&owner).filter(|link| link.bytes_received > 0);
                owner == self.post.me || link.is_some_and(|link| link.heard > *asked + SIGN_OF_LIFE)
            };
            let has_twins = players.iter().enumerate().any(|(at, player)| players[..at].contains(player));
            match players.iter().find_map(|&player| Some((player, roster.owner_of(player)?))) {
                _ if replica.timeline.confirmed >= roster.last_tick => denied.push((id, Denial::Over)),
                Some((player, owner)) if is_alive(owner) => denied.push((id, Denial::AlreadyPlaying(player))),
                Some(_) => {}
                None if has_twins || !roster.has_room_for(players) => denied.push((id, Denial::Full)),
                None if position.tick.saturating_add(a_second) >= replica.agreed => {
                    ready.insert(
                        id,
                        Applicant {
                            players: players.clone(),
                            address: link.address.as_ref().map(encode).unwrap_or_default(),
                        },
                    );
                }
                None => {}
            }
        }
        for (id, denial) in denied {
            let link = self.post.link(id, None);
            link.notes.request.iter_mut().for_each(|request| request.0.players.clear());
            link.side.send(&Message::Denial(denial));
        }
        ready
    }
}
