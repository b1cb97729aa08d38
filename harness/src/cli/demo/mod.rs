//! `demo`: bots play through real drivers on a simulated network; the match is recorded, verified and compared.
//!
//! The peers share this process and its rules, so the replay is then followed by joiners that do not.

mod options;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde_json::json;
use tickwire_levels::internal::FileKind;
use tickwire_replay::{Playback, Verification};
use tickwire_sim::{Content, Digest, Tick};
use tickwire_tools::internal::{Joiners, MatchOutcome, MembershipChange, PeerAtTick, Tally, report_differences};

pub(super) use self::options::Options;
use super::interruption::Interruption;
use super::output::{Output, refuse_clashes};
use super::report::counted;
use super::shell::quoted;
use super::verify::{open, verify_file};
use super::{BUILTIN, Failure, Game, Report, Status, workers};

/// A match that has been played.
struct Demo<'a> {
    game: &'a Game,
    options: &'a Options,
    outcome: MatchOutcome,
    replay: &'a Path,
    /// Where each of the outcome's reports was written.
    reports: Vec<PathBuf>,
}

pub(super) fn demo(game: &Game, options: &Options) -> Result<Report, Failure> {
    options.check()?;
    let content = game.load(&options.level, options.seed)?;
    options.folder().make()?;
    let usual = options.out.join("demo.twr");
    refuse_clashes(&[Some(&options.level)], &[Some(&usual)])?;
    let interruption = Interruption::catch()?;
    let (output, file) = Output::create(&usual, options.overwrite.usual(&usual, FileKind::Replay))?;

    let began = Instant::now();
    let must_stop = || interruption.signal().is_some();
    let outcome = options.plan().play_until(&content, Box::new(file), &must_stop).map_err(Failure::new)?;
    if let Some(cause) = &outcome.recording_error {
        return Err(output.failure(cause));
    }
    let seconds = began.elapsed().as_secs_f64();
    let replay = output.keep()?;
    let reports = outcome.reports.iter().map(|found| options.folder().write_report(found)).collect::<Result<_, _>>()?;
    let signal = interruption.release();
    if options.plant_desync.is_some() && !outcome.was_planted && signal.is_none() {
        return Err(Failure::new(format_args!(
            "on that tick no table `{}` has a record with a whole number to change; `inspect --tick` lists the records",
            options.plant_in
        )));
    }

    let demo = Demo { game, options, outcome, replay: &replay, reports };
    let mut report = demo.summary(&content, seconds);
    if signal.is_some() {
        if let Some(desync) = &demo.outcome.desync {
            demo.add_desync(&mut report, desync.tick, &desync.odd_peers);
        }
        report.line(format_args!("The match so far is in {}.", replay.display()));
        return Ok(report.interrupted_by(signal, demo.outcome.confirmed_tick));
    }
    demo.add_membership(&mut report);
    let verification = verify_file(game, &replay);
    match (&demo.outcome.desync, verification.first_bad_tick()) {
        (Some(desync), _) => demo.add_desync(&mut report, desync.tick, &desync.odd_peers),
        // A lone peer has nobody to disagree with but its own replay.
        (None, Some(tick)) => demo.add_desync(&mut report, tick, &[0]),
        (None, None) => demo.conclude(&mut report, &verification),
    }
    Ok(report)
}

impl Demo<'_> {
    fn summary(&self, content: &Content, seconds: f64) -> Report {
        let Self { options, outcome, replay, .. } = self;
        let peers = outcome.peers.iter().map(|peer| {
            let (tick, hash) = peer.reached.map(|(tick, hash)| (tick, hash.to_string())).unzip();
            json!({ "tick": tick, "hash": hash, "left": peer.left })
        });
        let json = json!({
            "peers": peers.collect::<Vec<_>>(), "rollbacks": outcome.rollbacks, "replay": replay.display().to_string(),
            "desync": null, "stalls": outcome.stalls, "bytes_sent": outcome.bytes_sent,
            "longest_stall_ms": outcome.longest_stall.as_millis() as u64,
        });
        let mut report = Report::new(Status::Fine, json);
        let name = if content.name().is_empty() { options.level.to_string_lossy() } else { content.name().into() };
        report.line(format_args!(
            "{} played {name:?} for {}, with {}% loss and {} ms each way.",
            counted(options.peers, "peer"),
            counted(outcome.confirmed_tick, "tick"),
            (options.loss * 1e4).round() / 100.0,
            options.latency_ms
        ));
        report.line(format_args!(
            "  {:.0} s of play took {seconds:.2} s, with {}.",
            outcome.confirmed_tick as f64 / f64::from(content.tick_rate()),
            counted(outcome.rollbacks, "rollback")
        ));
        let Tally { successes, refusals, activations, crafts } = outcome.tally;
        report.line(format_args!(
            "  The bots gave {} ({refusals} refused), which made {} and {}.",
            counted(successes + refusals, "command"),
            counted(activations, "prop activation"),
            counted(crafts, "craft")
        ));
        report
    }

    fn add_membership(&self, report: &mut Report) {
        let mut missed = Vec::new();
        for change in &self.outcome.membership {
            report.line(match change {
                MembershipChange::Joined { peer, tick } => format!("  Peer {peer} joined after tick {tick}."),
                MembershipChange::Returned { peer, tick } => format!("  Peer {peer} was back after tick {tick}."),
                MembershipChange::CouldNotJoin { peer, cause } => format!("  Peer {peer} could not join: {cause}."),
                MembershipChange::Left { peer, tick } => {
                    missed.push(*peer);
                    format!("  Peer {peer} went silent after tick {tick}.")
                }
            });
        }
        for PeerAtTick { peer, tick } in self.options.drop.iter().filter(|drop| !missed.contains(&drop.peer.into())) {
            report.line(format_args!("  Peer {peer} was to go silent at tick {tick}, too late to be missed."));
        }
    }

    fn add_desync(&self, report: &mut Report, tick: Tick, odd_peers: &[u8]) {
        let written = self.outcome.reports.iter().zip(&self.reports);
        let (first, path) = written.min_by_key(|(found, _)| (found.tick, found.sides[0].seat)).unzip();
        let difference = first.and_then(|found| report_differences(found).into_iter().next());
        report.status = Status::Failed;
        report.json["desync"] = json!({
            "tick": tick, "peer": odd_peers.last(), "record": difference.as_ref().map(|found| found.record()),
            "field": difference.as_ref().map(|found| &found.field), "report": path.map(|it| it.display().to_string()),
        });
        let odd = odd_peers.iter().map(|peer| format!("peer {peer}")).collect::<Vec<_>>().join(" and ");
        report.line(format_args!("DESYNC at tick {tick}: {odd} got a different state. Peers count from 0."));
        if let Some(difference) = difference {
            report.line(format_args!("  {difference}"));
        }
        report.line("");
        let program = self.game.invocation();
        if let Some(path) = path.map(|path| quoted(path)) {
            report.line("Each peer wrote a report. See what wrote that field, and both sides on a map:");
            report.line(format_args!("  {program} diff {path}"));
            report.line(format_args!("  {program} view {path}"));
        } else {
            report.line("See the last good state:");
            report.line(format_args!("  {program} inspect {} --tick {}", quoted(self.replay), tick - 1));
        }
    }

    /// The tick and hash that the peers, the replay and the joiners all come to, or why there are none.
    fn confirm(&self, verification: &Verification) -> Result<(Tick, Digest), String> {
        if let Some(error) = &verification.error {
            return Err(error.to_string());
        }
        let end = verification.reached.filter(|&end| end.0 >= self.options.ticks && self.outcome.all_ended_on(end));
        let end = end.ok_or("the peers did not all reach its last tick")?;
        self.follow_with_joiners().map_err(|cause| cause.to_string())?;
        Ok(end)
    }

    fn follow_with_joiners(&self) -> Result<(), Box<dyn std::error::Error>> {
        let source: &mut dyn Read = &mut open(self.replay)?;
        let mut playback = Playback::open(&self.game.rules, source)?;
        let mut joiners = Joiners::new(workers::isolation(self.game));
        loop {
            let stepped = playback.step_with(|world, frame| {
                joiners.before_step(world, &frame.inputs, &frame.controls);
                world.step(&frame.inputs, &frame.controls);
            })?;
            if stepped.is_none() {
                return Ok(());
            }
            joiners.after_step(playback.world())?;
        }
    }

    fn conclude(&self, report: &mut Report, verification: &Verification) {
        let path = quoted(self.replay);
        let (tick, hash) = match self.confirm(verification) {
            Ok(end) => end,
            Err(why) => {
                report.status = Status::Failed;
                report.line(format_args!("FAILED: {path} does not confirm the match: {why}"));
                report.json["error"] = why.into();
                return;
            }
        };
        let program = self.game.invocation();
        let level = quoted(&self.options.level);
        let level = if level == BUILTIN { String::new() } else { format!(" --level {level}") };
        let who = if self.outcome.peers.iter().any(|peer| peer.left) { "every peer that stayed" } else { "every peer" };
        report.line(format_args!("In sync: {who} ended on {hash:.16}, and {path} verifies to it."));
        report.line("");
        report.line("Try next:");
        let planted_tick = if tick >= 777 { 777 } else { tick.div_ceil(2) };
        report.line(format_args!("  {program} demo{level} --plant-desync {planted_tick}"));
        report.line(format_args!("  {program} view {path}"));
    }
}
