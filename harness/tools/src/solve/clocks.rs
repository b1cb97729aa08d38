//! What is still to happen by itself, and whether a player might want to act before it does.

use tickwire_sim::internal::{AHEAD, Occasion, timeless_records};
use tickwire_sim::{PropId, Record, Tag, Value, World};

use super::dependencies::Var;
use super::model::Model;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// It comes round again for ever.
    Periodic,
    /// Nothing is lost by waiting for it.
    Harmless,
    /// A move may have to be made first.
    Pressing,
}

pub(super) struct Clock {
    pub(super) urgency: Urgency,
    /// The ticks until it is worth looking again.
    pub(super) ticks: u32,
    /// What it is for, whenever that is.
    pub(super) subject: Value,
}

/// How often something that is on the move is looked at, in ticks.
const GLANCE: u32 = 6;

fn is_clock(table: &str) -> bool {
    ["timer", "named timer", "delayed signal", "waiting signal", "tickwire:wait", "tickwire:moving", "awake"]
        .contains(&table)
}

fn ticks_until(timer: &Value) -> u32 {
    timer.get("due").and_then(|due| due.get(AHEAD)?.read().ok()).unwrap_or(1)
}

/// Those that matter.
pub(super) fn clocks(model: &Model, world: &World) -> Vec<Clock> {
    let clock = |Record { table, key, value }: Record| {
        let of_prop = |field: &Value| model.prop_in(world, field).filter(|&(_, authored)| model.matters(authored));
        let (urgency, ticks, subject) = match &*table {
            "timer" => (of_timer(model, world, &value)?, ticks_until(&key), value.get("owner")?.clone()),
            "named timer" => (of_name(model, key.as_text()?)?, ticks_until(&value), key),
            "delayed signal" => {
                let signal = &value.get("message")?.entries().first()?.1;
                (pressing_if(model.is_wild(of_prop(signal.get("to")?)?.1)), ticks_until(&key), signal.clone())
            }
            "tickwire:wait" => {
                model.handlers().next()?;
                let parts = ["handler", "next", "stack"].map(|field| value.get(field).cloned().unwrap_or_default());
                (Urgency::Pressing, ticks_until(&key), Value::List(parts.into()))
            }
            "tickwire:moving" => {
                let (_, prop) = of_prop(&key)?;
                let goes_on = model.has(prop, "repeat");
                let urgency = if goes_on { Urgency::Periodic } else { Urgency::Harmless };
                (Some(urgency).filter(|_| !goes_on || model.relevance.is_noticed(prop))?, GLANCE, key)
            }
            "awake" => {
                let (body, _) = model.prop_in(world, &key)?;
                let is_held = world.actors().any(|(actor, _)| world.grip(actor).is_some_and(|grip| grip.body == body));
                (Some(Urgency::Harmless).filter(|_| !is_held)?, GLANCE, key)
            }
            _ => (Urgency::Harmless, 1, Value::Null),
        };
        Some(Clock { urgency, ticks: ticks.max(1), subject })
    };
    timeless_records(world, is_clock).into_iter().filter_map(clock).collect()
}

const fn pressing_if(is_wild: bool) -> Urgency {
    if is_wild { Urgency::Pressing } else { Urgency::Harmless }
}

fn of_timer(model: &Model, world: &World, timer: &Value) -> Option<Urgency> {
    match timer.get("system").map(|system| system.as_text().unwrap_or_default()) {
        None => of_prop(model, world, model.prop_in(world, timer.get("owner")?)?),
        // The first is a named timer, and the rest are waited for as a player's own business.
        Some("script" | "interaction" | "crafting" | "hiding" | "traversal" | "respawn") => None,
        Some(_) => Some(Urgency::Pressing),
    }
}

fn of_prop(model: &Model, world: &World, (own, prop): (PropId, PropId)) -> Option<Urgency> {
    let found = world.prop(own).filter(|_| model.matters(prop))?;
    match found.kind() {
        "spawner" if world.enemies_of(own).next().is_some() => None,
        "platform" if !model.relevance.is_noticed(prop) => None,
        "timer" | "platform" if model.has(prop, "repeat") => Some(Urgency::Periodic),
        // It is waiting for a player to get out of its way.
        "door" if found.is("open") && world.is_occupied(found.room()?, &found.bounds()) => None,
        "door" if found.is_on() => Some(pressing_if(model.has(prop, "auto_close") && model.is_barrier(world, prop))),
        "door" | "spawner" | "dial" => Some(Urgency::Harmless),
        _ => Some(pressing_if(model.is_wild(prop))),
    }
}

fn of_name(model: &Model, name: &str) -> Option<Urgency> {
    let var = Var::Name(Tag::new(name));
    // The timer of an `on.every` handler has no name that can be spelt.
    if name.starts_with('#') {
        return model.handlers().any(|handler| handler.on == Occasion::Every).then_some(Urgency::Periodic);
    }
    let (at, _) = model.relevance.readers(var).next()?;
    let repeats = model.relevance.level.entries[at].keys.get("on").is_some_and(|on| on.get("every").is_some());
    let is_pressing = model.relevance.readers(var).any(|(at, _)| model.safety.is_wild_entry(at));
    Some(if repeats { Urgency::Periodic } else { pressing_if(is_pressing) })
}
