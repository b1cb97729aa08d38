//! `diff` of two replays, played side by side from the first tick that both have.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use tickwire_replay::{Difference, Fault, Frame, Playback, ReplayError};
use tickwire_sim::{Tick, World};

use super::writers::Writers;
use super::{Failure, Game, Report, agree, answer, list, list_inputs, name_fault, no_common_tick};
use crate::cli::verify::{failure, open};

struct Side<'a> {
    path: &'a Path,
    playback: Playback<BufReader<File>>,
    /// The start of the level that the last step began, if it began one.
    new_level: Option<World>,
}

/// How a step ended.
enum Stepped {
    Ran(Frame),
    Ended,
    /// The replay's check of the tick is not what its inputs give.
    Departed,
}

impl<'a> Side<'a> {
    fn open(game: &Game, path: &'a Path) -> Result<Self, Failure> {
        let playback = open(path).map_err(ReplayError::from).and_then(|file| Playback::open(&game.rules, file));
        Ok(Self { path, playback: playback.map_err(|error| failure(path, error))?, new_level: None })
    }

    fn step(&mut self) -> Result<Stepped, Failure> {
        let level = self.playback.world().content().clone();
        let stepped = self.playback.step_with(|world, frame| {
            self.new_level = (!Arc::ptr_eq(&level, world.content())).then(|| world.clone());
            world.step(&frame.inputs, &frame.controls);
        });
        match stepped {
            Ok(frame) => Ok(frame.map_or(Stepped::Ended, Stepped::Ran)),
            Err(ReplayError::Mismatch { .. }) => Ok(Stepped::Departed),
            Err(error) => Err(failure(self.path, error)),
        }
    }

    /// The world that the last step ran from.
    fn before(&self) -> World {
        let mut world = self.playback.world().clone();
        let _ = world.rewind_to(world.tick().saturating_sub(1));
        world
    }
}

pub(super) fn compare(game: &Game, paths: [&Path; 2]) -> Result<Report, Failure> {
    let names = paths.map(|path| path.display().to_string());
    let mut sides = [Side::open(game, paths[0])?, Side::open(game, paths[1])?];
    let first = sides[0].playback.world().tick().max(sides[1].playback.world().tick());
    for side in sides.iter_mut().filter(|side| side.playback.world().tick() < first) {
        side.playback.seek(first).map_err(|error| match error {
            ReplayError::NoSuchTick { .. } => no_common_tick(&names),
            error => failure(side.path, error),
        })?;
    }
    let starts = sides.each_ref().map(|side| side.playback.world());
    if starts[0].hash() != starts[1].hash() {
        return Ok(different_content(&names, starts));
    }
    loop {
        let tick = sides[0].playback.world().tick();
        let frames = match [sides[0].step()?, sides[1].step()?] {
            [Stepped::Ran(a), Stepped::Ran(b)] => [a, b],
            steps if steps.iter().any(|step| matches!(step, Stepped::Departed)) => {
                return Ok(departure(&names, tick + 1, steps.map(|step| matches!(step, Stepped::Departed))));
            }
            steps => {
                return Ok(agree(&names, [first, tick], steps.iter().position(|it| matches!(it, Stepped::Ran(_)))));
            }
        };
        if sides.iter().any(|side| side.new_level.is_some()) {
            let [a, b] = sides.each_ref().map(|side| side.new_level.clone().unwrap_or_else(|| side.before()));
            if a.hash() != b.hash() {
                return Ok(different_content(&names, [&a, &b]));
            }
        }
        if sides[0].playback.world().hash() != sides[1].playback.world().hash() {
            return Ok(different_states(&names, &sides, &frames));
        }
    }
}

fn of_states(worlds: [&World; 2]) -> Vec<Difference> {
    let [a, b] = worlds.map(|world| world.records().unwrap_or_default());
    Difference::of_states(&a, &b)
}

fn different_content(names: &[String; 2], [a, b]: [&World; 2]) -> Report {
    let mut report = answer(Some(a.tick()));
    report.line(format_args!("They differ from tick {}.", a.tick()));
    name_fault(&mut report, Fault::DifferentContent);
    let in_levels = Difference::of_levels(a.content().as_bytes(), b.content().as_bytes());
    if in_levels.is_empty() {
        list(&mut report, names, &of_states([a, b]));
    } else {
        report.line("The levels differ:");
        list(&mut report, names, &in_levels);
    }
    if let (true, Some(listed)) = (a.seed() != b.seed(), report.json["differences"].as_array_mut()) {
        listed.insert(
            0,
            json!({ "record": "world", "field": "seed", "a": a.seed().to_string(), "b": b.seed().to_string() }),
        );
        report.line(format_args!("  The seeds are {} and {}.", a.seed(), b.seed()));
    }
    report
}

fn different_states(names: &[String; 2], sides: &[Side<'_>; 2], frames: &[Frame; 2]) -> Report {
    let mut report = answer(Some(frames[0].tick));
    report.line(format_args!("They first differ at tick {}.", frames[0].tick));
    let given = frames.each_ref().map(|frame| (&frame.inputs[..], &frame.controls[..]));
    name_fault(&mut report, if given[0] == given[1] { Fault::NotDeterministic } else { Fault::DifferentInputs });
    list_inputs(&mut report, names, Some(&sides[0].before()), given);
    let differences = of_states(sides.each_ref().map(|side| side.playback.world()));
    list(&mut report, names, &differences);
    for (side, key) in ["written_by", "written_by_in_b"].into_iter().enumerate() {
        let mut world = sides[side].before();
        let mut writers = Writers::new(&world, &differences);
        writers.run(&mut world, &frames[side]);
        writers.tell(&mut report, &names[side], key);
    }
    report
}

fn departure(names: &[String; 2], tick: Tick, departs: [bool; 2]) -> Report {
    let (mut report, odd) = (answer(Some(tick)), (0..2).filter(|&side| departs[side]));
    report.json["departs"] = odd.clone().map(|side| ["a", "b"][side]).collect();
    for side in odd {
        report.line(format_args!("At tick {tick} {} departs from a clean run of its own inputs.", names[side]));
    }
    report
        .line("Its state changed outside a tick, or a rule is not deterministic or has changed since it was recorded.");
    report.line("A replay holds only a check of that state. The match's desync report has the fields.");
    report
}
