//! Adds to the built-in rules, or replaces parts of them.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use core::fmt;

use super::{Registry, Rules, System};
use crate::kernel::content::{RESERVED_KEYS, Section, SectionSchema};
use crate::kernel::data::{DataError, Id, Tag};
use crate::kernel::store::{Owner, Table, TableError};

/// Why a set of rules cannot be built.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// A table cannot be added.
    #[error(transparent)]
    Table(#[from] TableError),
    /// The game has given two things one name.
    #[error("{0} is added twice")]
    Duplicate(String),
    /// A name could never be matched by a level file.
    #[error("the name `{0}` must be in lower case, with no space around it")]
    BadName(&'static str),
    /// A section has the name of a key that no level can do without.
    #[error("a section cannot be named `{0}`, because every level needs that key")]
    Reserved(&'static str),
    /// A command could not always be put in an input.
    #[error("the command `{name}` cannot be sent: {cause}")]
    #[non_exhaustive]
    Command {
        /// Its name.
        name: &'static str,
        /// What it holds.
        cause: DataError,
    },
}

/// Adds to the built-in rules, or replaces parts of them. Whatever a game adds wins over a built-in of its name.
///
/// The first mistake is reported by [`build`](Self::build).
#[must_use]
pub struct RulesBuilder {
    pub(crate) registry: Registry,
    error: Option<RulesError>,
}

impl fmt::Debug for RulesBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RulesBuilder").field("error", &self.error).finish_non_exhaustive()
    }
}

impl RulesBuilder {
    pub(crate) fn new(registry: Registry) -> Self {
        Self { registry, error: None }
    }

    pub(crate) fn fail(&mut self, error: RulesError) {
        self.error.get_or_insert(error);
    }

    /// Checks the name of something that the game adds.
    pub(crate) fn check_name(&mut self, what: &str, name: &'static str, is_taken: bool) {
        if name.is_empty() || Id::fold(name) != name {
            self.fail(RulesError::BadName(name));
        } else if is_taken {
            self.fail(RulesError::Duplicate(format!("the {what} `{name}`")));
        }
    }

    /// Sets the label that tells builds apart in replays and reports. It is never compared.
    pub fn build_label(mut self, label: &str) -> Self {
        self.registry.versions.build = label.into();
        self
    }

    /// Adds a table. If a built-in table has its name, files and reports call it `game:` and that name.
    pub fn table<T: Table>(mut self) -> Self {
        if let Err(error) = Arc::make_mut(&mut self.registry.schema).add::<T>() {
            self.fail(error.into());
        }
        self
    }

    /// Adds a content section. It takes its key from any built-in section, and from `item` or `recipe`.
    pub fn section<S: Section>(mut self) -> Self {
        if RESERVED_KEYS.contains(&S::NAME) {
            self.fail(RulesError::Reserved(S::NAME));
        }
        let is_taken = !self.registry.level.add_section(SectionSchema::new::<S>(Owner::Game));
        self.check_name("section", S::NAME, is_taken);
        self
    }

    /// Adds a system, to run after those already added.
    pub fn system(mut self, system: impl System) -> Self {
        let name = system.name();
        let filed_under = self.registry.timer_name_of(name).into_owned();
        let tag = Tag::new(&filed_under);
        self.check_name("system", name, self.registry.systems.iter().any(|known| known.0 == tag));
        self.registry.add_words(&[&filed_under]);
        self.registry.systems.push((tag, Box::new(system)));
        self
    }

    /// Lists names that the game's code makes [`Tag`]s from, so that reports can spell them out.
    pub fn words(mut self, words: &[&'static str]) -> Self {
        self.registry.add_words(words);
        self
    }

    /// Finishes the rules.
    pub fn build(self) -> Result<Rules, RulesError> {
        self.error.map_or_else(|| Ok(Rules(Arc::new(self.registry))), Err)
    }
}
