//! Tiled maps in XML or JSON, of any orientation, finite or not. A hidden layer counts like any other.

mod assets;
mod cells;
mod document;
mod objects;
mod properties;
mod world;
mod xml;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

pub(super) use self::assets::AssetCache;
use self::assets::{Template, Tilesets};
use self::document::{Chunk, Map};
use self::objects::ObjectContext;
use self::properties::{Classes, classes_for};
pub(super) use self::properties::{Projects, is_project, use_project};
pub(super) use self::world::world;
use super::MAX_CELLS;
use super::geometry::{Point, Projection};
use super::inputs::{Inputs, in_layer, stem};
use super::model::{Entity, Grid, GridLayout, Layer, Room};
use super::tiles::{Numbering, ScreenCell, TileDefs};
use crate::files::unicode::nfc;
use crate::files::{Diagnostic, Source};

struct Reader<'a> {
    inputs: &'a mut Inputs,
    file: &'a Path,
    map: Map,
    layout: GridLayout,
    screen: ScreenCell,
    classes: Rc<Classes>,
    tilesets: Tilesets,
    numbering: Rc<Numbering>,
    tile_defs: Rc<TileDefs>,
    /// By the name that the map gives, which spares the file system a look for each object.
    templates: BTreeMap<String, Rc<Template>>,
    room: Room,
}

/// `has_other_maps` says whether the level has other maps, whose objects may have the same numbers.
pub(super) fn room(inputs: &mut Inputs, source: &Source, has_other_maps: bool) -> Result<Room, Diagnostic> {
    room_at(inputs, source, has_other_maps, None)
}

/// `place` is a world, and where that has the top left corner of the map's picture.
fn room_at(
    inputs: &mut Inputs,
    source: &Source,
    has_other_maps: bool,
    place: Option<(&Path, Point)>,
) -> Result<Room, Diagnostic> {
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
    let classes = classes_for(inputs, file)?;
    for name in classes.in_map("").fields(&map.properties, &Json::Null).0.keys() {
        inputs.skip_log.add(format_args!("map property `{name}`: rooms have no fields"));
    }
    let mut size = [f64::from(map.width) * layout.cell[0], f64::from(map.height) * layout.cell[1]];
    if let Some((axis, _)) = layout.stagger {
        size[axis] += layout.cell[axis] / 2.0;
        size[1 - axis] += layout.origin[1 - axis] * 2.0;
    }
    // The count of files read tells apart two maps of one name.
    let key = format!("{name}/{}", inputs.files.len());
    let mut room = Room { name, key, shares_tags: has_other_maps, cell: layout.cell[0], size, ..Room::default() };
    room.file = file.canonicalize().unwrap_or_default();
    room.is_infinite = map.infinite == true || map.infinite == 1;
    let mut screen = ScreenCell { size: [map.tilewidth, map.tileheight], projection: Projection::Flat };
    room.world = place.map(|(world, at)| (world.display().to_string(), at));
    if map.orientation == "isometric" {
        screen.projection = Projection::Isometric(map.tilewidth / map.tileheight);
        if let Some((plane, at)) = &mut room.world {
            *plane += "/isometric";
            *at = screen.projection.flatten([at[0] + f64::from(map.height) * map.tilewidth / 2.0, at[1]]);
        }
    }
    let tilesets = Tilesets::read(inputs, &classes, file, std::mem::take(&mut map.tilesets))?;
    let layers = std::mem::take(&mut map.layers);
    let tile_defs = Rc::new(tilesets.tile_defs(&classes));
    let numbering = Rc::new(tilesets.numbering(&mut inputs.assets));
    let memory_cost = tile_defs.values().map(|tile| 4 + tile.fields.memory_cost() as u64).sum();
    inputs.reserve(memory_cost).map_err(|why| Diagnostic::about(file, &why))?;
    let templates = BTreeMap::new();
    let mut reader =
        Reader { inputs, file, map, layout, screen, classes, tilesets, numbering, tile_defs, templates, room };
    for layer in layers {
        reader.layer(layer, &Layer::default(), [0.0; 2])?;
    }
    if reader.classes.is_too_large() {
        let why = format!("its classes' defaults take the import past its limit of {MAX_CELLS} cells");
        return Err(Diagnostic::about(file, &why));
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
        let own = self.screen.projection.flatten([written.offsetx, written.offsety]);
        let offset = [offset[0] + own[0], offset[1] + own[1]];
        let names = group.names.iter().cloned().chain([nfc(&written.name)]).collect();
        let properties = self.classes.in_map(&self.room.key);
        let fields = properties.fields(&written.properties, &Json::Null);
        let mut layer = Layer { names, classes: group.classes.clone(), fields };
        if !written.class.is_empty() {
            properties.add_defaults(&mut layer.fields, &nfc(&written.class));
            layer.classes.push(nfc(&written.class));
        }
        layer.fields.inherit(&group.fields);
        let file = self.file;
        let layer = Rc::new(layer);
        let fault = |why: String| in_layer(file, layer.name(), why);
        self.inputs
            .reserve((layer.fields.memory_cost() + layer.names.concat().len() + layer.classes.concat().len()) as u64)
            .map_err(fault)?;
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
                numbering: self.numbering.clone(),
                screen: self.screen,
            });
        }
        for object in written.objects {
            let template = object.template.as_deref().map(|name| self.template(name)).transpose()?.unwrap_or_default();
            let context = ObjectContext {
                properties: self.classes.in_map(&self.room.key),
                tilesets: &self.tilesets,
                offset,
                projection: self.screen.projection,
                cell: self.layout.cell,
            };
            let entity = objects::entity(object, &template, &context);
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
            self.templates.insert(name.into(), assets::template(self.inputs, &self.classes, self.file, name)?);
        }
        Ok(self.templates[name].clone())
    }
}
