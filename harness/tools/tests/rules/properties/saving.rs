//! What must hold of saved games and of travel, on any level and at any tick.

use std::collections::BTreeSet;

use tickwire_sim::*;
use tickwire_tools::internal::check_arrival;

use super::interruptions::{Rough, assert_all_were_interrupted, assert_nothing_is_in_a_wall};
use super::random::{Random, level_text};
use super::seeds;
use crate::scenario::compile;

fn saved(world: &World) -> SavedGame {
    SavedGame::from_bytes(&world.save().unwrap().to_bytes()).unwrap()
}

/// A loaded world differs only in that its ticks count from 0 again.
fn state_of(world: &World) -> Vec<Record> {
    world.records().unwrap().into_iter().filter(|record| record.table != "clock").collect()
}

#[track_caller]
fn assert_same_state(played: &World, loaded: &World, seed: u64) {
    let [played, loaded] = [played, loaded].map(state_of);
    let only_in = |a: &[Record], b: &[Record]| Vec::from_iter(a.iter().filter(|it| !b.contains(it)).cloned());
    assert!(played == loaded, "seed {seed}: {:?} became {:?}", only_in(&played, &loaded), only_in(&loaded, &played));
}

#[test]
fn saving_loading_and_playing_on_gives_the_events_and_states_of_playing_on() {
    let mut seen = BTreeSet::new();
    for seed in 0..seeds(60) {
        let mut game = Rough::new(seed);
        for _ in 0..8 {
            for _ in 0..game.random.below(12) {
                game.step();
                // These are over too soon to be caught by chance.
                if game.world.actors().any(|(actor, _)| game.world.traversal(actor).is_some()) {
                    break;
                }
            }
            // Loading fills the seats from 0.
            let players = Vec::from_iter(
                game.world.seats().zip(0..).map_while(|((seat, player), at)| (seat == at).then_some(player)),
            );
            if players.len() < game.world.seats().count() {
                continue;
            }
            (0..4).for_each(|seat| game.note(seat, "save"));
            let arrival = World::load(game.world.content().clone(), &saved(&game.world), players).unwrap();
            let mut loaded = arrival.world;
            assert!(
                arrival.left_behind.is_empty() && loaded.events().iter().all(|event| event.what.name() == "joined")
            );
            assert_same_state(&game.world, &loaded, seed);
            for _ in 0..12 {
                let (inputs, controls) = game.step();
                let mut events = loaded.step(&inputs, &controls).to_vec();
                for event in &mut events {
                    event.tick = game.world.tick();
                }
                assert_eq!(events, game.world.events(), "seed {seed}");
            }
            assert_same_state(&game.world, &loaded, seed);
        }
        seen.append(&mut game.seen);
    }
    assert_all_were_interrupted(&seen, &["save"]);
}

/// Each line of a random level has the same ids as that line of any other, so swapping some is an edit that compiles.
fn edited(level: &str, random: &mut Random) -> String {
    let other = level_text(random.below(u32::MAX).into());
    let lines = level.lines().filter(|line| !line.starts_with("tick_rate")).zip(other.lines());
    let mut text: String = lines.map(|(old, new)| format!("{}\n", if random.one_in(5) { new } else { old })).collect();
    text = text.replace("i9", "i3");
    for (old, new) in
        [("i3", "i9"), ("ammo = 'i1'", "ammo = 'i0'"), ("magazine = 2", "magazine = 1"), ("slots = 4", "slots = 3")]
    {
        if random.one_in(3) {
            text = text.replace(old, new);
        }
    }
    format!("tick_rate = {}\n{text}", random.pick(&[60, 60, 20, 144]))
}

/// The plates, live gates and counters whose state is not what their inputs make it.
fn contradictions(world: &World) -> BTreeSet<String> {
    let touches = |plate: &PropRef<'_>| {
        let actors = world
            .actors()
            .filter(|&(actor, _)| !world.is_dead(actor))
            .filter_map(|(actor, _)| world.actor_bounds(actor));
        let bodies = world.props().filter(|it| it.kind() == "body").filter_map(|it| Some((it.room()?, it.bounds())));
        actors.chain(bodies).any(|(room, bounds)| Some(room) == plate.room() && bounds.touches(&plate.bounds()))
    };
    let is_right = |prop: &PropRef<'_>| {
        if let Some(plate) = prop.as_kind::<props::Plate>().filter(|plate| plate.def.weight > Fx::ZERO) {
            prop.is_on() == (prop.is_enabled() && plate.def.is_pressed_by(world, world.occupants(prop.id())))
        } else if prop.kind() == "plate" {
            prop.is_on() == (prop.is_enabled() && prop.activation() == Activation::Trigger && touches(prop))
        } else if prop.as_kind::<props::Gate>().is_some_and(|gate| gate.def.live) && prop.is_enabled() {
            prop.is_on()
                == world.content().inputs(prop.id()).any(|input| world.prop(input).is_some_and(|it| it.is_on()))
        } else {
            prop.as_kind::<props::Counter>().is_none_or(|it| it.state.value < it.def.count + u32::from(!it.def.repeat))
        }
    };
    let in_play = world.props().filter(|prop| prop.charges_left() != Some(0) && prop.state() != PropState::Depleted);
    in_play.filter(|prop| !is_right(prop)).map(|prop| prop.name().into()).collect()
}

/// A signal may be on its way, so only what stays wrong for some ticks counts.
#[track_caller]
fn assert_is_sound(before: &SavedGame, world: &World, context: &str) {
    check_arrival(before, world).unwrap_or_else(|violation| panic!("{context}: {violation:?}"));
    assert_nothing_is_in_a_wall(world, context);
    let mut world = world.clone();
    let mut wrong = contradictions(&world);
    for _ in 0..8 {
        world.step(&[], &[]);
        assert_nothing_is_in_a_wall(&world, context);
        wrong = &wrong & &contradictions(&world);
    }
    assert_eq!(wrong, BTreeSet::new(), "{context}");
}

/// Without a further edit, that is.
#[track_caller]
fn assert_nothing_that_waits_comes_back(world: &World, save: &SavedGame, seed: u64) {
    let loaded = World::load(world.content().clone(), save, world.seats().map(|seat| seat.1)).unwrap();
    let replaced = loaded.left_behind.iter().filter(|it| it.1.to_string().starts_with("newer state")).count();
    let [before, after] =
        [world, &loaded.world].map(|world| state_of(world).iter().filter(|it| it.table == "unplaced").count());
    assert_eq!(before, after + replaced, "seed {seed}");
}

#[test]
fn after_any_edit_no_item_is_lost_or_doubled_and_no_prop_contradicts_its_inputs() {
    let mut waited = 0;
    for seed in 0..seeds(40) {
        let mut game = Rough::new(seed);
        let mut level = level_text(seed);
        for round in 0..4 {
            for _ in 0..game.random.below(80) {
                game.step();
            }
            let save = saved(&game.world);
            assert_nothing_that_waits_comes_back(&game.world, &save, seed);
            level = edited(&level, &mut game.random);
            let players = Vec::from_iter((0..5).filter(|_| !game.random.one_in(4)).take(4).map(PlayerId));
            let arrival = World::load(compile(game.world.rules(), &level), &save, players).unwrap();
            assert_is_sound(&save, &arrival.world, &format!("seed {seed}, round {round}"));
            waited += arrival.left_behind.len();
            game.world = arrival.world;
        }
    }
    assert!(waited > 100);
}

#[test]
fn no_trip_among_levels_loses_or_doubles_an_item() {
    for seed in 0..seeds(15) {
        let mut game = Rough::new(seed);
        let levels = [
            level_text(seed),
            level_text(!seed).replace("i3", "i9"),
            format!("tick_rate = 25\n{}", level_text(seed + 1)),
        ];
        // What an audience gives as the players leave is told of in the level that they leave, where the check cannot see.
        let levels =
            levels.map(|text| compile(game.world.rules(), &text.replace("on_leave = [{ give", "on_leave = [{ cure")));
        game.world = World::with_seats(levels[0].clone(), seed, 4);
        for round in 0..6 {
            for _ in 0..game.random.below(60) {
                game.step();
            }
            let next = &levels[game.random.below(3) as usize];
            let joiner = World::restore(game.world.content().clone(), &game.world.snapshot()).unwrap();
            let arrived = game.world.travel(next.clone()).unwrap().world;
            assert_eq!(joiner.travel(next.clone()).unwrap().world.hash(), arrived.hash(), "seed {seed}");
            assert_eq!(World::restore(next.clone(), &arrived.snapshot()).unwrap().first_difference(&arrived), None);
            assert_is_sound(&saved(&game.world), &arrived, &format!("seed {seed}, round {round}"));
            game.world = arrived;
        }
    }
}
