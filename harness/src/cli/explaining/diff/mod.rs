//! `diff`: the first tick and the fields at which two runs differ, and what kind of fault that is.

mod hashes;
mod replays;
mod report;
mod writers;

use std::path::PathBuf;

use serde_json::json;
use tickwire_levels::internal::command_words;
use tickwire_replay::{Difference, Fault};
use tickwire_sim::{Control, Input, Tick, Value, World};

pub(super) use self::report::Inquest;
use super::{Evidence, Failure, Game, Report};
use crate::cli::Status;
use crate::cli::report::counted;
use crate::cli::state::to_json;

/// How many fields are printed. JSON has them all.
const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A desync report, a replay or a hash log
    a: PathBuf,
    /// The replay or hash log to compare it with
    b: Option<PathBuf>,
}

pub(super) fn diff(game: &Game, Options { a, b }: &Options) -> Result<Report, Failure> {
    let alone = "a desync report holds both sides, so `diff` takes it alone";
    match (Evidence::of(a)?, b.as_ref().map(|b| Evidence::of(b).map(|kind| (b, kind))).transpose()?) {
        (Evidence::Report(found), None) => Ok(report::explain(game, &found)),
        (Evidence::Report(_), Some(_)) => Err(Failure::about(a, alone)),
        (_, Some((b, Evidence::Report(_)))) => Err(Failure::about(b, alone)),
        (Evidence::Replay, None) => Err(Failure::about(a, "this is a replay; give a second one to compare it with")),
        (Evidence::Other, None) => Err(Failure::about(a, "this is not a desync report; a hash log needs a second one")),
        (Evidence::Replay, Some((b, Evidence::Replay))) => replays::compare(game, [a, b]),
        (first, Some((b, second))) => hashes::compare(game, [(a, first), (b, second)]),
    }
}

/// An answer with every key that `diff` gives.
fn answer(first_bad_tick: Option<Tick>) -> Report {
    let json = json!({ "first_bad_tick": first_bad_tick, "differences": [], "fault": null, "departs": [] });
    Report::new(if first_bad_tick.is_some() { Status::Failed } else { Status::Fine }, json)
}

fn agree(names: &[String; 2], [first, last]: [Tick; 2], goes_on: Option<usize>) -> Report {
    let mut report = answer(None);
    report.json["compared"] = json!([first, last]);
    report.line(format_args!("No difference from tick {first} to tick {last}."));
    goes_on
        .iter()
        .for_each(|&side| report.line(format_args!("{} goes on, and {} ends.", names[side], names[1 - side])));
    report
}

fn no_common_tick([a, b]: &[String; 2]) -> Failure {
    Failure::new(format_args!("{a} and {b} have no tick in common"))
}

/// The kind of fault, and where to look for it.
pub(super) fn meaning(fault: Fault) -> &'static str {
    match fault {
        Fault::DifferentContent => "different content. The two did not start from the same level, seed and state",
        Fault::DifferentInputs => "different inputs. The two were given different inputs for this tick",
        Fault::ChangedOutsideTick => {
            "state changed outside a tick. Look for a write between steps, or interior mutability in a record"
        }
        _ => {
            "a rule that is not deterministic. Look for a float, a clock, a hash map, state outside the store, or two \
             builds with different rules"
        }
    }
}

fn name_fault(report: &mut Report, fault: Fault) {
    report.json["fault"] = fault.name().into();
    report.line(format_args!("Fault: {}.", meaning(fault)));
}

/// A difference's value on one side.
pub(super) fn shown(difference: &Difference, value: &Value) -> String {
    if *value == Value::Null && difference.field == "*" { "no record".into() } else { value.to_string() }
}

fn list(report: &mut Report, names: &[String; 2], differences: &[Difference]) {
    let one =
        |it: &Difference| json!({ "record": it.record(), "field": it.field, "a": to_json(&it.a), "b": to_json(&it.b) });
    report.json["differences"] = differences.iter().map(one).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    for difference in differences.iter().take(MOST_SHOWN) {
        report.line("");
        let field = if difference.field == "*" { String::new() } else { format!(" {}", difference.field) };
        report.line(format_args!("  {}{field}", difference.record()));
        for (name, value) in names.iter().zip([&difference.a, &difference.b]) {
            report.line(format_args!("    {name:width$}  {}", shown(difference, value)));
        }
    }
    if let Some(more) = differences.len().checked_sub(MOST_SHOWN).filter(|&more| more > 0) {
        report.line(format_args!("  ... {}, which --json lists", counted(more, "more field")));
    }
}

/// Prints how two sets of inputs differ. With the world before their tick, commands are in the level's words.
fn list_inputs(report: &mut Report, names: &[String; 2], before: Option<&World>, sides: [(&[Input], &[Control]); 2]) {
    for seat in 0..sides[0].0.len().max(sides[1].0.len()) {
        let inputs = sides.map(|(inputs, _)| inputs.get(seat).copied().unwrap_or_default());
        let words = |input: &Input| match (before, input.command()) {
            _ if inputs[0].held() != inputs[1].held() => format!("{input:?}"),
            (Some(world), Some(Ok(command))) => format!("`{}`", command_words(world, &command)),
            (_, Some(command)) => format!("{command:?}"),
            (_, None) => "no command".into(),
        };
        if inputs[0] != inputs[1] {
            (0..2).for_each(|side| {
                report.line(format_args!("  {} has p{seat} give {}", names[side], words(&inputs[side])))
            });
        }
    }
    if sides[0].1 != sides[1].1 {
        for (name, (_, controls)) in names.iter().zip(sides) {
            let described = before.map_or_else(|| Value::of(controls), |world| world.content().describe(controls));
            report.line(format_args!("  {name} has the control commands {}", described.unwrap_or_default()));
        }
    }
}
