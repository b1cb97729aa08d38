//! `solve` at the command line.

use serde_json::json;

use super::{door, dungeon};
use crate::cli::{Sandbox, words};

const CUPBOARD: &str = "{ id = 'hook', kind = 'pickup', at = [3, 4], item = 'key' },
    { id = 'cupboard', kind = 'container', at = [6, 1], key = 'key', spend_key = true, items = { ore = 1 } }";

#[test]
fn the_starter_level_has_a_goal_and_its_solution_passes_as_a_script() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new"], 0);
    let found = sandbox.json(&words("solve level.toml -o way.script --record way.twr"), 0);
    assert_eq!(
        json!([found["verdict"], found["script"], found["softlocks"], found["blocked_by"]]),
        json!(["solved", "way.script", [], []])
    );
    let played = sandbox.json(&words("run level.toml --script way.script --synctest 8"), 0);
    assert_eq!(sandbox.json(&["verify", found["replay"].as_str().unwrap()], 0)["replays"][0]["hash"], played["hash"]);
    sandbox.run(&words("view way.twr"), 0);
}

#[test]
fn it_replaces_its_own_script_and_nobody_elses() {
    let sandbox = Sandbox::new();
    sandbox.run(&["new"], 0);
    let theirs = sandbox.read("level.script");
    for name in ["level.script", "level.toml"] {
        sandbox.run(&["solve", "level.toml", "-o", name], 2);
    }
    assert_eq!(sandbox.read("level.script"), theirs);
    for _ in 0..2 {
        sandbox.run(&words("solve level.toml -o way.script"), 0);
    }
}

#[test]
fn a_softlock_exits_with_1_and_has_a_script_and_a_replay_of_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", dungeon(&format!("{}, {CUPBOARD}", door("key = 'key'")), ""));
    let found = sandbox.json(&words("solve l.toml -o way.script --record way.twr"), 1);
    assert_eq!(json!([found["verdict"], found["softlocks"][0]["move"]]), json!(["solved", "p0 loot cupboard"]));
    assert_eq!(found["softlocks"][0]["script"].as_str().unwrap().as_bytes(), sandbox.read("way.softlock-1.script"));
    let played = sandbox.json(&words("run l.toml --script way.softlock-1.script"), 0);
    assert_eq!(found["softlocks"][0]["replay"], "way.softlock-1.twr");
    assert_eq!(sandbox.json(&words("verify way.softlock-1.twr"), 0)["replays"][0]["hash"], played["hash"]);
}

#[test]
fn a_softlocks_file_that_is_left_over_or_cannot_be_written_is_pointed_out() {
    let sandbox = Sandbox::new();
    let cupboard = dungeon(&format!("{}, {CUPBOARD}", door("key = 'key'")), "");
    sandbox.write("l.toml", &cupboard);
    sandbox.write("mended.toml", cupboard.replace("spend_key = true,", ""));
    sandbox.run(&words("solve l.toml -o way.script"), 1);
    assert!(
        sandbox
            .run(&words("solve mended.toml -o way.script"), 0)
            .1
            .contains("way.softlock-1.script is left from before")
    );
    sandbox.write("way.softlock-1.script", "1 p0 jump");
    let found = sandbox.json(&words("solve l.toml -o way.script"), 2);
    assert_eq!(found["softlocks"][0]["move"], "p0 loot cupboard");
    assert_eq!(sandbox.read("way.softlock-1.script"), b"1 p0 jump");
}

#[test]
fn a_goal_that_is_missing_or_wrong_is_named() {
    let sandbox = Sandbox::with_vault();
    let error = |goal: &[&str]| sandbox.json(&[&["solve", "vault.toml"], goal].concat(), 2)["error"].to_string();
    assert!(error(&[]).contains("it has no `goal`"));
    assert!(error(&["--goal", "door.valt is open"]).contains("did you mean `door.vault`?"));
    assert!(error(&["--goal", "p1 has scrap 1"]).contains("it needs 2 players"));
    assert!(error(&["--goal", "p0 succeeded"]).contains("not something to aim for"));
    let found = sandbox.json(&["solve", "vault.toml", "--goal", "p0 has brass_key 1"], 1);
    assert_eq!(
        json!([found["verdict"], found["blocked_by"]]),
        json!(["stuck", ["the goal needs brass_key, which nothing gives"]])
    );
}

#[test]
fn the_embedded_levels_and_the_examples_are_solved() {
    let sandbox = Sandbox::new();
    let example = |name: &str| format!("{}/../examples/levels/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    for (level, more) in [
        ("builtin".into(), &[][..]),
        ("builtin:barrow".into(), &[]),
        (example("quest"), &["--players", "2"]),
        (example("tower"), &["--goal", "p0 height 6"]),
        (example("vault"), &["--goal", "p0 has ammo_9mm 30 and door.closet is open"]),
    ] {
        let found = sandbox.json(&[&["solve", &level, "--budget", "2"], more].concat(), 0);
        assert_eq!(found["verdict"], "solved", "{level}");
    }
}
