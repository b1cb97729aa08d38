//! `view`: a replay or a desync report as one page that needs no other file and no network.
//!
//! All that comes from a level is in one block of JSON with no `<` in it. The page's script puts it in text nodes and
//! on a canvas, never in markup.

mod timeline;
mod track;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value as Json, json};
use tickwire_replay::{Playback, ReplayError};
use tickwire_sim::World;

use self::timeline::Timeline;
use super::diff::{meaning, shown, side_names, verdict};
use super::{Failure, FileKind, Game, Report, failure, open};
use crate::cli::output::{Output, refuse_clashes};
use crate::cli::report::counted;
use crate::cli::verify::{add_rules_version, older_rules, status_of};
use crate::cli::{Status, note};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 4] = [
    include_str!("page/timeline.js"),
    include_str!("page/map.js"),
    include_str!("page/events.js"),
    include_str!("page/main.js"),
];

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A replay or a desync report
    file: PathBuf,
    /// The page to write [default: FILE with .html]
    #[arg(short, long = "output", alias = "out", value_name = "OUT.html")]
    out: Option<PathBuf>,
}

/// A replay, taken down as far as it plays.
struct Capture {
    /// The timelines of its earlier levels.
    finished: Vec<Json>,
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
            timeline.before_step(world, &frame.inputs);
            world.step(&frame.inputs, &frame.controls);
        });
        match stepped {
            Ok(Some(_)) => timeline.after_step(playback.world()),
            ending => break ending.err(),
        }
    };
    Ok(Capture { finished, timeline, world: playback.world().clone(), is_complete: playback.is_complete(), error })
}

/// What the page shows.
struct Contents {
    data: Json,
    notes: Vec<String>,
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
    Ok(Contents {
        data: json!({ "sides": [{ "name": "", "timelines": finished }], "differences": [] }),
        notes: Vec::from_iter(warning),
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
    for (name, testimony) in names.iter().zip(&desync.sides) {
        let mut timelines = Vec::new();
        if let Ok(Capture { timeline, world, .. }) = &captured {
            let mut timeline = timeline.clone();
            let mut clean = world.clone();
            timeline.before_step(&clean, &testimony.inputs);
            clean.step(&testimony.inputs, &testimony.controls);
            timeline.after_step(&clean);
            match World::restore(world.content().clone(), &testimony.snapshot) {
                Ok(theirs) => timeline.resample(&theirs),
                Err(cause) => notes.push(format!("The last tick of {name} is a clean run's, because {cause}.")),
            }
            timelines.push(timeline.finish());
        }
        sides.push(json!({ "name": name, "timelines": timelines }));
    }
    let differences = found.differences.iter().map(|it| {
        let entity = captured.as_ref().ok().and_then(|captured| captured.timeline.owner(&captured.world, &it.key));
        json!({ "record": it.record(), "field": it.field, "a": shown(it, &it.a), "b": shown(it, &it.b), "entity": entity })
    });
    let data = json!({ "sides": sides, "differences": differences.collect::<Json>(), "badTick": found.tick });
    Contents { data, notes, rules_version: desync.sides[0].versions.rules, status: Status::Fine }
}

fn page(data: &Json) -> String {
    let data = data.to_string().replace('<', "\\u003c");
    // The data goes in last, so that nothing in it is taken for one of these marks.
    PAGE.replace("/*style*/", STYLE).replace("/*script*/", &SCRIPTS.join("\n")).replacen("/*data*/", &data, 1)
}

pub(super) fn view(game: &Game, Options { file, out }: &Options) -> Result<Report, Failure> {
    let out = out.clone().unwrap_or_else(|| file.with_extension("html"));
    refuse_clashes(&[Some(file)], &[Some(&out)])?;
    let kind = FileKind::of(file)?;
    let (output, mut sink) = Output::create(&out)?;
    let Contents { mut data, mut notes, rules_version, status } = match kind {
        FileKind::Report(desync) => of_report(game, &desync),
        FileKind::Replay => of_replay(game, file)?,
        FileKind::Other => return Err(Failure::about(file, "this is neither a replay nor a desync report")),
    };
    if let Some(rules) = older_rules(rules_version) {
        notes.push(format!("It ran under {rules}."));
    }
    data["notes"] = notes.into();
    data["title"] = file.file_name().unwrap_or_default().to_string_lossy().into();
    let page = page(&data);
    sink.write_all(page.as_bytes()).map_err(|cause| output.failure(&cause))?;
    output.keep()?;
    let mut report = Report::new(status, json!({ "page": out.display().to_string(), "bytes": page.len() }));
    report.line(format_args!("Wrote {}, {}. Open it in a browser.", out.display(), counted(page.len(), "byte")));
    add_rules_version(&mut report, rules_version);
    Ok(report)
}
