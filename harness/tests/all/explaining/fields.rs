//! A fault in each field of each table.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use tickwire_sim::*;

use super::{report_of, testimony, with_report};
use crate::mutations::mutations;
use crate::random::{Players, level};
use crate::scenario::{P0, compile, with_lua};

/// The path to the one plain value in which two values differ.
fn path_to(a: &Value, b: &Value) -> Vec<String> {
    let parts = |value: &Value| -> Vec<(String, Value)> {
        let items = value.items().iter().enumerate().map(|(at, item)| (at.to_string(), item.clone()));
        value.entries().iter().cloned().chain(items).collect()
    };
    let step = parts(a).into_iter().zip(parts(b)).find(|(a, b)| a.1.to_bytes() != b.1.to_bytes());
    step.map_or_else(Vec::new, |(a, b)| [vec![a.0], path_to(&a.1, &b.1)].concat())
}

/// Worlds that fill the tables which random play does not: a storm of signals, and a saved game with a skill learnt and
/// with records of props that the level has lost.
fn rare_worlds() -> Vec<World> {
    let relays: String = (0..2 * limits::SIGNALS_PER_TICK).map(|_| "'sink', ").collect();
    let storm = format!(
        "script = [{{ id = 's', on = {{ after = '1t' }}, then = [{{ signal = 'source' }}] }}]
        prop = [{{ id = 'source', kind = 'relay', outputs = [{relays}] }}, {{ id = 'sink', kind = 'relay' }}]"
    );
    let rules = Rules::standard();
    let level = |props: &str| compile(&rules, &format!("player = {{ skills = {{ a = 1 }} }}\nprop = [{props}]"));
    let mut saved = World::with_seats(level("{ id = 'lever', kind = 'switch', at = [1, 0] }"), 0, 1);
    saved.step(&[Input::default().with(Command::verb(verbs::USE, saved.content().find_prop("lever").unwrap()))], &[]);
    let key = Value::of(&(P0, "a")).unwrap();
    let value = Value::Table(vec![("level".into(), Value::Int(3))]);
    saved.plant_fault(&Record { table: "skill".into(), key, value }).unwrap();
    let loaded = World::load(level(""), &saved.save().unwrap(), [PlayerId(0)]).unwrap().world;
    let lair = "enemy = [{ id = 'hunter', hunts = true }]\nroom = [{ id = 'hall' }, { id = 'lair' }]
        prop = [{ kind = 'spawner', room = 'lair', at = [0, 0], enemy = 'hunter', running = true }]";
    let mut lurking = World::with_seats(compile(&rules, lair), 0, 1);
    (0..30).for_each(|_| _ = lurking.step(&[], &[]));
    vec![World::with_seats(compile(&rules, &storm), 0, 1), loaded, lurking, travelled_world(), bereft_world()]
}

/// One that has lost the template of a saved copy, and has more deaths to handle than two ticks have steps for.
fn bereft_world() -> World {
    let lua = "on.start(function() spawn('bell', 'world', 0, 5) end)";
    let level = with_lua("prop = [{ id = 'bell', kind = 'plain', template = true }]", lua).0.unwrap();
    let mut saved = World::with_seats(level, 0, 1);
    saved.step(&[], &[]);
    let lua = "on.join(function()
            for i = 1, 40 do spawn_enemy('rat', 'world', 2 * i, 9).facts.worth = 1 end
            for _, rat in ipairs(enemies()) do rat:hurt(999) end
        end)
        on.death('rat', function(rat) for i = 1, 1000 do facts.work = i end end)";
    let level = with_lua("enemy = [{ id = 'rat' }]", lua).0.unwrap();
    let mut world = World::load(level, &saved.save().unwrap(), []).unwrap().world;
    world.step(&[], &[Control::Join { seat: 0, player: PlayerId(0) }]);
    world
}

/// One that remembers a level, owes a player who has left, and has been given what only a saved game holds.
fn travelled_world() -> World {
    let level = "player = { slots = 0 }\nitem = [{ id = 'i0' }]
        prop = [{ id = 'p0', kind = 'switch', at = [1, 0], outputs = [{ to = 'p1', delay = '2t', times = 1 }] }, { id = 'p1', kind = 'counter' }]
        script = [{ id = 'a', on = { change = 'p1' }, then = [{ give = 'i0' }, { damage = 1 }, { stop_timer = 'b' }] },
                  { id = 'b', on = { every = '9s' }, then = [] }]";
    let rules = Rules::standard();
    let hub = World::with_seats(compile(&rules, "name = 'Hub'"), 0, 1);
    let mut world = hub.travel(compile(&rules, level)).unwrap().world;
    world.step(&[Input::default().with(Command::verb(verbs::USE, PropId::FIRST))], &[]);
    for _ in 0..2 {
        world.step(&[], &[Control::Leave { seat: 0 }]);
    }
    for record in world.save().unwrap().records {
        world.plant_fault(&record).unwrap();
    }
    world
}

#[test]
fn diff_names_the_tick_the_record_and_the_field_of_a_fault_in_any_field_of_any_table() {
    // By table and path: the world before the tick, the tick's inputs, and the wrong record.
    let mut plants = BTreeMap::<(String, String), (World, Vec<Input>, Record)>::new();
    let mut fields = BTreeSet::new();
    for mut world in (0..60).map(|seed| World::with_seats(level(seed), seed, 3)).chain(rare_worlds()) {
        let mut players = Players::new(world.seed());
        let mut tried = BTreeSet::new();
        for _ in 0..if world.content().props().len() > 2 { 100 } else { 1 } {
            let (inputs, controls) = players.turn(&world);
            let before = world.clone();
            world.step(&inputs, &controls);
            for record in world.records().unwrap().into_iter().filter(|_| controls.is_empty()) {
                let set =
                    record.value.entries().iter().filter(|entry| entry.1 != Value::Null && entry.1.items().len() != 1);
                if !tried.insert((record.table.clone(), set.map(|entry| entry.0.clone()).collect::<Vec<_>>())) {
                    continue;
                }
                fields.extend(record.value.entries().iter().map(|entry| (record.table.clone(), entry.0.clone())));
                for value in mutations(&record.value).into_iter().chain([Value::Null]) {
                    let path =
                        if value == Value::Null { String::new() } else { path_to(&record.value, &value).join(".") };
                    let key = (record.table.clone(), path);
                    let wrong = Record { value, ..record.clone() };
                    if !plants.contains_key(&key) && world.clone().plant_fault(&wrong).is_ok() {
                        plants.insert(key, (before.clone(), inputs.clone(), wrong));
                    }
                }
            }
        }
    }
    let is_planted = |table: &str, field: &str| {
        plants.keys().any(|(own, path)| own == table && (field.is_empty() || path.split('.').next() == Some(field)))
    };
    // Kinds that have no state name a table that stays empty, and only a game's own code moves anything late.
    let missed_tables: Vec<_> = Rules::standard()
        .tables()
        .filter(|&table| ![NoState::NAME, "tickwire:late leg"].contains(&table))
        .filter(|table| !is_planted(table, ""))
        .collect();
    let missed_fields: Vec<_> = fields.iter().filter(|(table, field)| !is_planted(table, field)).collect();
    assert!(missed_tables.is_empty() && missed_fields.is_empty(), "{missed_tables:?} {missed_fields:?}");

    for ((table, path), (before, inputs, wrong)) in &plants {
        let sides =
            [testimony(before, 0, inputs, |_| {}), testimony(before, 1, inputs, |it| it.plant_fault(wrong).unwrap())];
        let found = with_report(&report_of(before, sides)).json(&["diff", "r.twd"], 1);
        let [difference] = &found["differences"].as_array().unwrap()[..] else { panic!("{table} {path}: {found}") };
        let record = difference["record"].as_str().unwrap();
        let mut ids = wrong.key.items().iter().chain([&wrong.key]).filter_map(Value::as_text);
        assert!(
            record.split('[').next() == Some(table) && ids.all(|id| record.contains(id)),
            "{table} {path}: {found}"
        );
        assert_eq!(difference["field"], if path.is_empty() { "*" } else { path }, "{table}");
        assert_ne!(difference["a"], difference["b"], "{table} {path}");
        let verdict = json!([found["first_bad_tick"], found["fault"], found["departs"]]);
        assert_eq!(verdict, json!([before.tick() + 1, "changed_outside_tick", ["b"]]), "{table} {path}");
    }
    println!("{} faults in {} tables", plants.len(), Rules::standard().tables().count());
}
