//! `demo`: bots play through real ggrs peers on a simulated network; the match is recorded, verified and compared.

mod play;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Instant;

use serde_json::json;
use tickwire_replay::Verification;
use tickwire_sim::{Tick, limits};

use self::play::{Match, Tally};
use super::output::Output;
use super::report::counted;
use super::verify::verify_file;
use super::{BUILTIN, Failure, Game, Report, Status};

#[derive(clap::Args)]
pub(super) struct Options {
    /// A level file, or `builtin`
    #[arg(long, default_value = BUILTIN)]
    level: PathBuf,
    /// How many peers, each with one bot
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=limits::SEATS as i64))]
    peers: u8,
    /// How many ticks to play
    #[arg(long, default_value_t = 1800, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    ticks: Tick,
    /// The seed of the dice, the bots and the network
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// The share of datagrams that are lost, from 0 to 0.9
    #[arg(long, default_value_t = 0.1, value_parser = share, allow_negative_numbers = true)]
    loss: f64,
    /// The delay one way, which varies by a quarter
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(..=5000))]
    latency_ms: u32,
    /// The folder for the replay
    #[arg(long, value_name = "DIR", default_value = "tickwire-out")]
    out: PathBuf,
    /// Have the last peer write one wrong field on every run of this tick
    #[arg(long, value_name = "TICK")]
    plant_desync: Option<Tick>,
    /// The table whose first record gets that wrong field
    #[arg(long, value_name = "TABLE", default_value = "actor", requires = "plant_desync")]
    plant_in: String,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=0.9).contains(share))
        .ok_or("expected a share from 0 to 0.9, such as 0.1 for 10%")
}

pub(super) fn demo(game: &Game, options: &Options) -> Result<Report, Failure> {
    if let Some(tick) = options.plant_desync.filter(|tick| !(1..=options.ticks).contains(tick)) {
        return Err(Failure::new(format_args!(
            "--plant-desync {tick} is not a tick of this match, which runs from 1 to {}",
            options.ticks
        )));
    }
    let content = game.load(&options.level, options.seed)?;
    fs::create_dir_all(&options.out)
        .map_err(|cause| Failure::about(&options.out, format_args!("cannot make the folder: {cause}")))?;
    let replay = options.out.join("demo.twr");
    let (output, file) = Output::create(&replay)?;

    let began = Instant::now();
    let mut played = Match::new(&content, options).map_err(Failure::new)?;
    played.first().record(file).map_err(|cause| output.failure(&cause))?;
    played.play(options.ticks).map_err(Failure::new)?;
    played
        .recording_error
        .take()
        .map_or_else(|| played.first().finish_recording(), Err)
        .map_err(|cause| output.failure(&cause))?;
    let seconds = began.elapsed().as_secs_f64();
    output.keep()?;

    if options.plant_desync.is_some() && !played.planted.load(Ordering::Relaxed) {
        return Err(Failure::new(format_args!(
            "on that tick no table `{}` has a record with a whole number to change; `inspect --tick` lists the records",
            options.plant_in
        )));
    }
    let verification = verify_file(game, &replay);
    let peers = played.peers.iter().map(
        |(peer, _)| json!({ "tick": peer.world().tick(), "hash": peer.world().hash().to_string(), "left": false }),
    );
    let rollbacks: u64 = played.peers.iter().map(|(peer, _)| peer.stats().rollbacks).sum();
    let json = json!({ "peers": peers.collect::<Vec<_>>(), "rollbacks": rollbacks, "replay": replay.display().to_string(), "desync": null });
    let mut report = Report::new(Status::Fine, json);
    let ticks = played.first().world().tick();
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
    conclude(&mut report, game, &played, &verification, [&replay, &options.level]);
    Ok(report)
}

fn conclude(report: &mut Report, game: &Game, played: &Match, verification: &Verification, files: [&Path; 2]) {
    let quoted = |path: String| if path.contains([' ', '\'', '(', '&']) { format!("{path:?}") } else { path };
    let (program, [path, level]) = (game.invocation(), files.map(|file| quoted(file.display().to_string())));
    let level = if level == BUILTIN { String::new() } else { format!(" --level {level}") };
    let alarm =
        played.peers.iter().find_map(|(peer, _)| peer.desync()).map(|found| (found.tick, found.odd_peers.clone()));
    // A lone peer has nobody to disagree with but its own replay.
    let desync = alarm.or_else(|| verification.first_bad_tick().map(|tick| (tick, vec![0])));
    let ends = played.peers.iter().map(|(peer, _)| Some((peer.world().tick(), peer.world().hash())));
    match (desync, &verification.error, verification.reached) {
        (Some((tick, odd)), ..) => {
            report.status = Status::Failed;
            report.json["desync"] =
                json!({ "tick": tick, "peer": odd.last(), "record": null, "field": null, "report": null });
            let odd: Vec<String> = odd.iter().map(|peer| format!("peer {peer}")).collect();
            report.line(format_args!(
                "DESYNC at tick {tick}: {} got a different state. Peers count from 0.",
                odd.join(" and ")
            ));
            report.line("");
            report.line("See the last state that all agreed on:");
            report.line(format_args!("  {program} inspect {path} --tick {}", tick - 1));
        }
        (None, None, Some((tick, hash))) if ends.into_iter().all(|end| end == verification.reached) => {
            report.line(format_args!("In sync: every peer ended on {hash:.16}, and {path} verifies to it."));
            report.line("");
            report.line("Try next:");
            report.line(format_args!(
                "  {program} demo{level} --plant-desync {}",
                if tick >= 777 { 777 } else { tick.div_ceil(2) }
            ));
            report.line(format_args!("  {program} inspect {path} --tick {tick}"));
        }
        (None, error, _) => {
            report.status = Status::Failed;
            let why =
                error.as_ref().map_or_else(|| "the peers did not all reach its last hash".into(), ToString::to_string);
            report.json["error"] = why.clone().into();
            report.line(format_args!("FAILED: {path} does not confirm the match: {why}"));
        }
    }
}
