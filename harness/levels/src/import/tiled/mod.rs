//! Tiled maps in XML or JSON, of any orientation, finite or not. A hidden layer counts like any other.

mod cells;
mod document;
mod library;
mod objects;
mod world;
mod xml;

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde_json::Value as Json;

use self::document::{Chunk, Map, fields};
pub(super) use self::library::Library;
use self::library::{Template, Tilesets};
use self::objects::Setting;
pub(super) use self::world::world;
use super::geometry::Point;
use super::inputs::{Inputs, in_layer, stem};
use super::model::{Entity, Grid, Lattice, Layer, Legend, Room};
use crate::files::spelling::composed;
use crate::files::{Diagnostic, Source};

struct Reader<'a> {
    inputs: &'a mut Inputs,
    file: &'a Path,
    map: Map,
    lattice: Lattice,
    tilesets: Tilesets,
    legend: Rc<Legend>,
    /// By the name that the map gives, which spares the file system a look for each object.
    templates: BTreeMap<String, Rc<Template>>,
    room: Room,
}

/// `has_company` says whether the level has other maps, whose objects may have the same numbers.
pub(super) fn room(inputs: &mut Inputs, source: &Source, has_company: bool) -> Result<Room, Diagnostic> {
    let (file, mut map): (&Path, Map) = (&source.path, document::read(source, "map")?);
    if map.tilewidth <= 0.0 || map.tileheight <= 0.0 {
        return Err(Diagnostic::about(file, &"this is not a Tiled map with a `tilewidth` and a `tileheight` above 0"));
    }
    let (lattice, name) = (lattice(&map), stem(&file.to_string_lossy()));
    match &*map.orientation {
        "" | "orthogonal" => {}
        "isometric" => inputs.notes.add("isometric map: it is seen from above, with its top corner to the north-west"),
        other => inputs.notes.add(format_args!("{other} map: its cells become boxes")),
    }
    for name in fields(&map.properties, &Json::Null, "").0.keys() {
        inputs.notes.add(format_args!("map property `{name}`: rooms have no fields"));
    }
    let mut size = [f64::from(map.width) * lattice.cell[0], f64::from(map.height) * lattice.cell[1]];
    if let Some((axis, _)) = lattice.stagger {
        size[axis] += lattice.cell[axis] / 2.0;
        size[1 - axis] += lattice.origin[1 - axis] * 2.0;
    }
    // The count of files read tells apart two maps of one name.
    let key = format!("{name}/{}", inputs.files.len());
    let room = Room { name, key, shares_tags: has_company, cell: lattice.cell[0], size, ..Room::default() };
    let (tilesets, layers) =
        (Tilesets::read(inputs, file, std::mem::take(&mut map.tilesets))?, std::mem::take(&mut map.layers));
    let legend = Rc::new(tilesets.legend());
    inputs.reserve(legend.len() as u64 * 4).map_err(|why| Diagnostic::about(file, &why))?;
    let mut reader = Reader { inputs, file, map, lattice, tilesets, legend, templates: BTreeMap::new(), room };
    layers.into_iter().try_for_each(|layer| reader.layer(layer, &Layer::default(), [0.0; 2]))?;
    Ok(reader.room)
}

fn lattice(map: &Map) -> Lattice {
    let mut lattice = Lattice { origin: [0.0; 2], cell: [map.tilewidth, map.tileheight], stagger: None };
    match &*map.orientation {
        // Tiled measures both of an isometric map's axes by the height of a tile.
        "isometric" => lattice.cell[0] = map.tileheight,
        "staggered" | "hexagonal" => {
            let packed = usize::from(map.staggeraxis != "x");
            let side = if map.orientation == "hexagonal" { map.hexsidelength } else { 0.0 };
            lattice.origin[packed] = (lattice.cell[packed] - side) / 4.0;
            lattice.cell[packed] = (lattice.cell[packed] + side) / 2.0;
            lattice.stagger = Some((1 - packed, map.staggerindex != "even"));
        }
        _ => {}
    }
    lattice
}

impl Reader<'_> {
    fn layer(&mut self, written: document::Layer, group: &Layer, offset: Point) -> Result<(), Diagnostic> {
        let diamond = (self.map.orientation == "isometric").then_some(self.map.tileheight);
        let (x, y) = (written.offsetx, written.offsety);
        let own = diamond.map_or([x, y], |side| [1.0, -1.0].map(|way| y + way * x * side / self.map.tilewidth));
        let offset = [offset[0] + own[0], offset[1] + own[1]];
        let names = group.names.iter().cloned().chain([composed(&written.name)]).collect();
        let mut layer = Layer { names, fields: fields(&written.properties, &Json::Null, &self.room.key) };
        layer.fields.inherit(&group.fields);
        let (file, layer) = (self.file, Rc::new(layer));
        let fault = |why: String| in_layer(file, layer.name(), why);
        self.inputs.reserve((layer.fields.weight() + layer.names.concat().len()) as u64).map_err(fault)?;
        if written.kind == "imagelayer" {
            self.inputs.notes.add(format_args!("layer `{}`: only pictures", layer.name()));
        }

        self.room.is_endless |= !written.chunks.is_empty();
        let (width, height) = (written.width.unwrap_or(self.map.width), written.height.unwrap_or(self.map.height));
        let has_cells = |data: &document::Data| !matches!(data, document::Data::Text(text) if text.trim().is_empty());
        let whole = written.data.filter(has_cells).map(|data| Chunk { x: 0, y: 0, width, height, data });
        for Chunk { x, y, width, height, data } in written.chunks.into_iter().chain(whole) {
            let count = self.inputs.reserve(u64::from(width) * u64::from(height)).map_err(fault)?;
            self.room.grids.push(Grid {
                layer: layer.clone(),
                has_values: false,
                lattice: Lattice {
                    origin: [0, 1].map(|axis| self.lattice.origin[axis] + offset[axis]),
                    ..self.lattice
                },
                first: [x.into(), y.into()],
                columns: width as usize,
                cells: cells::decode(data, &written.encoding, &written.compression, count).map_err(fault)?,
                legend: self.legend.clone(),
            });
        }
        for object in written.objects {
            let template = object.template.as_deref().map(|name| self.template(name)).transpose()?.unwrap_or_default();
            let entity = objects::entity(
                object,
                &template,
                &Setting { map: &self.room.key, tilesets: &self.tilesets, offset, diamond },
            );
            let corners = entity.outline.as_ref().map_or(0, |outline| outline.points.len());
            let weight = entity.fields.weight() + corners * 4 + (entity.class.len() + entity.name.len()) / 4;
            self.inputs.reserve(weight as u64).map_err(fault)?;
            self.room.entities.push(Entity { layer: layer.clone(), ..entity });
        }
        written.layers.into_iter().try_for_each(|inner| self.layer(inner, &layer, offset))
    }

    fn template(&mut self, name: &str) -> Result<Rc<Template>, Diagnostic> {
        if !self.templates.contains_key(name) {
            self.templates.insert(name.into(), library::template(self.inputs, self.file, name)?);
        }
        Ok(self.templates[name].clone())
    }
}
