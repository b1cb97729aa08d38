//! Who is refused and why, and what is dropped on arrival.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickwire_net::*;
use tickwire_replay::Difference;
use tickwire_sim::*;

use crate::fixture::*;
use crate::scenario::{VAULT, compile};

/// What a second player is told by a host that waits for them. The match must not have begun.
fn refusal(world: &World, rules: &Rules, change: impl FnOnce(&mut Settings)) -> String {
    let mut game = Match::hosted(world, Conditions::new(0.1, 30), short_timeout(), 100);
    let mut settings = game.settings_for(&[1]);
    change(&mut settings);
    game.join_with(rules, &settings, 0);
    game.run_until(&mut idle, |game| game.peers[1].error.is_some());
    assert_eq!((game.peers[0].world().tick(), game.peers[0].driver.stage()), (0, Stage::Gathering));
    assert!(game.peers[1].driver.advance().is_err());
    game.peers[1].error.as_ref().unwrap().to_string()
}

fn vault(rules: &Rules) -> World {
    World::with_seats(compile(rules, VAULT), 0, 2)
}

#[test]
fn another_game_version_or_key_is_refused_by_name() {
    let game = |name, version| Rules::builder(name, version).build().unwrap();
    let rules = game("mines", 2);
    let world = vault(&game("mines", 2));
    assert!(
        refusal(&world, &game("caves", 2), |_| {}).ends_with(r#"it is from the game "mines", and this is "caves""#)
    );
    assert!(refusal(&world, &game("mines", 3), |_| {}).ends_with("from version 2 of the game, and this is version 3"));
    assert!(refusal(&world, &rules, |own| own.key = MatchKey::new("guess")).ends_with("it has another key"));
    assert!(
        refusal(&world, &rules, |own| own.players = vec![PlayerId(0)]).ends_with("player 0 is already playing in it")
    );
}

/// The level with one value changed, for each value in it.
fn variants(value: &Value) -> Vec<Value> {
    let with = |at: usize, new: Value| {
        let mut copy = value.clone();
        match &mut copy {
            Value::List(items) => items[at] = new,
            Value::Table(entries) => entries[at].1 = new,
            _ => unreachable!(),
        }
        copy
    };
    let children: Vec<&Value> = value.items().iter().chain(value.entries().iter().map(|entry| &entry.1)).collect();
    match value {
        Value::Bool(flag) => vec![Value::Bool(!flag)],
        Value::Int(whole) => vec![Value::Int(whole + 1)],
        Value::Number(number) => vec![Value::Number(*number + Fx::ONE)],
        Value::Text(text) => vec![Value::Text(format!("{text}x")), Value::Text("77t".into())],
        _ => children
            .iter()
            .enumerate()
            .flat_map(|(at, child)| variants(child).into_iter().map(move |new| with(at, new)))
            .collect(),
    }
}

#[test]
fn a_change_to_any_field_of_the_level_is_refused_before_tick_one_and_named() {
    let rules = Rules::standard();
    let world = vault(&rules);
    let changed = variants(&Value::from_bytes(world.content().as_bytes()).unwrap());
    let mut levels: Vec<_> = changed.iter().filter_map(|level| rules.compile_value(level).ok()).collect();
    // A wall's corners are on the ground, so their height says nothing.
    assert_eq!(levels.extract_if(.., |level| level.hash() == world.content().hash()).count(), 4);
    assert!(levels.len() > 40, "{}", levels.len());
    for level in levels {
        let first = &Difference::of_levels(world.content().as_bytes(), level.as_bytes())[0];
        let told = refusal(&world, &rules, |own| own.level = Some(level));
        assert!(told.contains(&format!("it has another level: {}", first.record())), "{told}");
    }
    let level = |x: u8| compile(&rules, &format!("prop = [{{ id = 'Gate', kind = 'door', at = [{x}, 0] }}]"));
    let told = refusal(&World::with_seats(level(3), 0, 2), &rules, |own| own.level = Some(level(4)));
    assert_eq!(told, "cannot join the match: it has another level: prop[gate] at.0 is 3 there and 4 here");
}

#[test]
fn a_joiner_hears_when_nobody_answers_when_its_player_is_taken_and_when_the_match_is_over() {
    let mut game = Match::new(&vault(&Rules::standard()), Conditions::new(0.1, 30), short_timeout(), 200);
    game.run_to(10, &mut idle);
    let lost = game.join(&[5], 99);
    let twin = game.join(&[1], 0);
    game.finish_and_check(&mut idle);
    let late = game.join(&[6], 0);
    game.run(100, &mut idle);
    let told = [lost, twin, late].map(|at| game.peers[at].error.as_ref().unwrap().to_string());
    assert!(
        told[0].contains("answered for 1.0 s") && told[1].contains("player 1 is already") && told[2].ends_with("over")
    );
}

/// A transport that keeps a copy of all that it sends to the host.
struct Sniffer(Endpoint, Arc<Mutex<Vec<Vec<u8>>>>);

impl Transport for Sniffer {
    type Address = usize;

    fn send(&mut self, to: &usize, datagram: &[u8]) {
        self.1.lock().unwrap().extend((*to == 0).then(|| datagram.to_vec()));
        self.0.send(to, datagram);
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        self.0.receive()
    }

    fn now(&self) -> Duration {
        self.0.now()
    }
}

#[test]
fn garbage_stale_datagrams_and_a_wrong_key_are_dropped_and_counted_and_the_match_goes_on() {
    let mut game = Match::new(&foundry(5, 2), Conditions::new(0.0, 20), short_timeout(), 700);
    let think = &mut bots(5);
    let sent = Arc::default();
    let mut wire = game.network.endpoint(50);
    let sniffer = Sniffer(game.network.endpoint(40), Arc::clone(&sent));
    let mut visitor = Driver::join(&game.rules, sniffer, 0, &game.settings_for(&[2])).unwrap();
    for _ in 0..150 {
        game.frame(think);
        visitor.advance().unwrap();
    }
    assert_eq!(visitor.stage(), Stage::Playing);
    let dropped = |game: &Match| game.peers[0].driver.stats().dropped;
    let old: Vec<Vec<u8>> = sent.lock().unwrap().iter().skip(60).take(60).cloned().collect();
    // Once while their sender is still there, and once after it has left.
    for _ in 0..2 {
        let before = dropped(&game);
        for datagram in old.iter() {
            wire.send(&0, datagram);
        }
        game.run(5, think);
        assert_eq!(dropped(&game).stale - before.stale, 60);
        visitor.leave();
        game.run(60, think);
    }

    let before = dropped(&game);
    let cut = (0..old[0].len()).map(|length| old[0][..length].to_vec());
    let flipped = (0..old[0].len()).map(|at| [&old[0][..at], &[old[0][at] ^ 0x10], &old[0][at + 1..]].concat());
    let garbage: Vec<Vec<u8>> = cut.chain(flipped).chain([b"hello".to_vec(), vec![0xff; 1400]]).collect();
    for datagram in garbage.iter() {
        wire.send(&0, datagram);
    }
    game.run(5, think);
    assert_eq!(dropped(&game).unauthentic - before.unauthentic, garbage.len() as u64);

    let before = dropped(&game);
    game.join_with(&game.rules.clone(), &settings(|own| own.key = MatchKey::new("guess")), 0);
    game.finish_and_check(think);
    assert!(dropped(&game).unauthentic > before.unauthentic && dropped(&game).malformed == 0);
    assert_eq!(game.peers[0].departures(), [(2, Departure::Quit)]);
}

#[test]
fn settings_that_cannot_make_a_match_are_refused_at_once() {
    let host = |change: fn(&mut Settings)| {
        let endpoint = Network::new(Conditions::new(0.0, 0), 0).endpoint(0);
        Driver::host(foundry(0, 32), endpoint, &settings(change)).err().unwrap().to_string()
    };
    assert!(host(|own| own.input_delay = 31).contains("up to 30 ticks"));
    assert!(host(|own| own.players = vec![PlayerId(1); 2]).contains("listed twice"));
    assert!(host(|own| own.players = vec![PlayerId(77)]).contains("too few free seats"));
    assert!(host(|own| (own.max_players, own.wait_for) = (2, 3)).contains("more players than the most"));
    assert!(host(|own| own.timeout = Duration::ZERO).contains("timeout"));
}

#[test]
fn a_change_to_a_script_an_entry_an_activity_or_an_audience_is_refused_before_tick_one_and_named() {
    let text = "script = [{ id = 's', on = { after = 11 }, then = [] }]
        entry = [{ id = 'e', priority = 22 }]
        dialogue = [{ id = 'd', nodes = [{ text = '33' }] }]
        cinematic = [{ id = 'c', time = 44 }]
        audience = [{ id = 'a', if = [{ fact = 'f', equals = 55 }] }]";
    let rules = Rules::standard();
    let world = World::with_seats(compile(&rules, text), 0, 2);
    for (number, record) in
        [("11", "script[s]"), ("22", "entry[e]"), ("33", "dialogue[d]"), ("44", "cinematic[c]"), ("55", "audience[a]")]
    {
        let told = refusal(&world, &rules, |own| own.level = Some(compile(&rules, &text.replace(number, "7"))));
        assert!(told.contains(&format!("it has another level: {record}")), "{told}");
    }
}
