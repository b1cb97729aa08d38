//! Tilesets and templates, each read once however many maps and objects use it.
//!
//! One that is missing is noted and stands as empty, since a map's layout does not depend on it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value as Json;

use super::document::{self, Object, fields, read};
use super::objects::{class_of, outline};
use crate::collect::CollectOrdered;
use crate::files::Diagnostic;
use crate::files::source::resolve_path;
use crate::import::geometry::Point;
use crate::import::inputs::Inputs;
use crate::import::model::{TILE_BITS, Tile, TileDefs};

#[derive(Default)]
pub(in crate::import) struct AssetCache {
    tilesets: BTreeMap<PathBuf, Rc<Tileset>>,
    templates: BTreeMap<PathBuf, Rc<Template>>,
}

#[derive(Default)]
pub(super) struct Tileset {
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
        file: &Path,
        written: impl IntoIterator<Item = document::Tileset>,
    ) -> Result<Self, Diagnostic> {
        let one = |written: document::Tileset| {
            Ok((
                written.firstgid,
                match &written.source {
                    Some(name) => external(inputs, file, name)?,
                    None => Rc::new(tileset(file, &written)?),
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

    pub(super) fn tile_defs(&self) -> TileDefs {
        let ends = self.0.iter().skip(1).map(|next| next.0).chain([TILE_BITS]);
        let mut tile_defs = TileDefs::new();
        for ((first, set), end) in self.0.iter().zip(ends) {
            tile_defs
                .extend(set.tiles.range(..end.saturating_sub(*first)).map(|(id, tile)| (first + id, tile.clone())));
        }
        tile_defs
    }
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

fn external(inputs: &mut Inputs, from: &Path, name: &str) -> Result<Rc<Tileset>, Diagnostic> {
    let Some((real, path)) = find(inputs, from, "tileset", name) else { return Ok(Rc::default()) };
    if !inputs.assets.tilesets.contains_key(&real) {
        let set = tileset(&path, &read(&inputs.read(&path)?, "tileset")?)?;
        inputs.assets.tilesets.insert(real.clone(), set.into());
    }
    Ok(inputs.assets.tilesets[&real].clone())
}

pub(super) fn template(inputs: &mut Inputs, from: &Path, name: &str) -> Result<Rc<Template>, Diagnostic> {
    let Some((real, path)) = find(inputs, from, "template", name) else { return Ok(Rc::default()) };
    if !inputs.assets.templates.contains_key(&real) {
        let document::Template { tileset, object } = read(&inputs.read(&path)?, "template")?;
        let template = Template { object, tilesets: Tilesets::read(inputs, &path, tileset)? };
        inputs.assets.templates.insert(real.clone(), template.into());
    }
    Ok(inputs.assets.templates[&real].clone())
}

fn tileset(file: &Path, written: &document::Tileset) -> Result<Tileset, Diagnostic> {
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
    let tile = |tile: document::Tile| Tile {
        class: class_of(&tile.kind, &tile.class),
        fields: fields(&tile.properties, &Json::Null, ""),
        size: [tile.imagewidth.unwrap_or(tile_size[0]), tile.imageheight.unwrap_or(tile_size[1])],
        shapes: tile.objectgroup.objects.iter().filter_map(|shape| outline(shape, [0.0; 2])).collect(),
        ..Tile::default()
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
        tiles: tiles.into_iter().map(|(id, written)| (id, Rc::new(tile(written)))).collect_map(),
        tile_size,
        anchor,
    })
}
