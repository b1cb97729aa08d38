//! Tiled's classes, and the project file that defines them.

use serde_json::{Value as Json, json};

use super::importing::{assert_has, objects, tmx, try_import, wires};
use crate::cli::{Sandbox, words};

const LOCKS: &str = "entity.door = { kind = 'door', locked = '$locked', key = '$lock.key', label = '$lock.label' }";

fn project(folders: &[&str]) -> String {
    let member = |name: &str, kind: &str, value: Json| json!({ "name": name, "type": kind, "propertyType": "Lock", "value": value });
    let lock = [member("key", "string", json!("iron")), member("label", "string", json!("Unlock"))];
    let door = [member("locked", "bool", json!(true)), member("lock", "class", json!({ "key": "brass" }))];
    let link = [member("target", "object", json!(0)), member("channel", "int", json!(0))];
    let types =
        [("Lock", &lock), ("door", &door), ("Link", &link)].map(|(name, all)| json!({ "name": name, "members": all }));
    json!({ "folders": folders, "propertyTypes": types }).to_string()
}

#[test]
fn defaults_come_from_the_project_that_has_the_map() {
    let map = objects(&["door", "door locked:bool=false"]);
    for (place, folders, applies) in [("maps", "x", true), (".", "maps", true), (".", "art", false)] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("{place}/game.tiled-project"), project(&[folders]));
        sandbox.write(&format!("{place}/._game.tiled-project"), [0, 5]);
        let level = try_import(&sandbox, "maps/a.tmx", &map, LOCKS).unwrap();
        let door = "locked = true\nkey = \"brass\"\nlabel = \"Unlock\"";
        assert_eq!(
            (level.text.contains(door), level.text.contains("locked = false")),
            (applies, true),
            "{}",
            level.text
        );
        sandbox.write("m.toml", LOCKS);
        sandbox.run(&words(&format!("import {place}/game.tiled-project maps/a.tmx --map m.toml -o l.toml")), 0);
        assert!(String::from_utf8(sandbox.read("l.toml")).unwrap().contains(door));
    }
}

#[test]
fn a_class_that_holds_itself_is_refused_or_cut_short() {
    let sandbox = Sandbox::new();
    let own =
        |name: u32| json!({ "name": format!("{name:0>4000}"), "type": "class", "propertyType": "door", "value": {} });
    let types = json!([{ "name": "door", "members": (0..9).map(own).collect::<Vec<_>>() }]);
    sandbox.write("game.tiled-project", json!({ "propertyTypes": types }).to_string());
    assert!(try_import(&sandbox, "a.tmx", objects(&["door"]), LOCKS).unwrap_err().contains("past its limit"));
}

#[test]
fn an_objects_class_property_replaces_its_templates_whole() {
    let lock = |name: &str, value: &str| {
        let member = format!("<properties><property name='{name}' value='{value}'/></properties>");
        format!("<properties><property name='lock' type='class' propertytype='Lock'>{member}</property></properties>")
    };
    let sandbox = Sandbox::new();
    sandbox.write("door.tx", format!("<template><object type='door'>{}</object></template>", lock("key", "gold")));
    let map = tmx(&format!(
        "<objectgroup><object id='1' template='door.tx'>{}</object></objectgroup>",
        lock("label", "Push")
    ));
    assert!(!try_import(&sandbox, "a.tmx", &map, LOCKS).unwrap().text.contains("key ="));
    sandbox.write("game.tiled-project", project(&[]));
    assert_has(&try_import(&sandbox, "a.tmx", &map, LOCKS).unwrap(), &["key = \"iron\"\nlabel = \"Push\""]);
}

#[test]
fn a_number_in_a_class_in_json_is_what_the_project_says_or_else_a_reference_unless_it_is_a_channel() {
    let object = |id: u32, class: &str, name: &str, link: Json| {
        let properties = [json!({ "name": "link", "type": "class", "propertytype": "Link", "value": link })];
        json!({ "id": id, "type": class, "name": name, "x": id * 16, "properties": properties })
    };
    let things = [
        object(1, "lever", "", json!({ "target": 2, "channel": 2 })),
        object(2, "gate", "", json!({})),
        object(3, "gate", "2", json!({ "channel": 2 })),
    ];
    let map = json!({ "width": 8, "height": 4, "tilewidth": 16, "tileheight": 16, "layers": [{ "objects": things }] });
    for has_project in [false, true] {
        let sandbox = Sandbox::new();
        if has_project {
            sandbox.write("game.tiled-project", project(&[]));
        }
        for (field, inputs, wire) in
            [("target", "[]", "switch.1>door.2"), ("channel", "'$link.channel'", "switch.1>door.3")]
        {
            let mapping = format!(
                "entity.lever = {{ kind = 'switch', outputs = '$link.{field}' }}\nentity.gate = {{ kind = 'door', inputs = {inputs} }}"
            );
            assert_eq!(
                wires(&try_import(&sandbox, "a.tmj", map.to_string(), &mapping).unwrap().loaded.content),
                [wire]
            );
        }
    }
}
