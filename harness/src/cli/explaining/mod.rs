//! The commands that say what happened in a replay or a desync, and why.

mod chain;
mod diff;
mod view;
mod why;

use std::io::Read;
use std::path::Path;

use tickwire_replay::{ReplayError, ReportError};

use super::verify::{failure, open};
use super::{Failure, Game, Report};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Explain a desync report, or find where two replays or hash logs first differ
    Diff(diff::Options),
    /// Trace a prop's last change back to the players' commands
    Why(why::Options),
    /// Write a replay or a desync report as one web page
    View(view::Options),
}

impl Command {
    pub(super) fn run(&self, game: &Game) -> Result<Report, Failure> {
        match self {
            Self::Diff(options) => diff::diff(game, options),
            Self::Why(options) => why::why(game, options),
            Self::View(options) => view::view(game, options),
        }
    }
}

/// What a file is, by how it begins.
enum FileKind {
    Report(Box<tickwire_replay::Report>),
    Replay,
    Other,
}

impl FileKind {
    fn of(path: &Path) -> Result<Self, Failure> {
        let source = || open(path).map_err(|cause| failure(path, cause));
        match tickwire_replay::Report::read(source()?) {
            Ok(report) => Ok(Self::Report(Box::new(report))),
            Err(ReportError::NotAReport) => Ok(match tickwire_replay::summarise(source()?.take(16)) {
                Err(ReplayError::NotAReplay { offset: 0, .. } | ReplayError::Empty) => Self::Other,
                _ => Self::Replay,
            }),
            Err(cause) => Err(Failure::about(path, cause)),
        }
    }
}
