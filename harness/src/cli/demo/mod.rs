//! `demo`: bots play through real ggrs peers on a simulated network; the match is recorded, verified and compared.

mod options;
mod play;
pub(super) mod rough;

use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Instant;

use serde_json::json;
use tickwire_replay::Verification;
use tickwire_sim::{Digest, Tick};

pub(super) use self::options::Options;
use self::play::{Match, Peer, Tally};
use super::output::Output;
use super::report::{counted, quoted};
use super::verify::verify_file;
use super::{BUILTIN, Failure, Game, Report, Status, reports};

fn end_of(peer: &Peer) -> Option<(Tick, Digest)> {
    peer.driver.world().map(|world| (world.tick(), world.hash()))
}

pub(super) fn demo(game: &Game, options: &Options) -> Result<Report, Failure> {
    options.check()?;
    let content = game.load(&options.level, options.seed)?;
    reports::make_folder(&options.out)?;
    let replay = options.out.join("demo.twr");
    let (output, file) = Output::create(&replay)?;

    let began = Instant::now();
    let mut played = Match::new(&content, options).map_err(Failure::new)?;
    played.play(file).map_err(Failure::new)?;
    played.recording_error.take().map_or(Ok(()), |cause| Err(output.failure(&cause)))?;
    let seconds = began.elapsed().as_secs_f64();
    output.keep()?;

    if options.plant_desync.is_some() && !played.planted.load(Ordering::Relaxed) {
        return Err(Failure::new(format_args!(
            "on that tick no table `{}` has a record with a whole number to change; `inspect --tick` lists the records",
            options.plant_in
        )));
    }
    // What a peer that went silent had predicted was never final.
    played.peers.iter_mut().filter(|peer| peer.left).for_each(|peer| peer.driver.leave());
    let peers = played.peers.iter().map(|peer| {
        let (tick, hash) = end_of(peer).map(|(tick, hash)| (tick, hash.to_string())).unzip();
        json!({ "tick": tick, "hash": hash, "left": peer.left })
    });
    let rollbacks: u64 = played.peers.iter().map(|peer| peer.driver.stats().rollbacks).sum();
    let json = json!({ "peers": peers.collect::<Vec<_>>(), "rollbacks": rollbacks, "replay": replay.display().to_string(), "desync": null });
    let mut report = Report::new(Status::Fine, json);
    let ticks = played.witness().confirmed_tick();
    let (name, play_seconds) = (
        if content.name().is_empty() { options.level.to_string_lossy() } else { content.name().into() },
        ticks as f64 / f64::from(content.tick_rate()),
    );
    report.line(format_args!(
        "{} played {name:?} for {}, with {}% loss and {} ms each way.",
        counted(options.peers, "peer"),
        counted(ticks, "tick"),
        (options.loss * 1e4).round() / 100.0,
        options.latency_ms
    ));
    report.line(format_args!(
        "  {play_seconds:.0} s of play took {seconds:.2} s, with {}.",
        counted(rollbacks, "rollback")
    ));
    let Tally { uses, activations, crafts, refusals } = played.tally;
    report.line(format_args!(
        "  The bots gave {} ({refusals} refused), which made {} and {}.",
        counted(uses + refusals, "command"),
        counted(activations, "prop activation"),
        counted(crafts, "craft")
    ));
    played.story.iter().for_each(|line| report.line(format_args!("  {line}")));
    let late = options
        .drop
        .iter()
        .filter(|drop| played.story.iter().all(|line| !line.starts_with(&format!("Peer {} left", drop.0))));
    late.for_each(|(peer, tick)| {
        report.line(format_args!("  Peer {peer} was to go silent at tick {tick}, too late to be missed."))
    });
    let verification = verify_file(game, &replay);
    // A lone peer has nobody to disagree with but its own replay.
    let alarm = played.desync.clone().map(|found| (found.tick, found.odd_peers));
    match alarm.or_else(|| verification.first_bad_tick().map(|tick| (tick, vec![0]))) {
        Some(desync) => explain(&mut report, game, &played, desync, [&replay, &options.out])?,
        None => conclude(&mut report, game, &played, &verification, [&replay, &options.level]),
    }
    Ok(report)
}

fn explain(
    report: &mut Report,
    game: &Game,
    played: &Match<'_>,
    (tick, odd): (Tick, Vec<u8>),
    [replay, folder]: [&Path; 2],
) -> Result<(), Failure> {
    let paths = played.reports.iter().map(|found| reports::write(folder, found)).collect::<Result<Vec<_>, _>>()?;
    let first = played.reports.iter().zip(&paths).min_by_key(|(found, _)| (found.tick, found.sides[0].seat));
    let difference = first.and_then(|(found, _)| found.differences().into_iter().next());
    report.status = Status::Failed;
    report.json["desync"] = json!({
        "tick": tick, "peer": odd.last(), "record": difference.as_ref().map(|found| found.record()),
        "field": difference.as_ref().map(|found| &found.field), "report": first.map(|(_, path)| path.display().to_string()),
    });
    let odd: Vec<String> = odd.iter().map(|peer| format!("peer {peer}")).collect();
    report
        .line(format_args!("DESYNC at tick {tick}: {} got a different state. Peers count from 0.", odd.join(" and ")));
    difference.iter().for_each(|found| report.line(format_args!("  {found}")));
    report.line("");
    let program = game.invocation();
    match first.map(|(_, path)| quoted(path)) {
        Some(path) => {
            report.line("Each peer wrote a report. See what wrote that field, and both sides on a map:");
            report.line(format_args!("  {program} diff {path}"));
            report.line(format_args!("  {program} view {path} -o {}", quoted(&folder.join("desync.html"))));
        }
        None => {
            report.line("See the last good state:");
            report.line(format_args!("  {program} inspect {} --tick {}", quoted(replay), tick - 1));
        }
    }
    Ok(())
}

fn conclude(report: &mut Report, game: &Game, played: &Match<'_>, verification: &Verification, files: [&Path; 2]) {
    let (program, [path, level]) = (game.invocation(), files.map(quoted));
    let level = if level == BUILTIN { String::new() } else { format!(" --level {level}") };
    let mut ends = played.peers.iter().filter(|peer| !peer.left).map(end_of);
    match (&verification.error, verification.reached) {
        (None, Some((tick, hash))) if tick >= played.options.ticks && ends.all(|end| end == verification.reached) => {
            let who = if played.peers.iter().any(|peer| peer.left) { "every peer that stayed" } else { "every peer" };
            report.line(format_args!("In sync: {who} ended on {hash:.16}, and {path} verifies to it."));
            report.line("");
            report.line("Try next:");
            report.line(format_args!(
                "  {program} demo{level} --plant-desync {}",
                if tick >= 777 { 777 } else { tick.div_ceil(2) }
            ));
            report.line(format_args!("  {program} view {path} -o {}", quoted(&files[0].with_extension("html"))));
        }
        (error, _) => {
            report.status = Status::Failed;
            let why =
                error.as_ref().map_or_else(|| "the peers did not all reach its last tick".into(), ToString::to_string);
            report.json["error"] = why.clone().into();
            report.line(format_args!("FAILED: {path} does not confirm the match: {why}"));
        }
    }
}
