//! `why`.

use serde_json::{Value as Json, json};
use tickwire_sim::*;

use crate::cli::{RUN_VAULT, Sandbox, words};
use crate::random::{Players, level};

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
fn a_prop_that_takes_several_steps_follows_from_all_of_them_and_from_what_unlocked_it() {
    let near = |logic: &str| format!("prop = [{LEVERS}, {{ id = 'logic', at = [1, 1], {logic} }}]");
    let uses = "1 p0 use logic\n5 p1 use logic\n9 p0 use logic";
    for (level, script) in [
        (
            near("kind = 'puzzle', combination = [1, 2, 3]"),
            "1 p0 enter logic 1\n5 p1 enter logic 2\n9 p0 enter logic 3",
        ),
        (near("kind = 'puzzle', sequence = ['a', 'b']"), "1 p0 use a\n5 p1 use b"),
        (near("kind = 'dial', max = 3"), uses),
        (near("kind = 'breakable', health = 60"), "1 p0 attack logic\n50 p1 attack logic\n99 p0 attack logic"),
        (near("kind = 'door', locked = true").replace("reset", "unlock"), "1 p0 use c\n5 p1 use a"),
        (near("kind = 'relay', enabled = false").replace("reset", "enable"), "1 p0 use c\n5 p1 use a"),
    ] {
        let told = steps(&why(&recorded(&level, script), "logic"));
        assert!(script.lines().all(|line| told.contains(&line.into())), "{level}: {told:?}");
    }
    let toggled = why(&recorded(&near("kind = 'door'"), "1 p0 use a\n50 p1 use b\n100 p0 use a"), "logic");
    assert_eq!(commands(&toggled), ["100 p0 use a"]);
}

#[test]
fn idle_turns_of_a_repeating_script_are_left_out_and_a_copy_is_asked_about_by_its_name() {
    let level = "item = [{ id = 'gem' }]
    prop = [{ id = 'gem', kind = 'pickup', item = 'gem', at = [1, 0] }, { id = 'coin', kind = 'pickup', item = 'gem', template = true }]
    script = [{ id = 'poll', on = { every = '10t' }, if = [{ item = 'gem' }], then = [{ spawn = 'coin', at = [0, 1] }], times = 1 }]";
    let sandbox = recorded(level, "155 p1 use gem");
    let chain = [
        "155 p1 use gem",
        "160 the timer poll is up after 10 ticks (0.17 s), running since the start",
        "160 the scripts get word",
    ];
    assert_eq!(steps(&why(&sandbox, "coin#1")), chain);
    assert!(sandbox.run(&words("why r.twr coin"), 2).1.contains("its copies are `coin#1`"));
}

#[test]
fn a_long_chain_is_cut_in_print_but_never_at_a_command() {
    let level = "prop = [{ id = 'a', kind = 'switch', at = [1, 0], outputs = ['ring'] }, { id = 'b', kind = 'switch', at = [0, 1], outputs = ['gate'] },
        { id = 'ring', kind = 'relay', outputs = [{ to = 'ring', delay = '1t' }, 'count'] },
        { id = 'count', kind = 'counter', count = 150, outputs = ['gate'] }, { id = 'gate', kind = 'gate' }]";
    let text = recorded(level, "1 p0 use a\n70 p1 use b").run(&words("why r.twr gate"), 0).0;
    assert!(
        text.contains("p1 use b") && text.matches("more steps").count() == 2 && text.lines().count() < 100,
        "{text}"
    );
}

#[test]
fn damage_after_the_tick_that_is_asked_about_still_fails() {
    let sandbox = Sandbox::with_vault();
    sandbox.run(&words(&format!("{RUN_VAULT} --record r.twr")), 0);
    let mut replay = sandbox.read("r.twr");
    *replay.iter_mut().nth_back(100).unwrap() ^= 1;
    sandbox.write("r.twr", replay);
    for line in ["why r.twr door.vault --tick 60", "inspect r.twr --tick 60"] {
        let answer = sandbox.json(&words(line), 2);
        assert!(answer["tick"] == 60 && answer["error"].as_str().unwrap().contains("is damaged"), "{answer}");
    }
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
        let mut plain = World::with_seats(level(seed), seed, 3);
        let mut players = Players::new(seed);
        let mut told = plain.clone();
        let mut started = Vec::new();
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
