//! Every key that a level for some rules can have, and the ids that a level mentions under them.

use std::collections::BTreeMap;

use tickwire_sim::{Activation, Id, Rules, Shape, ShapeKey, Value};

use crate::collect::CollectOrdered;

/// The keys of some rules' levels.
#[derive(Debug)]
pub struct LevelSchema {
    /// The level's own keys.
    pub level: Shape,
    /// Each kind of prop, by name.
    pub kinds: BTreeMap<&'static str, Kind>,
}

/// The keys of one kind of prop.
#[derive(Debug)]
pub struct Kind {
    /// What sets off a prop that does not say.
    pub activation: Activation,
    /// The keys that all kinds share, then its own.
    pub keys: Vec<ShapeKey>,
}

/// One use of an id.
pub(crate) struct IdReference<'a> {
    /// `room`, `item`, `recipe`, `prop` or `name`.
    pub(crate) noun: &'static str,
    pub(crate) id: Id,
    /// Where it is written.
    pub(crate) at: &'a Value,
    pub(crate) enclosing: Enclosing<'a>,
}

/// What surrounds a value.
#[derive(Clone, Copy)]
pub(crate) struct Enclosing<'a> {
    /// The top-level key, and the place in its list.
    pub(crate) entry: (&'static str, usize),
    /// The nearest table: its type's name or its prop's kind, what was written for it, and which key this is.
    pub(crate) table: &'static str,
    pub(crate) table_value: &'a Value,
    pub(crate) key: &'static str,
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

impl LevelSchema {
    /// Asks the rules for their keys.
    pub fn of(rules: &Rules) -> Self {
        let level = rules.level_shape();
        let shared = match key_named(level.keys(), "prop").map(|key| &key.shape) {
            Some(Shape::List(prop)) => prop.keys(),
            _ => &[],
        };
        let kind =
            |(name, activation, own): (_, _, Shape)| (name, Kind { activation, keys: [shared, own.keys()].concat() });
        Self { kinds: rules.kind_shapes().map(kind).collect_map(), level }
    }

    pub(crate) fn kind_of(&self, prop: &Value) -> Option<(&'static str, &Kind)> {
        self.kinds.get_key_value(&*id_at(prop, "kind")?).map(|(name, kind)| (*name, kind))
    }

    /// The ids that a level uses, in the order written. Whatever is misshapen is passed over.
    pub(crate) fn references<'a>(&self, level: &'a Value) -> Vec<IdReference<'a>> {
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
