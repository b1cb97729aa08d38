//! Makes a saved game from a world, and a start state from a saved game.
//!
//! Storing the records as they were fires no wires. A record that the level has no place for waits, in a
//! table of its own, and goes into the next save, so it applies when its prop or item is back.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;

use serde::{Deserialize, Serialize};

use super::snapshot::LAST_TICK;
use super::start::run_resume;
use super::{Arrival, SaveError, SavedGame, World};
use crate::kernel::content::Content;
use crate::kernel::data::{DataError, Id, Names, PlayerId, PropId, Space, Value};
use crate::kernel::space::rebuild_indexes;
use crate::kernel::store::{Record, Role, Scope, Store, Table};
use crate::kernel::tick::{Registry, RulesBuilder};
use crate::kernel::versions::Versions;

/// A saved record that this level has no place for, with the kinds that the props it names had.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Unplaced {
    record: Record,
    kinds: BTreeMap<String, String>,
}

impl Table for Unplaced {
    const NAME: &str = "unplaced";
    type Key = u32;
}

type Migrate = dyn Fn(&mut SavedGame) + Send + Sync;

#[derive(Default)]
struct Migration(Option<Box<Migrate>>);

pub(super) fn register(rules: &mut Registry) {
    rules.add_table::<Unplaced>(Role::State);
    rules.part_mut::<Migration>();
}

impl RulesBuilder {
    /// Sets the hook that every saved game passes through as it is loaded.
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

/// A level's names, noting which props are asked about, and reading old ids as new.
struct SaveNames<'a> {
    world: &'a World,
    save: Option<&'a SavedGame>,
    props: RefCell<BTreeSet<String>>,
}

impl<'a> SaveNames<'a> {
    fn new(world: &'a World, save: Option<&'a SavedGame>) -> Self {
        Self { world, save, props: RefCell::default() }
    }

    fn kind_of(&self, prop: PropId) -> Option<&'static str> {
        self.world.rules.kind_of(&self.world.content, prop)
    }
}

impl Names for SaveNames<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        let name = Names::name(&*self.world.content, space, index)?;
        self.props.borrow_mut().extend((space == Space::Prop).then(|| name.into()));
        Some(name)
    }

    /// A prop that has changed its kind is another prop.
    fn index(&self, space: Space, id: &str) -> Option<u64> {
        let content = &*self.world.content;
        let save = self.save?;
        let index = content.index(space, id).or_else(|| content.index(space, save.renames.get(&Id::from(id))?));
        if space != Space::Prop {
            return index;
        }
        self.props.borrow_mut().insert(id.into());
        index.filter(|&index| save.kinds.get(id).is_none_or(|kind| self.kind_of(PropId(index)) == Some(kind)))
    }
}

/// A stack that has waited may find its slot taken, and then goes in the next that is free.
fn place(store: &mut Store, names: &dyn Names, record: &Record) -> Result<(), DataError> {
    let is_stack = store.role_of(&record.table) == Some(Role::Slots);
    let mut record = record.clone();
    while !store.put_new(names, &record)? {
        let key = if let Value::List(key) = &mut record.key { &mut key[..] } else { &mut [] };
        let ([_, Value::Int(slot)], true) = (key, is_stack) else {
            return Err(DataError::invalid("another record has its key"));
        };
        *slot += 1;
    }
    Ok(())
}

impl World {
    /// The saved game for this world: every table whose [`SAVED`](crate::Table::SAVED) is true.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let content = Rules::standard().compile(&level)?;
    /// # let lever = content.find_prop("lever").unwrap();
    /// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
    /// # let mut world = World::with_seats(content.clone(), 7, 1);
    /// world.step(&[pull], &[]);
    /// let bytes = world.save()?.to_bytes();
    ///
    /// level.props.push(PropDef::of::<props::Door>("added later", |_| {}).at(5, 0));
    /// let arrival = World::load(Rules::standard().compile(&level)?, &SavedGame::from_bytes(&bytes)?, [PlayerId(0)])?;
    /// assert!(arrival.world.find_prop("lever").unwrap().is_on() && arrival.left_behind.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Result<SavedGame, DataError> {
        let names = SaveNames::new(self, None);
        let mut records = self.store.records(&names, Scope::Saved)?;
        let started = self.content.starters.iter().filter_map(|&prop| self.content.prop_id(prop)).map(String::from);
        let kind = |id: String| Some((self.content.find_prop(&id).and_then(|prop| names.kind_of(prop))?.into(), id));
        let mut kinds: BTreeMap<String, String> =
            names.props.take().into_iter().chain(started).filter_map(kind).map(|(k, id)| (id, k)).collect();
        for (_, waiting) in self.iter::<Unplaced>() {
            // If the id now belongs to a prop of another kind with state of its own, the old state can never apply.
            if waiting.kinds.iter().all(|(id, kind)| kinds.get(id).is_none_or(|now| now == kind)) {
                kinds.extend(waiting.kinds.clone());
                records.push(waiting.record.clone());
            }
        }
        let tables: BTreeSet<&str> = records.iter().map(|record| &*record.table).collect();
        let versions = self.store.saved_versions().filter(|(name, _)| tables.contains(name));
        Ok(SavedGame {
            versions: self.versions(),
            level: self.content.name().into(),
            seed: self.seed,
            played_ticks: self.now().0,
            table_versions: versions.map(|(name, version)| (name.to_string(), version)).collect(),
            kinds,
            records,
            renames: BTreeMap::new(),
        })
    }

    /// A world at tick 0 that goes on from a saved game, with these players in seats 0, 1 and so on.
    ///
    /// The level may have been edited since. Players are matched by identity, and new ones start afresh.
    pub fn load(
        content: Arc<Content>,
        save: &SavedGame,
        players: impl IntoIterator<Item = PlayerId>,
    ) -> Result<Arrival, SaveError> {
        let mut world = Self::empty(content, save.seed, 0);
        let mut save = save.clone();
        let ours = world.rules.versions();
        let rules = save.versions.rules.max(ours.rules);
        let game_version = save.versions.game_version.max(ours.game_version);
        ours.accept(&Versions { rules, game_version, ..save.versions.clone() })?;
        if save.played_ticks > LAST_TICK {
            return Err(DataError::invalid("its play time is out of range").into());
        }
        if let Migration(Some(migrate)) = world.rules.registry().part() {
            migrate(&mut save);
        }
        world.set_clock(save.played_ticks);

        let blank = world.clone();
        let mut left_behind = Vec::new();
        let names = SaveNames::new(&blank, Some(&save));
        for record in &save.records {
            let accepted = blank.rules.registry().on.check_saved.iter().try_for_each(|check| check(&blank, record));
            let placed = accepted.and_then(|()| place(&mut world.view.store, &names, record));
            let kinds = names
                .props
                .take()
                .into_iter()
                .filter_map(|id| Some((id.clone(), save.kinds.get(&id)?.clone())))
                .collect();
            if let Some(cause) = placed.err().filter(|_| blank.store.role_of(&record.table) != Some(Role::Transient)) {
                // As a snapshot would give it back, with its keys in order.
                let [key, value] = [&record.key, &record.value].map(|part| Value::from_bytes(&part.to_bytes()));
                let canonical = Record { table: record.table.clone(), key: key?, value: value? };
                world.view.store.set(left_behind.len() as u32, Unplaced { record: canonical, kinds });
                left_behind.push((record.clone(), cause));
            }
        }
        let started: BTreeSet<PropId> =
            save.kinds.keys().filter_map(|id| names.index(Space::Prop, id)).map(PropId).collect();
        rebuild_indexes(&mut world.view);
        let players: Vec<PlayerId> = players.into_iter().collect();
        world.with_ctx(|ctx| run_resume(ctx, &started, &players));
        world.view.store.amend();
        Ok(Arrival { world, left_behind })
    }
}
