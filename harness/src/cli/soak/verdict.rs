//! What a soak says and writes when it has found a failure.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::shrink::Shrinker;
use super::trials::{Bench, Find};
use super::watch::{Failing, REWIND};
use super::{Failure, Options, Report, Status};
use crate::cli::output::{Output, refuse_clashes};
use crate::cli::report::{counted, quoted};
use crate::cli::{note, reports};

/// How many of a script's lines are printed.
const MOST_SHOWN: usize = 30;

fn announce(report: &mut Report, seed: u64, Failing { kind, tick, message }: &Failing) {
    report.status = Status::Failed;
    report.json["failure"] =
        json!({ "kind": kind.name(), "seed": seed.to_string(), "tick": tick, "message": message, "script": null });
    report.line(format_args!("FAILED with seed {seed} at tick {tick}: {message}"));
}

/// Prints the `run` command that fails in the same way.
fn repeat(report: &mut Report, bench: &Bench<'_>, options: &Options, (script, players): (&Path, u8), ticks: u64) {
    let checks = format!("--players {players} --seed {} --ticks {ticks} --synctest {REWIND} --audit", bench.seed);
    let [level, file] = [&options.level, script].map(|path| path.display().to_string());
    let arguments = ["run", &level, "--script", &file].into_iter().chain(checks.split(' '));
    report.json["failure"]["run"] = arguments.collect();
    report.json["failure"]["script"] = file.into();
    report.line("See it again with:");
    let program = bench.game.invocation();
    report.line(format_args!("  {program} run {} --script {} {checks}", quoted(&options.level), quoted(script)));
}

pub(super) fn of_script(
    report: &mut Report,
    bench: &Bench<'_>,
    options: &Options,
    script: (&Path, u8),
    failing: &Failing,
) {
    announce(report, bench.seed, failing);
    report.line(format_args!("That is in {}, before any bot played.", script.0.display()));
    repeat(report, bench, options, script, failing.tick);
}

fn write(options: &Options, name: &str, bytes: &[u8]) -> Result<PathBuf, Failure> {
    reports::make_folder(&options.out)?;
    let path = options.out.join(name);
    refuse_clashes(&[Some(&options.level), options.script.as_deref()], &[Some(&path)])?;
    Output::write(&path, bytes).map(|()| path)
}

pub(super) fn of_find(report: &mut Report, bench: &Bench<'_>, options: &Options, find: Find) -> Result<(), Failure> {
    let Find { seed, failing, lines, evidence } = find;
    let found = counted(lines.len(), "line");
    note(format_args!("seed {seed} fails at tick {}: {}; shrinking {found}", failing.tick, failing.message));
    let mut shrinker = Shrinker::new(bench, lines.clone(), options.bots, failing.tick);
    shrinker.iter_mut().for_each(Shrinker::shrink);
    let (lines, players, failing) =
        shrinker.as_ref().map_or((&lines, options.bots, &failing), |it| (&it.lines, it.players, &it.failing));
    announce(report, seed, failing);

    let mut script: Vec<String> = bench.standing.iter().cloned().chain(lines.iter().map(ToString::to_string)).collect();
    // A failure may need no input at all, and a script must have a line.
    script.extend(script.is_empty().then(|| "1 p0 move 0 0".into()));
    let heading = format!("# With seed {seed}, at tick {}: {}", failing.tick, failing.message.escape_debug());
    let path =
        write(options, &format!("soak-{seed}.script"), format!("{heading}\n{}\n", script.join("\n")).as_bytes())?;
    report.json["failure"]["lines"] = lines.iter().map(ToString::to_string).collect();
    report.json["failure"]["shrunk"] = shrinker.is_some().into();
    if shrinker.is_some() {
        report.line(format_args!("Shrunk from {found} to {}, in {}:", lines.len(), path.display()));
        lines.iter().take(MOST_SHOWN).for_each(|line| report.line(format_args!("  {line}")));
        lines.get(MOST_SHOWN).into_iter().for_each(|_| report.line("  ..."));
    } else {
        report.line(format_args!("Its {found} are in {}. Played again offline, they did not fail.", path.display()));
    }
    repeat(report, bench, options, (&path, players), failing.tick);

    if let Some((replay, desync)) = evidence {
        let path = write(options, &format!("soak-{seed}.twr"), &replay)?;
        report.json["failure"]["replay"] = path.display().to_string().into();
        report.line(format_args!("It was found over the network. The match's replay is {}.", path.display()));
        if let Some(path) = desync.map(|desync| reports::write(&options.out, &desync)).transpose()? {
            report.json["failure"]["report"] = path.display().to_string().into();
            report.line(format_args!("  {} diff {}", bench.game.invocation(), quoted(&path)));
        }
    }
    Ok(())
}
