//! `host` and `join`: one peer of a match over UDP or the internet. `relay`: the server for the latter.

#[cfg_attr(not(feature = "internet"), path = "no_internet.rs")]
mod internet;
mod news;
mod options;
mod peer;
mod relay;
mod session;
mod transport;

use std::path::PathBuf;

use tickwire_sim::{Tick, limits};

pub(super) use self::options::PeerOptions;
pub(super) use self::peer::{Hosting, Joining, Peer};
pub(super) use self::relay::{RelayOptions, relay};
pub(super) use self::session::Session;
use super::output::{Overwrite, refuse_clashes};
use super::play::Tty;
use super::{BUILTIN, Failure, Game, Report};

#[derive(clap::Args)]
struct Common {
    /// Have a bot play each local player, in place of you at the terminal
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
    overwrite: Overwrite,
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
    /// Host across the internet and print a join code. TEXT is what `relay` printed
    #[arg(long, value_name = "TEXT")]
    relay: Option<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
pub(super) struct JoinOptions {
    /// The address of any peer that plays in the match, such as 127.0.0.1:7777, or a join code
    address: String,
    /// Refuse a match on any level but this [default: take the match's]
    #[arg(long)]
    level: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

pub(super) fn host(game: &Game, options: &HostOptions) -> Result<Report, Failure> {
    let HostOptions { level, seed, wait_for, ticks, relay, common } = options;
    refuse_clashes(&[Some(level)], &[common.record.as_deref()])?;
    let session = common.session()?;
    let level = game.load(level, *seed)?;
    let hosting = Hosting { level, seed: *seed, plays: !common.watch, wait_for: *wait_for, relay: relay.clone() };
    let mut peer = Peer::host(game, hosting, &common.peer)?;
    if let Some(tick) = *ticks {
        peer.driver.stop_at(tick);
    }
    session.run(&mut peer)
}

pub(super) fn join(game: &Game, JoinOptions { address, level, common }: &JoinOptions) -> Result<Report, Failure> {
    refuse_clashes(&[level.as_deref()], &[common.record.as_deref()])?;
    let session = common.session()?;
    let level = level.as_ref().map(|level| game.load(level, 0)).transpose()?;
    session.run(&mut Peer::join(game, Joining { address, level, plays: !common.watch }, &common.peer)?)
}

impl Common {
    fn session(&self) -> Result<Session<'_>, Failure> {
        let is_person = !self.bot && !self.watch;
        let tty = is_person.then(|| Tty::find("add --bot or --watch to do without one")).transpose()?;
        Ok(Session {
            tty,
            bots: if self.bot { limits::SEATS } else { 0 },
            record: self.record.as_deref(),
            overwrite: self.overwrite,
            state: self.state,
        })
    }
}
