//! A follower asks a member to let it in, and takes the level and a snapshot unless it can go on from its own state.

use std::collections::BTreeMap;

use tickwire_replay::Difference;
use tickwire_sim::World;

use super::seeking::Purpose;
use super::{Core, Role};
use crate::replica::Replica;
use crate::wire::{Address, Checkpoint, JoinAccept, JoinReject, JoinRequest, Message, PeerId, Position};
use crate::{DriverError, JoinRefusal, Notice};

impl Core {
    pub(super) fn ask_to_join(&mut self, member: PeerId, address: Address) {
        let Role::Follower { follower, replica } = &mut self.role else { return };
        follower.upstream = Some(member);
        let resumable = replica.as_ref().filter(|_| follower.purpose != Purpose::Resync);
        let request = JoinRequest {
            versions: self.rules.versions().clone(),
            players: self.is_voter.then(|| self.settings.players.clone()),
            level: self.settings.level.as_ref().filter(|_| replica.is_none()).map(|level| level.hash()),
            match_id: replica.as_ref().map(|replica| replica.roster().match_id),
            resume_from: resumable.map(|replica| Checkpoint::of(&replica.timeline.world)),
        };
        self.connections.link(member, Some(address)).reliable.send(&Message::JoinRequest(request));
    }

    pub(super) fn handle_reject(&mut self, reject: JoinReject) -> Result<(), DriverError> {
        let is_recovering = matches!(&self.role, Role::Follower { follower, .. } if follower.purpose != Purpose::Join);
        let refusal = match reject {
            // It is too late for a seat, but not to see how the match ended.
            JoinReject::Over if is_recovering => {
                self.is_voter = false;
                return Ok(());
            }
            JoinReject::Version(theirs) => {
                self.rules.versions().accept_peer(&theirs).err().map_or(JoinRefusal::Over, Into::into)
            }
            JoinReject::Level(theirs) => {
                let ours = self.settings.level.as_ref().map_or(&[][..], |level| level.as_bytes());
                JoinRefusal::Level { differences: Difference::of_levels(&theirs, ours) }
            }
            JoinReject::Full => JoinRefusal::Full,
            JoinReject::AlreadyPlaying(player) => JoinRefusal::AlreadyPlaying(player),
            JoinReject::Over => JoinRefusal::Over,
            JoinReject::Locked => JoinRefusal::Locked,
            JoinReject::Kicked(player) => JoinRefusal::Kicked(player),
        };
        Err(refusal.into())
    }

    pub(super) fn take_initial_state(&mut self, upstream: PeerId, accept: Box<JoinAccept>) -> Result<(), DriverError> {
        let bad = |cause: &dyn ToString| DriverError::BadTransfer(cause.to_string());
        let world = match (&accept.snapshot, self.find_level(accept.roster.level)) {
            (Some(snapshot), Some(level)) => World::restore(level, snapshot).map_err(|cause| bad(&cause))?,
            (Some(_), None) => {
                self.request_level(upstream, accept.roster.level);
                if let Role::Follower { follower, .. } = &mut self.role {
                    follower.accepted = Some(accept);
                }
                return Ok(());
            }
            (None, _) => self.world().cloned().ok_or_else(|| bad(&"it has no snapshot"))?,
        };
        let JoinAccept { roster, snapshot, agreed, .. } = *accept;
        let Checkpoint { tick, hash } = agreed;
        if Checkpoint::of(&world) != agreed {
            let found = world.hash();
            return Err(bad(&format!(
                "the snapshot's hash is {found:.16}, and the peers agreed on {hash:.16} for tick {tick}"
            )));
        } else if !roster.is_valid() || roster.start > tick {
            return Err(bad(&"its seats make no sense"));
        }
        let Role::Follower { follower, replica } = &mut self.role else { return Ok(()) };
        follower.received = Some(Position { epoch: roster.epoch, tick });
        let level = world.content().clone();
        let mut new = Replica::new(world, roster.clone(), self.fault.clone());
        if let Some(old) = replica {
            new.timeline.continue_from(&old.timeline);
            if snapshot.is_none() {
                new.history.continue_from(&mut old.history);
            }
        }
        *replica = Some(Box::new(new));
        self.is_apart = false;
        if snapshot.is_some() {
            self.desync = None;
            self.restart_recording();
            self.output.notices.push(Notice::Arrived { tick, level, commands_dropped: self.inputs.drop_doubtful() });
        }
        self.output.announce(&roster, tick, &BTreeMap::new());
        Ok(())
    }
}
