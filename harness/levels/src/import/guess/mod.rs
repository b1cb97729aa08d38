//! Guesses a mapping from the names of a project's entities, fields and layers.
//!
//! The guess is text, and is read like any other mapping, so passing it back with `--map` gives the same level.

mod solids;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::Value;

use self::words::{has_any_word, kind_for, words};
use super::geometry::number;
use super::inputs::stem;
use super::mapping::names_of;
use super::model::{Field, Fields, Project, Tile, folded};
use super::write::{comment, key, lines, table, text};
use crate::collect::CollectOrdered;
use crate::files::schema::LevelSchema;

type Keys = Vec<(String, Value)>;

/// Everything that goes by one name.
#[derive(Default)]
struct Class<'a> {
    name: &'a str,
    members: Vec<&'a Fields>,
}

/// The names that a field's text could be pointing at.
struct KnownNames {
    rooms: BTreeSet<String>,
    entities: BTreeSet<String>,
    has_locks: bool,
}

pub(super) fn guess(project: &Project, schema: &LevelSchema) -> String {
    let entities = || project.rooms.iter().flat_map(|room| &room.entities);
    let grids = project.rooms.iter().flat_map(|room| &room.grids);
    let tiles: Vec<&Tile> = grids
        .flat_map(|grid| grid.tile_counts().into_keys().filter_map(|value| grid.tile_defs.get(&value)))
        .map(|tile| &**tile)
        .collect();
    let things = || {
        let tiles = tiles.iter().map(|tile| (&tile.class, &tile.fields, [""; 2]));
        entities().map(|entity| (&entity.class, &entity.fields, [&*entity.template, &*entity.name])).chain(tiles)
    };
    let is_class_field = |name: &&str| {
        things().any(|(class, fields, _)| class.is_empty() && matches!(fields.get(name), Some(Field::Text(_))))
    };
    let class_field = ["actor", "entity", "class", "type", "kind"].into_iter().find(is_class_field);
    let mut classes = BTreeMap::<String, Class<'_>>::new();
    for (class, fields, more) in things() {
        if let Some(name) = names_of(class, fields, class_field, more).next() {
            classes.entry(folded(name)).or_insert_with(|| Class { name, ..Class::default() }).members.push(fields);
        }
    }
    let named = entities().flat_map(|entity| {
        ["name", "id"].map(|name| entity.fields.get(name)?.to_text()).into_iter().flatten().chain([entity.name.clone()])
    });
    let known = KnownNames {
        rooms: project.rooms.iter().map(|room| folded(&room.name)).collect_set(),
        entities: named.map(|name| folded(&name)).collect_set(),
        has_locks: entities().any(|entity| entity.fields.get("locked").is_some_and(Field::is_true)),
    };

    let scale = Some(project.rooms[0].cell).filter(|cell| (0.001..1e6).contains(cell)).unwrap_or(16.0);
    let mut top: Keys =
        vec![("pixels_per_metre".into(), number(scale)), ("solid".into(), Value::List(solids::guess(project)))];
    if let Some(name) = class_field {
        top.push(("class_field".into(), text(name)));
    }
    top.push(("enclose".into(), Value::Bool(true)));
    if project.rooms.len() > 1 {
        top.push(("neighbours".into(), Value::Bool(true)));
    }
    let mut out = lines(&top);
    for class in classes.values() {
        let own = words(class.name).join("_");
        let is_games =
            |kind: &&str| *kind == own && !["pile", "vendor", "puzzle", "station", "teleporter", "gate"].contains(kind);
        let kind = schema.kinds.keys().copied().find(is_games).or_else(|| kind_for(class.name));
        let rules = kind.map(|kind| class.rules(kind, &known)).unwrap_or_default();
        let name = key(class.name);
        let brackets = rules.len();
        out.extend(
            rules.iter().map(|rule| {
                format!("\n{}entity.{name}{}\n{}", "[".repeat(brackets), "]".repeat(brackets), lines(rule))
            }),
        );
        if rules.is_empty() {
            let fields =
                class.members.iter().flat_map(|fields| fields.0.keys()).map(|name| format!("${name}")).collect_set();
            let fields = (!fields.is_empty()).then(|| format!("Its fields: {}", Vec::from_iter(fields).join(", ")));
            out += "\n";
            out.extend(
                [format!("[entity.{name}]"), "kind = \"plain\"".into()]
                    .into_iter()
                    .chain(fields)
                    .map(|line| comment(&line)),
            );
        }
    }
    out
}

fn reference(field: &str) -> Value {
    text(if field.starts_with(['$', '{']) { format!("${{{field}}}") } else { format!("${field}") })
}

impl Class<'_> {
    /// The fields that some member has a fitting value for, in order of name.
    fn fields(&self, fits: impl Fn(&str, &Field) -> bool) -> BTreeSet<&str> {
        let all = self.members.iter().flat_map(|fields| &fields.0);
        all.filter(|(name, field)| field.values().into_iter().any(|value| fits(name, value)))
            .map(|field| &**field.0)
            .collect_set()
    }

    fn field(&self, names: &str, fits: fn(&Field) -> bool) -> Option<&str> {
        self.fields(|name, field| has_any_word(name, names) && fits(field)).pop_first()
    }

    /// A field that holds a room's name, or with `may_point` one that points at a place.
    fn destination(&self, known: &KnownNames, may_point: bool) -> Option<&str> {
        let leads = |name: &str, field: &Field| match field {
            Field::Text(to) => {
                known.rooms.contains(&folded(&stem(to)))
                    && has_any_word(name, "to target destination dest map level room next")
            }
            Field::Reference(_) | Field::Cell(_) => {
                may_point && has_any_word(name, "to target destination dest link out exit ref")
            }
            _ => false,
        };
        self.fields(leads).pop_first()
    }

    /// One rule, or two if only some members lead elsewhere.
    fn rules(&self, kind: &str, known: &KnownNames) -> Vec<Keys> {
        let is_way = ["door", "portal", "plate"].contains(&kind);
        let Some(field) = self.destination(known, kind != "plate").filter(|_| is_way) else {
            return vec![self.keys(if kind == "portal" { "plate" } else { kind }, known)];
        };
        let mut portal = vec![("kind".to_owned(), text("portal")), ("to".into(), reference(field))];
        if kind == "door" {
            portal.push(("activation".into(), text("action")));
        }
        if self.members.iter().all(|fields| fields.get(field).is_some_and(|field| !field.values().is_empty())) {
            return vec![portal];
        }
        portal.insert(0, ("when".into(), table([(field, text("*"))])));
        vec![portal, self.keys(if kind == "portal" { "plate" } else { kind }, known)]
    }

    fn keys(&self, kind: &str, known: &KnownNames) -> Keys {
        let is_text = |field: &Field| matches!(field, Field::Text(_));
        let is_flag = |field: &Field| matches!(field, Field::Bool(_));
        let is_amount = |field: &Field| matches!(field, Field::Number(amount) if *amount > 0.0);
        let colour = self
            .field("color colour", is_text)
            .filter(|name| !name.contains('}'))
            .map(|name| text(format!("key_${{{name}}}")));
        let from = |names: &str, fits: fn(&Field) -> bool| self.field(names, fits).map(reference);
        let lock = from("key lock locked requirement requires", is_text)
            .or_else(|| from("key", |field| matches!(field, Field::Reference(_))));
        let mut keys = match kind {
            "door" => vec![
                ("key", lock.or(colour)),
                ("locked", from("locked", is_flag)),
                ("open", from("open opened", is_flag)),
                ("activation", has_any_word(self.name, "secret hidden").then(|| text("indirect"))),
                ("inputs", self.wires(known, "button switch lever trigger input source channel", false)),
            ],
            "pickup" => {
                let own =
                    text(Some(words(self.name).join("_")).filter(|id| !id.is_empty()).unwrap_or_else(|| "item".into()));
                let named = self.field("item type kind power content", is_text);
                let is_sometimes_unset = |name: &&str| {
                    self.members.iter().any(|fields| fields.get(name).is_none_or(|field| !is_text(field)))
                };
                let defaults = named.filter(is_sometimes_unset).map(|name| table([(name, own.clone())]));
                let item = named.map(reference).or(colour.filter(|_| has_any_word(self.name, "key"))).unwrap_or(own);
                vec![("item", Some(item)), ("count", from("count amount quantity", is_amount)), ("defaults", defaults)]
            }
            "container" => vec![("items", from("content item loot", is_text)), ("key", lock)],
            "spawner" => vec![
                ("enemy", from("type kind", is_text)),
                ("health", from("hp health life", is_amount)),
                ("running", Some(Value::Bool(true))),
            ],
            "switch" => vec![("unlock_targets", known.has_locks.then_some(Value::Bool(true)))],
            _ => Vec::new(),
        };
        if ["switch", "plate", "relay"].contains(&kind) {
            let wires = self.wires(known, "target link output door open activate channel", true);
            keys.push((
                "outputs",
                match (wires, from("delay", is_amount)) {
                    (Some(to), Some(delay)) => Some(Value::List(vec![table([("to", to), ("delay", delay)])])),
                    (wires, _) => wires,
                },
            ));
        }
        let keys = keys.into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
        [("kind".into(), text(kind))].into_iter().chain(keys).collect()
    }

    /// The fields that hold wires: those with a telling name, and with `takes_any` all that hold references.
    fn wires(&self, known: &KnownNames, names: &str, takes_any: bool) -> Option<Value> {
        let is_wire = |name: &str, field: &Field| match field {
            Field::Reference(_) => takes_any || has_any_word(name, names),
            Field::Text(to) if known.entities.contains(&folded(to)) => has_any_word(name, names),
            Field::Cell(_) => has_any_word(name, names),
            Field::Number(_) | Field::Text(_) => has_any_word(name, "channel"),
            _ => false,
        };
        let mut found: Vec<Value> = self.fields(is_wire).into_iter().map(reference).collect();
        if found.len() > 1 { Some(Value::List(found)) } else { found.pop() }
    }
}
