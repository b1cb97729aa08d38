//! Who is in a match, and on what terms.
//!
//! A match is a run of epochs, each with a fixed roster, and a vote ends each. A member that is lost is *absent*: it has
//! no link and no vote, and its players stand idle in their seats until a peer takes them over or the timeout ends them.
//!
//! Those that lose a member cannot tell whether it crashed or is playing on. If they are not the majority, their epochs are
//! *provisional*: they play, but confirm nothing, so that they can give way to the majority without taking anything back.

mod changes;
#[cfg(test)]
mod tests;
mod vote;

use std::cmp::Reverse;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Control, Digest, PlayerId, Tick, World, limits};

pub(crate) use self::vote::{Joiner, Vote};
use crate::settings::TIMEOUTS;
use crate::wire::{JoinReject, PeerId};
use crate::{Lobby, Settings};

/// A seat for each, and a host that has none.
pub(crate) const MAX_MEMBERS: usize = limits::SEATS + 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Seat {
    pub(crate) number: u8,
    pub(crate) player: PlayerId,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) id: PeerId,
    /// How many joined before it. It outlasts an absence.
    pub(crate) join_order: u32,
    pub(crate) seats: Vec<Seat>,
}

impl Member {
    pub(crate) fn players(&self) -> Vec<PlayerId> {
        self.seats.iter().map(|seat| seat.player).collect()
    }

    pub(crate) fn lowest_seat(&self) -> Option<u8> {
        self.seats.iter().map(|seat| seat.number).min()
    }

    fn seat_of(&self, player: PlayerId) -> Option<Seat> {
        self.seats.iter().copied().find(|seat| seat.player == player)
    }

    fn has_exactly(&self, players: &[PlayerId]) -> bool {
        self.seats.len() == players.len() && self.seats.iter().all(|seat| players.contains(&seat.player))
    }
}

/// Of two parts of a match that hear each other, the one with the higher rank goes on and the other joins it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Rank {
    /// Until when it had the majority, in epochs. A part that had it later has confirmed more.
    confirmed_until: u32,
    members: u8,
    earliest_to_join: Reverse<u32>,
    epoch: u64,
}

/// Where a part of a match began to be provisional.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Fork {
    epoch_count: u32,
    joined_count: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Roster {
    pub(crate) match_id: u64,
    /// A hash of the match's beginning and of every vote since, and how many votes those are.
    pub(crate) epoch: u64,
    epoch_count: u32,
    provisional_since: Option<Fork>,
    /// The tick before the epoch's first.
    pub(crate) start: Tick,
    pub(crate) members: Vec<Member>,
    pub(crate) absent: Vec<Member>,
    joined_count: u32,
    /// Seats of the start state whose players have not come yet.
    reserved: Vec<Seat>,
    /// The latest players who were lost, whom a lock does not keep out, and those who were kicked.
    lost: Vec<PlayerId>,
    kicked: Vec<PlayerId>,
    /// How many players the first tick waits for.
    min_players: u8,
    pub(crate) max_players: u8,
    pub(crate) is_locked: bool,
    pub(crate) is_paused: bool,
    /// The host's settings, so that no joiner's can cost a player their place.
    pub(crate) idle_after: Duration,
    pub(crate) timeout: Duration,
    /// The joins and leaves of the epoch's first tick.
    pub(crate) controls: Vec<Control>,
    pub(crate) last_tick: Tick,
    pub(crate) level: Digest,
    pub(crate) first_level: Digest,
    pub(crate) level_changed: Option<Tick>,
}

impl Roster {
    /// The first epoch, with only the host in it. `None` if the world has too few free seats for its players.
    pub(crate) fn first(world: &World, host: PeerId, settings: &Settings) -> Option<Self> {
        let level = world.content().hash();
        let mut roster = Self {
            match_id: host.0,
            epoch: host.0,
            epoch_count: 0,
            provisional_since: None,
            start: world.tick(),
            members: Vec::new(),
            absent: Vec::new(),
            joined_count: 0,
            reserved: world.seats().map(|(number, player)| Seat { number, player }).collect(),
            lost: Vec::new(),
            kicked: Vec::new(),
            min_players: settings.wait_for,
            max_players: settings.max_players,
            is_locked: false,
            is_paused: false,
            idle_after: settings.idle_after.min(settings.timeout),
            timeout: settings.timeout,
            controls: Vec::new(),
            last_tick: Tick::MAX,
            level,
            first_level: level,
            level_changed: None,
        };
        roster.admit(host, &Joiner { players: settings.players.clone(), is_returning: false, address: None });
        (!roster.members.is_empty()).then_some(roster)
    }

    pub(crate) fn member(&self, id: PeerId) -> Option<&Member> {
        self.members.iter().find(|member| member.id == id)
    }

    /// The members and the absent.
    fn seated(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().chain(&self.absent)
    }

    fn seats(&self) -> impl Iterator<Item = Seat> {
        self.seated().flat_map(|member| member.seats.iter().copied())
    }

    pub(crate) fn seat_of(&self, player: PlayerId) -> Option<u8> {
        self.seated().find_map(|member| member.seat_of(player)).map(|seat| seat.number)
    }

    /// The member that a player is at, or was at if it is absent.
    pub(crate) fn owner_of(&self, player: PlayerId) -> Option<PeerId> {
        self.seated().find(|member| member.seat_of(player).is_some()).map(|member| member.id)
    }

    /// The members' players, without the idle ones.
    pub(crate) fn players(&self) -> Vec<PlayerId> {
        Self::by_seat(&self.members)
    }

    fn by_seat(members: &[Member]) -> Vec<PlayerId> {
        let in_seat = |number| members.iter().flat_map(|member| &member.seats).find(|seat| seat.number == number);
        (0..limits::SEATS as u8).filter_map(in_seat).map(|seat| seat.player).collect()
    }

    pub(crate) fn lobby(&self) -> Lobby {
        Lobby {
            players: self.players(),
            idle: Self::by_seat(&self.absent),
            max_players: self.max_players,
            is_locked: self.is_locked,
            is_paused: self.is_paused,
        }
    }

    pub(crate) fn is_gathering(&self) -> bool {
        !self.reserved.is_empty() || self.seats().count() < usize::from(self.min_players)
    }

    pub(crate) fn is_provisional(&self) -> bool {
        self.provisional_since.is_some()
    }

    fn earliest_to_join(members: &[Member]) -> Reverse<u32> {
        Reverse(members.iter().map(|member| member.join_order).min().unwrap_or(u32::MAX))
    }

    /// Whether the members outnumber the absent, or are as many and have the earliest to join. Those who joined since the
    /// fork do not count, because the other part knows nothing of them.
    fn has_majority(&self, fork: Fork) -> bool {
        let weight = |members: &[Member]| {
            let counted = members.iter().filter(|member| member.join_order < fork.joined_count);
            (counted.count(), Self::earliest_to_join(members))
        };
        weight(&self.members) > weight(&self.absent)
    }

    pub(crate) fn rank(&self) -> Rank {
        Rank {
            confirmed_until: self.provisional_since.map_or(u32::MAX, |fork| fork.epoch_count),
            members: self.members.len() as u8,
            earliest_to_join: Self::earliest_to_join(&self.members),
            epoch: self.epoch,
        }
    }

    /// Whether a joiner has just the players of an absent member, and so would take its seats.
    pub(crate) fn is_awaited(&self, joiner: &Joiner) -> bool {
        self.absent.iter().any(|member| member.has_exactly(&joiner.players))
    }

    /// What keeps a joiner out, besides a player of its own who has a seat already.
    pub(crate) fn refusal(&self, joiner: &Joiner) -> Option<JoinReject> {
        let Joiner { players, is_returning, .. } = joiner;
        let has_seat = |player: &PlayerId| self.seats().chain(self.reserved.clone()).any(|seat| seat.player == *player);
        let is_expected = |player: &PlayerId| has_seat(player) || self.lost.contains(player);
        let unseated = players.iter().filter(|player| !has_seat(player)).count();
        let taken = self.seats().count() + self.reserved.len();
        let has_no_room =
            self.seated().count() >= MAX_MEMBERS || unseated > 0 && taken + unseated > self.max_players.into();
        let has_duplicates = players.iter().enumerate().any(|(at, player)| players[..at].contains(player));
        if let Some(&player) = players.iter().find(|player| self.kicked.contains(player)) {
            Some(JoinReject::Kicked(player))
        } else if self.is_locked && !is_returning && !players.iter().all(is_expected) {
            Some(JoinReject::Locked)
        } else if has_duplicates || has_no_room && !self.is_awaited(joiner) {
            Some(JoinReject::Full)
        } else {
            None
        }
    }

    /// Whether a roster from another peer is one that these methods could have made.
    pub(crate) fn is_valid(&self) -> bool {
        let seats: Vec<u8> = self.seats().chain(self.reserved.iter().copied()).map(|seat| seat.number).collect();
        let is_free = |(at, seat): (usize, &u8)| usize::from(*seat) < limits::SEATS && !seats[..at].contains(seat);
        self.seated().count() <= MAX_MEMBERS
            && seats.iter().enumerate().all(is_free)
            && usize::from(self.max_players) <= limits::SEATS
            && TIMEOUTS.contains(&self.timeout)
            && TIMEOUTS.contains(&self.idle_after)
    }
}
