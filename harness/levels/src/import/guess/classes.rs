//! A project's entities and tiles, gathered by what they are called.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::Value;

use super::words::{has_any_word, kind_for, words};
use crate::collect::CollectOrdered;
use crate::files::schema::LevelSchema;
use crate::import::mapping::names_of;
use crate::import::model::{Entity, Field, Fields, Project, folded};
use crate::import::write::text;

pub(super) struct Member<'a> {
    pub(super) room: usize,
    pub(super) fields: &'a Fields,
    /// None for a tile.
    pub(super) entity: Option<&'a Entity>,
}

/// Everything that goes by one name, and what has been guessed of it so far.
#[derive(Default)]
pub(super) struct Class<'a> {
    pub(super) name: &'a str,
    pub(super) members: Vec<Member<'a>>,
    /// The values that each field has. Members of a class property are `a.b`, and an object's own name is `name`.
    pub(super) columns: BTreeMap<String, Vec<Field>>,
    pub(super) kind: Option<&'static str>,
    /// Whether it is a prop only because wires lead to it.
    pub(super) is_lamp: bool,
    /// Whether it is a switch only because it points at things.
    pub(super) is_assumed_switch: bool,
    /// Whether another class's field points at it.
    pub(super) is_target: bool,
    pub(super) inputs: BTreeSet<String>,
    pub(super) outputs: BTreeSet<String>,
    /// The field that names the key that it is or needs, and how that is written as an item.
    pub(super) key: Option<(String, Value)>,
}

pub(super) fn reference(field: &str) -> Value {
    text(if field.starts_with(['$', '{']) { format!("${{{field}}}") } else { format!("${field}") })
}

/// A value as a name or a channel, unless it is a flag, a fraction or a direction.
pub(super) fn word(field: &Field) -> Option<String> {
    let is_label = |word: &String| {
        word.parse::<f64>().ok().is_none_or(|number| number.fract() == 0.0)
            && !"true false yes no none default left right up down north south east west"
                .split(' ')
                .any(|it| it == word)
    };
    field.to_text().map(|word| folded(&word)).filter(is_label)
}

impl Member<'_> {
    pub(super) fn get(&self, name: &str) -> Option<Field> {
        let own = self.entity.filter(|_| name == "name").map(|entity| Field::text(&entity.name));
        self.fields.get(name).cloned().into_iter().chain(own).find(|field| !field.values().is_empty())
    }
}

impl Class<'_> {
    fn add_values(&mut self, prefix: &str, fields: &Fields) {
        for (name, field) in &fields.0 {
            let name = format!("{prefix}{name}");
            match field {
                Field::Table(members) => self.add_values(&format!("{name}."), members),
                _ => self.columns.entry(name).or_default().extend(field.values().into_iter().cloned()),
            }
        }
    }

    /// The first field that some member has a fitting value for.
    pub(super) fn find(&self, fits: impl Fn(&str, &Field) -> bool) -> Option<&str> {
        self.columns.iter().find(|(name, values)| values.iter().any(|it| fits(name, it))).map(|column| &**column.0)
    }

    pub(super) fn field(&self, names: &str, fits: fn(&Field) -> bool) -> Option<&str> {
        self.find(|name, field| has_any_word(name, names) && fits(field))
    }

    pub(super) fn is_always_set(&self, field: &str) -> bool {
        self.members.iter().all(|member| member.get(field).is_some())
    }

    /// A field's values as names or channels, with those that commas separate apart.
    pub(super) fn words(&self, field: &str) -> BTreeSet<String> {
        let whole = self.columns.get(field).into_iter().flatten().filter_map(word).collect_set();
        whole.iter().flat_map(|word| word.split(',')).map(|part| part.trim().into()).collect_set()
    }

    pub(super) fn is(&self, kinds: &[&str]) -> bool {
        self.kind.is_some_and(|kind| kinds.contains(&kind))
    }
}

/// The classes in order of name, and the field that holds the class of things that have none.
pub(super) fn gather<'a>(project: &'a Project, schema: &LevelSchema) -> (Vec<Class<'a>>, Option<&'static str>) {
    let mut things = Vec::new();
    for (room, source) in project.rooms.iter().enumerate() {
        for entity in &source.entities {
            let member = Member { room, fields: &entity.fields, entity: Some(entity) };
            things.push((std::slice::from_ref(&entity.class), [&*entity.template, &*entity.name], member));
        }
        for grid in &source.grids {
            for tile in grid.tile_counts().into_keys().filter_map(|value| grid.tile_defs.get(&value)) {
                things.push((&tile.classes[..], [""; 2], Member { room, fields: &tile.fields, entity: None }));
            }
        }
    }
    let is_class_field = |name: &&str| {
        let has_it = |member: &Member<'_>| matches!(member.fields.get(name), Some(Field::Text(_)));
        things.iter().any(|(classes, _, member)| classes.concat().is_empty() && has_it(member))
    };
    let class_field = ["actor", "entity", "class", "type", "kind"].into_iter().find(is_class_field);
    let mut classes = BTreeMap::<String, Class<'_>>::new();
    for (own, more, member) in things {
        let by_layer = member.entity.and_then(|entity| entity.layer.classes.last()).map(String::as_str);
        let tagged = own.iter().map(String::as_str).find(|name| kind_for(name).is_some());
        let Some(name) = tagged.or(names_of(own, member.fields, class_field, more).next()).or(by_layer) else {
            continue;
        };
        let class = classes.entry(folded(name)).or_insert_with(|| Class { name, ..Class::default() });
        class.add_values("", member.fields);
        if member.fields.get("name").is_none() && folded(more[1]) != folded(name) {
            class.columns.entry("name".into()).or_default().extend(member.get("name"));
        }
        class.members.push(member);
    }
    for class in classes.values_mut() {
        let own = words(class.name).join("_");
        let is_games =
            |kind: &&str| *kind == own && !["pile", "vendor", "puzzle", "station", "teleporter", "gate"].contains(kind);
        class.kind = schema
            .kinds
            .keys()
            .copied()
            .filter(|&kind| kind != "prefab")
            .find(is_games)
            .or_else(|| kind_for(class.name));
        class.columns.retain(|_, values| !values.is_empty());
    }
    (classes.into_values().collect(), class_field)
}
