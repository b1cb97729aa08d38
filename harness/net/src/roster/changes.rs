//! What a vote does to a roster, and what the game is told of that.

use std::collections::BTreeMap;

use tickwire_sim::{Control, PlayerId, Tick, limits};

use super::{Fork, Joiner, Member, Roster, Seat, Vote};
use crate::wire::PeerId;
use crate::{Departure, Notice};

/// How many players who were lost, and how many who were kicked, are remembered.
const MAX_REMEMBERED: usize = 256;

fn remember(list: &mut Vec<PlayerId>, players: Vec<PlayerId>) {
    list.retain(|player| !players.contains(player));
    list.extend(players);
    list.drain(..list.len().saturating_sub(MAX_REMEMBERED));
}

impl Roster {
    /// Gives each player the seat that is kept for them, or else the lowest free one. A joiner that cannot have seats is
    /// left out.
    pub(super) fn admit(&mut self, id: PeerId, joiner: &Joiner) {
        let players = &joiner.players;
        if self.member(id).is_some() || self.refusal(joiner).is_some() {
            return;
        }
        if let Some(at) = self.absent.iter().position(|member| member.has_exactly(players)) {
            let member = self.absent.remove(at);
            let seats = players.iter().filter_map(|&player| member.seat_of(player)).collect();
            self.members.push(Member { id, seats, ..member });
            return;
        }
        if players.iter().any(|&player| self.owner_of(player).is_some()) {
            return;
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
        self.members.push(Member { id, join_order: self.joined_count, seats });
        self.joined_count = self.joined_count.saturating_add(1);
    }

    fn unseat(&mut self, member: &Member, why: Departure) {
        self.controls.extend(member.seats.iter().map(|seat| Control::Leave { seat: seat.number }));
        match why {
            Departure::Lost => remember(&mut self.lost, member.players()),
            Departure::Kicked => remember(&mut self.kicked, member.players()),
            Departure::Quit | Departure::Desynced => {}
        }
    }

    fn remove(&mut self, vote: &Vote) {
        // One that comes back as its time runs out keeps its seats.
        let is_back = |member: &Member| vote.joining.values().any(|joiner| member.has_exactly(&joiner.players));
        for member in std::mem::take(&mut self.absent) {
            match vote.removed.get(&member.id) {
                Some(&why) if why != Departure::Lost || !is_back(&member) => self.unseat(&member, why),
                _ => self.absent.push(member),
            }
        }
        for member in std::mem::take(&mut self.members) {
            match vote.removed.get(&member.id) {
                None => self.members.push(member),
                Some(Departure::Lost) => self.absent.push(member),
                Some(&why) => self.unseat(&member, why),
            }
        }
    }

    /// The next epoch.
    pub(crate) fn after(&self, vote: &Vote) -> Self {
        let mut next = Self {
            epoch: vote.next_epoch(self.epoch),
            epoch_count: self.epoch_count.saturating_add(1),
            start: vote.tick,
            is_paused: vote.is_paused.unwrap_or(self.is_paused),
            is_locked: vote.is_locked.unwrap_or(self.is_locked),
            max_players: vote.max_players.unwrap_or(self.max_players).min(limits::SEATS as u8),
            ..self.clone()
        };
        // An epoch that ran no tick hands its joins and leaves on.
        if vote.tick > self.start {
            next.controls.clear();
        }
        if vote.begin || !self.is_gathering() {
            next.min_players = 0;
            next.controls.extend(next.reserved.drain(..).map(|seat| Control::Leave { seat: seat.number }));
        }
        next.remove(vote);
        let mut joiners: Vec<_> = vote.joining.iter().collect();
        joiners.sort_by_key(|(_, joiner)| &joiner.players);
        for (&id, joiner) in joiners {
            next.admit(id, joiner);
        }
        next.last_tick = vote.last_tick.map_or(next.last_tick, |last| last.max(vote.tick).min(next.last_tick));
        let fork =
            self.provisional_since.unwrap_or(Fork { epoch_count: next.epoch_count, joined_count: self.joined_count });
        if next.has_majority(fork) || vote.confirm {
            next.provisional_since = None;
        } else if vote.loses_a_peer() {
            next.provisional_since = Some(fork);
        }
        // The journal does not reach back over a change of level, so a part that may give way makes none.
        if let Some(level) = vote.level.filter(|_| !next.is_provisional()) {
            next.level = level;
            next.level_changed = Some(vote.tick);
        }
        next
    }

    /// Tells who has come and gone by the `next` roster, which may be another part's.
    pub(crate) fn announce_changes(
        &self,
        next: &Self,
        tick: Tick,
        removed: &BTreeMap<PeerId, Departure>,
        notices: &mut Vec<Notice>,
    ) {
        let has = |list: &[Member], member: &Member| {
            list.iter().any(|other| other.join_order == member.join_order && other.has_exactly(&member.players()))
        };
        let is_seated = |roster: &Self, member: &Member| has(&roster.members, member) || has(&roster.absent, member);
        for member in self.seated().filter(|member| !is_seated(next, member)) {
            let players = member.players();
            let was_kicked = players.iter().any(|player| next.kicked.contains(player));
            let guess = if was_kicked { Departure::Kicked } else { Departure::Lost };
            notices.push(Notice::PeerLeft { players, tick, why: removed.get(&member.id).copied().unwrap_or(guess) });
        }
        for member in next.seated() {
            if !is_seated(self, member) {
                notices.push(Notice::PeerJoined { players: member.players(), tick });
            }
            match (has(&self.absent, member), has(&next.absent, member)) {
                (false, true) => notices.push(Notice::PeerIdle { players: member.players(), tick }),
                (true, false) => notices.push(Notice::PeerReturned { players: member.players(), tick }),
                _ => {}
            }
        }
        match (self.is_paused, next.is_paused) {
            (false, true) => notices.push(Notice::Paused { tick }),
            (true, false) => notices.push(Notice::Resumed { tick }),
            _ => {}
        }
    }
}
