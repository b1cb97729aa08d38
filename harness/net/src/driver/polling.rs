//! The order of one call, and where each thing that arrives goes.

use std::time::Duration;

use super::{Driver, Role};
use crate::wire::{Arrival, Message, PeerId, Play, Position, Status};
use crate::{DriverError, Notice, Transport};

/// The least time between pulses, which bounds a link's traffic whatever the tick rate.
const MIN_PULSE: Duration = Duration::from_millis(14);
const MAX_PULSE: Duration = Duration::from_millis(50);

impl<T: Transport> Driver<T> {
    /// Does whatever is due by the transport's clock. Call it once a frame, or at least once a tick.
    ///
    /// The world moves on at the level's tick rate, however often this is called. After an error the peer has left,
    /// and every call gives that error until it [rejoins](Self::rejoin).
    pub fn advance(&mut self) -> Result<Vec<Notice>, DriverError> {
        if !matches!(self.role, Role::Out(_))
            && let Err(cause) = self.poll()
        {
            self.leave();
            self.role = Role::Out(Some(cause));
        }
        match &self.role {
            Role::Out(Some(cause)) if self.outlet.notices.is_empty() => Err(cause.clone()),
            _ => Ok(std::mem::take(&mut self.outlet.notices)),
        }
    }

    fn poll(&mut self) -> Result<(), DriverError> {
        let before = self.replica.as_ref().map(|replica| replica.timeline.position);
        for arrival in self.post.receive(matches!(self.role, Role::Member(_))) {
            self.take(arrival)?;
        }
        self.follow()?;
        self.watch_for_silence();
        self.play()?;
        self.compare_hashes();
        self.regroup()?;
        self.feed();
        if let Some(replica) = &mut self.replica {
            replica.timeline.predict(&mut self.outlet.notices);
            let followers = self.post.links.values().filter(|link| link.notes.request.is_some());
            replica.tidy(followers.filter_map(|link| Some(link.notes.fed?.tick)).fold(replica.agreed, u64::min))?;
        }
        self.pulse(self.replica.as_ref().map(|replica| replica.timeline.position) != before);
        Ok(())
    }

    fn take(&mut self, arrival: Arrival<T::Address>) -> Result<(), DriverError> {
        match (arrival, &self.role) {
            (_, Role::Out(_)) => {}
            (Arrival::Message(from, _) | Arrival::Play(from, ..), Role::Member(epoch)) if epoch.removes(from) => {}
            (Arrival::Message(from, Message::WantLevel(hash)), _) => self.send_level(from, hash),
            (Arrival::Message(from, Message::Level(bytes)), _) => self.take_level(from, &bytes)?,
            (Arrival::Message(from, Message::Request(request)), _) => self.answer(from, request)?,
            (Arrival::Message(from, Message::Vote(epoch, vote)), _) => {
                self.post.links.entry(from).and_modify(|link| link.notes.vote = Some((epoch, vote)));
            }
            (Arrival::Message(from, Message::Testimony(tick, testimony)), _) => {
                self.post.links.entry(from).and_modify(|link| link.notes.testimony = Some((tick, testimony)));
            }
            (arrival, Role::Follower(_)) => self.take_as_follower(arrival)?,
            (Arrival::Play(from, position, play), _) => self.take_play(from, position, &play),
            (Arrival::Message(from, Message::Frames(epoch, bytes)), _) => self.take_frames(from, epoch, &bytes)?,
            (Arrival::Message(from, Message::Ended(epoch, vote)), _) => self.take_ending(from, epoch, vote)?,
            (Arrival::Departed(peer, why), _) => self.part_with(peer, why),
            (Arrival::Opened(..) | Arrival::Shut(_) | Arrival::Message(..), _) => self.post.stats.dropped.stale += 1,
        }
        Ok(())
    }

    fn take_play(&mut self, from: PeerId, position: Position, play: &Play) {
        let (Role::Member(epoch), Some(replica)) = (&mut self.role, &self.replica) else { return };
        if position.epoch != replica.roster().epoch {
            self.post.stats.dropped.stale += 1;
        } else if epoch.incoming(from, play).is_none() {
            self.post.stats.dropped.malformed += 1;
        }
    }

    /// Sends after a tick, or failing that often enough to repeat what was lost.
    fn pulse(&mut self, has_ticked: bool) {
        let wait = if has_ticked { MIN_PULSE } else { (self.period() * 3 / 2).clamp(MIN_PULSE, MAX_PULSE) };
        if self.pulsed.is_some_and(|last| self.post.now < last + wait) {
            return;
        }
        self.pulsed = Some(self.post.now);
        for peer in self.post.links.keys().copied().collect::<Vec<_>>() {
            let status = match (&self.role, &self.replica) {
                (Role::Follower(follower), _) => Status { position: follower.position(), play: None },
                (Role::Member(epoch), Some(replica)) if !epoch.removes(peer) => {
                    let play = epoch.outgoing(peer);
                    // Answering a peer of another match would keep it from timing this one out.
                    let is_joining = epoch.vote.as_ref().is_some_and(|vote| vote.joining.contains_key(&peer));
                    if play.is_none() && !is_joining && self.post.links[&peer].notes.request.is_none() {
                        continue;
                    }
                    Status { position: Some(replica.history.position()), play }
                }
                _ => continue,
            };
            self.post.pulse(peer, status);
        }
    }
}
