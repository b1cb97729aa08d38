//! `new` and `list`.

use serde_json::json;

use crate::cli::{Sandbox, words};

#[test]
fn the_starter_level_is_clean_and_passes_its_script() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&["new", "my game/first"], 0)["script"], "my game/first.script");
    assert_eq!(sandbox.json(&["check", "my game/first.toml"], 0)["problems"], json!([]));
    let (out, _) = sandbox.run(&["run", "my game/first.toml", "--script", "my game/first.script"], 0);
    assert!(out.contains("7 of 7 expectations met"), "{out}");
}

#[test]
fn new_never_writes_over_a_file() {
    let sandbox = Sandbox::new();
    let script = sandbox.write("level.script", "mine");
    assert!(sandbox.run(&["new"], 2).1.contains("level.script: this file already exists"));
    assert!(sandbox.read("level.script") == b"mine" && !script.with_extension("toml").exists());
}

#[test]
fn list_gives_verbs_stations_and_recipes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "l.toml",
        "item = [{ id = 'ore' }, { id = 'bar' }]
        prop = [{ kind = 'plain', at = [0, 0], verbs = ['Kick'] }, { id = 'f', kind = 'station', at = [1, 2], station = 'forge' }]
        recipe = [{ id = 'smelt', station = 'forge', time = 1.5, inputs = [{ item = 'ore', count = 2 }], outputs = [{ item = 'bar', chance = 0.25 }] }]",
    );
    let listed = sandbox.json(&words("list l.toml"), 0);
    assert!(["kick", "use"].iter().all(|verb| listed["verbs"].as_array().unwrap().contains(&json!({ "id": verb }))));
    assert_eq!(listed["stations"], json!([{ "id": "forge", "props": ["f"] }]));
    assert_eq!(listed["recipes"][0]["outputs"], json!([{ "item": "bar", "count": 1, "chance": 0.25 }]));
    assert!(sandbox.run(&words("list l.toml"), 0).0.contains("smelt  2 ore -> 1 bar (25%), at forge, 1.5s"));
}
