//! Tiled's formats.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::json;

use tickwire_sim::{Fx, RoomId, Vec3, World};

use super::importing::{assert_has, imported, objects, tmx, try_import, wires};
use crate::cli::Sandbox;

const WALLS: &str = "solid = 'walls'";
const ROWS: &str = "origin = [0, 1]\nsize = 1\nrows = [\n    \"##.\",\n    \"...\",\n    \"..#\",\n]";

fn cells() -> [u32; 32] {
    std::array::from_fn(|at| {
        [(0, 1), (1, 0x8000_0002), (18, 3)].iter().find(|cell| cell.0 == at).map_or(0, |cell| cell.1)
    })
}

fn packed(compression: &str, bytes: &[u8]) -> String {
    let mut out = Vec::new();
    match compression {
        "zlib" => ZlibEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "gzip" => GzEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "zstd" => out = compress_to_vec(bytes, CompressionLevel::Fastest),
        _ => out = bytes.into(),
    }
    base64::engine::general_purpose::STANDARD.encode(out)
}

fn walls(data: &str) -> String {
    tmx(&format!("<layer name='walls' width='8' height='4'>{data}</layer>"))
}

fn tmj(layer: serde_json::Value) -> String {
    json!({ "width": 8, "height": 4, "tilewidth": 16, "tileheight": 16, "layers": [layer] }).to_string()
}

#[test]
fn every_encoding_gives_the_same_level() {
    let bytes = cells().map(u32::to_le_bytes).concat();
    let csv = cells().map(|cell| cell.to_string()).join(",\n");
    let elements =
        cells().map(|cell| if cell == 0 { "\n <tile/>".into() } else { format!("<tile gid='{cell}'/>") }).concat();
    let mut maps = vec![
        walls(&format!("<data encoding='csv'>{csv}</data>")),
        walls(&format!("<data>{elements}</data>")),
        tmj(json!({ "name": "walls", "data": cells() })),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = packed(compression, &bytes);
        maps.push(walls(&format!("<data encoding='base64' compression='{compression}'>\n {data}\n</data>")));
        maps.push(tmj(json!({ "name": "walls", "encoding": "base64", "compression": compression, "data": data })));
    }
    let first = imported(&maps[0], WALLS);
    assert_has(&first, &[ROWS]);
    for map in &maps {
        assert_eq!(imported(map, WALLS).text, first.text, "{map}");
    }
}

#[test]
fn an_infinite_map_joins_its_chunks_however_far_apart() {
    let chunk = |x: i32| format!("<chunk x='{x}' y='-1' width='2' height='1'>1,1</chunk>");
    let map = |x: i32| imported(&walls(&format!("<data encoding='csv'>{}{}</data>", chunk(-2), chunk(x))), WALLS);
    assert_has(&map(1), &["origin = [-2, 4]", "\"##.##\""]);
    assert_has(&map(900_000), &["{ from = [-2, 4], to = [0, 5] }, { from = [900000, 4], to = [900002, 5] }"]);
}

#[test]
fn classes_and_properties_come_from_templates_and_tiles() {
    let sandbox = Sandbox::new();
    let tile = "<tile id='2' class='chest'><properties><property name='loot' value='gem'/></properties></tile>";
    sandbox.write("sets/a.tsx", format!("<tileset tilewidth='32' tileheight='16'>{tile}</tileset>"));
    let old = json!({ "tilewidth": 16, "tileheight": 16, "objectalignment": "center", "tiles": { "0": { "type": "chest" } }, "tileproperties": { "0": { "loot": "ore" } } });
    sandbox.write("sets/b.json", old.to_string());
    sandbox.write(
        "parts/big.tx",
        "<template><tileset firstgid='5' source='../sets/a.tsx'/><object gid='7' width='64' height='32'/></template>",
    );
    let map = tmx("<tileset firstgid='1' source='sets\\A.tsx'/><tileset firstgid='11' source='sets/b.json'/><tileset firstgid='21' source='gone.tsx'/>
        <group name='outer' offsetx='16'><group offsety='16'><objectgroup>
            <object id='1' gid='2147483651' x='0' y='16'/>
            <object id='2' template='parts/big.tx' x='0' y='32'><properties><property name='loot' type='list'>
                <item value='a&amp;b'/><item type='list'><item value='a&amp;b'/></item></property></properties></object>
            <object id='3' gid='11' x='32' y='0'/>
            <object id='4' type='chest' x='32' y='0' width='32' height='16' rotation='90'><properties>
                <property name='loot'>x&lt;y</property></properties></object>
        </objectgroup></group></group>
        <layer width='2' height='1'><data encoding='csv'>0,11</data></layer>");
    let level = try_import(&sandbox, "a.tmx", map, "entity.chest = { kind = 'container', items = '$loot' }").unwrap();
    assert_has(
        &level,
        &[
            "at = [2, 2.5]\nsize = [2, 1]\nitems = { gem = 1 }",
            "at = [3, 2]\nsize = [4, 2]\nitems = { \"a&b\" = 2 }",
            "at = [3, 3]\nsize = [1, 1]\nitems = { ore = 1 }",
            "at = [2.5, 2]\nsize = [1, 2]\nitems = { \"x<y\" = 1 }",
            "id = \"container.1_0\"\nkind = \"container\"\nat = [1.5, 3.5]",
            "tileset `gone.tsx`: the file is missing",
        ],
    );
}

#[test]
fn class_members_and_old_properties_are_fields() {
    let mapping = "entity.b = { kind = 'switch', outputs = '$wire.to' }\nentity.d = { kind = 'door', inputs = '$by' }";
    let member = "<property name='wire' type='class'><properties><property name='to' type='object' value='2'/></properties></property>";
    let button = |properties| json!({ "id": 1, "class": "b", "properties": properties });
    let maps = [
        objects(&["b", "d"]).replacen("<properties>", &format!("<properties>{member}"), 1),
        tmj(
            json!({ "objects": [button(json!([{ "name": "wire", "type": "class", "value": { "to": 2 } }])), { "id": 2, "type": "d" }] }),
        ),
        tmj(
            json!({ "objects": [button(json!({})), { "id": 2, "type": "d", "properties": { "by": 1 }, "propertytypes": { "by": "object" } }] }),
        ),
    ];
    for map in &maps {
        assert_eq!(wires(&imported(map, mapping).loaded.content), ["switch.1>door.2"]);
    }
}

#[test]
fn shapes_become_solids_of_the_same_area() {
    // By rays from above, 5 cm apart.
    let area = |shape: &str| {
        let level = imported(
            &tmx(&format!("<objectgroup name='walls'><object id='1' x='16' y='16' {shape}</object></objectgroup>")),
            WALLS,
        );
        let content = level.loaded.content;
        let world = World::with_seats(content.clone(), 0, 0);
        let is_solid = |(x, y): &(i32, i32)| {
            let from = Vec3::new(Fx::milli(x * 50 + 17), Fx::milli(y * 50 + 31), Fx::int(9));
            world.ray(RoomId::default(), from, Vec3 { z: Fx::ONE, ..from }).is_some()
        };
        let hits = (-20..140).flat_map(|x| (-40..80).map(move |y| (x, y))).filter(is_solid).count();
        (hits as f64 / 400.0, content.hulls().len())
    };
    let is_about =
        |(area, walls): (f64, usize), wanted: (f64, usize)| (area / wanted.0 - 1.0).abs() < 0.1 && walls == wanted.1;
    assert_eq!(area("><polygon points='0,0 32,0 32,16 16,16 16,32 0,32'/>"), (3.0, 0));
    for (shape, wanted) in [
        ("><polygon points='0,0 64,64 0,64'/>", (8.0, 1)),
        ("><polygon points='0,64 64,64 0,0'/>", (8.0, 1)),
        ("><polyline points='0,0 48,36'/>", (0.47, 1)),
        ("width='64' height='8' rotation='30'>", (2.0, 1)),
        ("width='64' height='64'><ellipse/>", (12.57, 16)),
    ] {
        assert!(is_about(area(shape), wanted), "{shape}: {:?}", area(shape));
    }
}

#[test]
fn a_tiles_collision_shape_flips_with_it() {
    let set = "<tileset firstgid='1' tilewidth='16' tileheight='16'><tile id='0'><objectgroup><object width='4' height='16'/></objectgroup></tile></tileset>";
    let solid = |gid: u32| {
        imported(
            &tmx(&format!("{set}<layer width='1' height='1'><data encoding='csv'>{gid}</data></layer>")),
            "solid = { shapes = true, top = 1 }",
        )
    };
    assert_has(&solid(1), &["{ from = [0, 3], to = [0.25, 4], top = 1 }"]);
    assert_has(&solid(0x8000_0001), &["{ from = [0.75, 3], to = [1, 4], top = 1 }"]);
    assert_has(&solid(0x6000_0001), &["{ from = [0, 3], to = [1, 3.25], top = 1 }"]);
}

#[test]
fn other_orientations_are_laid_flat_and_say_so() {
    let map = tmx("<layer name='walls' width='1' height='2'><data encoding='csv'>0,1</data></layer>")
        .replace("tilewidth='16'", "tilewidth='32'");
    let level =
        |orientation| imported(&map.replace("orthogonal", orientation), "pixels_per_metre = 16\nsolid = 'walls'");
    assert_has(&level("orthogonal"), &["{ from = [0, 2], to = [2, 3] }"]);
    assert_has(&level("isometric"), &["origin = [0, 2]\nsize = 1", "isometric map"]);
    assert_has(&level("staggered"), &["{ from = [1, 1.25], to = [3, 1.75] }", "staggered map"]);
}

#[test]
fn a_world_has_a_room_for_each_map() {
    let sandbox = Sandbox::new();
    sandbox.write("cave.tmx", objects(&["exit map=maps/at_1_0.tmx", "lever target=gate"]));
    sandbox.write("at_1_0.tmx", objects(&["door name=gate"]));
    let world = json!({ "maps": [{ "fileName": "cave.tmx" }], "patterns": [{ "regexp": "at_(\\d+)_(\\d+)\\.tmx", "multiplierX": 128 }] });
    let level = try_import(&sandbox, "all.world", world.to_string(), "").unwrap();
    assert_eq!(wires(&level.loaded.content), ["cave.switch.2>at_1_0.door.1"]);
    assert_has(
        &level,
        &["id = \"cave.east.0\"", "id = \"at_1_0.west.0\"", "to_room = \"at_1_0\"\nto_point = [4.5, 1.5]"],
    );
}

#[test]
fn bombs_and_damage_are_refused_with_their_cause() {
    let bomb = |compression| {
        walls(&format!(
            "<data encoding='base64' compression='{compression}'>{}</data>",
            packed(compression, &vec![0; 8 << 20])
        ))
    };
    let entities = "<!DOCTYPE map [<!ENTITY a 'aaaa'><!ENTITY b '&a;&a;&a;&a;'>]><map><layer name='&b;'/></map>";
    let cases = [
        (bomb("zlib"), "more than the 32 cells"),
        (bomb("gzip"), "more than the 32 cells"),
        (bomb("zstd"), "more than the 32 cells"),
        (
            bomb("zlib").replace("width='8' height='4'>", "width='4000000000' height='4000000000'>"),
            "limit of 33554432 cells",
        ),
        (bomb("zlib").replace("'zlib'", "'gzip'"), "cannot be unpacked"),
        (walls("<data encoding='csv'>1,2</data>"), "holds 2 cells"),
        (walls("<data encoding='csv'>1,x</data>"), "`x` is not a tile"),
        (walls("<data encoding='base64'>!</data>"), "not base64"),
        (tmx("<objectgroup><object x='NaN'/></objectgroup>"), "expected a number"),
        (tmx(&"<group>".repeat(100_000)), "nested 64 deep"),
        (
            format!("{{\"tilewidth\": 1, \"layers\": [{}{}]}}", "{\"layers\": [".repeat(100_000), "]}".repeat(100_000)),
            "recursion limit",
        ),
        (entities.into(), "entity"),
        ("<tileset/>".into(), "expected a Tiled map"),
    ];
    for (map, words) in cases {
        let why = try_import(&Sandbox::new(), "map", map, WALLS).unwrap_err();
        assert!(why.contains(words), "{words}: {why}");
    }
}

#[test]
fn every_kind_of_layer_can_have_an_offset() {
    for layer in ["group", "imagelayer", "layer", "objectgroup"] {
        let map = |offset: &str| tmx(&format!("<{layer} id='1' name='sky' {offset}/>"));
        assert_eq!(imported(&map("offsetx='32' offsety='-1.5'"), "").text, imported(&map(""), "").text);
    }
}

#[test]
fn no_number_in_a_map_can_cause_a_panic() {
    let sandbox = Sandbox::new();
    let map = tmx("<tileset firstgid='1' tilewidth='16'><tile id='1' type='door'/></tileset>
        <layer name='walls' offsetx='1'><data encoding='csv'><chunk x='1' y='1' width='2' height='1'>1,2</chunk></data></layer>
        <objectgroup name='walls'><object id='1' x='1' y='1' rotation='1'><polygon points='0,0 9,9 0,9'/></object>
        <object id='2' type='key' gid='1' x='1' y='1' width='1'/></objectgroup>");
    let mut refused = 0;
    for (at, _) in map.match_indices(|letter: char| letter.is_ascii_digit()) {
        for number in ["0", "-1", "1e308", "1e-300", "4294967295", "2147483647"] {
            refused += usize::from(
                try_import(&sandbox, "map", format!("{}{number}{}", &map[..at], &map[at + 1..]), "").is_err(),
            );
        }
    }
    assert!(refused > 20);
}

#[test]
fn xml_can_nest_64_deep_and_no_more() {
    let nested = |depth: usize| tmx(&("<group>".repeat(depth - 1) + &"</group>".repeat(depth - 1)));
    imported(&nested(64), WALLS);
    assert!(try_import(&Sandbox::new(), "map", nested(65), WALLS).unwrap_err().contains("nested 64 deep"));
}

#[test]
fn an_editor_file_with_one_element_too_many_is_refused() {
    let json = format!("{{\"tilewidth\": 16, \"layers\": [], \"a\": [{}0]}}", "{},".repeat(1 << 22));
    for (map, words) in [(tmx(&"<a/>".repeat(1 << 22)), "4194304 elements"), (json, "4194304 objects")] {
        assert!(try_import(&Sandbox::new(), "map", map, WALLS).unwrap_err().contains(words));
    }
}

#[test]
fn a_layer_just_past_the_cell_limit_is_refused_for_its_size_and_one_just_within_it_is_not() {
    let why = |height: u32| {
        let map =
            tmx(&format!("<layer name='walls' width='8192' height='{height}'><data encoding='csv'>1</data></layer>"));
        try_import(&Sandbox::new(), "map", map, WALLS).unwrap_err()
    };
    assert!(why(4095).contains("holds 1 cell") && why(4097).contains("limit of 33554432 cells"));
}
