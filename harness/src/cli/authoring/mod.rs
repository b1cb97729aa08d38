//! The commands for making levels.

mod check;

use super::{Failure, Game, Report};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List every error and warning in a level
    Check(check::Options),
}

impl Command {
    pub(super) fn run(&self, game: &Game) -> Result<Report, Failure> {
        match self {
            Self::Check(options) => Ok(check::check(game, options)),
        }
    }
}
