//! What can be wrong with data, and where.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

/// Why a value could not be written or read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DataError {
    /// The type holds a float.
    #[error("it holds a float, which can differ between machines; use Fx")]
    Float,
    /// The type holds a collection whose order can differ between peers.
    #[error("it holds a {0}, whose order can differ between peers; use a BTreeMap, a BTreeSet or a Vec")]
    Unordered(&'static str),
    /// The bytes stop before the value does.
    #[error("the data ends too early")]
    Cut,
    /// Anything else, in words.
    #[error("{0}")]
    Invalid(String),
}

impl DataError {
    #[cold]
    #[inline(never)]
    pub(crate) fn invalid(message: impl fmt::Display) -> Self {
        Self::Invalid(message.to_string())
    }
}

impl serde::ser::Error for DataError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::invalid(message)
    }
}

impl serde::de::Error for DataError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::invalid(message)
    }

    #[cold]
    #[inline(never)]
    fn missing_field(field: &'static str) -> Self {
        Self::invalid(format_args!("the key `{field}` is missing"))
    }

    #[cold]
    #[inline(never)]
    fn duplicate_field(field: &'static str) -> Self {
        Self::invalid(format_args!("the key `{field}` is given twice"))
    }
}

/// One step into a [`Value`](super::Value).
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Into a table, by key.
    Key(String),
    /// Into a list, counting from 0.
    Index(usize),
}

/// A place in a level, such as `prop[3].outputs[0].to`. A file loader turns it into a line.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Path {
    /// The place under this one with that key.
    #[must_use]
    pub fn key(mut self, key: &str) -> Self {
        self.0.push(Step::Key(key.into()));
        self
    }

    /// The place under this one with that index.
    #[must_use]
    pub fn index(mut self, index: usize) -> Self {
        self.0.push(Step::Index(index));
        self
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(at, step)| match step {
            Step::Key(key) if at == 0 => f.write_str(key),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// Whether a problem stops a level from loading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// The level does not load.
    Error,
    /// The level loads, but probably not as meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// One thing wrong with a level.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Whether it stops the level from loading.
    pub severity: Severity,
    /// Where it is.
    pub path: Path,
    /// What is wrong, and a likely fix.
    pub message: String,
    /// The earlier place that this one clashes with, for a duplicate.
    pub first: Option<Path>,
}

impl Problem {
    #[inline(never)]
    /// An error at a place.
    pub fn error(path: Path, message: impl fmt::Display) -> Self {
        Self { severity: Severity::Error, path, message: message.to_string(), first: None }
    }

    pub(crate) fn warning(path: Path, message: impl fmt::Display) -> Self {
        Self { severity: Severity::Warning, ..Self::error(path, message) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.severity)?;
        if !self.path.0.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        self.first.as_ref().map_or(Ok(()), |first| write!(f, " (first at {first})"))
    }
}
