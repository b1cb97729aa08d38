//! `schema`: the level file's JSON Schema, made from the shapes that the reader itself reports.

use std::path::PathBuf;

use serde_json::{Map, Value as Json, json};
use tickwire_levels::internal::LevelSchema;
use tickwire_sim::{Content, Shape, ShapeKey};

use crate::cli::{Failure, Game, Report, Status};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A level whose rooms, items, recipes and props editors are to offer as completions
    level: Option<PathBuf>,
}

pub(super) fn schema(game: &Game, Options { level }: &Options) -> Result<Report, Failure> {
    let content = level.as_ref().map(|level| game.load(level, 0)).transpose()?;
    let schema = Writer::default().level(game.program(), &LevelSchema::of(&game.rules), content.as_deref());
    let text = format!("{schema:#}");
    let mut report = Report::new(Status::Fine, schema);
    for line in text.lines() {
        report.line(line);
    }
    Ok(report)
}

#[derive(Default)]
struct Writer {
    definitions: Map<String, Json>,
}

fn reference(name: &str) -> Json {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn takes_text(shape: &Shape) -> bool {
    match shape {
        Shape::Any | Shape::Text | Shape::Id(_) | Shape::Duration | Shape::Choice(_) => true,
        Shape::List(item) => takes_text(item),
        Shape::Table(_, keys) => shorthand(keys).is_some(),
        _ => false,
    }
}

/// The key that text alone can stand for.
fn shorthand(keys: &[ShapeKey]) -> Option<&ShapeKey> {
    let (first, rest) = keys.split_first()?;
    (takes_text(&first.shape) && rest.iter().all(|key| !key.required)).then_some(first)
}

impl Writer {
    fn level(mut self, game: &str, vocabulary: &LevelSchema, content: Option<&Content>) -> Json {
        let mut schema = self.table(vocabulary.level.keys().iter().filter(|key| key.name != "prop"));
        for noun in ["room", "item", "recipe"] {
            let entry = vocabulary.level.keys().iter().find_map(|key| match &key.shape {
                Shape::List(entry) if key.name == noun => Some(entry.keys()),
                _ => None,
            });
            let mut entry = self.table(entry.unwrap_or_default());
            entry["required"] = json!(["id"]);
            schema["properties"][noun] = json!({ "type": "array", "items": entry });
        }
        let mut by_kind = Vec::new();
        for (name, kind) in &vocabulary.kinds {
            let is_this_kind = json!({ "properties": { "kind": { "const": name } }, "required": ["kind"] });
            by_kind.push(json!({ "if": is_this_kind, "then": self.table(&kind.keys) }));
        }
        let kind = json!({ "enum": vocabulary.kinds.keys().collect::<Vec<_>>() });
        let prop = json!({ "type": "object", "properties": { "kind": kind }, "required": ["kind"], "allOf": by_kind });
        schema["properties"]["prop"] = json!({ "type": "array", "items": prop });
        schema["properties"]["include"] = self.shape(&Shape::List(Box::new(Shape::Text)));
        schema["properties"]["$schema"] = json!({ "type": "string" });

        self.common_values(content);
        schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        schema["title"] = format!("A {game} level").into();
        schema["definitions"] = self.definitions.into();
        schema
    }

    fn common_values(&mut self, content: Option<&Content>) {
        let ids = content.map_or_else(Default::default, |content| -> [Vec<&str>; 4] {
            [
                content.rooms().map(|(_, room)| &*room.id).collect(),
                content.items().map(|(_, item)| &*item.id).collect(),
                content.recipes().map(|(_, recipe)| &*recipe.id).collect(),
                content.props().filter_map(|prop| content.prop_id(prop)).collect(),
            ]
        });
        for (noun, ids) in ["room", "item", "recipe", "prop"].into_iter().zip(ids) {
            let description = format!("The id of one of the level's {noun}s");
            self.definitions
                .insert(noun.into(), json!({ "type": "string", "description": description, "examples": ids }));
        }
        let name = json!({ "type": "string", "minLength": 1, "description": "A name, which needs no declaring" });
        let point = json!({
            "type": "array", "items": { "type": "number" }, "minItems": 2, "maxItems": 3,
            "description": "[x, y] or [x, y, z], in metres",
        });
        let duration = json!({
            "type": ["string", "number"], "minimum": 0, "examples": ["1.5s", "250ms", "30t"],
            "description": "Seconds, milliseconds or ticks. A bare number is seconds.",
        });
        self.definitions.extend([("name".into(), name), ("point".into(), point), ("duration".into(), duration)]);
    }

    fn table<'k>(&mut self, keys: impl IntoIterator<Item = &'k ShapeKey>) -> Json {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for key in keys {
            properties.insert(key.name.into(), self.shape(&key.shape));
            if key.required {
                required.push(key.name);
            }
        }
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
    }

    fn shape(&mut self, shape: &Shape) -> Json {
        match shape {
            Shape::Bool => json!({ "type": "boolean" }),
            Shape::Whole(least, most) => json!({ "type": "integer", "minimum": least, "maximum": most }),
            Shape::Number => json!({ "type": "number" }),
            Shape::Text => json!({ "type": "string" }),
            Shape::Duration => reference("duration"),
            Shape::Point => reference("point"),
            Shape::Id(noun) => reference(noun),
            Shape::List(item) => {
                let each = self.shape(item);
                let list = json!({ "type": "array", "items": each });
                if takes_text(item) { json!({ "anyOf": [list, { "type": "string", "allOf": [each] }] }) } else { list }
            }
            Shape::Map(key, value) => {
                let key = self.shape(key);
                let value = self.shape(value);
                let pairs = json!({ "type": "array", "items": { "type": "array", "items": [key, value], "minItems": 2, "maxItems": 2 } });
                json!({ "anyOf": [{ "type": "object", "propertyNames": key, "additionalProperties": value }, pairs] })
            }
            Shape::Table(name, keys) => {
                let mut table = self.table(keys);
                if let Some(first) = shorthand(keys) {
                    table = json!({ "anyOf": [table, { "type": "string", "allOf": [self.shape(&first.shape)] }] });
                }
                self.define(name, table)
            }
            Shape::Choice(words) => {
                let plain: Vec<_> = words.iter().filter(|word| word.1.is_none()).map(|word| word.0).collect();
                let mut forms = Vec::from_iter((!plain.is_empty()).then(|| json!({ "enum": plain })));
                for (word, value) in words.iter().filter_map(|(word, value)| Some((*word, value.as_ref()?))) {
                    let properties = json!({ word: self.shape(value) });
                    forms.push(json!({ "type": "object", "properties": properties, "required": [word], "additionalProperties": false }));
                }
                if forms.len() == 1 { forms.remove(0) } else { json!({ "anyOf": forms }) }
            }
            _ => json!({}),
        }
    }

    /// Two types can share a name, and then the second is written in place.
    fn define(&mut self, name: &str, schema: Json) -> Json {
        let is_plain =
            name.starts_with(char::is_uppercase) && name.chars().all(|letter| letter.is_ascii_alphanumeric());
        if is_plain && *self.definitions.entry(name).or_insert_with(|| schema.clone()) == schema {
            reference(name)
        } else {
            schema
        }
    }
}
