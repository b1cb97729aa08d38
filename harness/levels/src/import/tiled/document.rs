//! Tiled's files as its JSON format has them, old and new. XML is put into the same form first.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer, SeqAccess, Visitor};
use serde_json::Value as Json;

use crate::files::{Diagnostic, Source};
use crate::import::inputs::json;

/// `root` is the XML element that the file must have.
pub(super) fn read<T: DeserializeOwned>(source: &Source, root: &str) -> Result<T, Diagnostic> {
    if !source.text().trim_start().starts_with('<') {
        return json(source);
    }
    T::deserialize(super::xml::to_json(source, root)?).map_err(|why| Diagnostic::about(&source.path, &why))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Map {
    pub(super) orientation: String,
    pub(super) infinite: Json,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) tilewidth: f64,
    pub(super) tileheight: f64,
    pub(super) hexsidelength: f64,
    pub(super) staggeraxis: String,
    pub(super) staggerindex: String,
    pub(super) properties: Json,
    pub(super) tilesets: Vec<Tileset>,
    pub(super) layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) name: String,
    pub(super) class: String,
    pub(super) offsetx: f64,
    pub(super) offsety: f64,
    pub(super) width: Option<u32>,
    pub(super) height: Option<u32>,
    pub(super) encoding: String,
    pub(super) compression: String,
    pub(super) data: Option<Data>,
    pub(super) chunks: Vec<Chunk>,
    pub(super) properties: Json,
    pub(super) objects: Vec<Object>,
    pub(super) layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) data: Data,
}

pub(super) enum Data {
    Cells(Vec<u32>),
    Text(String),
}

/// A key that is left out may come from a template.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub(super) id: u32,
    pub(super) name: Option<String>,
    #[serde(rename = "type")]
    pub(super) kind: String,
    /// What Tiled 1.9 called `type`.
    pub(super) class: String,
    pub(super) template: Option<String>,
    pub(super) gid: Option<u32>,
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: Option<f64>,
    pub(super) height: Option<f64>,
    pub(super) rotation: Option<f64>,
    pub(super) visible: Option<bool>,
    pub(super) text: Json,
    pub(super) ellipse: bool,
    pub(super) capsule: bool,
    pub(super) polygon: Option<Vec<Corner>>,
    pub(super) polyline: Option<Vec<Corner>>,
    pub(super) properties: Json,
    pub(super) propertytypes: Json,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Corner {
    pub(super) x: f64,
    pub(super) y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub(super) firstgid: u32,
    pub(super) source: Option<String>,
    pub(super) tilewidth: f64,
    pub(super) tileheight: f64,
    pub(super) name: String,
    pub(super) image: String,
    pub(super) tilecount: u32,
    pub(super) objectalignment: String,
    pub(super) tileoffset: Corner,
    pub(super) tilerendersize: String,
    pub(super) fillmode: String,
    pub(super) grid: ShapeGrid,
    /// A list, or before Tiled 1.2 a table by id.
    pub(super) tiles: Json,
    pub(super) tileproperties: Json,
}

/// The cell that a tileset's collision shapes are drawn on.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ShapeGrid {
    pub(super) orientation: String,
    pub(super) width: f64,
    pub(super) height: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub(super) id: u32,
    #[serde(rename = "type")]
    pub(super) kind: String,
    pub(super) class: String,
    /// Its rectangle in its image.
    pub(super) width: Option<f64>,
    pub(super) height: Option<f64>,
    pub(super) imagewidth: Option<f64>,
    pub(super) imageheight: Option<f64>,
    pub(super) properties: Json,
    pub(super) objectgroup: Layer,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub(super) tileset: Option<Tileset>,
    pub(super) object: Object,
}

/// By hand, since an untagged enum would first copy every cell at eight times its size.
impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Cells(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Data {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of tiles, or text")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<Self, A::Error> {
        std::iter::from_fn(|| cells.next_element().transpose()).collect::<Result<_, _>>().map(Self::Cells)
    }
}
