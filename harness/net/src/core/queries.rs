//! What a game can ask of its peer.

use std::time::Duration;

use tickwire_sim::{Fx, Tick, World};

use super::{Core, Role};
use crate::replica::Replica;
use crate::roster::Roster;
use crate::{Desync, Lobby, PeerStats, Stats};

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
    /// The match stands still while the peers agree on a change, such as a join, a leave or a level.
    #[doc(alias("Reconfiguring", "ViewChange"))]
    Regrouping,
    /// It is a spectator.
    #[doc(alias("Spectating"))]
    Watching,
    /// The match has reached its last tick, and nobody needs anything more from this peer.
    Finished,
    /// It has left, or could not go on.
    Left,
    /// A player has paused the match.
    Paused,
}

impl Core {
    /// As [`Driver::world`](crate::Driver::world).
    pub fn world(&self) -> Option<&World> {
        self.role.replica().map(|replica| &replica.timeline.world)
    }

    /// Whether no follower lacks a tick, and no member could still need this one to forward.
    fn is_needed_by_nobody(&self, replica: &Replica) -> bool {
        let roster = replica.roster();
        self.connections.links.iter().all(|(&peer, link)| {
            if link.remote.is_follower() {
                link.remote.position.is_some_and(|at| at == replica.history.position()) && link.reliable.is_flushed()
            } else {
                let is_gone = link.silent_for(self.connections.now) > roster.idle_after;
                roster.member(peer).is_none() || link.remote.is_done || is_gone
            }
        })
    }

    /// As [`Driver::stage`](crate::Driver::stage).
    pub fn stage(&self) -> Stage {
        match (&self.role, self.role.replica()) {
            (Role::Left { .. }, _) => Stage::Left,
            (Role::Follower { follower, .. }, _) if !follower.is_synced() || self.is_voter => Stage::Joining,
            (Role::Follower { .. }, Some(replica)) if replica.is_over() => Stage::Finished,
            (_, Some(replica)) if self.is_disbanding() && self.is_needed_by_nobody(replica) => Stage::Finished,
            (_, Some(replica)) if replica.roster().is_gathering() => Stage::Gathering,
            (_, Some(replica)) if replica.roster().is_paused => Stage::Paused,
            (Role::Follower { .. }, _) => Stage::Watching,
            (Role::Member { epoch, .. }, _) if epoch.vote.is_some() => Stage::Regrouping,
            (Role::Member { .. }, _) => Stage::Playing,
        }
    }

    /// As [`Driver::lobby`](crate::Driver::lobby).
    pub fn lobby(&self) -> Option<Lobby> {
        self.roster().map(Roster::lobby)
    }

    /// As [`Driver::confirmed_tick`](crate::Driver::confirmed_tick).
    pub fn confirmed_tick(&self) -> Tick {
        self.role.replica().map_or(0, |replica| replica.timeline.confirmed)
    }

    /// As [`Driver::agreed_tick`](crate::Driver::agreed_tick).
    pub fn agreed_tick(&self) -> Tick {
        self.role.replica().map_or(0, Replica::settled_tick)
    }

    /// As [`Driver::desync`](crate::Driver::desync).
    pub fn desync(&self) -> Option<&Desync> {
        self.desync.as_ref()
    }

    /// As [`Driver::is_apart`](crate::Driver::is_apart).
    pub fn is_apart(&self) -> bool {
        self.is_apart
    }

    /// As [`Driver::input_delay`](crate::Driver::input_delay).
    pub fn input_delay(&self) -> usize {
        self.input_delay.ticks
    }

    /// How long after `now` the next tick is due.
    pub fn until_next_tick(&self, now: Duration) -> Duration {
        self.pacer.wait(self.connections.now + now.saturating_sub(self.connections.last_poll), self.tick_period())
    }

    /// As [`Driver::tick_share`](crate::Driver::tick_share).
    pub fn tick_share(&self, now: Duration) -> Fx {
        // Past the last tick the session goes on counting, and the world does not.
        if self.role.replica().is_some_and(|it| it.timeline.position > it.timeline.world.tick()) {
            return Fx::ONE;
        }
        let left = self.until_next_tick(now).div_duration_f64(self.tick_period());
        Fx::from_f64(1.0 - left.min(1.0))
    }

    pub(super) fn tick_period(&self) -> Duration {
        Duration::from_secs(1) / self.world().map_or(DEFAULT_TICK_RATE, |world| world.content().tick_rate())
    }

    /// As [`Driver::stats`](crate::Driver::stats).
    pub fn stats(&self) -> Stats {
        let timeline = self.role.replica().map(|replica| &replica.timeline);
        let (rollbacks, ticks_rerun) = timeline.map_or((0, 0), |timeline| (timeline.rollbacks, timeline.ticks_rerun));
        let round_trip = self.connections.links.values().map(|link| link.round_trip).max().unwrap_or_default();
        let ticks_hashed = timeline.map_or(0, |timeline| timeline.ticks_hashed());
        Stats {
            round_trip,
            rollbacks,
            ticks_rerun,
            ticks_hashed,
            longest_stall: self.stall_meter.longest,
            ..self.connections.stats
        }
    }

    /// As [`Driver::peers`](crate::Driver::peers).
    pub fn peers(&self) -> Vec<PeerStats<Vec<u8>>> {
        let known = self.connections.links.iter().filter_map(|(&id, link)| {
            let member = self.roster().and_then(|roster| roster.member(id));
            Some(PeerStats {
                address: link.address.clone().or_else(|| self.connections.next_hop(id))?,
                is_forwarded: link.forwarder.is_some(),
                players: member.map(|member| member.players()).unwrap_or_default(),
                round_trip: link.round_trip,
                silent_for: link.silent_for(self.connections.now),
                bytes_sent: link.bytes_sent,
                bytes_received: link.bytes_received,
            })
        });
        known.collect()
    }
}
