//! Finds the entities that a field's value points at: by reference, grid point, or a word in some namespace.
//!
//! Channels, names, the numbers of pads and the ids of objects all look alike. So each field of a class is read in one
//! namespace, the one in which most of its values mean something. A word is looked for in the entity's own room first.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tickwire_sim::Value;

use super::rooms::Rooms;
use super::scene::{Instance, Scene};
use crate::collect::CollectOrdered;
use crate::import::geometry::Rect;
use crate::import::model::{Field, folded};
use crate::import::template::each;

/// Fields that name the entity that has them.
pub(in crate::import) const NAMING: [&str; 5] = ["id", "identifier", "name", "tag", "targetname"];

/// What a field is to point at.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wanted {
    /// The ends of a wire.
    Target,
    Source,
    /// Somewhere to arrive, in a room if that is given.
    Place(Option<usize>),
}

#[derive(Clone, PartialEq)]
enum Namespace {
    /// What the far ends of wires listen to or send on.
    Channels,
    Names,
    /// The values of the field of this name.
    Field(String),
    /// Tiled's ids.
    Objects,
}

/// Instances or rooms by a word, in order.
#[derive(Default)]
pub(super) struct Index(BTreeMap<String, Vec<usize>>);

impl Index {
    pub(super) fn add(&mut self, word: String, instance: usize) {
        let instances = self.0.entry(word).or_default();
        if instances.last() != Some(&instance) {
            instances.push(instance);
        }
    }

    pub(super) fn get(&self, word: &str) -> &[usize] {
        self.0.get(word).map_or(&[], Vec::as_slice)
    }
}

pub(super) struct Links<'a> {
    scene: &'a Scene<'a>,
    keys: Index,
    names: Index,
    pub(super) rooms: Rooms<'a>,
    /// Props by the channels that their wires go out on, and that their `inputs` listen to.
    senders: Index,
    listeners: Index,
    /// Instances by each plain field's name and value.
    by_field_value: Index,
    /// Props by their rule's name, and the names of the rules whose props have each plain field.
    by_rule: Index,
    rules_with: BTreeMap<String, BTreeSet<&'a str>>,
    /// By the rule's name and the field's.
    namespaces: RefCell<BTreeMap<(&'a str, String, Wanted), Namespace>>,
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
            rooms: Rooms::new(scene),
            senders: Index::default(),
            listeners: Index::default(),
            by_field_value: Index::default(),
            by_rule: Index::default(),
            rules_with: BTreeMap::new(),
            namespaces: RefCell::default(),
        };
        for (at, instance) in scene.instances.iter().enumerate().filter(|(_, instance)| !instance.is_gate) {
            links.keys.add(instance.entity.key.clone(), at);
            for name in NAMING.into_iter().flat_map(|name| instance.values(name)).filter_map(|(_, name)| name.to_text())
            {
                links.names.add(folded(&name), at);
            }
            let rule = instance.rule.filter(|_| instance.id.is_some());
            for (name, field) in &instance.entity.fields.0 {
                for word in field.values().into_iter().flat_map(words) {
                    links.by_field_value.add(format!("{}\n{word}", folded(name)), at);
                    links.rules_with.entry(folded(name)).or_default().extend(rule.map(|rule| &*rule.name));
                }
            }
            let Some(rule) = rule else { continue };
            links.by_rule.add(rule.name.clone(), at);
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
        }
        links
    }

    /// The instances that a field of the instance `from` points at, whether they are props or not.
    pub(super) fn find(&self, from: usize, name: &str, field: &Field, wanted: Wanted) -> Vec<usize> {
        let by_key = |key: &str| self.keys.get(key).first().copied();
        match field {
            Field::Reference(key) => by_key(key).into_iter().collect(),
            Field::Untyped { key, .. }
                if by_key(key).is_some()
                    && matches!(self.namespace(from, name, wanted), Namespace::Names | Namespace::Objects) =>
            {
                by_key(key).into_iter().collect()
            }
            Field::Cell(cell) => self.at_cell(from, cell),
            _ => {
                let mut each = words(field).into_iter().map(|word| self.resolve_word(from, name, &word, wanted));
                each.next().filter(|whole| !whole.is_empty()).unwrap_or_else(|| each.flatten().collect())
            }
        }
    }

    /// The members of a list with commas that point at nothing, where others of it do.
    pub(super) fn unresolved(&self, from: usize, name: &str, field: &Field, wanted: Wanted) -> Vec<String> {
        let all = words(field);
        let is_unresolved = |word: &String| self.resolve_word(from, name, word, wanted).is_empty();
        match all.split_first() {
            Some((whole, parts)) if is_unresolved(whole) && !parts.iter().all(is_unresolved) => {
                parts.iter().filter(|part| is_unresolved(part)).cloned().collect()
            }
            _ => Vec::new(),
        }
    }

    /// Whether a value is the name of things in several rooms.
    pub(super) fn is_in_several_rooms(&self, field: &Field) -> bool {
        let named = words(field).first().map_or(&[][..], |word| self.names.get(word));
        named.iter().any(|&at| self.scene.instances[at].room != self.scene.instances[named[0]].room)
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

    fn resolve_word(&self, from: usize, field: &str, word: &str, wanted: Wanted) -> Vec<usize> {
        let mut spaces = vec![self.namespace(from, field, wanted)];
        // Text is seldom in two namespaces by chance, as a number is.
        if word.parse::<f64>().is_err() {
            spaces.extend([Namespace::Channels, Namespace::Names]);
            // Two exits that lead to one name do not lead to each other.
            spaces.extend((!matches!(wanted, Wanted::Place(_))).then(|| Namespace::Field(folded(field))));
        }
        let found = spaces.iter().map(|space| self.look_up(from, space, word, wanted, None)).find(|it| !it.is_empty());
        let in_named_room = || {
            let (room, name) = word.rsplit_once(['/', '#', ':'])?;
            let is_given = |room: &usize| !matches!(wanted, Wanted::Place(Some(given)) if given != *room);
            let room = Some(self.rooms.named(from, room).filter(is_given)?);
            let spaces = [Namespace::Names, Namespace::Objects];
            spaces.iter().map(|space| self.look_up(from, space, name.trim(), wanted, room)).find(|it| !it.is_empty())
        };
        // An LDtk iid, written out.
        found.or_else(in_named_room).unwrap_or_else(|| self.keys.get(word).iter().copied().take(1).collect())
    }

    fn look_up(&self, from: usize, space: &Namespace, word: &str, wanted: Wanted, room: Option<usize>) -> Vec<usize> {
        let Scene { instances, rooms, .. } = self.scene;
        let room = room.or(if let Wanted::Place(room) = wanted { room } else { None });
        let first = &rooms[room.unwrap_or(instances[from].room)];
        let (far, near) =
            if wanted == Wanted::Source { (&self.senders, &self.listeners) } else { (&self.listeners, &self.senders) };
        let is_place = matches!(wanted, Wanted::Place(_));
        let all = match space {
            Namespace::Channels if is_place => &[],
            Namespace::Channels => far.get(word),
            Namespace::Names => self.names.get(word),
            Namespace::Field(name) => self.by_field_value.get(&format!("{name}\n{word}")),
            Namespace::Objects => self.keys.get(&format!("{}#{word}", first.source.key)),
        };
        let is_way_in = |at: usize| instances[at].id.is_none() || instances[at].is_passage();
        let fits = |at: usize| match space {
            Namespace::Field(_) | Namespace::Objects if is_place => is_way_in(at),
            // The channel is shared with whatever has the same field and is not at this end.
            Namespace::Field(_) => instances[at].id.is_some() && near.get(word).binary_search(&at).is_err(),
            _ => true,
        };
        let within = |range: Range<usize>| {
            let [start, end] = [range.start, range.end].map(|bound| all.partition_point(|&at| at < bound));
            all[start..end].iter().copied().filter(|&at| at != from && fits(at)).collect::<Vec<_>>()
        };
        let mut found = within(first.instances.clone());
        if found.is_empty() && room.is_none() {
            found = within(0..instances.len());
        }
        if is_place && found.iter().any(|&at| is_way_in(at)) {
            found.retain(|&at| is_way_in(at));
        }
        found
    }

    fn namespace(&self, from: usize, field: &str, wanted: Wanted) -> Namespace {
        let rule = self.scene.instances[from].rule.map_or("", |rule| &*rule.name);
        let wanted = if let Wanted::Place(_) = wanted { Wanted::Place(None) } else { wanted };
        let mut chosen = self.namespaces.borrow_mut();
        chosen.entry((rule, folded(field), wanted)).or_insert_with(|| self.choose(rule, field, wanted)).clone()
    }

    /// Of namespaces that do as well, the first is taken.
    fn choose(&self, rule: &str, field: &str, wanted: Wanted) -> Namespace {
        let members = self.by_rule.get(rule);
        let own = folded(field);
        let values =
            |at: usize| self.scene.instances[at].values(field).into_iter().flat_map(|(_, field)| words(&field));
        let uses: Vec<_> = members.iter().flat_map(|&at| values(at).map(move |word| (at, word))).take(256).collect();
        let mut spaces = Vec::new();
        if let Wanted::Place(_) = wanted {
            let fields = members.iter().flat_map(|&at| self.scene.instances[at].entity.fields.0.keys());
            let others = fields.map(|name| folded(name)).filter(|name| *name != own && !NAMING.contains(&&**name));
            spaces.push(Namespace::Names);
            spaces.extend(others.collect_set().into_iter().map(Namespace::Field));
            let is_name =
                |(_, word): &(usize, String)| word.parse::<f64>().is_err() && !self.names.get(word).is_empty();
            spaces.extend((!uses.iter().any(is_name)).then_some(Namespace::Field(own)));
            spaces.push(Namespace::Objects);
        } else {
            // Where numbers are channels, one with nobody at its far end must not be taken for an object's id.
            let far = if wanted == Wanted::Source { &self.senders } else { &self.listeners };
            let is_shared = self.rules_with.get(&own).is_some_and(|rules| rules.iter().any(|&other| other != rule));
            let has_channels = !far.0.is_empty() || own.contains("channel") || is_shared;
            spaces.extend([Namespace::Channels, Namespace::Names, Namespace::Field(own)]);
            spaces.extend((!has_channels).then_some(Namespace::Objects));
        }
        let score = |space: &Namespace| {
            let found: Vec<_> =
                uses.iter().flat_map(|(at, word)| self.look_up(*at, space, word, wanted, None).pop()).collect();
            let is_own_kind = |at: &usize| members.binary_search(at).is_ok() && matches!(wanted, Wanted::Place(_));
            (found.len(), found.into_iter().filter(is_own_kind).count())
        };
        let best = spaces.into_iter().rev().map(|space| (score(&space), space)).max_by_key(|(score, _)| *score);
        best.filter(|(score, _)| score.0 > 0).map_or(Namespace::Names, |(_, space)| space)
    }
}
