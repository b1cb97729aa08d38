//! Two replays, played side by side from the first tick that both have.

use std::io::{Read, Seek};
use std::sync::Arc;

use tickwire_replay::{Difference, Fault, Frame, Playback, ReplayError};
use tickwire_sim::{Rules, Tick, World};

use super::writers::WriteTracer;
use super::{Agreement, Comparison, DiffError, Divergence, inputs};
use crate::state_diff::{self, State, is_in_setup};

trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

struct Side<'a> {
    index: usize,
    playback: Playback<&'a mut dyn Source>,
    /// The start of the level that the last step began, if it began one.
    new_level: Option<World>,
}

/// How a step ended.
enum Stepped {
    Ran(Frame),
    Ended,
    /// What the replay holds of a tick is not what running it gives. For a change of level, that is the tick before.
    Departed(Tick),
}

impl Stepped {
    fn departure(&self) -> Option<Tick> {
        if let Self::Departed(tick) = self { Some(*tick) } else { None }
    }
}

impl<'a> Side<'a> {
    fn open(rules: &Rules, index: usize, source: &'a mut dyn Source) -> Result<Self, DiffError> {
        let playback = Playback::open(rules, source).map_err(|cause| DiffError::Unreadable { side: index, cause })?;
        Ok(Self { index, playback, new_level: None })
    }

    fn world(&self) -> &World {
        self.playback.world()
    }

    fn step(&mut self) -> Result<Stepped, DiffError> {
        let level = self.world().content().clone();
        let stepped = self.playback.step_with(|world, frame| {
            self.new_level = (!Arc::ptr_eq(&level, world.content())).then(|| world.clone());
            world.step(&frame.inputs, &frame.controls);
        });
        match stepped {
            Ok(frame) => Ok(frame.map_or(Stepped::Ended, Stepped::Ran)),
            Err(ReplayError::Mismatch { tick, .. }) => Ok(Stepped::Departed(tick)),
            Err(cause) => Err(DiffError::Unreadable { side: self.index, cause }),
        }
    }

    /// The world that the last step ran from.
    fn before(&self) -> World {
        let mut world = self.world().clone();
        let _ = world.rewind_to(world.tick().saturating_sub(1));
        world
    }
}

/// Finds where two replays first differ. Wrap a file in a `BufReader`.
pub fn replays(rules: &Rules, mut a: impl Read + Seek, mut b: impl Read + Seek) -> Result<Comparison, DiffError> {
    compare(rules, &mut a, &mut b)
}

fn compare(rules: &Rules, a: &mut dyn Source, b: &mut dyn Source) -> Result<Comparison, DiffError> {
    let mut sides = [Side::open(rules, 0, a)?, Side::open(rules, 1, b)?];
    let first_tick = sides[0].world().tick().max(sides[1].world().tick());
    for side in sides.iter_mut().filter(|side| side.world().tick() < first_tick) {
        side.playback.seek(first_tick).map_err(|error| match error {
            ReplayError::NoSuchTick { .. } => DiffError::NoCommonTick,
            cause => DiffError::Unreadable { side: side.index, cause },
        })?;
    }
    let different = |divergence: Divergence| Ok(Comparison::Different(divergence.into()));
    let starts = sides.each_ref().map(Side::world);
    let rules_versions = rules_versions(starts);
    if starts[0].hash() != starts[1].hash() {
        return different(of_starts(starts));
    }
    loop {
        let last_tick = sides[0].world().tick();
        let frames = match [sides[0].step()?, sides[1].step()?] {
            [Stepped::Ran(a), Stepped::Ran(b)] => [a, b],
            steps if let Some(tick) = steps.iter().filter_map(Stepped::departure).min() => {
                let departs = steps.map(|step| step.departure() == Some(tick));
                return different(Divergence { departs, ..Divergence::at(tick, rules_versions) });
            }
            steps => {
                let goes_on = steps.map(|step| matches!(step, Stepped::Ran(_)));
                let agreement = Agreement { first_tick, last_tick, skipped_ticks: 0, goes_on, rules_versions };
                return Ok(Comparison::Same(agreement));
            }
        };
        if sides.iter().any(|side| side.new_level.is_some()) {
            let [a, b] = sides.each_ref().map(|side| side.new_level.clone().unwrap_or_else(|| side.before()));
            if a.hash() != b.hash() {
                return different(of_starts([&a, &b]));
            }
        }
        if sides[0].world().hash() != sides[1].world().hash() {
            return different(of_step(&sides, &frames));
        }
    }
}

fn rules_versions(worlds: [&World; 2]) -> [Option<u32>; 2] {
    worlds.map(|world| Some(world.versions().rules))
}

fn of_states(worlds: [&World; 2]) -> Vec<Difference> {
    state_diff::differences(worlds.map(State::of).each_ref())
}

fn of_starts([a, b]: [&World; 2]) -> Divergence {
    let in_levels = Difference::of_levels(a.content().as_bytes(), b.content().as_bytes());
    let is_in_levels = !in_levels.is_empty();
    let differences = if is_in_levels {
        state_diff::of_seeds([a.seed(), b.seed()]).into_iter().chain(in_levels).collect()
    } else {
        of_states([a, b])
    };
    let fault = Some(Fault::DifferentContent);
    Divergence { fault, differences, is_in_levels, ..Divergence::at(a.tick(), rules_versions([a, b])) }
}

fn of_step(sides: &[Side<'_>; 2], frames: &[Frame; 2]) -> Divergence {
    let worlds = sides.each_ref().map(Side::world);
    let differences = of_states(worlds);
    let given = frames.each_ref();
    let inputs =
        inputs::compare(Some(&sides[0].before()), given.map(|it| &it.inputs[..]), given.map(|it| &it.controls[..]));
    let fault = if !inputs.is_empty() {
        Fault::DifferentInputs
    } else if differences.iter().any(is_in_setup) {
        Fault::DifferentContent
    } else {
        Fault::NotDeterministic
    };
    let writers = sides.each_ref().map(|side| {
        let mut world = side.before();
        let mut tracer = WriteTracer::new(&world, &differences);
        tracer.run(&mut world, &frames[side.index]);
        tracer.finish()
    });
    Divergence {
        fault: Some(fault),
        differences,
        inputs,
        writers,
        ..Divergence::at(frames[0].tick, rules_versions(worlds))
    }
}
