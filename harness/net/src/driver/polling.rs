//! The order of one call, and where each thing that arrives goes.

use std::time::Duration;

use super::{Driver, Role};
use crate::wire::{Incoming, InputBatch, Message, PeerId, Position, Status};
use crate::{DriverError, Notice, Transport};

/// The least time between packets, which bounds a link's traffic whatever the tick rate.
const MIN_SEND_INTERVAL: Duration = Duration::from_millis(14);
const MAX_SEND_INTERVAL: Duration = Duration::from_millis(50);

impl<T: Transport> Driver<T> {
    /// Does whatever is due by the transport's clock. Call it once a frame, or at least once a tick.
    ///
    /// The world moves on at the level's tick rate, however often this is called. After an error the peer has left,
    /// and every call gives that error until it [rejoins](Self::rejoin).
    #[doc(alias("poll", "update"))]
    pub fn advance(&mut self) -> Result<Vec<Notice>, DriverError> {
        if !matches!(self.role, Role::Left { .. })
            && let Err(cause) = self.poll()
        {
            self.leave();
            self.role = Role::Left { error: Some(cause), replica: self.role.take_replica() };
        }
        match &self.role {
            Role::Left { error: Some(cause), .. } if self.output.notices.is_empty() => Err(cause.clone()),
            _ => Ok(std::mem::take(&mut self.output.notices)),
        }
    }

    fn poll(&mut self) -> Result<(), DriverError> {
        let position = |role: &Role| role.replica().map(|replica| replica.timeline.position);
        let before = position(&self.role);
        for incoming in self.connections.receive(self.role.is_member()) {
            self.handle(incoming)?;
        }
        self.follow()?;
        self.drop_silent_peers();
        self.run_due_frames()?;
        self.compare_hashes();
        self.exchange_votes()?;
        self.stream_frames();
        if let Some(replica) = self.role.replica_mut() {
            replica.timeline.announce_predictions(&mut self.output.notices);
            let followers = self.connections.links.values().filter(|link| link.remote.is_follower());
            let streamed = followers.filter_map(|link| Some(link.remote.streamed_to?.tick));
            replica.prune(streamed.fold(replica.agreed, u64::min))?;
        }
        self.send_packets(position(&self.role) != before);
        Ok(())
    }

    fn handle(&mut self, incoming: Incoming<T::Address>) -> Result<(), DriverError> {
        match (incoming, &self.role) {
            (_, Role::Left { .. }) => {}
            (Incoming::Message(from, _) | Incoming::Inputs(from, ..), Role::Member { epoch, .. })
                if epoch.removes(from) => {}
            (Incoming::Message(from, Message::LevelRequest(hash)), _) => self.handle_level_request(from, hash),
            (Incoming::Message(from, Message::Level(bytes)), _) => self.handle_level(from, &bytes)?,
            (Incoming::Message(from, Message::JoinRequest(request)), _) => self.handle_join_request(from, request)?,
            (Incoming::Message(from, Message::Vote(vote)), _) => {
                if let Some(link) = self.connections.links.get_mut(&from) {
                    link.remote.vote = Some(vote);
                }
            }
            (Incoming::Message(from, Message::Testimony(testimony)), _) => {
                if let Some(link) = self.connections.links.get_mut(&from) {
                    link.remote.testimony = Some(testimony);
                }
            }
            (incoming, Role::Follower { .. }) => self.handle_as_follower(incoming)?,
            (Incoming::Inputs(from, position, inputs), _) => self.handle_inputs(from, position, &inputs),
            (Incoming::Message(from, Message::Frames { epoch, packed }), _) => {
                self.handle_frames(from, epoch, &packed)?;
            }
            (Incoming::Message(from, Message::EpochEnded(ended)), _) => self.handle_epoch_ended(from, ended)?,
            (Incoming::Disconnected(peer, why), _) => self.drop_peer(peer, why),
            (Incoming::ProbeAnswered(..) | Incoming::ProbeRejected(_) | Incoming::Message(..), _) => {
                self.connections.stats.dropped.stale += 1;
            }
        }
        Ok(())
    }

    fn handle_inputs(&mut self, from: PeerId, position: Position, inputs: &InputBatch) {
        let Role::Member { epoch, replica } = &mut self.role else { return };
        if position.epoch != replica.roster().epoch {
            self.connections.stats.dropped.stale += 1;
        } else if epoch.receive_inputs(from, inputs).is_none() {
            self.connections.stats.dropped.malformed += 1;
        }
    }

    /// Sends after a tick, or failing that often enough to repeat what was lost.
    fn send_packets(&mut self, has_ticked: bool) {
        let resend_interval = (self.tick_period() * 3 / 2).clamp(MIN_SEND_INTERVAL, MAX_SEND_INTERVAL);
        let interval = if has_ticked { MIN_SEND_INTERVAL } else { resend_interval };
        if self.last_sent.is_some_and(|last| self.connections.now < last + interval) {
            return;
        }
        self.last_sent = Some(self.connections.now);
        for peer in self.connections.links.keys().copied().collect::<Vec<_>>() {
            let status = match &self.role {
                Role::Follower { follower, .. } => Status { position: follower.position(), inputs: None },
                Role::Member { epoch, replica } if !epoch.removes(peer) => {
                    let inputs = epoch.inputs_for(peer);
                    // Answering a peer of another match would keep it from timing this one out.
                    let is_joining = epoch.vote.as_ref().is_some_and(|vote| vote.joining.contains_key(&peer));
                    if inputs.is_none() && !is_joining && !self.connections.links[&peer].remote.is_follower() {
                        continue;
                    }
                    Status { position: Some(replica.history.position()), inputs }
                }
                _ => continue,
            };
            self.connections.send_status(peer, status);
        }
    }
}
