//! `new`: a starter level and the script that tests it. It writes over no file unless it is forced to.

use std::path::{Path, PathBuf};

use serde_json::json;
use tickwire_levels::internal::{STARTER_LEVEL, STARTER_SCRIPT};

use super::prepare;
use crate::cli::output::{Overwrite, Replaces};
use crate::cli::shell::quoted;
use crate::cli::{Failure, Game, Report, Status};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// The level file to make; `.toml` is added if it is missing. The script goes beside it.
    #[arg(default_value = "level.toml")]
    level: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

fn level_path(given: &Path) -> Result<PathBuf, Failure> {
    match given.extension().map(|extension| extension.to_ascii_lowercase()) {
        _ if given.is_dir() || given.to_string_lossy().ends_with(std::path::is_separator) => {
            Ok(given.join("level.toml"))
        }
        Some(extension) if extension == "toml" => Ok(given.into()),
        Some(extension) if extension == "json" => {
            Err(Failure::about(given, "the starter level is TOML; name it `.toml`"))
        }
        _ => Ok(given.with_added_extension("toml")),
    }
}

pub(super) fn new(game: &Game, options: &Options) -> Result<Report, Failure> {
    let level = level_path(&options.level)?;
    let script = level.with_extension("script");
    let replaces = options.overwrite.unless_forced(Replaces::Nothing);
    for output in [prepare(&level, replaces, STARTER_LEVEL)?, prepare(&script, replaces, STARTER_SCRIPT)?] {
        output.keep()?;
    }

    let mut report =
        Report::new(Status::Fine, json!({ "level": level.to_string_lossy(), "script": script.to_string_lossy() }));
    let program = game.invocation();
    let level = quoted(&level);
    let script = quoted(&script);
    report.line(format_args!("wrote {level} and {script}; now try"));
    report.line(format_args!("  {program} check {level}"));
    report.line(format_args!("  {program} solve {level}"));
    report.line(format_args!("  {program} run {level} --script {script}"));
    report.line(format_args!("  {program} play {level}"));
    Ok(report)
}
