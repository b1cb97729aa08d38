//! What a game can ask of its driver.

use std::time::Duration;

use tickwire_sim::{Tick, World};

use super::{Driver, Role};
use crate::{Desync, PeerStats, Stats, Transport};

/// The pace before there is a level to set it.
const FIRST_RATE: u32 = 60;

/// What a peer is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// It is shaking hands, fetching the level and the state, or catching up.
    Joining,
    /// The first tick waits for more players.
    Gathering,
    /// It plays.
    Playing,
    /// The match stands still while the peers agree on a join, a leave or a level.
    Regrouping,
    /// It is a spectator.
    Watching,
    /// The match has reached its last tick, and nobody needs anything more from this peer.
    Finished,
    /// It has left, or could not go on.
    Left,
}

impl<T: Transport> Driver<T> {
    /// The world as this peer now predicts it. Draw this. A joiner has none until its snapshot has come.
    pub fn world(&self) -> Option<&World> {
        self.replica.as_ref().map(|replica| &replica.timeline.world)
    }

    /// What it is doing.
    pub fn stage(&self) -> Stage {
        let is_served = |tick: Tick| {
            let mut followers = self.post.links.values().filter(|link| link.notes.request.is_some());
            followers.all(|link| link.notes.position.is_some_and(|at| at.tick >= tick) && link.side.is_flushed())
        };
        match (&self.role, &self.replica) {
            (Role::Out(_), _) => Stage::Left,
            (Role::Follower(follower), _) if !follower.is_welcomed() || !self.queues.is_empty() => Stage::Joining,
            (_, Some(replica)) if replica.agreed >= replica.roster().last_tick && is_served(replica.agreed) => {
                Stage::Finished
            }
            (_, Some(replica)) if replica.roster().is_gathering() => Stage::Gathering,
            (Role::Follower(_), _) => Stage::Watching,
            (Role::Member(epoch), _) if epoch.vote.is_some() => Stage::Regrouping,
            (Role::Member(_), _) => Stage::Playing,
        }
    }

    /// The last tick for which every seat's input is known. It will never be rolled back.
    pub fn confirmed_tick(&self) -> Tick {
        self.replica.as_ref().map_or(0, |replica| replica.timeline.confirmed)
    }

    /// The last tick whose hash is known to be the same on all peers.
    pub fn agreed_tick(&self) -> Tick {
        self.replica.as_ref().map_or(0, |replica| replica.agreed)
    }

    /// The latest desync, unless this peer has since taken another's state.
    pub fn desync(&self) -> Option<&Desync> {
        self.desync.as_ref()
    }

    /// How long until the next tick is due. A game with no frames of its own can sleep that long.
    pub fn until_next_tick(&self) -> Duration {
        self.pace.wait(self.post.now + self.post.since_poll(), self.period())
    }

    pub(super) fn period(&self) -> Duration {
        Duration::from_secs(1) / self.world().map_or(FIRST_RATE, |world| world.content().tick_rate())
    }

    /// Running totals.
    pub fn stats(&self) -> Stats {
        let timeline = self.replica.as_ref().map(|replica| &replica.timeline);
        let (rollbacks, ticks_rerun) = timeline.map_or((0, 0), |timeline| (timeline.rollbacks, timeline.ticks_rerun));
        let round_trip = self.post.links.values().map(|link| link.round_trip).max().unwrap_or_default();
        Stats { round_trip, rollbacks, ticks_rerun, ..self.post.stats }
    }

    /// The peers that this one has a link to.
    pub fn peers(&self) -> impl Iterator<Item = PeerStats<T::Address>> {
        self.post.links.iter().filter_map(|(&id, link)| {
            let member = self.replica.as_ref().and_then(|replica| replica.roster().member(id));
            Some(PeerStats {
                address: link.address.clone()?,
                players: member.map(|member| member.players()).unwrap_or_default(),
                round_trip: link.round_trip,
                silent_for: self.post.now - link.heard,
                bytes_sent: link.bytes_sent,
                bytes_received: link.bytes_received,
            })
        })
    }
}
