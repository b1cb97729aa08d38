//! LDtk's formats.

use serde_json::{Value as Json, json};

use super::importing::{assert_has, boxes, imported, try_import, wires};
use crate::cli::Sandbox;
use crate::scenario::Scenario;

const MAPPING: &str = "solid = [{ layer = 'Ground', values = ['Wall'] }]
    neighbours = true
    entity.Player.kind = 'spawn'
    entity.Door.kind = 'door'
    entity.Button = { kind = 'switch', outputs = '$targets' }";

fn entity(class: &str, iid: &str, px: [i32; 2], targets: Json) -> Json {
    let fields = [json!({ "__identifier": "targets", "__value": targets })];
    json!({ "__identifier": class, "iid": iid, "px": px, "__pivot": [0.5, 1], "width": 16, "height": 16, "fieldInstances": fields })
}

/// A corridor 4 cells long, between a wall and a row that is half wall and half water.
fn level(name: &str, x: i32, entities: Json) -> Json {
    let ground = json!({ "__identifier": "Ground", "layerDefUid": 7, "__cWid": 4, "__cHei": 3, "__gridSize": 16, "intGridCsv": [1, 1, 1, 1, 0, 0, 0, 0, 1, 2, 2, 1] });
    let things = json!({ "__identifier": "Things", "__gridSize": 16, "entityInstances": entities });
    json!({ "identifier": name, "iid": format!("iid {x}"), "worldX": x, "pxWid": 64, "pxHei": 48, "layerInstances": [things, ground] })
}

fn project() -> Json {
    let west = [
        entity("Player", "p", [8, 32], json!(null)),
        entity("Button", "b", [24, 32], json!([{ "entityIid": "d" }, null])),
    ];
    let values = json!([{ "value": 1, "identifier": "wall" }, { "value": 2, "identifier": "water" }]);
    let levels =
        [level("West", 0, json!(west)), level("East", 64, json!([entity("Door", "d", [40, 32], json!(null))]))];
    json!({ "defaultGridSize": 16, "defs": { "layers": [{ "uid": 7, "intGridValues": values }] }, "levels": levels })
}

fn ids(project: &Json, mapping: &str) -> Vec<String> {
    let content = imported(&project.to_string(), mapping).loaded.content;
    let props = content.props().map(|prop| content.prop_id(prop).unwrap().into());
    props.chain(content.rooms().map(|(_, room)| room.id.clone())).collect()
}

#[test]
fn a_player_presses_a_button_and_walks_into_the_next_level() {
    let level = imported(&project().to_string(), MAPPING);
    assert_has(
        &level,
        &["spawn = [[0.5, 1.5]]", "\"####\",\n    \"....\",\n    \"#..#\"", "4  cell with the value 2 (`water`)"],
    );
    let wire = &wires(&level.loaded.content)[0];
    let (button, door) = wire.split_once('>').unwrap();
    Scenario::new(&level.text, 1).play(&format!(
        "1 p0 use {button}\n40 expect {door} is open\n40 p0 move 1 0\n110 expect p0 in east\n110 p0 move -1 0\n150 expect p0 in west"
    ));
    assert_has(
        &imported(&project().to_string(), &MAPPING.replace("true", "false")),
        &["2  opening from a room into the next"],
    );
}

#[test]
fn external_levels_and_worlds_are_the_same_rooms() {
    let sandbox = Sandbox::new();
    let whole = project();
    let mut external = project();
    let mut worlds = project();
    for (at, name) in ["my levels/a.ldtkl", "my levels/b.ldtkl"].into_iter().enumerate() {
        sandbox.write(name, whole["levels"][at].to_string());
        external["levels"][at]["externalRelPath"] = json!(name);
        external["levels"][at]["layerInstances"] = json!(null);
    }
    worlds["worlds"] = json!([{ "identifier": "One", "levels": whole["levels"] }]);
    worlds["levels"] = json!([]);
    let text = |project: &Json| try_import(&sandbox, "a.ldtk", project.to_string(), MAPPING).map(|level| level.text);
    for project in [&external, &worlds] {
        assert_eq!(text(project).unwrap(), text(&whole).unwrap());
    }

    worlds["worlds"] =
        json!([0, 1].map(|at| json!({ "identifier": format!("W{at}"), "levels": [whole["levels"][at]] })));
    assert!(text(&worlds).is_ok_and(|level| level.contains("outputs") && !level.contains("portal")));
    worlds["worlds"][1]["levels"][0]["identifier"] = json!("West");
    assert!(text(&worlds).is_ok_and(|level| level.contains("\"w0.west\"") && level.contains("\"w1.west\"")));
    external["levels"][1]["externalRelPath"] = json!("gone.ldtkl");
    assert!(text(&external).unwrap_err().contains("gone.ldtkl: cannot read it"));
}

#[test]
fn an_old_project_wires_by_grid_points() {
    let things = json!([
        entity("Button", "", [8, 32], json!([{ "cx": 2, "cy": 1 }])),
        entity("Door", "", [40, 32], json!(null))
    ]);
    let mut old = level("Old", 0, things);
    old["iid"] = json!(null);
    for at in 0..2 {
        old["layerInstances"][0]["entityInstances"][at]["iid"] = json!(null);
    }
    old["layerInstances"][1]["intGridCsv"] = json!([]);
    old["layerInstances"][1]["intGrid"] = json!([{ "coordId": 3, "v": 0 }]);
    let level = imported(&json!({ "levels": [old] }).to_string(), &MAPPING.replace("'Wall'", "1"));
    assert_eq!(wires(&level.loaded.content), ["old.switch.8_32>old.door.40_32"]);
    assert_has(&level, &["origin = [3, 2]", "its position names it"]);
}

#[test]
fn ids_outlast_moving_reordering_and_renaming() {
    let mapping = format!("room_ids = 'iid'\n{MAPPING}");
    let mut edited = project();
    edited["levels"][0]["identifier"] = json!("Lobby");
    edited["levels"][0]["layerInstances"][0]["entityInstances"][1]["px"] = json!([56, 32]);
    edited["levels"][0]["layerInstances"][0]["entityInstances"].as_array_mut().unwrap().reverse();
    edited["levels"].as_array_mut().unwrap().reverse();
    assert_eq!(ids(&edited, &mapping), ids(&project(), &mapping));
    assert_eq!(
        ids(&project(), MAPPING),
        ["door.d5ede538", "east.west.1", "switch.10e5cf3d", "west.east.1", "east", "west"]
    );
}

#[test]
fn a_spawn_point_on_the_ground_is_moved_clear() {
    let mut project = project();
    project["levels"][0]["layerInstances"][0]["entityInstances"][0]["px"] = json!([8, 40]);
    let level = imported(&project.to_string(), MAPPING);
    assert_has(&level, &["spawn = [[0.5, 1.375]]", "it is moved clear"]);
    assert!(level.loaded.warnings.is_empty());
}

fn with_tiles(tiles: Json, defs: Json) -> String {
    let layer = json!({ "__identifier": "Art", "__cWid": 4, "__cHei": 1, "__gridSize": 8, "__tilesetDefUid": 3, "gridTiles": tiles });
    let level = json!({ "identifier": "A", "iid": "a", "pxWid": 32, "pxHei": 8, "layerInstances": [layer] });
    json!({ "defaultGridSize": 16, "defs": defs, "levels": [level] }).to_string()
}

#[test]
fn a_tile_under_another_counts_by_its_number_or_its_enum_tag_on_its_own_layers_scale() {
    let tiles = json!([{ "px": [8, 0], "t": 4 }, { "px": [8, 0], "t": 9 }, { "px": [24, 0], "t": 9 }, { "px": [24, 0], "t": 6 }]);
    let tags = json!([{ "enumValueId": "Wall", "tileIds": [4] }, { "enumValueId": "Shiny", "tileIds": [6] }, { "enumValueId": "Coin", "tileIds": [6] }]);
    let project = with_tiles(tiles, json!({ "tilesets": [{ "uid": 3, "enumTags": tags }] }));
    for values in ["5", "'wall'"] {
        assert_eq!(boxes(&imported(&project, &format!("solid = [{{ values = [{values}] }}]"))), [[1.0, 0.0, 2.0, 1.0]]);
    }
    let guessed = imported(&project, "");
    assert!(
        guessed.text.contains("rows = [\n    \"#\",\n]") && guessed.text.contains("id = \"pickup.3_0\""),
        "{}",
        guessed.text
    );
}

#[test]
fn a_grid_value_goes_by_its_group_and_the_guess_takes_the_walls_scale() {
    let mut project = project();
    project["defaultGridSize"] = 32.into();
    let values = json!([{ "value": 1, "identifier": "marble", "groupUid": 5 }, { "value": 2, "identifier": "water" }]);
    project["defs"]["layers"] =
        json!([{ "uid": 7, "intGridValues": values, "intGridValuesGroups": [{ "uid": 5, "identifier": "Solids" }] }]);
    for mapping in ["", "solid = [{ layer = 'Ground', values = ['solids'] }]"] {
        assert_has(
            &imported(&project.to_string(), mapping),
            &["size = 1\nrows = [\n    \"####\",\n    \"....\",\n    \"#..#\""],
        );
    }
}

#[test]
fn levels_in_a_row_are_not_neighbours() {
    let mut project = project();
    assert!(ids(&project, MAPPING).iter().any(|id| id.starts_with("west.east")));
    project["worldLayout"] = "LinearHorizontal".into();
    assert_eq!(ids(&project, MAPPING).len(), 4);
}

#[test]
fn too_many_levels_or_portals_are_refused_by_name() {
    let bare = |x: i32, height: i32| json!({ "identifier": format!("L{x}"), "worldX": 64 * x, "pxWid": 64, "pxHei": height, "layerInstances": [] });
    let sandbox = crate::cli::Sandbox::new();
    sandbox.write("m.toml", "neighbours = true");
    for (levels, height, cause) in [(65_537, 48, "more than 65536 maps"), (101, 64 * 5001, "more than 1000000 portals")]
    {
        let mut project = project();
        project["levels"] = (0..levels).map(|x| bare(x, height)).collect();
        sandbox.write("p.ldtk", project.to_string());
        let (_, errors) = sandbox.run(&["import", "p.ldtk", "--map", "m.toml", "-o", "l.toml"], 2);
        assert!(errors.contains(cause), "{errors}");
    }
}
