//! Each mapped entity as a `[[prop]]` table. A wire that both of its ends mention is made once.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{Activation, Shape, ShapeKey, Value};

use super::expand::Expander;
use super::links::{Links, Wanted};
use super::passages::destination;
use super::scene::{Instance, Scene};
use super::walls::Walls;
use crate::collect::CollectOrdered;
use crate::files::schema::{Kind, LevelSchema, key_named};
use crate::import::MAX_PARTS;
use crate::import::mapping::Role;
use crate::import::model::SkipLog;
use crate::import::template::{each, field_references};
use crate::import::write::text;

type Entries = Vec<(String, Value)>;

pub(super) struct Draft {
    /// Each prop with its instance, by room and then by id.
    pub(super) props: Vec<(usize, Value)>,
    pub(super) skip_log: SkipLog,
}

/// A prop's keys, with its wires apart, by port and target.
#[derive(Default)]
struct Prop {
    entries: Entries,
    wires: Vec<(String, Entries)>,
    targets: BTreeMap<String, Vec<usize>>,
}

fn kind_of<'v>(schema: &'v LevelSchema, instance: &Instance<'_>) -> Option<(&'static str, &'v Kind)> {
    let name = instance.kind().filter(|_| instance.id.is_some())?;
    Some((name, &schema.kinds[name]))
}

/// The shape of one wire, if a key holds wires.
fn port<'k>(keys: &'k [ShapeKey], name: &str) -> Option<&'k Shape> {
    match &key_named(keys, name)?.shape {
        Shape::List(wire) if matches!(**wire, Shape::Table("Wire", _)) => Some(wire),
        _ => None,
    }
}

pub(super) fn draft(scene: &Scene<'_>, walls: &[Walls], schema: &LevelSchema) -> Result<Draft, String> {
    let keys_of = |instance: &Instance<'_>| kind_of(schema, instance).map_or(&[][..], |(_, kind)| &kind.keys);
    let links = Links::new(scene, |instance, key| port(keys_of(instance), key).is_some());
    let mut skip_log = SkipLog::default();
    let mut order: Vec<usize> = (0..scene.instances.len()).filter(|&at| scene.instances[at].id.is_some()).collect();
    order.sort_by_key(|&at| (scene.instances[at].room, &scene.instances[at].id));
    let by_id = order
        .iter()
        .zip(0..)
        .filter_map(|(&at, place)| Some((scene.instances[at].id.as_deref()?, place)))
        .collect_map();
    let mut props = Vec::new();
    let mut wires = 0;
    let mut count = |more: usize| {
        wires += more;
        if wires > MAX_PARTS { Err(format!("it has more than {MAX_PARTS} wires")) } else { Ok(()) }
    };

    let mut expander = Expander { scene, links: &links, skip_log: &mut skip_log, instance: 0, end: Wanted::Target };
    for (&at, kind) in order.iter().filter_map(|at| Some((at, kind_of(schema, &scene.instances[*at])?))) {
        expander.instance = at;
        let prop = own_keys(&mut expander, kind, walls);
        count(prop.wires.len())?;
        props.push(prop);
    }
    expander.end = Wanted::Source;
    for &at in &order {
        expander.instance = at;
        for (named, mut wire) in inputs(&mut expander, keys_of(&scene.instances[at])) {
            count(1)?;
            let source = std::mem::replace(&mut wire[0].1, text(scene.instances[at].id.clone().unwrap_or_default()));
            let found = source.as_text().and_then(|id| by_id.get(&*id.to_ascii_lowercase()));
            match found.filter(|&&from| {
                port(keys_of(&scene.instances[order[from]]), named.as_deref().unwrap_or("outputs")).is_some()
            }) {
                Some(&from) => props[from].connect(named.as_deref(), wire),
                None => expander.skip_log.add(format_args!(
                    "input of `{}`: {source} is not an imported prop with that port",
                    scene.name(at)
                )),
            }
        }
    }
    let props = order.iter().zip(props).map(|(&at, prop)| (at, prop.finish(&scene.instances[at].dropped))).collect();
    Ok(Draft { props, skip_log })
}

fn own_keys(expander: &mut Expander<'_>, (name, kind): (&str, &Kind), walls: &[Walls]) -> Prop {
    let instance = &expander.scene.instances[expander.instance];
    let mut prop = Prop::default();
    let room = &expander.scene.rooms[instance.room];
    let bounds = instance.entity.bounds;
    prop.set("id", text(instance.id.clone().unwrap_or_default()));
    prop.set("kind", text(name));
    if expander.scene.rooms.len() > 1 {
        prop.set("room", text(&room.id));
    }
    prop.set("at", room.scale.place(&bounds));
    if bounds.has_area() && (kind.activation != Activation::Indirect || name == "breakable") {
        prop.set("size", room.scale.size(bounds.size()));
    }
    // A passage lies within the door that locks it, since touching it would be enough to go through.
    if expander.scene.instances.get(expander.instance + 1).is_some_and(|next| next.is_gate) {
        let size = if bounds.has_area() { bounds.size() } else { [room.scale.pixels_per_metre; 2] };
        prop.set("size", room.scale.size(size.map(|side| side / 2.0)));
    }
    let is_passage = instance.is_passage();
    let mut leads_to = None;
    for (key, template) in instance.rule.iter().flat_map(|rule| &rule.keys).filter(|key| key.0 != "id") {
        if let Some(wire) = port(&kind.keys, key) {
            let all = each(template).iter().flat_map(|each| expander.all(each, wire)).collect::<Vec<_>>();
            for wire in all {
                prop.add(key, wire_entries(wire));
            }
        } else if let Some(written) =
            template.as_text().filter(|_| is_passage && key == "to" && !field_references(template).is_empty())
        {
            leads_to = instance.read(written).into_iter().next();
        } else if let Some(value) = key_named(&kind.keys, key).and_then(|known| expander.one(template, &known.shape)) {
            prop.set(key, value);
        }
    }
    let room = prop.get("to_room").and_then(Value::as_text).and_then(|id| expander.links.rooms.with_id(id));
    // If the room that it names is not here, a namesake in another will not do.
    let written_room = instance.rule.and_then(|rule| rule.key("to_room")?.as_text());
    let lacks_room = room.is_none() && written_room.is_some_and(|written| !instance.read(written).is_empty());
    if let Some((name, field)) = leads_to.filter(|_| !lacks_room) {
        let keys = destination(expander, (&name, &field), room);
        prop.entries.retain(|entry| keys.is_empty() || entry.0 != "to_room");
        for (key, value) in keys {
            prop.set(key, value);
        }
    }
    // A room with no spawn point would take arrivals at its corner.
    let leads_to =
        prop.get("to_room").filter(|_| is_passage && prop.get("to_point").is_none()).and_then(Value::as_text);
    if let Some(room) = leads_to.and_then(|id| expander.links.rooms.with_id(id)) {
        let scene = expander.scene;
        if !scene.instances[scene.rooms[room].instances.clone()]
            .iter()
            .any(|instance| instance.role() == Some(Role::Spawn))
        {
            prop.set("to_point", scene.rooms[room].scale.point(walls[room].free_point(scene, room)));
        }
    }
    prop
}

/// An instance's inputs, as wires whose `to` is the source, each with the port that it names.
fn inputs(expander: &mut Expander<'_>, keys: &[ShapeKey]) -> Vec<(Option<String>, Entries)> {
    let written = expander.scene.instances[expander.instance].rule.and_then(|rule| rule.key("inputs"));
    let Some((written, shape)) = written.zip(port(keys, "outputs")) else { return Vec::new() };
    let mut found = Vec::new();
    for input in each(written) {
        let port = input.get("port").and_then(Value::as_text).map(|port| port.trim().to_ascii_lowercase());
        let renamed = |(key, value): &(String, Value)| {
            (if key.eq_ignore_ascii_case("from") { "to".into() } else { key.clone() }, value.clone())
        };
        let wire = if input.entries().is_empty() {
            input.clone()
        } else {
            Value::Table(input.entries().iter().map(renamed).collect())
        };
        found.extend(expander.all(&wire, shape).into_iter().map(|wire| (port.clone(), wire_entries(wire))));
    }
    found
}

/// A wire as a table that begins with `to`.
fn wire_entries(wire: Value) -> Entries {
    match wire {
        Value::Table(entries) if entries.first().is_some_and(|entry| entry.0 == "to") => entries,
        other => vec![("to".into(), other)],
    }
}

impl Prop {
    fn get(&self, key: &str) -> Option<&Value> {
        self.entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
    }

    fn set(&mut self, key: &str, value: Value) {
        match self.entries.iter_mut().find(|entry| entry.0 == key) {
            Some(entry) => entry.1 = value,
            None => self.entries.push((key.into(), value)),
        }
    }

    /// The same wire twice would flip its target and flip it back.
    fn add(&mut self, port: &str, wire: Entries) {
        let alike = self.targets.entry(wire[0].1.to_string()).or_default();
        if !alike.iter().any(|&at| self.wires[at].0 == port && self.wires[at].1 == wire) {
            alike.push(self.wires.len());
            self.wires.push((port.into(), wire));
        }
    }

    /// Adds a wire that its target asked for. If this end has it already, that one gains the keys that it lacks.
    fn connect(&mut self, port: Option<&str>, wire: Entries) {
        let agrees = |own: &Entries| {
            own.iter().all(|(key, value)| wire.iter().all(|other| other.0 != *key || other.1 == *value))
        };
        let alike = self.targets.get(&wire[0].1.to_string()).into_iter().flatten().copied();
        let alike: Vec<usize> =
            alike.filter(|&at| port.is_none_or(|port| self.wires[at].0 == port) && agrees(&self.wires[at].1)).collect();
        for &at in &alike {
            let own = &mut self.wires[at].1;
            own.extend(wire.iter().filter(|entry| !own.contains(entry)).cloned().collect::<Vec<_>>());
        }
        if alike.is_empty() {
            self.add(port.unwrap_or("outputs"), wire);
        }
    }

    fn finish(mut self, dropped: &BTreeSet<String>) -> Value {
        for (port, mut wire) in std::mem::take(&mut self.wires) {
            let wire = if wire.len() == 1 { wire.remove(0).1 } else { Value::Table(wire) };
            match self.entries.iter_mut().find(|entry| entry.0 == port) {
                Some((_, Value::List(wires))) => wires.push(wire),
                _ => self.entries.push((port, Value::List(vec![wire]))),
            }
        }
        self.entries.retain(|entry| !dropped.contains(&entry.0));
        Value::Table(self.entries)
    }
}
