//! `soak` and `diff` on a game's own rules, and its planted bugs.

use std::fs;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

fn flawed<'a>(folder: &TempDir, arguments: impl IntoIterator<Item = &'a str>) -> (Option<i32>, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_flawed")).current_dir(folder).args(arguments).output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn failing(folder: &TempDir, line: &str) -> Json {
    let (status, text) = flawed(folder, line.split(' ').chain(["--json"]));
    assert_eq!(status, Some(1), "{text}");
    serde_json::from_str(text.lines().next().unwrap()).unwrap()
}

fn with_relic(id: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let level = format!(
        "prop = [{{ id = '{id}', kind = 'relic', at = [6, 1] }}, {{ id = 'lamp', kind = 'switch', at = [-4, 0] }}]"
    );
    fs::write(folder.path().join("level.toml"), level).unwrap();
    folder
}

fn texts(list: &Json) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// The commands of a failure's script, without their ticks and seats.
fn commands(failure: &Json) -> Vec<&str> {
    let words = texts(&failure["lines"]).into_iter().map(|line| line.splitn(3, ' ').nth(2).unwrap());
    words.filter(|words| !words.starts_with("move")).collect()
}

#[test]
fn a_bug_that_needs_three_commands_is_found_and_shrunk_to_at_most_ten_lines() {
    for seed in [0, 100, 200] {
        let folder = tempfile::tempdir().unwrap();
        let failure = &failing(&folder, &format!("soak builtin --ticks 1200 --seed {seed}"))["failure"];
        assert_eq!((&failure["kind"], commands(failure)), (&json!("items"), vec!["brew", "stir left", "use cauldron"]));
        assert!(texts(&failure["lines"]).len() <= 10, "{failure}");
        let (status, text) = flawed(&folder, texts(&failure["run"]));
        assert!(status == Some(1) && text.contains("1 herb came from nowhere"), "{text}");
    }
}

#[test]
fn a_panic_a_games_own_check_and_state_outside_the_store_are_each_found_and_shrunk() {
    for (relic, kind, uses, words) in [
        ("abyss", "panic", 3, "it looked back"),
        ("altar", "check", 2, "the altar has had 2 prayers"),
        ("oracle", "sync", 1, "ran differently after a rewind"),
    ] {
        let folder = with_relic(relic);
        let failure = &failing(&folder, "soak level.toml --ticks 900")["failure"];
        assert_eq!((&failure["kind"], commands(failure)), (&json!(kind), vec![&*format!("use {relic}"); uses]));
        assert!(failure["message"].as_str().unwrap().contains(words), "{failure}");
        let (status, text) = flawed(&folder, texts(&failure["run"]));
        assert!(status != Some(0) && text.contains(words), "{text}");
    }
}

#[test]
fn a_rule_that_is_not_deterministic_is_named_with_its_field_and_the_command_that_ran_it() {
    let folder = with_relic("oracle");
    let desync = &failing(&folder, "demo --level level.toml --peers 2 --ticks 400")["desync"];
    let found = failing(&folder, &format!("diff {}", desync["report"].as_str().unwrap()));
    assert_eq!((&found["first_bad_tick"], &found["fault"]), (&desync["tick"], &json!("not_deterministic")));
    let [difference] = &found["differences"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!((&difference["record"], &difference["field"]), (&json!("relic[oracle]"), &json!("answer")));
    let writer = &difference["written_by"][0];
    assert!(writer["tick"] == desync["tick"] && writer["text"].as_str().unwrap().ends_with("use oracle"), "{writer}");
}

#[test]
fn a_panic_leaves_one_json_object_and_the_replay_so_far() {
    let folder = with_relic("abyss");
    fs::write(
        folder.path().join("s"),
        "1 p0 move 1 0\n80 p0 move 0 0\n90 p0 use abyss\n91 p0 use abyss\n130 p0 use abyss",
    )
    .unwrap();
    let (status, text) = flawed(&folder, "run level.toml --script s --record r.twr --json".split(' '));
    assert!(
        status == Some(101) && serde_json::from_str::<Json>(text.lines().next().unwrap()).unwrap()["ok"] == false,
        "{text}"
    );
    let partial = text.split_once("before the panic is in ").unwrap().1.trim();
    assert!(flawed(&folder, ["verify", partial]).1.contains("ok as far as it goes: tick 120"));
}
