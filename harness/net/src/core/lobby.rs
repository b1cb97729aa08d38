//! What the game asks of the match as a whole. Each change is voted for until it holds.

use std::sync::Arc;

use tickwire_sim::{Content, PlayerId, Tick, limits};

use super::levels::under_own_rules;
use super::{Core, UNAGREED_TICKS};
use crate::replica::Replica;
use crate::roster::{Roster, Vote};
use crate::{Departure, DriverError};

pub(super) struct LevelChange {
    pub(super) level: Arc<Content>,
    not_before: Tick,
}

/// A value that the game has asked for.
#[derive(Default)]
struct Request<T> {
    value: Option<T>,
    /// It holds, but in a provisional part. So it is kept, for the part that this one may give way to.
    is_held: bool,
}

impl<T: Copy + PartialEq> Request<T> {
    fn new(value: T) -> Self {
        Self { value: Some(value), is_held: false }
    }

    /// What to vote for.
    fn against(&mut self, current: T, roster: &Roster) -> Option<T> {
        let holds = self.value == Some(current);
        let is_done = if holds { !roster.is_provisional() } else { self.is_held };
        self.value.take_if(|_| is_done);
        self.is_held = holds;
        self.value.filter(|_| !holds)
    }
}

#[derive(Default)]
pub(super) struct PendingChanges {
    pub(super) level: Option<LevelChange>,
    last_tick: Option<Tick>,
    has_begun: Request<bool>,
    is_paused: Request<bool>,
    is_locked: Request<bool>,
    max_players: Request<u8>,
    kicks: Vec<PlayerId>,
}

impl PendingChanges {
    /// A vote for the changes that do not hold yet, but for kicks.
    pub(super) fn vote(&mut self, replica: &Replica) -> Vote {
        let roster = replica.roster();
        let timeline = &replica.timeline;
        if replica.is_over() {
            *self = Self { last_tick: self.last_tick, ..Self::default() };
        }
        self.level.take_if(|change| roster.level_changed >= Some(change.not_before));
        let due = self.level.as_ref().filter(|it| it.not_before <= timeline.complete && !roster.is_provisional());
        Vote {
            level: due.map(|change| change.level.hash()),
            // It is kept even when it holds, since this part may yet give way to one that never heard of it.
            last_tick: self.last_tick.filter(|&tick| roster.last_tick > roster.start.max(tick)),
            begin: self.has_begun.against(!roster.is_gathering(), roster).is_some(),
            confirm: roster.is_provisional() && timeline.complete - timeline.confirmed >= UNAGREED_TICKS,
            is_paused: self.is_paused.against(roster.is_paused, roster),
            is_locked: self.is_locked.against(roster.is_locked, roster),
            max_players: self.max_players.against(roster.max_players, roster),
            ..Vote::default()
        }
    }

    /// A provisional part waits to kick an absent member until its time is up, or a minority could make itself the majority.
    pub(super) fn add_kicks(&mut self, roster: &Roster, vote: &mut Vote) {
        self.kicks.retain(|&player| roster.is_provisional() || roster.owner_of(player).is_some());
        for peer in self.kicks.iter().filter_map(|&player| roster.owner_of(player)) {
            if !roster.is_provisional() || roster.member(peer).is_some() || vote.removed.contains_key(&peer) {
                vote.remove(peer, Departure::Kicked);
            }
        }
    }

    /// This peer is leaving its part, so what held only there is asked for again.
    pub(super) fn reopen(&mut self) {
        for request in [&mut self.has_begun, &mut self.is_paused, &mut self.is_locked] {
            request.is_held = false;
        }
        self.max_players.is_held = false;
    }
}

impl Core {
    /// As [`Driver::change_level`](crate::Driver::change_level).
    pub fn change_level(&mut self, level: Arc<Content>, tick: Tick) -> Result<(), DriverError> {
        self.must_play()?;
        let level = under_own_rules(&self.rules, level)?;
        // The vote may already name a level that this replaces.
        if let Some(replaced) = self.pending.level.replace(LevelChange { level, not_before: tick }) {
            self.cache_level(replaced.level);
        }
        Ok(())
    }

    /// As [`Driver::stop_at`](crate::Driver::stop_at).
    pub fn stop_at(&mut self, tick: Tick) {
        self.pending.last_tick = Some(self.pending.last_tick.map_or(tick, |old| old.min(tick)));
    }

    /// As [`Driver::begin`](crate::Driver::begin).
    pub fn begin(&mut self) {
        self.pending.has_begun = Request::new(true);
    }

    /// As [`Driver::set_paused`](crate::Driver::set_paused).
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), DriverError> {
        self.must_play()?;
        self.pending.is_paused = Request::new(is_paused);
        Ok(())
    }

    /// As [`Driver::set_locked`](crate::Driver::set_locked).
    pub fn set_locked(&mut self, is_locked: bool) -> Result<(), DriverError> {
        self.must_play()?;
        self.pending.is_locked = Request::new(is_locked);
        Ok(())
    }

    /// As [`Driver::set_max_players`](crate::Driver::set_max_players).
    pub fn set_max_players(&mut self, most: u8) -> Result<(), DriverError> {
        self.must_play()?;
        DriverError::check_limit("the number of players", limits::SEATS, most.into())?;
        self.pending.max_players = Request::new(most);
        Ok(())
    }

    /// As [`Driver::kick`](crate::Driver::kick).
    pub fn kick(&mut self, player: PlayerId) -> Result<(), DriverError> {
        self.must_play()?;
        let is_seated = self.roster().is_some_and(|roster| roster.owner_of(player).is_some());
        if !is_seated || self.settings.players.contains(&player) {
            return Err(DriverError::NotRemote(player));
        }
        self.pending.kicks.push(player);
        Ok(())
    }
}
