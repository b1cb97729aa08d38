//! The binary, as a user runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::scenario::VAULT;
use crate::scenario::VAULT_SCRIPT;

/// An empty folder to run in.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_vault() -> Self {
        let sandbox = Self::new();
        sandbox.write("vault.toml", VAULT);
        sandbox.write("vault.script", VAULT_SCRIPT);
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// The names in one of its folders, in order.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let files = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<String> = files.map(|file| file.unwrap().file_name().to_string_lossy().into()).collect();
        names.sort();
        names
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes)).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Standard output and standard error.
    #[track_caller]
    pub fn run(&self, arguments: &[&str], status: i32) -> (String, String) {
        let output =
            Command::new(env!("CARGO_BIN_EXE_tickwire")).current_dir(&self.0).args(arguments).output().unwrap();
        let out = String::from_utf8(output.stdout).unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments:?}\n{out}\n{err}");
        (out, err)
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str], status: i32) -> Json {
        let json: Json = serde_json::from_str(&self.run(&[arguments, &["--json"]].concat(), status).0).unwrap();
        assert_eq!(json["ok"], status == 0);
        assert!(status < 2 && json.get("error").is_none() || json["error"].is_string() && json["problems"].is_array());
        json
    }
}

pub fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

pub const RUN_VAULT: &str = "run vault.toml --script vault.script --players 2 --ticks 500";

#[test]
fn the_demo_rolls_back_ends_on_one_hash_and_verifies_to_it() {
    let sandbox = Sandbox::new();
    let demo = sandbox.json(&["demo"], 0);
    let verified = &sandbox.json(&["verify", demo["replay"].as_str().unwrap()], 0)["replays"][0];
    assert_eq!(demo["peers"], json!(vec![json!({ "tick": 1800, "hash": verified["hash"], "left": false }); 4]));
    assert!(demo["rollbacks"].as_u64().unwrap() > 100 && demo["desync"].is_null() && verified["truncated"] == false);
}

#[test]
fn a_planted_desync_names_its_tick_and_peer() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&words("demo --plant-desync 777"), 1).0.contains("DESYNC at tick 777: peer 3 "));
    for (peers, tick) in [(1, 30), (2, 1), (3, 60)] {
        let desync =
            &sandbox.json(&words(&format!("demo --ticks 60 --peers {peers} --plant-desync {tick}")), 1)["desync"];
        assert_eq!((&desync["tick"], &desync["peer"]), (&json!(tick), &json!(peers - 1)));
    }
}

#[test]
fn a_run_its_replay_and_its_hash_log_agree() {
    let sandbox = Sandbox::with_vault();
    let run = sandbox.json(&words(&format!("{RUN_VAULT} --synctest 8 --state --record v.twr --hashes v.log")), 0);
    assert_eq!(run["players"][0]["items"]["ammo_9mm"], 30);
    assert_eq!((&run["players"][1]["room"], &run["players"][1]["position"]), (&json!("hall"), &json!([0.0, 1.0, 0.0])));
    assert_eq!(run["refusals"][1], json!({ "tick": 3, "player": 1, "reason": "depleted" }));
    assert_eq!(sandbox.json(&words(RUN_VAULT), 0)["hash"], run["hash"]);
    let log = String::from_utf8(sandbox.read("v.log")).unwrap();
    assert_eq!(log.lines().count(), 500);
    for (tick, state) in [(49, "closed"), (50, "open")] {
        let seen = sandbox.json(&["inspect", "v.twr", "--tick", &tick.to_string()], 0);
        assert_eq!(seen["props"]["door.vault"]["state"], state);
        assert_eq!(log.lines().nth(tick - 1).unwrap(), format!("{tick} {}", seen["hash"].as_str().unwrap()));
    }
    assert_eq!(sandbox.json(&words("inspect v.twr"), 0)["hash"], run["hash"]);
    assert!(sandbox.run(&words("inspect v.twr --tick 501"), 2).1.contains("runs from tick 0 to tick 500"));
}

#[test]
fn a_run_that_stops_before_its_script_says_how_much_went_unchecked() {
    assert_eq!(Sandbox::with_vault().json(&words(&RUN_VAULT.replace("500", "50")), 0)["unchecked"], 4);
}

#[test]
fn check_counts_what_a_level_has() {
    let check = Sandbox::with_vault().json(&words("check vault.toml"), 0);
    assert_eq!(check["props"], json!({ "door": 2, "gate": 1, "pickup": 1, "station": 1, "switch": 2 }));
    assert_eq!(
        [&check["ok"], &check["rooms"], &check["wires"], &check["recipes"]],
        [&json!(true), &json!(1), &json!(4), &json!(1)]
    );
}

#[test]
fn a_failed_expectation_exits_with_1_and_says_what_was_found() {
    let sandbox = Sandbox::with_vault();
    sandbox.write(
        "vault.script",
        VAULT_SCRIPT.replace("49  expect door.vault is closed", "49  expect door.vault is open"),
    );
    let (_, err) = sandbox.run(&words(RUN_VAULT), 1);
    assert!(err.contains("vault.script:16") && err.contains("door.vault is closed"), "{err}");
}

#[test]
fn an_unusable_file_is_named_with_its_place_and_exits_with_2() {
    let sandbox = Sandbox::with_vault();
    sandbox.run(&words(&format!("{RUN_VAULT} --record good.twr")), 0);
    let mut replay = sandbox.read("good.twr");
    sandbox.write("cut.twr", &replay[..replay.len() - 100]);
    sandbox.write("stub.twr", &replay[..200]);
    replay[2000] ^= 4;
    sandbox.write("damaged.twr", replay);
    sandbox.write("empty", "");
    sandbox.write("notes", "buy milk");
    sandbox.write("binary", b"name = 'a'\n\xff\x00");
    sandbox.write("cut.toml", &VAULT[..VAULT.len() - 20]);
    sandbox.write("cut.script", &VAULT_SCRIPT[..VAULT_SCRIPT.len() - 4]);
    let script = "run vault.toml --players 2 --script";
    let cases = [
        ("check", "missing", "missing: cannot read it"),
        ("check", "empty", "empty:1"),
        ("check", "binary", "binary:2"),
        ("demo --level", "cut.toml", "cut.toml:99"),
        ("check", "good.twr", "good.twr: this is a replay"),
        (script, "missing", "missing: cannot read it"),
        (script, "empty", "empty:1"),
        (script, "binary", "binary:2"),
        (script, "cut.script", "cut.script:25"),
        ("verify", "missing", "missing: cannot read it"),
        ("verify", "empty", "empty: the file is empty"),
        ("verify", "vault.toml", "vault.toml: this is a level and not a replay"),
        ("verify", "notes", "notes: this is not a Tickwire replay"),
        ("verify", "stub.twr", "stub.twr: the replay is cut short at byte"),
        ("verify good.twr", "damaged.twr", "damaged.twr: the block at byte"),
        ("inspect", "damaged.twr", "are intact"),
    ];
    for (command, file, message) in cases {
        let arguments = [words(command), vec![file]].concat();
        let (_, err) = sandbox.run(&arguments, 2);
        assert!(err.contains(message), "{arguments:?}: {err}");
        assert_eq!(sandbox.json(&arguments, 2)["ok"], false);
    }
    let cut = &sandbox.json(&words("verify cut.twr"), 0)["replays"][0];
    assert_eq!([&cut["ok"], &cut["truncated"], &cut["tick"]], [&json!(true), &json!(true), &json!(480)]);
}

#[test]
fn bad_usage_is_still_one_json_object() {
    for line in
        ["run", "demo --loss 7", "demo --plant-desync 0", "run builtin --ticks 1 --players 30 --bots 3", "frobnicate"]
    {
        assert!(Sandbox::new().json(&words(line), 2)["error"].is_string(), "{line}");
    }
}

#[test]
fn a_command_does_not_overwrite_its_own_input_or_a_good_file_with_half_a_one() {
    let sandbox = Sandbox::with_vault();
    sandbox.run(&words(&format!("{RUN_VAULT} --record ./vault.toml")), 2);
    sandbox.run(&words(&format!("{RUN_VAULT} --hashes no/such/folder --record vault.twr")), 2);
    assert_eq!((sandbox.read("vault.toml"), fs::read_dir(&sandbox.0).unwrap().count()), (VAULT.into(), 2));
}

#[test]
fn text_from_a_level_cannot_steer_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.toml", "\"a\\u001b[2J\" = 1 # \u{9b}");
    sandbox.write("odd.toml", "name = \"a\\u001b[2J\\u009b\"");
    let run = sandbox.run(&words("demo --level odd.toml --ticks 5"), 0);
    let header = sandbox.run(&words("inspect tickwire-out/demo.twr --json"), 0);
    let all = format!(
        "{:?}",
        [sandbox.run(&words("check bad.toml"), 2), run, header]
            .map(|(out, err)| (out + &err).contains(['\u{1b}', '\u{9b}']))
    );
    assert_eq!(all, "[false, false, false]");
}

#[test]
fn json_survives_a_reader_whose_numbers_are_doubles() {
    let sandbox = Sandbox::new();
    let level = "item = [{ id = 'axe', equip = 'hand' }]\nplayer = { items = { axe = 1 } }\nroom = [{ id = 'r', spawn = [[4.1, 0]] }]";
    sandbox.write("l.toml", level);
    sandbox.write("s", "1 p1 join 18446744073709551615\n2 p1 equip axe");
    let player = &sandbox.json(&words("run l.toml --script s --state --record r.twr"), 0)["players"][1];
    assert_eq!(
        json!([player["seat"], player["identity"], player["position"], player["equipped"]]),
        json!([1, "18446744073709551615", [4.1, 0.0, 0.0], { "hand": "axe" }])
    );
    let records = sandbox.json(&words("inspect r.twr --tick 2"), 0)["records"].to_string();
    assert_eq!(records.matches("\"18446744073709551615\"").count(), records.matches("1844674407").count());
    assert!(records.contains("1844674407"));
    assert_eq!(sandbox.json(&["--version"], 0)["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn a_missing_file_gives_the_same_keys_whatever_the_command() {
    let sandbox = Sandbox::new();
    for command in ["check", "list", "verify", "inspect", "diff", "view", "soak", "run --ticks 1", "import -o l.toml"] {
        let json = sandbox.json(&words(&format!("{command} gone")), 2);
        assert!(json["error"].as_str().unwrap().contains("gone") && json["rooms"].is_null(), "{json}");
    }
}

#[test]
fn lines_for_every_tick_are_not_passed_by_running_none() {
    let sandbox = Sandbox::with_vault();
    sandbox.write("s", "never door.vault is open");
    assert!(sandbox.run(&words("run vault.toml --script s --bots 2"), 2).1.contains("--ticks"));
    sandbox.run(&words("run vault.toml --script s --ticks 5"), 0);
}

#[test]
fn a_removed_prop_keeps_its_kind_and_a_load_counts_what_it_left_behind() {
    let sandbox = Sandbox::new();
    let script = "script = [{ id = 's', on = { after = '1t' }, then = [{ remove = 'gate' }] }]";
    sandbox.write("l.toml", format!("prop = [{{ id = 'gate', kind = 'door', at = [3, 0] }}]\n{script}"));
    sandbox.write("bare.toml", "name = 'bare'");
    assert_eq!(
        sandbox.json(&words("run l.toml --ticks 3 --state --save g.save"), 0)["props"]["gate"],
        json!({ "kind": "door", "state": "depleted", "phase": "removed", "template": null })
    );
    assert_eq!(sandbox.json(&words("run l.toml --ticks 1 --load g.save"), 0)["left_behind"], 0);
    assert!(sandbox.json(&words("run bare.toml --ticks 1 --load g.save"), 0)["left_behind"].as_u64() > Some(0));
}

#[test]
fn each_file_that_is_no_replay_is_a_problem_and_a_saved_game_is_called_one() {
    let sandbox = Sandbox::with_vault();
    sandbox.run(&words("run vault.toml --ticks 3 --save g.save --record r.twr"), 0);
    let problems = &sandbox.json(&words("verify g.save r.twr vault.toml"), 2)["problems"];
    assert_eq!(json!([problems[0]["file"], problems[1]["file"], problems[2]]), json!(["g.save", "vault.toml", null]));
    assert!(problems[0]["message"].as_str().unwrap().contains("a saved game"));
}

#[test]
fn help_on_a_command_can_be_json() {
    assert!(Sandbox::new().json(&words("help run"), 0)["help"].as_str().unwrap().contains("--synctest"));
}
