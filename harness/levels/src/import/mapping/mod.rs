//! The mapping file: what a project's own names mean in the game.

mod matching;
mod typecheck;

use serde::Deserialize;
use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Fx, Path, Severity, Value};

pub(super) use self::matching::names_of;
use super::model::{Field, Fields, Project, is_same};
use super::template::each;
use crate::files::kind::FileKind;
use crate::files::parse::{Location, parse};
use crate::files::schema::{LevelSchema, id_at, key_named};
use crate::files::{Diagnostic, Diagnostics, Source};

const KEYS: [&str; 8] =
    ["pixels_per_metre", "side_on", "solid", "entity", "class_field", "neighbours", "enclose", "room_ids"];

pub(super) struct Mapping {
    source: Source,
    written: (Value, Location),
    /// A guess has no author to blame, so what it gets wrong is left out and listed.
    pub(super) is_guess: bool,
    pub(super) pixels_per_metre: Option<f64>,
    pub(super) solids: Vec<SolidRule>,
    pub(super) rules: Vec<Rule>,
    /// The field that holds the class of a tile or an object that has none.
    pub(super) class_field: Option<String>,
    /// Whether portals join rooms that touch.
    pub(super) neighbours: bool,
    /// Whether walls go round each room.
    pub(super) enclose: bool,
    /// Whether the maps are seen from the side, so that up the picture is z.
    pub(super) side_on: bool,
    pub(super) room_ids: RoomIds,
    /// Keys of a level, copied into it.
    pub(super) level: Vec<(String, Value)>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum RoomIds {
    #[default]
    Name,
    Iid,
}

/// One entry of `solid`. All that it gives must hold.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct SolidRule {
    pub(super) layer: Option<String>,
    pub(super) values: Option<Value>,
    pub(super) property: Option<String>,
    /// Whether tiles stand for their collision shapes.
    pub(super) shapes: bool,
    pub(super) floor: Option<Fx>,
    pub(super) top: Option<Fx>,
    #[serde(skip)]
    place: Path,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Prop(&'static str),
    Spawn,
    Solid,
    Skip,
}

/// One `[entity.NAME]` table.
pub(super) struct Rule {
    pub(super) name: String,
    pub(super) role: Role,
    /// Fields, and the values that they must have.
    pub(super) when: Vec<(String, Value)>,
    /// Values for fields that an entity leaves unset.
    pub(super) defaults: Fields,
    /// The prop's keys and `inputs`, in lower case.
    pub(super) keys: Vec<(String, Value)>,
    /// For a passage with a `key`, the door that locks it.
    pub(super) gate: Option<Box<Rule>>,
    pub(super) place: Path,
}

impl Rule {
    /// Its keys and its gate's.
    pub(super) fn all_keys(&self) -> impl Iterator<Item = &(String, Value)> {
        self.keys.iter().chain(self.gate.iter().flat_map(|gate| &gate.keys))
    }

    pub(super) fn key(&self, name: &str) -> Option<&Value> {
        self.keys.iter().find(|key| key.0 == name).map(|key| &key.1)
    }
}

type Problems = Vec<(Path, String)>;

fn as_field(value: &Value) -> Field {
    match value {
        Value::Null => Field::Unset,
        Value::Bool(flag) => Field::Bool(*flag),
        Value::Int(_) | Value::Number(_) => value.to_string().parse().map_or(Field::Unset, Field::Number),
        Value::Text(text) => Field::text(text),
        Value::List(items) => Field::List(items.iter().map(as_field).collect()),
        Value::Table(entries) => {
            Field::Table(entries.iter().map(|(key, value)| (key.clone(), as_field(value))).collect())
        }
    }
}

/// A list's items, or the value itself, each with its place.
fn each_at<'v>(value: &'v Value, place: &Path) -> impl Iterator<Item = (&'v Value, Path)> {
    let is_list = matches!(value, Value::List(_));
    each(value)
        .iter()
        .enumerate()
        .map(move |(at, item)| (item, if is_list { place.clone().index(at) } else { place.clone() }))
}

fn refuse_repeats(table: &Value, place: &Path, problems: &mut Problems) {
    for (at, (key, _)) in table.entries().iter().enumerate() {
        if let Some((first, _)) = table.entries()[..at].iter().find(|earlier| is_same(&earlier.0, key)) {
            problems.push((
                place.clone().key(key),
                format!("`{key}` is given twice, first as `{first}`; letter case is ignored"),
            ));
        }
    }
}

impl Mapping {
    pub(super) fn read(source: Source, schema: &LevelSchema, is_guess: bool) -> Result<Self, Diagnostics> {
        // A mapping can hold most of a level's keys, so one that looks like a level is read on.
        if FileKind::of_text(source.text()) != Some(FileKind::Level)
            && let Some(error) = source.wrong_kind(FileKind::Mapping)
        {
            return Err(error.into());
        }
        let written = parse(&source)?;
        let table = written.0.clone();
        if table.entries().is_empty() {
            return Err(source.error(0..0, "the mapping is empty; leave out `--map` to have one guessed").into());
        }
        let mut mapping = Self {
            source,
            written,
            is_guess,
            pixels_per_metre: None,
            solids: Vec::new(),
            rules: Vec::new(),
            class_field: None,
            neighbours: false,
            enclose: false,
            side_on: false,
            room_ids: RoomIds::Name,
            level: Vec::new(),
        };
        let mut problems = Problems::new();
        refuse_repeats(&table, &Path::default(), &mut problems);
        for (key, value) in table.entries() {
            let place = Path::default().key(key);
            if let Err(why) = mapping.set(&key.to_ascii_lowercase(), value, &place, schema, &mut problems) {
                problems.push((place, why.to_string()));
            }
        }
        if problems.is_empty() {
            Ok(mapping)
        } else {
            Err(problems.iter().map(|(place, why)| mapping.error(place, why)).collect())
        }
    }

    fn set(
        &mut self,
        key: &str,
        value: &Value,
        place: &Path,
        schema: &LevelSchema,
        problems: &mut Problems,
    ) -> Result<(), Box<dyn std::error::Error>> {
        let copied = schema.level.keys().iter().map(|key| key.name).filter(|&name| name != "room");
        match key {
            "pixels_per_metre" | "pixels_per_meter" => {
                let scale =
                    Some(value.read::<Fx>()?).filter(|&scale| scale > Fx::ZERO).ok_or("this must be above 0")?;
                self.pixels_per_metre = Some(scale.to_string().parse()?);
            }
            "class_field" => self.class_field = value.read()?,
            "neighbours" | "neighbors" => self.neighbours = value.read()?,
            "enclose" => self.enclose = value.read()?,
            "side_on" => self.side_on = value.read()?,
            "room_ids" => self.room_ids = value.read()?,
            "solid" => {
                for (entry, place) in each_at(value, place) {
                    match solid_rule(entry) {
                        Ok(rule) => self.solids.push(SolidRule { place, ..rule }),
                        Err(why) => problems.push((place, why)),
                    }
                }
            }
            "entity" if !matches!(value, Value::Table(_)) => {
                return Err("begin each entity's table with [entity.NAME]".into());
            }
            "entity" => {
                refuse_repeats(value, place, problems);
                for (name, tables) in value.entries() {
                    let place = place.clone().key(name);
                    self.rules.extend(
                        each_at(tables, &place).filter_map(|(table, place)| rule(name, table, place, schema, problems)),
                    );
                }
            }
            "room" | "include" if FileKind::of_text(self.source.text()) == Some(FileKind::Level) => {
                let kind = FileKind::Level.in_place_of(&[FileKind::Mapping]);
                return Err(format!("unknown key `{key}`: {kind}").into());
            }
            _ if copied.clone().any(|name| name == key) => self.level.push((key.into(), value.clone())),
            _ => return Err(format!("unknown key `{key}`{}", did_you_mean(key, KEYS.into_iter().chain(copied))).into()),
        }
        Ok(())
    }

    pub(super) fn scale(&self, project: &Project) -> f64 {
        let layers: Vec<_> = self.solids.iter().map(|rule| rule.layer.as_deref()).collect();
        self.pixels_per_metre.unwrap_or_else(|| project.default_scale(&layers))
    }

    /// Those that it gives by hand.
    pub(super) fn props(&self) -> &[Value] {
        self.level.iter().find(|entry| entry.0 == "prop").map_or(&[], |entry| entry.1.items())
    }

    pub(super) fn error(&self, place: &Path, message: &str) -> Diagnostic {
        self.diagnostic(Severity::Error, place, message)
    }

    fn diagnostic(&self, severity: Severity, place: &Path, message: &str) -> Diagnostic {
        self.source.diagnostic(severity, self.written.1.find(&self.written.0, place).span(), message)
    }
}

fn solid_rule(entry: &Value) -> Result<SolidRule, String> {
    let rule: SolidRule = entry.read().map_err(|why| why.to_string())?;
    if rule.layer.is_none() && rule.property.is_none() && rule.values.is_none() && !rule.shapes {
        Err("say what is solid, with `layer`, `values`, `property` or `shapes`".into())
    } else if rule.top.is_some_and(|top| top <= rule.floor.unwrap_or_default()) {
        Err("the `top` must be above the `floor`".into())
    } else {
        Ok(rule)
    }
}

fn rule(name: &str, table: &Value, place: Path, schema: &LevelSchema, problems: &mut Problems) -> Option<Rule> {
    let own = [("spawn", Role::Spawn), ("solid", Role::Solid), ("skip", Role::Skip)];
    let roles = || own.into_iter().chain(schema.kinds.keys().map(|&kind| (kind, Role::Prop(kind))));
    let kind = id_at(table, "kind");
    let Some((kind, role)) = roles().find(|role| Some(role.0) == kind.as_deref()) else {
        let hint = did_you_mean(kind.as_deref().unwrap_or_default(), roles().map(|role| role.0));
        let what =
            kind.map_or_else(|| "this needs a `kind`, in quotes".into(), |kind| format!("unknown kind `{kind}`"));
        problems.push((place.key("kind"), what + &hint));
        return None;
    };
    refuse_repeats(table, &place, problems);
    let known = schema.kinds.get(kind).map_or(&[][..], |kind| &kind.keys);
    let is_for_gate = |entry: &&(String, Value)| {
        ["portal", "teleporter"].contains(&kind) && ["key", "spend_key"].iter().any(|key| is_same(key, &entry.0))
    };
    let (gate_keys, own_keys): (Vec<_>, Vec<_>) = table.entries().iter().partition(is_for_gate);
    let mut gate = None;
    if !gate_keys.is_empty() {
        let defaults = own_keys.iter().copied().filter(|entry| is_same(&entry.0, "defaults"));
        let keys = gate_keys.into_iter().chain(defaults).cloned().chain([("kind".into(), Value::Text("door".into()))]);
        gate = rule(name, &Value::Table(keys.collect()), place.clone(), schema, problems).map(Box::new);
    }
    let mut rule =
        Rule { name: name.into(), role, when: Vec::new(), defaults: Fields::default(), keys: Vec::new(), gate, place };
    for (written, value) in own_keys {
        let key = written.to_ascii_lowercase();
        let place = rule.place.clone().key(written);
        match (&*key, as_field(value), key_named(known, &key)) {
            ("kind", ..) => continue,
            ("when", Field::Table(_), _) => rule.when = value.entries().to_vec(),
            ("defaults", Field::Table(fields), _) => rule.defaults = fields,
            ("when" | "defaults", ..) => {
                problems.push((place, "expected a table of fields, such as { type = \"exit\" }".into()))
            }
            ("inputs", ..) if !known.is_empty() => typecheck::check_inputs(value, known, &place, problems),
            (.., Some(known)) => typecheck::check(value, &known.shape, &place, problems),
            _ => {
                let names =
                    known.iter().map(|key| key.name).chain(["when", "defaults"]).chain(known.first().map(|_| "inputs"));
                problems.push((place, format!("a {kind} has no key `{written}`{}", did_you_mean(&key, names))));
            }
        }
        if !["when", "defaults"].contains(&&*key) {
            rule.keys.push((key, value.clone()));
        }
    }
    Some(rule)
}
