//! `diff` of two replays or hash logs.

use serde_json::{Value as Json, json};
use tickwire_replay::{Frame, Recorder};
use tickwire_sim::*;

use crate::cli::{RUN_VAULT, Sandbox, words};
use crate::scenario::VAULT_SCRIPT;
use crate::scenario::{VAULT, compile};

/// Records `NAME.twr` and `NAME.log`, whatever the script's expectations say.
fn record(sandbox: &Sandbox, name: &str, more: &str) {
    let script = String::from_utf8(sandbox.read("vault.script")).unwrap();
    sandbox
        .write("vault.script", script.lines().filter(|line| !line.contains("expect")).collect::<Vec<_>>().join("\n"));
    sandbox.run(&words(&format!("{RUN_VAULT} --record {name}.twr --hashes {name}.log{more}")), 0);
}

fn diff(sandbox: &Sandbox, files: &str, status: i32) -> Json {
    sandbox.json(&words(&format!("diff {files}")), status)
}

#[test]
fn equal_runs_have_no_bad_tick_in_any_pairing_even_if_one_is_cut_short() {
    let sandbox = Sandbox::with_vault();
    for name in ["a", "b"] {
        record(&sandbox, name, "");
    }
    let [replay, log] = ["b.twr", "b.log"].map(|name| sandbox.read(name));
    sandbox.write("cut.twr", &replay[..replay.len() - 300]);
    sandbox.write("cut.log", &log[..log.len() / 2 + 9]);
    let text = String::from_utf8(log).unwrap();
    sandbox.write(
        "saved.log",
        format!("\u{feff}# peer 2\r\n\r\n{}", text.to_uppercase().replace('\n', "\r\n").replace(' ', "\t")),
    );
    for files in [
        "a.twr b.twr",
        "a.log b.log",
        "a.twr b.log",
        "a.log b.twr",
        "cut.twr a.twr",
        "a.log cut.log",
        "a.log saved.log",
    ] {
        let found = diff(&sandbox, files, 0);
        assert_eq!(json!([found["first_bad_tick"], found["differences"]]), json!([null, []]), "{files}");
        assert_eq!(found["compared"][1] == 500, !files.contains("cut"), "{files}");
    }
}

#[test]
fn a_changed_command_is_found_on_its_tick_with_its_fields() {
    let sandbox = Sandbox::with_vault();
    record(&sandbox, "a", "");
    sandbox.write("vault.script", VAULT_SCRIPT.replace("20  p0 use", "21  p0 use"));
    record(&sandbox, "b", "");
    assert!(["a.log b.log", "a.twr b.log"].iter().all(|files| diff(&sandbox, files, 1)["first_bad_tick"] == 20));
    let found = diff(&sandbox, "a.twr b.twr", 1);
    assert_eq!(json!([found["first_bad_tick"], found["fault"]]), json!([20, "different_inputs"]));
    let gate = found["differences"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["record"] == "gate[gate.vault]" && it["field"] == "on")
        .unwrap();
    assert_eq!(
        json!([gate["a"], gate["b"], gate["written_by"][0]["text"]]),
        json!([true, false, "p0 use lever.south"])
    );
}

#[test]
fn another_level_or_seed_is_different_content_and_is_named() {
    let sandbox = Sandbox::with_vault();
    record(&sandbox, "a", "");
    record(&sandbox, "seed", " --seed 9");
    sandbox.write("vault.toml", VAULT.replace("charges = 1", "charges = 2"));
    record(&sandbox, "level", "");
    for (files, wanted) in [
        ("a.twr seed.twr", json!(["world", "seed", "0", "9"])),
        ("a.twr level.twr", json!(["prop[lever.south]", "charges", 1, 2])),
    ] {
        let found = diff(&sandbox, files, 1);
        let it = &found["differences"][0];
        assert_eq!(json!([found["first_bad_tick"], found["fault"]]), json!([0, "different_content"]));
        assert_eq!(json!([it["record"], it["field"], it["a"], it["b"]]), wanted);
    }
}

/// A replay of an idle player from tick `first` to 90, with `tamper` called after each step.
fn idle_replay(first: Tick, mut tamper: impl FnMut(&mut World) -> Option<World>) -> Vec<u8> {
    let mut world = World::with_seats(compile(&Rules::standard(), VAULT), 0, 1);
    for _ in 0..first {
        world.step(&[], &[]);
    }
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    while world.tick() < 90 {
        world.step(&[], &[]);
        let next = tamper(&mut world);
        recorder.record(&Frame::new(&world, &[], &[])).unwrap();
        if let Some(next) = next {
            world = next;
            recorder.begin_segment(&world).unwrap();
        }
    }
    recorder.finish().unwrap()
}

#[test]
fn a_late_start_a_departure_and_another_next_level_are_each_placed() {
    let sandbox = Sandbox::new();
    let onward = |name: &'static str| {
        move |world: &mut World| {
            (world.tick() == 60)
                .then(|| world.travel(compile(&Rules::standard(), &format!("name = '{name}'"))).unwrap().world)
        }
    };
    sandbox.write("plain.twr", idle_replay(0, |_| None));
    sandbox.write("late.twr", idle_replay(40, |_| None));
    sandbox.write("cave.twr", idle_replay(0, onward("cave")));
    sandbox.write("tower.twr", idle_replay(0, onward("tower")));
    sandbox.write(
        "odd.twr",
        idle_replay(0, |world| {
            let record =
                world.records().unwrap().into_iter().find(|record| record.table == "slot" && world.tick() == 55)?;
            world.plant_fault(&Record { value: Value::Null, ..record }).map(|()| None).unwrap()
        }),
    );
    assert_eq!(diff(&sandbox, "plain.twr late.twr", 0)["compared"], json!([40, 90]));
    assert_eq!(diff(&sandbox, "cave.twr cave.twr", 0)["compared"], json!([0, 90]));
    let found = diff(&sandbox, "late.twr odd.twr", 1);
    assert_eq!(json!([found["first_bad_tick"], found["departs"]]), json!([55, ["b"]]));
    for files in ["cave.twr tower.twr", "plain.twr tower.twr"] {
        let found = diff(&sandbox, files, 1);
        assert_eq!(json!([found["first_bad_tick"], found["fault"]]), json!([60, "different_content"]));
    }
}

#[test]
fn files_that_cannot_be_compared_say_why() {
    let sandbox = Sandbox::with_vault();
    record(&sandbox, "a", "");
    let log = String::from_utf8(sandbox.read("a.log")).unwrap();
    let lines: Vec<&str> = log.split_inclusive('\n').collect();
    sandbox.write("empty.log", "");
    sandbox.write("head.log", lines[..9].concat());
    sandbox.write("tail.log", lines[9..].concat());
    sandbox.write("twice.log", [lines[0], lines[1], lines[1]].concat());
    sandbox.write("broken.log", log.replacen("\n7 ", "\nseven ", 1));
    let mut replay = sandbox.read("a.twr");
    *replay.iter_mut().nth_back(200).unwrap() ^= 1;
    sandbox.write("damaged.twr", replay);
    for (files, cause) in [
        ("a.twr", "give a second one"),
        ("a.log", "needs a second one"),
        ("a.log gone.log", "gone.log"),
        ("a.log empty.log", "has no hashes"),
        ("head.log tail.log", "no tick in common"),
        ("a.log twice.log", "line 3: tick 2 is not after"),
        ("a.log broken.log", "line 7"),
        ("a.twr vault.toml", "not a replay"),
        ("a.twr damaged.twr", "is damaged"),
    ] {
        let error = diff(&sandbox, files, 2)["error"].to_string();
        assert!(error.contains(cause), "{files}: {error}");
    }
}
