//! Every key that a level for some rules can have, and the ids that a level mentions under them.

use std::collections::BTreeMap;

use tickwire_sim::internal::shape_of_conditions;
use tickwire_sim::{Activation, Id, Rules, Shape, ShapeKey, Value};

use crate::collect::CollectOrdered;

/// The top-level keys that the loader turns into others.
pub(super) const LOADER_KEYS: [&str; 4] = ["goal", "place", "prefab", "scripts"];

#[cfg(feature = "import")]
const PLACING: &str = "prefab";

/// The keys of some rules' levels.
#[derive(Debug)]
pub struct LevelSchema {
    /// The level's own keys.
    pub level: Shape,
    /// Each kind of prop, by name.
    pub kinds: BTreeMap<&'static str, Kind>,
    /// Those of the loader's keys that no section of the game's has taken, and `recipe` if it is the built-in one.
    loaders: Vec<&'static str>,
}

/// The keys of one kind of prop.
#[derive(Debug)]
pub struct Kind {
    /// What sets off a prop that does not say.
    pub activation: Activation,
    /// The keys that all kinds share, then its own.
    pub keys: Vec<ShapeKey>,
    /// Its `if` and `reason` are the loader's, and not its own.
    pub(super) takes_gate: bool,
}

/// One use of an id.
#[derive(Debug)]
pub struct IdReference<'a> {
    /// `room`, `item`, `recipe`, `prop` or `name`.
    pub noun: &'static str,
    /// The id.
    pub id: Id,
    /// Where it is written.
    pub at: &'a Value,
    /// What it is written in.
    pub enclosing: Enclosing<'a>,
}

/// What surrounds a value.
#[derive(Clone, Copy, Debug)]
pub struct Enclosing<'a> {
    /// The top-level key, and the place in its list.
    pub entry: (&'static str, usize),
    /// The nearest table's type, or its prop's kind.
    pub table: &'static str,
    /// What was written for that table.
    pub table_value: &'a Value,
    /// Which of its keys this is.
    pub key: &'static str,
}

pub(crate) fn key_named<'k>(keys: &'k [ShapeKey], name: &str) -> Option<&'k ShapeKey> {
    keys.iter().find(|key| key.name.eq_ignore_ascii_case(name))
}

/// A list's items. Lone text is a list of one.
pub(crate) fn as_list(value: &Value) -> &[Value] {
    if value.as_text().is_some() { std::slice::from_ref(value) } else { value.items() }
}

pub(crate) fn list_at<'a>(table: &'a Value, key: &str) -> &'a [Value] {
    table.get(key).map_or(&[], as_list)
}

/// A table's id or keyword, folded as the compiler folds it.
pub(crate) fn id_at(table: &Value, key: &str) -> Option<Id> {
    table.get(key)?.as_text().map(Id::from)
}

fn gate_keys() -> [ShapeKey; 2] {
    [ShapeKey::optional("if", shape_of_conditions()), ShapeKey::optional("reason", Shape::Text)]
}

/// Says whether a key holds a list of tables of some type, to which they could be added.
fn add_gate_keys(keys: &mut [ShapeKey], name: &str, table: &str) -> bool {
    let Some(Shape::List(entry)) = keys.iter_mut().find(|key| key.name == name).map(|key| &mut key.shape) else {
        return false;
    };
    let Shape::Table(own, keys) = &mut **entry else { return false };
    keys.extend(gate_keys().into_iter().filter(|_| *own == table));
    *own == table
}

/// A prefab's props have the keys of their kinds, which no shape can say.
fn loader_keys() -> [ShapeKey; 4] {
    let list = |entry: Shape| Shape::List(Box::new(entry));
    let needed = |name| {
        let mut key = ShapeKey::optional(name, Shape::Text);
        key.required = true;
        key
    };
    let any_table = || Shape::Map(Box::new(Shape::Text), Box::new(Shape::Any));
    let place = vec![
        needed("id"),
        needed("prefab"),
        ShapeKey::optional("room", Shape::Id("room")),
        ShapeKey::optional("at", Shape::Point),
        ShapeKey::optional("turn", Shape::Whole(-360, 360)),
        ShapeKey::optional("set", Shape::Map(Box::new(Shape::Text), Box::new(any_table()))),
    ];
    let places = ShapeKey::optional("place", list(Shape::Table("Place", place)));
    let prefab =
        Shape::Table("Prefab", vec![needed("id"), ShapeKey::optional("prop", list(any_table())), places.clone()]);
    [
        ShapeKey::optional("goal", Shape::Text),
        places,
        ShapeKey::optional("prefab", list(prefab)),
        ShapeKey::optional("scripts", list(Shape::Text)),
    ]
}

impl LevelSchema {
    /// Asks the rules for their keys.
    pub fn of(rules: &Rules) -> Self {
        let mut keys = rules.level_shape().keys().to_vec();
        let shared = match key_named(&keys, "prop").map(|key| &key.shape) {
            Some(Shape::List(prop)) => prop.keys().to_vec(),
            _ => Vec::new(),
        };
        let kind = |(name, activation, own): (_, _, Shape)| {
            let mut keys = [&shared, own.keys()].concat();
            let takes_gate = gate_keys().iter().all(|key| key_named(&keys, key.name).is_none());
            keys.extend(gate_keys().into_iter().filter(|_| takes_gate));
            if name == "plain" {
                add_gate_keys(&mut keys, "verbs", "VerbDef");
            }
            (name, Kind { activation, keys, takes_gate })
        };
        let mut loaders = Vec::from_iter(add_gate_keys(&mut keys, "recipe", "RecipeDef").then_some("recipe"));
        for key in loader_keys() {
            if key_named(&keys, key.name).is_none() {
                loaders.push(key.name);
                keys.push(key);
            }
        }
        Self { kinds: rules.kind_shapes().map(kind).collect_map(), level: Shape::Table("Level", keys), loaders }
    }

    /// For a mapping, in which an entity can be a placing. Unless the game has such a kind, `prefab` stands for that.
    #[cfg(feature = "import")]
    pub(crate) fn with_placings(mut self) -> Self {
        let keys_of = |name| match key_named(self.level.keys(), name).map(|key| &key.shape) {
            Some(Shape::List(entry)) => entry.keys().to_vec(),
            _ => Vec::new(),
        };
        let shared = keys_of("prop").into_iter().filter(|key| ["id", "kind", "room", "at", "size"].contains(&key.name));
        let own = keys_of("place").into_iter().filter(|key| ["prefab", "turn", "set"].contains(&key.name));
        let kind = Kind { activation: Activation::Action, keys: shared.chain(own).collect(), takes_gate: false };
        if self.is_loaders("place") && !self.kinds.contains_key(PLACING) {
            self.kinds.insert(PLACING, kind);
            self.loaders.push("placing");
        }
        self
    }

    /// Whether an entity's table stands for a placing.
    #[cfg(feature = "import")]
    pub(crate) fn is_placing(&self, prop: &Value) -> bool {
        self.is_loaders("placing") && id_at(prop, "kind").is_some_and(|kind| &*kind == PLACING)
    }

    /// Whether a top-level key is the loader's, and not a game's own.
    pub fn is_loaders(&self, key: &str) -> bool {
        self.loaders.contains(&key)
    }

    /// Whether players use a prop. One of an unknown kind is taken to be so.
    pub(crate) fn is_usable(&self, prop: &Value) -> bool {
        match id_at(prop, "activation") {
            Some(written) => &*written == "action",
            None => self.kind_of(prop).is_none_or(|(_, kind)| kind.activation == Activation::Action),
        }
    }

    /// The ids that one prop uses.
    pub(super) fn references_in_prop<'a>(&self, prop: &'a Value) -> Vec<IdReference<'a>> {
        let mut found = Vec::new();
        if let Some((table, kind)) = self.kind_of(prop) {
            visit_table(
                &kind.keys,
                prop,
                Enclosing { entry: ("prop", 0), table, table_value: prop, key: "" },
                &mut found,
            );
        }
        found
    }

    pub(crate) fn kind_of(&self, prop: &Value) -> Option<(&'static str, &Kind)> {
        self.kinds.get_key_value(&*id_at(prop, "kind")?).map(|(name, kind)| (*name, kind))
    }

    /// The ids that a level uses, in the order written. Whatever is misshapen is passed over.
    pub fn references<'a>(&self, level: &'a Value) -> Vec<IdReference<'a>> {
        let mut found = Vec::new();
        for (section, value) in level.entries() {
            let Some(section) = key_named(self.level.keys(), section) else { continue };
            let enclosing = |at, table| Enclosing { entry: (section.name, at), table, table_value: value, key: "" };
            let Shape::List(shape) = &section.shape else {
                visit(&section.shape, value, enclosing(0, ""), &mut found);
                continue;
            };
            for (at, entry) in as_list(value).iter().enumerate() {
                match self.kind_of(entry).filter(|_| section.name == "prop") {
                    Some((name, kind)) => visit_table(&kind.keys, entry, enclosing(at, name), &mut found),
                    None => visit(shape, entry, enclosing(at, ""), &mut found),
                }
            }
        }
        found
    }
}

fn visit<'a>(shape: &Shape, value: &'a Value, enclosing: Enclosing<'a>, found: &mut Vec<IdReference<'a>>) {
    match (shape, value) {
        (&Shape::Id(noun), Value::Text(id)) => {
            found.push(IdReference { noun, id: id.as_str().into(), at: value, enclosing })
        }
        (Shape::List(item), _) => {
            for each in as_list(value).iter() {
                visit(item, each, enclosing, found);
            }
        }
        (Shape::Table(table, keys), _) => visit_table(keys, value, Enclosing { table, ..enclosing }, found),
        (Shape::Map(key, inner), _) => {
            let pairs =
                value.items().iter().filter_map(|pair| Some((pair.items().first()?.as_text()?, pair.items().get(1)?)));
            for (id, at) in value.entries().iter().map(|(id, at)| (id.as_str(), at)).chain(pairs) {
                if let Shape::Id(noun) = **key {
                    found.push(IdReference { noun, id: id.into(), at, enclosing });
                }
                visit(inner, at, enclosing, found);
            }
        }
        (Shape::Choice(words), _) => {
            for (key, shape) in words {
                if let Some((shape, inner)) = shape.as_ref().zip(value.get(key)) {
                    visit(shape, inner, Enclosing { key, ..enclosing }, found);
                }
            }
        }
        _ => {}
    }
}

fn visit_table<'a>(
    keys: &[ShapeKey],
    table_value: &'a Value,
    enclosing: Enclosing<'a>,
    found: &mut Vec<IdReference<'a>>,
) {
    let shorthand = keys.first().filter(|_| table_value.as_text().is_some()).map(|first| (first, table_value));
    let written = table_value.entries().iter().filter_map(|(key, value)| Some((key_named(keys, key)?, value)));
    for (key, value) in written.chain(shorthand) {
        visit(&key.shape, value, Enclosing { table_value, key: key.name, ..enclosing }, found);
    }
}
