//! `host` and `join`: one peer of a match over UDP.

mod options;
mod peer;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;
use tickwire_sim::{Tick, limits};

pub(super) use self::options::PeerOptions;
pub(super) use self::peer::Peer;
use super::output::refuse_clashes;
use super::report::counted;
use super::{BUILTIN, Failure, Game, Report, Status, note, state};
use crate::bots::Crew;
use crate::net::{Notice, Stage};

/// The longest sleep between polls, so that what arrives is answered promptly.
const NAP: Duration = Duration::from_millis(4);

#[derive(clap::Args)]
struct Common {
    /// Have a bot play each local player
    #[arg(long, conflicts_with = "watch")]
    bot: bool,
    /// Have no player: be a spectator, or as the host a server
    #[arg(long, conflicts_with = "players")]
    watch: bool,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Show the players and the props at the end
    #[arg(long)]
    state: bool,
    #[command(flatten)]
    peer: PeerOptions,
}

#[derive(clap::Args)]
pub(super) struct HostOptions {
    /// A level file, or `builtin`
    #[arg(default_value = BUILTIN)]
    level: PathBuf,
    /// The seed of all dice
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many players to wait for before the first tick
    #[arg(long, value_name = "PLAYERS", default_value_t = 1, value_parser = clap::value_parser!(u8).range(..=limits::SEATS as i64))]
    wait_for: u8,
    /// End the match for everyone at this tick
    #[arg(long)]
    ticks: Option<Tick>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(super) struct JoinOptions {
    /// The address of any peer that plays in the match, such as 127.0.0.1:7777
    address: String,
    /// Refuse a match on any level but this [default: take the match's]
    #[arg(long)]
    level: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub(super) fn host(game: &Game, options: &HostOptions) -> Result<Report, Failure> {
    let HostOptions { level, seed, wait_for, ticks, common } = options;
    refuse_clashes(&[Some(level)], &[common.record.as_deref()])?;
    let mut peer = Peer::host(game, (game.load(level, *seed)?, *seed), (!common.watch, *wait_for), &common.peer)?;
    ticks.iter().for_each(|&tick| peer.driver.stop_at(tick));
    take_part(peer, common)
}

pub(super) fn join(game: &Game, JoinOptions { address, level, common }: &JoinOptions) -> Result<Report, Failure> {
    refuse_clashes(&[level.as_deref()], &[common.record.as_deref()])?;
    let level = level.as_ref().map(|level| game.load(level, 0)).transpose()?;
    take_part(Peer::join(game, (address, level), !common.watch, &common.peer)?, common)
}

fn take_part(mut peer: Peer, options: &Common) -> Result<Report, Failure> {
    options.record.iter().try_for_each(|path| peer.record(path))?;
    note(&peer.greeting);
    let desync = play_unattended(&mut peer, options.bot);
    let finished = peer.finish();
    let desync = desync?;
    finished?;

    let (stats, paths) = (peer.driver.stats(), peer.reports.iter().map(|path| path.display().to_string()));
    let dropped = stats.dropped.unauthentic + stats.dropped.stale + stats.dropped.malformed;
    let json = json!({
        "address": peer.address.to_string(), "rollbacks": stats.rollbacks, "stalls": stats.stalls, "bytes_sent": stats.bytes_sent,
        "bytes_received": stats.bytes_received, "dropped": dropped, "desync": desync, "reports": paths.collect::<Vec<_>>(),
    });
    let mut report = Report::new(if desync.is_some() { Status::Failed } else { Status::Fine }, json);
    if let Some(world) = peer.driver.world() {
        state::tick_and_hash(&mut report, world);
        options.state.then(|| state::state(&mut report, world));
    }
    report.line(format_args!(
        "{}, {} stalled, {} sent, {} dropped",
        counted(stats.rollbacks, "rollback"),
        counted(stats.stalls, "tick"),
        counted(stats.bytes_sent, "byte"),
        counted(dropped, "datagram")
    ));
    Ok(report)
}

/// Plays to the end of the match, and gives the tick of its first desync.
fn play_unattended(peer: &mut Peer, has_bots: bool) -> Result<Option<Tick>, Failure> {
    let mut crew = Crew::new(options::random(), peer.players.iter().copied().filter(|_| has_bots));
    let (mut desync, mut stage) = (None, peer.driver.stage());
    while !matches!(stage, Stage::Finished | Stage::Left) {
        std::thread::sleep(peer.driver.until_next_tick().clamp(NAP / 4, NAP));
        crew.play(&mut peer.driver).map_err(Failure::new)?;
        let (notices, lines) = peer.advance()?;
        lines.iter().for_each(note);
        desync = desync.or(notices
            .iter()
            .find_map(|notice| if let Notice::Desync(found) = notice { Some(found.tick) } else { None }));
        stage = peer.driver.stage();
    }
    Ok(desync)
}
