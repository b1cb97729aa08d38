//! The demo's match: every peer in one process, on the simulated network's time.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tickwire_replay::Report;
use tickwire_sim::{Content, Happening, PlayerId, Rules, Tick, Value, World};

use super::Options;
use crate::bots::Crew;
use crate::net::{Conditions, Desync, Driver, DriverError, Endpoint, Network, Notice, Settings, Stage};

/// A match that agrees no new tick for this long, in simulated time, is given up.
const GIVE_UP: Duration = Duration::from_secs(3600);

/// What the recording peer saw confirmed.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) uses: u64,
    pub(super) refusals: u64,
    pub(super) activations: u64,
    pub(super) crafts: u64,
}

pub(super) struct Peer {
    pub(super) driver: Driver<Endpoint>,
    crew: Crew,
    /// Whether it has gone silent.
    pub(super) left: bool,
}

pub(super) struct Match<'a> {
    pub(super) options: &'a Options,
    rules: Rules,
    network: Network,
    tick_time: Duration,
    pub(super) peers: Vec<Peer>,
    /// The peer that records: the first that is not dropped.
    pub(super) witness: usize,
    pub(super) tally: Tally,
    /// Who came and went, as the witness saw it.
    pub(super) story: Vec<String>,
    pub(super) planted: Arc<AtomicBool>,
    pub(super) desync: Option<Desync>,
    pub(super) reports: Vec<Report>,
    pub(super) recording_error: Option<io::Error>,
}

/// Flips the lowest bit of the first whole number in a table's first record. Says whether there was one.
fn plant(world: &mut World, table: &str) -> bool {
    let Some(mut record) = world.records().unwrap_or_default().into_iter().find(|record| record.table == table) else {
        return false;
    };
    let Value::Table(fields) = &mut record.value else { return false };
    let flipped = fields
        .iter_mut()
        .find_map(|(_, value)| if let Value::Int(whole) = value { Some(whole) } else { None })
        .map(|whole| *whole ^= 1);
    flipped.is_some() && world.plant_fault(&record).is_ok()
}

impl<'a> Match<'a> {
    pub(super) fn new(content: &Arc<Content>, options: &'a Options) -> Result<Self, DriverError> {
        let world = World::with_seats(content.clone(), options.seed, options.peers);
        let mut played = Self {
            options,
            rules: world.rules().clone(),
            network: Network::new(Conditions::new(options.loss, options.latency_ms), options.seed),
            tick_time: Duration::from_secs(1) / content.tick_rate(),
            peers: Vec::new(),
            witness: (0..options.peers)
                .find(|&peer| options.drop.iter().all(|drop| drop.0 != peer))
                .unwrap_or(0)
                .into(),
            tally: Tally::default(),
            story: Vec::new(),
            planted: Arc::default(),
            desync: None,
            reports: Vec::new(),
            recording_error: None,
        };
        let mut host = Driver::host(world, played.network.endpoint(0), &played.settings())?;
        host.stop_at(options.ticks);
        played.add(host);
        (1..options.peers).try_for_each(|_| played.add_joiner(0))?;
        if let Some((tick, last)) = options.plant_desync.zip(played.peers.last_mut()) {
            let (table, planted) = (options.plant_in.clone(), played.planted.clone());
            last.driver.plant_fault(tick, move |world| planted.store(plant(world, &table), Ordering::Relaxed));
        }
        Ok(played)
    }

    /// The settings of the next peer.
    fn settings(&self) -> Settings {
        let mut settings = Settings::playing([PlayerId(self.peers.len() as u64)]);
        let latency = Duration::from_millis(self.options.latency_ms.into());
        // Long enough for a handshake on this network, so that only a dropped peer is ever lost.
        settings.timeout = (settings.timeout + latency * 8).mul_f64((0.5 / (1.0 - self.options.loss)).powi(2).max(1.0));
        if self.options.lockstep {
            settings.max_prediction = 0;
            settings.input_delay = ((latency * 5 / 4).div_duration_f64(self.tick_time) as usize + 3).min(30);
        }
        settings
    }

    fn add(&mut self, driver: Driver<Endpoint>) {
        let crew = Crew::new(self.options.seed, [PlayerId(self.peers.len() as u64)]);
        self.peers.push(Peer { driver, crew, left: false });
    }

    fn add_joiner(&mut self, through: usize) -> Result<(), DriverError> {
        let driver = Driver::join(&self.rules, self.network.endpoint(self.peers.len()), through, &self.settings())?;
        self.add(driver);
        Ok(())
    }

    pub(super) fn witness(&self) -> &Driver<Endpoint> {
        &self.peers[self.witness].driver
    }

    /// Plays until every peer that is left has finished, and completes the replay.
    pub(super) fn play(&mut self, replay: impl Write + Send + Sync + 'static) -> Result<(), DriverError> {
        self.recording_error = self.peers[self.witness].driver.record(replay).err();
        let (mut agreed, mut waited, mut joins) = (0, Duration::ZERO, self.options.join.clone());
        let is_busy = |peer: &Peer| !peer.left && peer.driver.stage() != Stage::Finished;
        while waited < GIVE_UP && (self.peers.iter().any(is_busy) || self.awaits_reports() && waited < GIVE_UP / 100) {
            self.network.pass(self.tick_time);
            (0..self.peers.len()).try_for_each(|peer| self.poll(peer))?;
            let now = self.witness().confirmed_tick();
            joins.extract_if(.., |tick| *tick <= now).try_for_each(|_| self.add_joiner(self.witness))?;
            waited = if std::mem::replace(&mut agreed, now) == now { waited + self.tick_time } else { Duration::ZERO };
        }
        self.recording_error = self.recording_error.take().or(self.peers[self.witness].driver.finish_recording().err());
        Ok(())
    }

    fn awaits_reports(&self) -> bool {
        self.desync.is_some() && self.reports.len() < self.peers.iter().filter(|peer| !peer.left).count()
    }

    fn poll(&mut self, number: usize) -> Result<(), DriverError> {
        let Peer { driver, crew, left } = &mut self.peers[number];
        let tick = driver.world().map_or(0, |world| world.tick());
        let is_due = |&(peer, at): &(u8, Tick)| usize::from(peer) == number && tick >= at;
        *left |= driver.stage() == Stage::Playing && self.options.drop.iter().any(is_due);
        if *left {
            return Ok(());
        }
        crew.play(driver)?;
        let notices = match driver.advance() {
            Err(DriverError::Refused(why)) => {
                *left = true;
                self.story.push(format!("Peer {number} could not join: {why}."));
                return Ok(());
            }
            Err(cause @ DriverError::NoAnswer(_)) if number != self.witness => {
                *left = true;
                self.story.push(format!("Peer {number} could not join: {cause}."));
                return Ok(());
            }
            notices => notices?,
        };
        for notice in notices {
            match notice {
                Notice::Report(report) => self.reports.push(*report),
                _ if number != self.witness => {}
                Notice::Confirmed { event, .. } => self.tally.add(&event.what),
                Notice::Desync(desync) => _ = self.desync.get_or_insert(desync),
                Notice::RecordingStopped(cause) => self.recording_error = Some(cause),
                Notice::PeerJoined { players, tick, .. } if tick > 0 => {
                    self.story
                        .extend(players.iter().map(|player| format!("Peer {} joined after tick {tick}.", player.0)));
                }
                Notice::PeerLeft { players, tick, .. } => {
                    self.story
                        .extend(players.iter().map(|player| format!("Peer {} left after tick {tick}.", player.0)));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Tally {
    fn add(&mut self, what: &Happening) {
        match what {
            Happening::Succeeded { .. } => self.uses += 1,
            Happening::Refused { .. } => self.refusals += 1,
            Happening::Activated { .. } => self.activations += 1,
            Happening::Crafted { .. } => self.crafts += 1,
            _ => {}
        }
    }
}
