//! A recording that a signal stops is whole.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value as Json;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::LEVER;
use crate::cli::{Sandbox, words};

/// Far longer than any step takes. It only keeps a broken build from hanging.
const TIMEOUT: Duration = Duration::from_secs(90);
const FOR_EVER: &str = "--ticks 1000000000";

fn wait_until(mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < TIMEOUT, "it hangs");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// A command that is recording into the folder `out`.
struct Recording<'a> {
    sandbox: &'a Sandbox,
    child: Child,
}

impl<'a> Recording<'a> {
    /// `before` is for the shell that starts it.
    fn start(sandbox: &'a Sandbox, before: &str, line: &str) -> Self {
        // Under `nohup` a child would ignore a hang-up too, unless its parent handles them.
        signal_hook::flag::register(SIGHUP, Default::default()).unwrap();
        std::fs::create_dir_all(sandbox.path("out")).unwrap();
        sandbox.write("l.toml", LEVER);
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{before} exec \"$0\" {line} --json"), env!("CARGO_BIN_EXE_tickwire")]);
        command.current_dir(sandbox.path("")).process_group(0).stdout(Stdio::piped()).stderr(Stdio::null());
        let recording = Self { sandbox, child: command.spawn().unwrap() };
        recording.waits_for_more_than(0);
        recording
    }

    /// Waits until the replay has more than so many ticks, and says how many.
    fn waits_for_more_than(&self, ticks: u64) -> u64 {
        let mut reached = 0;
        let last_tick = |name: &String| {
            let file = std::fs::File::open(self.sandbox.path("out").join(name)).ok()?;
            Some(tickwire_replay::summarise(std::io::BufReader::new(file)).ok()?.last_tick)
        };
        wait_until(|| {
            reached = self.sandbox.names("out").iter().find_map(last_tick).unwrap_or(0);
            reached > ticks
        });
        reached
    }

    /// Signals its whole group, as a terminal does.
    fn gets(&self, signal: i32) {
        let kill = format!("kill -{signal} -{}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn ends(mut self) -> (ExitStatus, Json) {
        wait_until(|| self.child.try_wait().unwrap().is_some());
        (self.child.wait().unwrap(), serde_json::from_reader(self.child.stdout.take().unwrap()).unwrap())
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[track_caller]
fn whole_replay(sandbox: &Sandbox, name: &str) -> Json {
    let replay = sandbox.json(&["verify", name], 0)["replays"][0].take();
    assert!(replay["truncated"] == false && replay["tick"].as_u64() > Some(0), "{replay}");
    replay
}

#[test]
fn a_run_finishes_its_replay_and_its_hash_log_and_then_ends_by_the_signal() {
    for signal in [SIGHUP, SIGINT, SIGTERM] {
        let sandbox = Sandbox::new();
        let line =
            format!("run l.toml {FOR_EVER} --synctest 2 --record out/r.twr --hashes out/r.log --save out/r.save");
        let run = Recording::start(&sandbox, "", &line);
        run.gets(signal);
        let (status, result) = run.ends();
        assert_eq!(status.signal(), Some(signal));
        assert_eq!(result["error"], format!("a signal stopped it after tick {}", result["tick"]));
        assert_eq!(whole_replay(&sandbox, "out/r.twr")["hash"], result["hash"]);
        assert_eq!(sandbox.json(&words("diff out/r.twr out/r.log"), 0)["compared"][1], result["tick"]);
        assert_eq!(sandbox.names("out"), ["r.log", "r.twr"]);
    }
}

#[test]
fn a_demo_finishes_its_replay() {
    let sandbox = Sandbox::new();
    let demo = Recording::start(&sandbox, "", &format!("demo --level l.toml {FOR_EVER} --out out"));
    demo.gets(SIGINT);
    let (status, result) = demo.ends();
    assert_eq!(status.signal(), Some(SIGINT));
    let tick = &whole_replay(&sandbox, "out/demo.twr")["tick"];
    assert_eq!(result["error"], format!("a signal stopped it after tick {tick}"));
}

const HOST: &str = "host l.toml --bot --listen 127.0.0.1:0 --record out/r.twr";

#[test]
#[cfg(target_os = "linux")]
fn a_host_with_no_terminal_finishes_its_replay_on_a_hang_up() {
    let sandbox = Sandbox::new();
    let host = Recording::start(&sandbox, "", HOST);
    host.gets(SIGHUP);
    let (status, result) = host.ends();
    assert!(status.success() && whole_replay(&sandbox, "out/r.twr")["hash"] == result["hash"], "{result}");
}

#[test]
fn a_host_that_was_started_to_ignore_a_hang_up_plays_on() {
    let sandbox = Sandbox::new();
    let host = Recording::start(&sandbox, "trap '' HUP;", HOST);
    host.gets(SIGHUP);
    // One that stopped would write its last ticks, but no more after those.
    let reached = host.waits_for_more_than(host.waits_for_more_than(host.waits_for_more_than(0)));
    host.gets(SIGTERM);
    assert!(host.ends().0.success() && whole_replay(&sandbox, "out/r.twr")["tick"].as_u64() >= Some(reached));
}

#[test]
fn a_file_that_takes_the_name_during_a_run_is_kept_and_so_is_the_replay() {
    let sandbox = Sandbox::new();
    let host = Recording::start(&sandbox, "", HOST);
    sandbox.write("out/r.twr", LEVER);
    host.gets(SIGTERM);
    let (status, result) = host.ends();
    let (_, kept) = result["problems"][1]["message"].as_str().unwrap().split_once("the new file is ").unwrap();
    assert_eq!((status.code(), sandbox.read("out/r.twr")), (Some(2), LEVER.into()));
    assert_eq!(whole_replay(&sandbox, kept)["hash"], result["hash"]);
}
