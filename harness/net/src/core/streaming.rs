//! A member streams complete frames, and the votes that ended epochs, to peers that are behind.
//!
//! A follower gets only agreed ticks, which every member holds, so whoever it turns to next can go on from there. A
//! member gets all that is complete, but only once a vote has stopped the session.

use tickwire_replay::Frame;

use super::{Core, Role};
use crate::Departure;
use crate::history::EpochLog;
use crate::wire::{EpochVote, Frames, Message, Position};

const FRAMES_PER_MESSAGE: usize = 256;

impl Core {
    pub(super) fn stream_frames(&mut self) {
        let Role::Member { epoch, replica } = &self.role else { return };
        let logs: Vec<&EpochLog> = replica.history.epochs().collect();
        let locate = |at: Position| Some((logs.iter().rposition(|log| log.roster.epoch == at.epoch)?, at.tick));
        let mut too_far_behind = Vec::new();
        for (&peer, link) in self.connections.links.iter_mut().filter(|(peer, _)| !epoch.removes(**peer)) {
            let limit = match replica.roster().member(peer) {
                Some(_) if epoch.vote.is_some() => replica.timeline.complete,
                Some(_) => replica.roster().start,
                None if link.remote.join.as_ref().is_some_and(|join| join.is_accepted) => replica.agreed,
                None => continue,
            };
            let Some(acked) = link.remote.position.and_then(locate) else { continue };
            let (mut index, mut tick) = acked.max(link.remote.streamed_to.and_then(locate).unwrap_or(acked));
            while !link.reliable.is_congested() {
                let log = logs[index];
                let Some(frames) = log.frames_after(tick.min(log.last_tick())) else {
                    too_far_behind.push(peer);
                    break;
                };
                let frames: Vec<&Frame> =
                    frames.take_while(|frame| frame.tick <= limit).take(FRAMES_PER_MESSAGE).collect();
                if let Some(last) = frames.last() {
                    tick = last.tick;
                    let packed = Frame::pack(frames);
                    let confirmed = replica.timeline.confirmed;
                    link.reliable.send(&Message::Frames(Frames { epoch: log.roster.epoch, packed, confirmed }));
                } else if let Some(vote) = &log.ended_by {
                    link.reliable.send(&Message::EpochEnded(EpochVote { epoch: log.roster.epoch, vote: vote.clone() }));
                    index += 1;
                } else {
                    break;
                }
            }
            link.remote.streamed_to = Some(Position { epoch: logs[index].roster.epoch, tick });
        }
        // These must start again from a snapshot.
        for peer in too_far_behind {
            self.drop_peer(peer, Departure::Lost);
        }
    }
}
