//! `why`: the chain from the players' commands to a prop's last change.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;
use tickwire_replay::{Playback, ReplayError};
use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{PropId, PropState, Tick, World};

use super::ledger::Ledger;
use super::teller::Teller;
use super::{Failure, Game, Report, failure, open};
use crate::cli::verify::note_damage;
use crate::cli::{Status, note};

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

/// An authored prop by its id, or a spawned one by the name that chains give it.
fn find(world: &World, teller: &Teller, wanted: &str) -> Result<PropId, String> {
    let content = world.content();
    let copy = teller.spawned().find(|(_, name)| name.eq_ignore_ascii_case(wanted.trim())).map(|copy| copy.0);
    match content.find_prop(wanted).or(copy) {
        Some(prop) if content.is_template(prop) => {
            Err(format!("`{wanted}` is a template; its copies are `{wanted}#1`, `{wanted}#2` and so on"))
        }
        Some(prop) => Ok(prop),
        None => {
            let ids = content.props().filter_map(|prop| content.prop_id(prop));
            let hint = did_you_mean(wanted, ids.chain(teller.spawned().map(|copy| copy.1)));
            Err(format!("at tick {} the level has no prop `{wanted}`{hint}", world.tick()))
        }
    }
}

pub(super) fn why(game: &Game, options: &Options) -> Result<Report, Failure> {
    let (world, ledger, began) = play(game, options).map_err(|error| failure(&options.replay, error))?;
    let prop = find(&world, &ledger.teller, &options.prop).map_err(|cause| Failure::about(&options.replay, cause))?;
    let (tick, name, last) = (world.tick(), ledger.teller.name(&world, prop), ledger.last_change(prop));
    let phase = world.prop(prop).map_or(PropState::Depleted.called("removed"), |prop| prop.phase());
    let state = phase.name;
    let changed_at = last.map(|step| ledger.tick_of(step));
    let json = json!({ "prop": name, "tick": tick, "state": phase.state.name(), "phase": state, "changed_at": changed_at, "chain": [] });
    let mut report = Report::new(Status::Fine, json);
    match last.zip(changed_at) {
        Some((step, at)) => {
            report.line(format_args!("At tick {tick} {name} is {state}. It last changed on tick {at}, because:"));
            report.json["chain"] = ledger.chain(step, &mut report);
        }
        None => report.line(format_args!("At tick {tick} {name} is {state}. It has not changed since tick {began}.")),
    }
    note_damage(&options.replay, &mut report);
    Ok(report)
}
