//! Prefabs. Each `[[place]]` becomes ordinary props before the level is compiled, so nothing else knows of them.
//!
//! A placing's `set` is applied first, then ids that are local get the placing's id in front, and then all is turned and moved.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Id, Severity, Value, Vec3, limits};

use super::node::Node;
use super::parse::Location;
use super::schema::{LevelSchema, id_at, list_at};
use super::{Diagnostic, Source};

/// Prefabs inside each other.
const MOST_NESTED: usize = 16;
const PREFAB_KEYS: [&str; 3] = ["id", "prop", "place"];
const PLACE_KEYS: [&str; 6] = ["id", "prefab", "room", "at", "turn", "set"];
/// The keys that hold points or lists of them, and those that hold directions or offsets.
const POINTS: [&str; 4] = ["at", "path", "patrol", "to_point"];
const DIRECTIONS: [&str; 5] = ["direction", "entry", "exit", "one_way", "peek"];

struct Prefab {
    props: Vec<Node>,
    places: Vec<Node>,
    location: Location,
}

struct Placer<'a> {
    sources: &'a [Source],
    schema: &'a LevelSchema,
    problems: &'a mut Vec<Diagnostic>,
    /// The prefabs that are being placed, one inside the next.
    open: Vec<Id>,
    used: BTreeSet<Id>,
}

type Prefabs = BTreeMap<Id, Prefab>;

/// How many props and placings some placings come to, or more than a level can have.
fn size(prefabs: &Prefabs, places: &[Node], known: &mut BTreeMap<Id, usize>, depth: usize) -> usize {
    let sizes = places.iter().filter_map(|place| {
        let (id, prefab) = prefabs.get_key_value(&id_at(&place.value, "prefab")?).filter(|_| depth <= MOST_NESTED)?;
        if !known.contains_key(id) {
            // A prefab that holds itself is reported as it is placed.
            known.insert(id.clone(), 0);
            let size = size(prefabs, &prefab.places, known, depth + 1).saturating_add(prefab.props.len().max(1));
            known.insert(id.clone(), size);
        }
        known.get(id).copied()
    });
    sizes.fold(0, usize::saturating_add)
}

fn turned(point: Vec3, quarters: i32) -> Vec3 {
    (0..quarters).fold(point, |point, _| Vec3::new(-point.y, point.x, point.z))
}

/// Changes a point or each of a list of them. What is neither is left for the compiler to report.
fn move_points(value: &mut Value, change: &dyn Fn(Vec3) -> Vec3) {
    match (value.read::<Vec3>().map(change), value) {
        (Ok(Vec3 { x, y, z }), value) => *value = Value::List([x, y, z].map(Value::Number).into()),
        (_, Value::List(points)) => points.iter_mut().for_each(|point| move_points(point, change)),
        _ => {}
    }
}

fn transform(prop: &mut Value, quarters: i32, offset: Vec3) {
    let leaves_room = prop.get("to_room").is_some();
    let Value::Table(entries) = prop else { return };
    for (key, value) in entries {
        match (&*key.to_ascii_lowercase(), value) {
            ("to_point", _) if leaves_room => {}
            ("size", Value::List(sides)) if quarters % 2 == 1 && sides.len() > 1 => sides.swap(0, 1),
            (key, value) if POINTS.contains(&key) => move_points(value, &|point| turned(point, quarters) + offset),
            (key, value) if DIRECTIONS.contains(&key) => move_points(value, &|point| turned(point, quarters)),
            _ => {}
        }
    }
}

/// Puts a prefix on each text that is at one of some addresses.
fn prefix_at(value: &mut Value, addresses: &BTreeSet<*const Value>, prefix: &str) {
    let is_meant = addresses.contains(&std::ptr::from_ref(value));
    match value {
        Value::Text(text) if is_meant => *text = format!("{prefix}.{}", text.trim_ascii()),
        Value::List(items) => items.iter_mut().for_each(|item| prefix_at(item, addresses, prefix)),
        Value::Table(entries) => entries.iter_mut().for_each(|entry| prefix_at(&mut entry.1, addresses, prefix)),
        _ => {}
    }
}

impl Placer<'_> {
    fn report(&mut self, severity: Severity, location: &Location, message: impl Display) {
        self.problems.push(self.sources[location.file as usize].diagnostic(severity, location.span(), message));
    }

    fn error(&mut self, location: &Location, message: impl Display) {
        self.report(Severity::Error, location, message);
    }

    /// A table's values for some keys, of which the first so many are ids that it must have.
    fn keys<const N: usize>(&mut self, mut table: Node, keys: [&str; N], ids: usize) -> Option<[Option<Node>; N]> {
        let blame = table.location.alone();
        if table.value.as_text().is_some() {
            let first = std::mem::replace(&mut table, Node::made(Value::Table(Vec::new()), &blame));
            table.put(keys[0], first);
        }
        let values = keys.map(|key| table.take(key));
        for (key, node) in table.into_entries() {
            self.error(&node.location, format_args!("unknown key `{key}`{}", did_you_mean(&key, keys)));
        }
        match keys.iter().zip(&values).take(ids).find(|(_, node)| node.as_ref().and_then(Node::id).is_none()) {
            Some((key, None)) => self.error(&blame, format_args!("the key `{key}` is missing")),
            Some((_, Some(node))) => self.error(&node.location, "expected an id in quotes"),
            None => return Some(values),
        }
        None
    }

    fn prefabs(&mut self, written: Vec<Node>) -> Prefabs {
        let mut prefabs = Prefabs::new();
        for prefab in written {
            let Some([Some(id), props, places]) = self.keys(prefab, PREFAB_KEYS, 1) else { continue };
            let [props, places] = [props, places].map(|list| list.map(Node::into_items).unwrap_or_default());
            let (name, location) = (id.id().unwrap_or_default(), id.location.clone());
            if prefabs.insert(name.clone(), Prefab { props, places, location }).is_some() {
                self.error(&id.location, format_args!("two prefabs have the id `{name}`"));
            }
        }
        prefabs
    }

    /// TOML reads `set.inner.plate.size` as tables inside each other, so an id with a dot may be spread over several.
    fn set(&mut self, props: &mut [Node], outer: &str, overrides: Node) {
        if !matches!(overrides.value, Value::Table(_)) {
            return self.error(&overrides.location, "expected a table, as in `set = { plate = { weight = 50 } }`");
        }
        for (key, keys) in overrides.into_entries() {
            let id = format!("{outer}{}", Id::from(key));
            let ids: Vec<Id> = props.iter().map(|prop| id_at(&prop.value, "id").unwrap_or_default()).collect();
            match ids.iter().position(|own| **own == *id).filter(|_| matches!(keys.value, Value::Table(_))) {
                Some(at) => keys.into_entries().into_iter().for_each(|(key, node)| props[at].put(&key, node)),
                None if ids.iter().any(|own| **own == *id || own.starts_with(&format!("{id}."))) => {
                    self.set(props, &format!("{id}."), keys);
                }
                None => {
                    let hint = did_you_mean(&id, ids.iter().map(|id| &**id));
                    self.error(&keys.location, format_args!("the prefab has no prop `{id}`{hint}"));
                }
            }
        }
    }

    fn qualify(&self, props: &mut [Node], place: &Id) {
        let local: BTreeSet<Id> = props.iter().filter_map(|prop| id_at(&prop.value, "id")).collect();
        for prop in props {
            let references = self.schema.references_in_prop(&prop.value);
            let meant = references.iter().filter(|it| it.noun == "prop" && local.contains(&it.id)).map(|it| it.at);
            let addresses = meant.chain(prop.value.get("id")).map(std::ptr::from_ref).collect();
            prefix_at(&mut prop.value, &addresses, place);
        }
    }

    fn pose(&mut self, at: Option<Node>, turn: Option<Node>) -> Option<(i32, Vec3)> {
        let offset = at.as_ref().map_or(Ok(Vec3::ZERO), |at| at.value.read());
        let degrees = turn.as_ref().map_or(Some(0), |turn| turn.value.read::<i32>().ok().filter(|it| it % 90 == 0));
        if let Some((at, cause)) = at.zip(offset.as_ref().err()) {
            self.error(&at.location, cause);
        }
        if let Some(turn) = turn.filter(|_| degrees.is_none()) {
            self.error(&turn.location, "a turn is in degrees anticlockwise, and must be a multiple of 90");
        }
        Some(((degrees? / 90).rem_euclid(4), offset.ok()?))
    }

    /// Its props, as whatever has the placing knows them.
    fn place(&mut self, prefabs: &Prefabs, place: Node) -> Option<Vec<Node>> {
        let [id, prefab, room, at, turn, set] = self.keys(place, PLACE_KEYS, 2)?;
        let (id, named, pose) = (id?, prefab?, self.pose(at, turn));
        let name = named.id()?;
        let Some(prefab) = prefabs.get(&name) else {
            let hint = did_you_mean(&name, prefabs.keys().map(|id| &**id));
            self.error(&named.location, format_args!("there is no prefab `{name}`{hint}"));
            return None;
        };
        self.used.insert(name.clone());
        if self.open.contains(&name) || self.open.len() == MOST_NESTED {
            self.error(
                &named.location,
                format_args!("`{name}` is inside itself here, or more than {MOST_NESTED} deep"),
            );
            return None;
        }
        self.open.push(name);
        let inner = prefab.places.iter().map(|inner| self.place(prefabs, inner.clone())).collect::<Option<Vec<_>>>();
        self.open.pop();
        let mut props = [prefab.props.clone(), inner?.concat()].concat();
        if let Some(set) = set {
            self.set(&mut props, "", set);
        }
        self.qualify(&mut props, &id.id()?);
        let (quarters, offset) = pose?;
        for prop in &mut props {
            if let Some(own) = prop.take("room") {
                self.error(&own.location, "what is in a prefab goes in the room that it is placed in; remove this");
            }
            // Two placings of one id are then blamed, and not the prefab.
            if let Some(own) = prop.take("id") {
                prop.put("id", Node::made(own.value, &id.location));
            }
            transform(&mut prop.value, quarters, offset);
            if let Some(room) = room.as_ref().filter(|_| prop.value.get("at").is_some()) {
                prop.put("room", room.clone());
            }
        }
        Some(props)
    }
}

/// Replaces a level's `prefab` and `place` keys with props.
pub(super) fn place_all(level: &mut Node, schema: &LevelSchema, sources: &[Source], problems: &mut Vec<Diagnostic>) {
    let mut take = |key: &str| schema.is_loaders(key).then(|| level.take(key)).flatten().map(Node::into_items);
    let (prefabs, places) = (take("prefab").unwrap_or_default(), take("place").unwrap_or_default());
    let mut placer = Placer { sources, schema, problems, open: Vec::new(), used: BTreeSet::new() };
    let prefabs = placer.prefabs(prefabs);
    let room = limits::PROPS.saturating_sub(list_at(&level.value, "prop").len());
    if let Some(last) = places.last().filter(|_| size(&prefabs, &places, &mut BTreeMap::new(), 0) > room) {
        return placer
            .error(&last.location, format_args!("with its prefabs the level has more than {} props", limits::PROPS));
    }
    let placed: Vec<Node> = places.into_iter().filter_map(|place| placer.place(&prefabs, place)).flatten().collect();
    for (id, prefab) in prefabs.iter().filter(|(id, _)| !placer.used.contains(id)).collect::<Vec<_>>() {
        placer.report(
            Severity::Warning,
            &prefab.location,
            format_args!("nothing places `{id}`, so it has not been checked"),
        );
    }
    if !placed.is_empty() && level.value.get("prop").is_none_or(|props| matches!(props, Value::List(_))) {
        let mut props = level.take("prop").map(Node::into_items).unwrap_or_default();
        props.extend(placed);
        level.put("prop", Node::list(props, &level.location));
    }
}
