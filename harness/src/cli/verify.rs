//! `verify`: runs replays again, on all cores, and compares every tick.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde_json::json;
use tickwire_levels::internal::{FileKind, error_about};
use tickwire_replay::{ReplayError, Verification};
use tickwire_sim::RULES_VERSION;

use super::input::wrong_kind;
use super::progress::Progress;
use super::report::problems_json;
use super::{Failure, Game, Report, Status, note};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Replay files
    #[arg(required = true)]
    replays: Vec<PathBuf>,
}

pub(super) fn open(path: &Path) -> io::Result<BufReader<File>> {
    File::open(path).map(BufReader::new)
}

pub(super) fn status_of(error: &ReplayError) -> Status {
    if matches!(error, ReplayError::Mismatch { .. }) { Status::Failed } else { Status::Unusable }
}

/// An error in words. A file that is no replay at all is called what it is.
fn describe(path: &Path, error: &ReplayError) -> String {
    let is_no_replay =
        matches!(error, ReplayError::NotAReplay { .. } | ReplayError::IsAReport | ReplayError::IsASavedGame);
    is_no_replay.then(|| wrong_kind(path, &[FileKind::Replay])).flatten().unwrap_or_else(|| error.to_string())
}

pub(super) fn failure(path: &Path, error: impl Into<ReplayError>) -> Failure {
    let error = error.into();
    let mut failure = Failure::about(path, describe(path, &error));
    failure.status = status_of(&error);
    failure
}

/// For a command that needed only a replay's first part: damage further on still fails it.
pub(super) fn note_damage(path: &Path, report: &mut Report) {
    if let Some(Err(damage)) = open(path).ok().filter(|_| path.is_file()).map(tickwire_replay::summarise) {
        report.fail(failure(path, damage));
    }
}

/// A file's rules in words, unless they are this build's newest.
pub(super) fn older_rules(version: u32) -> Option<String> {
    (version != RULES_VERSION).then(|| format!("rules version {version} (new worlds get {RULES_VERSION})"))
}

pub(super) fn add_rules_version(report: &mut Report, version: u32) {
    report.json["rules_version"] = version.into();
    if let Some(rules) = older_rules(version) {
        report.line(format_args!("It ran under {rules}."));
    }
}

fn progress_through(paths: &[impl AsRef<Path>]) -> Progress {
    Progress::new("verifying", paths.iter().filter_map(|path| path.as_ref().metadata().ok()).map(|it| it.len()).sum())
}

fn verify_counted(game: &Game, path: &Path, progress: &Progress) -> Verification {
    match File::open(path) {
        Ok(file) => tickwire_replay::verify(&game.rules, BufReader::new(progress.reading(file))),
        Err(cause) => ReplayError::from(cause).into(),
    }
}

pub(super) fn verify_file(game: &Game, path: &Path) -> Verification {
    verify_counted(game, path, &progress_through(&[path]))
}

fn verify_all(game: &Game, replays: &[PathBuf]) -> Vec<Verification> {
    let results: Vec<OnceLock<Verification>> = replays.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let done = AtomicUsize::new(0);
    let progress = progress_through(replays);
    let work = || {
        loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(path) = replays.get(at) else { return };
            results[at].get_or_init(|| verify_counted(game, path, &progress));
            if replays.len() > 1 {
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                note(format_args!("[{done}/{}] {}", replays.len(), path.display()));
            }
        }
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    thread::scope(|scope| {
        for _ in 0..cores.min(replays.len()) {
            scope.spawn(work);
        }
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

pub(super) fn verify(game: &Game, Options { replays }: &Options) -> Report {
    let mut report = Report::new(Status::Fine, json!({}));
    let mut listed = Vec::new();
    let mut unusable = Vec::new();
    for (path, result) in replays.iter().zip(verify_all(game, replays)) {
        let name = path.display();
        let rules_version = result.versions.as_ref().map(|versions| versions.rules);
        let rules = rules_version.and_then(older_rules).map(|rules| format!("  {rules}")).unwrap_or_default();
        let reached = result.reached.map(|(tick, hash)| format!("tick {tick}  hash {hash}{rules}"));
        report.line(match (&result.error, reached) {
            (None, Some(reached)) if result.truncated => {
                format!("{name}: cut short, and ok as far as it goes: {reached}")
            }
            (None, Some(reached)) => format!("{name}: ok  {reached}"),
            (_, Some(reached)) => format!("{name}: FAILED after {reached}"),
            (_, None) => format!("{name}: FAILED"),
        });
        let message = result.error.as_ref().map(|error| describe(path, error));
        if let Some((error, message)) = result.error.as_ref().zip(message.as_ref()) {
            note(format_args!("error: {name}: {message}"));
            report.status = report.status.max(status_of(error));
            if status_of(error) == Status::Unusable {
                unusable.push(error_about(path, message));
            }
        }
        let (tick, hash) = result.reached.map(|(tick, hash)| (tick, hash.to_string())).unzip();
        listed.push(json!({
            "file": name.to_string(), "ok": result.error.is_none(), "tick": tick, "hash": hash,
            "truncated": result.truncated, "first_bad_tick": result.first_bad_tick(),
            "error": message, "rules_version": rules_version,
        }));
    }
    if let Some(first) = unusable.first() {
        report.json["error"] = format!("{}: {}", first.file, first.message).into();
        report.json["problems"] = problems_json(&unusable);
    }
    report.json["replays"] = listed.into();
    report
}
