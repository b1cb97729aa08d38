//! The order of a soak: the level's script, then the seeds, then the shrinking of the first failure.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use tickwire_levels::files::Source;
use tickwire_levels::script::Script;
use tickwire_sim::Tick;
use tickwire_sim::limits::SEATS;

use super::checks::SyncChecks;
use super::runner::{BotsJob, Job, Played, Runner};
use super::service::Sandbox;
use super::{Case, Coverage, Failure, Finding, Outcome, Progress, Repeats, Soak, SoakError, shrink};

/// The failure of a seed, and what was played to reach it.
struct FailedSeed {
    runner: Runner,
    failure: Failure,
    played: Played,
}

/// A script, and the fewest seats that it can be played with.
fn parse_script(runner: &Runner, source: &Source) -> Result<(Script, u8), SoakError> {
    let parse = |players: u8| runner.parse(source.clone(), players);
    let warnings = |players: u8| parse(players).ok().map(|script| script.warnings().len());
    let fewest = warnings(SEATS as u8);
    let players = (1..SEATS as u8).find(|&players| warnings(players) == fewest).unwrap_or(SEATS as u8);
    Ok((parse(players)?, players))
}

pub(super) fn run(
    soak: &Soak,
    first_seed: u64,
    seeds: u64,
    progress: &(dyn Fn(Progress<'_>) + Sync),
) -> Result<Outcome, SoakError> {
    let mut outcome = Outcome { finding: None, expectations_met: None, coverage: Coverage::default() };
    let mut job = BotsJob { bots: soak.bots, ticks: soak.ticks, invariants: Vec::new() };
    if let Some(source) = &soak.script {
        let runner = soak.runner(first_seed)?;
        let (script, players) = parse_script(&runner, source)?;
        let case = Case::new(source.text(), first_seed, players, script.last_tick());
        let played = Sandbox::new(&runner).play(Job::Script { case: case.clone(), sync: SyncChecks::ALL });
        outcome.coverage = played.coverage;
        if let Some(failure) = played.failure {
            let lines: Vec<String> = script.timed_lines().map(String::from).collect();
            outcome.finding = Some(Finding {
                case: Case { ticks: failure.tick, ..case },
                failure,
                repeats: Repeats::WithLevelScript,
                lines_found: lines.len(),
                lines,
                replay: None,
                report: None,
            });
            return Ok(outcome);
        }
        outcome.expectations_met = Some(script.expectations_until(Tick::MAX));
        job.invariants = script.invariant_lines().map(String::from).collect();
    }
    let coverage = Mutex::new(outcome.coverage);
    let failed = lowest_failing(seeds, &|number| {
        let runner = soak.runner(first_seed.wrapping_add(number))?;
        runner.parse_invariants(&job.invariants)?;
        let mut played = Sandbox::new(&runner).play(Job::Bots(job.clone()));
        coverage.lock().unwrap_or_else(PoisonError::into_inner).absorb(std::mem::take(&mut played.coverage));
        progress(Progress::Played);
        Ok(played.failure.take().map(|failure| FailedSeed { runner, failure, played }))
    })?;
    outcome.coverage = coverage.into_inner().unwrap_or_else(PoisonError::into_inner);
    if let Some(failed) = failed {
        let FailedSeed { runner, failure, played } = &failed;
        progress(Progress::Shrinking { seed: runner.seed, failure, lines: played.lines.len() });
        outcome.finding = Some(finding(failed, job));
    }
    Ok(outcome)
}

type SeedOutcome = Result<Option<FailedSeed>, SoakError>;

/// Tries the numbers below `count` in order on every core, and starts no new one after a failure.
fn lowest_failing(count: u64, try_number: &(dyn Fn(u64) -> SeedOutcome + Sync)) -> SeedOutcome {
    let next = AtomicU64::new(0);
    let end = AtomicU64::new(count);
    let work = || {
        loop {
            let number = next.fetch_add(1, Ordering::Relaxed);
            if number >= end.load(Ordering::Relaxed) {
                return None;
            }
            if let Some(ending) = try_number(number).transpose() {
                end.fetch_min(number, Ordering::Relaxed);
                return Some((number, ending));
            }
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let lowest = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        let endings = threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        endings.flatten().min_by_key(|(number, _)| *number)
    });
    lowest.map(|(_, ending)| ending).transpose()
}

fn finding(FailedSeed { runner, failure, played }: FailedSeed, job: BotsJob) -> Finding {
    let Played { lines, replay, report, .. } = played;
    let case = runner.case(&job.invariants, &lines, job.bots, failure.tick);
    if let Ok(Some(shrunk)) = shrink::shrink(&runner, &case) {
        return Finding { lines_found: lines.len(), replay, report, ..shrunk };
    }
    let fails_again = Sandbox::new(&runner).play(Job::Bots(job)).failure.is_some();
    let repeats = if fails_again { Repeats::WithSeed } else { Repeats::Never };
    Finding { failure, case, repeats, lines_found: lines.len(), lines, replay, report }
}
