//! What a soak says and writes when it has found a failure. It suggests only a command that it has seen fail.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Failure, Game, Options, Report, Status};
use crate::cli::report::counted;
use crate::cli::shell::{as_argument, quoted, word};
use crate::cli::workers::{ProcessLauncher, this_program};
use crate::soak::{Case, FailureKind, Finding, REWIND_TICKS, Repeats};

/// How many of a script's lines are printed.
const MOST_SHOWN: usize = 30;

fn argument(path: &Path) -> OsString {
    as_argument(path).into()
}

pub(super) struct Writeup<'a> {
    pub(super) game: &'a Game,
    pub(super) options: &'a Options,
    pub(super) launcher: &'a ProcessLauncher,
    pub(super) found: &'a Finding,
}

impl Writeup<'_> {
    pub(super) fn add_to(&self, report: &mut Report) -> Result<(), Failure> {
        let Finding { failure, case: Case { seed, .. }, repeats, .. } = self.found;
        report.status = Status::Failed;
        report.json["failure"] = json!({
            "kind": failure.kind.name(), "seed": seed.to_string(), "tick": failure.tick, "message": failure.message,
            "run": null,
        });
        report.line(format_args!("FAILED with seed {seed} at tick {}: {}", failure.tick, failure.message));
        let script = match self.options.script_path() {
            Some(path) if *repeats == Repeats::WithLevelScript => {
                report.line(format_args!("That is in {}, before any bot played.", path.display()));
                path
            }
            _ => self.write_script(report)?,
        };
        report.json["failure"]["script"] = script.display().to_string().into();
        self.suggest(report, &script);
        self.write_match(report)
    }

    fn write(&self, extension: &str, bytes: &[u8]) -> Result<PathBuf, Failure> {
        let name = format!("soak-{}.{extension}", self.found.case.seed);
        self.options.folder().write(&name, bytes, &[Some(&self.options.level), self.options.script_path().as_deref()])
    }

    fn write_script(&self, report: &mut Report) -> Result<PathBuf, Failure> {
        let Finding { failure, case, repeats, lines, lines_found, .. } = self.found;
        let heading =
            format!("# With seed {}, at tick {}: {}", case.seed, failure.tick, failure.message.escape_debug());
        let path = self.write("script", format!("{heading}\n{}\n", case.script).as_bytes())?;
        let found = counted(*lines_found, "line");
        report.json["failure"]["lines"] = lines.clone().into();
        report.json["failure"]["shrunk"] = (*repeats == Repeats::WithCase).into();
        if *repeats != Repeats::WithCase {
            report
                .line(format_args!("Its {found} are in {}. Played again offline, they did not fail.", path.display()));
            return Ok(path);
        }
        report.line(format_args!("Shrunk from {found} to {}, in {}:", lines.len(), path.display()));
        for line in lines.iter().take(MOST_SHOWN) {
            report.line(format_args!("  {line}"));
        }
        if lines.len() > MOST_SHOWN {
            report.line("  ...");
        }
        Ok(path)
    }

    fn suggest(&self, report: &mut Report, script: &Path) {
        let arguments = match self.found.repeats {
            _ if !self.options.is_rereadable() => None,
            Repeats::WithLevelScript | Repeats::WithCase => {
                // Of a handler, `run` only warns.
                let is_of_lua = self.found.failure.kind == FailureKind::Script;
                Some(self.run_arguments(script)).filter(|it| is_of_lua || self.fails(it))
            }
            // The soak has just played that seed again from nothing, which is all that this command does.
            Repeats::WithSeed => Some(self.soak_arguments()),
            _ => None,
        };
        let Some(arguments) = arguments else {
            return report.line(
                "No command was found that fails again. It may depend on a clock, a hash map's order, an address or a file.",
            );
        };
        let typed: Vec<String> = arguments.iter().map(word).collect();
        report.line("See it again with:");
        report.line(format_args!("  {} {}", self.game.invocation(), typed.join(" ")));
        report.json["failure"]["run"] = json!(arguments.iter().map(|it| it.to_str()).collect::<Option<Vec<_>>>());
    }

    fn run_arguments(&self, script: &Path) -> Vec<OsString> {
        let Case { seed, players, ticks, .. } = self.found.case;
        let mut arguments = vec!["run".into(), argument(&self.options.level), "--script".into(), argument(script)];
        let rest = format!("--players {players} --seed {seed} --ticks {ticks} --synctest {REWIND_TICKS} --audit");
        arguments.extend(rest.split(' ').map(OsString::from));
        arguments
    }

    fn soak_arguments(&self) -> Vec<OsString> {
        let Options { level, script, ticks, bots, out, .. } = self.options;
        let mut arguments = vec!["soak".into(), argument(level)];
        if let Some(script) = script {
            arguments.extend(["--script".into(), argument(script)]);
        }
        let rest = format!("--seed {} --seeds 1 --ticks {ticks} --bots {bots} --out", self.found.case.seed);
        arguments.extend(rest.split(' ').map(OsString::from));
        arguments.push(argument(out));
        arguments
    }

    /// A program that cannot be run twice has only the soak's own run of the script to go by.
    fn fails(&self, arguments: &[OsString]) -> bool {
        let passes_or_cannot_start = [Status::Fine, Status::Unusable].map(|status| Some(status as i32));
        let run = || this_program()?.args(arguments).status();
        self.launcher.has_failed() || run().is_ok_and(|status| !passes_or_cannot_start.contains(&status.code()))
    }

    fn write_match(&self, report: &mut Report) -> Result<(), Failure> {
        if let Some(replay) = &self.found.replay {
            let path = self.write("twr", replay)?;
            report.json["failure"]["replay"] = path.display().to_string().into();
            report.line(format_args!("It was found over the network. The match's replay is {}.", path.display()));
        }
        if let Some(desync) = &self.found.report {
            let path = self.options.folder().write_report(desync)?;
            report.json["failure"]["report"] = path.display().to_string().into();
            report.line(format_args!("  {} diff {}", self.game.invocation(), quoted(&path)));
        }
        Ok(())
    }
}
