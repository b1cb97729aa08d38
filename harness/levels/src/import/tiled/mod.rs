//! Tiled maps in XML or JSON, of any orientation, finite or not. A hidden layer counts like any other.

mod assets;
mod cells;
mod document;
mod objects;
mod world;
mod xml;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

pub(super) use self::assets::AssetCache;
use self::assets::{Template, Tilesets};
use self::document::{Chunk, Map, fields};
use self::objects::ObjectContext;
pub(super) use self::world::world;
use super::geometry::Point;
use super::inputs::{Inputs, in_layer, stem};
use super::model::{Entity, Grid, GridLayout, Layer, Room, TileDefs};
use crate::files::unicode::nfc;
use crate::files::{Diagnostic, Source};

struct Reader<'a> {
    inputs: &'a mut Inputs,
    file: &'a Path,
    map: Map,
    layout: GridLayout,
    tilesets: Tilesets,
    tile_defs: Rc<TileDefs>,
    /// By the name that the map gives, which spares the file system a look for each object.
    templates: BTreeMap<String, Rc<Template>>,
    room: Room,
}

/// `has_other_maps` says whether the level has other maps, whose objects may have the same numbers.
pub(super) fn room(inputs: &mut Inputs, source: &Source, has_other_maps: bool) -> Result<Room, Diagnostic> {
    let file: &Path = &source.path;
    let mut map: Map = document::read(source, "map")?;
    if map.tilewidth <= 0.0 || map.tileheight <= 0.0 {
        return Err(Diagnostic::about(file, &"this is not a Tiled map with a `tilewidth` and a `tileheight` above 0"));
    }
    let layout = layout(&map);
    let name = stem(&file.to_string_lossy());
    match &*map.orientation {
        "" | "orthogonal" => {}
        "isometric" => {
            inputs.skip_log.add("isometric map: it is seen from above, with its top corner to the north-west")
        }
        other => inputs.skip_log.add(format_args!("{other} map: its cells become boxes")),
    }
    for name in fields(&map.properties, &Json::Null, "").0.keys() {
        inputs.skip_log.add(format_args!("map property `{name}`: rooms have no fields"));
    }
    let mut size = [f64::from(map.width) * layout.cell[0], f64::from(map.height) * layout.cell[1]];
    if let Some((axis, _)) = layout.stagger {
        size[axis] += layout.cell[axis] / 2.0;
        size[1 - axis] += layout.origin[1 - axis] * 2.0;
    }
    // The count of files read tells apart two maps of one name.
    let key = format!("{name}/{}", inputs.files.len());
    let room = Room { name, key, shares_tags: has_other_maps, cell: layout.cell[0], size, ..Room::default() };
    let tilesets = Tilesets::read(inputs, file, std::mem::take(&mut map.tilesets))?;
    let layers = std::mem::take(&mut map.layers);
    let tile_defs = Rc::new(tilesets.tile_defs());
    inputs.reserve(tile_defs.len() as u64 * 4).map_err(|why| Diagnostic::about(file, &why))?;
    let mut reader = Reader { inputs, file, map, layout, tilesets, tile_defs, templates: BTreeMap::new(), room };
    for layer in layers {
        reader.layer(layer, &Layer::default(), [0.0; 2])?;
    }
    Ok(reader.room)
}

fn layout(map: &Map) -> GridLayout {
    let mut layout = GridLayout { origin: [0.0; 2], cell: [map.tilewidth, map.tileheight], stagger: None };
    match &*map.orientation {
        // Tiled measures both of an isometric map's axes by the height of a tile.
        "isometric" => layout.cell[0] = map.tileheight,
        "staggered" | "hexagonal" => {
            let packed = usize::from(map.staggeraxis != "x");
            let side = if map.orientation == "hexagonal" { map.hexsidelength } else { 0.0 };
            layout.origin[packed] = (layout.cell[packed] - side) / 4.0;
            layout.cell[packed] = (layout.cell[packed] + side) / 2.0;
            layout.stagger = Some((1 - packed, map.staggerindex != "even"));
        }
        _ => {}
    }
    layout
}

impl Reader<'_> {
    fn layer(&mut self, written: document::Layer, group: &Layer, offset: Point) -> Result<(), Diagnostic> {
        let isometric_side = (self.map.orientation == "isometric").then_some(self.map.tileheight);
        let x = written.offsetx;
        let y = written.offsety;
        let own = isometric_side.map_or([x, y], |side| [1.0, -1.0].map(|way| y + way * x * side / self.map.tilewidth));
        let offset = [offset[0] + own[0], offset[1] + own[1]];
        let names = group.names.iter().cloned().chain([nfc(&written.name)]).collect();
        let mut layer = Layer { names, fields: fields(&written.properties, &Json::Null, &self.room.key) };
        layer.fields.inherit(&group.fields);
        let file = self.file;
        let layer = Rc::new(layer);
        let fault = |why: String| in_layer(file, layer.name(), why);
        self.inputs.reserve((layer.fields.memory_cost() + layer.names.concat().len()) as u64).map_err(fault)?;
        if written.kind == "imagelayer" {
            self.inputs.skip_log.add(format_args!("layer `{}`: only pictures", layer.name()));
        }

        self.room.is_infinite |= !written.chunks.is_empty();
        let width = written.width.unwrap_or(self.map.width);
        let height = written.height.unwrap_or(self.map.height);
        let has_cells = |data: &document::Data| !matches!(data, document::Data::Text(text) if text.trim().is_empty());
        let whole = written.data.filter(has_cells).map(|data| Chunk { x: 0, y: 0, width, height, data });
        for Chunk { x, y, width, height, data } in written.chunks.into_iter().chain(whole) {
            let count = self.inputs.reserve(u64::from(width) * u64::from(height)).map_err(fault)?;
            self.room.grids.push(Grid {
                layer: layer.clone(),
                has_values: false,
                layout: GridLayout {
                    origin: [0, 1].map(|axis| self.layout.origin[axis] + offset[axis]),
                    ..self.layout
                },
                first: [x.into(), y.into()],
                columns: width as usize,
                cells: cells::decode(data, &written.encoding, &written.compression, count).map_err(fault)?,
                tile_defs: self.tile_defs.clone(),
            });
        }
        for object in written.objects {
            let template = object.template.as_deref().map(|name| self.template(name)).transpose()?.unwrap_or_default();
            let entity = objects::entity(
                object,
                &template,
                &ObjectContext { map: &self.room.key, tilesets: &self.tilesets, offset, isometric_side },
            );
            let corners = entity.outline.as_ref().map_or(0, |outline| outline.points.len());
            let memory_cost = entity.fields.memory_cost() + corners * 4 + (entity.class.len() + entity.name.len()) / 4;
            self.inputs.reserve(memory_cost as u64).map_err(fault)?;
            self.room.entities.push(Entity { layer: layer.clone(), ..entity });
        }
        for inner in written.layers {
            self.layer(inner, &layer, offset)?;
        }
        Ok(())
    }

    fn template(&mut self, name: &str) -> Result<Rc<Template>, Diagnostic> {
        if !self.templates.contains_key(name) {
            self.templates.insert(name.into(), assets::template(self.inputs, self.file, name)?);
        }
        Ok(self.templates[name].clone())
    }
}
