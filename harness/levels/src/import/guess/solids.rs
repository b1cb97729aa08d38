//! Guesses which cells and objects are walls.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::Value;

use super::words::{TERRAIN, WALLS, has_any_word};
use crate::collect::CollectOrdered;
use crate::import::model::{Field, Fields, Grid, Layer, Project};
use crate::import::write::{table, text};

fn is_named_for_walls(name: &str) -> bool {
    has_any_word(name, WALLS) && !has_any_word(name, "background bg back deco decor decoration shadow top camera")
}

/// The entries of the mapping's `solid`.
pub(super) fn guess(project: &Project) -> Vec<Value> {
    let grids: Vec<&Grid> = project.rooms.iter().flat_map(|room| &room.grids).collect();
    let entities = project.rooms.iter().flat_map(|room| &room.entities);
    let mut found = by_value(&grids);
    let has_values = !found.is_empty();

    let pictures = grids.iter().filter(|grid| !grid.has_values && !has_values).map(|grid| &*grid.layer);
    let layers: Vec<&Layer> = pictures.chain(entities.clone().map(|entity| &*entity.layer)).collect();
    let names = layers.iter().flat_map(|layer| layer.classes.iter().map(String::as_str).chain([layer.name()]));
    let names = names.filter(|name| is_named_for_walls(name)).collect_set();
    found.extend(names.iter().map(|&name| table([("layer", text(name))])));

    let tiles: Vec<_> = grids
        .iter()
        .flat_map(|grid| grid.tile_counts().into_keys().filter_map(|value| grid.tile_defs.get(&value)))
        .collect();
    let fields = tiles.iter().map(|tile| &tile.fields).chain(layers.iter().map(|layer| &layer.fields));
    let fields: Vec<&Fields> = fields.chain(entities.map(|entity| &entity.fields)).collect();
    let with = |wanted: fn(&str, &Field) -> bool| -> BTreeSet<&String> {
        fields
            .iter()
            .flat_map(|fields| &fields.0)
            .filter(|(name, field)| wanted(name, field))
            .map(|field| field.0)
            .collect_set()
    };
    let flags = with(|name, field| {
        has_any_word(name, WALLS) && field.to_text().is_some_and(|word| word == "true" || word == "1")
    });
    found.extend(flags.into_iter().map(|name| table([("property", text(name))])));
    let bodies = with(|name, field| has_any_word(name, "body") && *field == Field::text("static"));
    found.extend(
        bodies.into_iter().map(|name| table([("property", text(name)), ("values", Value::List(vec![text("static")]))])),
    );
    if found.is_empty() && tiles.iter().any(|tile| !tile.shapes.is_empty()) {
        found.push(table([("shapes", Value::Bool(true))]));
    }
    found
}

/// A value is a wall by its name or its group's. One with no name is if its layer's name says so, or it is all that there is.
fn by_value(grids: &[&Grid]) -> Vec<Value> {
    let mut layers = BTreeMap::<&str, BTreeMap<u32, [&str; 2]>>::new();
    for grid in grids.iter().filter(|grid| grid.has_values) {
        let named = grid
            .tile_counts()
            .into_keys()
            .map(|value| (value, grid.tile_defs.get(&value).map_or([""; 2], |tile| [&*tile.name, &*tile.group])));
        layers.entry(grid.layer.name()).or_default().extend(named);
    }
    let is_only = layers.values().map(BTreeMap::len).sum::<usize>() == 1;
    let entry = |(&layer, values): (&&str, &BTreeMap<u32, [&str; 2]>)| {
        let is_wall = |name: &str| match name {
            "" => is_only || is_named_for_walls(layer),
            _ => is_named_for_walls(name) || (has_any_word(name, TERRAIN) && is_named_for_walls(layer)),
        };
        let values: Vec<_> = values
            .iter()
            .filter(|(_, [name, group])| is_wall(name) || is_named_for_walls(group))
            .map(|(&value, _)| Value::Int(value.into()))
            .collect();
        (!values.is_empty()).then(|| table([("layer", text(layer)), ("values", Value::List(values))]))
    };
    layers.iter().filter_map(entry).collect()
}
