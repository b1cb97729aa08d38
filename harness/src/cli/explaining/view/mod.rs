//! `view`: a replay or a desync report as one page that needs no other file and no network.
//!
//! All that comes from a level is in one block of JSON with no `<` in it. The page's script puts it in text nodes and
//! on a canvas, never in markup.

mod film;
mod trail;

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value as Json, json};
use tickwire_replay::{Playback, ReplayError};
use tickwire_sim::World;

use self::film::Film;
use super::diff::{Inquest, meaning, shown};
use super::{Evidence, Failure, Game, Report, failure, open};
use crate::cli::output::{Output, refuse_clashes};
use crate::cli::report::counted;
use crate::cli::verify::status_of;
use crate::cli::{Status, note};

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = include_str!("page/page.css");
const SCRIPTS: [&str; 4] = [
    include_str!("page/film.js"),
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

/// A replay filmed as far as it plays.
struct Footage {
    /// The films of its earlier levels.
    finished: Vec<Json>,
    film: Film,
    world: World,
    is_complete: bool,
    error: Option<ReplayError>,
}

fn shoot(game: &Game, source: impl Read) -> Result<Footage, ReplayError> {
    let mut playback = Playback::open(&game.rules, source)?;
    let (mut film, mut finished) = (Film::new(playback.world()), Vec::new());
    let error = loop {
        let level = playback.world().content().clone();
        let stepped = playback.step_with(|world, frame| {
            if !Arc::ptr_eq(&level, world.content()) {
                finished.push(std::mem::replace(&mut film, Film::new(world)).finish());
            }
            film.before_step(world, &frame.inputs);
            world.step(&frame.inputs, &frame.controls);
        });
        match stepped {
            Ok(Some(_)) => film.after_step(playback.world()),
            ending => break ending.err(),
        }
    };
    Ok(Footage { finished, film, world: playback.world().clone(), is_complete: playback.is_complete(), error })
}

fn of_replay(game: &Game, path: &Path) -> Result<(Json, Status), Failure> {
    let footage = open(path).map_err(ReplayError::from).and_then(|file| shoot(game, file));
    let Footage { mut finished, film, world, is_complete, error } = footage.map_err(|error| failure(path, error))?;
    finished.push(film.finish());
    let warning = match &error {
        Some(error) => Some(format!("The page stops at tick {}: {error}.", world.tick())),
        None => (!is_complete).then(|| format!("The replay is cut short after tick {}.", world.tick())),
    };
    warning.iter().for_each(|warning| note(format_args!("warning: {}: {warning}", path.display())));
    let data =
        json!({ "notes": Vec::from_iter(warning), "sides": [{ "name": "", "films": finished }], "differences": [] });
    Ok((data, error.as_ref().map_or(Status::Fine, status_of)))
}

fn of_report(game: &Game, found: &tickwire_replay::Report) -> Json {
    let inquest = Inquest::new(game, found);
    let mut notes = vec![format!("Desync at tick {}: {}.", found.tick, meaning(found.fault())), inquest.verdict()];
    let footage = shoot(game, &found.lead_up[..]);
    notes.extend(footage.as_ref().err().map(|cause| format!("There are no maps, because {cause}.")));
    let mut sides = Vec::new();
    for (name, testimony) in inquest.names.iter().zip(&found.sides) {
        let films = footage.iter().map(|Footage { film, world, .. }| {
            let (mut film, mut clean) = (film.clone(), world.clone());
            film.before_step(&clean, &testimony.inputs);
            clean.step(&testimony.inputs, &testimony.controls);
            film.after_step(&clean);
            match World::restore(world.content().clone(), &testimony.snapshot) {
                Ok(theirs) => film.retake(&theirs),
                Err(cause) => notes.push(format!("The last tick of {name} is a clean run's, because {cause}.")),
            }
            film.finish()
        });
        sides.push(json!({ "name": name, "films": films.collect::<Vec<_>>() }));
    }
    let differences = inquest.differences.iter().map(|it| {
        let thing = footage.as_ref().ok().and_then(|footage| footage.film.owner(&footage.world, &it.key));
        json!({ "record": it.record(), "field": it.field, "a": shown(it, &it.a), "b": shown(it, &it.b), "thing": thing })
    });
    json!({ "notes": notes, "sides": sides, "differences": differences.collect::<Vec<_>>(), "badTick": found.tick })
}

fn page(data: &Json) -> String {
    let data = data.to_string().replace('<', "\\u003c");
    // The data goes in last, so that nothing in it is taken for one of these marks.
    PAGE.replace("/*style*/", STYLE).replace("/*script*/", &SCRIPTS.join("\n")).replacen("/*data*/", &data, 1)
}

pub(super) fn view(game: &Game, Options { file, out }: &Options) -> Result<Report, Failure> {
    let out = out.clone().unwrap_or_else(|| file.with_extension("html"));
    refuse_clashes(&[Some(file)], &[Some(&out)])?;
    let evidence = Evidence::of(file)?;
    let (output, mut sink) = Output::create(&out)?;
    let (mut data, status) = match evidence {
        Evidence::Report(found) => (of_report(game, &found), Status::Fine),
        Evidence::Replay => of_replay(game, file)?,
        Evidence::Other => return Err(Failure::about(file, "this is neither a replay nor a desync report")),
    };
    data["title"] = file.file_name().unwrap_or_default().to_string_lossy().into();
    let page = page(&data);
    sink.write_all(page.as_bytes()).map_err(|cause| output.failure(&cause))?;
    output.keep()?;
    let mut report = Report::new(status, json!({ "page": out.display().to_string(), "bytes": page.len() }));
    report.line(format_args!("Wrote {}, {}. Open it in a browser.", out.display(), counted(page.len(), "byte")));
    Ok(report)
}
