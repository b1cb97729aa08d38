//! What is guessed from the values that classes share.

use tickwire_sim::*;

use super::importing::{assert_has, imported, imported_together, objects, wires};
use super::references::ways;
use crate::scenario::Scenario;

#[track_caller]
fn guessed_wires(things: &[&str]) -> Vec<String> {
    wires(&imported(&objects(things), "").loaded.content)
}

#[test]
fn a_switch_is_wired_to_what_shares_its_values_whatever_that_is_called() {
    for [lever, out, target, input] in [
        ["Lever", "powers", "Zapper", "circuit"],
        ["Crank", "grp", "Fan", "net"],
        ["PressurePlate", "colour", "Bridge", "colour"],
        ["Button", "opens", "Bridge", "name"],
    ] {
        for [a, b] in [["7", "8"], ["red", "blue"]] {
            let things = [(lever, out, a), (lever, out, b), (target, input, b), (target, input, a), (target, input, a)];
            let things = things.map(|(class, field, value)| format!("{class} {field}={value} delay:int=1"));
            let found = guessed_wires(&things.each_ref().map(String::as_str));
            let ends: Vec<String> =
                found.iter().map(|wire| wire.replace(|it: char| !it.is_ascii_digit(), "")).collect();
            assert_eq!(ends, ["14", "15", "23"], "{things:?}");
        }
    }
}

#[test]
fn values_that_are_alike_by_chance_make_no_wire() {
    for things in [
        &["Lever delay:int=2 facing=left", "Door speed:int=2 side=left"][..],
        &["Lever tier:int=1", "Fern age:int=1"],
        &["Lever group=a", "Lever group=b", "Button group=a", "Button group=b"],
        &["Lever colour=red", "Lever colour=blue", "Key colour=red", "Key colour=blue"],
        &["Saw path:object=2", "Rail"],
    ] {
        assert_eq!(guessed_wires(things), [""; 0], "{things:?}");
    }
}

#[test]
fn a_class_with_no_known_name_is_a_switch_if_it_points_at_doors_and_a_lamp_if_it_is_pointed_at() {
    let found = guessed_wires(&["Altar raises:object=2", "Door", "Lever a:object=4", "Torch", "Trap by:object=3"]);
    assert_eq!(found, ["switch.1>door.2", "switch.3>switch.4", "switch.3>switch.5"]);
}

#[test]
fn a_named_key_opens_its_own_door_and_a_keyed_exit_waits_for_it() {
    let hall = objects(&["Player", "Key name=brass", "Key name=iron", "Exit goes=cave wants=iron", "Door fits=brass"]);
    let level = imported_together(&[("hall", hall), ("cave", objects(&["Player"]))], "");
    assert_has(&level, &["item = \"brass\"", "item = \"iron\"", "key = \"brass\""]);
    Scenario::new(&level.text, 1).play(
        "1 p0 use hall.pickup.2\n2 p0 move 1 0\n90 p0 use hall.door.4\n91 expect hall.door.4 is locked\n91 expect p0 in hall
        92 p0 use hall.pickup.3\n93 p0 use hall.door.4\n150 p0 move 0 0\n150 expect p0 in cave",
    );
    assert_eq!(ways(&level), ["hall.portal.4>cave 1"]);
    assert_has(&imported(&objects(&["Key number=1", "Door lock=1"]), ""), &["item = \"key_1\"", "key = \"key_1\""]);
}

#[test]
fn an_exit_with_a_map_and_a_door_leads_to_that_door() {
    let maps =
        [("a", objects(&["Exit name=out map=b door=out"])), ("b", objects(&["Fern", "Exit name=out map=a door=out"]))];
    assert_eq!(ways(&imported_together(&maps, "")), ["a.portal.1>b 2", "b.portal.2>a 1"]);
}

#[test]
fn only_a_players_spawn_point_starts_a_player_and_the_party_starts_in_one_room() {
    for things in [
        ["Spawn type=goblin", "Spawn type=player"],
        ["Spawn name=bat", "Spawn name=Player1"],
        ["Spawn enemy=bat", "Spawn"],
        ["SpawnPoint type=bat", "PlayerStart"],
        ["CreatureSpawn", "Spawn"],
    ] {
        let content = imported(&objects(&things), "").loaded.content;
        assert_eq!([0, 1].map(|seat| content.spawn(seat).1.x), [Fx::milli(2500); 2], "{things:?}");
        assert!(content.find_prop("spawner.1").is_some(), "{things:?}");
    }
    let maps = [("a", objects(&["Fern"])), ("b", objects(&["Player"])), ("c", objects(&["Player"]))];
    let content = imported_together(&maps, "").loaded.content;
    assert_eq!([0, 1].map(|seat| &*content.room(content.spawn(seat).0).id), ["b"; 2]);
}

#[test]
fn a_spawn_point_that_may_be_an_arrival_makes_no_enemies_and_a_wired_one_waits() {
    let maps = [("a", objects(&["Player", "Exit map=b entrance=in"])), ("b", objects(&["Fern", "SpawnPoint name=in"]))];
    let level = imported_together(&maps, "");
    assert_eq!(ways(&level), ["a.portal.2>b 2"]);
    assert!(!level.text.contains("spawner"));
    for things in [["Trigger target:object=2", "Enemy"], ["Trigger channel=a", "Enemy channel=a"]] {
        let level = imported(&objects(&things), "");
        assert_eq!(wires(&level.loaded.content), ["plate.1>spawner.2"]);
        assert!(!level.text.contains("running"));
    }
}

#[test]
fn a_pads_number_or_a_levers_colour_is_not_a_key() {
    let things = ["Teleporter pair:int=1", "Teleporter pair:int=1", "Keycard clearance:int=1", "Door clearance:int=1"];
    let level = imported(&objects(&things), "");
    assert_eq!(ways(&level), ["portal.1>map 2", "portal.2>map 1"]);
    assert_eq!(level.text.matches("key = ").count(), 1);
    let level = imported(&objects(&["Lever color=red", "Gate color=red", "Key color=red", "LockedDoor color=red"]), "");
    assert_eq!(wires(&level.loaded.content), ["switch.1>door.2"]);
    assert_eq!(level.text.matches("key = ").count(), 1);
}

#[test]
fn a_field_called_closes_only_closes() {
    let level = imported(&objects(&["Lever opens:object=2 closes:object=3", "Door", "Door"]), "");
    assert_has(&level, &["outputs = [{ to = \"door.3\", action = \"close\" }, \"door.2\"]"]);
}
