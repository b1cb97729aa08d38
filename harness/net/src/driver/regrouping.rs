//! A member's part in ending an epoch: what it votes for, and how it takes up the next. The rules of voting are with
//! the roster.

use std::collections::VecDeque;

use tickwire_replay::Frame;

use super::{Driver, Role};
use crate::epoch::Epoch;
use crate::roster::Vote;
use crate::turns::Turn;
use crate::wire::{Message, PeerId, decoded};
use crate::{Departure, DriverError, InputQueue, Transport};

/// How many addresses of past and present members are kept, to rejoin through.
const DOORS: usize = 64;

impl<T: Transport> Driver<T> {
    /// Goes on without a peer.
    pub(super) fn part_with(&mut self, peer: PeerId, why: Departure) {
        match (&mut self.role, &self.replica) {
            (Role::Member(epoch), Some(replica)) if replica.roster().member(peer).is_some() => {
                epoch.vote.get_or_insert_default().remove(peer, why);
                epoch.agreement.forget(peer);
            }
            _ => self.post.retire(peer),
        }
    }

    pub(super) fn watch_for_silence(&mut self) {
        let (Role::Member(epoch), Some(replica)) = (&self.role, &self.replica) else { return };
        let (now, timeout, mut members) = (self.post.now, self.settings.timeout, Vec::new());
        for peer in epoch.companions() {
            // A peer that has taken an epoch which we never will is in another match, however much it talks.
            let mut apart = std::time::Duration::ZERO;
            if let Some(notes) = self.post.links.get_mut(&peer).map(|link| &mut link.notes) {
                let is_kin = notes
                    .position
                    .is_some_and(|at| replica.history.eras().rev().any(|era| era.roster.epoch == at.epoch));
                notes.apart_since = notes.apart_since.or(Some(now)).filter(|_| !is_kin);
                apart = now - notes.apart_since.unwrap_or(now);
            }
            members.push((peer, self.post.silence(peer).max(apart)));
        }
        let others = self.post.links.keys().copied().filter(|&peer| replica.roster().member(peer).is_none());
        let mut lost: Vec<PeerId> = others.filter(|&peer| self.post.silence(peer) > timeout).collect();
        // A peer that has gone deaf loses all the others at once, and so cannot turn one of them against another.
        if members.iter().any(|member| member.1 > timeout) {
            lost.extend(members.iter().filter(|member| member.1 > timeout / 2).map(|member| member.0));
        }
        lost.into_iter().for_each(|peer| self.part_with(peer, Departure::Lost));
    }

    /// Takes confirmed frames that another member had and we lack, on the way to the same vote.
    pub(super) fn take_frames(&mut self, from: PeerId, of: u64, bytes: &[u8]) -> Result<(), DriverError> {
        let (Role::Member(epoch), Some(replica)) = (&mut self.role, &mut self.replica) else { return Ok(()) };
        if of != replica.roster().epoch {
            return Ok(());
        }
        let Some(frames) = Frame::unpack(bytes).ok().filter(|_| replica.roster().member(from).is_some()) else {
            self.post.stats.dropped.malformed += 1;
            return Ok(());
        };
        epoch.vote.get_or_insert_default();
        for frame in frames {
            if frame.tick == replica.timeline.confirmed + 1 {
                // A state that differs is found when the hashes are compared.
                replica.run_fed(&frame)?;
                replica.publish(frame.tick, &mut self.outlet, |hash| epoch.agreement.confirm(hash));
            }
        }
        replica.timeline.repeat_predictions();
        Ok(())
    }

    /// Takes a member's word that a vote which we too have cast was carried.
    pub(super) fn take_ending(&mut self, from: PeerId, of: u64, vote: Vote) -> Result<(), DriverError> {
        let (Role::Member(epoch), Some(replica)) = (&self.role, &self.replica) else { return Ok(()) };
        if of != replica.roster().epoch {
            return Ok(());
        }
        // A newcomer had the vote from a member, which may have crashed before telling us. Its word counts while we have
        // removed nobody more: whoever carried that vote will cast no other, so none of our later ones can be carried.
        let keeps_all = |ours: &Vote| ours.removed.keys().all(|peer| vote.removed.contains_key(peer));
        let is_witness = vote.joining.contains_key(&from) && epoch.vote.as_ref().is_some_and(keeps_all);
        if replica.roster().member(from).is_none() && !is_witness {
            return Ok(());
        }
        let was_ours = epoch.vote.is_some() && vote.tick == replica.timeline.confirmed && self.holds_level(&vote);
        if was_ours && !vote.removed.contains_key(&self.post.me) {
            return self.end_epoch(vote);
        }
        self.post.stats.dropped.malformed += 1;
        Ok(())
    }

    pub(super) fn regroup(&mut self) -> Result<(), DriverError> {
        let wanted = self.wanted();
        self.vote_for(wanted);
        let (Role::Member(epoch), Some(replica)) = (&self.role, &self.replica) else { return Ok(()) };
        let (of, confirmed) = (replica.roster().epoch, replica.timeline.confirmed);
        for peer in epoch.companions() {
            let vote = self.post.links.get(&peer).and_then(|link| link.notes.vote.clone()).filter(|vote| vote.0 == of);
            match vote.filter(|_| !matches!(&self.role, Role::Member(epoch) if epoch.removes(peer))) {
                Some((_, vote)) if vote.removed.contains_key(&self.post.me) => self.part_with(peer, Departure::Lost),
                vote => self.vote_for(vote.map(|vote| vote.1)),
            }
        }
        self.fetch_voted_level();
        let (Role::Member(epoch), Some(replica)) = (&mut self.role, &mut self.replica) else { return Ok(()) };
        let Some(vote) = &mut epoch.vote else { return Ok(()) };
        vote.tick = confirmed;
        let (cast, mut is_carried) = (Some((of, vote.clone())), true);
        for peer in epoch.companions() {
            let link = self.post.link(peer, None);
            if let Some((of, vote)) = cast.clone().filter(|_| link.notes.vote_sent != cast) {
                link.side.send(&Message::Vote(of, vote));
                link.notes.vote_sent.clone_from(&cast);
            }
            is_carried &= link.notes.vote == cast;
        }
        // Every tick is agreed before the journal that could explain it goes.
        match cast.filter(|_| is_carried && replica.agreed == confirmed) {
            Some((_, vote)) => self.end_epoch(vote),
            None => Ok(()),
        }
    }

    fn vote_for(&mut self, other: Option<Vote>) {
        let holds_level = other.as_ref().is_some_and(|other| self.holds_level(other));
        let (Role::Member(epoch), Some(other)) = (&mut self.role, other) else { return };
        epoch.vote.get_or_insert_default().merge(&other, holds_level);
        other.removed.keys().for_each(|&peer| epoch.agreement.forget(peer));
    }

    /// What the game and our applicants want changed, if anything. It waits while a desync is being looked into.
    fn wanted(&mut self) -> Option<Vote> {
        let joining = self.applicants();
        let replica =
            self.replica.as_ref().filter(|_| matches!(self.role, Role::Member(_)) && self.dispute.is_none())?;
        let (roster, wishes) = (replica.roster(), &mut self.wishes);
        wishes.level.take_if(|(_, tick)| roster.level_changed >= Some(*tick) || replica.agreed >= roster.last_tick);
        wishes.last_tick.take_if(|tick| roster.last_tick <= roster.start.max(*tick));
        wishes.begin &= roster.is_gathering();
        let level = wishes.level.as_ref().filter(|wish| wish.1 <= replica.timeline.confirmed).map(|wish| wish.0.hash());
        let vote = Vote { joining, level, last_tick: wishes.last_tick, begin: wishes.begin, ..Vote::default() };
        (vote != Vote::default()).then_some(vote)
    }

    /// Takes up the next epoch, as a member if it has this peer in it.
    pub(super) fn end_epoch(&mut self, vote: Vote) -> Result<(), DriverError> {
        let level = vote.level.and_then(|hash| self.level(hash));
        let mut carried = match std::mem::replace(&mut self.role, Role::Out(None)) {
            Role::Member(epoch) => epoch.into_turns_after(vote.tick),
            other => {
                self.role = other;
                VecDeque::new()
            }
        };
        let dropped = if level.is_some() { self.drop_commands(&mut carried) } else { 0 };
        self.note_doors();
        self.book.extend(decoded(vote.joining.iter().map(|(&id, applicant)| (id, &applicant.address))));
        let Some(replica) = &mut self.replica else { return Ok(()) };
        let ahead = if level.is_some() { 0 } else { replica.timeline.world.tick() - vote.tick };
        let removed: Vec<PeerId> = vote.removed.keys().copied().collect();
        replica.turn_over(vote, level, dropped, &mut self.outlet)?;
        let (roster, me) = (replica.roster(), self.post.me);
        self.book.retain(|&id, _| roster.member(id).is_some());
        if roster.member(me).is_none() {
            return Ok(());
        }
        let epoch = Epoch::new(roster, me, &replica.timeline.world, self.settings.max_prediction, carried)?;
        removed.into_iter().for_each(|peer| self.post.retire(peer));
        for peer in epoch.companions() {
            self.post.link(peer, self.book.get(&peer).cloned()).notes.request = None;
        }
        self.role = Role::Member(Box::new(epoch));
        // Predict as far as before, so that the picture does not jump back.
        (0..ahead).try_for_each(|_| self.run_frame().map(drop))
    }

    /// Commands name props and items by their place in a level, so in another they would do something else.
    fn drop_commands(&mut self, carried: &mut VecDeque<Turn>) -> usize {
        let mut dropped = self.queues.iter_mut().map(InputQueue::drop_commands).sum();
        for input in carried.iter_mut().flat_map(|turn| &mut turn[..self.queues.len()]) {
            dropped += usize::from(input.command().is_some());
            *input = input.held();
        }
        dropped
    }

    /// Remembers where the other members are.
    pub(super) fn note_doors(&mut self) {
        let members = self.replica.iter().flat_map(|replica| &replica.roster().members).map(|member| member.id);
        for id in members.chain(self.book.keys().copied()).filter(|&id| id != self.post.me) {
            let heard_from = self.post.links.get(&id).and_then(|link| link.address.as_ref());
            if let Some(address) = heard_from.or(self.book.get(&id)) {
                self.doors.retain(|door| door != address);
                self.doors.insert(0, address.clone());
            }
        }
        self.doors.truncate(DOORS);
    }
}
