//! `view`: a replay or a desync report as one page that needs no other file and no network.

mod allowance;
mod html;
mod packed;
mod rooms;
mod sample;
mod timeline;
mod track;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value as Json, json};
use tickwire_levels::internal::FileKind;
use tickwire_replay::{Fault, Frame, Playback, ReplayError};
use tickwire_sim::{Tick, World};

use self::timeline::{Recorded, Timeline};
use super::diff::{meaning, shown, side_names, verdict};
use super::{Failure, Game, Given, Report, failure, open};
use crate::cli::output::{Output, Overwrite, refuse_clashes};
use crate::cli::report::counted;
use crate::cli::verify::{add_rules_version, older_rules, status_of};
use crate::cli::{Status, note};
use crate::diff::Writer;
use crate::why::Step;

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A replay or a desync report
    file: PathBuf,
    /// The page to write [default: FILE with .html]
    #[arg(short, long = "output", alias = "out", value_name = "OUT.html")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
}

/// A replay, taken down as far as it plays.
struct Capture {
    /// The timelines of its earlier levels.
    finished: Vec<Recorded>,
    timeline: Timeline,
    world: World,
    is_complete: bool,
    error: Option<ReplayError>,
}

fn capture(game: &Game, source: &mut dyn Read) -> Result<Capture, ReplayError> {
    let mut playback = Playback::open(&game.rules, source)?;
    let mut timeline = Timeline::new(playback.world());
    let mut finished = Vec::new();
    let error = loop {
        let level = playback.world().content().clone();
        let stepped = playback.step_with(|world, frame| {
            if !Arc::ptr_eq(&level, world.content()) {
                finished.push(std::mem::replace(&mut timeline, Timeline::new(world)).finish());
            }
            timeline.step(world, frame);
        });
        match stepped {
            Ok(Some(_)) => timeline.after_step(playback.world()),
            ending => break ending.err(),
        }
    };
    Ok(Capture { finished, timeline, world: playback.world().clone(), is_complete: playback.is_complete(), error })
}

/// What the page shows.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Data {
    title: String,
    notes: Vec<String>,
    /// One for a replay, and two for a report.
    sides: Vec<Side>,
    differences: Vec<Json>,
    /// What last wrote some of those, each with their places among them.
    writers: Vec<Json>,
    bad_tick: Option<Tick>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Side {
    name: String,
    /// Whether it departs from a clean run.
    is_wrong: bool,
    /// One for each level.
    timelines: Vec<Recorded>,
}

struct Contents {
    data: Data,
    rules_version: u32,
    status: Status,
}

fn of_replay(game: &Game, path: &Path) -> Result<Contents, Failure> {
    let captured = open(path).map_err(ReplayError::from).and_then(|mut file| capture(game, &mut file));
    let Capture { mut finished, timeline, world, is_complete, error } =
        captured.map_err(|error| failure(path, error))?;
    finished.push(timeline.finish());
    let warning = match &error {
        Some(error) => Some(format!("The page stops at tick {}: {error}.", world.tick())),
        None => (!is_complete).then(|| format!("The replay is cut short after tick {}.", world.tick())),
    };
    if let Some(warning) = &warning {
        note(format_args!("warning: {}: {warning}", path.display()));
    }
    let sides = vec![Side { name: String::new(), is_wrong: false, timelines: finished }];
    Ok(Contents {
        data: Data { notes: Vec::from_iter(warning), sides, ..Data::default() },
        rules_version: world.versions().rules,
        status: error.as_ref().map_or(Status::Fine, status_of),
    })
}

fn of_report(game: &Game, desync: &tickwire_replay::Report) -> Contents {
    let found = crate::diff::report(&game.rules, desync);
    let names = side_names(desync);
    let mut notes = vec![format!("Desync at tick {}: {}.", found.tick, meaning(found.fault)), verdict(&names, &found)];
    let captured = capture(game, &mut &desync.lead_up[..]);
    if let Err(cause) = &captured {
        notes.push(format!("There are no maps, because {cause}."));
    }
    let mut sides = Vec::new();
    for ((name, testimony), is_wrong) in names.iter().zip(&desync.sides).zip(found.departs) {
        let mut timelines = Vec::new();
        if let Ok(Capture { timeline, world, .. }) = &captured {
            let mut timeline = timeline.clone();
            let mut clean = world.clone();
            timeline.step(&mut clean, &Frame::new(world, &testimony.inputs, &testimony.controls));
            timeline.after_step(&clean);
            match World::restore(world.content().clone(), &testimony.snapshot) {
                Ok(theirs) => timeline.resample(&theirs),
                Err(cause) => notes.push(format!("The last tick of {name} is a clean run's, because {cause}.")),
            }
            timelines.push(timeline.finish());
        }
        sides.push(Side { name: name.clone(), is_wrong, timelines });
    }
    let differences = found.differences.iter().map(|it| {
        let entity = captured.as_ref().ok().and_then(|captured| captured.timeline.owner(&captured.world, &it.key));
        json!({ "record": it.record(), "field": it.field, "a": shown(it, &it.a), "b": shown(it, &it.b), "entity": entity })
    });
    let mut writers = Vec::new();
    for (name, own) in names.iter().zip(&found.writers) {
        let run =
            if found.fault == Some(Fault::DifferentInputs) { format!("{name}'s run") } else { "a clean run".into() };
        for Writer { differences, chain, first_tick, .. } in own {
            let step =
                |step: &Step| json!({ "tick": step.tick, "text": step.text, "effects": step.effects.join("; ") });
            let chain: Vec<_> = chain.iter().map(step).collect();
            writers.push(json!({ "run": run, "differences": differences, "chain": chain, "since": first_tick }));
        }
    }
    let differences = differences.collect();
    let data = Data { notes, sides, differences, writers, bad_tick: Some(found.tick), ..Data::default() };
    Contents { data, rules_version: desync.sides[0].versions.rules, status: Status::Fine }
}

pub(super) fn view(game: &Game, Options { file, out, overwrite }: &Options) -> Result<Report, Failure> {
    let given = Given::read(file, &[FileKind::Replay, FileKind::Report])?;
    if matches!(given, Given::Other) {
        return Err(Failure::about(file, "this is neither a replay nor a desync report"));
    }
    let path = out.clone().unwrap_or_else(|| file.with_extension("html"));
    let replaces = if out.is_some() { overwrite.only(FileKind::Page) } else { overwrite.usual(&path, FileKind::Page) };
    refuse_clashes(&[Some(file)], &[Some(&path)])?;
    let (output, sink) = Output::create(&path, replaces)?;
    let Contents { mut data, rules_version, status } = match given {
        Given::Report(desync) => of_report(game, &desync),
        _ => of_replay(game, file)?,
    };
    if let Some(rules) = older_rules(rules_version) {
        data.notes.push(format!("It ran under {rules}."));
    }
    let unlisted: u64 = data.sides[0].timelines.iter().map(|timeline| timeline.unlisted).sum();
    if unlisted > 0 {
        let events = counted(unlisted, "event");
        data.notes.push(format!("The list leaves out {events} of the busiest ticks. The map has every change."));
    }
    data.title = file.file_name().unwrap_or_default().to_string_lossy().into();
    let bytes = html::write(sink, &data).map_err(|cause| output.failure(&cause))?;
    let path = output.keep()?;
    let mut report = Report::new(status, json!({ "page": path.display().to_string(), "bytes": bytes }));
    report.line(format_args!("Wrote {}, {}. Open it in a browser.", path.display(), counted(bytes, "byte")));
    add_rules_version(&mut report, rules_version);
    Ok(report)
}
