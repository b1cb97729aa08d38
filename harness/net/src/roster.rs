//! Who is in a match, and the votes that change it.
//!
//! A match is a run of epochs, each with a fixed roster. Any member that wants a change stops confirming ticks and
//! votes. Each member merges the others' votes into its own, and the epoch ends when all that remain vote the same.
//! Votes only grow, and a member ignores the peers that its vote removes. So members that keep each other all take the
//! same next epoch, and those that do not are in separate matches.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Control, Digest, PlayerId, Tick, World, limits};

use crate::Departure;
use crate::wire::{PeerId, encode};

/// A seat for each, and a host that has none.
const MAX_MEMBERS: usize = limits::SEATS + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub(crate) number: u8,
    pub(crate) player: PlayerId,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) id: PeerId,
    pub(crate) seats: Vec<Seat>,
}

impl Member {
    pub(crate) fn players(&self) -> Vec<PlayerId> {
        self.seats.iter().map(|seat| seat.player).collect()
    }

    pub(crate) fn lowest_seat(&self) -> Option<u8> {
        self.seats.iter().map(|seat| seat.number).min()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    /// A hash of the match's beginning and of every vote since.
    pub(crate) epoch: u64,
    /// The tick before the epoch's first.
    pub(crate) start: Tick,
    pub(crate) members: Vec<Member>,
    /// Seats of the start state whose players have not come yet.
    reserved: Vec<Seat>,
    /// How many players the first tick waits for.
    min_players: u8,
    /// The joins and leaves of the epoch's first tick.
    pub(crate) controls: Vec<Control>,
    pub(crate) last_tick: Tick,
    pub(crate) level: Digest,
    pub(crate) first_level: Digest,
    pub(crate) level_changed: Option<Tick>,
}

/// A peer that has caught up and wants seats.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Joiner {
    pub(crate) players: Vec<PlayerId>,
    /// Its address, in the compact form.
    pub(crate) address: Vec<u8>,
}

/// How an epoch should end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Vote {
    /// The voter's confirmed tick. It is not merged: it grows as the voter is sent the ticks that it lacks.
    pub(crate) tick: Tick,
    pub(crate) removed: BTreeMap<PeerId, Departure>,
    pub(crate) joining: BTreeMap<PeerId, Joiner>,
    /// The next level. A member votes only for one that it holds.
    pub(crate) level: Option<Digest>,
    pub(crate) last_tick: Option<Tick>,
    /// To begin without the players who have not come.
    pub(crate) begin: bool,
}

impl Vote {
    pub(crate) fn remove(&mut self, id: PeerId, why: Departure) {
        self.removed.entry(id).and_modify(|old| *old = why.min(*old)).or_insert(why);
    }

    pub(crate) fn merge(&mut self, other: &Self, holds_level: bool) {
        for (&id, &why) in other.removed.iter() {
            self.remove(id, why);
        }
        for (&id, joiner) in &other.joining {
            let own = self.joining.entry(id).or_insert_with(|| joiner.clone());
            *own = joiner.max(own).clone();
        }
        self.level = self.level.max(other.level.filter(|_| holds_level));
        self.last_tick = self.last_tick.into_iter().chain(other.last_tick).min();
        self.begin |= other.begin;
    }

    /// The epoch that it begins when it ends `epoch`.
    pub(crate) fn next_epoch(&self, epoch: u64) -> u64 {
        u64::from_le_bytes(blake3::hash(&encode(&(epoch, self))).as_bytes().as_chunks::<8>().0[0])
    }
}

impl Roster {
    /// The first epoch, with only the host in it. `None` if the world has too few free seats for its players.
    pub(crate) fn first(world: &World, host: PeerId, players: &[PlayerId], min_players: u8) -> Option<Self> {
        let level = world.content().hash();
        let mut roster = Self {
            epoch: host.0,
            start: world.tick(),
            members: Vec::new(),
            reserved: world.seats().map(|(number, player)| Seat { number, player }).collect(),
            min_players,
            controls: Vec::new(),
            last_tick: Tick::MAX,
            level,
            first_level: level,
            level_changed: None,
        };
        roster.admit(host, players).then_some(roster)
    }

    pub(crate) fn member(&self, id: PeerId) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    fn seats(&self) -> impl Iterator<Item = Seat> {
        self.members.iter().flat_map(|member| member.seats.iter().copied())
    }

    pub(crate) fn owner_of(&self, player: PlayerId) -> Option<PeerId> {
        self.members.iter().find(|member| member.seats.iter().any(|seat| seat.player == player)).map(|member| member.id)
    }

    pub(crate) fn is_gathering(&self) -> bool {
        !self.reserved.is_empty() || self.seats().count() < usize::from(self.min_players)
    }

    pub(crate) fn has_room_for(&self, players: &[PlayerId]) -> bool {
        let unseated = players.iter().filter(|&&player| self.reserved.iter().all(|seat| seat.player != player)).count();
        self.members.len() < MAX_MEMBERS && self.seats().count() + self.reserved.len() + unseated <= limits::SEATS
    }

    /// Whether a roster from another peer is one that these methods could have made.
    pub(crate) fn is_valid(&self) -> bool {
        let seats: Vec<u8> = self.seats().chain(self.reserved.iter().copied()).map(|seat| seat.number).collect();
        let is_free = |(at, seat): (usize, &u8)| usize::from(*seat) < limits::SEATS && !seats[..at].contains(seat);
        self.members.len() <= MAX_MEMBERS && seats.iter().enumerate().all(is_free)
    }

    /// Gives each player the seat that is kept for them, or else the lowest free one. Says whether it could.
    fn admit(&mut self, id: PeerId, players: &[PlayerId]) -> bool {
        let is_new =
            |(at, player): (usize, &PlayerId)| self.owner_of(*player).is_none() && !players[..at].contains(player);
        if !self.has_room_for(players) || self.member(id).is_some() || !players.iter().enumerate().all(is_new) {
            return false;
        }
        let mut seats = Vec::new();
        for &player in players {
            if let Some(at) = self.reserved.iter().position(|seat| seat.player == player) {
                seats.push(self.reserved.remove(at));
                continue;
            }
            let taken: Vec<u8> =
                self.seats().chain(self.reserved.iter().chain(&seats).copied()).map(|seat| seat.number).collect();
            let number = (0..=u8::MAX).find(|number| !taken.contains(number)).unwrap_or(u8::MAX);
            self.controls.push(Control::Join { seat: number, player });
            seats.push(Seat { number, player });
        }
        self.members.push(Member { id, seats });
        true
    }

    /// The next epoch. A joiner for whom there is no room is left out.
    pub(crate) fn after(&self, vote: &Vote) -> Self {
        let mut next = Self { epoch: vote.next_epoch(self.epoch), start: vote.tick, ..self.clone() };
        // An epoch that ran no tick hands its joins and leaves on.
        if vote.tick > self.start {
            next.controls.clear();
        }
        if vote.begin || !self.is_gathering() {
            next.min_players = 0;
            next.controls.extend(next.reserved.drain(..).map(|seat| Control::Leave { seat: seat.number }));
        }
        for gone in next.members.extract_if(.., |member| vote.removed.contains_key(&member.id)) {
            next.controls.extend(gone.seats.iter().map(|seat| Control::Leave { seat: seat.number }));
        }
        let mut joiners: Vec<_> = vote.joining.iter().collect();
        joiners.sort_by_key(|(_, joiner)| &joiner.players);
        for (&id, joiner) in joiners {
            next.admit(id, &joiner.players);
        }
        next.last_tick = vote.last_tick.map_or(next.last_tick, |last| last.max(vote.tick).min(next.last_tick));
        if let Some(level) = vote.level {
            next.level = level;
            next.level_changed = Some(vote.tick);
        }
        next
    }
}
