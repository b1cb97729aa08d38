//! `why`.

use serde_json::{Value as Json, json};
use tickwire_sim::*;

use crate::cli::{RUN_VAULT, Sandbox, words};
use crate::properties::random::{Players, level};

fn recorded(level: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", level);
    sandbox.write("l.script", script);
    sandbox.run(&words("run l.toml --script l.script --players 2 --ticks 200 --record r.twr"), 0);
    sandbox
}

fn why(sandbox: &Sandbox, arguments: &str) -> Json {
    sandbox.json(&words(&format!("why r.twr {arguments}")), 0)
}

fn steps(answer: &Json) -> Vec<String> {
    let told = |step: &Json| format!("{} {}", step["tick"], step["text"].as_str().unwrap());
    answer["chain"].as_array().unwrap().iter().map(told).collect()
}

#[test]
fn the_vault_opened_because_of_both_levers_the_gate_and_the_delay() {
    let sandbox = Sandbox::with_vault();
    sandbox.run(&words(&format!("{RUN_VAULT} --record r.twr")), 0);
    let chain = [
        "10 p1 use lever.north",
        "10 gate.vault gets actuate from lever.north",
        "20 p0 use lever.south",
        "20 gate.vault gets actuate from lever.south",
        "50 door.vault gets open from gate.vault after a delay of 30 ticks (0.5 s)",
        "80 door.vault's timer is up after 30 ticks (0.5 s)",
    ];
    assert_eq!(steps(&why(&sandbox, "Door.Vault")), chain);
    let answer = why(&sandbox, "door.vault --tick 60");
    assert_eq!(steps(&answer), chain[..5]);
    assert_eq!(
        json!([answer["changed_at"], answer["chain"][3]["because"], answer["chain"][4]["waited"]]),
        json!([50, [1, 2], 30])
    );
    assert_eq!(why(&sandbox, "door.vault --tick 49")["changed_at"], Json::Null);
    assert!(sandbox.run(&words("why r.twr door.valut"), 2).1.contains("did you mean `door.vault`?"));
    assert!(sandbox.run(&words("why r.twr door.vault --tick 501"), 2).1.contains("from tick 0 to tick 500"));
}

const LEVERS: &str = "{ id = 'a', kind = 'switch', at = [1, 0], outputs = ['logic'] }, { id = 'b', kind = 'switch', at = [0, 1], outputs = ['logic'] },
    { id = 'c', kind = 'switch', at = [-1, 0], outputs = [{ to = 'logic', action = 'reset' }] }";

fn commands(answer: &Json) -> Vec<String> {
    steps(answer).into_iter().filter(|step| step.contains(" use ")).collect()
}

#[test]
fn a_gate_or_a_counter_follows_from_what_counted_and_not_from_what_was_reset() {
    let script = "1 p1 use b\n20 p0 use c\n40 p0 use a\n60 p1 use b";
    for logic in ["kind = 'gate'", "kind = 'counter', count = 2"] {
        let sandbox = recorded(&format!("prop = [{LEVERS}, {{ id = 'logic', {logic} }}]"), script);
        assert_eq!(commands(&why(&sandbox, "logic")), ["40 p0 use a", "60 p1 use b"], "{logic}");
    }
    let script = "1 p0 use a\n20 p1 use b\n40 p1 use b\n60 p1 use b";
    let sandbox = recorded(&format!("prop = [{LEVERS}, {{ id = 'logic', kind = 'gate', live = true }}]"), script);
    assert_eq!(commands(&why(&sandbox, "logic")), ["1 p0 use a", "60 p1 use b"]);
    assert_eq!(commands(&why(&sandbox, "logic --tick 50")), ["40 p1 use b"]);
}

#[test]
fn a_script_follows_from_its_hook_its_timer_and_the_facts_that_it_needed() {
    let level = "prop = [{ id = 'a', kind = 'switch', at = [1, 0] }, { id = 'b', kind = 'switch', at = [0, 1] },
        { id = 'idle', kind = 'switch', at = [-1, 0] }, { id = 'lamp', kind = 'switch', at = [9, 9] }]
    script = [
        { id = 'arm', on = { change = 'a' }, then = [{ fact = 'armed' }] },
        { id = 'light', on = { change = 'b' }, then = [{ start_timer = 'fuse', time = '1s' }] },
        { id = 'bang', on = { timer = 'fuse' }, if = [{ fact = 'armed' }], then = [{ signal = 'lamp' }] },
    ]";
    let answer = why(&recorded(level, "5 p0 use a\n10 p0 use idle\n30 p1 use b"), "lamp");
    assert_eq!(
        (commands(&answer), &answer["changed_at"]),
        (vec!["5 p0 use a".to_owned(), "30 p1 use b".into()], &json!(90))
    );
    assert!(
        ["arm", "light", "bang"].iter().all(|id| answer.to_string().contains(&format!("the script {id} runs"))),
        "{answer}"
    );
}

#[test]
fn a_plate_follows_from_who_walked_onto_it() {
    let level = "prop = [{ id = 'plate', kind = 'plate', at = [2, 0], outputs = ['lamp'] }, { id = 'lamp', kind = 'switch', at = [9, 9] }]";
    let answer = why(&recorded(level, "1 p1 move 1 0\n30 p1 move 0 0"), "lamp");
    assert_eq!(
        json!([answer["chain"][0]["cause"], answer["chain"][0]["by"], answer["chain"][1]["from"]]),
        json!(["movement", "p1", "plate"])
    );
}

#[test]
fn a_tick_told_as_deeds_has_the_same_state_and_events_and_every_signal_and_timer_has_its_source() {
    let mut answered = 0;
    for seed in 0..20 {
        let (mut plain, mut players) = (World::with_seats(level(seed), seed, 3), Players::new(seed));
        let (mut told, mut started) = (plain.clone(), Vec::new());
        for tick in 1..120 {
            let (inputs, controls) = players.turn(&plain);
            let deeds = told.step_explained(&inputs, &controls);
            let events = plain.step(&inputs, &controls);
            assert_eq!(deeds.iter().map(|deed| deed.events.len()).sum::<usize>(), events.len());
            assert_eq!((told.events(), told.hash()), (plain.events(), plain.hash()));
            for deed in deeds {
                if let Cause::Signal { waited, .. } | Cause::Timer { waited, .. } = deed.cause {
                    let is_traced = deed.within.is_some() || deed.answers.is_some_and(|link| started.contains(&link));
                    assert!(is_traced || waited == tick, "seed {seed}: {deed:?}");
                    answered += 1;
                }
                started.extend(deed.starts);
            }
        }
    }
    assert!(answered > 1000, "{answered}");
}
