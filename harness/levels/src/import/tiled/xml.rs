//! Tiled's XML in the form of its JSON, so that one reader serves both. Entities that a file declares are not expanded.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde_json::{Map, Value as Json, json};

use crate::files::{Diagnostic, Source};
use crate::import::inputs::MAX_ELEMENTS;

const MAX_DEPTH: usize = 64;
const LAYERS: [&str; 4] = ["group", "imagelayer", "layer", "objectgroup"];
const NUMBERS: [&str; 14] = [
    "firstgid",
    "gid",
    "height",
    "hexsidelength",
    "id",
    "offsetx",
    "offsety",
    "rotation",
    "tilecount",
    "tileheight",
    "tilewidth",
    "width",
    "x",
    "y",
];

#[derive(Default)]
struct Element {
    name: String,
    keys: Map<String, Json>,
    text: String,
}

pub(super) fn to_json(source: &Source, root: &str) -> Result<Json, Diagnostic> {
    let mut reader = Reader::from_str(source.text());
    reader.config_mut().expand_empty_elements = true;
    let mut open = Vec::<Element>::new();
    let mut count = 0;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let fault = |why: &dyn std::fmt::Display| source.error(start..reader.buffer_position() as usize, why);
        let text = match event.map_err(|why| fault(&causes(&why)))? {
            Event::Start(tag) => {
                let element = Element::open(&tag).map_err(|why| fault(&why))?;
                count +=
                    usize::from(element.name != "tile" || open.last().is_none_or(|parent| parent.name == "tileset"));
                if open.is_empty() && element.name != root {
                    return Err(fault(&format_args!("expected a Tiled {root}, but this is a <{}>", element.name)));
                } else if open.len() >= MAX_DEPTH || count > MAX_ELEMENTS {
                    return Err(fault(&format_args!(
                        "a file can have {MAX_ELEMENTS} elements, nested {MAX_DEPTH} deep"
                    )));
                }
                open.push(element);
                continue;
            }
            Event::End(_) => {
                let element = open.pop().unwrap_or_default();
                let Some(parent) = open.last_mut() else { return Ok(element.keys.into()) };
                parent.add_child(element).map_err(|why| fault(&why))?;
                continue;
            }
            Event::Text(text) => text.into_inner(),
            Event::CData(text) => text.into_inner(),
            Event::GeneralRef(name) => {
                let written = format!("&{};", name.into_inner());
                quick_xml::escape::unescape(&written).map_err(|why| fault(&why))?.into_owned().into()
            }
            Event::Eof => return Err(fault(&format_args!("the file ends before </{root}>"))),
            _ => continue,
        };
        if let Some(element) = open.last_mut() {
            element.text += &text;
        }
    }
}

/// An error with all that lies behind it.
fn causes(error: &dyn std::error::Error) -> String {
    std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

fn number(text: &str) -> Result<Json, String> {
    let whole = text.trim().parse::<i64>().ok().map(Json::from);
    let any = || text.trim().parse().ok().and_then(serde_json::Number::from_f64).map(Json::Number);
    whole.or_else(any).ok_or_else(|| format!("expected a number, but found `{text}`"))
}

impl Element {
    fn open(tag: &BytesStart<'_>) -> Result<Self, String> {
        let mut element = Self { name: tag.name().0.into(), ..Self::default() };
        let is_read = LAYERS
            .iter()
            .chain(&["chunk", "grid", "image", "map", "object", "tile", "tileoffset", "tileset"])
            .any(|&read| read == element.name);
        for attribute in tag.attributes() {
            let attribute = attribute.map_err(|why| causes(&why))?;
            let key = attribute.key.0;
            let text = attribute.normalized_value(XmlVersion::default()).map_err(|why| causes(&why))?;
            let value = match key {
                "infinite" | "visible" => Json::Bool(!["0", "false"].contains(&text.trim())),
                _ if is_read && NUMBERS.contains(&key) => number(&text)?,
                _ => text.into(),
            };
            element.keys.insert(key.into(), value);
        }
        Ok(element)
    }

    fn push(&mut self, list: &str, item: Map<String, Json>) {
        if let Json::Array(items) = self.keys.entry(list).or_insert_with(|| json!([])) {
            items.push(item.into());
        }
    }

    fn add_child(&mut self, Self { name, mut keys, text }: Self) -> Result<(), String> {
        match (&*self.name, &*name) {
            ("data" | "chunk", "tile") => {
                self.text.truncate(self.text.trim_end().len());
                self.text += &format!("{},", keys.get("gid").unwrap_or(&json!(0)));
            }
            ("template", "tileset" | "object")
            | ("tile", "objectgroup")
            | ("tileset", "grid" | "tileoffset")
            | ("object", "text") => {
                self.keys.insert(name, keys.into());
            }
            ("tileset", "image") => self.keys.extend(keys.remove("source").map(|source| (name, source))),
            ("tile", "image") => self.keys.extend(
                ["width", "height"].into_iter().filter_map(|side| Some((format!("image{side}"), keys.remove(side)?))),
            ),
            ("layer", "data") => {
                self.keys.extend(keys);
                self.keys.insert("data".into(), text.into());
            }
            ("data", "chunk") => {
                keys.insert("data".into(), text.into());
                self.push("chunks", keys);
            }
            ("map" | "group", layer) if LAYERS.contains(&layer) => {
                keys.insert("type".into(), name.into());
                self.push("layers", keys);
            }
            ("map", "tileset") | ("tileset", "tile") | ("objectgroup", "object") => {
                self.push(&format!("{name}s"), keys)
            }
            (_, "property" | "item") => {
                keys.entry("value").or_insert_with(|| text.into());
                self.push("value", keys);
            }
            ("property" | "item", "properties") => self.keys.extend(keys),
            (_, "properties") => {
                self.keys.insert(name, keys.remove("value").unwrap_or_default());
            }
            ("object", "ellipse" | "capsule") => {
                self.keys.insert(name, true.into());
            }
            ("object", "polygon" | "polyline") => {
                let corner = |pair: &str| {
                    let (x, y) = pair
                        .split_once(',')
                        .ok_or_else(|| format!("expected a point such as 1,2, but found `{pair}`"))?;
                    Ok(json!([number(x)?, number(y)?]))
                };
                let points = keys.get("points").and_then(Json::as_str).unwrap_or_default();
                self.keys.insert(name, points.split_whitespace().map(corner).collect::<Result<_, String>>()?);
            }
            _ => {}
        }
        Ok(())
    }
}
