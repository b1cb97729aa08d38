//! A world's state, for `run --state` and `inspect --tick`.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json, json};
use tickwire_sim::{ActorId, PropState, Value, World};

use super::Report;

pub(super) fn tick_and_hash(report: &mut Report, world: &World) {
    report.json["tick"] = world.tick().into();
    report.json["hash"] = world.hash().to_string().into();
    report.line(format_args!("tick {}  hash {}", world.tick(), world.hash()));
}

/// How many of each item an actor carries, by id.
pub(super) fn items(world: &World, actor: ActorId) -> BTreeMap<&str, u64> {
    let mut items = BTreeMap::new();
    for (_, stack) in world.inventory(actor) {
        *items.entry(&*world.content().item(stack.item).id).or_default() += u64::from(stack.count);
    }
    items
}

pub(super) fn state(report: &mut Report, world: &World) {
    let mut players = Vec::new();
    report.line("players");
    for (seat, player) in world.seats() {
        let Some(actor) = world.actor(player) else { continue };
        let (room, at, items) = (&world.content().room(actor.room).id, actor.position, items(world, player.into()));
        let carried: Vec<String> = items.iter().map(|(item, count)| format!("{item} {count}")).collect();
        report.line(format_args!(
            "  p{seat} in {room} at {at} with {}",
            if items.is_empty() { "nothing".into() } else { carried.join(", ") }
        ));
        players.resize(seat.into(), Json::Null);
        let health = world.health(ActorId::from(player)).map_or(0, |health| health.left);
        let equipped: Vec<&str> =
            world.equipment(player).iter().map(|(_, worn)| &*world.content().item(worn.stack.item).id).collect();
        if !equipped.is_empty() || health < world.content().player().health {
            report.line(format_args!("    health {health}, equipped [{}]", equipped.join(", ")));
        }
        let position = [at.x, at.y, at.z].map(|metres| metres.to_f64());
        players.push(json!({ "identity": player.0, "room": room, "position": position, "items": items, "health": health, "equipped": equipped }));
    }
    report.json["players"] = players.into();

    let mut props = Map::new();
    let removed = world.removed_props().filter_map(|prop| world.content().prop_id(prop));
    let gone = removed.map(|id| (id.into(), "", PropState::Depleted.called("removed")));
    let listed: Vec<_> = world.props().map(|prop| (prop.name(), prop.kind(), prop.phase())).chain(gone).collect();
    let width = listed.iter().map(|(id, ..)| id.chars().count()).max().unwrap_or(0).min(40);
    report.line("props");
    for (id, kind, phase) in listed {
        let finer = if phase.name == phase.state.name() { String::new() } else { format!(" ({})", phase.name) };
        report.line(format_args!("  {id:width$}  {kind:11} {}{finer}", phase.state));
        props.insert(id.into(), json!({ "state": phase.state.name(), "phase": phase.name, "kind": kind }));
    }
    report.json["props"] = props.into();
}

/// Every stored record, by table, key and field.
pub(super) fn records(report: &mut Report, world: &World) {
    let records = world.records().unwrap_or_default();
    report.line("records");
    for record in &records {
        report.line(format_args!("  {} {} = {}", record.table, record.key, record.value));
    }
    let one = |record: &tickwire_sim::Record| json!({ "table": record.table, "key": to_json(&record.key), "value": to_json(&record.value) });
    report.json["records"] = records.iter().map(one).collect();
}

pub(super) fn to_json(value: &Value) -> Json {
    match value {
        Value::Number(number) => number.to_f64().into(),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Table(entries) => entries.iter().map(|(key, value)| (key.clone(), to_json(value))).collect(),
        plain => json!(plain),
    }
}
