//! LDtk projects from 0.9 to 1.5.

mod document;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

use tickwire_sim::limits::PROPS;

use self::document::{Definitions, EntityInstance, LayerDef, LayerInstance, Level, Project, TilesetDef, World};
use super::geometry::{Point, Rect};
use super::inputs::{Inputs, in_layer, json};
use super::model::{Entity, Field, Grid, GridLayout, Layer, Room, short_tag};
use super::tiles::{Tile, TileDefs};
use crate::collect::CollectOrdered;
use crate::files::source::resolve_path;
use crate::files::unicode::nfc;
use crate::files::{Diagnostic, Source};

/// Each tile holds a copy of its tags.
const MAX_TAG_LETTERS: usize = 100;

pub(super) fn project(inputs: &mut Inputs, source: &Source) -> Result<Vec<Room>, Diagnostic> {
    let Project { default_grid_size, defs, world_layout, levels, worlds } = json(source)?;
    let tiles = KnownTiles::of(&defs);
    let mut rooms = Vec::new();
    for world in [World { identifier: String::new(), world_layout, levels }].into_iter().chain(worlds) {
        // Levels in a row are only listed so. They have no places, and so no neighbours.
        let has_places = !world.world_layout.as_ref().is_some_and(|layout| layout.starts_with("Linear"));
        for mut level in world.levels {
            let mut file = source.path.clone();
            let place = [level.world_x, level.world_y];
            let plane = format!("{}/{}/{}", file.display(), world.identifier, level.world_depth);
            if let Some(name) = level.external_rel_path.as_ref().filter(|_| level.layer_instances.is_none()) {
                file = resolve_path(file.parent().unwrap_or(Path::new("")), name);
                level = json(&inputs.read(&file)?)?;
            }
            let mut room = room(inputs, &file, level, &defs, &tiles)?;
            room.world_name = nfc(&world.identifier);
            room.cell = default_grid_size.unwrap_or(room.cell);
            room.world = has_places.then_some((plane, place));
            rooms.push(room);
        }
    }
    Ok(rooms)
}

/// A level's own file, without its project. Its grid values then have no names.
pub(super) fn lone_level(inputs: &mut Inputs, source: &Source) -> Result<Room, Diagnostic> {
    room(inputs, &source.path, json(source)?, &Definitions::default(), &KnownTiles::default())
}

#[derive(Default)]
struct KnownTiles {
    by_layer: BTreeMap<i64, Rc<TileDefs>>,
    by_tileset: BTreeMap<i64, Rc<TileDefs>>,
}

impl KnownTiles {
    fn of(defs: &Definitions) -> Self {
        Self {
            by_layer: defs.layers.iter().map(|def| (def.uid, Rc::new(grid_values(def)))).collect_map(),
            by_tileset: defs.tilesets.iter().map(|def| (def.uid, Rc::new(tagged_tiles(def)))).collect_map(),
        }
    }
}

fn grid_values(layer: &LayerDef) -> TileDefs {
    let name = |identifier: &Option<String>| nfc(identifier.as_deref().unwrap_or_default());
    let groups = layer.int_grid_values_groups.iter().map(|group| (group.uid, name(&group.identifier))).collect_map();
    let mut tiles = TileDefs::new();
    for (def, place) in layer.int_grid_values.iter().zip(1..) {
        let group = groups.get(&def.group_uid).cloned().unwrap_or_default();
        tiles.insert(
            def.value.unwrap_or(place),
            Rc::new(Tile { name: name(&def.identifier), group, ..Tile::default() }),
        );
    }
    tiles
}

fn tagged_tiles(tileset: &TilesetDef) -> TileDefs {
    let mut tiles = TileDefs::new();
    for tag in &tileset.enum_tags {
        let class: String = nfc(&tag.enum_value_id).chars().take(MAX_TAG_LETTERS).collect();
        for id in &tag.tile_ids {
            Rc::make_mut(tiles.entry(id.saturating_add(1)).or_default()).classes.push(class.clone());
        }
    }
    tiles
}

fn room(
    inputs: &mut Inputs,
    file: &Path,
    level: Level,
    defs: &Definitions,
    tiles: &KnownTiles,
) -> Result<Room, Diagnostic> {
    let layers = level.layer_instances.unwrap_or_default();
    inputs.entities += layers.iter().map(|layer| layer.entity_instances.len()).sum::<usize>();
    if inputs.entities > PROPS {
        return Err(Diagnostic::about(file, &format_args!("it takes the import past {PROPS} entities")));
    }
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
        let stack = cells(inputs, &mut written).map_err(|why| in_layer(file, layer.name(), why))?;
        let tile_defs = match written.tileset {
            _ if has_values => tiles.by_layer.get(&written.layer_def_uid),
            uid => uid.and_then(|uid| tiles.by_tileset.get(&uid)),
        };
        if stack.is_empty() && !written.auto_layer_tiles.is_empty() {
            inputs.skip_log.add(format_args!("layer `{}`: only pictures", layer.name()));
        }
        room.grids.extend(stack.into_iter().map(|cells| Grid {
            layer: layer.clone(),
            has_values,
            layout,
            columns: written.columns as usize,
            cells,
            tile_defs: tile_defs.cloned().unwrap_or_default(),
            ..Grid::default()
        }));
    }
    Ok(room)
}

/// A grid's values, or for a layer of tiles each tile's id plus one. Tiles that lie on others are in further grids.
fn cells(inputs: &mut Inputs, layer: &mut LayerInstance) -> Result<Vec<Vec<u32>>, String> {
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
        found if found == count => return Ok(vec![std::mem::take(&mut layer.int_grid_csv)]),
        found => return Err(format!("there are {found} cells, but the grid is {columns} by {rows}")),
    }
    let mut stack = vec![vec![0; count]];
    let mut depths = BTreeMap::<usize, usize>::new();
    let place = |px: Point| {
        ((px[1] / layer.cell) as usize).saturating_mul(columns as usize).saturating_add((px[0] / layer.cell) as usize)
    };
    let tiles = layer.grid_tiles.iter().map(|tile| (place(tile.px), tile.t.saturating_add(1)));
    for (place, value) in old.iter().map(|cell| (cell.place, cell.v.saturating_add(1).max(0) as u32)).chain(tiles) {
        if place >= count {
            inputs.skip_log.add(format_args!("layer `{}`: a tile outside its level", layer.identifier));
            continue;
        }
        let depth = if stack[0][place] == 0 { 0 } else { *depths.entry(place).and_modify(|it| *it += 1).or_insert(1) };
        if depth == stack.len() {
            stack.push(vec![0; inputs.reserve(count as u64)?]);
        }
        stack[depth][place] = value;
    }
    Ok(stack)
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
