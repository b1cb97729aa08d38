//! `soak`: bots play a level over many seeds, on all cores, and the first failure is shrunk to a short script.

mod coverage;
mod mischief;
mod shrink;
mod trials;
mod verdict;
mod watch;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use serde_json::json;
use tickwire_sim::limits::SEATS;
use tickwire_sim::{Content, Tick};

use self::coverage::Coverage;
use self::trials::{Bench, Find};
use super::progress::Progress;
use super::report::counted;
use super::{BUILTIN, Builtin, Failure, Game, Report, Status};
use crate::files::Source;
use crate::script::Script;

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
    #[arg(long, value_name = "DIR", default_value = "tickwire-out")]
    out: PathBuf,
}

/// The level's script, and the fewest seats that it can be played with.
fn read_script(game: &Game, options: &Options, content: &Content) -> Result<Option<(PathBuf, Script, u8)>, Failure> {
    let is_builtin = options.level.as_os_str().eq_ignore_ascii_case(BUILTIN);
    let beside = Some(options.level.with_extension("script")).filter(|path| !is_builtin && path.is_file());
    let Some(path) = options.script.clone().or(beside) else { return Ok(None) };
    let source = Source::read(&path)?;
    let parse = |players: u8| Script::parse(Source::new(&path, source.text()), &game.rules, content, players);
    let players = (1..SEATS as u8).find(|&players| parse(players).is_ok()).unwrap_or(SEATS as u8);
    Ok(Some((path.clone(), parse(players)?, players)))
}

/// Tries the seeds in order on every core, and stops starting new ones at a failure. The lowest failing seed wins, so
/// the result does not depend on the number of cores.
fn hunt(bench: &Bench<'_>, options: &Options, coverage: &Mutex<Coverage>) -> Result<Option<Find>, Failure> {
    let (next, end) = (AtomicU64::new(0), AtomicU64::new(options.seeds));
    let progress = Progress::new("soaking", options.seeds);
    let work = || {
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            if number >= end.load(Ordering::Relaxed) {
                return None;
            }
            let mut seen = Coverage::default();
            let outcome = for_seed(bench, options, options.seed.wrapping_add(number))
                .map(|bench| bench.try_seed(options.bots, options.ticks, &mut seen));
            coverage.lock().unwrap_or_else(PoisonError::into_inner).absorb(seen);
            progress.add(1);
            if let Some(ending) = outcome.transpose() {
                end.fetch_min(number, Ordering::Relaxed);
                return Some((number, ending));
            }
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let endings: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .filter_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    endings.into_iter().min_by_key(|ending| ending.0).map(|ending| ending.1).transpose()
}

/// A generated level is made anew for each seed.
fn for_seed<'a>(bench: &Bench<'a>, options: &Options, seed: u64) -> Result<Bench<'a>, Failure> {
    let is_generated = matches!(bench.game.builtin, Builtin::Generated(_));
    let content = match is_generated && options.level.as_os_str().eq_ignore_ascii_case(BUILTIN) {
        true => bench.game.try_load(&options.level, seed)?.content,
        false => Arc::clone(&bench.content),
    };
    let bench = Bench { content, seed, standing: bench.standing.clone(), ..*bench };
    bench.standing_script()?;
    Ok(bench)
}

pub(super) fn soak(game: &Game, options: &Options) -> Result<Report, Failure> {
    let content = game.load(&options.level, options.seed)?;
    let script = read_script(game, options, &content)?;
    let standing = script.iter().flat_map(|script| script.1.standing_lines()).map(String::from).collect();
    let (bench, mut coverage) = (Bench { game, content, seed: options.seed, standing }, Coverage::default());
    let mut report = Report::new(Status::Fine, json!({ "failure": null, "never_fired": null, "never_crafted": null }));
    watch::hush_panics();

    if let Some((path, mut script, players)) = script {
        if let Err(failing) = bench.try_script(&mut script, players, &mut coverage) {
            verdict::of_script(&mut report, &bench, options, (&path, players), &failing);
            return Ok(report);
        }
        let met = counted(script.expectations_until(Tick::MAX), "expectation");
        report.line(format_args!("{} meets its {met} with seed {}.", path.display(), options.seed));
    }
    let coverage = Mutex::new(coverage);
    match hunt(&bench, options, &coverage)? {
        Some(find) => verdict::of_find(&mut report, &for_seed(&bench, options, find.seed)?, options, find)?,
        None => {
            let (seeds, ticks) = (counted(options.seeds, "seed"), counted(options.ticks, "tick"));
            report.json["seeds"] = options.seeds.into();
            report.line(format_args!("No failure in {seeds} of {ticks}, each played offline and over a bad network."));
            coverage.into_inner().unwrap_or_else(PoisonError::into_inner).tell(&mut report);
        }
    }
    Ok(report)
}
