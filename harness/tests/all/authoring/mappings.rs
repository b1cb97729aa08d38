//! What a mapping can say, and what is said of a mistake in one.

use super::importing::{assert_has, imported, objects, try_import, wires};
use crate::cli::Sandbox;

fn wired(things: &[&str], button: &str, door: &str) -> Vec<String> {
    let mapping = format!("[entity.button]\nkind = 'switch'\n{button}\n[entity.door]\nkind = 'door'\n{door}");
    wires(&imported(&objects(things), &mapping).loaded.content)
}

#[test]
fn wires_run_either_way_by_reference_name_or_channel() {
    let out = "outputs = '$link'";
    let back = "inputs = '$link'";
    let cases = [
        (["button link:object=3", "door", "door"], out, ""),
        (["button link:int=3", "door", "door"], out, ""),
        (["button link=North", "door name=south", "door name=north"], out, ""),
        (["button", "door link:object=0", "door link:object=1"], "", back),
        (["button name=b", "door link=", "door link=B"], "", back),
        (["button link:int=2", "door link:int=1", "door link:float=2.0"], out, back),
        (["button link:int=2", "door link:int=1", "door link=2"], out, ""),
        (["button link:int=2", "door", "door link:int=2"], "", back),
        (["button link:object=3", "door", "door link:object=1"], out, back),
        (["button link:int=7", "door", "door link:int=7"], "on_open = '$link'", back),
    ];
    for (things, button, door) in cases {
        assert_eq!(wired(&things, button, door), ["switch.1>door.3"], "{things:?}");
    }
    assert_eq!(wired(&["button link:int=2", "door link:int=9"], out, ""), [""; 0]);
    let both = ["switch.1>door.2", "switch.1>door.3"];
    assert_eq!(wired(&["button link=a,b", "door name=a", "door name=b"], out, ""), both);
    for outputs in ["outputs = '$link*'", "outputs = ['$link_1', '$link_b', '$link_1']"] {
        assert_eq!(wired(&["button link_1:object=2 link_b:object=3", "door", "door"], outputs, ""), both);
    }
    let channel = ["button link:int=5", "button link:int=5", "door link:int=5"];
    assert_eq!(wired(&channel, out, ""), ["switch.1>door.3", "switch.2>door.3"]);
}

#[test]
fn fields_become_whatever_each_key_takes() {
    let things = [
        "button to:object=2 wait:float=0.5",
        "door lock:object=3 shut:int=0 by:object=1",
        "key colour=Red n=3",
        "zone type=exit to:object=6",
        "zone type=trap",
        "player",
    ];
    let mapping = "name = 'Keep'
        item = [{ id = 'key_red', stack = 5 }]
        [entity]
        player = { kind = 'spawn' }
        button = { kind = 'switch', outputs = [{ to = '$to', delay = '$wait' }], label = '$$5' }
        door = { kind = 'door', key = '$lock', open = '$shut', inputs = { from = '$by', action = 'close', port = 'on_close' } }
        key = { kind = 'pickup', id = '${colour} one', item = 'key_${colour}', count = '$n', heal = '$hp', defaults = { hp = 4 } }
        zone = [{ kind = 'portal', when = { type = 'EXIT' }, to = '$to' }, { kind = 'plate' }]";
    let level = imported(&objects(&things), mapping);
    assert_has(
        &level,
        &[
            "name = \"Keep\"",
            "label = \"$5\"\noutputs = [{ to = \"door.2\", delay = 0.5 }]\non_close = [{ to = \"door.2\", action = \"close\" }]",
            "key = \"key_red\"\nopen = false",
            "id = \"red one\"",
            "item = \"key_red\"\ncount = 3\nheal = 4",
            "to_room = \"map\"\nto_point = [6.5, 3.5]",
            "id = \"plate.5\"",
        ],
    );
    assert_eq!(level.loaded.content.items().map(|(_, item)| item.stack).collect::<Vec<_>>(), [5]);
}

#[test]
fn all_that_is_left_out_is_listed() {
    let things = [
        "button a:object=2 b:object=77 c:object=3 size=big",
        "lamp",
        "item",
        "item what=gem n:int=-2",
        "player",
        "fern",
    ];
    let mapping = "entity.player.kind = 'spawn'\nentity.fern.kind = 'skip'
        entity.button = { kind = 'switch', outputs = ['$a', '$b', '$c'] }
        entity.item = { kind = 'pickup', item = '$what', count = '$n' }";
    let level = imported(&objects(&things), mapping);
    let expected = [
        "`count` of item (object 4) in `map`: expected a whole number",
        "entity `lamp`: not mapped",
        "field `size` of `button`: not mapped",
        "item (object 3) in `map`: this pickup gives nothing",
        "link `b` of button (object 1) in `map`: it leads to nothing",
        "wire between `button` and `item`",
        "wire between `button` and `lamp`",
    ];
    assert!(
        level.skipped.len() == 7 && level.skipped.iter().zip(expected).all(|(note, words)| note.0.starts_with(words)),
        "{:?}",
        level.skipped
    );
    assert_has(&level, &expected);
    assert_eq!(level.loaded.content.props().len(), 2);
}

#[test]
fn a_mistake_in_a_mapping_is_reported_at_its_line() {
    let cases = [
        ("\npixel_per_metre = 16", "did you mean `pixels_per_metre`?"),
        ("\npixels_per_metre = 0", "above 0"),
        ("\nsolid = [{ layr = 'a' }]", "did you mean `layer`?"),
        ("[entity.door]\nkind = 'dor'", "did you mean `door`?"),
        ("entity.door.kind = 'door'\nentity.DOOR.kind = 'plain'", "given twice"),
        ("entity.door.kind = 'door'\nentity.door.kye = '$k'", "did you mean `key`?"),
        ("entity.door.kind = 'door'\nentity.door.inputs = { from = '$k', action = 'opn' }", "did you mean `open`?"),
        ("entity.door.kind = 'door'\nentity.door.charges = 0", "at least 1"),
        ("entity.door.kind = 'door'\nentity.door.outputs = 'nowhere'", "there is no prop `nowhere`"),
        ("\nentity.door = { kind = 'station' }", "this station has no type"),
        ("[player]\nslots = -1", "a whole number"),
    ];
    for (mapping, words) in cases {
        let why = try_import(&Sandbox::new(), "map", objects(&["door"]), mapping).unwrap_err();
        assert!(why.contains(words) && why.contains("m.toml:2:"), "{mapping}: {why}");
    }
    let level = imported(
        &objects(&["door key=a"]),
        "solid = 'thing'\nentity.dor.kind = 'door'\nentity.door = { kind = 'door', key = '$kye' }",
    );
    let hints = level
        .loaded
        .warnings
        .iter()
        .map(|warning| (warning.line.unwrap(), warning.message.rsplit(' ').next().unwrap()));
    assert_eq!(hints.collect::<Vec<_>>(), [(1, "`things`?"), (2, "`door`?"), (3, "`key`?")]);
}

#[test]
fn how_a_mapping_or_a_map_is_saved_changes_nothing() {
    let map = objects(&["Tür Schlüssel=Grün", "button to:object=1"]);
    let mapping = "pixels_per_metre = 16\n[entity.'Tür']\nkind = 'door'\nkey = '$Schlüssel'\n[entity.button]\nkind = 'switch'\noutputs = '$to'\n";
    let clean = imported(&map, mapping).text;
    assert!(clean.contains("key = \"grün\"") && clean.contains("outputs"));
    let decomposed = |text: &str| text.replace('ü', "u\u{308}");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n").replace(" = ", "\t=\t"));
    for mapping in [windows(mapping), mapping.to_uppercase(), decomposed(mapping), mapping.replace("16", "16.0")] {
        assert_eq!(imported(&map, &mapping).text, clean, "{mapping}");
    }
    let wide = format!("\u{feff}{map}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for map in [windows(&map).into_bytes(), decomposed(&map).into_bytes(), wide] {
        assert_eq!(try_import(&Sandbox::new(), "map", map, mapping).unwrap().text, clean);
    }
}

#[test]
fn the_manuals_mapping_works() {
    let manual = include_str!("../../../../docs/import.md");
    let mapping = manual.split("```toml\n").nth(1).unwrap().split("```").next().unwrap();
    let level = imported(&objects(&["Button targets:object=2", "Door lockedWith=Brass", "Item type=Brass"]), mapping);
    assert_eq!(wires(&level.loaded.content), ["switch.1>door.2"]);
}

#[test]
fn a_name_in_a_list_with_commas_that_leads_nowhere_is_listed() {
    let mapping = "entity.button = { kind = 'switch', outputs = '$link' }\nentity.door.kind = 'door'";
    let level = imported(&objects(&["button link=north,suoth", "door name=north", "door name=south"]), mapping);
    assert_eq!(wires(&level.loaded.content).len(), 1);
    assert!(level.skipped.iter().any(|(what, _)| what.contains("`suoth` leads to nothing")), "{:?}", level.skipped);
}

#[test]
fn import_keeps_a_file_that_it_did_not_write_and_warns_of_ids_that_its_own_loses() {
    let sandbox = Sandbox::with_vault();
    sandbox.write("a.tmx", objects(&["Lever", "Door"]));
    let before = sandbox.read("vault.toml");
    assert!(sandbox.run(&["import", "a.tmx", "-o", "vault.toml"], 2).1.contains("did not write it"));
    assert_eq!(sandbox.read("vault.toml"), before);
    let import = || sandbox.run(&["import", "a.tmx", "-o", "a.toml"], 0).1;
    assert!(![import(), import()].concat().contains("no longer has"));
    sandbox.write("a.tmx", objects(&["Lever"]));
    assert!(import().contains("no longer has 1 id that saved games may mention, such as `door.2`"));
}

#[test]
fn a_mapping_can_nest_32_deep_and_no_more() {
    let why = |depth: usize| {
        let mapping = format!("a = {}{}", "[".repeat(depth), "]".repeat(depth));
        try_import(&Sandbox::new(), "map", objects(&["door"]), &mapping).unwrap_err()
    };
    assert!(why(32).contains("unknown key `a`") && why(33).contains("nests more than 32 deep"));
}
