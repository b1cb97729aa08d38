//! The options of a peer in a match.

use std::hash::{BuildHasher, RandomState};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

use tickwire_sim::{PlayerId, limits};

use crate::cli::Failure;
use crate::cli::output::DEFAULT_FOLDER;
use crate::net::Settings;

/// Where a host listens unless it is told otherwise.
pub(super) const DEFAULT_ADDRESS: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), 7777);

#[derive(Clone, clap::Args)]
pub(in crate::cli) struct PeerOptions {
    /// The address to listen on [default: 127.0.0.1:7777 for a host, and any free port for a joiner or with a relay]
    #[arg(long, value_name = "ADDRESS")]
    pub(in crate::cli) listen: Option<String>,
    /// The match's secret. A host that listens beyond this machine makes one up if it has none
    #[arg(long)]
    pub(in crate::cli) key: Option<String>,
    /// For a host: have no key, so that anyone who reaches the address can join
    #[arg(long, conflicts_with = "key")]
    pub(super) open: bool,
    /// For a host: the most players that the match takes [default: 32]
    #[arg(long, value_name = "PLAYERS", value_parser = clap::value_parser!(u8).range(1..=limits::SEATS as i64))]
    pub(super) max_players: Option<u8>,
    /// A local player's identity; come back with the same one to get their things [default: 0 for a host, or a new one]
    #[arg(long = "player", value_name = "NUMBER")]
    pub(in crate::cli) players: Vec<u64>,
    /// Ticks between an input and its effect, or `auto` to follow the round trip
    #[arg(long, value_name = "TICKS", default_value = "2", value_parser = delay)]
    pub(super) delay: Delay,
    /// Never predict: wait for every input. Use a delay that covers the time one way
    #[arg(long)]
    lockstep: bool,
    /// For a host, how long a silent peer's players keep their seats. For a joiner, how long to wait for an answer
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = seconds, allow_negative_numbers = true)]
    timeout: Duration,
    /// The folder for desync reports
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    pub(in crate::cli) out: PathBuf,
    /// How many more local players there are, for bots.
    #[arg(skip)]
    pub(super) bots: u8,
}

/// A number of ticks, or none to follow the round trip.
#[derive(Clone, Copy)]
pub(super) struct Delay(pub(super) Option<usize>);

fn delay(text: &str) -> Result<Delay, &'static str> {
    match text.parse() {
        Ok(ticks @ ..=30) => Ok(Delay(Some(ticks))),
        _ if text.eq_ignore_ascii_case("auto") => Ok(Delay(None)),
        _ => Err("expected a number of ticks up to 30, or `auto`"),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.trim_end_matches('s').parse().ok().filter(|seconds| (0.1..=86_400.0).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0.1 to 86400")
}

pub(super) fn random() -> u64 {
    RandomState::new().hash_one(std::process::id())
}

/// `HOST:PORT`, or a host alone for the usual port.
pub(super) fn resolve(text: &str) -> Result<SocketAddr, Failure> {
    let found = text
        .trim()
        .to_socket_addrs()
        .or_else(|cause| (text.trim(), DEFAULT_ADDRESS.port()).to_socket_addrs().map_err(|_| cause));
    let mut found: Vec<SocketAddr> = found
        .map_err(|cause| Failure::new(format_args!("{text:?} is not an address such as {DEFAULT_ADDRESS}: {cause}")))?
        .collect();
    // A name such as `localhost` may have both kinds, and a host listens on IPv4 unless it is told otherwise.
    found.sort_by_key(SocketAddr::is_ipv6);
    found.first().copied().ok_or_else(|| Failure::new(format_args!("{text:?} has no address")))
}

/// Any free port from which a peer can be reached, on loopback if that peer is.
pub(super) fn local_address_for(peer: SocketAddr) -> SocketAddr {
    match (peer.is_ipv4(), peer.ip().is_loopback()) {
        (true, true) => (Ipv4Addr::LOCALHOST, 0).into(),
        (true, false) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        (false, true) => (Ipv6Addr::LOCALHOST, 0).into(),
        (false, false) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    }
}

impl PeerOptions {
    pub(in crate::cli) fn with_bots(&self, bots: u8) -> Self {
        Self { bots, ..self.clone() }
    }

    /// `usual` is who plays here if no player is named.
    pub(super) fn settings(&self, usual: Option<u64>) -> Settings {
        let players = if self.players.is_empty() { usual.as_slice() } else { &self.players };
        // Bots are numbered beyond the identities that people are given or are likely to pick.
        let bots = (1_000_000 + random() % 999_000_000..).take(self.bots.into());
        let mut settings = Settings::playing(players.iter().copied().chain(bots).map(PlayerId));
        settings.is_open = self.open;
        settings.max_players = self.max_players.unwrap_or(settings.max_players);
        settings.input_delay = self.delay.0.unwrap_or(settings.input_delay);
        settings.timeout = self.timeout;
        settings.max_prediction = if self.lockstep { 0 } else { settings.max_prediction };
        settings
    }
}
