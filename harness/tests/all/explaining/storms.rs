//! `why`, `diff` and `view` on wiring that never comes to rest.

use serde_json::json;
use tickwire_harness::diff;
use tickwire_harness::why::{self, Explanation};
use tickwire_replay::{Playback, Report};
use tickwire_sim::{Rules, Value, World};

use super::testimony;
use crate::cli::{Sandbox, words};

/// Relays in a ring that takes a tick to go round, set going by the lever `start`.
fn ring(relays: usize) -> String {
    let relay = |n: usize| match n + 1 {
        next if next < relays => format!("{{ id = 'r{n}', kind = 'relay', outputs = 'r{next}' }},"),
        _ => format!("{{ id = 'r{n}', kind = 'relay', outputs = [{{ to = 'r0', delay = '1t' }}] }},"),
    };
    (0..relays).map(relay).collect::<String>() + "{ id = 'start', kind = 'switch', at = [1, 0], outputs = 'r0' },"
}

fn recorded(level: &str, script: &str, ticks: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", level);
    sandbox.write("l.script", script);
    sandbox.run(&words(&format!("run l.toml --script l.script --ticks {ticks} --record r.twr")), 0);
    sandbox
}

fn explain(sandbox: &Sandbox, prop: &str) -> Explanation {
    why::explain(&Rules::standard(), &sandbox.read("r.twr")[..], prop, None).unwrap()
}

#[test]
fn a_chain_round_a_loop_keeps_its_ends_and_counts_the_rest() {
    let sandbox = recorded(&format!("prop = [{}]", ring(100)), "1 p0 use start", 400);
    let chain = explain(&sandbox, "r99").chain;
    assert!(chain.len() <= 10_202, "{}", chain.len());
    assert_eq!(chain.len() as u64 + chain.iter().map(|step| step.omitted).sum::<u64>(), 1 + 400 * 100);
    assert_eq!([&*chain[0].text, &*chain[1].text], ["p0 use start", "r0 gets actuate from start"]);
    assert_eq!(chain.last().map(|last| (last.tick, &*last.text)), Some((400, "r99 gets actuate from r98")));
    assert!(chain.iter().enumerate().skip(1).all(|(at, step)| step.because == [at - 1]));
    let text = sandbox.run(&words("why r.twr r99"), 0).0;
    assert!(text.contains("... at least 39,961 more steps, not all"), "{text}");
}

#[test]
fn a_short_chain_beside_a_storm_is_whole_and_a_command_within_one_is_kept() {
    let side: String = (0..60).map(|n| format!("{{ id = 's{n}', kind = 'relay', outputs = 's{}' }},", n + 1)).collect();
    let level = format!(
        "prop = [{} {side} {{ id = 's60', kind = 'switch', at = [9, 9] }}, {{ id = 'side', kind = 'switch', at = [0, 1], outputs = 's0' }},
        {{ id = 'key', kind = 'switch', at = [-1, 0], outputs = [{{ to = 'r5', action = 'enable' }}] }}]",
        ring(100)
    );
    let level = level.replace("id = 'r5',", "id = 'r5', enabled = false,");
    let sandbox = recorded(&level, "1 p0 use key\n2 p0 use start\n60 p0 use side", 400);
    let beside = explain(&sandbox, "s60").chain;
    assert!(beside.len() == 62 && beside[0].text == "p0 use side" && beside.iter().all(|step| step.omitted == 0));
    let within = explain(&sandbox, "r99").chain;
    let commands: Vec<&str> = within.iter().filter(|step| step.kind.is_a_players()).map(|step| &*step.text).collect();
    assert_eq!(commands, ["p0 use key", "p0 use start"]);
}

#[test]
fn pruning_keeps_a_timer_that_is_still_running_and_a_long_gone_prop_that_is_asked_about() {
    let level = "item = [{ id = 'gem' }]
    prop = [{ id = 'lever', kind = 'switch', at = [1, 0], outputs = 'fuse' }, { id = 'fuse', kind = 'timer', time = '9000t' },
        { id = 'gem', kind = 'pickup', item = 'gem', template = true }]
    script = [{ id = 'rain', on = { every = '1t' }, then = [{ remove = 'gem' }, { spawn = 'gem', at = [5, 5] }, { start_timer = 'idle', time = '100s' }] }]";
    let sandbox = recorded(level, "1 p0 use lever", 9001);
    let fuse: Vec<u64> = explain(&sandbox, "fuse").chain.iter().map(|step| step.tick).collect();
    assert_eq!(fuse, [1, 1, 9001]);
    let gem = explain(&sandbox, "gem#3");
    assert_eq!((gem.changed_at(), gem.phase.name), (Some(4), "removed"));
}

#[test]
fn diff_still_knows_what_wrote_a_field_before_a_storm() {
    let level = format!("prop = [{}]", ring(100));
    let lead_up = recorded(&level, "1 p0 use start\n3 p0 face 90", 300).read("r.twr");
    let mut playback = Playback::open(&Rules::standard(), &lead_up[..]).unwrap();
    while playback.step().unwrap().is_some() {}
    let turn = |world: &mut World| {
        let mut actor = world.records().unwrap().into_iter().find(|record| record.table == "actor").unwrap();
        let Value::Table(fields) = &mut actor.value else { panic!("{actor:?}") };
        fields.iter_mut().find(|(name, _)| name == "facing").unwrap().1 = Value::Int(7);
        world.plant_fault(&actor).unwrap();
    };
    let sides = [testimony(playback.world(), 0, &[], |_| {}), testimony(playback.world(), 1, &[], turn)];
    let found = diff::report(&Rules::standard(), &Report::new(301, sides, lead_up.clone()));
    let chain: Vec<_> = found.writers[0][0].chain.iter().map(|step| (step.tick, &*step.text)).collect();
    assert_eq!((&*found.differences[0].field, chain), ("facing", vec![(3, "p0 moves")]));
}

/// The ring is longer than a tick's budget of signals, so it turns at full speed.
#[test]
#[cfg(target_os = "linux")]
fn a_storm_of_signals_is_explained_and_viewed_in_little_memory() {
    let switch =
        |n| format!("{{ id = 's{n}', kind = 'switch', at = [{}, 0], outputs = 's{}' }},", 1 + 2 * n, (n + 1) % 5000);
    let sandbox = recorded(&format!("prop = [{}]", (0..5000).map(switch).collect::<String>()), "1 p0 use s0", 60);
    let limited = |line: &str| {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            &format!("ulimit -c 0; ulimit -d 160000; exec \"$0\" {line} --json"),
            env!("CARGO_BIN_EXE_tickwire"),
        ]);
        let output = shell.current_dir(sandbox.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<serde_json::Value>(&output.stdout).unwrap()
    };
    let why = limited("why r.twr s9");
    assert_eq!(json!([why["chain"][0]["text"], why["changed_at"]]), json!(["p0 use s0", 60]));
    assert!(limited("view r.twr")["bytes"].as_u64() < Some(3_000_000));
    assert!(String::from_utf8(sandbox.read("r.html")).unwrap().contains("events of the busiest ticks"));
}
