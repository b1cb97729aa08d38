//! Prediction, stalls, pacing and hashes, with everyone there from first to last.

use std::collections::BTreeSet;
use std::io;
use std::time::Duration;

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;
use crate::random::{Players, level};
use crate::scenario::{self, compile};

fn delayed(input_delay: usize) -> Settings {
    settings(|settings| settings.input_delay = input_delay)
}

fn turning(_: u8, world: &World) -> Input {
    Input::default().walking(Angle((world.tick() * 9000) as u16).direction())
}

fn odd_peers(peer: &Peer) -> Vec<(Tick, &[u8])> {
    let alarms =
        peer.notices.iter().filter_map(|notice| if let Notice::Desync(found) = notice { Some(found) } else { None });
    alarms.map(|found| (found.tick, &found.odd_peers[..])).collect()
}

#[test]
fn peers_on_a_bad_network_equal_a_plain_run_record_the_same_bytes_and_settle_each_prediction_once() {
    let mut cancelled = 0;
    for seed in 0..6 {
        let mut conditions = Conditions::new(0.06 * seed as f64, 70);
        conditions.duplicates = Chance::per_million(100_000);
        let world = World::with_seats(level(seed), seed, 2 + seed as u8 % 3);
        let mut game = Match::new(&world, conditions, delayed(seed as usize % 3), 200);
        let mut players = Players::new(seed);
        game.finish_and_check(&mut |seat, world| players.turn(world).0[usize::from(seat)]);
        assert!(game.peers.iter().all(|peer| peer.replay.bytes() == game.peers[0].replay.bytes()));
        assert!(game.total(|stats| stats.rollbacks) > 50);
        cancelled += game.peers[0].count(|notice| matches!(notice, Notice::Cancelled { .. }));
    }
    assert!(cancelled > 0);
}

#[test]
fn constant_misprediction_raises_no_alarm_and_a_planted_fault_still_does() {
    let mut game = Match::new(&foundry(1, 2), Conditions::new(0.1, 150), delayed(0), 150);
    game.finish_and_check(&mut turning);
    assert!(game.total(|stats| stats.rollbacks) > 50);

    let mut game = Match::new(&foundry(1, 2), Conditions::new(0.1, 150), delayed(0), 150);
    game.peers[1].driver.plant_fault(77, corrupt);
    game.run(700, &mut turning);
    assert!(game.peers.iter().all(|peer| odd_peers(peer) == [(77, &[1][..])]));
}

#[test]
fn a_stalled_peer_loses_no_correction_and_each_command_runs_exactly_once() {
    let patient = settings(|settings| settings.idle_after = settings.timeout);
    let mut game = Match::new(&foundry(2, 4), Conditions::new(0.2, 60), patient, 400);
    let think = &mut |seat: u8, world: &World| match world.tick() % 3 == u64::from(seat) % 3 {
        true => Input::default().with(Command::Equip { slot: 100 + world.tick() as u16 }),
        false => Input::default(),
    };
    game.run(150, think);
    game.peers[2].is_polled = false;
    game.run(200, think);
    game.peers[2].is_polled = true;
    let refused = game.finish_and_check(think).events.iter().filter(|event| event.what.name() == "refused").count();
    assert!(game.total(|stats| stats.stalls) > 500 && refused > 400);
    assert_eq!(refused, game.peers.iter().map(|peer| peer.given.len()).sum::<usize>());
}

#[test]
fn an_odd_peer_that_stays_keeps_its_journal_stalls_at_the_limit_and_is_then_left_behind() {
    let stubborn = settings(|settings| settings.rejoin_after_desync = false);
    let mut game = Match::new(&foundry(3, 3), Conditions::new(0.0, 20), stubborn, 900);
    let think = &mut bots(3);
    game.peers[0].driver.plant_fault(40, corrupt);
    game.run(850, think);
    for peer in &game.peers {
        assert_eq!((peer.world().tick(), peer.world().oldest_tick()), (39 + UNAGREED_TICKS, 39));
        assert_eq!(odd_peers(peer), [(40, &[0][..])]);
    }
    game.finish(think);
    assert_eq!(game.peers[1].departures(), [(0, Departure::Desynced)]);
    assert_eq!(game.peers[1].world().hash(), game.peers[2].world().hash());
    assert_eq!(game.peers[0].world().seats().count(), 1);
}

#[test]
fn pure_lockstep_never_predicts_keeps_its_pace_and_finds_a_desync() {
    let lockstep = settings(|settings| (settings.max_prediction, settings.input_delay) = (0, 7));
    let mut game = Match::new(&foundry(8, 3), Conditions::new(0.1, 50), lockstep.clone(), 400);
    let think = &mut bots(8);
    game.run_to(1, think);
    assert!(game.run_until(think, |game| game.peers[0].driver.confirmed_tick() == 400) < 440);
    game.finish_and_check(think);
    assert_eq!(game.total(|stats| stats.rollbacks), 0);
    assert!(game.peers.iter().all(|peer| peer.count(|notice| matches!(notice, Notice::Predicted { .. })) == 0));

    let mut game = Match::new(&foundry(8, 3), Conditions::new(0.1, 50), lockstep, 200);
    game.peers[2].driver.plant_fault(60, corrupt);
    game.finish(&mut idle);
    assert!(game.peers.iter().all(|peer| odd_peers(peer) == [(60, &[2][..])]));
}

#[test]
fn the_world_moves_at_the_tick_rate_however_often_it_is_polled() {
    for poll_ms in [1, 7, 16, 50, 125] {
        let network = Network::new(Conditions::new(0.0, 0), 0);
        let mut alone = Driver::host(foundry(0, 1), network.endpoint(0), &Settings::playing([PlayerId(0)])).unwrap();
        while network.now() < Duration::from_secs(2) {
            network.pass(Duration::from_millis(poll_ms));
            alone.advance().unwrap();
        }
        assert!((120..=122).contains(&alone.confirmed_tick()), "{} at {poll_ms} ms", alone.confirmed_tick());
        assert!(alone.until_next_tick() <= FRAME);
    }
}

#[test]
fn a_peer_that_is_ahead_slows_down_until_the_other_is_level() {
    let roomy = settings(|settings| settings.max_prediction = 30);
    let mut game = Match::new(&foundry(9, 2), Conditions::new(0.0, 30), roomy, 2000);
    let gap = |game: &Match| game.peers[0].world().tick().abs_diff(game.peers[1].world().tick());
    game.run(100, &mut idle);
    game.peers[1].is_polled = false;
    game.run(32, &mut idle);
    game.peers[1].is_polled = true;
    game.run(2, &mut idle);
    assert!(gap(&game) > 10);
    game.run(200, &mut idle);
    assert!(gap(&game) <= 2, "{}", gap(&game));
    let before = game.peers[0].world().tick();
    game.run(300, &mut idle);
    assert!(game.peers[0].world().tick() - before >= 298);
    let stats = game.peers[0].driver.stats();
    let link = game.peers[0].driver.peers().next().unwrap();
    assert!((60..100).contains(&stats.round_trip.as_millis()) && link.round_trip == stats.round_trip);
    assert!(link.players == [PlayerId(1)] && link.bytes_sent > 10_000 && link.bytes_received <= stats.bytes_received);
}

#[test]
fn a_trigger_is_raised_once_on_one_tick_everywhere() {
    let mut game = Match::new(&foundry(10, 3), Conditions::new(0.2, 60), delayed(1), 200);
    game.run_to(50, &mut idle);
    for name in ["alarm", "dusk"].iter() {
        game.peers[0].driver.trigger(name).unwrap();
    }
    let raised = game.finish_and_check(&mut idle).frames.into_iter().flat_map(|frame| frame.controls);
    assert!(raised.eq(["alarm", "dusk"].map(|name| Control::Trigger { name: Tag::new(name) })));
}

#[test]
fn a_match_long_enough_for_keyframes_verifies() {
    let mut game = Match::new(&foundry(4, 2), Conditions::new(0.1, 60), delayed(2), 1900);
    assert!(game.finish_and_check(&mut bots(4)).events.iter().any(|event| event.what.name() == "crafted"));
}

#[test]
fn a_sink_that_fails_does_not_stop_the_match() {
    let mut game = Match::new(&foundry(6, 2), Conditions::new(0.0, 20), delayed(2), 600);
    let header = game.peers[0].replay.bytes().len();
    game.peers[0].driver.record(io::Cursor::new(vec![0; header + 500].into_boxed_slice())).unwrap();
    game.finish(&mut bots(6));
    assert_eq!(game.peers[0].driver.agreed_tick(), 600);
    assert_eq!(game.peers[0].count(|notice| matches!(notice, Notice::RecordingStopped(_))), 1);
}

#[test]
fn a_world_and_a_driver_can_move_between_threads() {
    fn share<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(move || value).join().unwrap()
    }
    let mut game = share(Match::new(&share(foundry(7, 1)), Conditions::new(0.0, 0), delayed(0), 5));
    assert_eq!(game.finish_and_check(&mut idle).frames.len(), 5);
}

#[test]
fn bots_play_the_embedded_level_to_its_end() {
    let mut world = foundry(0, 4);
    let mut think = bots(0);
    let mut used = BTreeSet::new();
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
    let mut game = Match::new(&world, Conditions::new(0.15, 80), delayed(1), 260);
    let thing = world.content().find_prop("crate").unwrap();
    game.finish_and_check(&mut |seat, world| match (seat, world.tick()) {
        (2, 10) => Input::default().with(Command::verb(verbs::GRAB, thing)),
        (2, 90) => Input::default().with(Command::Throw),
        (2, _) => Input::default(),
        (_, tick) => Input::default().walking(Angle((tick * 3000) as u16).direction()),
    });
    assert!(game.total(|stats| stats.rollbacks) > 100);
    assert!(game.peers.iter().all(|peer| peer.world().find_prop("door").unwrap().state() == PropState::Open));
}

#[test]
fn an_authority_gives_every_peer_the_same_verdicts_under_rollback() {
    /// Judges by the lamp, which the players race to flip, so a misprediction changes its verdict.
    struct ByLamplight;
    impl Authority for ByLamplight {
        fn judge(&self, view: &View, _: ActorId, command: &Command) -> Verdict {
            let lamp = view.content().find_prop("lamp").unwrap();
            match (*command == Command::verb(verbs::USE, lamp), view.prop(lamp).unwrap().is_on(), view.tick() % 2) {
                (true, ..) | (_, true, 0) => Verdict::Allowed,
                (_, true, _) => Verdict::Unavailable,
                (_, false, _) => Verdict::Denied,
            }
        }
    }
    let level =
        "prop = [{ id = 'lamp', kind = 'switch', at = [30, 0] }, { id = 'far', kind = 'switch', at = [40, 0] }]";
    let world = World::with_seats(compile(&scenario::game().authority(ByLamplight).build().unwrap(), level), 0, 3);
    let mut game = Match::new(&world, Conditions::new(0.1, 80), delayed(0), 300);
    let plain = game.finish_and_check(&mut |seat, world| {
        let target = world.content().find_prop(if seat == 0 { "far" } else { "lamp" }).unwrap();
        match world.tick().is_multiple_of(5 + 6 * u64::from(seat)) {
            true => Input::default().with(Command::verb(verbs::USE, target)),
            false => Input::default(),
        }
    });
    let refused = |why| {
        plain.events.iter().filter(move |e| matches!(e.what, Happening::Refused { refusal, .. } if refusal == why))
    };
    let denied = refused(Refusal::Denied).count();
    let too_far = refused(Refusal::OutOfReach).count();
    assert!(denied > 5 && too_far > 5 && game.peers[0].given.len() > denied + too_far + 5, "{denied} {too_far}");
    let unsaid = |it: &Notice| matches!(it, Notice::Cancelled { event, .. } if event.what.name() == "refused");
    assert!(game.peers[0].count(unsaid) > 0);
}
