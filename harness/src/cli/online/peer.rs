//! One peer of a match, or a player alone, with the files that it writes.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tickwire_levels::internal::FileKind;
use tickwire_sim::{Content, PlayerId, World};

use super::internet::RelayWatch;
use super::news::{self, names};
use super::options::{PeerOptions, random};
use super::transport::{Address, Opened, PeerTransport, open_to_host, open_to_join};
use crate::cli::output::{OutFolder, Output, Overwrite, Replaces};
use crate::cli::{Failure, Game, Status};
use crate::net::{Driver, DriverError, JoinRefusal, Notice, Settings, Stage};

pub(in crate::cli) struct Peer {
    pub(in crate::cli) driver: Driver<PeerTransport>,
    pub(in crate::cli) players: Vec<PlayerId>,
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
    /// The replay that is being written, the name that was asked for, and the files that are whole.
    replay: Option<Output>,
    replay_name: PathBuf,
    pub(super) replays: Vec<PathBuf>,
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

impl Peer {
    fn new(
        driver: Driver<PeerTransport>,
        settings: Settings,
        address: Option<Address>,
        greeting: String,
        out: &Path,
    ) -> Self {
        let Settings { players, .. } = settings;
        Self {
            driver,
            players,
            address,
            relay: None,
            greeting,
            reports: Vec::new(),
            out: out.into(),
            overwrite: Overwrite::default(),
            replay: None,
            replay_name: PathBuf::new(),
            replays: Vec::new(),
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
        Self::new(driver, settings, Some(address), greeting, &options.out).in_match(relay, options)
    }

    pub(in crate::cli) fn join(
        game: &Game,
        Joining { address, level, plays }: Joining<'_>,
        options: &PeerOptions,
    ) -> Result<Self, Failure> {
        if options.open || options.max_players.is_some() {
            return Err(Failure::new("--open and --max-players are for the host"));
        }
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
        Self::new(driver, settings, Some(address), greeting, &options.out).in_match(relay, options)
    }

    fn in_match(mut self, relay: Option<RelayWatch>, options: &PeerOptions) -> Result<Self, Failure> {
        self.relay = relay;
        self.driver.set_input_delay(options.delay.0).map_err(Failure::new)?;
        Ok(self)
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
        self.replay_name = path.into();
        self.begin_replay(overwrite.only(FileKind::Replay))
    }

    fn begin_replay(&mut self, replaces: Replaces) -> Result<(), Failure> {
        let (output, file) = Output::create(&self.replay_name, replaces)?;
        self.driver.record(file).map_err(|cause| output.failure(&cause))?;
        self.replay = Some(output);
        Ok(())
    }

    /// The driver's notices, with a line for each that a user should hear of. Desync reports are written here.
    pub(in crate::cli) fn advance(&mut self) -> Result<(Vec<Notice>, Vec<String>), Failure> {
        let notices = self.driver.advance().map_err(|cause| self.explain(cause))?;
        self.is_admitted |= !matches!(self.driver.stage(), Stage::Joining | Stage::Left);
        let mut lines: Vec<_> = notices.iter().filter_map(|notice| self.describe(notice)).collect();
        lines.extend(self.relay.as_mut().and_then(RelayWatch::news));
        Ok((notices, lines))
    }

    fn explain(&self, cause: DriverError) -> Failure {
        let is_left_out = matches!(cause, DriverError::Kicked | DriverError::KeepsDesyncing(_))
            || self.is_admitted && matches!(cause, DriverError::Refused(_) | DriverError::Blocked);
        let mut failure = match cause {
            DriverError::Refused(JoinRefusal::Key) if self.relay.is_some() => {
                Failure::new(format_args!("{cause} than the join code's; ask the host for its code"))
            }
            DriverError::Refused(JoinRefusal::Key) => Failure::new(format_args!("{cause}; give the host's with --key")),
            DriverError::NoAnswer(_) | DriverError::Unreachable(_) if self.is_admitted => {
                Failure::new(format_args!("the match is lost: {cause}"))
            }
            DriverError::NoAnswer(_) if self.relay.is_none() => {
                Failure::new(format_args!("{cause}; is it running at that address?"))
            }
            cause => Failure::new(cause),
        };
        if is_left_out || self.driver.is_apart() {
            failure.status = Status::Failed;
        }
        failure
    }

    fn describe(&mut self, notice: &Notice) -> Option<String> {
        match notice {
            Notice::Report(report) => Some(match self.folder().write_report(report) {
                Ok(path) => {
                    let line = format!("tick {}: wrote {}; `diff` explains it", report.tick, path.display());
                    self.reports.push(path);
                    line
                }
                Err(failure) => format!("warning: {}", failure.message()),
            }),
            Notice::RecordingStopped(cause) => Some(self.recording_stopped(cause)),
            _ => news::line(notice),
        }
    }

    fn recording_stopped(&mut self, cause: &io::Error) -> String {
        // A device or a pipe has no name beside it for another replay.
        let is_file = self.replay_name.metadata().map_or(true, |found| found.is_file());
        if cause.kind() != ErrorKind::Interrupted || !is_file {
            let output = self.replay.as_ref().filter(|_| cause.raw_os_error().is_some());
            self.write_error = output.map(|output| output.failure(cause));
            return format!("warning: the recording has stopped: {cause}");
        }
        // What it recorded before it was let in is not kept, so then the name is still to be had.
        let replaces =
            if self.is_admitted { Replaces::NothingButRenames } else { self.overwrite.only(FileKind::Replay) };
        match self.keep_replay().and_then(|()| self.begin_replay(replaces)) {
            Ok(()) => format!("the recording goes on in a next file, since {cause}"),
            Err(failure) => {
                format!("warning: the recording has stopped: {}", self.write_error.insert(failure).message())
            }
        }
    }

    /// Leaves the match, and keeps the replay if it got to take part.
    pub(in crate::cli) fn finish(&mut self) -> Result<(), Failure> {
        self.driver.leave();
        self.keep_replay()
    }

    fn keep_replay(&mut self) -> Result<(), Failure> {
        let Some(output) = self.replay.take().filter(|_| self.is_admitted) else {
            return self.write_error.take().map_or(Ok(()), Err);
        };
        let ended = self.driver.finish_recording().map_err(|cause| output.failure(&cause));
        let kept = output.keep_what_is_whole().map(|path| self.replays.push(path));
        let failures = [self.write_error.take().or(ended.err()), kept.err()];
        failures.into_iter().flatten().reduce(Failure::followed_by).map_or(Ok(()), Err)
    }
}

/// The replay of a match that ended in a panic is the way to find its cause.
impl Drop for Peer {
    fn drop(&mut self) {
        let _ = self.keep_replay();
    }
}
