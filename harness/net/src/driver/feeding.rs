//! A member sends confirmed frames, and the votes that ended epochs, to peers that are behind.
//!
//! A follower gets only agreed ticks, which every member holds, so whoever it turns to next can go on from there. A
//! member gets all that is confirmed, but only once a vote has stopped the session.

use tickwire_replay::Frame;

use super::{Driver, Role};
use crate::Transport;
use crate::history::Era;
use crate::wire::{Message, Position};

/// The most frames in one message.
const BATCH: usize = 256;

impl<T: Transport> Driver<T> {
    pub(super) fn feed(&mut self) {
        let (Role::Member(epoch), Some(replica)) = (&self.role, &self.replica) else { return };
        let eras: Vec<&Era> = replica.history.eras().collect();
        let place = |at: Position| Some((eras.iter().rposition(|era| era.roster.epoch == at.epoch)?, at.tick));
        let mut unreachable = Vec::new();
        for (&peer, link) in self.post.links.iter_mut().filter(|(peer, _)| !epoch.removes(**peer)) {
            let limit = match replica.roster().member(peer) {
                Some(_) if epoch.vote.is_some() => replica.timeline.confirmed,
                Some(_) => replica.roster().start,
                None if link.notes.request.is_some() => replica.agreed,
                None => continue,
            };
            let Some(position) = link.notes.position else { continue };
            let Some((mut index, mut tick)) =
                place(position).map(|said| said.max(link.notes.fed.and_then(place).unwrap_or(said)))
            else {
                continue;
            };
            while !link.side.is_congested() {
                let era = eras[index];
                let Some(frames) = era.after(tick.min(era.last_tick())) else {
                    unreachable.push(peer);
                    break;
                };
                let frames: Vec<&Frame> = frames.take_while(|frame| frame.tick <= limit).take(BATCH).collect();
                if let Some(last) = frames.last() {
                    tick = last.tick;
                    link.side.send(&Message::Frames(era.roster.epoch, Frame::pack(frames)));
                } else if let Some(vote) = &era.ending {
                    link.side.send(&Message::Ended(era.roster.epoch, vote.clone()));
                    index += 1;
                } else {
                    break;
                }
            }
            link.notes.fed = Some(Position { epoch: eras[index].roster.epoch, tick });
        }
        // It is so far behind that it must start again from a snapshot.
        unreachable.into_iter().for_each(|peer| self.part_with(peer, crate::Departure::Lost));
    }
}
