//! The commands for making levels.

mod check;
mod import;
mod list;
mod new;
mod schema;

use std::path::Path;

use super::output::{Output, Replaces};
use super::{Failure, Game, Report};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Write a starter level and its script
    New(new::Options),
    /// Make a level from an LDtk project, or from Tiled maps
    Import(import::Options),
    /// List a level's errors and warnings
    Check(check::Options),
    /// List a level's verbs, rooms, items, props, stations and recipes
    List(list::Options),
    /// Print the level file's JSON Schema, for completion in editors
    Schema(schema::Options),
}

impl Command {
    pub(super) fn run(&self, game: &Game) -> Result<Report, Failure> {
        match self {
            Self::New(options) => new::new(game, options),
            Self::Import(options) => import::import(game, options),
            Self::Check(options) => Ok(check::check(game, options)),
            Self::List(options) => list::list(game, options),
            Self::Schema(options) => schema::schema(game, options),
        }
    }
}

/// Writes a text that takes its name when it is kept, making its folder if need be.
fn prepare(path: &Path, replaces: Replaces, text: &str) -> Result<Output, Failure> {
    let made = path.parent().map_or(Ok(()), std::fs::create_dir_all);
    made.map_err(|cause| Failure::about(path, format_args!("cannot make its folder: {cause}")))?;
    Output::holding(path, replaces, text.as_bytes())
}
