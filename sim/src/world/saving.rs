//! Makes a saved game from a world, and a start state from a saved game.
//!
//! Storing the records as they were fires no wires. A record that the level has no place for waits, in a
//! table of its own, and goes into the next save, so it applies when its prop or item is back.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::cell::RefCell;

use serde::{Deserialize, Serialize};

use super::seats::Away;
use super::snapshot::LAST_TICK;
use super::{Arrival, SaveError, SavedGame, Versions, World};
use crate::activities::Running;
use crate::content::Content;
use crate::crafting::Crafting;
use crate::data::{DataError, Id, Names, PlayerId, PropId, Space, Value};
use crate::interact::{Engaged, Hiding, Scan};
use crate::items::{Slot, Stocked};
use crate::motion::Grip;
use crate::space::{Actor, Inside};
use crate::store::{Record, Scope, Store, Table};

/// Tables of where actors are and what they are in the middle of. A record of these that cannot be placed is dropped,
/// since it would be stale by the time that it could be.
const PASSING: &[&str] = &[
    Actor::NAME,
    Away::NAME,
    Scan::NAME,
    Engaged::NAME,
    Hiding::NAME,
    Crafting::NAME,
    Inside::NAME,
    Grip::NAME,
    Running::NAME,
];

/// A saved record that this level has no place for, with the kinds that the props it names had.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Unplaced {
    record: Record,
    kinds: BTreeMap<String, String>,
}

impl Table for Unplaced {
    const NAME: &str = "unplaced";
    type Key = u32;
}

/// A level's names, noting which props are asked about, and reading old ids as new.
struct Translator<'a> {
    world: &'a World,
    save: Option<&'a SavedGame>,
    props: RefCell<BTreeSet<String>>,
}

impl<'a> Translator<'a> {
    fn new(world: &'a World, save: Option<&'a SavedGame>) -> Self {
        Self { world, save, props: RefCell::default() }
    }

    fn kind_of(&self, prop: PropId) -> Option<&'static str> {
        self.world.rules.kind_of(&self.world.content, prop)
    }
}

impl Names for Translator<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        let name = Names::name(&*self.world.content, space, index)?;
        self.props.borrow_mut().extend((space == Space::Prop).then(|| name.into()));
        Some(name)
    }

    /// A prop that has changed its kind is another prop.
    fn index(&self, space: Space, id: &str) -> Option<u64> {
        let (content, save) = (&*self.world.content, self.save?);
        let index = content.index(space, id).or_else(|| content.index(space, save.renames.get(&Id::from(id))?));
        if space != Space::Prop {
            return index;
        }
        self.props.borrow_mut().insert(id.into());
        index.filter(|&index| save.kinds.get(id).is_none_or(|kind| self.kind_of(PropId(index)) == Some(kind)))
    }

    fn nearest(&self, _: Space, _: &str) -> Option<&str> {
        None
    }

    fn tick_rate(&self) -> Option<u32> {
        None
    }
}

/// A stack that has waited may find its slot taken, and then goes in the next that is free.
fn place(store: &mut Store, names: &dyn Names, record: &Record) -> Result<(), DataError> {
    let (mut record, is_stack) = (record.clone(), [Slot::NAME, Stocked::NAME].contains(&&*record.table));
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
        let names = Translator::new(self, None);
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
        let (mut world, mut save) = (Self::empty(content, save.seed, 0), save.clone());
        let ours = world.rules.versions();
        let (rules, game_version) =
            (save.versions.rules.max(ours.rules), save.versions.game_version.max(ours.game_version));
        ours.accept(&Versions { rules, game_version, ..save.versions.clone() })?;
        if save.played_ticks > LAST_TICK {
            return Err(DataError::invalid("its play time is out of range").into());
        }
        world.rules.registry().migration.iter().for_each(|migrate| migrate(&mut save));
        world.set_clock(save.played_ticks);

        let (blank, mut left_behind) = (world.clone(), Vec::new());
        let names = Translator::new(&blank, Some(&save));
        for record in &save.records {
            let placed = place(&mut world.view.store, &names, record);
            let kinds = names
                .props
                .take()
                .into_iter()
                .filter_map(|id| Some((id.clone(), save.kinds.get(&id)?.clone())))
                .collect();
            if let Some(cause) = placed.err().filter(|_| !PASSING.contains(&&*record.table)) {
                // As a snapshot would give it back, with its keys in order.
                let [key, value] = [&record.key, &record.value].map(|part| Value::from_bytes(&part.to_bytes()));
                let canonical = Record { table: record.table.clone(), key: key?, value: value? };
                world.view.store.set(left_behind.len() as u32, Unplaced { record: canonical, kinds });
                left_behind.push((record.clone(), cause));
            }
        }
        let started: BTreeSet<PropId> =
            save.kinds.keys().filter_map(|id| names.index(Space::Prop, id)).map(PropId).collect();
        world.view.rebuild_index();
        let players: Vec<PlayerId> = players.into_iter().collect();
        world.with_ctx(|ctx| ctx.run_resume(&started, &players));
        world.view.store.amend();
        Ok(Arrival { world, left_behind })
    }
}
