//! The corpus gives its pinned hashes, and reaches every rule.

use std::collections::BTreeSet;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde::de::value::StrDeserializer;
use tickwire_corpus::{check, depends_on_quirk, files, playback, record, verify};
use tickwire_harness::files::{Source, compile_level};
use tickwire_harness::script::Script;
use tickwire_replay::summarise;
use tickwire_sim::internal::{Call, Handler, Occasion, Op, Program};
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
        let mut source = Source::new(name, str::from_utf8(text).unwrap());
        for (name, lua) in files("lua") {
            source = source.with_file(&format!("{name}.lua"), str::from_utf8(lua).unwrap());
        }
        let level = compile_level(start.rules(), source).unwrap();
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

fn restored((name, bytes): (&str, &[u8])) -> World {
    World::restore(playback(name).unwrap().world().content().clone(), bytes).unwrap()
}

#[test]
fn every_stored_snapshot_is_written_again_byte_for_byte_but_for_the_builds_label() {
    let unlabelled = |bytes: &[u8]| {
        let label = bytes.windows(9).position(|it| it == b"tickwire ").unwrap();
        [&bytes[..label - 1], &bytes[label + usize::from(bytes[label - 1])..bytes.len() - 32]].concat()
    };
    for file in files("snapshot") {
        assert!(unlabelled(&restored(file).snapshot()) == unlabelled(file.1), "{}", file.0);
    }
}

#[test]
fn every_table_has_a_record_in_a_stored_snapshot_or_saved_game() {
    let snapshots = files("snapshot").flat_map(|file| restored(file).records().unwrap());
    let saves = files("save").flat_map(|(_, bytes)| SavedGame::from_bytes(bytes).unwrap().records);
    let stored: BTreeSet<_> = snapshots.chain(saves).map(|record| record.table).collect();
    let rules = Rules::standard();
    assert_eq!(Vec::from_iter(rules.tables().filter(|&table| !stored.contains(table))), [NoState::NAME]);
}

#[test]
fn a_new_recording_verifies_and_depends_on_its_seed() {
    let [first, second] = [1, 2].map(|seed| verify(&record(seed).unwrap()).unwrap());
    assert_ne!(first, second);
}

fn of_rules_2() -> impl Iterator<Item = (&'static str, &'static [u8])> {
    files("twr").filter(|(_, bytes)| summarise(*bytes).unwrap().versions.rules == 2)
}

#[test]
fn each_difference_from_rules_1_decides_a_replay_of_rules_2() {
    let source = include_str!("../../sim/src/kernel/versions/quirks.rs").split_once("pub enum Quirk {").unwrap().1;
    let lines = source.lines().take_while(|&line| line != "}");
    let quirks = lines.filter(|line| !line.contains("///")).filter_map(|line| line.trim().strip_suffix(','));
    let mut replays = Vec::from_iter(of_rules_2().map(|file| file.1));
    replays.sort_by_key(|replay| summarise(*replay).unwrap().last_tick);
    let is_missed = |&(place, _): &(usize, &str)| !replays.iter().any(|it| depends_on_quirk(it, place).unwrap());
    // Where rules 1 let that pass, rules 2 panics, so no replay can hold it.
    assert_eq!(Vec::from_iter(quirks.enumerate().filter(is_missed).map(|it| it.1)), ["UnknownSystemsAreIgnored"]);
}

/// The names of an enum's variants, which serde lists when it is given another.
fn variants<T: DeserializeOwned>(family: &'static str) -> Vec<(&'static str, String)> {
    let message = T::deserialize(StrDeserializer::<serde::de::value::Error>::new("?")).err().unwrap().to_string();
    message.split('`').skip(3).step_by(2).map(|name| (family, name.into())).collect()
}

fn variant(family: &'static str, of: &impl Serialize) -> (&'static str, String) {
    let value = Value::of(of).unwrap();
    (family, value.as_text().unwrap_or_else(|| &value.entries()[0].0).into())
}

#[test]
fn the_replays_reach_every_event_kind_command_refusal_and_step_of_lua() {
    let (rules, mut seen, mut failures) = (Rules::standard(), BTreeSet::<(&str, String)>::new(), BTreeSet::new());
    for (name, _) in files("twr") {
        let mut playback = playback(name).unwrap();
        for Handler { on, code, .. } in &playback.world().content().section::<Program>().handlers {
            seen.insert(variant("hook", on));
            seen.extend(code.iter().map(|op| variant("step", op)));
            seen.extend(
                code.iter()
                    .filter_map(|op| if let Op::Call(call, _) = op { Some(variant("call", call)) } else { None }),
            );
        }
        while playback.step().unwrap().is_some() {
            let world = playback.world();
            for event in world.events() {
                seen.insert(("event", event.what.name().into()));
                match event.what {
                    Happening::Activated { prop, .. } => {
                        seen.extend(world.rules().kind_of(world.content(), prop).map(|kind| ("kind", kind.into())));
                    }
                    Happening::Refused { refusal, .. } => _ = seen.insert(("refusal", refusal.name().into())),
                    Happening::Succeeded { command, .. } => _ = seen.insert(variant("command", &command)),
                    Happening::ScriptFailed { reason, .. } => _ = failures.insert(reason),
                    _ => {}
                }
            }
        }
    }
    let named = (Happening::NAMES.iter().map(|&name| ("event", name)))
        .chain(rules.kinds().map(|kind| ("kind", kind)))
        .chain(Refusal::BUILT_IN.iter().map(|refusal| ("refusal", refusal.name())));
    let listed = [
        variants::<Command>("command"),
        variants::<Occasion>("hook"),
        variants::<Op>("step"),
        variants::<Call>("call"),
    ];
    assert!(listed.iter().all(|names| names.len() > 15));
    let wanted = named.map(|(family, name)| (family, name.into())).chain(listed.concat());
    // A pile is in no level.
    assert_eq!(Vec::from_iter(wanted.filter(|it| !seen.contains(it))), [("kind", "pile".into())]);
    // All but damaged code.
    assert_eq!(failures.len(), 13);
}

#[test]
fn a_keyframe_in_slices_is_where_a_seek_begins() {
    let (mut sought, mut played) = (playback("rules2-sliced").unwrap(), playback("rules2-sliced").unwrap());
    sought.seek(210).unwrap();
    (0..210).for_each(|_| _ = played.step().unwrap());
    assert_eq!(sought.world().hash(), played.world().hash());
    let mut rest = &files("twr").find(|file| file.0 == "rules2-sliced").unwrap().1[12..];
    let mut slices = 0;
    while let Some((&[kind, a, b, c, d, ..], after)) = rest.split_first_chunk::<9>() {
        slices += usize::from(kind == 6);
        rest = &after[u32::from_le_bytes([a, b, c, d]) as usize + 8..];
    }
    assert!(slices > 10);
}
