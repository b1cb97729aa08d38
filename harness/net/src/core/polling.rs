//! The order of one call, and where each thing that arrives goes.

use std::time::Duration;

use super::{Core, Role};
use crate::wire::{Goodbye, Incoming, InputBatch, Message, PeerId, Position, Status};
use crate::{Departure, DriverError, Notice};

/// The most datagrams taken in one call, so that a flood cannot hold the game's frame.
const MAX_BATCH: usize = 4096;
/// The least time between packets, which bounds a link's traffic whatever the tick rate.
const MIN_SEND_INTERVAL: Duration = Duration::from_millis(14);
const MAX_SEND_INTERVAL: Duration = Duration::from_millis(25);

impl Core {
    /// Whether it has room for another datagram before the next [`advance`](Self::advance).
    pub(crate) fn wants_datagrams(&self) -> bool {
        self.inbox.len() < MAX_BATCH && !matches!(self.role, Role::Left { .. })
    }

    /// Keeps a datagram for the next [`advance`](Self::advance). Those past 4,096 between two calls count as lost.
    pub fn handle_datagram(&mut self, from: &[u8], datagram: &[u8]) {
        if self.wants_datagrams() {
            self.inbox.push((from.to_vec(), datagram.to_vec()));
        }
    }

    /// As [`Driver::advance`](crate::Driver::advance), at a time on the clock that this was made with.
    pub fn advance(&mut self, now: Duration) -> Result<Vec<Notice>, DriverError> {
        let gap = self.connections.set_time(now);
        if !matches!(self.role, Role::Left { .. })
            && let Err(cause) = self.poll(gap)
        {
            self.leave();
            self.role = Role::Left { error: Some(cause), replica: self.role.take_replica() };
        }
        match &self.role {
            Role::Left { error: Some(cause), .. } if self.output.notices.is_empty() => Err(cause.clone()),
            _ => Ok(std::mem::take(&mut self.output.notices)),
        }
    }

    fn poll(&mut self, gap: Duration) -> Result<(), DriverError> {
        let position = |role: &Role| role.replica().map(|replica| replica.timeline.position);
        let before = position(&self.role);
        let has_timed_out = self.note_gap(gap);
        self.receive()?;
        if has_timed_out && !self.is_disbanding() && self.connections.links.keys().any(|&it| self.was_left_asleep(it)) {
            self.give_way();
        }
        self.follow()?;
        self.drop_silent_peers();
        self.run_due_frames()?;
        self.compare_hashes()?;
        self.confirm_ticks();
        self.exchange_votes()?;
        self.stream_frames();
        self.pass_messages_on();
        self.probe_lost_peers();
        if let Some(replica) = self.role.replica_mut() {
            replica.timeline.announce_predictions(&mut self.output.notices);
            let followers = self.connections.links.values().filter(|link| link.remote.is_follower());
            let streamed = followers.filter_map(|link| Some(link.remote.streamed_to?.tick));
            replica.prune(streamed.fold(replica.agreed, u64::min));
            self.inputs.forget_up_to(replica.timeline.confirmed);
        }
        self.measure_stall(position(&self.role) > before);
        self.send_packets(position(&self.role) != before);
        Ok(())
    }

    fn receive(&mut self) -> Result<(), DriverError> {
        let mut incoming = Vec::new();
        for (from, datagram) in std::mem::take(&mut self.inbox) {
            self.connections.receive(&from, &datagram, &mut incoming);
            let me = self.connections.me;
            for next in incoming.drain(..) {
                // The rest was for a run of this peer that has just ended.
                if self.connections.me == me {
                    self.handle(next)?;
                }
            }
        }
        Ok(())
    }

    fn handle(&mut self, incoming: Incoming) -> Result<(), DriverError> {
        match (incoming, &self.role) {
            (_, Role::Left { .. }) => {}
            (Incoming::Probed(probe), _) => self.handle_probe(probe),
            (Incoming::Message(from, _) | Incoming::Inputs(from, ..), Role::Member { epoch, .. })
                if epoch.removes(from) => {}
            (Incoming::Message(from, Message::LevelRequest(hash)), _) => self.handle_level_request(from, hash),
            (Incoming::Message(from, Message::Level(bytes)), _) => self.handle_level(from, &bytes)?,
            (Incoming::Message(from, Message::JoinRequest(request)), _) => self.handle_join_request(from, request)?,
            (Incoming::Message(from, Message::Game(message)), _) => self.handle_game_message(from, message),
            (Incoming::Message(from, Message::Vote(vote)), _) => {
                self.connections.link(from, None).remote.vote = Some(vote);
            }
            (Incoming::Message(from, Message::Testimony(testimony)), _) => {
                self.connections.link(from, None).remote.testimony = Some(testimony);
            }
            (incoming, Role::Follower { .. }) => self.handle_as_follower(incoming)?,
            (Incoming::Inputs(from, position, inputs), _) => self.handle_inputs(from, position, &inputs),
            (Incoming::Message(from, Message::Frames(frames)), _) => self.handle_frames(from, &frames)?,
            (Incoming::Message(from, Message::EpochEnded(ended)), _) => self.handle_epoch_ended(from, ended)?,
            (Incoming::Goodbye(peer, goodbye), _) => self.handle_goodbye(peer, goodbye)?,
            (Incoming::ProbeAnswered(answer), _) => self.handle_answer_as_member(answer)?,
            (Incoming::ProbeRejected(_) | Incoming::Message(..), _) => self.connections.stats.dropped.stale += 1,
        }
        Ok(())
    }

    fn handle_goodbye(&mut self, peer: PeerId, goodbye: Goodbye) -> Result<(), DriverError> {
        let Role::Member { epoch, .. } = &self.role else { return Ok(()) };
        match goodbye {
            Goodbye::Parted(Departure::Kicked) if epoch.remaining_peers().contains(&peer) => {
                return Err(DriverError::Kicked);
            }
            Goodbye::Parted(Departure::Lost) if self.was_left_asleep(peer) => self.give_way(),
            Goodbye::Parted(why @ (Departure::Quit | Departure::Desynced)) => self.drop_peer(peer, why),
            _ => self.drop_peer(peer, Departure::Lost),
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

    /// Sends the game's messages now, since there will be no later call.
    pub(super) fn flush_messages(&mut self) {
        self.pass_messages_on();
        self.last_sent = None;
        self.send_packets(true);
    }

    /// Sends after a tick, or failing that often enough to repeat what was lost.
    fn send_packets(&mut self, has_ticked: bool) {
        let resend_interval = (self.tick_period() * 3 / 2).clamp(MIN_SEND_INTERVAL, MAX_SEND_INTERVAL);
        let interval = if has_ticked { MIN_SEND_INTERVAL } else { resend_interval };
        if self.last_sent.is_some_and(|last| self.connections.now < last + interval) {
            return;
        }
        self.last_sent = Some(self.connections.now);
        // A path is given up in time for another to be in use before anyone is suspected.
        let idle_after = self.roster().map_or(self.settings.idle_after, |roster| roster.idle_after);
        self.connections.update_routes(idle_after * 2 / 5);
        let suspects = self.suspects();
        for peer in self.connections.links.keys().copied().collect::<Vec<_>>() {
            let status = match &self.role {
                Role::Follower { follower, .. } => Status { position: follower.received, ..Status::default() },
                Role::Member { epoch, replica } if !epoch.removes(peer) => {
                    let inputs = epoch.inputs_for(peer);
                    // Answering a peer of another part would keep it from timing this one out.
                    let is_joining = epoch.vote.as_ref().is_some_and(|vote| vote.joining.contains_key(&peer));
                    if inputs.is_none() && !is_joining && !self.connections.links[&peer].remote.is_follower() {
                        continue;
                    }
                    let position = Some(replica.history.position());
                    Status { position, inputs, suspects: suspects.clone(), is_done: self.is_disbanding() }
                }
                _ => continue,
            };
            self.connections.send_status(peer, status);
        }
    }
}
