//! `why`: the chain from the players' commands to a prop's last change.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;
use tickwire_replay::{Playback, ReplayError};
use tickwire_sim::{Tick, World, did_you_mean};

use super::ledger::Ledger;
use super::{Failure, Game, Report, failure, open};
use crate::cli::{Status, note};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A replay file
    replay: PathBuf,
    /// A prop's id
    prop: String,
    /// Explain the last change up to this tick [default: the replay's end]
    #[arg(long)]
    tick: Option<Tick>,
}

/// The world at the tick, and the ledger of its level with the tick that that began on.
fn play(game: &Game, options: &Options) -> Result<(World, Ledger, Tick), ReplayError> {
    let mut playback = Playback::open(&game.rules, open(&options.replay)?)?;
    let first = playback.world().tick();
    let (mut ledger, mut began, mut level) = (Ledger::new(playback.world()), first, playback.world().content().clone());
    while Some(playback.world().tick()) != options.tick {
        let stepped = playback.step_with(|world, frame| {
            if !Arc::ptr_eq(&level, world.content()) {
                (ledger, began, level) = (Ledger::new(world), world.tick(), world.content().clone());
            }
            ledger.run(world, frame, |_, _| false);
        })?;
        match (stepped, options.tick) {
            (Some(_), _) => {}
            (None, Some(wanted)) => {
                return Err(ReplayError::NoSuchTick { wanted, first, last: playback.world().tick() });
            }
            (None, None) if playback.is_complete() => break,
            (None, None) => {
                note(format_args!("warning: the replay is cut short after tick {}", playback.world().tick()));
                break;
            }
        }
    }
    Ok((playback.world().clone(), ledger, began))
}

pub(super) fn why(game: &Game, options: &Options) -> Result<Report, Failure> {
    let (world, ledger, began) = play(game, options).map_err(|error| failure(&options.replay, error))?;
    let (content, tick, wanted) = (world.content(), world.tick(), &options.prop);
    let prop = content.find_prop(wanted).ok_or_else(|| {
        let hint = did_you_mean(wanted, content.props().filter_map(|prop| content.prop_id(prop)));
        Failure::about(&options.replay, format_args!("at tick {tick} the level has no prop `{wanted}`{hint}"))
    })?;
    let (name, last) = (content.prop_id(prop).unwrap_or_default(), ledger.last_change(prop));
    let state = world.prop(prop).map_or("removed", |prop| prop.phase().name);
    let changed_at = last.map(|step| ledger.tick_of(step));
    let json = json!({ "prop": name, "tick": tick, "state": state, "changed_at": changed_at, "chain": [] });
    let mut report = Report::new(Status::Fine, json);
    match last.zip(changed_at) {
        Some((step, at)) => {
            report.line(format_args!("At tick {tick} {name} is {state}. It last changed on tick {at}, because:"));
            report.json["chain"] = ledger.chain(step, &mut report);
        }
        None => report.line(format_args!("At tick {tick} {name} is {state}. It has not changed since tick {began}.")),
    }
    Ok(report)
}
