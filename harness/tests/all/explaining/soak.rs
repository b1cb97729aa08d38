//! `soak` on levels, and the `always` and `never` lines that it checks.

use serde_json::{Value as Json, json};

use crate::cli::{Sandbox, words};
use crate::random::level_text;
use crate::scenario::VAULT;

/// The arguments that a failure says will repeat it.
fn suggested(failure: &Json) -> Vec<&str> {
    failure["run"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect()
}

#[test]
fn a_sound_level_passes_and_what_nobody_could_reach_is_listed() {
    let sandbox = Sandbox::with_vault();
    let more = "[[prop]]\nid = 'lost'\nkind = 'relay'\n[[recipe]]\nid = 'gold'\ninputs = [{ item = 'brass_key' }]\noutputs = [{ item = 'spring' }]";
    sandbox.write("vault.toml", format!("{VAULT}\n{more}"));
    let found = sandbox.json(&words("soak vault.toml --seeds 2 --ticks 300"), 0);
    assert_eq!(
        json!([found["failure"], found["never_fired"], found["never_crafted"]]),
        json!([null, ["lost"], ["gold"]])
    );
    assert!(
        found["commands"].as_u64() > Some(20)
            && found["refusals"].as_u64() > Some(20)
            && found["rollbacks"].as_u64() > Some(100)
    );
}

#[test]
fn a_prop_that_only_changes_has_not_fired_and_a_template_fires_when_a_copy_does() {
    let sandbox = Sandbox::new();
    let level = "item = [{ id = 'gem' }]
    script = [{ id = 's', on = { after = '1t' }, then = [{ spawn = 'far', at = [900, 900] }, { spawn = 'near', at = [0, 1] }] }]
    prop = [{ id = 'lever', kind = 'switch', at = [1, 0], outputs = [{ to = 'door', action = 'unlock' }, 'timer'] },
        { id = 'door', kind = 'door', at = [5, 0], locked = true, activation = 'indirect' }, { id = 'timer', kind = 'timer', time = '1000s' },
        { id = 'far', kind = 'pickup', item = 'gem', template = true }, { id = 'near', kind = 'pickup', item = 'gem', template = true }]";
    sandbox.write("l.toml", level);
    assert_eq!(
        sandbox.json(&words("soak l.toml --seeds 1 --ticks 200"), 0)["never_fired"],
        json!(["door", "far", "timer"])
    );
}

#[test]
fn the_built_in_rules_pass_on_the_embedded_level_and_on_random_ones() {
    let sandbox = Sandbox::new();
    sandbox.run(&words("soak builtin --seeds 2 --ticks 300"), 0);
    for seed in 0..3 {
        sandbox.write("random.toml", level_text(seed));
        sandbox.run(&words("soak random.toml --seeds 1 --ticks 150"), 0);
    }
}

#[test]
fn a_never_line_that_bots_can_break_gives_the_shortest_way_to_break_it() {
    let sandbox = Sandbox::with_vault();
    sandbox.write("vault.script", "never door.vault is open and not p0 has spring 7 # \u{1b}[2J");
    let failure = &sandbox.json(&words("soak vault.toml --ticks 900"), 1)["failure"];
    let lines: Vec<&str> = failure["lines"].as_array().unwrap().iter().map(|line| line.as_str().unwrap()).collect();
    assert!(failure["kind"] == "expectation" && lines.len() == 2, "{failure}");
    assert!(["lever.north", "lever.south"].iter().all(|lever| lines.concat().contains(lever)), "{failure}");
    let again = sandbox.json(&suggested(failure), 1);
    assert!(
        again["failures"][0]["message"].as_str().unwrap().contains("door.vault is open (opening) and p0 has spring 0"),
        "{again}"
    );
}

#[test]
fn a_timed_expectation_of_the_levels_script_fails_the_soak() {
    let sandbox = Sandbox::with_vault();
    sandbox.write("vault.toml", VAULT.replace("0.5s", "1s"));
    let failure = &sandbox.json(&words("soak vault.toml"), 1)["failure"];
    assert_eq!(
        json!([failure["kind"], failure["tick"], failure["script"]]),
        json!(["expectation", 50, "vault.script"])
    );
    assert_eq!(sandbox.json(&suggested(failure), 1)["tick"], 50);
}

#[test]
fn the_suggested_command_fails_even_with_paths_that_look_like_options() {
    let sandbox = Sandbox::new();
    sandbox.write("-my level.toml", VAULT);
    sandbox.write("-my level.script", "never lever.north is on");
    let failure = &sandbox.json(&["soak", "--out=-out", "--ticks", "300", "./-my level.toml"], 1)["failure"];
    assert_eq!(sandbox.json(&suggested(failure), 1)["failures"].as_array().unwrap().len(), 1);
}

#[test]
fn always_and_never_lines_are_checked_on_every_tick_and_reported_once() {
    let sandbox = Sandbox::with_vault();
    let run = words("run vault.toml --script s --ticks 60");
    sandbox.write("s", "ALWAYS p0 has scrap 4 AND not lever.north is on\nnever p5 in hall\nnever p0 refused and p0 at 0 0\n9 p0 use lever.north");
    let found = sandbox.json(&run, 1);
    let [failure] = &found["failures"].as_array().unwrap()[..] else { panic!("{found}") };
    assert!(failure["line"] == 1 && failure["message"].as_str().unwrap().starts_with("not so at tick 9"), "{failure}");
    assert!(sandbox.run(&run, 1).0.contains("2 of 3 expectations met"));
    for (line, cause) in [
        ("never", "ends too early"),
        ("always p0 in hall and", "ends too early"),
        ("never dor.vault is open", "door.vault"),
    ] {
        sandbox.write("s", line);
        assert!(sandbox.run(&run, 2).1.contains(cause), "{line}");
    }
}

#[test]
fn a_handler_that_fails_is_a_failure_of_a_soak_and_a_warning_of_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", "scripts = ['l.lua']");
    sandbox.write("l.lua", "on.start(function() facts.x = 1 end)");
    assert_eq!(sandbox.json(&words("soak l.toml --seeds 1 --ticks 40"), 0)["never_run"], json!([]));

    sandbox.write("l.lua", "on.every(0.5, function()\n facts.x = 1 / facts.y end)");
    let failure = &sandbox.json(&words("soak l.toml --seeds 1 --ticks 40"), 1)["failure"];
    assert!(failure["kind"] == "script" && failure["message"].as_str().unwrap().contains("l.lua:2"), "{failure}");
    let again = Vec::from_iter(failure["run"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()));
    assert!(sandbox.run(&again, 0).1.contains("a handler failed at l.lua:2"));
    let (_, warnings) = sandbox.run(&words("run l.toml --ticks 100"), 0);
    assert_eq!(warnings.matches("a handler failed at l.lua:2").count(), 1, "{warnings}");
}

#[test]
fn handlers_that_set_each_other_off_fail_a_soak_and_a_burst_of_work_only_warns_in_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", "scripts = ['l.lua']");
    let echo = |times| {
        format!(
            "on.start(function() trigger('x') end)\non.trigger('x', function() facts.n = facts.n + 1 if facts.n < {times} then trigger('x') end end)"
        )
    };
    let soak = words("soak l.toml --seeds 1 --ticks 70");
    sandbox.write("l.lua", echo(20_000));
    sandbox.run(&soak, 0);
    let (_, warnings) = sandbox.run(&words("run l.toml --ticks 20"), 0);
    assert_eq!(warnings.matches("Lua took too many steps for one tick").count(), 1, "{warnings}");

    sandbox.write("l.lua", echo(2_000_000_000));
    let failure = &sandbox.json(&soak, 1)["failure"];
    assert!(failure["kind"] == "script" && failure["message"].as_str().unwrap().contains("l.lua:2"), "{failure}");
}

#[test]
fn a_script_in_which_a_player_leaves_and_comes_back_is_played_with_that_player() {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", "prop = [{ id = 'lever', kind = 'switch', at = [1, 0] }]");
    sandbox.write("l.script", "10 p1 use lever\n11 expect lever is on\n20 p1 leave\n30 p1 join");
    sandbox.run(&words("soak l.toml --seeds 1 --ticks 40"), 0);
    let (_, warnings) = sandbox.run(&words("run l.toml --script l.script"), 1);
    assert!(warnings.contains("nobody is in seat 1 until tick 30"), "{warnings}");
}
