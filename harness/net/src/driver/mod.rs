//! The driver: each call receives, settles who is in the match, runs the ticks that are due, and sends.
//!
//! A peer is a member, which plays and votes, or a follower, which one member streams agreed ticks to. A spectator
//! stays a follower, and a joiner is one until it has caught up.

mod admission;
mod desyncs;
mod following;
mod levels;
#[cfg(test)]
mod malformed;
mod membership;
mod playing;
mod polling;
mod queries;
mod role;
mod streaming;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use tickwire_replay::Recorder;
use tickwire_sim::{Content, Input, PlayerId, Rules, Tag, Tick, World};

use self::desyncs::OpenDesync;
use self::following::Follower;
use self::levels::under_own_rules;
pub use self::queries::Stage;
use self::role::Role;
use crate::epoch::Epoch;
use crate::pacer::TickPacer;
use crate::replica::{Output, Replica, Sink};
use crate::roster::Roster;
use crate::timeline::PlantedFault;
use crate::wire::{Connections, PeerId};
use crate::{Desync, DriverError, InputQueue, Settings, Transport};

/// The journal of every tick whose hash is not yet agreed is kept. At this many, the driver stalls.
pub const UNAGREED_TICKS: Tick = 600;

struct LevelChange {
    level: Arc<Content>,
    not_before: Tick,
}

/// What the game has asked of the match. Each is voted for until it holds.
#[derive(Default)]
struct PendingChanges {
    level: Option<LevelChange>,
    last_tick: Option<Tick>,
    begin: bool,
}

/// One peer of a match.
#[doc(alias("Session", "P2PSession", "Peer"))]
pub struct Driver<T: Transport> {
    connections: Connections<T>,
    rules: Rules,
    settings: Settings,
    role: Role,
    /// In the order of the settings' players.
    input_queues: Vec<InputQueue>,
    triggers: VecDeque<Tag>,
    pending: PendingChanges,
    /// Levels that other peers have sent, newest first.
    level_cache: VecDeque<Arc<Content>>,
    /// Where members and joiners are said to be.
    peer_addresses: BTreeMap<PeerId, T::Address>,
    /// Where to probe to get into the match, most promising first.
    rejoin_addresses: Vec<T::Address>,
    pacer: TickPacer,
    last_sent: Option<Duration>,
    output: Output,
    /// A sink that waits for a world to start from.
    sink: Option<Sink>,
    fault: Option<PlantedFault>,
    open_desync: Option<OpenDesync>,
    desync: Option<Desync>,
}

impl<T: Transport> fmt::Debug for Driver<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver").field("stage", &self.stage()).field("world", &self.world()).finish_non_exhaustive()
    }
}

impl<T: Transport> Driver<T> {
    fn new(rules: Rules, transport: T, settings: &Settings, level: Option<Arc<Content>>) -> Result<Self, DriverError> {
        settings.check()?;
        let level = level.map(|level| under_own_rules(&rules, level)).transpose()?;
        Ok(Self {
            connections: Connections::new(transport, settings.key.clone()),
            rules,
            settings: Settings { level, ..settings.clone() },
            role: Role::default(),
            input_queues: vec![InputQueue::default(); settings.players.len()],
            triggers: VecDeque::new(),
            pending: PendingChanges::default(),
            level_cache: VecDeque::new(),
            peer_addresses: BTreeMap::new(),
            rejoin_addresses: Vec::new(),
            pacer: TickPacer::default(),
            last_sent: None,
            output: Output::default(),
            sink: None,
            fault: None,
            open_desync: None,
            desync: None,
        })
    }

    /// Begins a match from `world`.
    ///
    /// Players whom the world already seats keep their seats, and the first tick waits for those of them who are not at
    /// this peer. Any others take the lowest free seats as they come.
    pub fn host(world: World, transport: T, settings: &Settings) -> Result<Self, DriverError> {
        let mut driver = Self::new(world.rules().clone(), transport, settings, None)?;
        let roster = Roster::first(&world, driver.connections.me, &settings.players, settings.wait_for)
            .ok_or(DriverError::Setup("the world has too few free seats for this peer's players"))?;
        let epoch = Epoch::new(&roster, driver.connections.me, &world, settings.max_prediction, VecDeque::new())?;
        driver.role = Role::Member { epoch: Box::new(epoch), replica: Box::new(Replica::new(world, roster, None)) };
        Ok(driver)
    }

    /// Joins the match that the peer at `address` plays in, before or after it has begun. A refusal comes later, as an
    /// error from [`advance`](Self::advance).
    pub fn join(rules: &Rules, transport: T, address: T::Address, settings: &Settings) -> Result<Self, DriverError> {
        let mut driver = Self::new(rules.clone(), transport, settings, settings.level.clone())?;
        driver.rejoin_addresses.push(address);
        driver.role = Role::Follower { follower: Box::new(Follower::new(Duration::ZERO, true)), replica: None };
        Ok(driver)
    }

    /// Sets a local player's held controls, and input_queues the input's command if it has one.
    ///
    /// Queued commands go out one a tick, in order, and each runs exactly once however the match stalls or regroups.
    pub fn input(&mut self, player: PlayerId, input: Input) -> Result<(), DriverError> {
        let at = self.settings.players.iter().position(|&own| own == player).ok_or(DriverError::NotLocal(player))?;
        self.input_queues[at].push(input);
        Ok(())
    }

    /// Raises a level's named trigger, once, on the same tick everywhere.
    pub fn trigger(&mut self, name: &str) -> Result<(), DriverError> {
        self.must_play()?;
        self.triggers.push_back(Tag::new(name));
        Ok(())
    }

    /// Moves the match to another level, at the first tick from `tick` on that the peers can agree. Peers that lack the
    /// level are sent it, and the match stands still meanwhile.
    ///
    /// A level that another `Rules` compiled is compiled again by the match's. It is refused if those cannot, or if it
    /// is of another game or version.
    ///
    /// Nothing happens if the level has already changed on or after `tick`. So every peer may call this on seeing the
    /// same confirmed event, with that event's tick, and the level changes once.
    pub fn change_level(&mut self, level: Arc<Content>, tick: Tick) -> Result<(), DriverError> {
        self.must_play()?;
        let level = under_own_rules(&self.rules, level)?;
        // The vote may already name a level that this replaces.
        if let Some(replaced) = self.pending.level.replace(LevelChange { level, not_before: tick }) {
            self.cache_level(replaced.level);
        }
        Ok(())
    }

    /// Ends the match for all peers at a tick, or as soon after it as they can agree. A spectator cannot.
    pub fn stop_at(&mut self, tick: Tick) {
        self.pending.last_tick = Some(self.pending.last_tick.map_or(tick, |old| old.min(tick)));
    }

    /// Begins the match without the players that it is waiting for.
    pub fn begin(&mut self) {
        self.pending.begin = true;
    }

    fn must_play(&self) -> Result<(), DriverError> {
        let is_playing = match self.role {
            Role::Member { .. } => true,
            Role::Follower { .. } => !self.settings.players.is_empty(),
            Role::Left { .. } => false,
        };
        if is_playing { Ok(()) } else { Err(DriverError::NotPlaying) }
    }

    /// Leaves at once, so that the others need not wait for the timeout. Commands that have not run never will.
    pub fn leave(&mut self) {
        self.remember_rejoin_addresses();
        self.connections.disconnect_all();
        self.role = Role::Left { error: None, replica: self.role.take_replica() };
        self.open_desync = None;
        if let Some(Replica { timeline, .. }) = self.role.replica_mut() {
            timeline.cancel_predictions(&mut self.output.notices);
            timeline.rewind_to(timeline.confirmed).expect("the journal reaches the agreed tick");
        }
    }

    /// Leaves, and joins again through whichever of the peers that it has known answers first. This is the way back
    /// after the others have gone on without this peer.
    pub fn rejoin(&mut self) {
        let can_resume = !self.desync.as_ref().is_some_and(|desync| desync.is_local);
        self.leave();
        self.connections.take_new_id();
        let follower = Box::new(Follower::new(self.connections.now, can_resume));
        self.role = Role::Follower { follower, replica: self.role.take_replica() };
    }

    /// Records confirmed ticks from now on, or from when this peer has a world.
    pub fn record(&mut self, sink: impl Write + Send + Sync + 'static) -> io::Result<()> {
        self.sink = Some(Box::new(sink));
        self.start_recording()
    }

    fn start_recording(&mut self) -> io::Result<()> {
        let Some(Replica { timeline, .. }) = self.role.replica() else { return Ok(()) };
        let Some(sink) = self.sink.take() else { return Ok(()) };
        let start = timeline.world_at(timeline.confirmed).map_err(io::Error::other)?;
        self.output.recorder = Some(Recorder::new(sink, &start)?);
        Ok(())
    }

    /// Completes the replay, if one is being recorded.
    pub fn finish_recording(&mut self) -> io::Result<()> {
        self.sink = None;
        self.output.recorder.take().map_or(Ok(()), |recorder| recorder.finish().map(drop))
    }

    /// Calls `fault` after every run of a tick, to test that a desync is caught.
    #[doc(alias = "inject_fault")]
    pub fn plant_fault(&mut self, tick: Tick, fault: impl Fn(&mut World) + Send + Sync + 'static) {
        self.fault = Some(PlantedFault { tick, apply: Arc::new(fault) });
        if let Some(replica) = self.role.replica_mut() {
            replica.timeline.fault.clone_from(&self.fault);
        }
    }
}
