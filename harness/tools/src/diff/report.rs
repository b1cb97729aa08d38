//! A desync report. Its differences need no rules; the clean run needs the rules that the peers had.

use std::io::Read;

use tickwire_replay::{Difference, Fault, Frame, Playback, ReplayError, Report, Testimony};
use tickwire_sim::{Rules, World};

use super::writers::WriteTracer;
use super::{Divergence, Writer, inputs};
use crate::state_diff::{is_in_setup, report_differences};

/// Explains a desync report. Under other rules than the peers', it still gives the differences and the fault.
///
/// ```
/// # use tickwire_replay::*;
/// # use tickwire_sim::*;
/// # let rules = Rules::standard();
/// # let level = rules.compile(&Level::new("empty"))?;
/// # let lead_up = Recorder::new(Vec::new(), &World::with_seats(level.clone(), 7, 0))?.finish()?;
/// # let side = |seed: u64| {
/// #     let mut world = World::with_seats(level.clone(), seed, 0);
/// #     world.step(&[], &[]);
/// #     Testimony::of(&world, &Frame::new(&world, &[], &[]), world.hash(), None)
/// # };
/// let report = Report::new(1, [side(7)?, side(8)?], lead_up);
/// let found = tickwire_tools::diff::report(&rules, &report);
/// assert_eq!((found.fault, &*found.differences[0].field), (Some(Fault::DifferentContent), "seed"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn report(rules: &Rules, report: &Report) -> Divergence {
    let sides = report.sides.each_ref();
    let differences = report_differences(report);
    let fault = if differences.iter().any(is_in_setup) { Fault::DifferentContent } else { report.fault() };
    let before = lead_up(rules, report, &mut |world, frame| _ = world.step(&frame.inputs, &frame.controls));
    let departs = sides.map(|side| match &before {
        Ok(before) if fault != Fault::DifferentContent => {
            let mut world = before.clone();
            world.step(&side.inputs, &side.controls);
            world.hash() != side.hash
        }
        _ => side.rerun != side.hash,
    });
    let inputs =
        inputs::compare(before.as_ref().ok(), sides.map(|it| &it.inputs[..]), sides.map(|it| &it.controls[..]));
    let mut writers = [trace(rules, report, sides[0], &differences), Vec::new()];
    if fault == Fault::DifferentInputs {
        writers[1] = trace(rules, report, sides[1], &differences);
    }
    Divergence {
        fault: Some(fault),
        differences,
        inputs,
        departs,
        writers,
        clean_run_error: before.err(),
        ..Divergence::at(report.tick, sides.map(|side| Some(side.versions.rules)))
    }
}

/// The world on the tick before the report's, with `run` taking each step.
fn lead_up(rules: &Rules, report: &Report, run: &mut dyn FnMut(&mut World, &Frame)) -> Result<World, ReplayError> {
    let source: &mut dyn Read = &mut &report.lead_up[..];
    let mut playback = Playback::open(rules, source)?;
    while playback.step_with(&mut *run)?.is_some() {}
    Ok(playback.world().clone())
}

fn trace(rules: &Rules, report: &Report, side: &Testimony, differences: &[Difference]) -> Vec<Writer> {
    let mut tracer = None;
    let mut run = |world: &mut World, frame: &Frame| {
        tracer.get_or_insert_with(|| WriteTracer::new(world, differences)).run(world, frame);
    };
    let Ok(mut world) = lead_up(rules, report, &mut run) else { return Vec::new() };
    let last = Frame::new(&world, &side.inputs, &side.controls);
    run(&mut world, &last);
    tracer.map(WriteTracer::finish).unwrap_or_default()
}
