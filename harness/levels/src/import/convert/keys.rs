//! Keys that saved games hold under another name. A key is only `key` until a map has a lock that names it, and by then its
//! pickup may have been taken.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{Id, Value};

use super::append;
use crate::collect::CollectOrdered;
use crate::files::schema::{id_at, list_at};
use crate::import::write::{table, text};

/// What the id of a script that hands a key over begins with.
const SCRIPT: &str = "rekey.";

/// Each pickup's item.
fn pickups(level: &Value) -> BTreeMap<Id, Id> {
    let all = list_at(level, "prop").iter().filter(|prop| id_at(prop, "kind").is_some_and(|kind| &*kind == "pickup"));
    all.filter_map(|prop| id_at(prop, "id").zip(id_at(prop, "item"))).collect_map()
}

fn keys(level: &Value) -> BTreeSet<Id> {
    list_at(level, "prop").iter().filter_map(|prop| id_at(prop, "key")).collect_set()
}

/// Each item that a pickup has given, in a level or in those that it replaced, with those pickups.
fn sources(level: &Value) -> BTreeMap<Id, BTreeSet<Id>> {
    let mut sources = BTreeMap::<Id, BTreeSet<Id>>::new();
    let scripts = list_at(level, "script").iter().filter(|it| id_at(it, "id").is_some_and(|id| id.starts_with(SCRIPT)));
    let handed_over = scripts.filter_map(|script| {
        let named = |key| list_at(script, "if").iter().find_map(|condition| id_at(condition, key));
        named("prop").zip(named("item"))
    });
    for (pickup, item) in pickups(level).into_iter().chain(handed_over) {
        sources.entry(item).or_default().insert(pickup);
    }
    for (old, new) in level.get("renamed").map_or(&[][..], Value::entries) {
        let pickups = new.as_text().and_then(|new| sources.get(&Id::from(new))).cloned();
        sources.extend(pickups.map(|pickups| (Id::from(&**old), pickups)));
    }
    sources
}

/// Whoever holds the old item, in a game saved after the pickup was taken, gets the new one. It does nothing in a new game.
fn script(pickup: &str, old: &str, new: &str) -> Value {
    let conditions = vec![table([("prop", text(pickup)), ("is", text("depleted"))]), table([("item", text(old))])];
    table([
        ("id", text(format!("{SCRIPT}{pickup}.{old}"))),
        ("on", table([("after", text("1t"))])),
        ("if", Value::List(conditions)),
        ("then", Value::List(vec![table([("give", text(new))])])),
    ])
}

/// `level` with what it needs for the keys of an `earlier` one to go on opening their locks, if it needs anything.
pub(super) fn carried_over(earlier: &Value, level: &Value) -> Option<Value> {
    let gives = pickups(level);
    let [old_keys, new_keys] = [earlier, level].map(keys);
    let declared = list_at(level, "item").iter().filter_map(|item| id_at(item, "id")).collect_set();
    let by_hand = level.get("renamed").map_or(&[][..], Value::entries);
    let mut renamed = by_hand.to_vec();
    let mut scripts = Vec::new();
    let mut items = Vec::new();
    for (old, pickups) in sources(earlier) {
        let now: Vec<_> = pickups.iter().filter_map(|pickup| gives.get_key_value(pickup)).collect();
        let changed: Vec<_> = now.iter().filter(|(_, new)| **new != old).collect();
        let is_wanted = now.iter().any(|(_, new)| new_keys.contains(*new));
        let Some((_, new)) = changed.first().filter(|_| is_wanted && by_hand.iter().all(|it| Id::from(&*it.0) != old))
        else {
            continue;
        };
        let is_gone = !declared.contains(&old);
        if is_gone && now.iter().all(|(_, other)| other == new) {
            renamed.push((old.to_string(), text(&***new)));
        } else if !old_keys.contains(&old) || is_gone {
            scripts.extend(changed.iter().map(|(pickup, new)| script(pickup, &old, new)));
            items.extend(is_gone.then(|| table([("id", text(&*old))])));
        }
    }
    if scripts.is_empty() && renamed.len() == by_hand.len() {
        return None;
    }
    let others = level.entries().iter().filter(|entry| entry.0 != "renamed").cloned();
    let renamed = (!renamed.is_empty()).then(|| ("renamed".into(), Value::Table(renamed)));
    let mut level = Value::Table(others.chain(renamed).collect());
    append(&mut level, "item", items);
    append(&mut level, "script", scripts);
    Some(level)
}
