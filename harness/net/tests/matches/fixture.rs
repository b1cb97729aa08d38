//! A match in one process.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickwire_levels::files::BUILTIN_LEVEL;
use tickwire_net::*;
use tickwire_sim::*;
use tickwire_tools::bots::Bot;

#[path = "checks.rs"]
mod checks;

use crate::scenario::compile;

pub const FRAME: Duration = Duration::from_micros(16_667);

#[derive(Clone, Default)]
pub struct SharedBuffer(Arc<Mutex<Vec<u8>>>);

impl SharedBuffer {
    pub fn bytes(&self) -> Vec<u8> {
        self.0.lock().unwrap().clone()
    }
}

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Peer {
    pub driver: Driver<Endpoint>,
    pub players: Vec<PlayerId>,
    /// The replay that is being recorded, and those that a snapshot ended.
    pub replay: SharedBuffer,
    pub earlier_replays: Vec<SharedBuffer>,
    pub notices: Vec<Notice>,
    pub error: Option<DriverError>,
    pub is_polled: bool,
    /// The commands that its players gave.
    pub given: Vec<(PlayerId, Command)>,
    seen_tick: Option<Tick>,
    /// The last tick before it first played.
    joined_after: Option<Tick>,
    /// Whether each player is idle, by the notices since its first lobby.
    told: Option<BTreeMap<PlayerId, bool>>,
}

impl Peer {
    fn advance(&mut self) {
        match self.driver.advance() {
            Ok(notices) => {
                let is_skip = |it: &Notice| matches!(it, Notice::RecordingStopped(why) if why.kind() == io::ErrorKind::Interrupted);
                if notices.iter().any(is_skip) {
                    self.earlier_replays.push(std::mem::take(&mut self.replay));
                    self.driver.record(self.replay.clone()).unwrap();
                }
                self.check_against_lobby(&notices);
                self.notices.extend(notices);
            }
            Err(error) => self.error = Some(error),
        }
        if self.joined_after.is_none() && self.driver.stage() != Stage::Joining {
            self.joined_after = Some(self.back_after());
        }
    }

    /// The players in its world's seats.
    pub fn seated(&self) -> Vec<u64> {
        self.world().seats().map(|(_, player)| player.0).collect()
    }

    pub fn world(&self) -> &World {
        self.driver.world().unwrap()
    }

    /// Who it was told had left, and why.
    pub fn departures(&self) -> Vec<(u64, Departure)> {
        let told = self.notices.iter().filter_map(|notice| match notice {
            Notice::PeerLeft { players, why, .. } => Some(players.iter().map(|player| (player.0, *why))),
            _ => None,
        });
        told.flatten().collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn count(&self, is: impl Fn(&Notice) -> bool) -> usize {
        self.notices.iter().filter(|notice| is(notice)).count()
    }
}

pub struct Match {
    pub network: Network,
    pub rules: Rules,
    /// What each new peer's settings start from.
    pub settings: Settings,
    pub peers: Vec<Peer>,
    pub last_tick: Tick,
}

pub fn foundry(seed: u64, seats: u8) -> World {
    World::with_seats(compile(&Rules::standard(), BUILTIN_LEVEL), seed, seats)
}

pub fn bots(seed: u64) -> impl FnMut(u8, &World) -> Input {
    let mut bots = BTreeMap::new();
    move |seat, world| bots.entry((seat, world.content().hash())).or_insert_with(|| Bot::new(seed, seat)).think(world)
}

pub fn idle(_: u8, _: &World) -> Input {
    Input::default()
}

pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::watching();
    change(&mut settings);
    settings
}

/// Settings that give a silent peer up after a second.
pub fn short_timeout() -> Settings {
    settings(|settings| settings.timeout = Duration::from_secs(1))
}

impl Match {
    /// A host with the player in seat 0, and nobody else yet.
    pub fn hosted(world: &World, conditions: Conditions, settings: Settings, last_tick: Tick) -> Self {
        let player = world.player_in(0).unwrap_or(PlayerId(0));
        Self::served(world, conditions, settings, last_tick, &[player.0])
    }

    /// A host with these players, and nobody else yet.
    pub fn served(world: &World, conditions: Conditions, settings: Settings, last_tick: Tick, players: &[u64]) -> Self {
        let network = Network::new(conditions, world.seed());
        let rules = world.rules().clone();
        let mut game = Self { network, rules, settings, peers: Vec::new(), last_tick };
        let settings = game.settings_for(players);
        let mut host = Driver::host(world.clone(), game.network.endpoint(0), &settings).unwrap();
        host.stop_at(last_tick);
        game.add(host, &settings);
        game
    }

    /// A peer for each of the world's seats.
    pub fn new(world: &World, conditions: Conditions, settings: Settings, last_tick: Tick) -> Self {
        let mut game = Self::hosted(world, conditions, settings, last_tick);
        for (_, player) in world.seats().skip(1) {
            game.join(&[player.0], 0);
        }
        game
    }

    pub fn settings_for(&self, players: &[u64]) -> Settings {
        let mut settings = self.settings.clone();
        settings.players = players.iter().copied().map(PlayerId).collect();
        settings
    }

    pub fn join(&mut self, players: &[u64], through: usize) -> usize {
        self.join_with(&self.rules.clone(), &self.settings_for(players), through)
    }

    pub fn join_with(&mut self, rules: &Rules, settings: &Settings, through: usize) -> usize {
        let driver = Driver::join(rules, self.network.endpoint(self.peers.len()), through, settings).unwrap();
        self.add(driver, settings)
    }

    fn add(&mut self, mut driver: Driver<Endpoint>, settings: &Settings) -> usize {
        let replay = SharedBuffer::default();
        let players = settings.players.clone();
        driver.record(replay.clone()).unwrap();
        self.peers.push(Peer {
            driver,
            players,
            replay,
            earlier_replays: Vec::new(),
            notices: Vec::new(),
            error: None,
            is_polled: true,
            given: Vec::new(),
            seen_tick: None,
            joined_after: None,
            told: None,
        });
        self.peers.len() - 1
    }

    /// Cuts both ways between each of some peers and each of some others, or mends that.
    pub fn set_split(&self, some: &[usize], others: &[usize], is_cut: bool) {
        for (&a, &b) in some.iter().flat_map(|a| others.iter().map(move |b| (a, b))) {
            self.network.set_cut(a, b, is_cut);
            self.network.set_cut(b, a, is_cut);
        }
    }

    pub fn live(&self) -> impl Iterator<Item = &Peer> {
        self.peers.iter().filter(|peer| peer.is_polled && peer.driver.stage() != Stage::Left)
    }

    /// One frame's time, in which each peer that is still polled is polled once. No command is given near the end.
    pub fn frame(&mut self, think: &mut impl FnMut(u8, &World) -> Input) {
        self.network.pass(FRAME);
        for peer in self.peers.iter_mut().filter(|peer| peer.is_polled && peer.error.is_none()) {
            if let Some(world) = peer.driver.world().filter(|_| peer.driver.stage() == Stage::Playing)
                && peer.seen_tick.replace(world.tick()) != Some(world.tick())
            {
                let seated =
                    peer.players.iter().filter_map(|&player| Some((player, think(world.seat_of(player)?, world))));
                let is_late = world.tick() + 40 > self.last_tick;
                for (player, input) in seated.collect::<Vec<_>>() {
                    let input = if is_late { input.held() } else { input };
                    peer.given.extend(input.command().and_then(Result::ok).map(|command| (player, command)));
                    peer.driver.input(player, input).unwrap();
                }
            }
            peer.advance();
        }
    }

    pub fn run(&mut self, frames: u32, think: &mut impl FnMut(u8, &World) -> Input) {
        for _ in 0..frames {
            self.frame(think);
        }
    }

    /// Runs until something holds, and gives how many frames that took.
    #[track_caller]
    pub fn run_until(&mut self, think: &mut impl FnMut(u8, &World) -> Input, holds: impl Fn(&Self) -> bool) -> u32 {
        for frames in 0..6_000 {
            if holds(self) {
                return frames;
            }
            self.frame(think);
        }
        let states = self
            .peers
            .iter()
            .map(|peer| (peer.is_polled, peer.driver.stage(), peer.driver.confirmed_tick(), &peer.error));
        panic!("the match hangs: {:?}{}", states.collect::<Vec<_>>(), self.membership_log());
    }

    #[track_caller]
    pub fn run_to(&mut self, tick: Tick, think: &mut impl FnMut(u8, &World) -> Input) {
        self.run_until(think, |game| game.live().any(|peer| peer.driver.confirmed_tick() >= tick));
    }

    #[track_caller]
    pub fn finish(&mut self, think: &mut impl FnMut(u8, &World) -> Input) {
        self.run_until(think, |game| game.live().all(|peer| peer.driver.stage() == Stage::Finished));
    }

    pub fn total(&self, figure: impl Fn(Stats) -> u64) -> u64 {
        self.peers.iter().map(|peer| figure(peer.driver.stats())).sum()
    }
}

/// Removes a record, which puts a peer out of sync.
pub fn corrupt(world: &mut World) {
    let record = world.records().unwrap().into_iter().find(|record| record.table == "outfitted").unwrap();
    world.plant_fault(&Record { value: Value::Null, ..record }).unwrap();
}
