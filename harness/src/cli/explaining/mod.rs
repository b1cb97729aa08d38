//! The commands that say what happened in a replay or a desync, and why.

mod diff;
mod ledger;
mod teller;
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
enum Evidence {
    Report(Box<tickwire_replay::Report>),
    Replay,
    Other,
}

impl Evidence {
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

/// What a report's sides are called.
fn side_names(report: &tickwire_replay::Report) -> [String; 2] {
    let seats = report.sides.each_ref().map(|side| side.seat);
    [0, 1].map(|side| match seats[side] {
        Some(seat) if seats[0] != seats[1] => format!("peer {seat}"),
        None if seats[0] != seats[1] => "the server".into(),
        _ => ["side a", "side b"][side].into(),
    })
}
