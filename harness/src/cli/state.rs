//! A world's state, for `run --state` and `inspect --tick`.

use std::collections::BTreeMap;

use serde_json::{Map, Value as Json, json};
use tickwire_sim::{ActorId, Fx, PropRef, PropState, Tag, Value, Vec3, World};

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

/// The item in each of an actor's places.
fn equipped(world: &World, actor: ActorId) -> BTreeMap<String, &str> {
    let content = world.content();
    let place = |tag: Tag| content.word(tag).map_or_else(|| format!("{tag:?}"), String::from);
    world.equipment(actor).into_iter().map(|(tag, worn)| (place(tag), &*content.item(worn.stack.item).id)).collect()
}

pub(super) fn state(report: &mut Report, world: &World) {
    let mut players = Vec::new();
    report.line("players");
    for (seat, player) in world.seats() {
        let Some(actor) = world.actor(player) else { continue };
        let room = &world.content().room(actor.room).id;
        let at = actor.position;
        let items = items(world, player.into());
        let carried: Vec<String> = items.iter().map(|(item, count)| format!("{item} {count}")).collect();
        report.line(format_args!(
            "  p{seat} in {room} at {at} with {}",
            if items.is_empty() { "nothing".into() } else { carried.join(", ") }
        ));
        players.resize(seat.into(), Json::Null);
        let health = world.health(ActorId::from(player)).map_or(0, |health| health.left);
        let equipped = equipped(world, player.into());
        if !equipped.is_empty() || health < world.content().player().health {
            let names: Vec<&str> = equipped.values().copied().collect();
            report.line(format_args!("    health {health}, equipped [{}]", names.join(", ")));
        }
        players.push(json!({
            "seat": seat, "identity": player.0.to_string(), "room": room, "position": point(at), "items": items,
            "health": health, "equipped": equipped,
        }));
    }
    report.json["players"] = players.into();

    let mut props = Map::new();
    let rules = world.rules();
    let content = world.content();
    let removed = world.removed_props().filter_map(|prop| content.prop_id(prop).zip(rules.kind_of(content, prop)));
    let gone = removed.map(|(id, kind)| (id.into(), kind, PropState::Depleted.called("removed"), None));
    let template = |prop: &PropRef<'_>| world.content().prop_id(prop.template()?);
    let listed: Vec<_> =
        world.props().map(|prop| (prop.name(), prop.kind(), prop.phase(), template(&prop))).chain(gone).collect();
    let width = listed.iter().map(|(id, ..)| id.chars().count()).max().unwrap_or(0).min(40);
    report.line("props");
    for (id, kind, phase, template) in listed {
        let finer = if phase.name == phase.state.name() { String::new() } else { format!(" ({})", phase.name) };
        let origin = template.map(|template| format!(", a copy of {template}")).unwrap_or_default();
        report.line(format_args!("  {id:width$}  {kind:11} {}{finer}{origin}", phase.state));
        let json = json!({ "state": phase.state.name(), "phase": phase.name, "kind": kind, "template": template });
        props.insert(id.into(), json);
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

/// By its shortest decimal, so that a level's 4.1 comes back as 4.1.
fn number(number: Fx) -> Json {
    number.to_string().parse::<f64>().unwrap_or_else(|_| number.to_f64()).into()
}

pub(super) fn point(point: Vec3) -> Json {
    [point.x, point.y, point.z].into_iter().map(number).collect()
}

/// A whole number that JavaScript would round is given as text.
pub(super) fn to_json(value: &Value) -> Json {
    match value {
        Value::Int(whole) if whole.unsigned_abs() >= 1 << f64::MANTISSA_DIGITS => whole.to_string().into(),
        Value::Number(fraction) => number(*fraction),
        Value::List(items) => items.iter().map(to_json).collect(),
        Value::Table(entries) => entries.iter().map(|(key, value)| (key.clone(), to_json(value))).collect(),
        plain => json!(plain),
    }
}
