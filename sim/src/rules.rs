//! A game's rules: the built-in ones, with whatever it has added or replaced. They are fixed before a world starts.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use crate::content::{self, Check, Content, KindWords, Level, LevelError, Placed, Section, SectionWords, Vocabulary};
use crate::crafting::{SkillLevels, Skills, Stations, StationsInReach};
use crate::data::{PropId, Tag, Value};
use crate::health::DamageRule;
use crate::interact::{Authority, KindDecides, Verb, verbs};
use crate::items::{Equipment, Inventory, NamedPlaces, Slots};
use crate::prop::{self, AnyKind, PropKind};
use crate::props::{self, Payload, PuzzleCheck};
use crate::space::{Movement, Walking};
use crate::store::{Schema, SchemaError, Table};
use crate::tick::System;
use crate::world::{self, SavedGame, Versions};

/// Why a set of rules cannot be built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// A table cannot be added.
    #[error(transparent)]
    Table(#[from] SchemaError),
    /// Two things have one name.
    #[error("{0} is added twice, or shares its name with something built in")]
    Duplicate(String),
    /// A name could never be matched by a level file.
    #[error("the name `{0}` must be in lower case, with no space around it")]
    BadName(&'static str),
}

type Migration = Box<dyn Fn(&mut SavedGame) + Send + Sync>;
type VerbEntry = (Tag, &'static str, Option<Box<dyn Verb>>);

pub(crate) struct Registry {
    pub(crate) versions: Versions,
    pub(crate) schema: Arc<Schema>,
    pub(crate) kinds: Vec<Box<dyn AnyKind>>,
    pub(crate) kind_words: Vec<KindWords>,
    sections: Vec<SectionWords>,
    /// The verbs whose handler is not the default. One with none has been removed.
    pub(crate) verbs: Vec<VerbEntry>,
    pub(crate) systems: Vec<(Tag, Box<dyn System>)>,
    pub(crate) authority: Option<Box<dyn Authority>>,
    pub(crate) movement: Box<dyn Movement>,
    pub(crate) inventory: Box<dyn Inventory>,
    pub(crate) skills: Option<Box<dyn Skills>>,
    pub(crate) stations: Box<dyn Stations>,
    pub(crate) equipment: Box<dyn Equipment>,
    pub(crate) damage: Option<Box<dyn DamageRule>>,
    payloads: Vec<(Tag, Box<dyn Payload>)>,
    puzzle_checks: Vec<(Tag, Box<dyn PuzzleCheck>)>,
    pub(crate) migration: Option<Migration>,
}

impl Registry {
    #[inline]
    pub(crate) fn verb(&self, verb: Tag) -> Option<&dyn Verb> {
        self.verbs.iter().find(|entry| entry.0 == verb).map_or(Some(&KindDecides), |entry| entry.2.as_deref())
    }

    pub(crate) fn payload(&self, name: Tag) -> Option<&dyn Payload> {
        self.payloads.iter().find(|entry| entry.0 == name).map(|entry| &*entry.1)
    }

    pub(crate) fn puzzle_check(&self, name: Tag) -> Option<&dyn PuzzleCheck> {
        self.puzzle_checks.iter().find(|entry| entry.0 == name).map(|entry| &*entry.1)
    }

    pub(crate) fn bare_prop(&self, kind: Tag) -> Option<Placed> {
        let index = self.kind_words.iter().position(|words| Tag::new(words.name) == kind)?;
        Some(Placed::bare(index as u16, &self.kind_words[index].traits))
    }
}

/// A game's rules. Cloning shares them.
#[derive(Clone)]
pub struct Rules(Arc<Registry>);

impl Rules {
    /// The built-in rules with nothing added.
    pub fn standard() -> Self {
        Self::builder("tickwire", 1).build().expect("the built-in rules have no clashes")
    }

    /// Starts from the built-in rules. Raise `version` whenever the game's own rules change what a tick does.
    pub fn builder(game: &str, version: u32) -> RulesBuilder {
        let registry = Registry {
            versions: Versions::current(game, version),
            schema: Arc::default(),
            kinds: Vec::new(),
            kind_words: Vec::new(),
            sections: Vec::new(),
            verbs: Vec::new(),
            systems: Vec::new(),
            authority: None,
            movement: Box::new(Walking),
            inventory: Box::new(Slots),
            skills: Some(Box::new(SkillLevels)),
            stations: Box::new(StationsInReach),
            equipment: Box::new(NamedPlaces),
            damage: None,
            payloads: Vec::new(),
            puzzle_checks: Vec::new(),
            migration: None,
        };
        props::add_built_in_kinds(world::add_built_in_tables(RulesBuilder { registry, error: None }))
    }

    #[inline]
    pub(crate) fn registry(&self) -> &Registry {
        &self.0
    }

    pub(crate) fn of(content: &Content) -> Self {
        Self(content.rules.clone().downcast().expect("content is compiled by rules"))
    }

    /// The versions that replays, snapshots and handshakes carry.
    pub fn versions(&self) -> &Versions {
        &self.0.versions
    }

    /// The names of the kinds of prop.
    pub fn kinds(&self) -> impl Iterator<Item = &'static str> {
        self.0.kind_words.iter().map(|words| words.name)
    }

    /// The kind of one of a level's props, templates included.
    pub fn kind_of(&self, content: &Content, prop: PropId) -> Option<&'static str> {
        self.0.kind_words.get(usize::from(content.placed(prop)?.kind)).map(|words| words.name)
    }

    /// The names of the verbs that have a handler. A level's plain props may make up more.
    pub fn verbs(&self) -> impl Iterator<Item = &'static str> {
        let added = self.0.verbs.iter().map(|entry| entry.1).filter(|name| !verbs::NAMES.contains(name));
        verbs::NAMES.iter().copied().chain(added).filter(|name| self.0.verb(Tag::new(name)).is_some())
    }

    /// Checks and compiles a level made in code.
    pub fn compile(&self, level: &Level) -> Result<Arc<Content>, LevelError> {
        self.compile_value(&level.to_value().map_err(LevelError::whole)?)
    }

    /// Checks and compiles a level in the self-describing form, as a file loader makes it.
    pub fn compile_value(&self, level: &Value) -> Result<Arc<Content>, LevelError> {
        let registry = &self.0;
        let systems = registry.systems.iter().map(|(_, system)| system.name());
        let words = self.kinds().chain(self.verbs()).chain(systems).chain(world::WORDS.iter().copied()).collect();
        let (kinds, sections, has_skills) = (&registry.kind_words, &registry.sections, registry.skills.is_some());
        content::compile(level, &Vocabulary { rules: registry.clone(), kinds, sections, words, has_skills })
    }

    /// Compiles what [`Content::to_bytes`] gave.
    pub fn load(&self, level: &[u8]) -> Result<Arc<Content>, LevelError> {
        self.compile_value(&Value::from_bytes(level).map_err(LevelError::whole)?)
    }
}

impl Check<'_> {
    /// The rules that the level is being compiled with.
    pub fn rules(&self) -> Rules {
        Rules::of(self.content())
    }
}

/// Adds to the built-in rules, or replaces parts of them. The first mistake is reported by [`build`](Self::build).
#[must_use]
pub struct RulesBuilder {
    registry: Registry,
    error: Option<RulesError>,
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
        let taken = self.registry.bare_prop(Tag::new(K::NAME)).is_some();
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
    pub fn migration(mut self, migrate: impl Fn(&mut SavedGame) + Send + Sync + 'static) -> Self {
        self.registry.migration = Some(Box::new(migrate));
        self
    }

    /// Finishes the rules.
    pub fn build(self) -> Result<Rules, RulesError> {
        self.error.map_or_else(|| Ok(Rules(Arc::new(self.registry))), Err)
    }
}
