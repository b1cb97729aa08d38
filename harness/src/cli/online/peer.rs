//! One peer of a match over UDP or alone, with the files that it writes.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tickwire_levels::internal::FileKind;
use tickwire_sim::{Content, PlayerId, World};
use tickwire_tools::internal::{AnyDriver, AnyTransport};

use super::options::{DEFAULT_ADDRESS, PeerOptions, local_address_for, random, resolve};
use crate::cli::output::{OutFolder, Output, Overwrite};
use crate::cli::{Failure, Game, shell};
use crate::net::{Departure, DriverError, JoinRefusal, Notice, Settings, Stage, Udp};

pub(in crate::cli) struct Peer {
    pub(in crate::cli) driver: AnyDriver,
    pub(in crate::cli) players: Vec<PlayerId>,
    pub(in crate::cli) input_delay: usize,
    /// Where it listens, unless it is alone.
    pub(in crate::cli) address: Option<SocketAddr>,
    /// What to tell the user once, such as how others can join.
    pub(in crate::cli) greeting: String,
    /// The desync reports that it has written.
    pub(in crate::cli) reports: Vec<PathBuf>,
    out: PathBuf,
    overwrite: Overwrite,
    replay: Option<Output>,
    /// Why the replay could not be written to its end.
    write_error: Option<Failure>,
    /// Whether the match has taken it in, as a player or a spectator.
    pub(in crate::cli) is_admitted: bool,
}

/// A match to begin.
pub(in crate::cli) struct Hosting {
    pub(in crate::cli) level: Arc<Content>,
    pub(in crate::cli) seed: u64,
    /// Whether the host has a player of its own.
    pub(in crate::cli) plays: bool,
    /// How many players the first tick waits for.
    pub(in crate::cli) wait_for: u8,
}

/// A match to join.
pub(in crate::cli) struct Joining<'a> {
    pub(in crate::cli) address: &'a str,
    /// The level that it must be on, if any.
    pub(in crate::cli) level: Option<Arc<Content>>,
    /// Whether to play, and not only watch.
    pub(in crate::cli) plays: bool,
}

fn bind(address: SocketAddr) -> Result<(AnyTransport, SocketAddr), Failure> {
    let bound =
        Udp::bind(address).and_then(|socket| socket.address().map(|address| (AnyTransport::Udp(socket), address)));
    bound.map_err(|cause| Failure::new(format_args!("cannot listen on {address}: {cause}; name another with --listen")))
}

fn names(players: &[PlayerId]) -> String {
    let names: Vec<String> = players.iter().map(|player| format!("player {}", player.0)).collect();
    if names.is_empty() { "the server".into() } else { names.join(" and ") }
}

impl Peer {
    fn new(driver: AnyDriver, settings: Settings, address: Option<SocketAddr>, greeting: String, out: &Path) -> Self {
        let Settings { players, input_delay, .. } = settings;
        Self {
            driver,
            players,
            input_delay,
            address,
            greeting,
            reports: Vec::new(),
            out: out.into(),
            overwrite: Overwrite::default(),
            replay: None,
            write_error: None,
            is_admitted: false,
        }
    }

    /// Plays all of a world's players, with nobody to wait for.
    pub(in crate::cli) fn alone(world: World, out: &Path) -> Result<Self, Failure> {
        let mut settings = Settings::playing(world.seats().map(|(_, player)| player));
        settings.input_delay = 0;
        let driver = AnyDriver::host(world, AnyTransport::Alone(Instant::now()), &settings).map_err(Failure::new)?;
        Ok(Self::new(driver, settings, None, "Press ? for the keys.".into(), out))
    }

    pub(in crate::cli) fn host(
        game: &Game,
        Hosting { level, seed, plays, wait_for }: Hosting,
        options: &PeerOptions,
    ) -> Result<Self, Failure> {
        let (socket, address) = bind(options.listen.as_deref().map_or(Ok(DEFAULT_ADDRESS), resolve)?)?;
        let generated_key = (options.key.is_none() && !address.ip().is_loopback())
            .then(|| format!("{:016x}{:016x}", random(), random()));
        let mut options = options.clone();
        options.key = options.key.or(generated_key.clone());
        let mut settings = options.settings(plays.then_some(0));
        settings.wait_for = wait_for;
        let world = World::new(level, seed, settings.players.iter().copied());
        let driver = AnyDriver::host(world, socket, &settings).map_err(Failure::new)?;
        let place = if address.ip().is_unspecified() {
            format!("THIS-MACHINE:{}", address.port())
        } else {
            shell::word(address.to_string())
        };
        let key = options.key.as_ref().map(|_| format!(" --key {}", generated_key.as_deref().unwrap_or("KEY")));
        let greeting = format!(
            "Listening on {address}. Others join with: {} join {place}{}",
            game.invocation(),
            key.unwrap_or_default()
        );
        Ok(Self::new(driver, settings, Some(address), greeting, &options.out))
    }

    pub(in crate::cli) fn join(
        game: &Game,
        Joining { address, level, plays }: Joining<'_>,
        options: &PeerOptions,
    ) -> Result<Self, Failure> {
        let host = resolve(address)?;
        let (socket, address) = bind(options.listen.as_deref().map_or(Ok(local_address_for(host)), resolve)?)?;
        let mut settings = options.settings(plays.then(|| 1000 + random() % 999_000));
        settings.level = level;
        let driver = AnyDriver::join(&game.rules, socket, host, &settings).map_err(Failure::new)?;
        let greeting = match &settings.players[..settings.players.len() - usize::from(options.bots)] {
            [] => format!("Joining {host} to watch."),
            [new] if options.players.is_empty() => {
                format!("Joining {host} as player {0}. Come back with --player {0}.", new.0)
            }
            players => format!("Joining {host} as {}.", names(players)),
        };
        Ok(Self::new(driver, settings, Some(address), greeting, &options.out))
    }

    fn folder(&self) -> OutFolder<'_> {
        OutFolder { path: &self.out, overwrite: self.overwrite }
    }

    /// Begins the replay, and makes sure that a match's desync reports would have somewhere to go.
    pub(super) fn open_outputs(&mut self, replay: Option<&Path>, overwrite: Overwrite) -> Result<(), Failure> {
        self.overwrite = overwrite;
        if self.address.is_some() {
            self.folder().probe()?;
        }
        let Some(path) = replay else { return Ok(()) };
        let (output, file) = Output::create(path, overwrite.only(FileKind::Replay))?;
        self.driver.record(file).map_err(|cause| output.failure(&cause))?;
        self.replay = Some(output);
        Ok(())
    }

    /// The driver's notices, with a line for each that a user should hear of. Desync reports are written here.
    pub(in crate::cli) fn advance(&mut self) -> Result<(Vec<Notice>, Vec<String>), Failure> {
        let notices = self.driver.advance().map_err(|cause| match cause {
            DriverError::Refused(JoinRefusal::Key) => Failure::new(format_args!("{cause}; give the host's with --key")),
            DriverError::NoAnswer(_) if self.is_admitted => Failure::new(format_args!("the match is lost: {cause}")),
            DriverError::NoAnswer(_) => Failure::new(format_args!("{cause}; is it running at that address?")),
            cause => Failure::new(cause),
        })?;
        self.is_admitted |= !matches!(self.driver.stage(), Stage::Joining | Stage::Left);
        let lines = notices.iter().filter_map(|notice| self.describe(notice)).collect();
        Ok((notices, lines))
    }

    fn describe(&mut self, notice: &Notice) -> Option<String> {
        Some(match notice {
            Notice::Arrived { tick, .. } => format!("tick {tick}: took the match's state"),
            Notice::PeerJoined { players, tick, .. } => format!("tick {tick}: {} joined", names(players)),
            Notice::PeerLeft { players, tick, why, .. } => {
                let how = match why {
                    Departure::Quit => "left",
                    Departure::Desynced => "went out of sync and was left behind",
                    _ => "was lost",
                };
                format!("tick {tick}: {} {how}", names(players))
            }
            Notice::LevelChanged { tick, .. } => format!("tick {tick}: the level changed"),
            Notice::Desync(desync) => {
                format!(
                    "tick {}: DESYNC; {} departs",
                    desync.tick,
                    if desync.is_local { "this peer" } else { "another peer" }
                )
            }
            Notice::Report(report) => match self.folder().write_report(report) {
                Ok(path) => {
                    let line = format!("tick {}: wrote {}; `diff` explains it", report.tick, path.display());
                    self.reports.push(path);
                    line
                }
                Err(failure) => format!("warning: {}", failure.message()),
            },
            Notice::AuditFailed(table) => format!("warning: a record of the table `{table}` changed outside a tick"),
            Notice::RecordingStopped(cause) => {
                let output = self.replay.as_ref().filter(|_| cause.raw_os_error().is_some());
                self.write_error = output.map(|output| output.failure(cause));
                format!("warning: the recording has stopped: {cause}")
            }
            _ => return None,
        })
    }

    /// Leaves the match, and keeps the replay if it got to take part.
    pub(in crate::cli) fn finish(&mut self) -> Result<(), Failure> {
        self.driver.leave();
        self.keep_replay()
    }

    fn keep_replay(&mut self) -> Result<(), Failure> {
        let Some(output) = self.replay.take().filter(|_| self.is_admitted) else { return Ok(()) };
        let ended = self.driver.finish_recording().map_err(|cause| output.failure(&cause));
        let failures = [self.write_error.take().or(ended.err()), output.keep_what_is_whole().err()];
        failures.into_iter().flatten().reduce(Failure::followed_by).map_or(Ok(()), Err)
    }
}

/// The replay of a match that ended in a panic is the way to find its cause.
impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.keep_replay();
    }
}
