//! `why`: the chain from the players' commands to a prop's last change.

use std::path::PathBuf;

use serde_json::json;
use tickwire_sim::Tick;

use super::{Failure, Game, Report, chain, failure, open};
use crate::cli::verify::{add_rules_version, note_damage};
use crate::cli::{Status, note};
use crate::why::{self, Explanation, WhyError};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A replay file
    replay: PathBuf,
    /// A prop's id, or a spawned prop's name such as `coin#2`
    prop: String,
    /// Explain the last change up to this tick [default: the replay's end]
    #[arg(long)]
    tick: Option<Tick>,
}

pub(super) fn why(game: &Game, Options { replay, prop, tick }: &Options) -> Result<Report, Failure> {
    let file = open(replay).map_err(|cause| failure(replay, cause))?;
    let found = why::explain(&game.rules, file, prop, *tick).map_err(|error| match error {
        WhyError::Replay(cause) => failure(replay, cause),
        error => Failure::about(replay, error),
    })?;
    let Explanation { prop, tick, phase, first_tick, .. } = &found;
    if found.is_cut_short {
        note(format_args!("warning: the replay is cut short after tick {tick}"));
    }
    let json = json!({
        "prop": prop, "tick": tick, "state": phase.state.name(), "phase": phase.name, "changed_at": found.changed_at(),
        "chain": chain::to_json(&found.chain),
    });
    let mut report = Report::new(Status::Fine, json);
    let state = format!("At tick {tick} {prop} is {}.", phase.name);
    match found.changed_at() {
        Some(at) => report.line(format_args!("{state} It last changed on tick {at}, because:")),
        None => report.line(format_args!("{state} It has not changed since tick {first_tick}.")),
    }
    chain::print(&mut report, &found.chain);
    add_rules_version(&mut report, found.rules_version);
    note_damage(replay, &mut report);
    Ok(report)
}
