//! Reading script files.

use tickwire_levels::files::Source;
use tickwire_levels::script::Script;
use tickwire_sim::Rules;

use crate::scenario::*;

fn problems(script: &str) -> Vec<String> {
    let rules = Rules::standard();
    let found = Script::parse(Source::new("s.script", script), &rules, &compile(&rules, VAULT), 2);
    found
        .map_or_else(|all| all, |script| script.warnings().clone())
        .iter()
        .map(|p| format!("{}: {}", p.line.unwrap(), p.message))
        .collect()
}

#[test]
fn the_vault_script_passes_however_it_is_saved() {
    let plain = Scenario::new(VAULT, 2).play(VAULT_SCRIPT).world.hash();
    let shouted = format!("\u{feff}{}", VAULT_SCRIPT.to_uppercase().replace('\n', "\r\n").replace(' ', "\t"));
    assert_eq!(Scenario::new(VAULT, 2).play(&shouted).world.hash(), plain);
}

#[test]
fn each_kind_of_mistake_names_its_line_and_cause() {
    let cases = [
        ("# nothing", "1: the script is empty"),
        ("\np0 use press", "2: expected a tick's number, `always` or `never`, but found `p0`"),
        ("0 p0 use press", "1: the first tick that takes commands is 1"),
        ("1 p0 use", "1: the line ends too early: expected a prop's id"),
        ("1 p0 sue press", "1: `sue` is not a command; did you mean `use`?"),
        ("1 p0 use pres", "1: the level has no prop `pres`; did you mean `press`?"),
        ("1 p0 craft craft_9m", "1: the level has no recipe `craft_9m`; did you mean `craft_9mm`?"),
        ("1 p0 move 1 0 0", "1: `0` is one word too many"),
        ("1 p2 use press", "1: nobody is in seat 2; pass `--players 3`"),
        ("1 p0 use press\n1 p0 cancel", "2: p0 has two commands on tick 1; the other is on line 1"),
        ("1 expect press is opne", "1: `opne` is not a state; did you mean `open`?"),
        ("1 expect p0 refused lockd", "1: `lockd` is not a reason; did you mean `locked`?"),
        ("1 expect p0 has scarp 1", "1: the level has no item `scarp`; did you mean `scrap`?"),
    ];
    for (script, start) in cases {
        assert!(matches!(&problems(script)[..], [only] if only.starts_with(start)), "{script}: {:?}", problems(script));
    }
}

#[test]
fn a_script_can_name_what_is_not_there_when_it_expects_the_refusal() {
    let script =
        "1 p0 use ghost\n1 expect p0 refused no_target\n2 p0 craft ghost\n2 expect p0 refused recipe_not_found";
    assert!(problems(script).is_empty());
    Scenario::new(VAULT, 1).play(script);
}

#[test]
fn no_cut_script_panics() {
    assert!((0..VAULT_SCRIPT.len()).filter(|&at| !problems(&VAULT_SCRIPT[..at]).is_empty()).count() > 300);
}
