//! `soak`: bots play a level over many seeds, on all cores, and the first failure is shrunk to a short script.

mod finding;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;
use tickwire_sim::limits::SEATS;
use tickwire_sim::{Content, Tick};
use tickwire_tools::internal::Isolation;

use super::output::{DEFAULT_FOLDER, OutFolder, Overwrite};
use super::progress::Progress;
use super::report::counted;
use super::workers::ProcessLauncher;
use super::{BUILTIN, Builtin, Failure, Game, Report, Status, input, note};
use crate::soak::{self, Coverage, Soak, SoakError};

/// How many ids of each list are printed. JSON has them all.
const MOST_SHOWN: usize = 40;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A level file, or `builtin`
    level: PathBuf,
    /// The level's expectations. Its timed lines are played once, and its `always` and `never` lines hold for the bots
    /// too [default: the .script file beside the level, if there is one]
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// How many seeds to try
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The first of them
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many ticks each is played for, offline and then over a bad network
    #[arg(long, default_value_t = 3600, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    ticks: Tick,
    /// How many bots
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=SEATS as i64))]
    bots: u8,
    /// The folder for a failure's script
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Options {
    fn folder(&self) -> OutFolder<'_> {
        OutFolder { path: &self.out, overwrite: self.overwrite }
    }

    fn is_builtin(&self) -> bool {
        self.level.as_os_str().eq_ignore_ascii_case(BUILTIN)
    }

    /// Whether another process can read the level too, which it cannot from a pipe.
    fn is_rereadable(&self) -> bool {
        self.is_builtin() || self.level.is_file()
    }

    /// A seed's level, for a worker.
    pub(super) fn level_again(&self, game: &Game, seed: u64) -> Option<Arc<Content>> {
        if self.is_rereadable() { game.try_load(&self.level, seed).ok().map(|loaded| loaded.content) } else { None }
    }

    fn script_path(&self) -> Option<PathBuf> {
        let beside = Some(self.level.with_extension("script")).filter(|path| !self.is_builtin() && path.is_file());
        self.script.clone().or(beside)
    }
}

fn configure(game: &Game, options: &Options, script: Option<&Path>) -> Result<Soak, Failure> {
    let level = game.load(&options.level, options.seed)?;
    let mut soak = Soak::new(&game.rules, level).with_bots(options.bots).with_ticks(options.ticks);
    if let Some(path) = script {
        soak = soak.with_script(input::script(path)?);
    }
    if let Builtin::Generated(generate) = game.builtin
        && options.is_builtin()
    {
        soak = soak.with_generator(generate);
    }
    Ok(game.checks.iter().copied().fold(soak, Soak::with_check))
}

pub(super) fn soak(game: &Game, options: &Options) -> Result<Report, Failure> {
    let script = options.script_path();
    let launcher = ProcessLauncher::new(game);
    let soak = configure(game, options, script.as_deref())?.with_isolation(Isolation::by_processes(launcher.clone()));
    options.folder().probe()?;
    let progress = Progress::new("soaking", options.seeds);
    let outcome = soak.run_with_progress(options.seed, options.seeds, &|step| match step {
        soak::Progress::Played => progress.add(1),
        soak::Progress::Shrinking { seed, failure, lines, .. } => note(format_args!(
            "seed {seed} fails at tick {}: {}; shrinking {}",
            failure.tick,
            failure.message,
            counted(lines, "line")
        )),
        _ => {}
    });
    let outcome = outcome.map_err(|error| match error {
        SoakError::Script(problems) => problems.into(),
        SoakError::Level { seed, .. } => {
            game.try_load(&options.level, seed).map_or_else(Failure::from, |_| Failure::new(error))
        }
        error => Failure::new(error),
    })?;

    let mut report = Report::new(Status::Fine, json!({ "failure": null, "never_fired": null, "never_crafted": null }));
    if let Some((path, met)) = script.as_ref().zip(outcome.expectations_met) {
        let met = counted(met, "expectation");
        report.line(format_args!("{} meets its {met} with seed {}.", path.display(), options.seed));
    }
    match &outcome.finding {
        Some(found) => finding::Writeup { game, options, launcher: &launcher, found }.add_to(&mut report)?,
        None => {
            report.json["seeds"] = options.seeds.into();
            report.line(format_args!(
                "No failure in {} of {}, each played offline and over a bad network.",
                counted(options.seeds, "seed"),
                counted(options.ticks, "tick")
            ));
            add_coverage(&mut report, &outcome.coverage);
        }
    }
    Ok(report)
}

fn add_coverage(report: &mut Report, coverage: &Coverage) {
    report.line(format_args!(
        "The players had {} succeed and met {}. The peers made {}.",
        counted(coverage.commands, "command"),
        counted(coverage.refusals, "refusal"),
        counted(coverage.rollbacks, "rollback")
    ));
    report.json["commands"] = coverage.commands.into();
    report.json["refusals"] = coverage.refusals.into();
    report.json["rollbacks"] = coverage.rollbacks.into();
    for (all, noun, verb) in [
        (&coverage.props, "prop", "fired"),
        (&coverage.recipes, "recipe", "crafted"),
        (&coverage.handlers, "handler", "run"),
    ] {
        let missed: Vec<&str> = all.iter().filter(|(_, is_covered)| !**is_covered).map(|(id, _)| &**id).collect();
        let ids = missed[..missed.len().min(MOST_SHOWN)].join(", ");
        let more = if missed.len() > MOST_SHOWN { ", and more that --json lists" } else { "" };
        match missed.len() {
            0 if all.is_empty() => {}
            0 => report.line(format_args!("Every {noun} was {verb} at least once.")),
            count => report.line(format_args!("Never {verb}: {count} of {}: {ids}{more}", counted(all.len(), noun))),
        }
        report.json[format!("never_{verb}")] = missed.into();
    }
}
