//! Makes a saved game from a world.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::string::{String, ToString};
use core::cell::RefCell;

use super::placing::Unplaced;
use super::{Origin, SavedGame};
use crate::kernel::content::Content;
use crate::kernel::data::{DataError, Names, Space};
use crate::kernel::store::Scope;
use crate::kernel::tick::notify_all;
use crate::world::World;

/// How tags are written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spelling {
    Words,
    /// For records that go into a hash, which must not depend on the words that a build happens to know.
    Numbers,
}

/// A level's names, noting which props are asked about.
struct Noting<'a> {
    content: &'a Content,
    spelling: Spelling,
    props: RefCell<BTreeSet<String>>,
}

impl Names for Noting<'_> {
    fn name(&self, space: Space, index: u64) -> Option<&str> {
        let name = Names::name(self.content, space, index)?;
        if space == Space::Prop {
            self.props.borrow_mut().insert(name.into());
        }
        Some(name).filter(|_| space != Space::Tag || self.spelling == Spelling::Words)
    }

    fn index(&self, space: Space, id: &str) -> Option<u64> {
        self.content.index(space, id)
    }
}

impl World {
    /// The saved game for this world: every table but those whose [`SAVED`](crate::Table::SAVED) is false.
    ///
    /// A driver's world is ahead of what the peers have confirmed. What is saved is its last
    /// [confirmed](Self::set_confirmed_tick) tick, and never a prediction.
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
        let mut copy = self.clone();
        if let Some(tick) = self.confirmed_tick.filter(|&tick| tick < self.tick) {
            copy.rewind_to(tick).map_err(DataError::invalid)?;
        }
        copy.into_saved(Scope::Saved, Spelling::Words)
    }

    pub(in crate::world) fn into_saved(mut self, scope: Scope, spelling: Spelling) -> Result<SavedGame, DataError> {
        self.between_ticks(|ctx| notify_all(ctx, &ctx.rules.on.saving));
        let names = Noting { content: &self.content, spelling, props: RefCell::default() };
        let mut records = self.store.records(&names, scope)?;
        let started = self.content.starters.iter().filter_map(|&prop| self.content.prop_id(prop)).map(String::from);
        let mut kinds = BTreeMap::new();
        for id in names.props.take().into_iter().chain(started) {
            if let Some(kind) = self.content.find_prop(&id).and_then(|prop| self.rules.kind_of(&self.content, prop)) {
                kinds.insert(id, String::from(kind));
            }
        }
        for (_, waiting) in self.iter::<Unplaced>() {
            records.push(waiting.to_record(&mut kinds)?);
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
            origin: Some(Origin::of(&self)),
            renames: BTreeMap::new(),
        })
    }
}
