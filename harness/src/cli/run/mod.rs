//! `run`: a level offline, from a script, with bots, or both.

mod logs;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::json;
use tickwire_levels::internal::refusals;
use tickwire_sim::limits::SEATS;
use tickwire_sim::{Content, Happening, Input, Limit, Refusal, Tick, World};
use tickwire_tools::internal::{Audit, check_arrival};

use self::logs::Logs;
use super::interruption::Interruption;
use super::output::{Overwrite, refuse_clashes};
use super::report::{counted, problems_json};
use super::{Failure, Game, Report, Status, input, note, note_problems, saves, state, workers};
use crate::bots::Bot;
use crate::files::{Diagnostic, Diagnostics};
use crate::script::Script;
use crate::synctest::SyncTest;

#[derive(clap::Args)]
pub(super) struct Options {
    /// A level file, or `builtin`
    level: PathBuf,
    /// How many ticks to run [default: to the script's last line]
    #[arg(long, required_unless_present = "script")]
    ticks: Option<Tick>,
    /// A script of commands and expectations
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Seats for the script to play [default: 1, or 0 with bots and no script]
    #[arg(long)]
    players: Option<u8>,
    /// Seats for bots to play, after the players'
    #[arg(long, default_value_t = 0)]
    bots: u8,
    /// The seed of all dice
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Write each tick's hash, one `TICK HASH` line a tick
    #[arg(long, value_name = "FILE")]
    hashes: Option<PathBuf>,
    /// Start from a saved game, with its seed
    #[arg(long, value_name = "FILE", conflicts_with = "seed")]
    load: Option<PathBuf>,
    /// Write a saved game at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Show the players, the props and every refusal at the end
    #[arg(long)]
    state: bool,
    /// Print every event as it happens, on standard error
    #[arg(long)]
    events: bool,
    /// On each tick, rewind this many, run again and compare; also restore from bytes, audit the hash, and compare with a
    /// late joiner in another process
    #[arg(long, value_name = "DEPTH", value_parser = clap::value_parser!(u16).range(..=600))]
    synctest: Option<u16>,
    /// On each tick, check that no item comes from nowhere or vanishes, and run the game's own checks
    #[arg(long)]
    audit: bool,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Options {
    fn check_files(&self) -> Result<(), Failure> {
        let [replay, hashes] = [&self.record, &self.hashes].map(Option::as_deref);
        let [script, load, save] = [&self.script, &self.load, &self.save].map(Option::as_deref);
        refuse_clashes(&[Some(&self.level), script], &[replay, hashes, save])?;
        refuse_clashes(&[load], &[replay, hashes])?;
        saves::check(load, save, self.overwrite)
    }
}

fn read_script(game: &Game, path: &Path, content: &Content, players: u8) -> Result<Script, Failure> {
    let script = Script::parse(input::script(path)?, &game.rules, content, players)?;
    note_problems(script.warnings());
    Ok(script)
}

fn print_events(world: &World) {
    for event in world.events() {
        let what = world.content().describe(&event.what).unwrap_or_default();
        let fields = what.entries().first().map(|(_, fields)| fields.to_string()).unwrap_or_default();
        note(format_args!("{} {} {fields}", event.tick, event.what.name()));
    }
}

struct RefusedCommand {
    tick: Tick,
    seat: u8,
    reason: Refusal,
}

/// What stopped a run early.
struct Fault {
    test: &'static str,
    message: String,
}

/// What a run has found so far.
#[derive(Default)]
struct Findings {
    failures: Vec<Diagnostic>,
    /// The script's lines that are among those, since each is reported once.
    broken_lines: BTreeSet<Option<usize>>,
    refused: Vec<RefusedCommand>,
    /// Each line of Lua that has failed, and why it first did.
    failed_handlers: BTreeMap<String, &'static str>,
    limits_reached: Vec<Limit>,
    fault: Option<Fault>,
}

impl Findings {
    fn check_tick(&mut self, options: &Options, world: &World, script: Option<&Script>, audit: Option<&mut Audit<'_>>) {
        let tick = world.tick();
        for failure in script.map(|script| script.failures(world)).unwrap_or_default() {
            if self.broken_lines.insert(failure.line) {
                self.failures.push(failure);
            }
        }
        if self.fault.is_none()
            && let Some(Err(violation)) = audit.map(|audit| audit.check(world))
        {
            self.fault = Some(Fault { test: "audit", message: format!("at tick {tick} {}", violation.message) });
        }
        for event in world.events() {
            if let Happening::ScriptFailed { at, reason, .. } = &event.what
                && let Entry::Vacant(line) = self.failed_handlers.entry(at.to_string())
            {
                note(format_args!("warning: on tick {tick} a handler failed at {at}: {reason}"));
                line.insert(reason);
            } else if let Happening::LimitReached { limit, .. } = event.what
                && !self.limits_reached.contains(&limit)
            {
                note(format_args!("warning: on tick {tick} {limit}"));
                self.limits_reached.push(limit);
            }
        }
        if options.state {
            let of_seat = |(actor, reason)| Some(RefusedCommand { tick, seat: world.seat_of(actor)?, reason });
            self.refused.extend(refusals(world).filter_map(of_seat));
        }
        if options.events {
            print_events(world);
        }
    }
}

pub(super) fn run(game: &Game, options: &Options) -> Result<Report, Failure> {
    let players = options.players.unwrap_or((options.bots == 0 || options.script.is_some()).into());
    let seats = players.checked_add(options.bots).filter(|&seats| usize::from(seats) <= SEATS);
    let seats =
        seats.ok_or_else(|| Failure::new(format_args!("--players and --bots can come to {SEATS} seats at most")))?;
    let content = game.load(&options.level, options.seed)?;
    let mut script = options.script.as_ref().map(|path| read_script(game, path, &content, players)).transpose()?;
    let script_end = script.as_ref().map_or(0, Script::last_tick);
    if options.ticks.is_none() && script_end == 0 && script.as_ref().is_some_and(|it| it.invariant_lines().count() > 0)
    {
        return Err(Failure::new("the script has no line after tick 0 to stop at; say how long to run with --ticks"));
    }
    options.check_files()?;
    let mut bots: Vec<(u8, Bot)> = (players..seats).map(|seat| (seat, Bot::new(options.seed, seat))).collect();
    let mut findings = Findings::default();
    let (loading, mut world) = match &options.load {
        Some(path) => {
            let (save, arrival) = saves::load(path, content, seats)?;
            if options.audit
                && let Err(violation) = check_arrival(&save, &arrival.world)
            {
                findings.fault = Some(Fault { test: "audit", message: violation.message });
            }
            (Some((arrival.left_behind.len(), arrival.saved_in)), arrival.world)
        }
        None => (None, World::with_seats(content, options.seed, seats)),
    };
    let interruption = (options.record.is_some() || options.hashes.is_some()).then(Interruption::catch).transpose()?;
    let is_interrupted = || interruption.as_ref().and_then(Interruption::signal).is_some();
    let mut logs = Logs::open(options, &world)?;
    let mut synctest =
        options.synctest.map(|depth| SyncTest::new(depth.into()).with_isolation(workers::isolation(game)));
    let mut audit = options.audit.then(|| Audit::new(&game.checks, &world));

    let is_cut_short = loop {
        findings.check_tick(options, &world, script.as_ref(), audit.as_mut());
        if world.tick() >= options.ticks.unwrap_or(script_end) || findings.fault.is_some() {
            break false;
        } else if is_interrupted() {
            break true;
        }
        let (mut inputs, controls) = script.as_mut().map(|script| script.next(&world)).unwrap_or_default();
        inputs.resize(inputs.len().max(seats.into()), Input::default());
        for (seat, bot) in &mut bots {
            inputs[usize::from(*seat)] = bot.think(&world);
        }
        match &mut synctest {
            Some(synctest) => {
                let fault = synctest.step(&mut world, &inputs, &controls).err();
                findings.fault = fault.map(|fault| Fault { test: "sync test", message: fault.to_string() });
            }
            None => _ = world.step(&inputs, &controls),
        }
        if findings.fault.is_none() {
            logs.add(&world, &inputs, &controls)?;
        }
    };
    logs.finish()?;
    // A save of half a run would replace a good one.
    if let Some(path) = options.save.as_ref().filter(|_| !is_cut_short) {
        saves::save(path, &world, options.overwrite)?;
    }
    let mut report = summarise(options, &world, script.as_ref(), findings);
    if let Some((left_behind, saved_in)) = loading {
        report.json["left_behind"] = left_behind.into();
        report.json["saved_in"] = saved_in.into();
    }
    Ok(report.interrupted_by(interruption.and_then(Interruption::release), world.tick()))
}

fn summarise(options: &Options, world: &World, script: Option<&Script>, findings: Findings) -> Report {
    let Findings { failures, refused, failed_handlers, fault, .. } = findings;
    let status = if failures.is_empty() && fault.is_none() { Status::Fine } else { Status::Failed };
    let mut report = Report::new(status, json!({ "failures": problems_json(&failures) }));
    report.json["failed_handlers"] = json!(failed_handlers);
    state::tick_and_hash(&mut report, world);
    if options.state {
        state::state(&mut report, world);
        list_refusals(&mut report, &refused);
    }
    if let Some(script) = script {
        tally(&mut report, script, world.tick(), &failures.into_iter().collect());
    }
    if let Some(Fault { test, message }) = fault {
        report.line(format_args!("{test} failed: {message}"));
        report.json["error"] = message.into();
        return report;
    }
    if let Some(depth) = options.synctest {
        report.line(format_args!("sync test passed, rewinding {}", counted(depth, "tick")));
    }
    if options.audit {
        report.line("audit passed");
    }
    report
}

fn list_refusals(report: &mut Report, refused: &[RefusedCommand]) {
    let one = |it: &RefusedCommand| json!({ "tick": it.tick, "player": it.seat, "reason": it.reason });
    report.json["refusals"] = refused.iter().map(one).collect();
    if !refused.is_empty() {
        report.line("refusals");
    }
    for RefusedCommand { tick, seat, reason } in refused {
        report.line(format_args!("  tick {tick} p{seat} {}", reason.name()));
    }
}

fn tally(report: &mut Report, script: &Script, tick: Tick, failures: &Diagnostics) {
    let checked = script.expectations_until(tick);
    let all = script.expectations_until(Tick::MAX);
    report.json["unchecked"] = (all - checked).into();
    note_problems(&script.unreached().into_iter().collect());
    note_problems(failures);
    if script.last_tick() > tick {
        let end = script.last_tick();
        let unchecked = counted(all - checked, "expectation");
        note(format_args!(
            "warning: the run stopped at tick {tick} and the script goes on to tick {end}: {unchecked} not checked"
        ));
    }
    if all > 0 {
        report.line(format_args!("{} of {} met", checked - failures.len(), counted(all, "expectation")));
    }
}
