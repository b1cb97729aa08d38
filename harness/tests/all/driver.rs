//! Real ggrs peers on a simulated network, against a plain run of their confirmed inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickwire_harness::bots::Bot;
use tickwire_harness::files::BUILTIN_LEVEL;
use tickwire_harness::net::*;
use tickwire_replay::Playback;
use tickwire_sim::*;

use crate::properties::random::{Players, level};
use crate::scenario::compile;

#[derive(Clone, Default)]
pub struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Peer {
    pub driver: Driver<Endpoint>,
    tape: Tape,
    notices: Vec<Notice>,
    seen_tick: Option<Tick>,
}

pub struct Table {
    network: Network,
    pub peers: Vec<Peer>,
}

impl Table {
    pub fn new(world: &World, conditions: Conditions, input_delay: usize, ticks: Tick) -> Self {
        let (network, count, mut settings) =
            (Network::new(conditions, world.seed()), world.seats().count(), Settings::default());
        settings.input_delay = input_delay;
        let peer = |me| {
            let seats = (0..count).map(|seat| if seat == me { Seat::Local } else { Seat::Remote(seat) });
            let (mut driver, tape) =
                (Driver::new(world.clone(), network.endpoint(me), seats, &settings).unwrap(), Tape::default());
            driver.stop_at(ticks);
            driver.record(tape.clone()).unwrap();
            Peer { driver, tape, notices: Vec::new(), seen_tick: None }
        };
        Self { peers: (0..count).map(peer).collect(), network }
    }

    /// Runs so many frames, in which the peers that `awake` names take part.
    pub fn run(&mut self, frames: u32, awake: impl Fn(usize) -> bool, mut think: impl FnMut(u8, &World) -> Input) {
        for _ in 0..frames {
            self.network.pass(Duration::from_micros(16_667));
            for (seat, peer) in self.peers.iter_mut().enumerate().filter(|(seat, _)| awake(*seat)) {
                if peer.seen_tick.replace(peer.driver.world().tick()) != Some(peer.driver.world().tick()) {
                    let input = think(seat as u8, peer.driver.world());
                    peer.driver.input(seat as u8, input).unwrap();
                }
                peer.notices.extend(peer.driver.advance().unwrap());
            }
        }
    }

    fn total(&self, figure: impl Fn(Stats) -> u64) -> u64 {
        self.peers.iter().map(|peer| figure(peer.driver.stats())).sum()
    }

    /// Checks every peer against a plain run of the first one's replay, and gives that run's events.
    pub fn settle(&mut self, ticks: Tick) -> Vec<Event> {
        self.peers.iter_mut().for_each(|peer| peer.driver.finish_recording().unwrap());
        let replay = self.peers[0].tape.0.lock().unwrap().clone();
        let (mut plain, mut events) =
            (Playback::open(self.peers[0].driver.world().rules(), &replay[..]).unwrap(), Vec::new());
        while plain.step().unwrap().is_some() {
            events.extend_from_slice(plain.world().events());
        }
        for Peer { driver, tape, notices, .. } in &self.peers {
            assert_eq!(
                (driver.agreed_tick(), driver.desync(), driver.world().hash()),
                (ticks, None, plain.world().hash())
            );
            assert!(*tape.0.lock().unwrap() == replay, "every peer records the same bytes");
            let (mut open, mut settled, mut confirmed) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
            for notice in notices {
                match notice {
                    Notice::Predicted(id, _) => assert!(open.insert(*id) && !settled.contains(id)),
                    Notice::Cancelled(id, _) => assert!(open.remove(id) && settled.insert(*id)),
                    Notice::Confirmed { id, event, was_predicted } => {
                        assert!(open.remove(id) == *was_predicted && settled.insert(*id));
                        confirmed.push(event.clone());
                    }
                    other => panic!("{other:?}"),
                }
            }
            assert!(open.is_empty() && confirmed == events);
        }
        events
    }
}

fn foundry(seed: u64, seats: u8) -> World {
    World::with_seats(compile(&Rules::standard(), BUILTIN_LEVEL), seed, seats)
}

fn bots(seed: u64) -> impl FnMut(u8, &World) -> Input {
    let mut bots = BTreeMap::new();
    move |seat, world| bots.entry(seat).or_insert_with(|| Bot::new(seed, seat)).think(world)
}

fn nudge(world: &mut World) {
    let record = world.records().unwrap().into_iter().find(|record| record.table == "outfitted").unwrap();
    world.plant_fault(&Record { value: Value::Null, ..record }).unwrap();
}

#[test]
fn peers_on_a_bad_network_equal_a_plain_run_and_settle_each_prediction_once() {
    let mut cancelled = 0;
    for seed in 0..6 {
        let mut conditions = Conditions::new(0.06 * seed as f64, 70);
        conditions.duplicates = Chance::per_million(100_000);
        let mut table =
            Table::new(&World::with_seats(level(seed), seed, 2 + seed as u8 % 3), conditions, seed as usize % 3, 200);
        let mut players = Players::new(seed);
        table.run(700, |_| true, |seat, world| players.turn(world).0[usize::from(seat)]);
        table.settle(200);
        assert!(table.total(|stats| stats.rollbacks) > 50);
        cancelled += table.peers[0].notices.iter().filter(|notice| matches!(notice, Notice::Cancelled(..))).count();
    }
    assert!(cancelled > 0);
}

#[test]
fn constant_misprediction_raises_no_alarm_and_a_planted_fault_still_does() {
    let jitter = |_, world: &World| Input::default().walking(Angle((world.tick() * 9000) as u16).direction());
    let mut table = Table::new(&foundry(1, 2), Conditions::new(0.1, 150), 0, 150);
    table.run(700, |_| true, jitter);
    table.settle(150);

    let mut table = Table::new(&foundry(1, 2), Conditions::new(0.1, 150), 0, 150);
    table.peers[1].driver.plant_fault(77, nudge);
    table.run(700, |_| true, jitter);
    for peer in &table.peers {
        assert_eq!(peer.driver.desync().map(|found| (found.tick, &found.odd_peers[..])), Some((77, &[1][..])));
        assert_eq!(peer.notices.iter().filter(|notice| matches!(notice, Notice::Desync(_))).count(), 1);
    }
}

#[test]
fn a_stalled_peer_loses_no_correction_and_each_command_runs_exactly_once() {
    let (mut table, mut given) = (Table::new(&foundry(2, 4), Conditions::new(0.2, 60), 2, 400), 0);
    let mut think = |seat: u8, world: &World| {
        let gives = world.tick() < 300 && world.tick() % 3 == u64::from(seat) % 3;
        given += usize::from(gives);
        if gives { Input::default().with(Command::Cancel) } else { Input::default() }
    };
    table.run(150, |_| true, &mut think);
    table.run(200, |seat| seat != 2, &mut think);
    table.run(600, |_| true, &mut think);
    assert!(table.total(|stats| stats.stalls) > 500);
    assert_eq!(table.settle(400).iter().filter(|event| event.what.name() == "refused").count(), given);
}

#[test]
fn after_a_desync_the_journal_is_kept_and_the_match_stalls_at_its_limit() {
    let mut table = Table::new(&foundry(3, 3), Conditions::new(0.0, 20), 2, 5000);
    table.peers[0].driver.plant_fault(40, nudge);
    table.run(900, |_| true, bots(3));
    for Peer { driver, .. } in &table.peers {
        assert_eq!((driver.world().tick(), driver.world().oldest_tick()), (39 + UNAGREED_TICKS, 39));
        assert_eq!(driver.desync().unwrap().odd_peers, [0]);
    }
}

#[test]
fn a_match_long_enough_for_keyframes_verifies() {
    let mut table = Table::new(&foundry(4, 2), Conditions::new(0.1, 60), 2, 1900);
    table.run(2300, |_| true, bots(4));
    assert!(table.settle(1900).iter().any(|event| event.what.name() == "crafted"));
}

#[test]
fn garbage_and_strangers_are_dropped_and_counted() {
    let mut table = Table::new(&foundry(5, 2), Conditions::new(0.0, 20), 2, 60);
    table.network.endpoint(1).send(&0, b"hello");
    table.network.endpoint(9).send(&0, &[]);
    table.run(150, |_| true, bots(5));
    table.settle(60);
    assert_eq!(table.total(|stats| stats.datagrams_dropped), 2);
}

#[test]
fn a_sink_that_fails_does_not_stop_the_match() {
    let mut table = Table::new(&foundry(6, 2), Conditions::new(0.0, 20), 2, 600);
    table.peers[0].driver.record(io::Cursor::new([0; 3000])).unwrap();
    table.run(700, |_| true, bots(6));
    assert_eq!(table.peers[0].driver.agreed_tick(), 600);
    assert_eq!(table.peers[0].notices.iter().filter(|notice| matches!(notice, Notice::RecordingStopped(_))).count(), 1);
}

#[test]
fn a_world_and_a_driver_can_move_between_threads() {
    fn share<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(move || value).join().unwrap()
    }
    let table = Table::new(&share(foundry(7, 1)), Conditions::new(0.0, 0), 0, 5);
    let mut driver = share(table.peers.into_iter().next().unwrap().driver);
    (0..8).for_each(|_| _ = driver.advance().unwrap());
    assert_eq!(driver.agreed_tick(), 5);
}

#[test]
fn bots_play_the_embedded_level_to_its_end() {
    let (mut world, mut think, mut used) = (foundry(0, 4), bots(0), BTreeSet::new());
    for _ in 0..30_000 {
        let inputs = [0, 1, 2, 3].map(|seat| think(seat, &world));
        world.step(&inputs, &[]);
        used.extend(world.events().iter().filter_map(|event| match event.what {
            Happening::Activated { prop, .. } => world.content().prop_id(prop).map(String::from),
            Happening::TraversalEnded { landed: true, .. } => Some("a traversal".into()),
            Happening::Crafted { recipe, .. } => Some(world.content().recipe(recipe).id.clone()),
            _ => None,
        }));
    }
    for id in [
        "key.store",
        "door.store",
        "gate.power",
        "lift.down",
        "nest",
        "a traversal",
        "foreman",
        "barrel",
        "crate",
        "trader",
        "locker",
        "sign",
        "valve",
        "keypad",
        "chest",
        "bell",
        "chute",
        "smelt",
        "sift",
        "forge_blade",
    ] {
        assert!(used.contains(id), "{id} is not in {used:?}");
    }
}

#[test]
fn a_thrown_crate_that_lands_on_a_plate_opens_a_door_alike_on_four_peers() {
    let level = "prop = [{ id = 'crate', kind = 'body', at = [1, 0] }, { id = 'door', kind = 'door', at = [0, 9], activation = 'indirect' },
        { id = 'plate', kind = 'plate', at = [7, 0], size = [2, 2, 0.1], outputs = [{ to = 'door', action = 'open' }] }]";
    let world = World::with_seats(compile(&Rules::standard(), level), 1, 4);
    let (mut table, thing) =
        (Table::new(&world, Conditions::new(0.15, 80), 1, 260), world.content().find_prop("crate").unwrap());
    table.run(
        900,
        |_| true,
        |seat, world| match (seat, world.tick()) {
            (2, 10) => Input::default().with(Command::verb(verbs::GRAB, thing)),
            (2, 90) => Input::default().with(Command::Throw),
            (2, _) => Input::default(),
            (_, tick) => Input::default().walking(Angle((tick * 3000) as u16).direction()),
        },
    );
    table.settle(260);
    assert!(table.total(|stats| stats.rollbacks) > 100);
    assert!(table.peers.iter().all(|peer| peer.driver.world().find_prop("door").unwrap().state() == PropState::Open));
}
