//! The driver: each call receives, settles who is in the match, runs the ticks that are due, and sends.
//!
//! A peer is a member, which plays and votes, or a follower, which is fed agreed ticks by one member. A spectator stays
//! a follower, and a joiner is one until it has caught up.

mod disputes;
mod feeding;
mod following;
mod levels;
#[cfg(test)]
mod malformed;
mod playing;
mod polling;
mod queries;
mod regrouping;
mod sponsoring;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use tickwire_replay::Recorder;
use tickwire_sim::{Content, Input, PlayerId, Rules, Tag, Tick, World};

use self::disputes::Dispute;
use self::following::Follower;
pub use self::queries::Stage;
use super::epoch::Epoch;
use super::pace::Pace;
use super::replica::{Outlet, Replica, Sink};
use super::roster::Roster;
use super::timeline::PlantedFault;
use super::wire::{PeerId, Post};
use super::{Desync, DriverError, InputQueue, Settings, Transport};

/// The journal of every tick whose hash is not yet agreed is kept. At this many, the driver stalls.
pub const UNAGREED_TICKS: Tick = 600;

enum Role {
    Member(Box<Epoch>),
    Follower(Box<Follower>),
    /// It has left, or could not go on.
    Out(Option<DriverError>),
}

/// What the game has asked of the match. Each is voted for until it holds.
#[derive(Default)]
struct Wishes {
    /// A level, and the tick that it must not come before.
    level: Option<(Arc<Content>, Tick)>,
    last_tick: Option<Tick>,
    begin: bool,
}

/// One peer of a match.
pub struct Driver<T: Transport> {
    post: Post<T>,
    rules: Rules,
    settings: Settings,
    role: Role,
    /// A member always has one.
    replica: Option<Replica>,
    /// In the order of the settings' players.
    queues: Vec<InputQueue>,
    triggers: VecDeque<Tag>,
    wishes: Wishes,
    /// Levels that other peers have sent, newest first.
    levels: VecDeque<Arc<Content>>,
    /// Where members and applicants are said to be.
    book: BTreeMap<PeerId, T::Address>,
    /// Where to knock to get into the match, most promising first.
    doors: Vec<T::Address>,
    pace: Pace,
    pulsed: Option<Duration>,
    outlet: Outlet,
    /// A sink that waits for a world to start from.
    sink: Option<Sink>,
    fault: Option<PlantedFault>,
    dispute: Option<Dispute>,
    desync: Option<Desync>,
}

impl<T: Transport> fmt::Debug for Driver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver").field("stage", &self.stage()).field("world", &self.world()).finish_non_exhaustive()
    }
}

impl<T: Transport> Driver<T> {
    fn new(rules: Rules, transport: T, settings: &Settings) -> Result<Self, DriverError> {
        settings.check()?;
        Ok(Self {
            post: Post::new(transport, settings.key.clone()),
            rules,
            settings: settings.clone(),
            role: Role::Out(None),
            replica: None,
            queues: vec![InputQueue::default(); settings.players.len()],
            triggers: VecDeque::new(),
            wishes: Wishes::default(),
            levels: VecDeque::new(),
            book: BTreeMap::new(),
            doors: Vec::new(),
            pace: Pace::default(),
            pulsed: None,
            outlet: Outlet::default(),
            sink: None,
            fault: None,
            dispute: None,
            desync: None,
        })
    }

    /// Begins a match from `world`.
    ///
    /// Players whom the world already seats keep their seats, and the first tick waits for those of them who are not at
    /// this peer. Any others take the lowest free seats as they come.
    pub fn host(world: World, transport: T, settings: &Settings) -> Result<Self, DriverError> {
        let mut driver = Self::new(world.rules().clone(), transport, settings)?;
        let roster = Roster::first(&world, driver.post.me, &settings.players, settings.wait_for)
            .ok_or(DriverError::Setup("the world has too few free seats for this peer's players"))?;
        let epoch = Epoch::new(&roster, driver.post.me, &world, settings.max_prediction, VecDeque::new())?;
        (driver.role, driver.replica) = (Role::Member(Box::new(epoch)), Some(Replica::new(world, roster, None)));
        Ok(driver)
    }

    /// Joins the match that the peer at `address` plays in, before or after it has begun. A refusal comes later, as an
    /// error from [`advance`](Self::advance).
    pub fn join(rules: &Rules, transport: T, address: T::Address, settings: &Settings) -> Result<Self, DriverError> {
        let mut driver = Self::new(rules.clone(), transport, settings)?;
        driver.doors.push(address);
        driver.role = Role::Follower(Box::new(Follower::new(Duration::ZERO, true)));
        Ok(driver)
    }

    /// Sets a local player's held controls, and queues the input's command if it has one.
    ///
    /// Queued commands go out one a tick, in order, and each runs exactly once however the match stalls or regroups.
    pub fn input(&mut self, player: PlayerId, input: Input) -> Result<(), DriverError> {
        let at = self.settings.players.iter().position(|&own| own == player).ok_or(DriverError::NotLocal(player))?;
        self.queues[at].push(input);
        Ok(())
    }

    /// Raises a level's named trigger, once, on the same tick everywhere.
    pub fn trigger(&mut self, name: &str) -> Result<(), DriverError> {
        self.must_play().map(|()| self.triggers.push_back(Tag::new(name)))
    }

    /// Moves the match to another level, at the first tick from `tick` on that the peers can agree. Peers that lack the
    /// level are sent it, and the match stands still meanwhile. It must be compiled with the match's rules.
    ///
    /// Nothing happens if the level has already changed on or after `tick`. So every peer may call this on seeing the
    /// same confirmed event, with that event's tick, and the level changes once.
    pub fn change_level(&mut self, level: Arc<Content>, tick: Tick) -> Result<(), DriverError> {
        self.must_play()?;
        // The vote may already name a level that this replaces.
        if let Some((replaced, _)) = self.wishes.level.replace((level, tick)) {
            self.keep_level(replaced);
        }
        Ok(())
    }

    /// Ends the match for all peers at a tick, or as soon after it as they can agree. A spectator cannot.
    pub fn stop_at(&mut self, tick: Tick) {
        self.wishes.last_tick = Some(self.wishes.last_tick.map_or(tick, |old| old.min(tick)));
    }

    /// Begins the match without the players that it is waiting for.
    pub fn begin(&mut self) {
        self.wishes.begin = true;
    }

    fn must_play(&self) -> Result<(), DriverError> {
        let is_playing = match self.role {
            Role::Member(_) => true,
            Role::Follower(_) => !self.settings.players.is_empty(),
            Role::Out(_) => false,
        };
        if is_playing { Ok(()) } else { Err(DriverError::NotPlaying) }
    }

    /// Leaves at once, so that the others need not wait for the timeout. Commands that have not run never will.
    pub fn leave(&mut self) {
        self.note_doors();
        self.post.bid_farewell();
        (self.role, self.dispute) = (Role::Out(None), None);
        if let Some(Replica { timeline, .. }) = &mut self.replica {
            timeline.cancel_predictions(&mut self.outlet.notices);
            timeline.rewind_to(timeline.confirmed).expect("the journal reaches the agreed tick");
        }
    }

    /// Leaves, and joins again through whichever of the peers that it has known answers first. This is the way back
    /// after the others have gone on without this peer.
    pub fn rejoin(&mut self) {
        let is_sound = !self.desync.as_ref().is_some_and(|desync| desync.is_local);
        self.leave();
        self.post.renew();
        self.role = Role::Follower(Box::new(Follower::new(self.post.now, is_sound)));
    }

    /// Records confirmed ticks from now on, or from when this peer has a world.
    pub fn record(&mut self, sink: impl Write + Send + Sync + 'static) -> io::Result<()> {
        self.sink = Some(Box::new(sink));
        self.start_recording()
    }

    fn start_recording(&mut self) -> io::Result<()> {
        let Some(Replica { timeline, .. }) = &self.replica else { return Ok(()) };
        let Some(sink) = self.sink.take() else { return Ok(()) };
        let start = timeline.world_at(timeline.confirmed).map_err(io::Error::other)?;
        self.outlet.recorder = Some(Recorder::new(sink, &start)?);
        Ok(())
    }

    /// Completes the replay, if one is being recorded.
    pub fn finish_recording(&mut self) -> io::Result<()> {
        self.sink = None;
        self.outlet.recorder.take().map_or(Ok(()), |recorder| recorder.finish().map(drop))
    }

    /// Calls `fault` after every run of a tick, to test that a desync is caught.
    pub fn plant_fault(&mut self, tick: Tick, fault: impl Fn(&mut World) + Send + Sync + 'static) {
        self.fault = Some((tick, Arc::new(fault)));
        self.replica.iter_mut().for_each(|replica| replica.timeline.fault.clone_from(&self.fault));
    }
}
