//! Changing level. The players keep their seats, and what is theirs goes with them, matched by string id. The rest stays
//! as it was left, and its time stands still, until they come back.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::saves::{
    LeftBehind, Remembered, Resumption, Spelling, migrate, put_records, resume, see_everyone_off, take_remembered,
};
use super::{SavedGame, World};
use crate::features::health::HealthState;
use crate::kernel::content::Content;
use crate::kernel::data::{DataError, Value};
use crate::kernel::messages::Control;
use crate::kernel::signals::carry_signals_over;
use crate::kernel::space::carry_moves_over;
use crate::kernel::store::{Owner, Record, Scope, Table};
use crate::kernel::tick::{Attempts, Clock, notify_all};
use crate::kernel::versions::{Quirk, Versions};

/// A world in a new level or from a saved game, and what could not be brought to it.
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias("LoadResult"))]
pub struct Arrival {
    /// The world.
    pub world: World,
    /// Each record that the level has no place for, such as a stack of an item that it lacks, and why. It is not lost:
    /// it waits for a level that has.
    pub left_behind: Vec<(Record, DataError)>,
    /// The name of the level that a loaded game was saved in, if that is another.
    pub saved_in: Option<String>,
}

/// Where a key names one of the game's own actors (`npc`), or a `prop`.
fn find_in<'a>(key: &'a Value, variant: &str) -> Option<&'a Value> {
    let parts = key.items().iter().chain(key.entries().iter().map(|entry| &entry.1));
    key.get(variant).or_else(|| parts.into_iter().find_map(|part| find_in(part, variant)))
}

impl World {
    /// The start of the next level, at this tick and with this seed. A level that the players have been in is as they
    /// left it, unless it asks to be [forgotten](crate::Campaign::forget).
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let content = Rules::standard().compile(&level)?;
    /// # let lever = content.find_prop("lever").unwrap();
    /// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
    /// # let mut world = World::with_seats(content.clone(), 7, 1);
    /// let next = world.travel(Rules::standard().compile(&Level::new("cellar"))?)?.world;
    /// assert_eq!((next.content().name(), next.player_in(0)), ("cellar", Some(PlayerId(0))));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn travel(&self, content: Arc<Content>) -> Result<Arrival, DataError> {
        let mut world = Self::empty(content, self.seed, self.tick);
        world.view.rules_version = self.rules_version;
        world.set_clock(self.earlier_ticks);
        let joins: Vec<_> = self.seats().map(|(seat, player)| Control::Join { seat, player }).collect();
        let left_behind = if self.has_quirk(Quirk::TravelForgets) {
            world.arrive_with_tables_of(self, &joins)?
        } else {
            let mut left = self.clone();
            left.between_ticks(|ctx| {
                see_everyone_off(ctx);
                carry_signals_over(ctx, 0);
                carry_moves_over(ctx);
            });
            world.arrive(left.into_saved(Scope::SavedOrTravelling, Spelling::Numbers)?, &joins, false)?
        };
        Ok(Arrival { world, left_behind, saved_in: None })
    }

    /// Fills an empty world from all the state of the level that was left, which may have come from a file.
    pub(super) fn arrive(
        &mut self,
        mut left: SavedGame,
        joins: &[Control],
        was_saved: bool,
    ) -> Result<LeftBehind, DataError> {
        let attempts = self.store.name_of::<Attempts>();
        let mut levels = Vec::new();
        let mut carried = Vec::new();
        let mut rolls = Vec::new();
        for record in core::mem::take(&mut left.records) {
            let prop = find_in(&record.key, "prop");
            // Props of one id roll on from level to level, so that generated floors do not all give the same.
            if record.table == attempts
                && prop.and_then(Value::as_text).is_some_and(|id| self.content.find_prop(id).is_some())
            {
                rolls.push(record.clone());
            }
            match self.store.traveller_of(&record.table).filter(|_| find_in(&record.key, "npc").is_none()) {
                _ if record.table == Remembered::NAME => levels.push(record.value.read()?),
                Some(owner) if owner == Owner::Game || prop.is_none() => carried.push(record),
                _ => left.records.push(record),
            }
        }
        // Peers' builds may have other labels, and this goes into the hash.
        left.versions = Versions { build: String::new(), ..left.versions };
        if let Some(origin) = left.origin.clone().filter(|origin| !origin.forget) {
            levels.push(Remembered { origin, was_saved, game: Value::from_bytes(&Value::of(&left)?.to_bytes())? });
        }
        let remembered = take_remembered(&mut levels, self);
        for (level, number) in levels.into_iter().zip(0..) {
            self.view.store.set(number, level);
        }

        let party = SavedGame { records: carried, kinds: BTreeMap::new(), ..left };
        let mut left_behind = put_records(&mut self.view, &party)?;
        if let Some(Remembered { was_saved, game, .. }) = remembered {
            let mut save: SavedGame = game.read()?;
            let is_migrated = was_saved && migrate(&self.rules, &mut save);
            left_behind.extend(resume(self, &Resumption { save: &save, joins, is_migrated, is_return: true })?);
        } else {
            self.put_all(rolls);
            self.with_ctx(|ctx| notify_all(ctx, &ctx.rules.on.restored));
            self.open(joins);
        }
        // A count of rolls at a recipe that is not here is nothing that a player would miss.
        left_behind.retain(|(record, _)| record.table != attempts);
        Ok(left_behind)
    }

    fn arrive_with_tables_of(&mut self, left: &Self, joins: &[Control]) -> Result<LeftBehind, DataError> {
        let mut records = left.store.records(&*left.content, Scope::Travelling)?;
        records.retain(|record| record.table != self.store.name_of::<HealthState>());
        let mut left_behind = self.put_all(records);
        left_behind.retain(|(record, _)| record.table != self.store.name_of::<Attempts>());
        self.open(joins);
        Ok(left_behind)
    }

    pub(super) fn set_clock(&mut self, earlier_ticks: u64) {
        self.view.earlier_ticks = earlier_ticks;
        if earlier_ticks > 0 {
            self.view.store.set((), Clock { earlier_ticks });
        }
    }

    fn put_all(&mut self, records: Vec<Record>) -> LeftBehind {
        let put = |record: Record| self.view.store.put(&*self.view.content, &record).err().map(|why| (record, why));
        records.into_iter().filter_map(put).collect()
    }
}
