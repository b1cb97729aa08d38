//! What each mention of an id in a level's keys means for the entry that has it: a read, a write, both or neither.

use tickwire_levels::internal::{IdReference, action_of};
use tickwire_sim::{Action, Value};

use super::dependencies::{Change, Entry, Read, Source, Var, Write, is_built_in_kind, is_given, number};

/// Whether a prop stays in a state, unless something undoes it.
pub(super) fn is_final(state: &str) -> bool {
    ["open", "on", "solved", "cleared", "broken", "depleted"].contains(&state)
}

pub(super) fn read_by(condition: &Value, var: Var) -> Read {
    let bounds = ["at_least", "equals", "at_most"].map(|key| number(condition, key));
    let is_monotone = !is_given(condition, "not")
        && bounds[1..] == [None; 2]
        && !matches!(var, Var::Room(_))
        && condition.get("is").and_then(Value::as_text).is_none_or(is_final);
    let amount = bounds.into_iter().flatten().map(i64::unsigned_abs).max().unwrap_or(1) as u32;
    Read {
        is_monotone,
        is_capped: !is_monotone,
        ..Read::of(var, if matches!(var, Var::Prop(_) | Var::Room(_)) { 0 } else { amount })
    }
}

/// A spawner activates when what it has made is dead.
pub(super) fn note_spawner(entry: &mut Entry, sort: Var) {
    entry.write(sort, Change::Any);
    entry.reads.push(Read::cue(sort));
}

pub(super) fn note(entry: &mut Entry, var: Var, reference: &IdReference<'_>) {
    let keys = reference.enclosing.table_value;
    let count = reference.at.read().ok().or(number(keys, "max")).or(number(keys, "count")).unwrap_or(1);
    let count = count.clamp(0, u32::MAX.into()) as u32;
    let is_automatic = matches!(entry.source, Source::Section(section) if section != "dialogue");
    if let Some(action) = action_of(reference) {
        let damage = number(keys, "amount").map_or(u32::MAX, |amount| amount as u32);
        let change = if action == Action::Damage { Change::Hurts(damage) } else { Change::Signal(action) };
        return entry.writes.push(Write { var, change, is_delayed: is_given(keys, "delay") });
    }
    match (reference.enclosing.table, reference.enclosing.key) {
        ("Condition", _) => entry.reads.push(Read { sets_off: is_automatic, ..read_by(keys, var) }),
        ("Effect", "take") => entry.reads.push(Read { spends: true, sets_off: is_automatic, ..Read::of(var, count) }),
        ("Ingredient", _) => entry.reads.push(Read { spends: is_given(keys, "consumed"), ..Read::of(var, count) }),
        ("vendor", "currency") => entry.reads.push(Read { spends: true, ..Read::of(var, 1) }),
        ("door" | "container" | "switch" | "portal" | "teleporter", "key") => {
            entry.reads.push(Read { spends: is_given(keys, "spend_key"), ..Read::of(var, 1) });
        }
        ("RecipeDef", "skill") => entry.reads.push(Read::of(var, count)),
        ("RecipeDef", "station") | ("door", "puzzle") | ("plate", "only") => entry.reads.push(Read::of(var, 0)),
        ("ScriptDef", "change" | "enter") => entry.reads.push(Read { is_monotone: false, ..Read::cue(var) }),
        ("ObjectiveDef", "id") | ("station", "station") | ("EntryDef", "activity" | "follow_ups") => {
            entry.write(var, Change::Sets(1));
        }
        ("ScriptDef" | "ObjectiveDef", _) | ("EntryDef" | "DialogueDef" | "CinematicDef" | "EnemyDef", "id") => {
            entry.reads.push(Read::cue(var));
        }
        ("Effect", "fact") => match (number(keys, "add"), number(keys, "set")) {
            (Some(more), _) => entry.write(var, u32::try_from(more).map_or(Change::Any, Change::Adds)),
            (_, value) => entry.write(var, Change::Sets(value.unwrap_or(1) as i32)),
        },
        (_, "facts") => entry.write(var, Change::Sets(reference.at.read().unwrap_or(1))),
        ("Effect", "remove") => entry.write(var, Change::Signal(Action::Remove)),
        ("puzzle", "unlocks") => entry.write(var, Change::Signal(Action::Unlock)),
        ("Effect", "start_timer") => entry.writes.push(Write { var, change: Change::Any, is_delayed: true }),
        ("Effect", "trigger" | "raise" | "inflict") | ("VerbDef", "raise") => entry.write(var, Change::Sets(1)),
        ("Effect", "spawn" | "stop_timer" | "cure") | ("pickup", "cures") => entry.write(var, Change::Any),
        ("spawner", "enemy") => note_spawner(entry, var),
        (table @ ("LootRow" | "Product"), _) => {
            let is_certain = table == "Product" && number(keys, "chance") == Some(1);
            entry.by_chance.extend((!is_certain).then_some(var));
            entry.write(var, Change::Adds(count));
        }
        ("pickup", "item" | "key" | "ability")
        | ("Effect", "give")
        | ("RecipeDef", "trains")
        | ("PlayerDef", "skills")
        | (_, "items" | "grants") => entry.write(var, Change::Adds(count)),
        (table, key) if key == "room" || is_understood(table) => {}
        _ => {
            entry.reads.push(Read { is_monotone: false, spends: true, ..Read::cue(var) });
            entry.write(var, Change::Any);
        }
    }
}

/// The tables whose other ids neither ask for anything nor change it.
fn is_understood(table: &str) -> bool {
    const TABLES: &str = "AudienceDef Cue Effect EnemyDef ItemDef Node PlayerDef Reply VerbDef";
    TABLES.split(' ').any(|known| known == table) || is_built_in_kind(table)
}
