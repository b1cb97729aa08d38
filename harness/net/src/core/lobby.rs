//! What the game asks of the match as a whole. Each change is voted for until it holds.

use std::sync::Arc;

use tickwire_sim::{Content, PlayerId, Tick, limits};

use super::levels::under_own_rules;
use super::{Core, UNAGREED_TICKS};
use crate::replica::Replica;
use crate::roster::Vote;
use crate::{Departure, DriverError};

pub(super) struct LevelChange {
    pub(super) level: Arc<Content>,
    not_before: Tick,
}

#[derive(Default)]
pub(super) struct PendingChanges {
    pub(super) level: Option<LevelChange>,
    last_tick: Option<Tick>,
    begin: bool,
    is_paused: Option<bool>,
    is_locked: Option<bool>,
    max_players: Option<u8>,
    kicks: Vec<PlayerId>,
}

impl PendingChanges {
    /// A vote for the changes that do not hold yet.
    pub(super) fn vote(&mut self, replica: &Replica) -> Vote {
        let roster = replica.roster();
        let timeline = &replica.timeline;
        if replica.is_over() {
            *self = Self { last_tick: self.last_tick, ..Self::default() };
        }
        self.level.take_if(|change| roster.level_changed >= Some(change.not_before));
        self.begin &= roster.is_gathering();
        self.is_paused.take_if(|is_paused| *is_paused == roster.is_paused);
        self.is_locked.take_if(|is_locked| *is_locked == roster.is_locked);
        self.max_players.take_if(|most| *most == roster.max_players);
        self.kicks.retain(|&player| roster.owner_of(player).is_some());
        let due = self.level.as_ref().filter(|change| change.not_before <= timeline.complete);
        let mut vote = Vote {
            level: due.map(|change| change.level.hash()),
            // It is kept even when it holds, since this part may yet give way to one that never heard of it.
            last_tick: self.last_tick.filter(|&tick| roster.last_tick > roster.start.max(tick)),
            begin: self.begin,
            confirm: roster.is_provisional() && timeline.complete - timeline.confirmed >= UNAGREED_TICKS,
            is_paused: self.is_paused,
            is_locked: self.is_locked,
            max_players: self.max_players,
            ..Vote::default()
        };
        for peer in self.kicks.iter().filter_map(|&player| roster.owner_of(player)) {
            vote.remove(peer, Departure::Kicked);
        }
        vote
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
        self.pending.begin = true;
    }

    /// As [`Driver::set_paused`](crate::Driver::set_paused).
    pub fn set_paused(&mut self, is_paused: bool) -> Result<(), DriverError> {
        self.must_play()?;
        self.pending.is_paused = Some(is_paused);
        Ok(())
    }

    /// As [`Driver::set_locked`](crate::Driver::set_locked).
    pub fn set_locked(&mut self, is_locked: bool) -> Result<(), DriverError> {
        self.must_play()?;
        self.pending.is_locked = Some(is_locked);
        Ok(())
    }

    /// As [`Driver::set_max_players`](crate::Driver::set_max_players).
    pub fn set_max_players(&mut self, most: u8) -> Result<(), DriverError> {
        self.must_play()?;
        DriverError::check_limit("the number of players", limits::SEATS, most.into())?;
        self.pending.max_players = Some(most);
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
