//! The corpus gives its pinned hashes, and reaches every rule.

use std::collections::BTreeSet;

use tickwire_corpus::{check, files, playback, record, verify};
use tickwire_harness::files::{Source, compile_level};
use tickwire_harness::script::Script;
use tickwire_sim::*;

#[test]
fn every_stored_file_gives_what_is_pinned() {
    check().unwrap_or_else(|cause| panic!("{cause}"));
}

#[test]
fn every_stored_level_file_still_means_what_its_replay_holds() {
    assert_eq!(files("toml").count(), files("twr").count());
    for (name, text) in files("toml") {
        let start = playback(name).unwrap().world().clone();
        let level = compile_level(start.rules(), Source::new(name, str::from_utf8(text).unwrap())).unwrap();
        assert_eq!(level.content.hash(), start.content().hash(), "{name}");
    }
}

#[test]
fn every_stored_script_still_plays_its_replay_and_meets_its_expectations() {
    assert_ne!(files("script").count(), 0);
    for (name, text) in files("script") {
        let (mut playback, source) = (playback(name).unwrap(), Source::new(name, str::from_utf8(text).unwrap()));
        let mut world = playback.world().clone();
        let mut script = Script::parse(source, world.rules(), world.content(), 32).unwrap();
        while let Some(frame) = playback.step().unwrap() {
            let (inputs, controls) = script.next(&world);
            world.step(&inputs, &controls);
            assert!(frame.matches(&world) && script.failures(&world).is_empty(), "{name} at {}", frame.tick);
        }
    }
}

/// The corpus holds only what has been released.
fn tables_of_rules_1() -> impl Iterator<Item = &'static str> {
    Vec::from_iter(Rules::standard().tables()).into_iter().filter(|table| !table.starts_with("tickwire:"))
}

fn restored((name, bytes): (&str, &[u8])) -> World {
    World::restore(playback(name).unwrap().world().content().clone(), bytes).unwrap()
}

#[test]
fn every_stored_snapshot_is_written_again_byte_for_byte() {
    files("snapshot").for_each(|file| assert!(restored(file).snapshot() == file.1, "{}", file.0));
}

#[test]
fn every_table_has_a_record_in_a_stored_snapshot() {
    let stored: BTreeSet<_> =
        files("snapshot").flat_map(|file| restored(file).records().unwrap()).map(|record| record.table).collect();
    let missed: Vec<_> = tables_of_rules_1().filter(|&table| !stored.contains(table)).collect();
    assert_eq!(missed, [NoState::NAME]);
}

#[test]
fn a_new_recording_verifies_and_depends_on_its_seed() {
    let [first, second] = [1, 2].map(|seed| verify(&record(seed).unwrap()).unwrap());
    assert_ne!(first, second);
}

#[test]
fn the_replays_reach_every_event_kind_command_refusal_and_table() {
    let (rules, mut seen) = (Rules::standard(), BTreeSet::<(&str, String)>::new());
    for (name, _) in files("twr") {
        let mut playback = playback(name).unwrap();
        while playback.step().unwrap().is_some() {
            let world = playback.world();
            seen.extend(world.records().unwrap().into_iter().map(|record| ("table", record.table)));
            for event in world.events() {
                seen.insert(("event", event.what.name().into()));
                seen.extend(match event.what {
                    Happening::Activated { prop, .. } => {
                        world.rules().kind_of(world.content(), prop).map(|kind| ("kind", kind.into()))
                    }
                    Happening::Refused { refusal, .. } => Some(("refusal", refusal.name().into())),
                    Happening::Succeeded { command, .. } => {
                        Some(("command", format!("{command:?}").split(' ').next().unwrap().into()))
                    }
                    _ => None,
                });
            }
        }
    }
    let commands = "Verb Craft Cancel Attack Equip Unequip Reload Drop Give MoveSlot Select Choose Close Traverse Grab Rotate LetGo Throw";
    let wanted = (Happening::NAMES.iter().map(|&name| ("event", name)))
        .chain(rules.kinds().map(|kind| ("kind", kind)))
        .chain(tables_of_rules_1().map(|table| ("table", table)))
        .chain(Refusal::BUILT_IN.iter().map(|refusal| ("refusal", refusal.name())))
        .chain(commands.split(' ').map(|command| ("command", command)));
    let missed: BTreeSet<_> = wanted.filter(|&(family, name)| !seen.contains(&(family, name.into()))).collect();
    // A pile is in no level, and the table of kinds that have no state stays empty.
    let never = [("kind", "pile"), ("table", NoState::NAME)];
    let since_rules_1 = [
        (
            "event",
            "prey_changed projectile_hit own_fact_changed handler_ran script_failed emitted objective_changed goal_reached",
        ),
        ("kind", "platform projectile"),
        ("refusal", "airborne quest_item unmet script_failed"),
    ];
    let since_rules_1 =
        since_rules_1.into_iter().flat_map(|(family, names)| names.split(' ').map(move |name| (family, name)));
    assert_eq!(missed, never.into_iter().chain(since_rules_1).collect());
}
