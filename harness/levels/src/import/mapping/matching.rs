//! Which of a mapping's rules apply to an entity or a tile, and which apply to nothing.

use std::collections::BTreeSet;

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Severity, Value};

use super::{Mapping, Rule, SolidRule, as_field};
use crate::collect::CollectOrdered;
use crate::files::Diagnostic;
use crate::import::model::{Entity, Field, Fields, Layer, Project, is_same};
use crate::import::template::{each, field_references, refers_to};
use crate::import::tiles::Tile;

/// What a rule can call something, best first: its classes, its class field, its template and its own name.
pub(in crate::import) fn names_of<'a>(
    classes: &'a [String],
    fields: &'a Fields,
    class_field: Option<&str>,
    more: [&'a str; 2],
) -> impl Iterator<Item = &'a str> + use<'a> {
    let by_field = match class_field.and_then(|name| fields.get(name)) {
        Some(Field::Text(name)) => name,
        _ => "",
    };
    classes.iter().map(String::as_str).chain([by_field]).chain(more).filter(|name| !name.is_empty())
}

/// Whether some spelling is the wanted value, or one of a list of them.
fn is_among(wanted: &Value, to_text: &str) -> bool {
    each(wanted).iter().filter_map(|wanted| as_field(wanted).to_text()).any(|wanted| is_same(&wanted, to_text))
}

impl Rule {
    fn matches(&self, fields: &Fields, own_name: &str) -> bool {
        let own_name = Field::text(own_name);
        self.when.iter().all(|(name, wanted)| {
            let set = |fields| Fields::get(fields, name).map(Field::values).filter(|values| !values.is_empty());
            let values = set(fields)
                .or_else(|| Some(own_name.values()).filter(|values| is_same(name, "name") && !values.is_empty()))
                .or_else(|| set(&self.defaults))
                .unwrap_or_default();
            values.iter().any(|value| {
                wanted.as_text() == Some("*") || value.to_text().is_some_and(|word| is_among(wanted, &word))
            })
        })
    }
}

impl SolidRule {
    /// `names` are what `values` may call the thing: a cell's number or name, or a class.
    pub(in crate::import) fn matches(&self, layer: &Layer, names: &[&str], fields: &Fields) -> bool {
        let by_name = |wanted: &Value| names.iter().any(|name| is_among(wanted, name));
        let by_field = |field: &Field| match &self.values {
            Some(wanted) => field.to_text().is_some_and(|word| is_among(wanted, &word)),
            None => field.is_true(),
        };
        self.layer.as_ref().is_none_or(|name| layer.is_called(name))
            && match &self.property {
                Some(name) => fields.get(name).or_else(|| layer.fields.get(name)).is_some_and(by_field),
                None => self.values.as_ref().is_none_or(by_name),
            }
    }
}

impl Mapping {
    /// An entity with no class also goes by its layer's name and class.
    pub(in crate::import) fn names<'a>(&self, entity: &'a Entity) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = names_of(
            std::slice::from_ref(&entity.class),
            &entity.fields,
            self.class_field.as_deref(),
            [&entity.template, &entity.name],
        );
        let by_layer = [entity.layer.name()].into_iter().chain(entity.layer.classes.iter().rev().map(String::as_str));
        names.chain(by_layer.filter(|_| entity.class.is_empty()))
    }

    fn first_rule<'n>(
        &self,
        mut names: impl Iterator<Item = &'n str>,
        fields: &Fields,
        own_name: &str,
    ) -> Option<&Rule> {
        names
            .find_map(|name| self.rules.iter().find(|rule| is_same(&rule.name, name) && rule.matches(fields, own_name)))
    }

    pub(in crate::import) fn rule_for(&self, entity: &Entity) -> Option<&Rule> {
        self.first_rule(self.names(entity), &entity.fields, &entity.name)
    }

    pub(in crate::import) fn rule_for_tile(&self, tile: &Tile) -> Option<&Rule> {
        self.first_rule(names_of(&tile.classes, &tile.fields, self.class_field.as_deref(), [""; 2]), &tile.fields, "")
    }

    /// Warns of each entity, field and layer that the mapping names and the project lacks.
    pub(in crate::import) fn unused(&self, project: &Project) -> Vec<Diagnostic> {
        let entities = project.rooms.iter().flat_map(|room| &room.entities);
        let grids = project.rooms.iter().flat_map(|room| &room.grids);
        let mut seen = BTreeSet::new();
        let tile_defs =
            grids.clone().map(|grid| &grid.tile_defs).filter(|&defs| seen.insert(std::rc::Rc::as_ptr(defs)));
        let tiles = tile_defs.flat_map(|defs| defs.values()).flat_map(|tile| {
            names_of(&tile.classes, &tile.fields, self.class_field.as_deref(), [""; 2]).map(|name| (name, &tile.fields))
        });
        let things: Vec<_> = entities
            .clone()
            .flat_map(|entity| self.names(entity).map(|name| (name, &entity.fields)))
            .chain(tiles)
            .collect();
        let layers: Vec<&Layer> = entities.map(|entity| &*entity.layer).chain(grids.map(|grid| &*grid.layer)).collect();

        let mut found = Vec::new();
        let mut warn = |place: &_, what: String, wrong: &str, known: &BTreeSet<&str>| {
            let lower: Vec<String> = known.iter().map(|name| name.to_lowercase()).collect();
            found.push(self.diagnostic(
                Severity::Warning,
                place,
                &(what + &did_you_mean(wrong, lower.iter().map(String::as_str))),
            ));
        };
        for rule in self.rules.iter().filter(|_| !self.is_guess) {
            let name = &rule.name;
            let mut own = things.iter().filter(|thing| is_same(thing.0, &rule.name)).peekable();
            if own.peek().is_none() {
                warn(
                    &rule.place,
                    format!("no entity is called `{name}`"),
                    name,
                    &things.iter().map(|thing| thing.0).collect_set(),
                );
                continue;
            }
            let fields =
                own.flat_map(|thing| thing.1.0.keys()).chain(rule.defaults.0.keys()).map(String::as_str).collect_set();
            let used = rule
                .all_keys()
                .flat_map(|(key, value)| field_references(value).into_iter().map(move |field| (&**key, field)));
            for (key, field) in used.chain(rule.when.iter().map(|(field, _)| ("when", &**field))) {
                if !fields.iter().chain(&["name", "class"]).any(|known| refers_to(field, known)) {
                    warn(&rule.place.clone().key(key), format!("no `{name}` has a field `{field}`"), field, &fields);
                }
            }
        }
        for (rule, name) in self.solids.iter().filter_map(|rule| Some((rule, rule.layer.as_ref()?))) {
            if !layers.iter().any(|layer| layer.is_called(name)) {
                warn(
                    &rule.place,
                    format!("no layer called `{name}` has anything in it"),
                    name,
                    &layers.iter().map(|layer| layer.name()).collect_set(),
                );
            }
        }
        found
    }
}
