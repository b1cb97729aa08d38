//! Desync reports, from the match that makes them to what `diff` says of them.

use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::json;
use tickwire_harness::net::*;
use tickwire_sim::*;

use super::{report_of, reports_of, testimony, with_report};
use crate::cli::{Sandbox, words};
use crate::fixture::*;
use crate::scenario::{VAULT, compile, rules_with};

fn vault() -> World {
    World::with_seats(compile(&Rules::standard(), VAULT), 0, 3)
}

fn using(world: &World, prop: &str) -> Input {
    Input::default().with(Command::verb(verbs::USE, world.content().find_prop(prop).unwrap()))
}

fn set_field(table: &'static str, field: &'static str, value: Value) -> impl Fn(&mut World) {
    move |world| {
        let mut record = world.records().unwrap().into_iter().find(|record| record.table == table).unwrap();
        let Value::Table(fields) = &mut record.value else { panic!("{record:?}") };
        fields.iter_mut().find(|entry| entry.0 == field).unwrap().1 = value.clone();
        world.plant_fault(&record).unwrap();
    }
}

#[test]
fn each_peer_writes_one_report_that_names_the_field_and_its_wire_chain_and_the_odd_one_rejoins() {
    let mut table = Match::new(&vault(), Conditions::new(0.1, 60), Settings::watching(), 600);
    table.peers[2].driver.plant_fault(120, set_field("gate", "latched", Value::Int(7)));
    table.finish(&mut |seat, world| match (seat, world.tick()) {
        (1, 10) => using(world, "lever.north"),
        (0, 40) => using(world, "lever.south"),
        _ => Input::default(),
    });
    assert!(
        table
            .peers
            .iter()
            .all(|peer| (peer.world().tick(), peer.world().hash()) == (600, table.peers[0].world().hash()))
    );
    assert_eq!(table.peers[0].world().seats().count(), 3);
    for (number, peer) in table.peers.iter().enumerate() {
        let [report] = reports_of(peer)[..] else { panic!("peer {number}") };
        let sandbox = with_report(report);
        let (odd, values) = if number == 2 { ("a", [7, 2]) } else { ("b", [2, 7]) };
        let found = sandbox.json(&["diff", "r.twd"], 1);
        let [it] = &found["differences"].as_array().unwrap()[..] else { panic!("{found}") };
        assert_eq!(
            json!([
                found["first_bad_tick"],
                found["fault"],
                found["departs"],
                it["record"],
                it["field"],
                [it["a"], it["b"]]
            ]),
            json!([120, "changed_outside_tick", [odd], "gate[gate.vault]", "latched", values])
        );
        let text = sandbox.run(&["diff", "r.twd"], 1).0;
        for part in
            ["peer 2 departs", "p1 use lever.north", "p0 use lever.south", "gate.vault gets actuate from lever.south"]
        {
            assert!(text.contains(part), "{text}");
        }
    }
}

#[test]
fn an_alarm_that_comes_five_seconds_late_still_names_the_tick_and_the_field() {
    let mut table = Match::new(&vault(), Conditions::new(0.0, 20), Settings::watching(), 10_000);
    table.run_to(30, &mut idle);
    // Slowly, so that no silence is long enough to lose a peer.
    for latency_ms in (100..=5100).step_by(100) {
        let mut conditions = Conditions::new(0.0, latency_ms);
        conditions.jitter = Default::default();
        table.network.set_conditions(conditions);
        table.run(10, &mut idle);
    }
    let tick = table.peers[2].world().tick() + 1;
    table.peers[2].driver.plant_fault(tick, set_field("actor", "facing", Value::Int(5)));
    table.run_until(&mut idle, |table| table.peers[2].world().tick() >= tick);
    let frames = table.run_until(&mut idle, |table| table.peers[0].driver.desync().is_some());
    assert!(frames >= 300, "{frames}");
    table.run_until(&mut idle, |table| !reports_of(&table.peers[0]).is_empty());
    let found = with_report(reports_of(&table.peers[0])[0]).json(&["diff", "r.twd"], 1);
    assert_eq!(json!([found["first_bad_tick"], found["differences"][0]["field"]]), json!([tick, "facing"]));
}

#[test]
fn a_build_with_other_rules_prints_the_differences_and_the_fault_without_running_them() {
    static RUNS: AtomicU32 = AtomicU32::new(1);
    let rules = rules_with(|ctx| {
        if ctx.tick() == 50 {
            ctx.set_fact("luck", RUNS.fetch_add(1, Ordering::Relaxed) as i32);
        }
    });
    let level = "script = [{ id = 's', on = { trigger = 'never' }, if = [{ fact = 'luck' }], then = [] }]";
    let mut table =
        Match::new(&World::with_seats(compile(&rules, level), 0, 2), Conditions::new(0.1, 40), short_timeout(), 300);
    table.run_until(&mut idle, |table| !reports_of(&table.peers[0]).is_empty());
    let sandbox = with_report(reports_of(&table.peers[0])[0]);
    let found = sandbox.json(&["diff", "r.twd"], 1);
    let it = &found["differences"][0];
    assert_eq!(
        json!([found["first_bad_tick"], found["fault"], it["record"], it["field"]]),
        json!([50, "not_deterministic", "fact[luck]", "value"])
    );
    assert!(
        sandbox
            .run(&["diff", "r.twd"], 1)
            .0
            .contains("What wrote these is not shown, because the replay cannot be run")
    );
    sandbox.run(&words("view r.twd -o r.html"), 0);
    assert!(String::from_utf8(sandbox.read("r.html")).unwrap().contains("fact[luck]"));
}

#[test]
fn when_every_peer_finds_its_own_state_wrong_one_stays_and_the_others_rejoin_it() {
    static RUNS: AtomicU32 = AtomicU32::new(1);
    let rules = rules_with(|ctx| {
        if ctx.tick() == 50 {
            ctx.set_fact("luck", RUNS.fetch_add(1, Ordering::Relaxed) as i32);
        }
    });
    for peers in 2..=4 {
        let world = World::with_seats(compile(&rules, "name = 'a'"), 0, peers);
        let mut table = Match::new(&world, Conditions::new(0.1, 40), short_timeout(), 600);
        table.finish(&mut idle);
        let end =
            |peer: &Peer| (peer.error.is_none(), reports_of(peer).len(), peer.world().tick(), peer.world().hash());
        assert!(table.peers.iter().all(|peer| end(peer) == (true, 1, 600, table.peers[0].world().hash())), "{peers}");
        assert_eq!(table.peers[0].world().seats().count(), usize::from(peers));
    }
}

#[test]
fn different_inputs_and_different_content_are_told_apart() {
    let before = vault();
    let sides = [testimony(&before, 0, &[using(&before, "lever.north")], |_| {}), testimony(&before, 1, &[], |_| {})];
    let sandbox = with_report(&report_of(&before, sides));
    let found = sandbox.json(&["diff", "r.twd"], 1);
    assert_eq!(json!([found["fault"], found["departs"]]), json!(["different_inputs", []]));
    let text = sandbox.run(&["diff", "r.twd"], 1).0;
    assert!(
        text.contains("peer 0 has p0 give `use lever.north`") && text.contains("peer 1 has p0 give no command"),
        "{text}"
    );

    let other = World::with_seats(compile(&Rules::standard(), &VAULT.replace("scrap = 4", "scrap = 5")), 0, 3);
    let sides = [testimony(&before, 0, &[], |_| {}), testimony(&other, 1, &[], |_| {})];
    let found = with_report(&report_of(&before, sides)).json(&["diff", "r.twd"], 1);
    assert_eq!(json!([found["fault"], found["differences"][0]["field"]]), json!(["different_content", "count"]));
}

#[test]
fn the_demo_and_diff_name_the_same_field() {
    let sandbox = Sandbox::new();
    let desync = &sandbox.json(&words("demo --ticks 200 --peers 3 --plant-desync 77"), 1)["desync"];
    let found = sandbox.json(&["diff", desync["report"].as_str().unwrap()], 1);
    let [it] = &found["differences"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!(
        json!([desync["tick"], desync["peer"], desync["record"], desync["field"]]),
        json!([77, 2, it["record"], it["field"]])
    );
}

#[test]
fn a_report_that_is_cut_or_changed_is_refused_and_a_good_page_stays() {
    let before = vault();
    let sides =
        [testimony(&before, 0, &[], |_| {}), testimony(&before, 1, &[], set_field("actor", "facing", Value::Int(5)))];
    let sandbox = with_report(&report_of(&before, sides));
    let whole = sandbox.read("r.twd");
    assert!(sandbox.run(&words("verify r.twd"), 2).1.contains("this is a desync report"));
    sandbox.write("r.html", "a good page");
    for at in (8..whole.len()).step_by(whole.len() / 7) {
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        for bytes in [&whole[..at], &flipped] {
            sandbox.write("r.twd", bytes);
            for line in ["diff r.twd", "view r.twd -o r.html"] {
                assert!(sandbox.run(&words(line), 2).1.contains("cut short or damaged"));
            }
        }
    }
    assert_eq!(sandbox.read("r.html"), b"a good page");
}

#[test]
fn a_report_past_the_size_limit_is_not_written() {
    let before = vault();
    let mut report = report_of(&before, [0, 1].map(|seat| testimony(&before, seat, &[], |_| {})));
    report.lead_up = vec![0; 256 << 20];
    let mut written = Vec::new();
    assert!(report.write(&mut written).unwrap_err().to_string().contains("past the limit") && written.is_empty());
}
