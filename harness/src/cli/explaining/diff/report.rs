//! `diff` of a desync report. Its differences need no rules; the clean run needs the rules that the peers had.

use tickwire_replay::{Difference, Fault, Frame, Playback, ReplayError, Testimony};
use tickwire_sim::World;

use super::writers::Writers;
use super::{Game, Report, answer, list, list_inputs, name_fault};
use crate::cli::explaining::side_names;

/// What can be said of a report's two sides.
pub(in crate::cli::explaining) struct Inquest {
    pub(in crate::cli::explaining) names: [String; 2],
    pub(in crate::cli::explaining) differences: Vec<Difference>,
    /// Whether each side's state is not what its own inputs give.
    departs: [bool; 2],
    /// The world on the tick before, or why this build cannot make it.
    before: Result<World, ReplayError>,
}

fn lead_up(game: &Game, bytes: &[u8], mut run: impl FnMut(&mut World, &Frame)) -> Result<World, ReplayError> {
    let mut playback = Playback::open(&game.rules, bytes)?;
    while playback.step_with(&mut run)?.is_some() {}
    Ok(playback.world().clone())
}

fn stepped(before: &World, side: &Testimony) -> World {
    let mut world = before.clone();
    world.step(&side.inputs, &side.controls);
    world
}

impl Inquest {
    pub(in crate::cli::explaining) fn new(game: &Game, found: &tickwire_replay::Report) -> Self {
        let before = lead_up(game, &found.lead_up, |world, frame| _ = world.step(&frame.inputs, &frame.controls));
        let departs = found.sides.each_ref().map(|side| match &before {
            Ok(before) if before.content().hash() == side.level => stepped(before, side).hash() != side.hash,
            _ => side.rerun != side.hash,
        });
        Self { names: side_names(found), differences: found.differences(), departs, before }
    }

    /// Which side is wrong, as a sentence.
    pub(in crate::cli::explaining) fn verdict(&self) -> String {
        let ([a, b], mut sentence) = (&self.names, String::from("A clean run of that tick "));
        if self.before.is_err() {
            sentence = "Each peer's own second run of that tick ".into();
        }
        sentence
            + &match self.departs {
                [true, true] => format!("gave another state again: both {a} and {b} depart from it."),
                [true, false] => format!("agrees with {b}: {a} departs from it."),
                [false, true] => format!("agrees with {a}: {b} departs from it."),
                [false, false] => "agrees with each side, given what that side had.".into(),
            }
    }
}

pub(super) fn explain(game: &Game, found: &tickwire_replay::Report) -> Report {
    let (inquest, mut report) = (Inquest::new(game, found), answer(Some(found.tick)));
    let Inquest { names, differences, departs, before } = &inquest;
    let [a, b] = &found.sides;
    report.json["departs"] = ["a", "b"].iter().zip(departs).filter(|side| *side.1).map(|side| *side.0).collect();
    report.json["peers"] = serde_json::json!({ "a": a.seat, "b": b.seat });
    report.line(format_args!("Desync at tick {}, between {} and {}.", found.tick, names[0], names[1]));
    name_fault(&mut report, found.fault());
    match found.fault() {
        Fault::DifferentInputs => {
            list_inputs(&mut report, names, before.as_ref().ok(), [(&a.inputs, &a.controls), (&b.inputs, &b.controls)]);
        }
        Fault::DifferentContent => {
            report.line(format_args!("  The levels' hashes are {:.16} and {:.16}.", a.level, b.level))
        }
        _ => {}
    }
    if a.versions != b.versions {
        report.line(format_args!("  The builds are {:?} and {:?}.", a.versions.build, b.versions.build));
    }
    report.line(inquest.verdict());
    list(&mut report, names, differences);
    if differences.is_empty() {
        report.line("No stored field differs: a record changed in place and was changed back, or the seeds differ.");
    }
    match before {
        Ok(_) if found.fault() == Fault::DifferentInputs => {
            trace(game, found, a, differences, &mut report, [&format!("{}'s run", names[0]), "written_by"]);
            trace(game, found, b, differences, &mut report, [&format!("{}'s run", names[1]), "written_by_in_b"]);
        }
        Ok(_) => trace(game, found, a, differences, &mut report, ["a clean run", "written_by"]),
        Err(cause) => {
            report.line("");
            report.line(format_args!("What wrote these is not shown, because {cause}."));
        }
    }
    report
}

fn trace(
    game: &Game,
    found: &tickwire_replay::Report,
    side: &Testimony,
    differences: &[Difference],
    report: &mut Report,
    [run, key]: [&str; 2],
) {
    let mut writers = None;
    let mut watch = |world: &mut World, frame: &Frame| {
        writers.get_or_insert_with(|| Writers::new(world, differences)).run(world, frame);
    };
    let Ok(mut world) = lead_up(game, &found.lead_up, &mut watch) else { return };
    let last = Frame::new(&world, &side.inputs, &side.controls);
    watch(&mut world, &last);
    writers.iter().for_each(|writers| writers.tell(report, run, key));
}
