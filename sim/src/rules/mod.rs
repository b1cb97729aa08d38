//! A game's rules: the built-in ones, with whatever it has added or replaced. They are fixed before a world starts.

mod builder;
mod shapes;

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

pub use self::builder::{RulesBuilder, RulesError};
use crate::activities::{ActivityHandler, AnyActivity};
use crate::content::{self, Check, Content, KindWords, Level, LevelError, SectionWords, Vocabulary};
use crate::crafting::{SkillLevels, Skills, Stations, StationsInReach};
use crate::data::{DataError, PropId, Tag, Value};
use crate::health::DamageRule;
use crate::interact::{Authority, KindDecides, Verb, verbs};
use crate::items::{Equipment, Inventory, NamedPlaces, Slots};
use crate::prop::AnyKind;
use crate::props::{self, Payload, PuzzleCheck};
use crate::space::{Movement, Walking};
use crate::store::Schema;
use crate::tick::{AnyCommand, Command, System};
use crate::world::{self, SavedGame, Versions};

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
    pub(crate) activities: Vec<Box<dyn AnyActivity>>,
    pub(crate) activity_handlers: Vec<Box<dyn ActivityHandler>>,
    commands: Vec<AnyCommand>,
    words: Vec<&'static str>,
    pub(crate) migration: Option<Migration>,
}

impl Registry {
    #[inline]
    pub(crate) fn verb(&self, verb: Tag) -> Option<&dyn Verb> {
        self.verbs.iter().find(|entry| entry.0 == verb).map_or(Some(&KindDecides), |entry| entry.2.as_deref())
    }

    pub(crate) fn command(&self, name: Tag) -> Option<&AnyCommand> {
        self.commands.iter().find(|own| Tag::new(own.name) == name)
    }

    pub(crate) fn payload(&self, name: Tag) -> Option<&dyn Payload> {
        self.payloads.iter().find(|entry| entry.0 == name).map(|entry| &*entry.1)
    }

    pub(crate) fn puzzle_check(&self, name: Tag) -> Option<&dyn PuzzleCheck> {
        self.puzzle_checks.iter().find(|entry| entry.0 == name).map(|entry| &*entry.1)
    }

    /// Whether a verb has the built-in handler, [`KindDecides`].
    #[inline]
    pub(crate) fn kind_decides(&self, verb: Tag) -> bool {
        self.verbs.iter().all(|entry| entry.0 != verb)
    }
}

/// A game's rules. Cloning shares them.
#[derive(Clone)]
pub struct Rules(Arc<Registry>);

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules").field("versions", &self.versions()).finish_non_exhaustive()
    }
}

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
            activities: Vec::new(),
            activity_handlers: Vec::new(),
            commands: Vec::new(),
            words: Vec::new(),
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

    /// The names of the tables.
    pub fn tables(&self) -> impl Iterator<Item = &'static str> {
        self.0.schema.names()
    }

    /// The names of the game's own commands.
    pub fn commands(&self) -> impl Iterator<Item = &'static str> {
        self.0.commands.iter().map(|own| own.name)
    }

    /// One of the game's own commands, from a table of its fields or a list of them in order.
    pub fn read_command(&self, content: &Content, name: &str, fields: &Value) -> Result<Command, DataError> {
        let own = self
            .0
            .command(Tag::new(name))
            .ok_or_else(|| DataError::invalid(format_args!("this game has no command `{name}`")))?;
        (own.read)(content, fields)
    }

    /// The name and fields of one of the game's own commands, if its payload begins with them.
    pub fn describe_command(&self, content: &Content, command: &Command) -> Option<(&'static str, Value)> {
        let Command::Game { name, payload } = command else { return None };
        let own = self.0.command(*name)?;
        Some((own.name, (own.describe)(content, payload)?))
    }

    /// Checks and compiles a level made in code.
    pub fn compile(&self, level: &Level) -> Result<Arc<Content>, LevelError> {
        self.compile_value(&level.to_value().map_err(LevelError::whole)?)
    }

    /// Checks and compiles a level in the self-describing form, as a file loader makes it.
    pub fn compile_value(&self, level: &Value) -> Result<Arc<Content>, LevelError> {
        let registry = &self.0;
        let systems = registry.systems.iter().map(|(_, system)| system.name());
        let words = self
            .kinds()
            .chain(self.verbs())
            .chain(self.commands())
            .chain(registry.words.iter().copied())
            .chain(systems)
            .chain(world::WORDS.iter().copied())
            .collect();
        let (kinds, sections, has_skills) = (&registry.kind_words, &registry.sections, registry.skills.is_some());
        content::compile(level, &Vocabulary { rules: registry.clone(), kinds, sections, words, has_skills })
    }

    /// Compiles what [`Content::as_bytes`] gave.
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
