//! Starting a session, and moving it on. Playing alone is a match of one peer, so there is one way for both.

use std::time::Duration;

use tickwire_net::{self as net, Driver, MatchKey, Settings};
use tickwire_sim::{self as sim, Rules, World};

use crate::error::narrow;
use crate::link::Link;
use crate::presenter::Presenter;
use crate::replays::{Replay, Tape};
use crate::{ErrorKind, EventStatus, Frame, Level, Notice, NoticeKind, PlayerId, Result, Stage, Stepper, Tick};

/// The longest that one frame can be said to take.
const LONGEST_FRAME: Duration = Duration::from_secs(86_400);

/// How to start a session. What is zero or left out takes its default.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The players on this peer. With none, a host is a server, a joiner is a spectator, and one who plays alone is player 0.
    pub players: Vec<PlayerId>,
    /// For a new game: the seed, which decides every roll.
    pub seed: u64,
    /// Where to listen with a UDP socket, such as `0.0.0.0:7777`. With none, the game carries the datagrams.
    pub udp: String,
    /// The match's secret, which every peer must have. Use random text from your lobby.
    pub key: String,
    /// For a host: strangers are welcome. Without this or a key it does not listen beyond loopback.
    pub is_open: bool,
    /// For a host: how many players the first tick waits for.
    pub wait_for: u32,
    /// It never predicts, and waits for every peer's input.
    pub is_lockstep: bool,
    /// How long a silent peer keeps its seats, and a joiner waits for an answer. With 0 it is 5.
    pub timeout_seconds: f64,
}

#[derive(Debug)]
pub(crate) enum Source {
    Match(Box<Driver<Link>>),
    Replay(Box<Replay>),
    Stepped(Box<Stepper>),
}

impl Source {
    fn has_no_driver(&self) -> crate::Error {
        let what = if let Self::Replay(_) = self { "is a replay" } else { "is stepped by the game's own rollback" };
        ErrorKind::NotNow.because(format_args!("this session {what}"))
    }

    pub(crate) fn world(&self) -> Option<&World> {
        match self {
            Self::Match(driver) => driver.world(),
            Self::Replay(replay) => Some(replay.world()),
            Self::Stepped(stepper) => Some(stepper.world()),
        }
    }
}

/// A game that is played alone, one peer of a match, or a replay. To leave a match at once, call `leave`, and send the next frames' datagrams.
#[derive(Debug)]
pub struct Session {
    pub(crate) source: Source,
    pub(crate) presenter: Presenter,
    pub(crate) players: Vec<PlayerId>,
    pub(crate) tape: Option<Tape>,
    /// The last tick on which the level may have changed.
    pub(crate) level_changed: Option<Tick>,
    /// What the next frame will tell of.
    pub(crate) notices: Vec<Notice>,
    /// The events of the world that it began with, which no tick of its own has announced.
    first_events: Vec<sim::Event>,
}

fn duration(what: &str, seconds: f64) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(seconds).ok().filter(|&it| it <= LONGEST_FRAME);
    duration.ok_or_else(|| ErrorKind::BadArgument.because(format_args!("{what} cannot be {seconds:?} seconds")))
}

impl Options {
    fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::playing(self.players.iter().copied().map(sim::PlayerId));
        settings.key = MatchKey::new(&self.key);
        settings.is_open = self.is_open;
        settings.wait_for = narrow("the players to wait for", self.wait_for)?;
        if self.is_lockstep {
            settings.max_prediction = 0;
        }
        if self.timeout_seconds != 0.0 {
            settings.timeout = duration("the timeout", self.timeout_seconds)?;
        }
        Ok(settings)
    }
}

impl Session {
    /// Plays a level on this peer alone, with no input delay.
    pub fn alone(level: &Level, options: &Options) -> Result<Self> {
        let players = if options.players.is_empty() { vec![0] } else { options.players.clone() };
        let mut session = Self::host(level, &Options { players, seed: options.seed, ..Options::default() })?;
        session.set_input_delay(0)?;
        Ok(session)
    }

    /// Begins a match that others can join, before its first tick or after.
    pub fn host(level: &Level, options: &Options) -> Result<Self> {
        let settings = options.settings()?;
        let host = |world| Ok(Source::Match(Driver::host(world, Link::open(&options.udp)?, &settings)?.into()));
        Self::begin_on(level, options, &settings.players, host)
    }

    /// Makes a new world or loads a saved one, with some players in its seats.
    pub(crate) fn begin_on(
        level: &Level,
        options: &Options,
        seated: &[sim::PlayerId],
        source: impl FnOnce(World) -> Result<Source>,
    ) -> Result<Self> {
        let (content, players) = (level.content.clone(), seated.iter().copied());
        let mut notices = Vec::new();
        let world = if let Some(save) = &level.saved_game {
            let arrival = World::load(content, save, players).map_err(|cause| ErrorKind::BadFile.because(cause))?;
            notices.extend(arrival.saved_in.map(|text| Notice { text, ..Notice::new(NoticeKind::SavedElsewhere, 0) }));
            notices.extend(arrival.left_behind.iter().map(|record| Notice::left_behind(0, record)));
            arrival.world
        } else {
            World::new(content, options.seed, players)
        };
        let first_events = world.events().to_vec();
        let mut session = Self::new(source(world)?, &options.players);
        session.notices.append(&mut notices);
        session.first_events = first_events;
        Ok(session)
    }

    /// Joins the match of the peer at an address, which sends the level. A refusal comes later, from `advance`.
    ///
    /// With a UDP socket the address is an IP address and a port. Otherwise it is any text that the game knows the peer by.
    pub fn join(rules: &Rules, address: &str, options: &Options) -> Result<Self> {
        let settings = options.settings()?;
        let link = Link::open(&options.udp)?;
        let address = link.address(address)?;
        Ok(Self::new(Source::Match(Driver::join(rules, link, address, &settings)?.into()), &options.players))
    }

    pub(crate) fn new(source: Source, players: &[PlayerId]) -> Self {
        let mut presenter = Presenter::default();
        let mut notices = Vec::new();
        if let Some(world) = source.world() {
            presenter.set_level(world.content());
            notices.push(Notice::new(NoticeKind::NewWorld, world.tick()));
        }
        Self {
            source,
            presenter,
            players: players.into(),
            tape: None,
            level_changed: None,
            notices,
            first_events: Vec::new(),
        }
    }

    /// Takes a datagram that has come from a peer. The next `advance` acts on it.
    pub fn receive(&mut self, address: &str, bytes: &[u8]) -> Result<()> {
        self.driver_mut()?.transport_mut().deliver(address, bytes)
    }

    /// Runs the ticks that are due, and says what is different. Call it once a frame, with the real time since the last call.
    ///
    /// Except in a replay, it catches up at most a quarter of a second. The frame is valid until the next call. After an error the peer has left its match, until it rejoins.
    pub fn advance(&mut self, seconds: f64) -> Result<&Frame> {
        let elapsed = duration("a frame", seconds)?;
        self.presenter.begin_frame();
        for (identity, event) in sim::EventId::of(&self.first_events).into_iter().zip(self.first_events.drain(..)) {
            self.presenter.add_event(identity, &event, EventStatus::Confirmed);
        }
        let share = match &mut self.source {
            Source::Replay(replay) => replay.advance(elapsed, &mut self.presenter, &mut self.notices)?,
            Source::Stepped(stepper) => {
                let (share, notices) = stepper.finish_frame(elapsed);
                self.presenter.frame.stage = Stage::Playing;
                self.hear(notices)?;
                share
            }
            Source::Match(driver) => {
                driver.transport_mut().now += elapsed;
                let notices = driver.advance()?;
                self.presenter.frame.stage = stage_of(driver.stage());
                std::mem::swap(&mut self.presenter.frame.datagrams, &mut driver.transport_mut().outbox);
                let share = driver.tick_share();
                self.hear(notices)?;
                share
            }
        };
        if let Some(world) = self.source.world() {
            self.presenter.show(world, share, seconds, &self.players);
        }
        self.presenter.frame.notices.append(&mut self.notices);
        Ok(&self.presenter.frame)
    }

    fn hear(&mut self, notices: Vec<net::Notice>) -> Result<()> {
        use net::Notice as Net;
        for notice in notices {
            match notice {
                Net::Predicted { id, event, .. } => self.presenter.add_event(id, &event, EventStatus::Predicted),
                Net::Confirmed { id, event, .. } => self.presenter.add_event(id, &event, EventStatus::Confirmed),
                Net::Cancelled { id, event, .. } => self.presenter.add_event(id, &event, EventStatus::Cancelled),
                Net::Arrived { tick, level, .. } => {
                    self.level_changed = Some(tick).filter(|&tick| tick > 0);
                    self.presenter.set_level(&level);
                    self.notices.push(Notice::new(NoticeKind::NewWorld, tick));
                }
                Net::LevelChanged { tick, level, left_behind, .. } => {
                    self.presenter.begin_level(&level);
                    self.level_changed = Some(tick);
                    self.notices.push(Notice::new(NoticeKind::NewWorld, tick));
                    self.notices.extend(left_behind.iter().map(|record| Notice::left_behind(tick, record)));
                }
                Net::RecordingStopped(_) => self.change_tape()?,
                other => self.notices.extend(Notice::of(other)),
            }
        }
        Ok(())
    }

    pub(crate) fn driver(&self) -> Result<&Driver<Link>> {
        match &self.source {
            Source::Match(driver) => Ok(driver),
            other => Err(other.has_no_driver()),
        }
    }

    pub(crate) fn driver_mut(&mut self) -> Result<&mut Driver<Link>> {
        match &mut self.source {
            Source::Match(driver) => Ok(driver),
            other => Err(other.has_no_driver()),
        }
    }

    pub(crate) fn view(&self) -> Result<&World> {
        self.source.world().ok_or_else(no_world)
    }
}

pub(crate) fn no_world() -> crate::Error {
    ErrorKind::NotNow.because("this peer has no world until it has joined")
}

fn stage_of(stage: net::Stage) -> Stage {
    match stage {
        net::Stage::Joining => Stage::Joining,
        net::Stage::Gathering => Stage::Gathering,
        net::Stage::Playing => Stage::Playing,
        net::Stage::Paused => Stage::Paused,
        net::Stage::Watching => Stage::Watching,
        net::Stage::Finished => Stage::Finished,
        net::Stage::Left => Stage::Left,
        _ => Stage::Regrouping,
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Source::Match(driver) = &mut self.source {
            driver.leave();
        }
    }
}
