//! `play`: a person at a terminal, alone, with bots or in a match.
//!
//! The client reads only what any game can read from `&World`, and its keys become ordinary inputs, so what is
//! played here records and verifies like any other match.

mod client;
mod held_controls;
mod map;
mod message_log;
mod names;
mod pages;
mod panel;
mod screen;
mod terminal;

use std::path::PathBuf;

use clap::ArgGroup;
use tickwire_sim::{World, limits};

pub(super) use self::client::Client;
pub(super) use self::terminal::Tty;
use super::online::{Hosting, Joining, Peer, PeerOptions, Session};
use super::output::{Overwrite, refuse_clashes};
use super::{BUILTIN, Failure, Game, Report, saves};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("match").args(["host", "join"])))]
#[command(mut_group("PeerOptions", |group| group.requires("match")))]
pub(super) struct Options {
    /// A level file, or `builtin` [default: builtin, or with --join the match's]
    level: Option<PathBuf>,
    /// Seats for bots to play, after yours
    #[arg(long, default_value_t = 0)]
    bots: u8,
    /// Seats for you to play, one at a time; Tab changes between them
    #[arg(long = "players", value_name = "PLAYERS", default_value_t = 1, conflicts_with_all = ["match", "watch"])]
    seats: u8,
    /// Have no player, and follow the others
    #[arg(long, conflicts_with = "players")]
    watch: bool,
    /// The seed of all dice
    #[arg(long, default_value_t = 0, conflicts_with = "join")]
    seed: u64,
    /// Write a replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Start from a saved game, with its seed
    #[arg(long, value_name = "FILE", conflicts_with_all = ["seed", "match"])]
    load: Option<PathBuf>,
    /// Write a saved game on leaving
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Show the players and the props at the end
    #[arg(long)]
    state: bool,
    #[command(flatten)]
    overwrite: Overwrite,
    /// Begin a match that others can join
    #[arg(long, help_heading = "In a match")]
    host: bool,
    /// Host across the internet and print a join code. TEXT is what `relay` printed
    #[arg(long, value_name = "TEXT", requires = "host", conflicts_with = "join", help_heading = "In a match")]
    relay: Option<String>,
    /// Join the match at an address, such as 127.0.0.1:7777, or by its code
    #[arg(long, value_name = "ADDRESS", help_heading = "In a match")]
    join: Option<String>,
    #[command(flatten, next_help_heading = "In a match")]
    peer: PeerOptions,
}

pub(super) fn play(game: &Game, options: &Options) -> Result<Report, Failure> {
    let Options { level, bots, watch, seed, record, load, save, overwrite, .. } = options;
    refuse_clashes(&[level.as_deref()], &[record.as_deref(), save.as_deref()])?;
    refuse_clashes(&[load.as_deref()], &[record.as_deref()])?;
    let people = if *watch { 0 } else { options.seats };
    let seats = people.checked_add(*bots).filter(|&seats| usize::from(seats) <= limits::SEATS);
    let seats = seats
        .ok_or_else(|| Failure::new(format_args!("players and --bots can come to {} seats at most", limits::SEATS)))?;
    if seats == 0 && !options.host && options.join.is_none() {
        return Err(Failure::new("there is nobody to watch; add --bots, --host or --join"));
    }
    saves::check(load.as_deref(), save.as_deref(), *overwrite)?;
    let tty = Tty::find("`run` plays without one")?;

    let content = || game.load(level.as_deref().unwrap_or(BUILTIN.as_ref()), *seed);
    let mut peer = if let Some(address) = &options.join {
        let level = level.is_some().then(content).transpose()?;
        Peer::join(game, Joining { address, level, plays: !watch }, &options.peer.with_bots(*bots))?
    } else if options.host {
        Peer::host(
            game,
            Hosting { level: content()?, seed: *seed, plays: !watch, wait_for: 0, relay: options.relay.clone() },
            &options.peer.with_bots(*bots),
        )?
    } else {
        let world = match load {
            Some(path) => saves::load(path, content()?, seats).map(|(_, arrival)| arrival.world)?,
            None => World::with_seats(content()?, *seed, seats),
        };
        Peer::alone(world, &options.peer.out)?
    };
    let session = Session {
        tty: Some(tty),
        bots: (*bots).into(),
        record: record.as_deref(),
        overwrite: *overwrite,
        state: options.state,
    };
    let report = session.run(&mut peer);
    // However it ended once it had begun, the progress is worth keeping.
    if let Some((path, world)) = save.as_ref().zip(peer.driver.world()).filter(|_| report.is_ok()) {
        saves::save(path, world, *overwrite)?;
    }
    report
}
