//! A game's rules: the built-in ones, with whatever it has added or replaced. They are fixed before a world starts.

use alloc::sync::Arc;

use core::fmt;

use super::Registry;
use crate::kernel::content::{Check, Content, Level, LevelError, compile_level, load_level};
use crate::kernel::data::{PropId, Value};
use crate::kernel::versions::Versions;

/// A game's rules. Cloning shares them.
#[derive(Clone)]
pub struct Rules(pub(super) Arc<Registry>);

impl fmt::Debug for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rules").field("versions", &self.versions()).finish_non_exhaustive()
    }
}

impl Rules {
    #[inline]
    pub(crate) fn registry(&self) -> &Registry {
        &self.0
    }

    pub(crate) fn of(content: &Content) -> Self {
        Self(content.rules.clone().downcast().expect("content is compiled by rules"))
    }

    /// The versions that a new world runs under, and that handshakes carry.
    pub fn versions(&self) -> &Versions {
        &self.0.versions
    }

    /// The names of the kinds of prop.
    pub fn kinds(&self) -> impl Iterator<Item = &'static str> {
        self.0.level.kinds.iter().map(|words| words.name)
    }

    /// The kind of one of a level's props, templates included.
    pub fn kind_of(&self, content: &Content, prop: PropId) -> Option<&'static str> {
        self.0.level.kinds.get(usize::from(content.placed(prop)?.kind)).map(|words| words.name)
    }

    /// The finer names for a state that a kind's props can have, or with no kind those of every kind.
    pub fn phases(&self, kind: Option<&str>) -> impl Iterator<Item = &'static str> {
        let kinds = self.0.level.kinds.iter().filter(move |known| kind.is_none_or(|kind| known.name == kind));
        kinds.flat_map(|known| known.phases.iter().copied())
    }

    /// The names of the tables.
    pub fn tables(&self) -> impl Iterator<Item = &'static str> {
        self.0.schema.names()
    }

    /// Checks and compiles a level made in code.
    pub fn compile(&self, level: &Level) -> Result<Arc<Content>, LevelError> {
        self.compile_value(&level.to_value().map_err(LevelError::whole)?)
    }

    /// Checks and compiles a level in the self-describing form, as a file loader makes it.
    pub fn compile_value(&self, level: &Value) -> Result<Arc<Content>, LevelError> {
        compile_level(level, &self.0.level, self.0.clone()).map(Arc::new)
    }

    /// Compiles what [`Content::as_bytes`] gave.
    pub fn load(&self, level: &[u8]) -> Result<Arc<Content>, LevelError> {
        load_level(level.to_vec(), &self.0.level, self.0.clone()).map(Arc::new)
    }
}

impl Check<'_> {
    /// The rules that the level is being compiled with.
    pub fn rules(&self) -> Rules {
        Rules::of(self.content())
    }
}
