//! Where Tiled draws tiles, their shapes and objects, and which tile a number is.

use base64::Engine;
use serde_json::json;

use super::importing::{assert_has, boxes, imported, imported_together, tmx, try_import};
use crate::cli::Sandbox;

const SHAPES: &str = "pixels_per_metre = 16\nsolid = [{ shapes = true }]\nentity.door.kind = 'door'";

/// A layer with one tile, in the third column of the bottom row.
fn layer(gid: u32) -> String {
    let cells: Vec<_> = (0..32).map(|at| if at == 26 { gid } else { 0 }.to_string()).collect();
    format!("<layer name='ground'><data encoding='csv'>{}</data></layer>", cells.join(","))
}

fn tileset(attributes: &str, inside: &str, tile: &str, shape: &str) -> String {
    format!(
        "<tileset firstgid='1' {attributes}>{inside}<tile id='0' {tile}><objectgroup><object {shape}/></objectgroup></tile></tileset>"
    )
}

fn isometric(inside: &str) -> String {
    tmx(inside)
        .replace("orthogonal", "isometric")
        .replace("tilewidth='16' tileheight='16'>\n", "tilewidth='32' tileheight='16'>")
}

#[test]
fn a_tiles_shapes_follow_its_rectangle_its_offset_and_its_size_on_the_screen() {
    let large = "tilewidth='32' tileheight='64'";
    let foot = "x='0' y='48' width='16' height='16'";
    let atlas = tileset(large, "", "x='32' y='32' width='16' height='16'", "x='0' y='8' width='16' height='8'");
    for (set, wall) in [
        (tileset(large, "", "", foot), [2.0, 0.0, 3.0, 1.0]),
        (
            atlas.replace("<objectgroup>", "<image source='a.png' width='256' height='256'/><objectgroup>"),
            [2.0, 0.0, 3.0, 0.5],
        ),
        (tileset(large, "<tileoffset x='-16' y='-8'/>", "", foot), [1.0, 0.5, 2.0, 1.5]),
        (tileset(&format!("{large} tilerendersize='grid'"), "", "", foot), [2.0, 0.0, 2.5, 0.25]),
        (
            tileset(&format!("{large} tilerendersize='grid' fillmode='preserve-aspect-fit'"), "", "", foot),
            [2.25, 0.0, 2.5, 0.25],
        ),
    ] {
        assert_eq!(boxes(&imported(&tmx(&(set.clone() + &layer(1))), SHAPES)), [wall], "{set}");
    }
    let shape = json!({ "objects": [{ "x": 0, "y": 8, "width": 16, "height": 8 }] });
    let tile = json!({ "id": 0, "imagewidth": 99, "imageheight": 99, "width": 16, "height": 16, "objectgroup": shape });
    let set = json!({ "firstgid": 1, "tileoffset": { "x": 16, "y": 0 }, "tiles": [tile] });
    let map = json!({ "width": 1, "height": 1, "tilewidth": 16, "tileheight": 16, "tilesets": [set], "layers": [{ "data": [1] }] });
    assert_eq!(boxes(&imported(&map.to_string(), SHAPES)), [[1.0, 0.0, 2.0, 0.5]]);
}

#[test]
fn a_tile_object_moves_by_its_tilesets_offset_as_far_as_it_is_stretched() {
    let set = "<tileset firstgid='1' tilewidth='16' tileheight='16'><tileoffset x='8' y='-4'/></tileset>";
    let door = "<objectgroup><object id='1' type='door' gid='1' x='16' y='64' width='32' height='32'/></objectgroup>";
    assert_has(&imported(&tmx(&format!("{set}{door}")), SHAPES), &["at = [3, 1.5]"]);
}

#[test]
fn an_isometric_tiles_shapes_lie_in_its_cell_whichever_grid_they_were_drawn_on() {
    let size = "tilewidth='32' tileheight='48'";
    let diamond = tileset(size, "", "", "x='16' y='32'")
        .replace("'32'/>", "'32'><polygon points='0,0 16,8 8,12 -8,4'/></object>");
    let on_grid = tileset(size, "<grid orientation='isometric' width='32' height='16'/>", "", "width='16' height='8'");
    for set in [diamond, on_grid] {
        assert_eq!(boxes(&imported(&isometric(&(set.clone() + &layer(1))), SHAPES)), [[2.0, 0.5, 3.0, 1.0]], "{set}");
    }
}

#[test]
fn isometric_maps_are_neighbours_where_their_diamonds_meet() {
    let sandbox = Sandbox::new();
    for name in ["a.tmx", "b.tmx"] {
        sandbox.write(name, isometric(""));
    }
    let portals = |x: i32, y: i32| {
        let world =
            json!({ "maps": [{ "fileName": "a.tmx", "x": 0, "y": 0 }, { "fileName": "b.tmx", "x": x, "y": y }] });
        try_import(&sandbox, "w.world", world.to_string(), "neighbours = true").unwrap().text
    };
    assert!(portals(128, 64).contains("a.east.0") && portals(-64, 32).contains("a.south.0"));
    assert!(!portals(192, 0).contains("portal"));
}

#[test]
fn an_infinite_map_is_not_walled_in_though_it_has_no_tiles() {
    let map = |flag: u8| tmx("").replace("<map ", &format!("<map infinite='{flag}' "));
    let json = json!({ "infinite": true, "width": 4, "height": 4, "tilewidth": 16, "tileheight": 16, "layers": [] });
    assert_eq!([map(0), map(1), json.to_string()].map(|map| boxes(&imported(&map, "")).len()), [4, 0, 0]);
}

#[test]
fn a_layers_class_counts_as_its_name_and_text_and_hidden_objects_are_not_walls() {
    let object = |x: i32, more: &str| format!("<object id='{x}' x='{x}' y='0' width='16' height='16'{more}</object>");
    let objects = [object(16, ">"), object(48, " visible='0'>"), object(80, "><text>Keep out</text>")].concat();
    let map = tmx(&format!("<objectgroup name='Layer 2' class='Collision' visible='0'>{objects}</objectgroup>"));
    for mapping in ["solid = 'collision'", "entity.collision.kind = 'solid'"] {
        assert_eq!(boxes(&imported(&map, mapping)), [[1.0, 3.0, 2.0, 4.0]]);
    }
    assert!(imported(&map, "").guess.unwrap().contains("layer = \"Collision\""));
}

#[test]
fn a_tiles_number_is_the_first_maps_in_every_map() {
    let set = |first: u32, name: &str| format!("<tileset firstgid='{first}' name='{name}' tilecount='4'/>");
    let maps = [
        ("a", tmx(&(set(1, "walls") + &set(5, "plants") + &layer(2)))),
        ("b", tmx(&(set(1, "plants") + &set(5, "walls") + &layer(2)))),
        ("c", tmx(&(set(1, "plants") + &set(5, "walls") + &layer(6)))),
        ("d", tmx(&(set(1, "water") + &layer(2)))),
    ];
    for values in ["2", "'walls:1'"] {
        let level = imported_together(&maps, &format!("solid = [{{ values = [{values}] }}]"));
        let content = &level.loaded.content;
        assert_eq!(content.solids().iter().map(|solid| &*content.room(solid.0).id).collect::<Vec<_>>(), ["a", "c"]);
        assert_eq!(
            level.text.contains("`water:1` in the layer `ground`: not solid, since 2 is another"),
            values == "2"
        );
    }
}

#[test]
fn a_worlds_pattern_skips_dot_files() {
    let sandbox = Sandbox::new();
    sandbox.write("r_0_0.tmx", tmx(""));
    sandbox.write("._r_0_0.tmx", [0, 5, 22, 7]);
    let world = json!({ "patterns": [{ "regexp": "r_(\\d+)_(\\d+)\\.tmx" }], "maps": [{ "fileName": "r_0_0.tmx" }] });
    assert_eq!(try_import(&sandbox, "w.world", world.to_string(), "").unwrap().loaded.content.rooms().len(), 1);
}

#[test]
fn zstd_stops_at_the_layers_size_however_large_its_window() {
    // A window of 64 MiB, a block of 128 KiB that repeats one byte, and then a block of a kind that does not exist.
    let frame = [0x28, 0xb5, 0x2f, 0xfd, 0, 16 << 3, 2, 0, 0x10, 7, 6, 0, 0];
    let data = base64::engine::general_purpose::STANDARD.encode(frame);
    let map = tmx(&format!("<layer name='a'><data encoding='base64' compression='zstd'>{data}</data></layer>"));
    let why = try_import(&Sandbox::new(), "map", map, "").unwrap_err();
    assert!(why.contains("more than the 32 cells"), "{why}");
}
