//! Turned walls, slopes, prefabs, and maps that are read from the side.

use super::importing::tmx;
use crate::cli::{Sandbox, words};

#[track_caller]
fn plays(map: &str, mapping: &str, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in [("m.tmx", map), ("m.map.toml", mapping), ("s.script", script)] {
        sandbox.write(name, text);
    }
    sandbox.run(&words("import m.tmx --map m.map.toml -o l.toml"), 0);
    assert_eq!(sandbox.run(&words("check l.toml"), 0).1, "");
    sandbox.run(&words("run l.toml --script s.script --synctest 2 --record r.twr"), 0);
    sandbox
}

#[test]
fn a_player_slides_along_an_imported_wall_that_is_at_an_angle() {
    for shape in
        ["x='0' y='16' width='128' height='4' rotation='-45'>", "x='0' y='16'><polygon points='0,0 128,-128 0,-128'/>"]
    {
        let map = tmx(&format!(
            "<objectgroup name='walls'><object id='1' {shape}</object></objectgroup>
            <objectgroup name='things'><object id='2' type='start' x='24' y='16'><point/></object></objectgroup>"
        ));
        plays(
            &map,
            "solid = { layer = 'walls' }\nentity.start.kind = 'spawn'",
            "1 p0 move 0 1\n120 expect p0 at 5.15 7.35 0.3",
        );
    }
}

const HILL: &str = "<tileset firstgid='1' tilewidth='16' tileheight='16'/>
    <layer name='walls' width='8' height='4'><data encoding='csv'>0,0,0,0,0,0,0,0, 0,0,0,0,0,0,0,0, 0,0,0,0,1,1,0,1, 1,1,1,1,1,1,0,1</data></layer>
    <objectgroup name='walls'><object id='1' x='32' y='48'><polygon points='0,0 32,-16 32,0'/></object></objectgroup>
    <objectgroup name='things'><object id='2' type='start' x='0' y='32' width='16' height='16'/>
    <object id='3' type='lever' name='lever' x='112' y='16' width='16' height='16'/></objectgroup>";
const SIDE_ON: &str =
    "side_on = true\nsolid = { layer = 'walls' }\nplayer = { jump = 1, reach = 0.5, ledge_height = 1.9 }
    entity.start.kind = 'spawn'\nentity.lever = { kind = 'switch', id = '$name' }";

#[test]
fn a_side_on_map_stands_up_with_its_slopes_and_is_crossed_by_a_jump() {
    let script = "1 expect p0 at 0.5 0.5\n1 expect p0 height 1\n2 p0 move 0 1\n29 expect p0 at 0.5 0.7\n30 p0 move 1 0\n66 expect p0 height 1.62 0.05
        67 p0 goto 7.5 0.5 2\n200 p0 use lever\n200 expect lever is on\n200 expect p0 height 2";
    let sandbox = plays(&tmx(HILL), SIDE_ON, script);
    let level = String::from_utf8(sandbox.read("l.toml")).unwrap();
    for line in ["{ from = [2, 0, 1], to = [4, 1, 2], slope = \"east\" }", "at = [7.5, 0.5, 2]", "size = [1, 1, 1]"] {
        assert!(level.contains(line), "no {line} in {level}");
    }
}

#[test]
fn a_side_on_map_that_grows_downward_keeps_its_places() {
    let sandbox = plays(&tmx(HILL), SIDE_ON, "1 expect p0 height 1");
    sandbox.write("m.tmx", tmx(HILL).replacen("height='4'", "height='6'", 1));
    sandbox.run(&words("import m.tmx --map m.map.toml -o l.toml"), 0);
    let level = String::from_utf8(sandbox.read("l.toml")).unwrap();
    assert!(level.contains("at = [7.5, 0.5, 2]") && level.contains("floor = -2"), "{level}");
}

#[test]
fn an_entity_can_place_a_prefab_of_the_mappings() {
    let map = tmx("<objectgroup name='things'><object id='2' type='start' x='16' y='16'><point/></object>
        <object id='3' type='gate' name='north' x='16' y='16'><point/></object></objectgroup>");
    let mapping = "goal = 'north.door is open'\nentity.start.kind = 'spawn'
        entity.gate = { kind = 'prefab', prefab = 'gate', id = '$name', turn = 90 }
        [[prefab]]\nid = 'gate'
        prop = [{ id = 'lever', kind = 'switch', at = [1, 0], outputs = 'door' }, { id = 'door', kind = 'door', at = [4, 0] }]";
    plays(&map, mapping, "1 p0 use north.lever\n1 expect goal reached");
}
