//! Which namespace a field's value is read in, and in which room.

use tickwire_harness::import::Imported;
use tickwire_sim::props::{Portal, Teleporter};
use tickwire_sim::*;

use super::importing::{assert_has, imported, imported_together, objects, wires};

/// Each passage as `id>room x`.
pub fn ways(level: &Imported) -> Vec<String> {
    let content = &level.loaded.content;
    let world = World::with_seats(content.clone(), 0, 0);
    let way = |prop: PropRef<'_>| {
        let def = prop.as_kind::<Portal>().map(|it| it.def).or(prop.as_kind::<Teleporter>().map(|it| it.def))?;
        let (room, at) = def.destination(content, prop.room()?)?;
        Some(format!("{}>{} {}", prop.name(), content.room(room).id, at.x.to_f64().floor()))
    };
    world.props().filter_map(way).collect()
}

#[test]
fn a_pads_number_a_channel_a_name_and_an_objects_id_are_never_taken_for_each_other() {
    let mapping = "entity.pad = { kind = 'teleporter', to = '$goes_to' }
        entity.lever = { kind = 'switch', outputs = '$sends' }
        entity.bars = { kind = 'door', inputs = '$hears' }
        entity.sign.kind = 'plain'";
    let things = [
        "lever sends=1",
        "bars hears=1",
        "sign name=1",
        "pad pad=1 goes_to=2",
        "pad pad=2 goes_to=1",
        "pad pad=7 goes_to=3",
    ];
    let level = imported(&objects(&things), mapping);
    assert_eq!(ways(&level), ["teleporter.4>map 5", "teleporter.5>map 4"]);
    assert_eq!(wires(&level.loaded.content), ["switch.1>door.2"]);
    assert_has(&level, &["link `goes_to` of pad (object 6) in `map`: `3` leads to nothing"]);

    let pairs = imported(&objects(&["pad goes_to=3", "pad goes_to=4", "pad goes_to=4", "pad goes_to=3"]), mapping);
    assert_eq!(ways(&pairs)[..2], ["teleporter.1>map 4", "teleporter.2>map 3"]);
    let coloured = imported(&objects(&["lever sends=red", "bars hears=red", "sign name=red"]), mapping);
    assert_eq!(wires(&coloured.loaded.content), ["switch.1>door.2"]);
}

#[test]
fn a_door_in_another_map_is_found_there_or_reported() {
    let maps = [
        ("a", objects(&["exit name=west map=c.tmx door=east", "exit name=east map=gone door=west"])),
        ("b", objects(&["exit name=east map=a door=west", "exit name=west map=c door=north"])),
        ("c", objects(&["fern", "fern", "arrival name=east"])),
    ];
    for keys in ["to_room = '$map', to = '$door'", "to = '${map}/${door}'"] {
        let level = imported_together(&maps, &format!("entity.exit = {{ kind = 'portal', {keys} }}"));
        assert_eq!(ways(&level)[..2], ["a.portal.1>c 3", "b.portal.1>a 1"], "{keys}");
        assert_has(&level, &["of exit (object 2) in `a`: `gone", "north` leads to nothing"]);
    }
    let unsaid = imported_together(&maps, "entity.exit = { kind = 'portal', to = '$door' }");
    assert_has(&unsaid, &["`east` is in several rooms, and one is taken; say which with `to_room`"]);
    let wired = [("a", objects(&["lever opens=b#gate", "door name=gate"])), ("b", objects(&["door name=gate"]))];
    let level =
        imported_together(&wired, "entity.door.kind = 'door'\nentity.lever = { kind = 'switch', outputs = '$opens' }");
    assert_eq!(wires(&level.loaded.content), ["a.switch.1>b.door.1"]);
}

#[test]
fn a_key_that_needs_an_unset_field_is_left_out_with_it() {
    let mapping = "entity.door = { kind = 'door', key = '$needs', spend_key = true }";
    let level = imported(&objects(&["door needs=brass", "door"]), mapping);
    assert_eq!((level.text.matches("spend_key = true").count(), level.loaded.content.props().len()), (1, 2));
}

#[test]
fn a_door_that_its_map_lacks_is_not_another_exit_to_that_name_or_one_in_a_third_map() {
    let maps = [
        ("a", objects(&["exit name=north map=b door=south", "exit map=b door=north", "exit map=b door=c/south"])),
        ("b", objects(&["exit name=south map=a door=north"])),
        ("c", objects(&["exit name=south map=a door=north"])),
    ];
    let level = imported_together(&maps, "entity.exit = { kind = 'portal', to_room = '$map', to = '$door' }");
    assert_has(
        &level,
        &["(object 2) in `a`: `north` leads to nothing", "(object 3) in `a`: `c/south` leads to nothing"],
    );
}

#[test]
fn maps_of_one_name_are_told_apart_by_folder_or_reported() {
    let exits =
        ["../cave/start.tmx", "start.tmx", "..\\Cave\\start", "maps/cave/start.tmx"].map(|to| format!("exit map={to}"));
    let maps = [
        ("maps/town/start", objects(&exits.each_ref().map(String::as_str))),
        ("maps/cave/start", objects(&["exit map=../town/start.tmx"])),
        ("maps/inn", objects(&["exit map=start"])),
    ];
    let level = imported_together(&maps, "entity.exit = { kind = 'portal', to = '$map' }");
    let rooms: Vec<String> = ways(&level).iter().map(|way| way.split(' ').next().unwrap().into()).collect();
    assert_eq!(
        rooms,
        [
            "start.2.portal.1>start",
            "start.portal.1>start.2",
            "start.portal.2>start",
            "start.portal.3>start.2",
            "start.portal.4>start.2"
        ]
    );
    assert_has(&level, &["in `inn`: `start` could be several maps"]);
}
