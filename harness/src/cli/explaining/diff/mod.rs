//! `diff`: the first tick and the fields at which two runs differ, and what kind of fault that is.

mod wording;

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use serde_json::json;
use tickwire_levels::internal::FileKind;
use tickwire_replay::Fault;
use tickwire_sim::Tick;

pub(super) use self::wording::{meaning, shown, side_names, verdict};
use super::{Failure, Game, Given, Report, failure, open};
use crate::cli::report::counted;
use crate::cli::verify::older_rules;
use crate::cli::{Status, note};
use crate::diff::{self, Agreement, Comparison, DiffError, Divergence, HashLog};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A desync report, a replay or a hash log
    a: PathBuf,
    /// The replay or hash log to compare it with
    b: Option<PathBuf>,
}

pub(super) fn diff(game: &Game, Options { a, b }: &Options) -> Result<Report, Failure> {
    let read = |path: &Path| Given::read(path, &[FileKind::Replay, FileKind::Report, FileKind::HashLog]);
    let alone = "a desync report holds both sides, so `diff` takes it alone";
    match (read(a)?, b.as_ref().map(|b| read(b).map(|kind| (b, kind))).transpose()?) {
        (Given::Report(desync), None) => Ok(of_report(game, &desync)),
        (Given::Report(_), Some(_)) => Err(Failure::about(a, alone)),
        (_, Some((b, Given::Report(_)))) => Err(Failure::about(b, alone)),
        (Given::Replay, None) => Err(Failure::about(a, "this is a replay; give a second one to compare it with")),
        (Given::Other, None) if FileKind::of_file(a) == Some(FileKind::HashLog) => {
            Err(Failure::about(a, "this is a hash log; `diff` needs a second one, or a replay, to compare it with"))
        }
        (Given::Other, None) => Err(Failure::about(a, "this is not a desync report, a replay or a hash log")),
        (first, Some((b, second))) => of_runs(game, [a, b], [first, second].map(|it| matches!(it, Given::Replay))),
    }
}

/// An answer with every key that `diff` gives.
fn answer(first_bad_tick: Option<Tick>, [a, b]: [Option<u32>; 2]) -> Report {
    let json = json!({
        "first_bad_tick": first_bad_tick, "differences": [], "fault": null, "departs": [],
        "rules_versions": { "a": a, "b": b },
    });
    Report::new(if first_bad_tick.is_some() { Status::Failed } else { Status::Fine }, json)
}

fn different(found: &Divergence) -> Report {
    let mut report = answer(Some(found.tick), found.rules_versions);
    report.json["departs"] = (0..2).filter(|&side| found.departs[side]).map(|side| ["a", "b"][side]).collect();
    report.json["fault"] = found.fault.map(Fault::name).into();
    report
}

fn add_older_rules(report: &mut Report, names: &[String; 2], versions: [Option<u32>; 2]) {
    match versions.map(|version| version.and_then(older_rules)) {
        [Some(a), Some(b)] if a == b => report.line(format_args!("Both ran under {a}.")),
        older => {
            for (name, rules) in names.iter().zip(older) {
                if let Some(rules) = rules {
                    report.line(format_args!("{name} ran under {rules}."));
                }
            }
        }
    }
}

fn of_report(game: &Game, desync: &tickwire_replay::Report) -> Report {
    let found = diff::report(&game.rules, desync);
    let names = side_names(desync);
    let [a, b] = &desync.sides;
    let mut report = different(&found);
    report.json["peers"] = json!({ "a": a.seat, "b": b.seat });
    report.line(format_args!("Desync at tick {}, between {} and {}.", found.tick, names[0], names[1]));
    add_older_rules(&mut report, &names, found.rules_versions);
    wording::add_fault(&mut report, &names, &found);
    if a.versions.build != b.versions.build {
        report.line(format_args!("  The builds are {:?} and {:?}.", a.versions.build, b.versions.build));
    }
    report.line(verdict(&names, &found));
    wording::add_differences(&mut report, &names, &found.differences);
    let runs = match found.fault {
        Some(Fault::DifferentInputs) => names.map(|name| format!("{name}'s run")),
        _ => names.map(|_| "a clean run".into()),
    };
    wording::add_writers(&mut report, &runs, &found);
    if let Some(cause) = &found.clean_run_error {
        report.line("");
        report.line(format_args!("What wrote these is not shown, because {cause}."));
    }
    report
}

fn hash_log<'a>(
    game: &Game,
    path: &Path,
    file: &'a mut BufReader<File>,
    is_replay: bool,
) -> Result<HashLog<'a>, Failure> {
    if is_replay {
        HashLog::of_replay(&game.rules, file).map_err(|error| failure(path, error))
    } else {
        Ok(HashLog::of_text(file))
    }
}

fn compare(game: &Game, paths: [&Path; 2], are_replays: [bool; 2]) -> Result<Comparison, Failure> {
    let [a, b] = paths.map(|path| open(path).map_err(|cause| failure(path, cause)));
    let mut files = [a?, b?];
    let [a, b] = &mut files;
    let compared = if are_replays == [true; 2] {
        diff::replays(&game.rules, a, b)
    } else {
        let mut a = hash_log(game, paths[0], a, are_replays[0])?;
        let mut b = hash_log(game, paths[1], b, are_replays[1])?;
        let compared = diff::hash_logs(&mut a, &mut b);
        for (path, log) in paths.iter().zip([a, b]) {
            if let Some(line) = log.cut_in_line() {
                note(format_args!("warning: {} is cut short in line {line}", path.display()));
            }
        }
        compared
    };
    compared.map_err(|error| match error {
        DiffError::Unreadable { side, cause, .. } => failure(paths[side], cause),
        DiffError::NotAHashLog { side, problem, .. } => Failure::about(paths[side], problem),
        _ => Failure::new(format_args!("{} and {} have no tick in common", paths[0].display(), paths[1].display())),
    })
}

fn of_runs(game: &Game, paths: [&Path; 2], are_replays: [bool; 2]) -> Result<Report, Failure> {
    let names = paths.map(|path| path.display().to_string());
    let (mut report, versions) = match compare(game, paths, are_replays)? {
        Comparison::Same(agreement) => (of_agreement(&names, &agreement), agreement.rules_versions),
        Comparison::Different(found) => (of_divergence(&names, &found), found.rules_versions),
    };
    add_older_rules(&mut report, &names, versions);
    Ok(report)
}

fn of_agreement(names: &[String; 2], agreement: &Agreement) -> Report {
    let Agreement { first_tick, last_tick, skipped_ticks, goes_on, rules_versions, .. } = *agreement;
    let mut report = answer(None, rules_versions);
    report.json["compared"] = json!([first_tick, last_tick]);
    report.line(format_args!("No difference from tick {first_tick} to tick {last_tick}."));
    if let Some(side) = goes_on.iter().position(|&goes_on| goes_on) {
        report.line(format_args!("{} goes on, and {} ends.", names[side], names[1 - side]));
    }
    if skipped_ticks > 0 {
        let ticks = counted(skipped_ticks, "tick");
        report.line(format_args!("{ticks} in between could not be compared, since a log skips them."));
    }
    report
}

fn of_divergence(names: &[String; 2], found: &Divergence) -> Report {
    let mut report = different(found);
    let tick = found.tick;
    if let Some([a, b]) = found.hashes {
        report.json["hashes"] = json!({ "a": a.to_string(), "b": b.to_string() });
        report.line(format_args!("They first differ at tick {tick}."));
        report.line(format_args!("  {a}  {}", names[0]));
        report.line(format_args!("  {b}  {}", names[1]));
        report.line("A hash log has no fields. Two replays or a desync report would name them.");
    } else if found.fault.is_none() {
        for (name, _) in names.iter().zip(found.departs).filter(|(_, departs)| *departs) {
            report.line(format_args!("At tick {tick} {name} departs from a clean run of its own inputs."));
        }
        report.line(
            "Its state changed outside a tick, or a rule is not deterministic or has changed since it was recorded.",
        );
        report.line("A replay holds only a check of that state. The match's desync report has the fields.");
    } else {
        report.line(format_args!("They first differ at tick {tick}."));
        wording::add_fault(&mut report, names, found);
        if found.is_in_levels {
            report.line("The levels differ:");
        }
        wording::add_differences(&mut report, names, &found.differences);
        wording::add_writers(&mut report, names, found);
    }
    report
}
