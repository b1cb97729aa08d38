//! `host` and `join` as processes, on loopback UDP.

use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, UdpSocket};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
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
    let lost = host.says("player 2 is out of touch");
    host.says("player 2 is back");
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
    assert!((300..1000).contains(&found["longest_stall_ms"].as_u64().unwrap()), "{found}");
    assert!(found["stalls"].as_u64() > Some(30) && found["bytes_sent"].as_u64() > Some(100_000), "{found}");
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
    let replay = sandbox.write("old.twr", "TWREPLAY, an old one");
    let (host, address) = hosting(&sandbox, "--wait-for 1");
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

/// A host with a bot, and the address that it listens on.
fn hosting(sandbox: &Sandbox, options: &str) -> (Process, String) {
    let host =
        Process::start(&format!("host --bot --listen 127.0.0.1:0 {options}"), &[&sandbox.write("l.toml", LEVEL)]);
    let address = host.says("Listening on").rsplit(" join ").next().unwrap().split(' ').next().unwrap().to_owned();
    (host, address)
}

#[cfg(unix)]
fn signal(process: &Process, name: &str) {
    let sent = Command::new("sh").args(["-c", &format!("kill -{name} {}", process.child.id())]).status();
    assert!(sent.unwrap().success());
}

#[test]
#[cfg(unix)]
fn a_process_that_sleeps_comes_back_or_exits_with_1_if_the_match_is_gone() {
    let sandbox = Sandbox::new();
    let (host, address) = hosting(&sandbox, "--wait-for 3 --ticks 480");
    let [back, late] = [1, 2].map(|player| Process::start(&format!("join {address} --bot --player {player}"), &[]));
    for sleeper in [&back, &late] {
        sleeper.says(" joined");
    }
    while Process::start(&format!("join {address} --watch"), &[]).says("took the match's state").starts_with("tick 0:")
    {
    }
    signal(&late, "STOP");
    host.says("player 2 is out of touch");
    signal(&back, "STOP");
    host.says("player 1 was lost");
    signal(&back, "CONT");
    back.says("the match went on with player 0");
    let [host, back] = [host, back].map(Process::result);
    assert!(host["ok"] == true && back["ok"] == true && back["hash"] == host["hash"], "{host} {back}");

    signal(&late, "CONT");
    let mut late = late;
    late.says("playing on apart");
    signal(&late, "TERM");
    assert_eq!(late.child.wait().unwrap().code(), Some(1));
    assert!(late.result()["error"].as_str().unwrap().contains("apart from a match that went on without it"));
}

#[test]
fn a_full_match_says_so_and_a_host_with_an_empty_key_does_not_listen_beyond_loopback() {
    let sandbox = Sandbox::new();
    let (_host, address) = hosting(&sandbox, "--max-players 1");
    let refused = Process::start(&format!("join {address} --bot --delay auto"), &[]).result();
    assert!(refused["error"].as_str().unwrap().contains("it is full"), "{refused}");
    let told = sandbox.run(&["host", "--bot", "--listen", "0.0.0.0:0", "--key", ""], 2).1;
    assert!(told.contains("beyond loopback with no key"), "{told}");
    assert!(sandbox.run(&["join", &address, "--bot", "--max-players", "2"], 2).1.contains("are for the host"));
}

/// Carries datagrams between one guest and a host, while it is not cut.
fn cuttable_path(host: &str, is_cut: Arc<AtomicBool>) -> String {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let host: SocketAddr = host.parse().unwrap();
    std::thread::spawn(move || {
        let mut buffer = [0; 2048];
        let mut guest = None;
        while let Ok((length, from)) = socket.recv_from(&mut buffer) {
            let to = if from == host { guest } else { guest.replace(from).and(Some(host)) };
            if let Some(to) = to.filter(|_| !is_cut.load(Ordering::Relaxed)) {
                let _ = socket.send_to(&buffer[..length], to);
            }
        }
    });
    address
}

#[test]
fn two_processes_merge_after_a_long_outage_and_the_recording_goes_on_in_a_next_file() {
    let sandbox = Sandbox::new();
    let (host, address) = hosting(&sandbox, "--wait-for 2 --ticks 600");
    let is_cut = Arc::new(AtomicBool::new(false));
    let path = cuttable_path(&address, is_cut.clone());
    let guest = Process::start(&format!("join {path} --bot --player 1 --record"), &[&sandbox.write("g.twr", "")]);
    guest.says("player 1 joined");
    is_cut.store(true, Ordering::Relaxed);
    guest.says("player 0 was lost");
    is_cut.store(false, Ordering::Relaxed);
    let [host, guest] = [host, guest].map(Process::result);
    assert!(guest["ok"] == true && guest["hash"] == host["hash"] && guest["replays"][1].is_string(), "{host} {guest}");
    let verified = sandbox.json(&["verify", "g.twr", "g-2.twr"], 0);
    assert_eq!((&verified["replays"][0]["truncated"], &verified["replays"][1]["hash"]), (&json!(false), &host["hash"]));
}
