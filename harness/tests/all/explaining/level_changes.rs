//! A change of level that went wrong, in a replay and in a report.

use serde_json::json;
use tickwire_replay::{Frame, Recorder, Report};
use tickwire_sim::*;

use super::{testimony, with_report};
use crate::cli::{Sandbox, words};
use crate::scenario::{VAULT, compile};

/// A replay of 60 ticks and a change of level, and the next level's start. If `is_faulty`, a stack is lost on the way.
fn changed(is_faulty: bool) -> (Vec<u8>, World) {
    let rules = Rules::standard();
    let mut world = World::with_seats(compile(&rules, VAULT), 0, 1);
    let mut recorder = Recorder::new(Vec::new(), &world).unwrap();
    while world.tick() < 60 {
        world.step(&[], &[]);
        recorder.record(&Frame::new(&world, &[], &[])).unwrap();
    }
    let mut next = world.travel(compile(&rules, &VAULT.replace("door.vault", "door.cellar"))).unwrap().world;
    if is_faulty {
        let slot = next.records().unwrap().into_iter().find(|record| record.table == "slot").unwrap();
        next.plant_fault(&Record { value: Value::Null, ..slot }).unwrap();
    }
    recorder.begin_segment(&next).unwrap();
    (recorder.finish().unwrap(), World::restore(next.content().clone(), &next.snapshot()).unwrap())
}

#[test]
fn diff_and_verify_place_it_on_the_tick_of_the_change() {
    let sandbox = Sandbox::new();
    sandbox.write("good.twr", changed(false).0);
    sandbox.write("bad.twr", changed(true).0);
    assert_eq!(sandbox.json(&words("verify bad.twr"), 1)["replays"][0]["first_bad_tick"], 60);
    let found = sandbox.json(&words("diff good.twr bad.twr"), 1);
    assert_eq!(json!([found["first_bad_tick"], found["departs"]]), json!([60, ["b"]]));
}

#[test]
fn neither_peers_report_blames_the_peer_whose_change_was_right() {
    let report = |is_faulty: bool| {
        let (lead_up, ours) = changed(is_faulty);
        let (_, theirs) = changed(!is_faulty);
        let sides = [testimony(&ours, 0, &[], |_| {}), testimony(&theirs, 1, &[], |_| {})];
        with_report(&Report::new(61, sides, lead_up))
    };
    let right = report(false);
    assert_eq!(right.json(&words("diff r.twd"), 1)["departs"], json!(["b"]));
    right.run(&words("view r.twd -o r.html"), 0);

    let wrong = report(true);
    assert_eq!(wrong.json(&words("diff r.twd"), 1)["departs"], json!([]));
    assert!(wrong.run(&words("diff r.twd"), 1).0.contains("tick 60 does not match the recording"));
}
