//! `host` and `join` as processes, on loopback UDP.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use crate::cli::Sandbox;

/// Far longer than any step takes. It only keeps a broken build from hanging.
pub const TIMEOUT: Duration = Duration::from_secs(90);

/// Each seat starts on a gem of its own, which can be taken once.
const LEVEL: &str = "room = [{ id = 'hall', spawn = [[0, 0], [40, 0], [80, 0]] }]
    item = [{ id = 'gem' }]
    prop = [{ id = 'a', kind = 'pickup', item = 'gem', count = 7, at = [0, 0], activation = 'trigger' },
            { id = 'b', kind = 'pickup', item = 'gem', count = 7, at = [40, 0], activation = 'trigger' },
            { id = 'c', kind = 'pickup', item = 'gem', count = 7, at = [80, 0], activation = 'trigger' }]";

pub struct Process {
    pub child: Child,
    lines: Receiver<String>,
}

impl Process {
    fn start(arguments: &str, files: &[&std::path::Path]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tickwire"));
        command.args(arguments.split(' ')).args(files).args(["--json", "--state", "--timeout", "3", "--key", "sesame"]);
        Self::of(&mut command)
    }

    pub fn of(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = channel();
        let errors = BufReader::new(child.stderr.take().unwrap());
        std::thread::spawn(move || errors.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { child, lines }
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> String {
        std::iter::from_fn(|| self.lines.recv_timeout(TIMEOUT).ok()).find(|line| line.contains(words)).expect(words)
    }

    pub fn result(mut self) -> Json {
        let began = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(began.elapsed() < TIMEOUT, "the process hangs");
            std::thread::sleep(Duration::from_millis(20));
        }
        serde_json::from_reader(self.child.stdout.take().unwrap()).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn a_process_that_is_killed_comes_back_with_its_inventory_and_all_end_on_one_hash() {
    let sandbox = Sandbox::new();
    let level = sandbox.write("gems.toml", LEVEL);
    let replay = sandbox.write("match.twr", "");
    let host = Process::start("host --bot --listen 127.0.0.1:0 --wait-for 3 --ticks 600 --record", &[&replay, &level]);
    let address = host.says("Listening on").rsplit(" join ").next().unwrap().split(' ').next().unwrap().to_owned();
    let join = |more: &str| Process::start(&format!("join {address} {more}"), &[]);
    let second = join("--bot --player 1");
    host.says("player 1 joined");
    let third = join("--bot --player 2");
    host.says("player 2 joined");
    // A spectator's snapshot is of an agreed tick, so it shows when the gem has been taken for good.
    while join("--watch").says("took the match's state").starts_with("tick 0:") {}
    assert!(sandbox.run(&["join", &address, "--bot"], 2).1.contains("it has another key"));

    drop(third);
    let again = join("--bot --player 2");
    let lost = host.says("player 2 was lost");
    let ends = [again, second, host].map(Process::result);
    assert!(
        ends.iter().all(|end| end["ok"] == true && end["tick"] == 600 && end["hash"] == ends[0]["hash"]),
        "{ends:?}"
    );
    assert_eq!(
        (&ends[0]["players"][2]["identity"], &ends[0]["players"][2]["items"]),
        (&json!("2"), &json!({ "gem": 7 }))
    );
    assert_eq!(sandbox.json(&["verify", "match.twr"], 0)["replays"][0]["hash"], ends[0]["hash"]);
    let before = sandbox.json(&["inspect", "match.twr", "--tick", lost.split([' ', ':']).nth(1).unwrap()], 0);
    assert_eq!(before["players"][2]["items"], json!({ "gem": 7 }));
}

#[test]
fn the_demo_drops_joins_and_plays_in_lockstep() {
    let sandbox = Sandbox::new();
    let demo =
        |more: &str, status| sandbox.json(&format!("demo --ticks 500 {more}").split(' ').collect::<Vec<_>>(), status);
    let found = demo("--drop 0@100 --drop 2@150 --join 200", 0);
    let peers = found["peers"].as_array().unwrap();
    assert!(peers.iter().map(|peer| peer["left"] == true).eq([true, false, true, false, false]));
    assert!([1, 3, 4].iter().all(|&at| peers[at] == json!({ "tick": 500, "hash": peers[1]["hash"], "left": false })));
    assert_eq!(demo("--lockstep --drop 1@99", 0)["rollbacks"], 0);
    assert_eq!(demo("--lockstep --plant-desync 70", 1)["desync"]["tick"], 70);
    for (mistake, words) in [
        ("--drop 4@9", "0 to 3"),
        ("--drop 2", "2@600"),
        ("--join 501", "1 to 500"),
        ("--peers 1 --drop 0@5", "leave one"),
    ] {
        assert!(demo(mistake, 2)["error"].as_str().unwrap().contains(words), "{mistake}");
    }
}

#[test]
fn a_refused_joiner_keeps_its_old_replay_and_a_spectator_that_loses_the_match_keeps_its_result() {
    let sandbox = Sandbox::new();
    let level = sandbox.write("gems.toml", LEVEL);
    let replay = sandbox.write("old.twr", "TWREPLAY, an old one");
    let host = Process::start("host --bot --listen 127.0.0.1:0", &[&level]);
    let address = host.says("Listening on").rsplit(" join ").next().unwrap().split(' ').next().unwrap().to_owned();
    let twin = Process::start(&format!("join {address} --bot --player 0 --record"), &[&replay]).result();
    assert!(twin["error"].as_str().unwrap().contains("already playing"), "{twin}");
    assert_eq!(sandbox.read("old.twr"), b"TWREPLAY, an old one");

    let spectator = Process::start(&format!("join {address} --watch --record"), &[&replay]);
    spectator.says("took the match's state");
    let guest = Process::start(&format!("join {address} --bot --player 1"), &[]);
    spectator.says("player 1 joined");
    drop((host, guest));
    let lost = spectator.result();
    assert!(lost["error"].as_str().unwrap().contains("the match is lost"), "{lost}");
    assert_eq!(sandbox.json(&["verify", "old.twr"], 0)["replays"][0]["hash"], lost["hash"]);
}

#[test]
#[cfg(unix)]
fn a_host_whose_disk_fills_plays_on_and_says_so_and_keeps_what_was_written() {
    let sandbox = Sandbox::new();
    let level = sandbox.write("l.toml", "name = 'bare'");
    let replay = sandbox.write("r.twr", "TWREPLAY, an old one");
    let limited = "trap '' XFSZ; ulimit -f 1; exec \"$0\" host \"$1\" --record \"$2\" --bot --listen 127.0.0.1:0 --ticks 250 --json";
    let output =
        Command::new("sh").args(["-c", limited, env!("CARGO_BIN_EXE_tickwire")]).args([&level, &replay]).output();
    let (status, result) = output.map(|it| (it.status, serde_json::from_slice::<Json>(&it.stdout).unwrap())).unwrap();
    assert_eq!((status.code(), &result["tick"]), (Some(2), &json!(250)));
    assert!(result["error"].as_str().unwrap().contains("cannot write it"), "{result}");
    let (_, cut) = result["problems"][1]["message"].as_str().unwrap().split_once("the cut replay is ").unwrap();
    assert_eq!(sandbox.json(&["verify", cut], 0)["replays"][0]["truncated"], true);
    assert_eq!(std::fs::read_to_string(replay).unwrap(), "TWREPLAY, an old one");
}
