//! The commands that say what happened in a replay or a desync, and why.

mod chain;
mod diff;
mod view;
mod why;

use std::path::Path;

use tickwire_levels::internal::FileKind;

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

/// A file that is to be explained.
enum Given {
    Report(Box<tickwire_replay::Report>),
    Replay,
    /// A hash log, or something that cannot be told.
    Other,
}

impl Given {
    fn read(path: &Path, wanted: &[FileKind]) -> Result<Self, Failure> {
        let unreadable = |cause| failure(path, cause);
        // Opening a pipe only to close it would stop its writer.
        if path.metadata().map_err(unreadable)?.is_file() {
            open(path).map_err(unreadable)?;
        }
        match FileKind::of_file(path) {
            Some(kind) if !wanted.contains(&kind) => Err(Failure::about(path, kind.in_place_of(wanted))),
            Some(FileKind::Report) => match tickwire_replay::Report::read(open(path).map_err(unreadable)?) {
                Ok(report) => Ok(Self::Report(Box::new(report))),
                Err(cause) => Err(Failure::about(path, cause)),
            },
            Some(FileKind::Replay) => Ok(Self::Replay),
            _ => Ok(Self::Other),
        }
    }
}
