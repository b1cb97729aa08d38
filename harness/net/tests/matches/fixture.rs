//! A match in one process.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickwire_levels::files::BUILTIN_LEVEL;
use tickwire_net::*;
use tickwire_replay::{Frame, Playback};
use tickwire_sim::*;
use tickwire_tools::bots::Bot;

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
    pub replay: SharedBuffer,
    pub notices: Vec<Notice>,
    pub error: Option<DriverError>,
    pub is_polled: bool,
    /// The commands that its players gave.
    pub given: Vec<(PlayerId, Command)>,
    seen_tick: Option<Tick>,
}

impl Peer {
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

/// A plain run of a replay.
#[derive(Default)]
pub struct PlainRun {
    pub frames: Vec<Frame>,
    pub events: Vec<Event>,
    /// Each command, with who gave it and its tick.
    pub commands: Vec<(PlayerId, Command, Tick)>,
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
        let network = Network::new(conditions, world.seed());
        let rules = world.rules().clone();
        let mut game = Self { network, rules, settings, peers: Vec::new(), last_tick };
        let settings = game.settings_for(&[world.player_in(0).map_or(0, |player| player.0)]);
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
            notices: Vec::new(),
            error: None,
            is_polled: true,
            given: Vec::new(),
            seen_tick: None,
        });
        self.peers.len() - 1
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
            match peer.driver.advance() {
                Ok(notices) => peer.notices.extend(notices),
                Err(error) => peer.error = Some(error),
            }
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
        for frames in 0..20_000 {
            if holds(self) {
                return frames;
            }
            self.frame(think);
        }
        let states = self
            .peers
            .iter()
            .map(|peer| (peer.is_polled, peer.driver.stage(), peer.driver.confirmed_tick(), &peer.error));
        panic!("the match hangs: {:?}", states.collect::<Vec<_>>());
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

    /// Checks one finished peer against a plain run of its own replay: the hash, the confirmed events, that each
    /// prediction was settled once, and that each of its commands ran once and in order.
    pub fn check(&mut self, number: usize) -> PlainRun {
        let peer = &mut self.peers[number];
        peer.driver.finish_recording().unwrap();
        let replay = peer.replay.bytes();
        let mut playback = Playback::open(&self.rules, &replay[..]).unwrap();
        let mut plain = PlainRun::default();
        while let Some(frame) = playback.step().unwrap() {
            for (input, seat) in frame.inputs.iter().zip(0..) {
                let given = playback.world().player_in(seat).zip(input.command().and_then(Result::ok));
                plain.commands.extend(given.map(|(player, command)| (player, command, frame.tick)));
            }
            plain.events.extend_from_slice(playback.world().events());
            plain.frames.push(frame);
        }
        let end = (peer.driver.agreed_tick(), peer.driver.desync(), peer.world().hash());
        assert_eq!(end, (self.last_tick, None, playback.world().hash()), "peer {number}");

        let mut open = BTreeSet::new();
        let mut settled = BTreeSet::new();
        let mut confirmed = Vec::new();
        let mut joined = 0;
        let mut dropped = 0;
        for notice in &peer.notices {
            match notice {
                Notice::Predicted { id, .. } => assert!(open.insert(*id) && !settled.contains(id)),
                Notice::Cancelled { id, .. } => assert!(open.remove(id) && settled.insert(*id)),
                Notice::Confirmed { id, event, was_predicted, .. } => {
                    assert!(open.remove(id) == *was_predicted && settled.insert(*id));
                    confirmed.push(event.clone());
                }
                Notice::LevelChanged { commands_dropped, .. } => {
                    (dropped, settled) = (dropped + commands_dropped, BTreeSet::new())
                }
                Notice::PeerJoined { players, tick, .. } if *players == peer.players => joined = *tick,
                Notice::Arrived { .. } | Notice::PeerJoined { .. } | Notice::PeerLeft { .. } => {}
                other => panic!("peer {number}: {other:?}"),
            }
        }
        assert!(open.is_empty() && confirmed == plain.events, "peer {number}'s events");
        let ran = plain.commands.iter().filter(|ran| peer.players.contains(&ran.0) && ran.2 > joined);
        assert_eq!(ran.clone().count() + dropped, peer.given.len(), "peer {number}'s commands");
        for player in peer.players.iter().filter(|_| dropped == 0) {
            let given = peer.given.iter().filter(|given| given.0 == *player).map(|given| given.1);
            assert!(given.eq(ran.clone().filter(|ran| ran.0 == *player).map(|ran| ran.1)), "peer {number}'s commands");
        }
        plain
    }

    /// Who each peer was told had come and gone.
    fn membership_log(&self) -> String {
        let told = |(peer, number): (&Peer, usize)| {
            let is_news = |it: &&Notice| {
                matches!(it, Notice::Arrived { .. } | Notice::PeerJoined { .. } | Notice::PeerLeft { .. })
            };
            let news: Vec<_> = peer.notices.iter().filter(is_news).collect();
            format!("\n{number}, {:?}, polled {}: {news:?}", peer.players, peer.is_polled)
        };
        self.peers.iter().zip(0..).map(told).collect()
    }

    /// Finishes the match, checks every peer that is still in it, and that all recorded the same. Gives the longest run.
    #[track_caller]
    pub fn finish_and_check(&mut self, think: &mut impl FnMut(u8, &World) -> Input) -> PlainRun {
        self.finish(think);
        let live = (0..self.peers.len())
            .filter(|&at| self.peers[at].is_polled && self.peers[at].driver.stage() != Stage::Left);
        let mut runs: Vec<PlainRun> = live.collect::<Vec<_>>().into_iter().map(|at| self.check(at)).collect();
        runs.sort_by_key(|run| run.frames.len());
        let longest = runs.pop().unwrap();
        assert!(
            runs.iter().all(|run| longest.frames.ends_with(&run.frames)),
            "the peers recorded other frames: {}",
            self.membership_log()
        );
        assert_eq!(self.live().map(|peer| peer.world().hash()).collect::<BTreeSet<_>>().len(), 1);
        longest
    }
}
