//! Adds to the built-in rules, or replaces parts of them.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use core::fmt;

use super::{Registry, Rules};
use crate::activities::{Activity, ActivityHandler, Catalogue};
use crate::content::{self, Section, SectionWords};
use crate::crafting::{Skills, Stations};
use crate::data::Tag;
use crate::health::DamageRule;
use crate::interact::{Authority, Verb};
use crate::items::{Equipment, Inventory};
use crate::prop::{self, PropKind};
use crate::props::{Payload, PuzzleCheck};
use crate::space::Movement;
use crate::store::{Table, TableError};
use crate::tick::{AnyCommand, GameCommand, System};
use crate::world::{self, SavedGame};

/// Why a set of rules cannot be built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// A table cannot be added.
    #[error(transparent)]
    Table(#[from] TableError),
    /// Two things have one name.
    #[error("{0} is added twice, or shares its name with something built in")]
    Duplicate(String),
    /// A name could never be matched by a level file.
    #[error("the name `{0}` must be in lower case, with no space around it")]
    BadName(&'static str),
}

/// Adds to the built-in rules, or replaces parts of them. The first mistake is reported by [`build`](Self::build).
#[must_use]
pub struct RulesBuilder {
    pub(super) registry: Registry,
    pub(super) error: Option<RulesError>,
}

impl fmt::Debug for RulesBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RulesBuilder").field("error", &self.error).finish_non_exhaustive()
    }
}

impl RulesBuilder {
    fn unless(mut self, result: Result<(), impl Into<RulesError>>) -> Self {
        self.error = self.error.or(result.err().map(Into::into));
        self
    }

    fn named(self, what: &str, name: &'static str, taken: bool) -> Self {
        let plain = !name.is_empty() && crate::data::Id::fold(name) == name;
        self.unless(if plain { Ok(()) } else { Err(RulesError::BadName(name)) }).unless(if taken {
            Err(RulesError::Duplicate(format!("the {what} `{name}`")))
        } else {
            Ok(())
        })
    }

    /// Sets the label that tells builds apart in replays and reports. It is never compared.
    pub fn build_label(mut self, label: &str) -> Self {
        self.registry.versions.build = label.into();
        self
    }

    /// Adds a table.
    pub fn table<T: Table>(mut self) -> Self {
        let added = Arc::make_mut(&mut self.registry.schema).add::<T>();
        self.unless(added)
    }

    pub(crate) fn index<T: Table>(mut self) -> Self {
        let added = Arc::make_mut(&mut self.registry.schema).add_derived::<T>();
        self.unless(added)
    }

    /// Adds a kind of prop, and its table.
    pub fn kind<K: PropKind>(mut self, kind: K) -> Self {
        let taken = self.registry.kind_words.iter().any(|kind| Tag::new(kind.name) == Tag::new(K::NAME));
        self.registry.kinds.push(Box::new(kind));
        self.registry.kind_words.push(prop::words_of::<K>());
        self.named("kind", K::NAME, taken).table::<K::State>()
    }

    /// Adds a content section.
    pub fn section<S: Section>(mut self) -> Self {
        let taken =
            content::KEYS.contains(&S::NAME) || self.registry.sections.iter().any(|known| known.name == S::NAME);
        self.registry.sections.push(SectionWords::new::<S>());
        self.named("section", S::NAME, taken)
    }

    /// Adds a verb, or replaces its handler.
    pub fn verb(self, name: &'static str, handler: impl Verb) -> Self {
        self.set_verb(name, Some(Box::new(handler)))
    }

    /// Removes a verb, so that nothing supports it.
    pub fn without_verb(self, name: &'static str) -> Self {
        self.set_verb(name, None)
    }

    fn set_verb(mut self, name: &'static str, handler: Option<Box<dyn Verb>>) -> Self {
        self.registry.verbs.retain(|entry| entry.1 != name);
        self.registry.verbs.push((Tag::new(name), name, handler));
        self.named("verb", name, false)
    }

    /// Adds a system, to run after those already added.
    pub fn system(mut self, system: impl System) -> Self {
        let (name, tag) = (system.name(), Tag::new(system.name()));
        let taken = world::WORDS.contains(&name) || self.registry.systems.iter().any(|known| known.0 == tag);
        self.registry.systems.push((tag, Box::new(system)));
        self.named("system", name, taken)
    }

    /// Adds a command.
    pub fn command<C: GameCommand>(mut self) -> Self {
        let taken = self.registry.command(Tag::new(C::NAME)).is_some();
        self.registry.commands.push(AnyCommand::new::<C>());
        self.named("command", C::NAME, taken)
    }

    /// Adds a type of activity, with its table and its section.
    pub fn activity<A: Activity>(mut self, activity: A) -> Self {
        self.registry.activities.push(Box::new(activity));
        self.table::<A::State>().section::<Catalogue<A>>()
    }

    /// Adds a handler for activity events, to run after those already added.
    pub fn activity_handler(mut self, handler: impl ActivityHandler) -> Self {
        self.registry.activity_handlers.push(Box::new(handler));
        self
    }

    /// Lists names that the game's code makes [`Tag`]s from, so that reports can spell them out.
    pub fn words(mut self, words: &[&'static str]) -> Self {
        self.registry.words.extend(words);
        self
    }

    /// Sets the authority.
    pub fn authority(mut self, authority: impl Authority) -> Self {
        self.registry.authority = Some(Box::new(authority));
        self
    }

    /// Replaces how players move.
    pub fn movement(mut self, movement: impl Movement) -> Self {
        self.registry.movement = Box::new(movement);
        self
    }

    /// Replaces the inventory.
    pub fn inventory(mut self, inventory: impl Inventory) -> Self {
        self.registry.inventory = Box::new(inventory);
        self
    }

    /// Replaces the skills.
    pub fn skills(mut self, skills: impl Skills) -> Self {
        self.registry.skills = Some(Box::new(skills));
        self
    }

    /// Removes skills, so that every recipe's requirement passes. Loading warns of each recipe that has one.
    pub fn without_skills(mut self) -> Self {
        self.registry.skills = None;
        self
    }

    /// Replaces who counts as being at a station.
    pub fn stations(mut self, stations: impl Stations) -> Self {
        self.registry.stations = Box::new(stations);
        self
    }

    /// Replaces the equipment.
    pub fn equipment(mut self, equipment: impl Equipment) -> Self {
        self.registry.equipment = Box::new(equipment);
        self
    }

    /// Sets the rule that all damage goes through. With none, a blow does its full amount.
    pub fn damage(mut self, rule: impl DamageRule) -> Self {
        self.registry.damage = Some(Box::new(rule));
        self
    }

    /// Adds something that a pickup's `payload` key can name.
    pub fn payload(mut self, name: &'static str, payload: impl Payload) -> Self {
        let taken = self.registry.payload(Tag::new(name)).is_some();
        self.registry.payloads.push((Tag::new(name), Box::new(payload)));
        self.named("payload", name, taken)
    }

    /// Adds something that a puzzle's `check` key can name.
    pub fn puzzle_check(mut self, name: &'static str, check: impl PuzzleCheck) -> Self {
        let taken = self.registry.puzzle_check(Tag::new(name)).is_some();
        self.registry.puzzle_checks.push((Tag::new(name), Box::new(check)));
        self.named("puzzle check", name, taken)
    }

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
        self.registry.migration = Some(Box::new(migrate));
        self
    }

    /// Finishes the rules.
    pub fn build(self) -> Result<Rules, RulesError> {
        self.error.map_or_else(|| Ok(Rules(Arc::new(self.registry))), Err)
    }
}
