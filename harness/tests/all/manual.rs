//! The manual against the product.

use tickwire_sim::*;

use crate::scenario::problems;

const LEVELS: &str = include_str!("../../../docs/levels.md");
const PROPS: &str = include_str!("../../../docs/props.md");
const EVENTS: &str = include_str!("../../../docs/events.md");

/// The keys of a table, from the message for a key that is like none of them.
fn keys(level: &str) -> Vec<String> {
    let found = problems(&level.replace('?', "zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz = 1"));
    let list =
        found.iter().find_map(|problem| problem.split_once("the choices are ")).unwrap_or_else(|| panic!("{found:?}"));
    list.1.split(", ").map(String::from).collect()
}

#[test]
fn every_key_of_every_kind_is_in_its_section() {
    let shared = keys("prop = [{ kind = 'relay', ? }]");
    for kind in Rules::standard().kinds() {
        let is_its_section = |section: &&str| section.lines().next().unwrap().contains(&format!("`{kind}`"));
        let section = PROPS.split("\n## ").find(is_its_section).unwrap_or_else(|| panic!("{kind}"));
        for key in keys(&format!("prop = [{{ kind = '{kind}', at = [0, 0], ? }}]")) {
            assert!(
                if shared.contains(&key) { LEVELS } else { section }.contains(&format!("`{key}`")),
                "{kind}: {key}"
            );
        }
    }
}

#[test]
fn every_other_key_is_in_the_manual() {
    let manual = [
        LEVELS,
        include_str!("../../../docs/level-scripts.md"),
        include_str!("../../../docs/activities.md"),
        include_str!("../../../docs/movement.md"),
    ]
    .concat();
    let tables = [
        "player = { ? }",
        "room = [{ id = 'a', ? }]",
        "item = [{ id = 'a', ? }]",
        "recipe = [{ id = 'a', ? }]",
        "entry = [{ ? }]",
        "audience = [{ ? }]",
        "cinematic = [{ ? }]",
        "cinematic = [{ cues = [{ ? }] }]",
        "dialogue = [{ ? }]",
        "dialogue = [{ nodes = [{ ? }] }]",
        "script = [{ ? }]",
        "script = [{ if = [{ ? }] }]",
        "script = [{ then = [{ ? }] }]",
    ];
    for key in tables.into_iter().flat_map(keys) {
        assert!(manual.contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn every_event_and_refusal_is_listed() {
    for name in Happening::NAMES.iter().copied().chain(Refusal::BUILT_IN.iter().map(|refusal| refusal.name())) {
        assert!(EVENTS.contains(&format!("`{name}`")), "{name}");
    }
}

#[test]
fn the_readmes_level_passes_its_script() {
    let block = |language| {
        include_str!("../../../README.md")
            .split(&format!("```{language}\n"))
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    assert_eq!(crate::scenario::Scenario::new(block("toml"), 1).play(block("text")).activations(), ["lever", "gate"]);
}
