//! A saved game across edits to its maps.

use serde_json::{Value as Json, json};
use tickwire_sim::Rules;

use super::importing::objects;
use crate::cli::{Sandbox, words};
use crate::random::Random;
use crate::scenario::compile;

/// A walled hall with a player, a key, a crate and two coins that are tiles. `margins` are cells added on the left, top,
/// right and bottom.
fn hall([left, top, right, bottom]: [u32; 4]) -> String {
    let [width, height] = [left + 8 + right, top + 6 + bottom];
    let cell = |at: u32| match [at % width, at / width] {
        [x, y] if x == 0 || y == 0 || x == width - 1 || y == height - 1 => 1,
        [x, y] if y == top + 1 && [left + 1, left + 2].contains(&x) => 2,
        _ => 0,
    };
    let object = |id: u32, class: &str, x: u32| json!({ "id": id, "type": class, "x": (left + x) * 16, "y": (top + 2) * 16, "width": 16, "height": 16 });
    let tiles = json!({ "name": "walls", "data": (0..width * height).map(cell).collect::<Vec<_>>() });
    let things = json!({ "objects": [object(1, "Player", 2), object(2, "Key", 3), object(3, "Crate", 5)] });
    let set = json!({ "firstgid": 1, "tiles": [{ "id": 1, "type": "Coin" }] });
    json!({ "width": width, "height": height, "tilewidth": 16, "tileheight": 16, "tilesets": [set], "layers": [tiles, things] })
        .to_string()
}

#[test]
fn a_saved_game_is_the_same_however_its_map_grows_and_whatever_maps_come_and_go() {
    let sandbox = Sandbox::new();
    sandbox.write("hall.tmj", hall([0; 4]));
    sandbox.write("cave.tmj", hall([1; 4]).replace("Player", "Fern"));
    sandbox.write("s", "1 p0 use pickup.2\n2 p0 use pickup.1_1\n3 p0 move 0 -1\n20 p0 move 0 0");
    sandbox.run(&words("import hall.tmj -o l.toml"), 0);
    sandbox.run(&words("run l.toml --script s --save game.save"), 0);
    let loaded = || {
        let (output, warnings) = sandbox.run(&words("run l.toml --load game.save --ticks 1 --state --json"), 0);
        let state: Json = serde_json::from_str(&output).unwrap();
        let props = ["pickup.2", "pickup.1_1", "pickup.2_1", "body.3"].map(|id| state["props"][id].clone());
        (state["players"][0].clone(), props, warnings)
    };
    let first = loaded();
    assert_eq!(
        first.1.each_ref().map(|prop| prop["state"].as_str().unwrap()),
        ["depleted", "depleted", "closed", "closed"]
    );
    let mut random = Random::new(0, "margins");
    for _ in 0..12 {
        let margins = [(); 4].map(|()| random.pick(&[0, 0, 1, 7]));
        sandbox.write("hall.tmj", hall(margins));
        let files = random.pick(&["hall.tmj", "hall.tmj cave.tmj", "cave.tmj hall.tmj"]);
        sandbox.run(&words(&format!("import {files} -o l.toml")), 0);
        assert_eq!(loaded(), first, "{margins:?} {files}");
    }
}

#[test]
fn moving_things_about_leaves_the_origin_where_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("hall.tmj", hall([0; 4]));
    sandbox.run(&words("import hall.tmj -o l.toml"), 0);
    sandbox.write("hall.tmj", hall([0; 4]).replace("\"y\":32", "\"y\":48"));
    for level in ["l.toml", "fresh.toml"] {
        sandbox.run(&["import", "hall.tmj", "-o", level], 0);
    }
    assert_eq!(String::from_utf8(sandbox.read("l.toml")), String::from_utf8(sandbox.read("fresh.toml")));
}

/// Imports with `files`, and gives p0 and the warnings after the saved game has run for a moment.
fn reloaded(sandbox: &Sandbox, files: &str) -> (Json, String) {
    sandbox.run(&words(&format!("import {files} -o l.toml")), 0);
    let (output, warnings) = sandbox.run(&words("run l.toml --load game.save --ticks 5 --state --json"), 0);
    (serde_json::from_str::<Json>(&output).unwrap()["players"][0].take(), warnings)
}

fn saved(sandbox: &Sandbox, files: &str, script: &str) -> (Json, String) {
    sandbox.run(&words(&format!("import {files} -o l.toml")), 0);
    sandbox.write("s", script);
    sandbox.run(&words("run l.toml --script s --save game.save"), 0);
    reloaded(sandbox, files)
}

#[test]
fn a_key_that_was_taken_opens_the_lock_that_a_later_map_names_it_in() {
    for (others, held) in [
        (&[][..], json!({ "brass": 1 })),
        (&["Key name=iron"], json!({ "brass": 1, "key": 1 })),
        (&["Key name=iron", "Key"], json!({ "brass": 1, "key": 1 })),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.tmx", objects(&[&["Player", "Key name=brass"], others].concat()));
        sandbox.write("b.tmx", objects(&["Door key=brass", "Door key=iron"]));
        assert_eq!(saved(&sandbox, "a.tmx", "1 p0 use pickup.2").0["items"], json!({ "key": 1 }));
        sandbox.write("c.tmx", objects(&["Door key=iron"]));
        reloaded(&sandbox, "a.tmx c.tmx");
        for _ in 0..2 {
            let (player, warnings) = reloaded(&sandbox, "a.tmx b.tmx");
            assert_eq!((&player["items"], &*warnings), (&held, ""), "{others:?}");
        }
        sandbox.run(&words("run l.toml --load game.save --ticks 5 --save game.save"), 0);
        assert_eq!(reloaded(&sandbox, "a.tmx b.tmx").0["items"], held, "it is given once");
        assert_eq!(saved(&sandbox, "a.tmx b.tmx", "1 p0 use pickup.2").0["items"], json!({ "brass": 1 }));
    }
}

#[test]
fn a_new_map_with_another_grid_changes_the_scale_only_if_the_mapping_does() {
    let sandbox = Sandbox::new();
    sandbox.write("hall.tmj", hall([0; 4]));
    sandbox.write("attic.tmj", hall([0; 4]).replace("Player", "Fern").replace(":16", ":32"));
    saved(&sandbox, "hall.tmj", "1 p0 use pickup.2");
    let key_x = |arguments: &str| {
        reloaded(&sandbox, arguments);
        let level = compile(&Rules::standard(), &String::from_utf8(sandbox.read("l.toml")).unwrap());
        level.place_of(level.find_prop("pickup.2").unwrap()).unwrap().1.x.to_f64()
    };
    assert_eq!(key_x("attic.tmj hall.tmj"), 3.5);
    let guess = String::from_utf8(sandbox.read("l.map.toml")).unwrap();
    sandbox.write("m.toml", guess.replace("pixels_per_metre = 16", ""));
    assert_eq!(key_x("attic.tmj hall.tmj --map m.toml"), 3.5);
    sandbox.write("m.toml", guess.replace("pixels_per_metre = 16", "pixels_per_metre = 32"));
    assert_eq!(key_x("attic.tmj hall.tmj --map m.toml"), 1.75);
}

#[test]
fn a_map_keeps_its_room_when_another_of_its_name_comes_or_goes() {
    let sandbox = Sandbox::new();
    sandbox.write("town/start.tmj", hall([0; 4]));
    sandbox.write("cave/start.tmj", hall([0, 0, 7, 0]).replace("Player", "Fern"));
    let first = saved(&sandbox, "town/start.tmj", "1 p0 use pickup.2");
    let width = |files: &str, id: &str| {
        assert_eq!(reloaded(&sandbox, files), first);
        let level = compile(&Rules::standard(), &String::from_utf8(sandbox.read("l.toml")).unwrap());
        let walls = level.solids().iter().filter(|(room, _)| level.room(*room).id == id);
        walls.map(|(_, wall)| wall.max.x).max().unwrap().to_f64() - 1.0
    };
    for files in ["cave/start.tmj town/start.tmj", "town/start.tmj cave/start.tmj"] {
        assert_eq!(["start", "start.2"].map(|id| width(files, id)), [8.0, 15.0]);
    }
    sandbox.run(&words("import cave/start.tmj -o l.toml"), 0);
    assert!(String::from_utf8(sandbox.read("l.toml")).unwrap().contains("id = \"start.2\""));
}

#[test]
fn a_room_stays_in_place_when_rock_is_added_round_it_and_its_things_are_moved() {
    let cave = |[left, bottom]: [u32; 2], places: [[u32; 2]; 3]| {
        let [width, height] = [left + 10, 9 + bottom];
        let is_rock = |at: u32| !((left + 1..left + 9).contains(&(at % width)) && (1..8).contains(&(at / width)));
        let things = ["Player", "Chest", "Chest"].into_iter().zip(places).zip(1..).map(
            |((class, [x, y]), id)| json!({ "id": id, "type": class, "x": (left + x) * 16, "y": y * 16, "width": 16, "height": 16 }),
        );
        let data: Vec<u32> = (0..width * height).map(|at| is_rock(at).into()).collect();
        let layers = json!([{ "name": "walls", "data": data }, { "objects": things.collect::<Vec<_>>() }]);
        json!({ "width": width, "height": height, "tilewidth": 16, "tileheight": 16, "layers": layers }).to_string()
    };
    let sandbox = Sandbox::new();
    sandbox
        .write("m.toml", "solid = [{ layer = 'walls' }]\nentity = { Player.kind = 'spawn', Chest.kind = 'container' }");
    sandbox.write("cave.tmj", cave([0, 0], [[1, 5], [8, 6], [8, 7]]));
    let first = saved(&sandbox, "cave.tmj --map m.toml", "1 p0 move 0 0");
    sandbox.write("cave.tmj", cave([4, 1], [[7, 6], [2, 4], [4, 6]]));
    assert_eq!(reloaded(&sandbox, "cave.tmj --map m.toml"), first);
}

#[test]
fn keys_that_cannot_be_carried_over_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("a.tmx", objects(&["Key name=brass", "Key name=iron", "Door key=brass"]));
    sandbox.write("m.toml", "entity.Key = { kind = 'pickup', item = 'key' }");
    sandbox.run(&words("import a.tmx --map m.toml -o l.toml"), 0);
    let mapping = "entity.Key = { kind = 'pickup', item = '$name' }\nentity.Door = { kind = 'door', key = '$key' }
        script = [{ id = 'rekey.pickup.1.key', on = { after = 1 }, then = [{ damage = 1 }] }]";
    sandbox.write("m.toml", mapping);
    let output = sandbox.run(&words("import a.tmx --map m.toml -o l.toml"), 0).0;
    assert!(output.contains("not carried over, as") && output.contains("rekey.pickup.1.key"), "{output}");
}
