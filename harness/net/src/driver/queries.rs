//! What a game can ask of its driver.

use std::time::Duration;

use tickwire_sim::{Tick, World};

use super::{Driver, Role};
use crate::replica::Replica;
use crate::wire::Position;
use crate::{Desync, PeerStats, Stats, Transport};

/// The pace before there is a level to set it.
const DEFAULT_TICK_RATE: u32 = 60;

/// What a peer is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("SessionState"))]
pub enum Stage {
    /// It is shaking hands, fetching the level and the state, or catching up.
    Joining,
    /// The first tick waits for more players.
    #[doc(alias("Lobby"))]
    Gathering,
    /// It plays.
    Playing,
    /// The match stands still while the peers agree on a join, a leave or a level.
    #[doc(alias("Reconfiguring", "ViewChange"))]
    Regrouping,
    /// It is a spectator.
    #[doc(alias("Spectating"))]
    Watching,
    /// The match has reached its last tick, and nobody needs anything more from this peer.
    Finished,
    /// It has left, or could not go on.
    Left,
}

impl<T: Transport> Driver<T> {
    /// The world as this peer now predicts it. Draw this. A joiner has none until its snapshot has come.
    ///
    /// [`World::save`] on it saves the [confirmed](Self::confirmed_tick) tick, and not the prediction.
    pub fn world(&self) -> Option<&World> {
        self.role.replica().map(|replica| &replica.timeline.world)
    }

    /// What it is doing.
    pub fn stage(&self) -> Stage {
        let is_finished = |replica: &Replica| {
            let mut followers = self.connections.links.values().filter(|link| link.remote.is_follower());
            let has_all = |at: Position| at.tick >= replica.agreed;
            replica.agreed >= replica.roster().last_tick
                && followers.all(|link| link.remote.position.is_some_and(has_all) && link.reliable.is_flushed())
        };
        match (&self.role, self.role.replica()) {
            (Role::Left { .. }, _) => Stage::Left,
            (Role::Follower { follower, .. }, _) if !follower.is_synced() || !self.input_queues.is_empty() => {
                Stage::Joining
            }
            (_, Some(replica)) if is_finished(replica) => Stage::Finished,
            (_, Some(replica)) if replica.roster().is_gathering() => Stage::Gathering,
            (Role::Follower { .. }, _) => Stage::Watching,
            (Role::Member { epoch, .. }, _) if epoch.vote.is_some() => Stage::Regrouping,
            (Role::Member { .. }, _) => Stage::Playing,
        }
    }

    /// The last tick for which every seat's input is known. It will never be rolled back.
    pub fn confirmed_tick(&self) -> Tick {
        self.role.replica().map_or(0, |replica| replica.timeline.confirmed)
    }

    /// The last tick whose hash is known to be the same on all peers.
    #[doc(alias("verified_tick"))]
    pub fn agreed_tick(&self) -> Tick {
        self.role.replica().map_or(0, |replica| replica.agreed)
    }

    /// The latest desync, unless this peer has since taken another's state.
    pub fn desync(&self) -> Option<&Desync> {
        self.desync.as_ref()
    }

    /// How long until the next tick is due. A game with no frames of its own can sleep that long.
    pub fn until_next_tick(&self) -> Duration {
        self.pacer.wait(self.connections.now + self.connections.since_poll(), self.tick_period())
    }

    pub(super) fn tick_period(&self) -> Duration {
        Duration::from_secs(1) / self.world().map_or(DEFAULT_TICK_RATE, |world| world.content().tick_rate())
    }

    /// Running totals.
    pub fn stats(&self) -> Stats {
        let timeline = self.role.replica().map(|replica| &replica.timeline);
        let (rollbacks, ticks_rerun) = timeline.map_or((0, 0), |timeline| (timeline.rollbacks, timeline.ticks_rerun));
        let round_trip = self.connections.links.values().map(|link| link.round_trip).max().unwrap_or_default();
        Stats { round_trip, rollbacks, ticks_rerun, ..self.connections.stats }
    }

    /// The peers that this one has a link to.
    pub fn peers(&self) -> impl Iterator<Item = PeerStats<T::Address>> {
        self.connections.links.iter().filter_map(|(&id, link)| {
            let member = self.role.replica().and_then(|replica| replica.roster().member(id));
            Some(PeerStats {
                address: link.address.clone()?,
                players: member.map(|member| member.players()).unwrap_or_default(),
                round_trip: link.round_trip,
                silent_for: self.connections.now - link.last_heard,
                bytes_sent: link.bytes_sent,
                bytes_received: link.bytes_received,
            })
        })
    }
}
