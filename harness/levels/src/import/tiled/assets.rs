//! Tilesets and templates, each read once however many maps and objects use it.
//!
//! One that is missing is noted and stands as empty, since a map's layout does not depend on it.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value as Json;

use super::document::{self, Object, read};
use super::objects::{class_of, is_intangible, outline};
use super::properties::Classes;
use crate::collect::CollectOrdered;
use crate::files::Diagnostic;
use crate::files::source::resolve_path;
use crate::import::geometry::{Outline, Point, Projection};
use crate::import::inputs::{Inputs, stem};
use crate::import::tiles::{Drawing, NumberedSet, Numbering, SharedNumbers, TILE_BITS, Tile, TileDefs};

#[derive(Default)]
pub(in crate::import) struct AssetCache {
    tilesets: BTreeMap<PathBuf, Rc<Tileset>>,
    templates: BTreeMap<PathBuf, Rc<Template>>,
    numbers: BTreeMap<(PathBuf, String), SharedNumbers>,
    /// The first number that no map so far has given a tile.
    next_number: u32,
}

#[derive(Default)]
pub(super) struct Tileset {
    /// Its own file, or if a map holds it, its image. With its name, that tells it from others.
    path: PathBuf,
    name: String,
    tile_count: u32,
    pub(super) drawing: Drawing,
    pub(super) tiles: TileDefs,
    pub(super) tile_size: Point,
    /// The part of a tile object that its position is, as a share of its size from the top left.
    pub(super) anchor: Option<Point>,
}

/// Tilesets with the first tile number of each, in order of that.
#[derive(Default)]
pub(super) struct Tilesets(Vec<(u32, Rc<Tileset>)>);

#[derive(Default)]
pub(super) struct Template {
    pub(super) object: Object,
    pub(super) tilesets: Tilesets,
}

impl Tilesets {
    pub(super) fn read(
        inputs: &mut Inputs,
        classes: &Classes,
        file: &Path,
        written: impl IntoIterator<Item = document::Tileset>,
    ) -> Result<Self, Diagnostic> {
        let one = |written: document::Tileset| {
            Ok((
                written.firstgid,
                match &written.source {
                    Some(name) => external(inputs, classes, file, name)?,
                    None => Rc::new(tileset(classes, file, &written)?),
                },
            ))
        };
        let mut all = written.into_iter().map(one).collect::<Result<Vec<_>, Diagnostic>>()?;
        all.sort_by_key(|set| set.0);
        Ok(Self(all))
    }

    pub(super) fn find(&self, gid: u32) -> Option<(&Tileset, Option<&Tile>)> {
        let (first, set) = self.0[..self.0.partition_point(|set| set.0 <= gid & TILE_BITS)].last()?;
        Some((set, set.tiles.get(&((gid & TILE_BITS) - first)).map(|tile| &**tile)))
    }

    pub(super) fn tile_defs(&self, classes: &Classes) -> TileDefs {
        let ends = self.0.iter().skip(1).map(|next| next.0).chain([TILE_BITS]);
        let mut tile_defs = TileDefs::new();
        for ((first, set), end) in self.0.iter().zip(ends) {
            for (id, tile) in set.tiles.range(..end.saturating_sub(*first)) {
                let mut tile = tile.clone();
                if let Some(class) = tile.classes.first().cloned() {
                    classes.in_map("").add_defaults(&mut Rc::make_mut(&mut tile).fields, &class);
                }
                tile_defs.insert(first + id, tile);
            }
        }
        tile_defs
    }

    pub(super) fn numbering(&self, cache: &mut AssetCache) -> Numbering {
        let least = cache.next_number;
        let mut sets = Vec::new();
        for &(first, ref set) in &self.0 {
            let identity = (set.path.clone(), set.name.clone());
            let shared = *cache.numbers.entry(identity).or_insert(SharedNumbers { first, least });
            // Within the map that brings them, two that look alike are still two.
            let shared = if shared.least == least { SharedNumbers { first, least } } else { shared };
            cache.next_number = cache.next_number.max(shared.first.saturating_add(set.tile_count.max(1)));
            sets.push(NumberedSet { name: set.name.clone(), first, shared });
        }
        Numbering(sets)
    }
}

/// A path from a file, spelled one way even if nothing is there.
fn tidy_path(from: &Path, name: &str) -> PathBuf {
    let from = from.canonicalize().unwrap_or_default();
    let mut path = PathBuf::new();
    for part in resolve_path(from.parent().unwrap_or(Path::new("")), name).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            other => path.push(other),
        }
    }
    path
}

/// The real path of a file that `from` names, if it is there.
fn find(inputs: &mut Inputs, from: &Path, noun: &str, name: &str) -> Option<(PathBuf, PathBuf)> {
    let path = resolve_path(from.parent().unwrap_or(Path::new("")), name);
    let real = path.canonicalize().ok().filter(|real| real.is_file());
    if real.is_none() {
        inputs
            .skip_log
            .add(format_args!("{noun} `{name}`: the file is missing, and with it any classes and properties"));
    }
    Some((real?, path))
}

fn external(inputs: &mut Inputs, classes: &Classes, from: &Path, name: &str) -> Result<Rc<Tileset>, Diagnostic> {
    let Some((real, path)) = find(inputs, from, "tileset", name) else {
        return Ok(Rc::new(Tileset { path: tidy_path(from, name), name: stem(name), ..Tileset::default() }));
    };
    if !inputs.assets.tilesets.contains_key(&real) {
        let set = tileset(classes, &path, &read(&inputs.read(&path)?, "tileset")?)?;
        inputs.assets.tilesets.insert(real.clone(), Rc::new(Tileset { path: real.clone(), ..set }));
    }
    Ok(inputs.assets.tilesets[&real].clone())
}

pub(super) fn template(
    inputs: &mut Inputs,
    classes: &Classes,
    from: &Path,
    name: &str,
) -> Result<Rc<Template>, Diagnostic> {
    let Some((real, path)) = find(inputs, from, "template", name) else { return Ok(Rc::default()) };
    if !inputs.assets.templates.contains_key(&real) {
        let document::Template { tileset, object } = read(&inputs.read(&path)?, "template")?;
        let template = Template { object, tilesets: Tilesets::read(inputs, classes, &path, tileset)? };
        inputs.assets.templates.insert(real.clone(), template.into());
    }
    Ok(inputs.assets.templates[&real].clone())
}

/// A collision shape in its tile's picture. An isometric grid's cell lies on that picture's bottom left corner.
fn shape_in_picture(shape: &Object, grid: &document::ShapeGrid, height: f64) -> Option<Outline> {
    if grid.orientation != "isometric" || grid.width <= 0.0 || grid.height <= 0.0 {
        return outline(shape, [0.0; 2], Projection::Flat);
    }
    let projection = Projection::Isometric(grid.width / grid.height);
    Some(outline(shape, [0.0; 2], projection)?.mapped(|point| {
        let [x, y] = projection.draw(point);
        [x + grid.width / 2.0, y + height - grid.height]
    }))
}

fn tileset(classes: &Classes, file: &Path, written: &document::Tileset) -> Result<Tileset, Diagnostic> {
    let tile_size = [written.tilewidth, written.tileheight];
    let by_id = |table: &'_ Json| -> Vec<(u32, Json)> {
        table
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(id, value)| Some((id.parse().ok()?, value.clone())))
            .collect()
    };
    let parse = |tile: &Json| {
        document::Tile::deserialize(tile).map_err(|why| Diagnostic::about(file, &format_args!("in a tile, {why}")))
    };
    let mut tiles = BTreeMap::<u32, document::Tile>::new();
    for tile in written.tiles.as_array().into_iter().flatten() {
        let tile = parse(tile)?;
        tiles.insert(tile.id, tile);
    }
    for (id, tile) in by_id(&written.tiles) {
        tiles.insert(id, parse(&tile)?);
    }
    for (id, properties) in by_id(&written.tileproperties) {
        tiles.entry(id).or_default().properties = properties;
    }
    let drawing = Drawing {
        offset: [written.tileoffset.x, written.tileoffset.y],
        fills_cell: written.tilerendersize == "grid",
        keeps_aspect: written.fillmode == "preserve-aspect-fit",
    };
    let tile = |tile: document::Tile| {
        let width = tile.width.or(tile.imagewidth).unwrap_or(tile_size[0]);
        let height = tile.height.or(tile.imageheight).unwrap_or(tile_size[1]);
        let shapes = tile.objectgroup.objects.iter().filter(|shape| !is_intangible(shape, shape));
        Tile {
            classes: Some(class_of(&tile.kind, &tile.class)).into_iter().filter(|class| !class.is_empty()).collect(),
            fields: classes.in_map("").fields(&tile.properties, &Json::Null),
            size: [width, height],
            drawing,
            shapes: shapes.filter_map(|shape| shape_in_picture(shape, &written.grid, height)).collect(),
            ..Tile::default()
        }
    };
    let side = |low, high| {
        let has = |word| written.objectalignment.contains(word);
        if has(low) {
            0.0
        } else if has(high) {
            1.0
        } else {
            0.5
        }
    };
    let anchor = (!["", "unspecified"].contains(&&*written.objectalignment))
        .then(|| [side("left", "right"), side("top", "bottom")]);
    Ok(Tileset {
        path: if written.image.is_empty() { PathBuf::new() } else { tidy_path(file, &written.image) },
        name: written.name.clone(),
        tile_count: tiles.keys().last().map_or(0, |last| last.saturating_add(1)).max(written.tilecount),
        drawing,
        tiles: tiles.into_iter().map(|(id, written)| (id, Rc::new(tile(written)))).collect_map(),
        tile_size,
        anchor,
    })
}
