//! `run --synctest`, `soak` and `demo` on a game that keeps values where a joiner cannot get them.

use std::fs;
use std::process::Command;

use serde_json::{Value as Json, json};
use tempfile::TempDir;

struct Output {
    status: Option<i32>,
    json: Json,
    stderr: String,
}

fn program(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_caching"));
    command.current_dir(folder).arg("--json");
    command
}

fn finish(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    // The game's own printing comes first.
    let json = serde_json::from_str(&stdout[stdout.find('{').unwrap()..]).unwrap();
    Output { status: output.status.code(), json, stderr: String::from_utf8(output.stderr).unwrap() }
}

#[track_caller]
fn run(folder: &TempDir, line: &str, status: i32) -> Json {
    let output = finish(program(folder).args(line.split(' ')));
    assert_eq!(output.status, Some(status), "{line}: {} {}", output.json, output.stderr);
    output.json
}

fn with_relic(id: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let level = format!(
        "prop = [{{ id = '{id}', kind = 'relic', at = [1, 0] }}, {{ id = 'lamp', kind = 'switch', at = [-4, 0] }}]"
    );
    fs::write(folder.path().join("level.toml"), level).unwrap();
    folder
}

fn texts(list: &Json) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap()).collect()
}

/// The lines of a failure's script that are not moves, without their ticks and seats.
fn actions(failure: &Json) -> Vec<&str> {
    let words = texts(&failure["lines"]).into_iter().map(|line| line.splitn(3, ' ').nth(2).unwrap());
    words.filter(|words| !words.starts_with("move")).collect()
}

/// Soaks the level, and runs the command that it suggests. Gives the failure and what that command said.
#[track_caller]
fn soak_and_repeat(folder: &TempDir) -> (Json, Json) {
    let failure = run(folder, "soak level.toml --ticks 400 --seeds 2 --bots 2", 1)["failure"].take();
    let again = run(folder, &texts(&failure["run"]).join(" "), 1);
    (failure, again)
}

#[test]
fn the_sync_test_names_the_field_that_a_value_cached_in_a_system_reaches() {
    let found = run(&tempfile::tempdir().unwrap(), "run builtin --ticks 20 --synctest 8", 1);
    let error = found["error"].as_str().unwrap();
    assert!(["tick 2 ", "joined", "fact[dawn] value", "OnceLock"].iter().all(|part| error.contains(part)), "{error}");
}

#[test]
fn a_cache_that_is_filled_late_in_a_run_is_caught_in_a_field_or_a_static() {
    for (relic, sign) in [("guestbook", "first_used"), ("almanac", "first_used"), ("fuse", "the fuse was lit")] {
        let folder = with_relic(relic);
        fs::write(folder.path().join("s"), format!("700 p0 use {relic}\n701 p0 use {relic}")).unwrap();
        let found = run(&folder, "run level.toml --script s --synctest 2", 1);
        assert!(found["tick"] == 701 && found["error"].as_str().unwrap().contains(sign), "{found}");
    }
}

#[test]
fn soak_shrinks_a_cached_value_to_the_use_that_fills_it_and_the_use_that_reads_it() {
    for relic in ["guestbook", "almanac"] {
        let (failure, again) = soak_and_repeat(&with_relic(relic));
        assert_eq!((&failure["kind"], actions(&failure)), (&json!("sync"), vec![&*format!("use {relic}"); 2]));
        assert_eq!(again["error"], failure["message"]);
    }
}

#[test]
fn the_demo_fails_a_game_whose_peers_agree_only_because_they_share_a_process() {
    let found = run(&with_relic("sundial"), "demo --level level.toml --ticks 60 --peers 2", 1);
    assert!(found["error"].as_str().unwrap().contains("fact[dawn] value"), "{found}");
}

#[test]
fn soak_finds_a_bug_that_needs_the_games_own_controls_and_keeps_only_the_byte_that_matters() {
    let (failure, again) = soak_and_repeat(&with_relic("skates"));
    let [line] = actions(&failure)[..] else { panic!("{failure}") };
    let byte = line.strip_prefix("controls 0 0 0 ").and_then(|rest| rest.strip_suffix(" 0 0"));
    assert!(byte.is_some_and(|byte| byte.parse::<u8>().unwrap() > 200), "{failure}");
    assert!(again["error"].as_str().unwrap().contains("somebody fell"), "{again}");
}

#[test]
fn a_failure_that_needs_the_network_comes_with_a_command_that_plays_over_it() {
    let (failure, again) = soak_and_repeat(&with_relic("crystal"));
    assert_eq!(json!([failure["kind"], failure["shrunk"]]), json!(["network", false]));
    assert_eq!(json!([again["failure"]["kind"], again["failure"]["tick"]]), json!(["network", failure["tick"]]));
}

#[test]
fn a_failure_that_does_not_come_again_has_no_command() {
    let failure = &run(&with_relic("comet"), "soak level.toml --ticks 200 --seeds 1", 1)["failure"];
    // It is a failure of sync if the late joiner's process comes to the comet first.
    assert!(failure["kind"] == "panic" || failure["kind"] == "sync", "{failure}");
    assert_eq!(json!([failure["shrunk"], failure["run"]]), json!([false, null]));
}

#[test]
fn a_main_and_rules_that_print_raise_no_alarm_and_are_not_heard_twice() {
    let folder = with_relic("pebble");
    for line in [
        "run level.toml --bots 2 --ticks 200 --synctest 8",
        "soak level.toml --ticks 200 --seeds 2",
        "demo --level level.toml --ticks 100",
    ] {
        let output = finish(program(&folder).args(line.split(' ')));
        assert_eq!(output.status, Some(0), "{line}: {}", output.json);
        assert!(output.stderr.matches("Loading.").count() == 1 && !output.stderr.contains("warning"), "{line}");
    }
}

#[test]
fn a_program_that_cannot_run_twice_is_tested_in_one_process_with_one_warning() {
    let folder = with_relic("pebble");
    for line in ["run level.toml --bots 2 --ticks 200 --synctest 8", "soak level.toml --ticks 200 --seeds 2"] {
        let output = finish(program(&folder).args(line.split(' ')).env("CACHING_LOCK", "lock"));
        assert_eq!(output.status, Some(0), "{line}: {}", output.json);
        assert_eq!(output.stderr.matches("cannot be run again").count(), 1, "{}", output.stderr);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn no_worker_outlives_a_soak_that_is_killed() {
    use std::process::Stdio;
    use std::time::Duration;

    let folder = with_relic("pebble");
    let place = folder.path().canonicalize().unwrap();
    let running_there = || {
        let processes = fs::read_dir("/proc").unwrap().flatten();
        processes.filter(|process| fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == place)).count()
    };
    // The bound only keeps a broken build from hanging.
    let comes_to = |is_reached: fn(usize) -> bool| {
        (0..6000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            is_reached(running_there())
        })
    };
    let mut command = program(&folder);
    command.args("soak level.toml --ticks 1000000 --seeds 1".split(' ')).stdout(Stdio::null()).stderr(Stdio::null());
    let mut soak = command.spawn().unwrap();
    let had_workers = comes_to(|count| count >= 3);
    soak.kill().and_then(|()| soak.wait()).unwrap();
    assert!(had_workers && comes_to(|count| count == 0));
}
