//! Makes a start state from a saved game.
//!
//! A record that the level has no place for waits, in a table of its own. It goes into the next save and to the next level,
//! and so applies when its prop or item is back.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::names::SavedNames;
use super::retiming::Retiming;
use super::{Remembered, Resumption, SaveError, SavedGame, resume};
use crate::kernel::content::Content;
use crate::kernel::data::{DataError, Names, PlayerId, Value};
use crate::kernel::kinds::SetAside;
use crate::kernel::store::{Record, Role, Table};
use crate::kernel::tick::{Rules, RulesBuilder, View};
use crate::kernel::versions::Versions;
use crate::world::snapshot::LAST_TICK;
use crate::world::{Arrival, World, joins_in_order};

pub(crate) type LeftBehind = Vec<(Record, DataError)>;

/// A saved record that this level has no place for, with the kinds that the props it names had.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Unplaced {
    pub(super) record: Record,
    pub(super) kinds: BTreeMap<String, String>,
}

impl Table for Unplaced {
    const NAME: &str = "unplaced";
    const SAVED: bool = false;
    type Key = u32;
}

impl Unplaced {
    /// The record for the next save, whose `kinds` it adds to.
    ///
    /// If an id now belongs to a prop of another kind with state of its own, the old state goes whole, with its own kinds.
    pub(super) fn to_record(&self, kinds: &mut BTreeMap<String, String>) -> Result<Record, DataError> {
        if self.kinds.iter().all(|(id, kind)| kinds.get(id).is_none_or(|now| now == kind)) {
            kinds.extend(self.kinds.clone());
            return Ok(self.record.clone());
        }
        Ok(Record { table: Self::NAME.into(), key: Value::Null, value: Value::of(self)? })
    }

    /// What [`to_record`](Self::to_record) wrote whole.
    pub(super) fn within(record: &Record) -> Option<Self> {
        Some(record).filter(|record| record.table == Self::NAME)?.value.read().ok()
    }
}

type Migrate = dyn Fn(&mut SavedGame) + Send + Sync;

#[derive(Default)]
pub(super) struct Migration(Option<Box<Migrate>>);

impl RulesBuilder {
    /// Sets the hook that every saved game passes through as it is loaded. So does each level that the save
    /// remembers, when the players come back to it.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// let rules = Rules::builder("game", 2)
    ///     .migration(|save| {
    ///         if save.versions.game_version < 2 {
    ///             save.rename("scrap", "iron");
    ///         }
    ///     })
    ///     .build()?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn migration(mut self, migrate: impl Fn(&mut SavedGame) + Send + Sync + 'static) -> Self {
        *self.registry.part_mut() = Migration(Some(Box::new(migrate)));
        self
    }
}

/// Passes a save through the game's hook, and says whether that changed it.
pub(crate) fn migrate(rules: &Rules, save: &mut SavedGame) -> bool {
    let Migration(Some(hook)) = rules.registry().part() else { return false };
    let before = save.clone();
    hook(save);
    *save != before
}

/// A stack that has waited may find its slot taken, and then goes in the next that is free.
fn place(view: &mut View, names: &dyn Names, record: &Record) -> Result<(), DataError> {
    let rules = view.rules.clone();
    let on = &rules.registry().on;
    on.check_saved.iter().try_for_each(|check| check(view, record))?;
    let mut record = record.clone();
    while !view.store.put_new(names, &record)? {
        let is_stack = view.store.role_of(&record.table) == Some(Role::Slots);
        let key = if let Value::List(key) = &mut record.key { &mut key[..] } else { &mut [] };
        if let ([_, Value::Int(slot)], true) = (key, is_stack) {
            *slot += 1;
        } else {
            let other_form = on.displaced.iter().find_map(|restate| restate(view, &record));
            record = other_form.ok_or_else(|| DataError::invalid("another record has its key"))?;
        }
    }
    Ok(())
}

/// Stores a save's records, on this world's clock, and has those wait that it has no place for.
pub(crate) fn put_records(view: &mut View, save: &SavedGame) -> Result<LeftBehind, DataError> {
    let retiming = Retiming::new(save, view.now().0, view.content.tick_rate());
    let mut names = SavedNames::new(view, save, retiming);
    for copy in names.set_lost_copies_aside() {
        view.store.set(copy, SetAside);
    }
    let mut left_behind = Vec::new();
    for record in retiming.keep_timers_apart(&save.records).iter() {
        let record = &*names.begin_record(record);
        let placed = place(view, &names, record).map_err(|cause| names.why_absent().unwrap_or(cause));
        let kinds = names.take_kinds_asked_about();
        if let Some(cause) = placed.err().filter(|_| view.store.role_of(&record.table) != Some(Role::Transient)) {
            // As a snapshot would give it back, with its keys in order.
            let [key, value] = [&record.key, &record.value].map(|part| Value::from_bytes(&part.to_bytes()));
            let canonical = Record { table: record.table.clone(), key: key?, value: value? };
            view.store.set(view.store.count::<Unplaced>() as u32, Unplaced { record: canonical, kinds });
            left_behind.push((record.clone(), cause));
        }
    }
    Ok(left_behind)
}

impl World {
    /// A world at tick 0 that goes on from a saved game, with these players in seats 0, 1 and so on.
    ///
    /// The level may have been edited since, or be one that the save remembers from earlier in its campaign. Players are
    /// matched by identity: new ones start afresh, and those who are not given leave.
    pub fn load(
        content: Arc<Content>,
        save: &SavedGame,
        players: impl IntoIterator<Item = PlayerId>,
    ) -> Result<Arrival, SaveError> {
        let mut world = Self::empty(content, save.seed, 0);
        let ours = world.rules.versions();
        let rules = save.versions.rules.max(ours.rules);
        let game_version = save.versions.game_version.max(ours.game_version);
        ours.accept(&Versions { rules, game_version, ..save.versions.clone() })?;
        let mut save = save.clone();
        let is_migrated = migrate(&world.rules, &mut save);
        let played_ticks = Retiming::new(&save, 0, world.content.tick_rate()).scale(save.played_ticks);
        if played_ticks.max(save.played_ticks) > LAST_TICK {
            return Err(DataError::invalid("its play time is out of range").into());
        }
        world.set_clock(played_ticks);

        let joins = joins_in_order(players);
        let saved_in = (!save.is_of(&world)).then(|| save.level.clone());
        let remembers = Remembered::mark_as_saved(&mut save, &world);
        let left_behind = if saved_in.is_some() && remembers {
            world.arrive(save, &joins, true)?
        } else {
            resume(&mut world, &Resumption { save: &save, joins: &joins, is_migrated, is_return: false })?
        };
        Ok(Arrival { world, left_behind, saved_in })
    }
}
