//! The parts of a divergence, as text and as JSON.

use serde_json::json;
use tickwire_replay::{Difference, Fault};
use tickwire_sim::Value;

use crate::cli::Report;
use crate::cli::explaining::chain;
use crate::cli::report::counted;
use crate::cli::state::to_json;
use crate::diff::{Divergence, InputDifference, MOST_TRACED, Writer};

/// What a report's sides are called.
pub(in crate::cli::explaining) fn side_names(report: &tickwire_replay::Report) -> [String; 2] {
    let seats = report.sides.each_ref().map(|side| side.seat);
    [0, 1].map(|side| match seats[side] {
        Some(seat) if seats[0] != seats[1] => format!("peer {seat}"),
        None if seats[0] != seats[1] => "the server".into(),
        _ => ["side a", "side b"][side].into(),
    })
}

/// The kind of fault, and where to look for it.
pub(in crate::cli::explaining) fn meaning(fault: Option<Fault>) -> &'static str {
    match fault {
        Some(Fault::DifferentContent) => {
            "different content. The two did not start from the same rules, level, seed and state"
        }
        Some(Fault::DifferentInputs) => "different inputs. The two were given different inputs for this tick",
        Some(Fault::ChangedOutsideTick) => {
            "state changed outside a tick. Look for a write between steps, or interior mutability in a record"
        }
        _ => {
            "a rule that is not deterministic. Look for a float, a clock, a hash map, state outside the store, or two \
             builds with different rules"
        }
    }
}

/// Which of a report's sides is wrong, as a sentence.
pub(in crate::cli::explaining) fn verdict([a, b]: &[String; 2], found: &Divergence) -> String {
    let is_clean = found.clean_run_error.is_none() && found.fault != Some(Fault::DifferentContent);
    let run = if is_clean { "A clean run" } else { "Each peer's own second run" };
    match found.departs {
        [true, true] => format!("{run} of that tick gave another state again: both {a} and {b} depart from it."),
        [true, false] => format!("{run} of that tick agrees with {b}: {a} departs from it."),
        [false, true] => format!("{run} of that tick agrees with {a}: {b} departs from it."),
        [false, false] => format!("{run} of that tick agrees with each side, given what that side had."),
    }
}

/// A difference's value on one side.
pub(in crate::cli::explaining) fn shown(difference: &Difference, value: &Value) -> String {
    if *value == Value::Null && difference.field == "*" { "no record".into() } else { format!("{value:#}") }
}

fn record_and_field(difference: &Difference) -> String {
    if difference.field == "*" { difference.record() } else { format!("{} {}", difference.record(), difference.field) }
}

pub(super) fn add_fault(report: &mut Report, names: &[String; 2], found: &Divergence) {
    report.line(format_args!("Fault: {}.", meaning(found.fault)));
    for InputDifference { seat, sides, .. } in &found.inputs {
        for (name, input) in names.iter().zip(sides) {
            match seat {
                Some(seat) => report.line(format_args!("  {name} has p{seat} give {input}")),
                None => report.line(format_args!("  {name} has the control commands {input}")),
            }
        }
    }
}

pub(super) fn add_differences(report: &mut Report, names: &[String; 2], differences: &[Difference]) {
    // A number that is a step from a tenth is usually shown as that tenth, which may be the other side's.
    let exact = |value: &Value| match value {
        Value::Number(number) => format!("{number:#}").parse::<f64>().ok().into(),
        other => to_json(other),
    };
    let one =
        |it: &Difference| json!({ "record": it.record(), "field": it.field, "a": exact(&it.a), "b": exact(&it.b) });
    report.json["differences"] = differences.iter().map(one).collect();
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    for difference in differences.iter().take(MOST_TRACED) {
        report.line("");
        report.line(format_args!("  {}", record_and_field(difference)));
        for (name, value) in names.iter().zip([&difference.a, &difference.b]) {
            report.line(format_args!("    {name:width$}  {}", shown(difference, value)));
        }
    }
    match differences.len() {
        0 => report.line("The two sides have the same state and the same hash."),
        1..=MOST_TRACED => {}
        count => report.line(format_args!("  ... {}, which --json lists", counted(count - MOST_TRACED, "more field"))),
    }
}

/// Prints each chain once, and adds it to its differences. `runs` says which run each side's was.
pub(super) fn add_writers(report: &mut Report, runs: &[String; 2], found: &Divergence) {
    for (side, key) in ["written_by", "written_by_in_b"].into_iter().enumerate() {
        for Writer { differences, chain: steps, first_tick, .. } in &found.writers[side] {
            for &at in differences {
                report.json["differences"][at][key] = chain::to_json(steps);
            }
            // No tick writes a seed or a version.
            let is_written = |it: &&Difference| it.record() != "world" || !steps.is_empty();
            let fields: Vec<_> = differences.iter().map(|&at| &found.differences[at]).filter(is_written).collect();
            let what = match fields[..] {
                [] => continue,
                [only] => record_and_field(only),
                [first, ..] => format!("{} and {} more", record_and_field(first), fields.len() - 1),
            };
            report.line("");
            if steps.is_empty() {
                report.line(format_args!("In {}, nothing has written {what} since tick {first_tick}.", runs[side]));
            } else {
                report.line(format_args!("In {}, this last wrote {what}:", runs[side]));
                chain::print(report, steps);
            }
        }
    }
}
