//! `solve`: whether a level can be finished, how, and how it can be lost for good.

use std::path::{Path, PathBuf};

use serde_json::json;
use tickwire_levels::files::Source;
use tickwire_levels::internal::FileKind;
use tickwire_levels::script::Script;
use tickwire_replay::{Frame, Recorder};
use tickwire_sim::World;
use tickwire_sim::limits::SEATS;

use super::output::{Output, Overwrite, Replaces, refuse_clashes};
use super::progress::Progress;
use super::report::counted;
use super::shell::quoted;
use super::{Failure, Game, Report, Status, note};
use crate::solve::{Outcome, SolveError, Solver, Verdict};

/// The work that `--budget 1` stands for.
const MILLION: u64 = 1_000_000;
/// How many ids of a list are printed. JSON has them all.
const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A level file, or `builtin`
    level: PathBuf,
    /// How many players
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..=SEATS as i64))]
    players: u8,
    /// What to reach, such as "fact won 1 and p0 in hall" [default: the level's `goal`]
    #[arg(long)]
    goal: Option<String>,
    /// The seed, which decides every roll
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write the solution here, and each softlock's script beside it as NAME.softlock-N.script
    #[arg(short, long = "output", alias = "out", value_name = "SCRIPT")]
    out: Option<PathBuf>,
    /// Write the solution as a replay for `view`, and each softlock's beside it as NAME.softlock-N.twr
    #[arg(long, value_name = "REPLAY")]
    record: Option<PathBuf>,
    /// The most work, in millions of ticks
    #[arg(long, value_name = "MILLIONS", default_value_t = Solver::USUAL_WORK / MILLION, value_parser = clap::value_parser!(u64).range(1..=MILLION))]
    budget: u64,
    /// The most memory for the search
    #[arg(long, value_name = "MB", default_value_t = (Solver::USUAL_MEMORY >> 20) as u32, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Options {
    /// A script that is not one of ours is someone's work.
    fn replaces(&self, path: &Path) -> Replaces {
        let is_ours = std::fs::read_to_string(path).is_ok_and(|text| crate::solve::is_own_script(&text));
        let is_free = path.metadata().is_ok_and(|file| !file.is_file() || file.len() == 0);
        if is_ours || is_free {
            self.overwrite.only(FileKind::Script)
        } else {
            self.overwrite.unless_forced(Replaces::Nothing)
        }
    }

    fn check_files(&self) -> Result<(), Failure> {
        refuse_clashes(&[Some(&self.level)], &[self.out.as_deref(), self.record.as_deref()])?;
        if let Some(path) = &self.out {
            Output::probe(path, self.replaces(path))?;
        }
        self.record.as_ref().map_or(Ok(()), |path| Output::probe(path, self.overwrite.only(FileKind::Replay)))
    }
}

/// Nothing goes beside a device or a pipe.
fn path_of(given: &Path, extension: &str, softlock: Option<usize>) -> Option<PathBuf> {
    match softlock {
        Some(number) => given.is_file().then(|| given.with_extension(format!("softlock-{number}.{extension}"))),
        None => Some(given.into()),
    }
}

/// Puts each script where it was asked for, and otherwise in the report.
struct Publisher<'a> {
    game: &'a Game,
    options: &'a Options,
    start: World,
}

impl Publisher<'_> {
    /// `softlock` is the script's number, unless it is the solution. A file that cannot be written fails the command, and
    /// leaves the rest of the report whole.
    fn publish(&self, report: &mut Report, script: &str, softlock: Option<usize>) {
        if let Err(failure) = self.try_to_publish(report, script, softlock) {
            report.fail(failure);
        }
    }

    /// Warns of files that an earlier run wrote and this one has not.
    fn point_out_stale(&self, outcome: &Outcome) {
        let solution = outcome.script.is_none().then_some(None);
        for (given, extension) in [(&self.options.out, "script"), (&self.options.record, "twr")] {
            let later = (outcome.softlocks.len() + 1..).map(Some);
            let paths = solution.into_iter().chain(later).map_while(|it| path_of(given.as_deref()?, extension, it));
            for path in paths.take_while(|path| path.is_file()) {
                note(format_args!("warning: {} is left from before, and is not of this run", quoted(&path)));
            }
        }
    }

    fn try_to_publish(&self, report: &mut Report, script: &str, softlock: Option<usize>) -> Result<(), Failure> {
        let named = |given: &Option<PathBuf>, extension| path_of(given.as_deref()?, extension, softlock);
        if let Some(path) = named(&self.options.out, "script") {
            let written = Output::holding(&path, self.options.replaces(&path), script.as_bytes())?.keep()?;
            report.line(format_args!("  wrote {}", quoted(&written)));
            if softlock.is_none() {
                report.json["script"] = written.to_string_lossy().into();
            }
        } else {
            for line in script.lines().filter(|line| !line.starts_with('#')) {
                report.line(format_args!("  {line}"));
            }
        }
        if let Some(path) = named(&self.options.record, "twr") {
            let written = self.record(&path, script)?;
            report.line(format_args!("  to watch it: {} view {}", self.game.invocation(), quoted(&written)));
            let entry = match softlock {
                Some(number) => &mut report.json["softlocks"][number - 1],
                None => &mut report.json,
            };
            entry["replay"] = written.to_string_lossy().into();
        }
        Ok(())
    }

    fn record(&self, path: &Path, text: &str) -> Result<PathBuf, Failure> {
        let mut world = self.start.clone();
        let mut script =
            Script::parse(Source::new(path, text), &self.game.rules, world.content(), self.options.players)?;
        let (output, file) = Output::create(path, self.options.overwrite.only(FileKind::Replay))?;
        let mut play = || {
            let mut recorder = Recorder::new(&file, &world)?;
            while world.tick() < script.last_tick() {
                let (inputs, controls) = script.next(&world);
                world.step(&inputs, &controls);
                recorder.record(&Frame::new(&world, &inputs, &controls))?;
                if recorder.wants_keyframe() {
                    recorder.keyframe(&world)?;
                }
            }
            recorder.finish().map(drop)
        };
        play().map_err(|cause| output.failure(&cause))?;
        output.keep()
    }
}

pub(super) fn solve(game: &Game, options: &Options) -> Result<Report, Failure> {
    let level = game.load(&options.level, options.seed)?;
    options.check_files()?;
    let publisher = Publisher { game, options, start: World::with_seats(level.clone(), options.seed, options.players) };
    let memory = usize::try_from(u64::from(options.memory) << 20).unwrap_or(usize::MAX);
    let mut solver = Solver::new(level)
        .with_players(options.players)
        .with_seed(options.seed)
        .with_budget(options.budget * MILLION, memory);
    if let Some(goal) = &options.goal {
        solver = solver.with_goal(goal);
    }
    if let Some(moves) = game.moves {
        solver = solver.with_moves(moves);
    }
    let progress = Progress::new("solving", options.budget * MILLION);
    let outcome = solver.solve_with_progress(&|so_far| {
        if progress.is_due() {
            let share = so_far.work / options.budget / (MILLION / 100);
            note(format_args!("solving: {}, {share}% of the budget", counted(so_far.states, "state")));
        }
    });
    let outcome = outcome.map_err(|error| match error {
        SolveError::NoGoal => {
            Failure::about(&options.level, "it has no `goal`; add one, or pass --goal \"PROP is open\"")
        }
        error => Failure::new(error),
    })?;
    let is_fine = outcome.verdict == Verdict::Solved && outcome.softlocks.is_empty();
    let mut report = Report::new(if is_fine { Status::Fine } else { Status::Failed }, as_json(&outcome));
    tell(&mut report, &publisher, &outcome);
    publisher.point_out_stale(&outcome);
    Ok(report)
}

fn as_json(outcome: &Outcome) -> serde_json::Value {
    let softlocks = outcome
        .softlocks
        .iter()
        .map(|it| json!({ "move": it.line, "summary": it.summary, "script": it.script, "replay": null }));
    json!({
        "verdict": outcome.verdict.name(),
        "script": null,
        "replay": null,
        "solution": outcome.script,
        "rolls": outcome.rolls,
        "softlocks": softlocks.collect::<Vec<_>>(),
        "blocked_by": outcome.blocked_by,
        "unfinished": outcome.unfinished,
        "never_reached": outcome.never_reached,
        "not_tried": outcome.not_tried,
        "states": outcome.progress.states,
        "work": outcome.progress.work,
    })
}

fn tell(report: &mut Report, publisher: &Publisher<'_>, outcome: &Outcome) {
    let options = publisher.options;
    let players = counted(options.players, "player");
    let why = outcome.unfinished.as_deref().unwrap_or_default();
    match outcome.verdict {
        Verdict::Solved => report.line(format_args!("Solved for {players}.")),
        Verdict::Stuck => report.line(format_args!("Stuck: there is no way to the goal for {players}.")),
        Verdict::Unknown => {
            let states = counted(outcome.progress.states, "state");
            report.line(format_args!("Unknown: no way for {players} was found in {states}, but {why}. So far:"));
        }
    }
    for sentence in &outcome.blocked_by {
        report.line(format_args!("  {sentence}"));
    }
    if let Some(script) = &outcome.script {
        publisher.publish(report, script, None);
    }
    if !outcome.rolls.is_empty() {
        report.line(format_args!("This depends on what seed {} rolls for {}.", options.seed, outcome.rolls.join(", ")));
    }
    for (number, softlock) in (1..).zip(&outcome.softlocks) {
        report.line(format_args!("Softlock {number}: {}", softlock.summary));
        publisher.publish(report, &softlock.script, Some(number));
    }
    match (outcome.verdict, outcome.softlocks.is_empty(), &outcome.unfinished) {
        (Verdict::Solved, true, None) => report.line("No softlocks."),
        (Verdict::Solved, true, Some(_)) => report.line(format_args!("No softlock was found, but {why}.")),
        (Verdict::Solved, false, Some(_)) => report.line(format_args!("There may be more, as {why}.")),
        _ => {}
    }
    if let ids @ [_, ..] = &outcome.never_reached[..] {
        let more = if ids.len() > MOST_SHOWN { ", and more that --json lists" } else { "" };
        report.line(format_args!("Never reached: {}{more}", ids[..ids.len().min(MOST_SHOWN)].join(", ")));
    }
    if !outcome.not_tried.is_empty() {
        report.line(format_args!("Not tried: {}.", outcome.not_tried.join("; ")));
    }
}
