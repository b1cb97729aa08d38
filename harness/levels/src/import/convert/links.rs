//! Finds the entities that a field's value points at: by reference, grid point, name or channel.
//!
//! A name or a channel is looked for in the entity's own room, and only then in the others.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::Value;

use super::scene::{Instance, Scene};
use crate::import::geometry::Rect;
use crate::import::inputs::stem;
use crate::import::model::{Field, folded, is_same};
use crate::import::template::each;

/// Fields that name the entity that has them.
const NAMING: [&str; 5] = ["id", "identifier", "name", "tag", "targetname"];

/// Which end of a wire is being looked for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Target,
    Source,
}

/// Instances by a word, in order.
#[derive(Default)]
struct Index(BTreeMap<String, Vec<usize>>);

impl Index {
    fn add(&mut self, word: String, instance: usize) {
        let instances = self.0.entry(word).or_default();
        if instances.last() != Some(&instance) {
            instances.push(instance);
        }
    }

    fn get(&self, word: &str) -> &[usize] {
        self.0.get(word).map_or(&[], Vec::as_slice)
    }
}

pub(super) struct Links<'a> {
    scene: &'a Scene<'a>,
    keys: Index,
    names: Index,
    /// Props by the channels that their wires go out on, and that their `inputs` listen to.
    senders: Index,
    listeners: Index,
    /// Props by each plain field's name and value.
    by_field_value: Index,
    /// The rules of those props, by the field's name alone.
    rules_with: BTreeMap<String, BTreeSet<&'a str>>,
}

/// A value as a channel or a name, and as each of several if it has commas.
fn words(field: &Field) -> Vec<String> {
    let whole = field.to_text().map(|word| folded(&word)).unwrap_or_default();
    let parts = whole.split(',').map(str::trim).filter(|part| !part.is_empty() && *part != whole).map(String::from);
    [whole.clone()].into_iter().filter(|word| !word.is_empty()).chain(parts).collect()
}

/// The channels at the far ends of a mapping's wires.
fn channels(instance: &Instance<'_>, wires: &Value, end: &str) -> Vec<String> {
    let ends = each(wires).iter().flat_map(|wire| each(wire.get(end).unwrap_or(wire))).filter_map(Value::as_text);
    ends.flat_map(|text| instance.read(text)).flat_map(|(_, field)| words(&field)).collect()
}

impl<'a> Links<'a> {
    /// `is_port` says whether an instance's key holds wires.
    pub(super) fn new(scene: &'a Scene<'a>, is_port: impl Fn(&Instance<'_>, &str) -> bool) -> Self {
        let mut links = Self {
            scene,
            keys: Index::default(),
            names: Index::default(),
            senders: Index::default(),
            listeners: Index::default(),
            by_field_value: Index::default(),
            rules_with: BTreeMap::new(),
        };
        for (at, instance) in scene.instances.iter().enumerate() {
            links.keys.add(instance.entity.key.clone(), at);
            for name in NAMING.into_iter().flat_map(|name| instance.values(name)).filter_map(|(_, name)| name.to_text())
            {
                links.names.add(folded(&name), at);
            }
            let Some(rule) = instance.rule.filter(|_| instance.id.is_some()) else { continue };
            for (key, wires) in &rule.keys {
                if key == "inputs" {
                    for channel in channels(instance, wires, "from") {
                        links.listeners.add(channel, at);
                    }
                } else if is_port(instance, key) {
                    for channel in channels(instance, wires, "to") {
                        links.senders.add(channel, at);
                    }
                }
            }
            for (name, field) in &instance.entity.fields.0 {
                for word in field.values().into_iter().flat_map(words) {
                    links.by_field_value.add(format!("{}\n{word}", folded(name)), at);
                    links.rules_with.entry(folded(name)).or_default().insert(&rule.name);
                }
            }
        }
        links
    }

    /// The instances that a field of the instance `from` points at, whether they are props or not.
    pub(super) fn find(&self, from: usize, name: &str, field: &Field, end: End) -> Vec<usize> {
        match field {
            Field::Reference(key) => self.keys.get(key).first().copied().into_iter().collect(),
            Field::Cell(cell) => self.at_cell(from, cell),
            _ => {
                let mut each = words(field).into_iter().map(|word| self.resolve_word(from, name, &word, end));
                each.next().filter(|whole| !whole.is_empty()).unwrap_or_else(|| each.flatten().collect())
            }
        }
    }

    /// The members of a list with commas that point at nothing, where others of it do.
    pub(super) fn unresolved(&self, from: usize, name: &str, field: &Field, end: End) -> Vec<String> {
        let all = words(field);
        let is_unresolved = |word: &String| self.resolve_word(from, name, word, end).is_empty();
        match all.split_first() {
            Some((whole, parts)) if is_unresolved(whole) && !parts.iter().all(is_unresolved) => {
                parts.iter().filter(|part| is_unresolved(part)).cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    /// What covers a cell's middle, or else touches it. Props come before other entities, and the smallest wins.
    fn at_cell(&self, from: usize, cell: &Rect) -> Vec<usize> {
        let instances = &self.scene.instances;
        let near = self.scene.rooms[instances[from].room].instances.clone().filter(|&at| {
            let bounds = &instances[at].entity.bounds;
            at != from && (bounds.overlaps(cell) || cell.contains(bounds.centre()))
        });
        let rank = |&at: &usize| {
            let bounds = &instances[at].entity.bounds;
            let [width, height] = instances[at].entity.bounds.size();
            (
                instances[at].id.is_none(),
                !bounds.contains(cell.centre()) && !cell.contains(bounds.centre()),
                (width * height) as u64,
            )
        };
        near.min_by_key(rank).into_iter().collect()
    }

    fn resolve_word(&self, from: usize, field: &str, word: &str, end: End) -> Vec<usize> {
        let (far, near) =
            if end == End::Target { (&self.listeners, &self.senders) } else { (&self.senders, &self.listeners) };
        let room = &self.scene.rooms[self.scene.instances[from].room];
        // With nothing at the far end, the channel is shared with whatever has the same field and is not at this end.
        let alike = self.by_field_value.get(&format!("{}\n{word}", folded(field)));
        let is_passive = |at: &usize| near.get(word).binary_search(at).is_err();
        for range in [room.instances.clone(), 0..self.scene.instances.len()] {
            let within = |instances: &[usize]| {
                let [first, end] = [range.start, range.end].map(|bound| instances.partition_point(|&at| at < bound));
                instances[first..end].iter().copied().filter(|&at| at != from).collect::<Vec<_>>()
            };
            let mut found = [within(far.get(word)), within(self.names.get(word))].concat();
            if found.is_empty() {
                found.extend(within(alike).into_iter().filter(is_passive));
            }
            if !found.is_empty() {
                return found;
            }
        }
        // An id written out: an LDtk iid, or the number of a Tiled object. Where numbers are channels, one with
        // nobody at its far end must not be taken for that.
        let is_channel = !far.0.is_empty() || folded(field).contains("channel") || self.is_shared(from, field);
        let by_number = self.keys.get(&format!("{}#{word}", room.source.key)).iter().filter(|_| !is_channel);
        by_number.chain(self.keys.get(word)).copied().filter(|&at| at != from).take(1).collect()
    }

    /// Whether props under another rule have a plain value in a field of this name.
    fn is_shared(&self, from: usize, field: &str) -> bool {
        let own = self.scene.instances[from].rule.map(|rule| &*rule.name);
        self.rules_with.get(&folded(field)).is_some_and(|rules| rules.iter().any(|&rule| Some(rule) != own))
    }

    /// The room that some text names, by its name, its file or its id in the editor.
    pub(super) fn room(&self, text: &str) -> Option<usize> {
        let name = stem(text);
        self.scene
            .rooms
            .iter()
            .position(|room| is_same(&room.source.name, &name) || is_same(&room.id, text) || room.source.key == text)
    }
}
