//! Messages about files, each with its place.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::{Deref, Range};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use tickwire_sim::Severity;

use super::printable::printable;

/// More than this many are counted and not printed.
const MAX_PRINTED: usize = 100;
const MAX_MESSAGE_BYTES: usize = 4096;

/// One thing wrong with a file. It displays with the line that it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the file from being used.
    pub severity: Severity,
    /// The file.
    pub file: String,
    /// The line, counting from 1, unless it is about the file as a whole.
    pub line: Option<usize>,
    /// What is wrong, and a likely fix.
    pub message: String,
    pub(super) excerpt: Option<Excerpt>,
}

/// A line's text, or some of a long one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Excerpt {
    pub(super) text: String,
    /// The part of `text` that is meant.
    pub(super) span: Range<usize>,
    /// How many of the line's letters come before `text`.
    pub(super) skipped: usize,
}

/// Leaves out the middle of a message that quotes something huge.
fn abridged(mut message: String) -> String {
    if message.len() > MAX_MESSAGE_BYTES {
        let kept = MAX_MESSAGE_BYTES / 4;
        let middle = message.floor_char_boundary(kept)..message.ceil_char_boundary(message.len() - kept);
        message.replace_range(middle, "…");
    }
    message
}

impl Diagnostic {
    /// An error about a file as a whole.
    pub(crate) fn about(file: &Path, message: &dyn fmt::Display) -> Self {
        let file = file.display().to_string();
        let message = abridged(message.to_string());
        Self { severity: Severity::Error, file, line: None, message, excerpt: None }
    }
}

/// An error about a file as a whole.
pub fn error_about(file: &Path, message: &dyn fmt::Display) -> Diagnostic {
    Diagnostic::about(file, message)
}

/// A warning about a file as a whole.
pub fn warning_about(file: &Path, message: &dyn fmt::Display) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..Diagnostic::about(file, message) }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = printable(&self.file);
        let message = printable(&self.message);
        let Some((Excerpt { text, span, skipped }, line)) = self.excerpt.as_ref().zip(self.line) else {
            return write!(f, "{}: {file}: {message}", self.severity);
        };
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mark = AnnotationKind::Primary.span(span.clone());
        let snippet = Snippet::source(text).line_start(line).path(&file).annotation(mark);
        let rendered = Renderer::plain().render(&[level.primary_title(&message).element(snippet)]);
        // The renderer counts columns from the start of the text that it was given.
        let place =
            |skipped: usize| format!("--> {file}:{line}:{}\n", skipped + text[..span.start].chars().count() + 1);
        f.write_str(&rendered.replacen(&place(0), &place(*skipped), 1))
    }
}

impl std::error::Error for Diagnostic {}

/// Everything found wrong, in order of file and line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Deref for Diagnostics {
    type Target = [Diagnostic];
    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(only: Diagnostic) -> Self {
        Self(vec![only])
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(all: I) -> Self {
        Self::sorted(all.into_iter().collect())
    }
}

impl Diagnostics {
    /// Apart from `from_iter`, so that the sort is compiled once and not for each type of iterator.
    fn sorted(mut all: Vec<Diagnostic>) -> Self {
        all.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        // What is wrong in a prefab is found at each placing.
        let mut seen = BTreeSet::new();
        all.retain(|it| {
            let column = it.excerpt.as_ref().map(|it| (it.skipped, it.span.start));
            seen.insert((it.file.clone(), it.line, column, it.message.clone()))
        });
        Self(all)
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, diagnostic) in self.iter().take(MAX_PRINTED).enumerate() {
            write!(f, "{}{diagnostic}", if at == 0 { "" } else { "\n\n" })?;
        }
        match self.len().saturating_sub(MAX_PRINTED) {
            0 => Ok(()),
            more => write!(f, "\n\nand {more} more; `check --json` lists them all"),
        }
    }
}

impl std::error::Error for Diagnostics {}
