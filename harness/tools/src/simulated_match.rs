//! A match of bots with every peer in one process, on the simulated network's time.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tickwire_net::{Conditions, Desync, Driver, DriverError, Endpoint, Network, Notice, Settings, Stage};
use tickwire_replay::Report;
use tickwire_sim::{Content, Digest, Happening, PlayerId, Rules, Tick, Value, World};

use crate::bots::Crew;

/// A match that agrees no new tick for this long, in simulated time, is given up.
const GIVE_UP: Duration = Duration::from_secs(3600);

/// A peer, counted from 0, and a tick.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct PeerAtTick {
    pub peer: u8,
    pub tick: Tick,
}

/// A wrong field that the last peer writes in a table's first record, on every run of a tick.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct PlantedDesync {
    pub tick: Tick,
    pub table: String,
}

/// What a match is to be.
#[derive(Clone, Debug)]
pub struct MatchPlan {
    /// The seed of the dice, the bots and the network.
    pub seed: u64,
    /// How many peers it begins with, each with one bot.
    pub peers: u8,
    /// Its last tick.
    pub ticks: Tick,
    /// The share of datagrams that are lost.
    pub loss: f64,
    /// The delay one way.
    pub latency_ms: u32,
    /// Whether prediction is off.
    pub is_lockstep: bool,
    /// Who goes silent, and when.
    pub drops: Vec<PeerAtTick>,
    /// The ticks at which one more peer asks to join.
    pub joins: Vec<Tick>,
    /// A desync to cause.
    pub planted: Option<PlantedDesync>,
}

/// How many of each event the recording peer saw confirmed.
#[derive(Clone, Copy, Debug, Default)]
#[allow(missing_docs)]
pub struct Tally {
    pub successes: u64,
    pub refusals: u64,
    pub activations: u64,
    pub crafts: u64,
}

/// A peer's coming or going.
#[derive(Debug)]
#[allow(missing_docs)]
pub enum MembershipChange {
    Joined { peer: u64, tick: Tick },
    Left { peer: u64, tick: Tick },
    Returned { peer: u64, tick: Tick },
    CouldNotJoin { peer: u64, cause: String },
}

/// Where one peer ended.
#[derive(Debug)]
pub struct PeerOutcome {
    /// Its last tick and hash, if it had a world.
    pub reached: Option<(Tick, Digest)>,
    /// Whether it went silent or could not join.
    pub left: bool,
}

/// What came of a match.
#[derive(Debug, Default)]
pub struct MatchOutcome {
    /// In order of joining.
    pub peers: Vec<PeerOutcome>,
    /// The last tick that the recording peer confirmed.
    pub confirmed_tick: Tick,
    /// Those of all peers.
    pub rollbacks: u64,
    /// The ticks' time that all peers spent waiting.
    pub stalls: u64,
    /// The longest that any peer's world stood still.
    pub longest_stall: Duration,
    /// Those of all peers.
    pub bytes_sent: u64,
    /// What the bots got done.
    pub tally: Tally,
    /// Who came and went, as the recording peer saw it.
    pub membership: Vec<MembershipChange>,
    /// Whether the planted desync found a field to change.
    pub was_planted: bool,
    /// The first desync.
    pub desync: Option<Desync>,
    /// Every peer's reports.
    pub reports: Vec<Report>,
    /// Why the replay is not whole.
    pub recording_error: Option<io::Error>,
}

impl MatchOutcome {
    /// Whether every peer that stayed ended on this tick and hash.
    pub fn all_ended_on(&self, end: (Tick, Digest)) -> bool {
        self.peers.iter().all(|peer| peer.left || peer.reached == Some(end))
    }
}

struct Peer {
    driver: Driver<Endpoint>,
    bots: Crew,
    left: bool,
}

struct Match<'a> {
    plan: &'a MatchPlan,
    rules: Rules,
    network: Network,
    tick_time: Duration,
    peers: Vec<Peer>,
    /// The peer that records: the first that is not dropped.
    recorder: usize,
    outcome: MatchOutcome,
}

/// Flips the lowest bit of the first whole number in a table's first record. Says whether there was one.
fn plant(world: &mut World, table: &str) -> bool {
    let Some(mut record) = world.records().unwrap_or_default().into_iter().find(|record| record.table == table) else {
        return false;
    };
    let Value::Table(fields) = &mut record.value else { return false };
    let Some((_, Value::Int(whole))) = fields.iter_mut().find(|(_, value)| matches!(value, Value::Int(_))) else {
        return false;
    };
    *whole ^= 1;
    world.plant_fault(&record).is_ok()
}

impl MatchPlan {
    /// Plays until every peer that is left has finished, and writes the replay.
    pub fn play(
        &self,
        level: &Arc<Content>,
        replay: Box<dyn Write + Send + Sync>,
    ) -> Result<MatchOutcome, DriverError> {
        self.play_until(level, replay, &|| false)
    }

    /// As [`play`](Self::play), but the match and its replay end early once `must_stop` says so.
    pub fn play_until(
        &self,
        level: &Arc<Content>,
        replay: Box<dyn Write + Send + Sync>,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<MatchOutcome, DriverError> {
        let mut game = Match::begin(self, level)?;
        let was_planted = Arc::new(AtomicBool::new(false));
        if let Some(PlantedDesync { tick, table }) = self.planted.clone()
            && let Some(last) = game.peers.last_mut()
        {
            let was_planted = was_planted.clone();
            last.driver.plant_fault(tick, move |world| was_planted.store(plant(world, &table), Ordering::Relaxed));
        }
        game.outcome.recording_error = game.peers[game.recorder].driver.record(replay).err();
        game.run(must_stop)?;
        Ok(MatchOutcome { was_planted: was_planted.load(Ordering::Relaxed), ..game.finish() })
    }
}

impl<'a> Match<'a> {
    fn begin(plan: &'a MatchPlan, level: &Arc<Content>) -> Result<Self, DriverError> {
        let world = World::with_seats(level.clone(), plan.seed, plan.peers);
        let stays = |peer: &u8| plan.drops.iter().all(|drop| drop.peer != *peer);
        let mut game = Self {
            plan,
            rules: world.rules().clone(),
            network: Network::new(Conditions::new(plan.loss, plan.latency_ms), plan.seed),
            tick_time: Duration::from_secs(1) / level.tick_rate(),
            peers: Vec::new(),
            recorder: (0..plan.peers).find(stays).unwrap_or(0).into(),
            outcome: MatchOutcome::default(),
        };
        let mut host = Driver::host(world, game.next_transport(), &game.next_settings())?;
        host.stop_at(plan.ticks);
        game.add(host);
        for _ in 1..plan.peers {
            game.add_joiner(0)?;
        }
        Ok(game)
    }

    fn next_transport(&self) -> Endpoint {
        self.network.endpoint(self.peers.len())
    }

    fn next_settings(&self) -> Settings {
        let mut settings = Settings::playing([PlayerId(self.peers.len() as u64)]);
        let latency = Duration::from_millis(self.plan.latency_ms.into());
        // Long enough on this network that only a dropped peer is ever missed.
        let slowdown = |usual_loss: f64| ((1.0 - usual_loss) / (1.0 - self.plan.loss)).powi(2).max(1.0);
        settings.timeout = (settings.timeout + latency * 8).mul_f64(slowdown(0.5));
        settings.idle_after = settings.idle_after.max(latency * 2).mul_f64(slowdown(0.3));
        if self.plan.is_lockstep {
            settings.max_prediction = 0;
            settings.input_delay = ((latency * 5 / 4).div_duration_f64(self.tick_time) as usize + 3).min(30);
        }
        settings
    }

    fn add(&mut self, driver: Driver<Endpoint>) {
        let bots = Crew::new(self.plan.seed, [PlayerId(self.peers.len() as u64)]);
        self.peers.push(Peer { driver, bots, left: false });
    }

    fn add_joiner(&mut self, through: usize) -> Result<(), DriverError> {
        self.add(Driver::join(&self.rules, self.next_transport(), through, &self.next_settings())?);
        Ok(())
    }

    fn run(&mut self, must_stop: &dyn Fn() -> bool) -> Result<(), DriverError> {
        let mut joins = self.plan.joins.clone();
        let mut confirmed = 0;
        let mut waited = Duration::ZERO;
        let is_busy = |peer: &Peer| !peer.left && peer.driver.stage() != Stage::Finished;
        while waited < GIVE_UP && (self.peers.iter().any(is_busy) || self.awaits_reports() && waited < GIVE_UP / 100) {
            self.network.pass(self.tick_time);
            for peer in 0..self.peers.len() {
                self.poll(peer)?;
            }
            let now = self.peers[self.recorder].driver.confirmed_tick();
            for _ in joins.extract_if(.., |tick| *tick <= now) {
                self.add_joiner(self.recorder)?;
            }
            waited = if now == confirmed { waited + self.tick_time } else { Duration::ZERO };
            confirmed = now;
            if must_stop() {
                break;
            }
        }
        Ok(())
    }

    fn finish(mut self) -> MatchOutcome {
        let recorder = &mut self.peers[self.recorder].driver;
        self.outcome.confirmed_tick = recorder.confirmed_tick();
        if let Err(cause) = recorder.finish_recording() {
            self.outcome.recording_error.get_or_insert(cause);
        }
        for Peer { mut driver, left, .. } in self.peers {
            // What a peer that went silent had predicted was never final.
            if left {
                driver.leave();
            }
            let stats = driver.stats();
            self.outcome.rollbacks += stats.rollbacks;
            self.outcome.stalls += stats.stalls;
            self.outcome.longest_stall = self.outcome.longest_stall.max(stats.longest_stall);
            self.outcome.bytes_sent += stats.bytes_sent;
            self.outcome.peers.push(PeerOutcome { reached: driver.world().map(|it| (it.tick(), it.hash())), left });
        }
        self.outcome
    }

    fn awaits_reports(&self) -> bool {
        self.outcome.desync.is_some()
            && self.outcome.reports.len() < self.peers.iter().filter(|peer| !peer.left).count()
    }

    fn poll(&mut self, number: usize) -> Result<(), DriverError> {
        let Peer { driver, bots, left } = &mut self.peers[number];
        let tick = driver.world().map_or(0, |world| world.tick());
        let is_due = |drop: &PeerAtTick| usize::from(drop.peer) == number && tick >= drop.tick;
        *left |= driver.stage() == Stage::Playing && self.plan.drops.iter().any(is_due);
        if *left {
            return Ok(());
        }
        bots.play(driver)?;
        let cause = match driver.advance() {
            Ok(notices) => {
                for notice in notices {
                    self.outcome.note(notice, number == self.recorder);
                }
                return Ok(());
            }
            Err(DriverError::Refused(why)) => why.to_string(),
            Err(cause @ (DriverError::NoAnswer(_) | DriverError::KeepsDesyncing(_))) if number != self.recorder => {
                cause.to_string()
            }
            Err(cause) => return Err(cause),
        };
        *left = true;
        self.outcome.membership.push(MembershipChange::CouldNotJoin { peer: number as u64, cause });
        Ok(())
    }
}

impl MatchOutcome {
    fn note(&mut self, notice: Notice, is_recorders: bool) {
        match notice {
            Notice::Report(report) => self.reports.push(*report),
            _ if !is_recorders => {}
            Notice::Confirmed { event, .. } => match event.what {
                Happening::Succeeded { .. } => self.tally.successes += 1,
                Happening::Refused { .. } => self.tally.refusals += 1,
                Happening::Activated { .. } => self.tally.activations += 1,
                Happening::Crafted { .. } => self.tally.crafts += 1,
                _ => {}
            },
            Notice::Desync(desync) if self.desync.is_none() => self.desync = Some(desync),
            Notice::RecordingStopped(cause) => self.recording_error = Some(cause),
            Notice::PeerJoined { players, tick, .. } if tick > 0 => {
                self.membership.extend(players.iter().map(|player| MembershipChange::Joined { peer: player.0, tick }));
            }
            Notice::PeerReturned { players, tick, .. } => {
                self.membership.extend(players.iter().map(|it| MembershipChange::Returned { peer: it.0, tick }));
            }
            Notice::PeerIdle { players, tick, .. } => {
                self.membership.extend(players.iter().map(|player| MembershipChange::Left { peer: player.0, tick }));
            }
            _ => {}
        }
    }
}
