//! One peer of a match, or a player alone, with the files that it writes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tickwire_levels::internal::FileKind;
use tickwire_sim::{Content, PlayerId, World};

use super::internet::RelayWatch;
use super::options::{PeerOptions, random};
use super::transport::{Address, Opened, PeerTransport, open_to_host, open_to_join};
use crate::cli::output::{OutFolder, Output, Overwrite};
use crate::cli::{Failure, Game};
use crate::net::{Departure, Driver, DriverError, JoinRefusal, Notice, Settings, Stage};

pub(in crate::cli) struct Peer {
    pub(in crate::cli) driver: Driver<PeerTransport>,
    pub(in crate::cli) players: Vec<PlayerId>,
    pub(in crate::cli) input_delay: usize,
    /// Where it listens, unless it is alone.
    pub(in crate::cli) address: Option<Address>,
    /// The relay, for a match across the internet.
    relay: Option<RelayWatch>,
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
    /// The text of the relay to host through, if any.
    pub(in crate::cli) relay: Option<String>,
}

/// A match to join.
pub(in crate::cli) struct Joining<'a> {
    /// An address or a join code.
    pub(in crate::cli) address: &'a str,
    /// The level that it must be on, if any.
    pub(in crate::cli) level: Option<Arc<Content>>,
    /// Whether to play, and not only watch.
    pub(in crate::cli) plays: bool,
}

fn names(players: &[PlayerId]) -> String {
    let names: Vec<String> = players.iter().map(|player| format!("player {}", player.0)).collect();
    if names.is_empty() { "the server".into() } else { names.join(" and ") }
}

impl Peer {
    fn new(
        driver: Driver<PeerTransport>,
        settings: Settings,
        address: Option<Address>,
        greeting: String,
        out: &Path,
    ) -> Self {
        let Settings { players, input_delay, .. } = settings;
        Self {
            driver,
            players,
            input_delay,
            address,
            relay: None,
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
        let driver = Driver::host(world, PeerTransport::Alone(Instant::now()), &settings).map_err(Failure::new)?;
        Ok(Self::new(driver, settings, None, "Press ? for the keys.".into(), out))
    }

    pub(in crate::cli) fn host(
        game: &Game,
        Hosting { level, seed, plays, wait_for, relay }: Hosting,
        options: &PeerOptions,
    ) -> Result<Self, Failure> {
        let (Opened { transport, address, key, relay }, greeting) = open_to_host(game, relay.as_deref(), options)?;
        let mut settings = options.settings(plays.then_some(0));
        settings.key = key;
        settings.wait_for = wait_for;
        let world = World::new(level, seed, settings.players.iter().copied());
        let driver = Driver::host(world, transport, &settings).map_err(Failure::new)?;
        Ok(Self::new(driver, settings, Some(address), greeting, &options.out).through(relay))
    }

    pub(in crate::cli) fn join(
        game: &Game,
        Joining { address, level, plays }: Joining<'_>,
        options: &PeerOptions,
    ) -> Result<Self, Failure> {
        let (Opened { transport, address, key, relay }, host) = open_to_join(address, options)?;
        let mut settings = options.settings(plays.then(|| 1000 + random() % 999_000));
        settings.key = key;
        settings.level = level;
        let driver = Driver::join(&game.rules, transport, host, &settings).map_err(Failure::new)?;
        let greeting = match &settings.players[..settings.players.len() - usize::from(options.bots)] {
            [] => format!("Joining {host} to watch."),
            [new] if options.players.is_empty() => {
                format!("Joining {host} as player {0}. Come back with --player {0}.", new.0)
            }
            players => format!("Joining {host} as {}.", names(players)),
        };
        Ok(Self::new(driver, settings, Some(address), greeting, &options.out).through(relay))
    }

    fn through(mut self, relay: Option<RelayWatch>) -> Self {
        self.relay = relay;
        self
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
            DriverError::Refused(JoinRefusal::Key) if self.relay.is_some() => {
                Failure::new(format_args!("{cause} than the join code's; ask the host for its code"))
            }
            DriverError::Refused(JoinRefusal::Key) => Failure::new(format_args!("{cause}; give the host's with --key")),
            DriverError::NoAnswer(_) if self.is_admitted => Failure::new(format_args!("the match is lost: {cause}")),
            DriverError::NoAnswer(_) if self.relay.is_none() => {
                Failure::new(format_args!("{cause}; is it running at that address?"))
            }
            cause => Failure::new(cause),
        })?;
        self.is_admitted |= !matches!(self.driver.stage(), Stage::Joining | Stage::Left);
        let mut lines: Vec<_> = notices.iter().filter_map(|notice| self.describe(notice)).collect();
        lines.extend(self.relay.as_mut().and_then(RelayWatch::news));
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
