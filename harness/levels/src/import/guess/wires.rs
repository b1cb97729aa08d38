//! Guesses which fields hold wires: from what they point at, and from the values that a switch shares with another class.
//!
//! A class whose name says nothing becomes a switch if it points at doors, and a lamp if a switch points at it.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::{Class, word};
use super::words::{NOT_WIRES, WIRES, has_any_word};
use crate::collect::CollectOrdered;
use crate::import::convert::NAMING;
use crate::import::model::{Entity, Field};

const SOURCES: [&str; 6] = ["switch", "dial", "plate", "relay", "timer", "counter"];
/// Kinds that are commonly at the far end of a wire.
const TARGETS: [&str; 7] = ["door", "spawner", "relay", "timer", "counter", "display", "plain"];

/// A field, with the class of each entity that it points at.
struct Pointer {
    class: usize,
    field: String,
    targets: Vec<usize>,
    is_by_name: bool,
}

pub(super) fn guess(classes: &mut [Class<'_>]) {
    let pointers = pointers(classes);
    // What one round makes a switch or a relay has wires in the next.
    for _ in 0..3 {
        for pointer in &pointers {
            follow(classes, pointer);
        }
    }
    share_channels(classes);
    for class in classes.iter_mut().filter(|class| class.is(&SOURCES)) {
        let is_cell = |(name, values): &(&String, &Vec<Field>)| {
            has_any_word(name, WIRES) && values.iter().any(|value| matches!(value, Field::Cell(_)))
        };
        class.outputs.extend(class.columns.iter().filter(is_cell).map(|column| column.0.clone()));
    }
}

fn can_hold_wires(class: &Class<'_>, field: &str) -> bool {
    let is_key = class.key.as_ref().is_some_and(|key| key.0 == field) || has_any_word(field, "key");
    !is_key && !has_any_word(field, NOT_WIRES)
}

/// Whether all of a class are upright boxes, and not points or paths.
fn is_tangible(class: &Class<'_>) -> bool {
    let is_box = |entity: &Entity| entity.bounds.has_area() && entity.outline.is_none();
    class.members.iter().any(|member| member.entity.is_none_or(is_box)) && !has_any_word(class.name, NOT_WIRES)
}

fn pointers(classes: &[Class<'_>]) -> Vec<Pointer> {
    let mut by_key = BTreeMap::new();
    let mut by_name = BTreeMap::new();
    for (at, class) in classes.iter().enumerate() {
        by_key.extend(class.members.iter().filter_map(|member| Some((&member.entity?.key, at))));
        let names = class.columns.keys().filter(|field| NAMING.iter().any(|name| name.eq_ignore_ascii_case(field)));
        by_name.extend(names.flat_map(|field| class.words(field)).map(|name| (name, at)));
    }
    let mut found = Vec::new();
    for (at, class) in classes.iter().enumerate() {
        for (field, values) in class.columns.iter().filter(|(field, _)| can_hold_wires(class, field)) {
            let referred = values.iter().filter_map(|value| match value {
                Field::Reference(key) => by_key.get(key).copied(),
                Field::Untyped { key, .. } => by_key.get(key).copied().filter(|_| has_any_word(field, WIRES)),
                _ => None,
            });
            let mut targets: Vec<usize> = referred.collect();
            let is_by_name = targets.is_empty();
            if is_by_name && !NAMING.iter().any(|name| name.eq_ignore_ascii_case(field)) {
                let words = class.words(field);
                let texts = words.iter().filter(|word| word.parse::<f64>().is_err());
                targets.extend(texts.filter_map(|word| by_name.get(word)));
                targets.retain(|&target| target != at || has_any_word(field, WIRES));
                if 2 * targets.len() <= words.len() && !has_any_word(field, WIRES) {
                    continue;
                }
            }
            if !targets.is_empty() {
                found.push(Pointer { class: at, field: field.clone(), targets, is_by_name });
            }
        }
    }
    found
}

fn follow(classes: &mut [Class<'_>], Pointer { class: at, field, targets, is_by_name }: &Pointer) {
    let class = &classes[*at];
    let others = || targets.iter().filter(|&target| target != at).map(|&target| &classes[target]);
    let mostly = |fits: &dyn Fn(&Class<'_>) -> bool| 2 * others().filter(|other| fits(other)).count() > targets.len();
    let is_unknown = class.kind.is_none() && is_tangible(class);
    let is_wire = has_any_word(field, WIRES);
    let points_back = !has_any_word(field, "target output open activate control toggle affect")
        && mostly(&|other| other.is(&["switch", "plate"]) && !other.is_lamp && !other.is_assumed_switch);
    let reacts = |other: &Class<'_>| other.is(&TARGETS) || other.is_lamp || other.is_assumed_switch;
    let may_react = |other: &Class<'_>| reacts(other) || other.kind.is_none() && is_tangible(other);
    let kind = if class.is(&SOURCES) && !class.is_lamp {
        // A name can as well be that of a place to arrive at.
        if *is_by_name && !is_wire && !mostly(&may_react) {
            return;
        }
        class.kind
    } else if points_back && (is_unknown || class.is_lamp || class.is(&TARGETS)) {
        make_prop(&mut classes[*at]);
        classes[*at].inputs.insert(field.clone());
        return;
    } else if class.is_lamp && mostly(&may_react) {
        Some("relay")
    } else if (is_unknown || class.is(&["plain"])) && (mostly(&reacts) || is_wire && mostly(&may_react)) {
        Some("switch")
    } else {
        return;
    };
    let class = &mut classes[*at];
    class.is_assumed_switch |= class.kind != kind;
    class.kind = kind;
    class.is_lamp = false;
    class.outputs.insert(field.clone());
    for &target in targets {
        classes[target].is_target = true;
        if classes[target].kind.is_none() && is_tangible(&classes[target]) {
            make_prop(&mut classes[target]);
        } else if classes[target].is_assumed_switch && target != *at {
            classes[target].kind = Some("relay");
        }
    }
}

/// A class of no known kind is a door if it can be open or locked, and otherwise something that is on or off.
fn make_prop(class: &mut Class<'_>) {
    if class.kind.is_none() {
        class.is_lamp = class.field("open opened closed locked", |field| matches!(field, Field::Bool(_))).is_none();
        class.kind = Some(if class.is_lamp { "switch" } else { "door" });
    }
}

/// A field, with its values as channels.
struct Column {
    class: usize,
    field: String,
    channels: BTreeSet<String>,
}

fn share_channels(classes: &mut [Class<'_>]) {
    let columns = |fits: &dyn Fn(&Class<'_>) -> bool| {
        let mut all = Vec::new();
        for (at, class) in classes.iter().enumerate().filter(|(_, class)| fits(class)) {
            for (field, values) in class.columns.iter().filter(|(field, _)| can_hold_wires(class, field)) {
                if values.iter().all(|value| word(value).is_some()) {
                    all.push(Column { class: at, field: field.clone(), channels: class.words(field) });
                }
            }
        }
        all
    };
    // A class that has references is wired by them.
    let senders = columns(&|class| class.is(&SOURCES) && !class.is_lamp && class.outputs.is_empty());
    let listeners = columns(&|class| class.is(&TARGETS) || class.is_lamp || class.kind.is_none() && is_tangible(class));
    let mut best = BTreeMap::new();
    for (sender, listener) in senders.iter().flat_map(|sender| listeners.iter().map(move |other| (sender, other))) {
        let shared = sender.channels.intersection(&listener.channels).count();
        let is_named = [sender, listener].map(|column| has_any_word(&column.field, WIRES));
        let is_likely = is_named.contains(&true) || classes[listener.class].is(&["door"]);
        let is_most = 2 * shared > listener.channels.len().min(sender.channels.len());
        let is_close = 2 * shared >= listener.channels.len().max(sender.channels.len());
        // One value in common, or a few small numbers among many, can be chance.
        let is_found = is_named == [true; 2] && shared > 0 || is_most && (is_likely || shared > 1 && is_close);
        if is_found && sender.class != listener.class {
            let score = (is_named.iter().filter(|&&it| it).count(), shared, sender.field == listener.field);
            let entry = best.entry((sender.class, listener.class)).or_insert((score, sender, listener));
            if score > entry.0 {
                *entry = (score, sender, listener);
            }
        }
    }
    // Names that say so on both sides set the standard, and a pair with none is then taken for chance.
    let named = best.values().filter(|(score, ..)| score.0 == 2).map(|(_, sender, _)| sender.class).collect_set();
    for (score, sender, listener) in best.into_values() {
        let is_alike = score.2 || classes[listener.class].is(&["door"]) || has_any_word(&listener.field, WIRES);
        if is_alike || !named.contains(&sender.class) {
            classes[sender.class].outputs.insert(sender.field.clone());
            make_prop(&mut classes[listener.class]);
            classes[listener.class].inputs.insert(listener.field.clone());
        }
    }
}
