//! A member's part in ending an epoch: what it votes for, and how it takes up the next. The rules of voting are with
//! the roster.

use tickwire_replay::Frame;

use super::{Core, Role};
use crate::epoch::Epoch;
use crate::roster::Vote;
use crate::wire::{EpochVote, Frames, Goodbye, Message, PeerId};
use crate::{Departure, DriverError};

impl Core {
    /// Takes complete frames that another member had and we lack, on the way to the same vote.
    pub(super) fn handle_frames(&mut self, from: PeerId, frames: &Frames) -> Result<(), DriverError> {
        let Role::Member { epoch, replica } = &mut self.role else { return Ok(()) };
        if frames.epoch != replica.roster().epoch {
            return Ok(());
        }
        let Some(frames) = Frame::unpack(&frames.packed).ok().filter(|_| replica.roster().member(from).is_some())
        else {
            self.connections.stats.dropped.malformed += 1;
            return Ok(());
        };
        epoch.vote.get_or_insert_default();
        for frame in frames {
            if frame.tick == replica.timeline.complete + 1 {
                // A state that differs is found when the hashes are compared.
                replica.run_streamed(&frame)?;
                replica.complete_up_to(frame.tick, &mut |hash| epoch.hashes.push(hash));
            }
        }
        replica.timeline.repeat_predictions();
        Ok(())
    }

    /// Takes a member's word that a vote which we too have cast was carried.
    pub(super) fn handle_epoch_ended(&mut self, from: PeerId, ended: EpochVote) -> Result<(), DriverError> {
        let Role::Member { epoch, replica } = &self.role else { return Ok(()) };
        if ended.epoch != replica.roster().epoch {
            return Ok(());
        }
        let vote = ended.vote;
        // A newcomer had the vote from a member, which may have crashed before telling us. Its word counts while we have
        // removed nobody more: whoever carried that vote will cast no other, so none of our later ones can be carried.
        let keeps_all = |ours: &Vote| ours.removed.keys().all(|peer| vote.removed.contains_key(peer));
        let is_witness = vote.joining.contains_key(&from) && epoch.vote.as_ref().is_some_and(keeps_all);
        if replica.roster().member(from).is_none() && !is_witness {
            return Ok(());
        }
        let was_ours = epoch.vote.is_some() && vote.tick == replica.timeline.complete && self.holds_level(&vote);
        if was_ours && !vote.removed.contains_key(&self.connections.me) {
            return self.end_epoch(vote);
        }
        self.connections.stats.dropped.malformed += 1;
        Ok(())
    }

    /// Merges what is wanted here and elsewhere into our vote, sends that, and ends the epoch if all vote the same.
    pub(super) fn exchange_votes(&mut self) -> Result<(), DriverError> {
        if let Some(proposal) = self.proposal() {
            self.merge_vote(&proposal);
        }
        self.merge_peers_votes();
        self.fetch_voted_level();

        let Role::Member { epoch, replica } = &mut self.role else { return Ok(()) };
        let Some(vote) = &mut epoch.vote else { return Ok(()) };
        vote.tick = replica.timeline.complete;
        let ours = EpochVote { epoch: replica.roster().epoch, vote: vote.clone() };
        let mut is_carried = true;
        for peer in epoch.remaining_peers() {
            let link = self.connections.link(peer, None);
            if link.remote.vote_sent.as_ref() != Some(&ours) {
                link.reliable.send(&Message::Vote(ours.clone()));
                link.remote.vote_sent = Some(ours.clone());
            }
            is_carried &= link.remote.vote.as_ref() == Some(&ours);
        }
        // Every tick is agreed before the journal that could explain it goes.
        if is_carried && replica.agreed == ours.vote.tick { self.end_epoch(ours.vote) } else { Ok(()) }
    }

    fn merge_peers_votes(&mut self) {
        let Role::Member { epoch, replica } = &self.role else { return };
        let epoch_id = replica.roster().epoch;
        for peer in epoch.remaining_peers() {
            // A vote that was merged on an earlier round of this loop may have removed it.
            if matches!(&self.role, Role::Member { epoch, .. } if epoch.removes(peer)) {
                continue;
            }
            match self.connections.links.get(&peer).and_then(|link| link.remote.vote_in(epoch_id)).cloned() {
                Some(vote) if vote.removed.contains_key(&self.connections.me) => self.drop_peer(peer, Departure::Lost),
                Some(vote) => self.merge_vote(&vote),
                None => {}
            }
        }
    }

    fn merge_vote(&mut self, other: &Vote) {
        let holds_level = self.holds_level(other);
        let Role::Member { epoch, .. } = &mut self.role else { return };
        epoch.vote.get_or_insert_default().merge(other, holds_level);
        for &peer in other.removed.keys() {
            epoch.hashes.forget(peer);
        }
    }

    /// What the game and our joiners want changed, if anything. It waits while a desync is being looked into.
    fn proposal(&mut self) -> Option<Vote> {
        let joining = self.ready_joiners();
        let Role::Member { replica, .. } = &self.role else { return None };
        if self.open_desync.is_some() {
            return None;
        }
        let mut vote = Vote { joining, ..self.pending.vote(replica) };
        self.expire_absent(&mut vote);
        self.pending.add_kicks(self.role.replica()?.roster(), &mut vote);
        (vote != Vote::default()).then_some(vote)
    }

    /// Takes up the next epoch, as a member if it has this peer in it.
    pub(super) fn end_epoch(&mut self, vote: Vote) -> Result<(), DriverError> {
        let Some(next) = self.roster().map(|roster| roster.after(&vote)) else { return Ok(()) };
        let level = vote.level.filter(|_| !next.is_provisional()).and_then(|hash| self.find_level(hash));
        let mut carried = self.role.take_epoch().map(|epoch| epoch.into_turns_after(vote.tick)).unwrap_or_default();
        let dropped = if level.is_some() { self.inputs.drop_commands(&mut carried) } else { 0 };
        self.remember_rejoin_addresses();
        for (&peer, joiner) in &vote.joining {
            self.peer_addresses.extend(joiner.address.clone().map(|address| (peer, address)));
            self.is_apart &= !joiner.is_returning;
        }
        // One that is kicked may not have heard, or may have kicked us.
        let lost = vote.removed.iter().filter(|(_, why)| matches!(why, Departure::Lost | Departure::Kicked));
        for address in lost.filter_map(|(&peer, _)| self.address_of(peer)).collect::<Vec<_>>() {
            self.look_for(address);
        }
        let Some(replica) = self.role.replica_mut() else { return Ok(()) };
        let predicted_ticks = if level.is_some() { 0 } else { replica.timeline.world.tick() - vote.tick };
        let removed = vote.removed.clone();
        replica.end_epoch(vote, next, level, dropped, &mut self.output)?;
        let roster = replica.roster();
        let me = self.connections.me;
        self.peer_addresses.retain(|&id, _| roster.member(id).is_some());
        if roster.member(me).is_none() {
            return Ok(());
        }
        let epoch = Box::new(Epoch::new(roster, me, &replica.timeline.world, self.settings.max_prediction, carried)?);
        for (peer, why) in removed {
            self.connections.close(peer, Goodbye::Parted(why));
        }
        for peer in epoch.remaining_peers() {
            self.connections.link(peer, self.peer_addresses.get(&peer).cloned()).remote.join = None;
        }
        if let Some(replica) = self.role.take_replica() {
            self.role = Role::Member { epoch, replica };
        }
        // Predict as far as before, so that the picture does not jump back.
        for _ in 0..predicted_ticks {
            self.run_frame()?;
        }
        self.confirm_ticks();
        Ok(())
    }
}
