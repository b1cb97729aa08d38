//! Tests on other people's data, which is not in this repository. Set `TICKWIRE_DATA` to its folder and pass
//! `--ignored`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tickwire_harness::files::{Source, load_level};
use tickwire_harness::import::{Imported, import};
use tickwire_sim::*;

use crate::authoring::importing::wires;
use crate::cli::{Sandbox, words};
use crate::scenario::{P0, compile, rules_with};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("TICKWIRE_DATA").expect("TICKWIRE_DATA names the data folder")).join(path)
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn a_published_recipe_book_is_checked_played_and_verified() {
    let sandbox = Sandbox::new();
    let level = data("recipes-factorio/level.toml");
    let level = level.to_str().unwrap();
    assert_eq!(sandbox.json(&["check", level], 0)["recipes"], 192);
    let demo = sandbox.json(&["demo", "--level", level], 0);
    let verified = sandbox.json(&["verify", demo["replay"].as_str().unwrap()], 0);
    assert_eq!(verified["replays"][0]["hash"], demo["peers"][3]["hash"]);
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn uranium_processing_gives_its_published_odds() {
    const CALLS: u32 = 100_000;
    let rules = rules_with(|ctx| {
        let content = ctx.content();
        ctx.give(P0, Stack::new(content.find_item("uranium-ore").unwrap(), 10));
        ctx.craft_now(P0, content.find_recipe("uranium-processing").unwrap()).unwrap();
    });
    let content = load_level(&rules, &data("recipes-factorio/level.toml")).unwrap().content;
    let rare = content.find_item("uranium-235").unwrap();
    let mut world = World::with_seats(content, 0, 1);
    let mut crafts = 0;
    let mut with_rare = 0;
    let mut with_both = 0;
    for _ in 0..CALLS {
        for event in world.step(&[], &[]) {
            if let Happening::Crafted { produced, .. } = &event.what {
                crafts += 1;
                with_rare += u32::from(produced.contains(&(rare, 1)));
                with_both += u32::from(produced.len() == 2);
            }
        }
    }
    assert_eq!((crafts, world.count(P0, rare)), (CALLS, 200 + u64::from(with_rare)));
    for (seen, chance) in [(with_rare, 0.007), (with_both, 0.007 * 0.993)] {
        let mean = f64::from(CALLS) * chance;
        let deviations = (f64::from(seen) - mean) / (mean * (1.0 - chance)).sqrt();
        println!("{seen} of {CALLS} against {mean:.1}: {deviations:+.2} standard deviations");
        assert!(deviations.abs() < 4.0);
    }
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn the_generator_gives_every_answer_in_its_authors_file() {
    let vectors = std::fs::read_to_string(data("vectors-random123/tests/kat_vectors")).unwrap();
    let rows = vectors
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>())
        .filter(|row| row.starts_with(&["philox4x32", "10"]));
    let check = |row: Vec<&str>| {
        let words: Vec<u32> = row[2..].iter().map(|word| u32::from_str_radix(word, 16).unwrap()).collect();
        assert_eq!(tickwire_sim::internal::philox(words[..4].try_into().unwrap(), [words[4], words[5]]), words[6..]);
    };
    assert!(rows.map(check).count() >= 3);
}

fn editor_files(folder: &Path) -> Vec<PathBuf> {
    let is_map = |path: &PathBuf| {
        [".ldtk", ".tmx", ".tmx.json", ".world", "title.json"]
            .iter()
            .any(|ending| path.to_str().unwrap().ends_with(ending))
    };
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries
        .flat_map(
            |path| if path.is_dir() { editor_files(&path) } else { Some(path).into_iter().filter(is_map).collect() },
        )
        .collect()
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn every_published_map_imports_checks_and_is_played_by_bots() {
    let files = editor_files(&data(""));
    assert!(files.len() > 70);
    for file in &files {
        let sandbox = Sandbox::new();
        let file = file.to_str().unwrap();
        sandbox.run(&["import", file, "-o", "l.toml"], 0);
        sandbox.run(&["import", file, "--map", "l.map.toml", "-o", "again.toml"], 0);
        assert!(sandbox.read("l.toml") == sandbox.read("again.toml"), "{file}");
        sandbox.run(&words("check l.toml"), 0);
        sandbox.run(&words("run l.toml --bots 2 --ticks 120 --synctest 8"), 0);
    }
}

fn imported(file: &Path, mapping: &str) -> Imported {
    import(&Rules::standard(), &[file], Some(Source::new("mapping", mapping)), "level".as_ref()).unwrap()
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn ldtks_top_down_sample_is_played_from_its_spawn_point() {
    let file = data("ldtk-official/app/extraFiles/samples/Typical_TopDown_example.ldtk");
    let level = imported(&file, include_str!("../../../examples/levels/topdown.map.toml"));
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", &level.text);
    let report = sandbox.json(&words("check l.toml"), 0);
    assert_eq!(report["props"], serde_json::json!({ "door": 9, "switch": 3, "pickup": 8 }));
    assert_eq!([&report["rooms"], &report["wires"]], [3, 4]);
    sandbox.write("s", include_str!("../../../examples/levels/topdown.script"));
    assert!(sandbox.run(&words("run l.toml --script s --synctest 8"), 0).0.contains("sync test passed"));
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn ldtks_top_down_sample_is_solved_to_behind_its_last_door() {
    let file = data("ldtk-official/app/extraFiles/samples/Typical_TopDown_example.ldtk");
    let mapping = include_str!("../../../examples/levels/topdown.map.toml");
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", imported(&file, &format!("neighbours = true\n{mapping}")).text);
    let goal = "pickup.3dde19d3 is depleted";
    let found = sandbox.json(&["solve", "l.toml", "--goal", goal, "-o", "s"], 0);
    assert!(found["unfinished"].is_null());
    let played = sandbox.json(&words("run l.toml --script s --synctest 8 --state"), 0);
    assert_eq!([&played["players"][0]["items"]["keya"], &played["players"][0]["items"]["keyb"]], [1, 1]);

    sandbox.write("apart.toml", imported(&file, mapping).text);
    let found = sandbox.json(&["solve", "apart.toml", "--goal", goal], 1);
    assert!(found["blocked_by"][0].as_str().unwrap().ends_with("has no way in: no portal leads there"));
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn each_button_of_a_published_tiled_game_moves_its_doors() {
    // The game lays three worlds over each other, so a button of one can be inside a wall of another.
    let mapping = "entity.door = { kind = 'door', activation = 'indirect' }
        entity.button = { kind = 'switch', outputs = '$link*' }
        entity.switch = { kind = 'switch', outputs = '$link*' }";
    let mut opened = 0;
    for file in editor_files(&data("tiled-colorless")) {
        let level = imported(&file, mapping);
        let content = &level.loaded.content;
        let spawn = level.text.lines().find(|line| line.starts_with("spawn")).unwrap();
        for button in content.props() {
            let (_, at) = content.place_of(button).unwrap();
            let beside_it = level.text.replace(spawn, &format!("spawn = [[{}, {}]]", at.x, at.y));
            let mut world = World::with_seats(compile(&Rules::standard(), &beside_it), 0, 1);
            world.step(&[Input::default().with(Command::verb(verbs::USE, button))], &[]);
            for door in content.wires(button).map(|wire| world.prop(wire.to.get()).unwrap()) {
                assert_eq!(door.state(), PropState::Open, "{} at {at}: {:?}", file.display(), world.events());
                opened += 1;
            }
        }
    }
    assert_eq!(opened, 72);
}

/// The classes and fields that wires depend on, each with three other words for it. Some are words that the guess knows.
const RENAMINGS: [(&str, [&str; 3]); 19] = [
    ("button", ["Pedal", "Crank", "Console"]),
    ("switch", ["Selector", "WallLever", "Dial2"]),
    ("door", ["Barrier", "Blockade", "Portcullis"]),
    ("Button", ["Pedal", "Crank", "Console"]),
    ("Door", ["Barrier", "Blockade", "Portcullis"]),
    ("SecretWall", ["FalseWall", "HiddenPanel", "SlidingRock"]),
    ("TriggerArea", ["Tripwire", "SensorZone", "EventZone"]),
    ("SpawnTrigger", ["AppearTrigger", "RevealSensor", "ShowTrigger"]),
    ("DespawnTrigger", ["VanishTrigger", "HideSensor", "ClearTrigger"]),
    ("Repeater", ["Echo", "Forwarder", "Splitter"]),
    ("targets", ["controls", "affects", "raises"]),
    ("onTrigger", ["fires", "then", "activates"]),
    ("refs", ["things", "shows", "objects"]),
    ("despawn", ["removes", "hides", "clears"]),
    ("group", ["team", "set", "bank"]),
    ("delay", ["lag", "pause", "seconds"]),
    ("center", ["orbit", "around", "hub"]),
    ("line", ["rail", "along", "course"]),
    ("position", ["marker", "dot", "node"]),
];

fn copy_renamed(from: &Path, to: &Path, choice: usize) {
    std::fs::create_dir_all(to).unwrap();
    for path in from.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let copy = to.join(path.file_name().unwrap());
        if path.is_dir() {
            copy_renamed(&path, &copy, choice);
        } else if let Ok(text) = std::fs::read_to_string(&path) {
            let mut text = text.replace("\"link_", ["\"wire", "\"opens ", "\"to_"][choice]);
            for (old, new) in RENAMINGS {
                text = text.replace(&format!("\"{old}\""), &format!("\"{}\"", new[choice]));
            }
            std::fs::write(copy, text).unwrap();
        }
    }
}

#[test]
#[ignore = "needs TICKWIRE_DATA"]
fn with_other_words_for_its_classes_and_fields_the_guess_finds_nine_in_ten_wires_and_no_wrong_one() {
    // An id's last part is the editor's, whatever kind was guessed.
    let all_wires = |folder: &Path| -> BTreeSet<_> {
        let of_file = |file: PathBuf| {
            let level = import(&Rules::standard(), &[&file], None, "level".as_ref()).unwrap();
            let ends =
                |wire: &String| wire.split('>').map(|id| id.rsplit('.').next().unwrap().to_owned()).collect::<Vec<_>>();
            let name = file.strip_prefix(folder).unwrap();
            wires(&level.loaded.content).iter().map(|wire| (name.to_owned(), ends(wire))).collect::<Vec<_>>()
        };
        editor_files(folder).into_iter().flat_map(of_file).collect()
    };
    let right = all_wires(&data(""));
    assert!(right.len() > 100);
    for choice in 0..3 {
        let sandbox = Sandbox::new();
        let folder = sandbox.write("here", "").with_file_name("data");
        copy_renamed(&data(""), &folder, choice);
        let found = all_wires(&folder);
        println!("{} of {} wires", found.len(), right.len());
        assert_eq!(found.difference(&right).next(), None);
        assert!(found.len() * 10 >= right.len() * 9, "{:?}", right.difference(&found).collect::<Vec<_>>());
    }
}
