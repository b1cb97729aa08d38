//! LDtk projects from 0.9 to 1.5. Only what a level needs is read, so fields that the editor adds or drops do no harm.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::geometry::{Point, Rect};
use super::inputs::{Inputs, in_layer, json};
use super::model::{Entity, Field, Grid, GridLayout, Layer, Room, Tile, TileDefs, short_tag};
use crate::collect::CollectOrdered;
use crate::files::source::resolve_path;
use crate::files::unicode::nfc;
use crate::files::{Diagnostic, Source};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Project {
    default_grid_size: Option<f64>,
    defs: Definitions,
    world_layout: Option<String>,
    levels: Vec<Level>,
    worlds: Vec<World>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct World {
    identifier: String,
    world_layout: Option<String>,
    levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    layers: Vec<LayerDef>,
    entities: Vec<EntityDef>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayerDef {
    uid: i64,
    int_grid_values: Vec<ValueDef>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ValueDef {
    value: Option<u32>,
    identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EntityDef {
    identifier: String,
    width: f64,
    height: f64,
    pivot_x: f64,
    pivot_y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Level {
    identifier: String,
    iid: Option<String>,
    uid: i64,
    world_x: f64,
    world_y: f64,
    world_depth: i64,
    px_wid: f64,
    px_hei: f64,
    external_rel_path: Option<String>,
    field_instances: Vec<FieldInstance>,
    layer_instances: Option<Vec<LayerInstance>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayerInstance {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__cWid")]
    columns: u32,
    #[serde(rename = "__cHei")]
    rows: u32,
    #[serde(rename = "__gridSize")]
    cell: f64,
    #[serde(rename = "__pxTotalOffsetX")]
    offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY")]
    offset_y: f64,
    layer_def_uid: i64,
    int_grid_csv: Vec<u32>,
    /// The older form: each filled cell's place, with its value less one.
    int_grid: Option<Vec<OldCell>>,
    grid_tiles: Vec<TileInstance>,
    auto_layer_tiles: Vec<IgnoredAny>,
    entity_instances: Vec<EntityInstance>,
}

#[derive(Deserialize)]
struct OldCell {
    #[serde(rename = "coordId")]
    place: usize,
    v: i32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TileInstance {
    px: Point,
    t: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EntityInstance {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__pivot")]
    pivot: Option<Point>,
    iid: Option<String>,
    px: Point,
    width: Option<f64>,
    height: Option<f64>,
    field_instances: Vec<FieldInstance>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FieldInstance {
    #[serde(rename = "__identifier")]
    identifier: String,
    #[serde(rename = "__value")]
    value: Json,
}

pub(super) fn project(inputs: &mut Inputs, source: &Source) -> Result<Vec<Room>, Diagnostic> {
    let Project { default_grid_size, defs, world_layout, levels, worlds } = json(source)?;
    let defs_by_layer = defs_by_layer(&defs);
    let mut rooms = Vec::new();
    for world in [World { identifier: String::new(), world_layout, levels }].into_iter().chain(worlds) {
        let line =
            ["LinearHorizontal", "LinearVertical"].iter().position(|&name| world.world_layout.as_deref() == Some(name));
        let mut next = [0.0; 2];
        for mut level in world.levels {
            let mut file = source.path.clone();
            let place = [level.world_x, level.world_y];
            let plane = format!("{}/{}/{}", file.display(), world.identifier, level.world_depth);
            if let Some(name) = level.external_rel_path.as_ref().filter(|_| level.layer_instances.is_none()) {
                file = resolve_path(file.parent().unwrap_or(Path::new("")), name);
                level = json(&inputs.read(&file)?)?;
            }
            let mut room = room(inputs, &file, level, &defs, &defs_by_layer)?;
            room.world_name = nfc(&world.identifier);
            room.cell = default_grid_size.unwrap_or(room.cell);
            room.world = Some((plane, if line.is_some() { next } else { place }));
            if let Some(axis) = line {
                next[axis] += room.size[axis];
            }
            rooms.push(room);
        }
    }
    Ok(rooms)
}

/// A level's own file, without its project. Its grid values then have no names.
pub(super) fn lone_level(inputs: &mut Inputs, source: &Source) -> Result<Room, Diagnostic> {
    room(inputs, &source.path, json(source)?, &Definitions::default(), &BTreeMap::new())
}

fn defs_by_layer(defs: &Definitions) -> BTreeMap<i64, Rc<TileDefs>> {
    let tile = |(def, place): (&ValueDef, u32)| {
        (
            def.value.unwrap_or(place),
            Rc::new(Tile { name: def.identifier.clone().unwrap_or_default(), ..Tile::default() }),
        )
    };
    defs.layers
        .iter()
        .map(|def| (def.uid, Rc::new(def.int_grid_values.iter().zip(1..).map(tile).collect_map())))
        .collect_map()
}

fn room(
    inputs: &mut Inputs,
    file: &Path,
    level: Level,
    defs: &Definitions,
    defs_by_layer: &BTreeMap<i64, Rc<TileDefs>>,
) -> Result<Room, Diagnostic> {
    let layers = level.layer_instances.unwrap_or_default();
    let mut room = Room {
        name: nfc(&level.identifier),
        shares_tags: level.iid.is_none(),
        key: level.iid.unwrap_or_else(|| level.uid.to_string()),
        cell: layers.first().map_or(16.0, |layer| layer.cell),
        size: [level.px_wid, level.px_hei],
        ..Room::default()
    };
    for field in level.field_instances.iter().filter(|field| !field.value.is_null()) {
        inputs.skip_log.add(format_args!("level field `{}`: rooms have no fields", field.identifier));
    }
    for mut written in layers {
        let layer = Rc::new(Layer { names: vec![nfc(&written.identifier)], ..Layer::default() });
        let layout =
            GridLayout { origin: [written.offset_x, written.offset_y], cell: [written.cell; 2], stagger: None };
        for instance in &written.entity_instances {
            if instance.iid.is_none() {
                inputs
                    .skip_log
                    .add("entity with no id of its own: its position names it, so moving it makes it another prop");
            }
            room.entities.push(Entity { layer: layer.clone(), ..entity(instance, defs, &layout) });
        }
        let has_values = written.grid_tiles.is_empty();
        let cells = cells(inputs, &mut written).map_err(|why| in_layer(file, layer.name(), why))?;
        if !cells.is_empty() {
            let tile_defs =
                defs_by_layer.get(&written.layer_def_uid).filter(|_| has_values).cloned().unwrap_or_default();
            room.grids.push(Grid {
                layer,
                has_values,
                layout,
                first: [0; 2],
                columns: written.columns as usize,
                cells,
                tile_defs,
            });
        } else if !written.auto_layer_tiles.is_empty() {
            inputs.skip_log.add(format_args!("layer `{}`: only pictures", layer.name()));
        }
    }
    Ok(room)
}

/// A grid's values, or for a layer of tiles each tile's id plus one.
fn cells(inputs: &mut Inputs, layer: &mut LayerInstance) -> Result<Vec<u32>, String> {
    let old = layer.int_grid.take().unwrap_or_default();
    if layer.int_grid_csv.is_empty() && old.is_empty() && layer.grid_tiles.is_empty() {
        return Ok(Vec::new());
    }
    let columns = layer.columns;
    let rows = layer.rows;
    let count = inputs.reserve(u64::from(columns) * u64::from(rows))?;
    match layer.int_grid_csv.len() {
        _ if layer.cell <= 0.0 => return Err("the grid's size must be above 0".into()),
        0 => {}
        found if found == count => return Ok(std::mem::take(&mut layer.int_grid_csv)),
        found => return Err(format!("there are {found} cells, but the grid is {columns} by {rows}")),
    }
    let mut cells = vec![0; count];
    let place = |px: Point| {
        ((px[1] / layer.cell) as usize).saturating_mul(columns as usize).saturating_add((px[0] / layer.cell) as usize)
    };
    let tiles = layer.grid_tiles.iter().map(|tile| (place(tile.px), tile.t.saturating_add(1)));
    for (place, value) in old.iter().map(|cell| (cell.place, cell.v.saturating_add(1).max(0) as u32)).chain(tiles) {
        match cells.get_mut(place) {
            Some(cell) => *cell = value,
            None => inputs.skip_log.add(format_args!("layer `{}`: a tile outside its level", layer.identifier)),
        }
    }
    Ok(cells)
}

fn entity(instance: &EntityInstance, defs: &Definitions, layout: &GridLayout) -> Entity {
    let def = || defs.entities.iter().find(|def| def.identifier == instance.identifier);
    let size =
        instance.width.zip(instance.height).map(Point::from).or_else(|| def().map(|def| [def.width, def.height]));
    let pivot = instance.pivot.or_else(|| def().map(|def| [def.pivot_x, def.pivot_y])).unwrap_or_default();
    let size = size.unwrap_or(layout.cell);
    let [x, y] = instance.px;
    let corner = [0, 1].map(|axis| layout.origin[axis] + instance.px[axis] - pivot[axis] * size[axis]);
    Entity {
        key: instance.iid.clone().unwrap_or_default(),
        tag: instance.iid.as_deref().map_or_else(|| format!("{x}_{y}"), short_tag),
        origin: instance.iid.clone().unwrap_or_else(|| format!("at {x}, {y}")),
        class: nfc(&instance.identifier),
        bounds: Rect::sized(corner, size),
        fields: instance
            .field_instances
            .iter()
            .map(|own| (own.identifier.clone(), field(&own.value, layout)))
            .collect(),
        ..Entity::default()
    }
}

fn field(value: &Json, layout: &GridLayout) -> Field {
    match value {
        Json::Null => Field::Unset,
        Json::Bool(flag) => Field::Bool(*flag),
        Json::Number(number) => number.as_f64().map_or(Field::Unset, Field::Number),
        Json::String(text) => Field::text(text),
        Json::Array(items) => Field::List(items.iter().map(|item| field(item, layout)).collect()),
        Json::Object(members) => match (value["entityIid"].as_str(), value["cx"].as_i64().zip(value["cy"].as_i64())) {
            (Some(iid), _) => Field::Reference(iid.into()),
            (_, Some(place)) => Field::Cell(layout.rect(place.into())),
            _ => Field::Table(members.iter().map(|(name, member)| (name.clone(), field(member, layout))).collect()),
        },
    }
}
