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
    /// Write definitions for the Lua language server, in place of the JSON schema
    #[arg(long)]
    lua: bool,
}

pub(super) fn schema(game: &Game, Options { level, lua }: &Options) -> Result<Report, Failure> {
    let content = level.as_ref().map(|level| game.load(level, 0)).transpose()?;
    let (text, json) = if *lua {
        let text = crate::files::lua_definitions(&game.rules, content.as_deref());
        (text.clone(), json!({ "lua": text }))
    } else {
        let schema = Writer::default().level(game.program(), &LevelSchema::of(&game.rules), content.as_deref());
        (format!("{schema:#}"), schema)
    };
    let mut report = Report::new(Status::Fine, json);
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

/// What text that stands for a whole value can be, if any can. Taplo's language server crashes on `allOf` beside `type`.
fn as_text(shape: &Shape) -> Option<Json> {
    match shape {
        Shape::Any | Shape::Text | Shape::Duration => Some(json!({ "type": "string" })),
        Shape::Id(noun) => Some(reference(noun)),
        Shape::Choice(words) => {
            let plain: Vec<_> = words.iter().filter(|word| word.1.is_none()).map(|word| word.0).collect();
            (!plain.is_empty()).then(|| json!({ "enum": plain }))
        }
        Shape::List(item) => as_text(item),
        Shape::Table(_, keys) => {
            let (first, rest) = keys.split_first()?;
            as_text(&first.shape).filter(|_| rest.iter().all(|key| !key.required))
        }
        _ => None,
    }
}

/// Taplo steps into a list twice when it looks up what is being typed, so an entry is also its own `items`. That says
/// nothing of an entry that is no list.
fn list_of(mut entry: Json, again: Json) -> Json {
    if entry.get("$ref").is_some() {
        entry = json!({ "anyOf": [entry] });
    }
    entry["items"] = again;
    json!({ "type": "array", "items": entry })
}

fn top_level_list(key: &str, entry: Json) -> Json {
    list_of(entry, json!({ "$ref": format!("#/properties/{key}/items") }))
}

fn or_text(schema: Json, shape: &Shape) -> Json {
    match as_text(shape) {
        Some(text) => json!({ "anyOf": [schema, text] }),
        None => schema,
    }
}

impl Writer {
    fn level(mut self, game: &str, vocabulary: &LevelSchema, content: Option<&Content>) -> Json {
        let mut schema = self.table(vocabulary.level.keys().iter().filter(|key| key.name != "prop"));
        for noun in ["room", "item", "recipe", "enemy"] {
            let entry = vocabulary.level.keys().iter().find_map(|key| match &key.shape {
                Shape::List(entry) if key.name == noun => Some(entry.keys()),
                _ => None,
            });
            // A game's own section of that name may have any shape.
            let Some(keys) = entry.filter(|keys| keys.iter().any(|key| key.name == "id")) else { continue };
            let mut entry = self.table(keys);
            entry["required"] = json!(["id"]);
            schema["properties"][noun] = top_level_list(noun, entry);
        }
        let mut by_kind = Vec::new();
        for (name, kind) in &vocabulary.kinds {
            let mut form = self.table(&kind.keys);
            form["properties"]["kind"] = json!({ "const": name });
            let own = kind.keys.iter().filter(|key| key.required && key.name != "kind").map(|key| key.name);
            form["required"] = ["kind"].into_iter().chain(own).collect();
            form["title"] = (*name).into();
            by_kind.push(form);
        }
        // Editors follow `oneOf`, and not `if` and `then`.
        let prop = json!({ "oneOf": by_kind });
        schema["properties"]["prop"] = top_level_list("prop", prop);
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
            // Editors complete from `enum`. Any other id is allowed too, since it may be new.
            let known = (!ids.is_empty()).then(|| json!({ "enum": ids }));
            let forms: Vec<_> = known.into_iter().chain([json!({ "type": "string" })]).collect();
            self.definitions.insert(noun.into(), json!({ "description": description, "anyOf": forms }));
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
                let list = match **item {
                    Shape::Table(..) | Shape::Id(_) | Shape::Choice(_) => list_of(each.clone(), each),
                    _ => json!({ "type": "array", "items": each }),
                };
                or_text(list, shape)
            }
            Shape::Map(key, value) => {
                let key = self.shape(key);
                let value = self.shape(value);
                let pairs = json!({ "type": "array", "items": { "type": "array", "items": [key, value], "minItems": 2, "maxItems": 2 } });
                json!({ "anyOf": [{ "type": "object", "propertyNames": key, "additionalProperties": value }, pairs] })
            }
            Shape::Table(name, keys) => {
                let table = or_text(self.table(keys), shape);
                self.define(name, table)
            }
            Shape::Choice(words) => {
                let mut forms = Vec::from_iter(as_text(shape));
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
