//! What the bindings leave out, because only Rust has a use for it.

mod stepper;

use std::sync::Arc;

use tickwire_sim::{Content, World};

pub use self::stepper::Stepper;
use crate::{ErrorKind, Level, Session};

/// A call that failed. It has changed nothing, unless it was [`Session::advance`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// The sort of failure.
    pub kind: ErrorKind,
    /// Its cause, in words.
    pub message: String,
}

impl Error {
    /// For a layer on top of this one, to report its own failures alike.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

/// What a call gives.
pub type Result<T> = std::result::Result<T, Error>;

impl From<Arc<Content>> for Level {
    fn from(content: Arc<Content>) -> Self {
        Self { content, saved_game: None }
    }
}

impl Level {
    /// The compiled level, for what the facade does not ask of it.
    pub fn content(&self) -> &Arc<Content> {
        &self.content
    }
}

impl Session {
    /// Whether it plays a replay, and so has no peers to keep time with.
    pub fn is_replay(&self) -> bool {
        matches!(self.source, crate::session::Source::Replay(_))
    }

    /// The world as it is predicted, for a game's own tables. A joiner has none until its snapshot has come.
    pub fn world(&self) -> Option<&World> {
        self.source.world()
    }
}
