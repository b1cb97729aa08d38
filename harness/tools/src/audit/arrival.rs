//! Items are conserved from a saved game to the world that goes on from it.
//!
//! They are counted in saved games, by id, which takes in those that wait and those in other levels.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{ActorId, Happening, Record, SavedGame, Value, World};

use super::Violation;

type Counts = BTreeMap<String, i128>;

fn count_records(records: &[Record], world: &World, sign: i128, counts: &mut Counts) {
    for Record { table, value, .. } in records {
        let stack = match &**table {
            "slot" | "contents" => Some(value),
            "equipment" | "tickwire:owed" => value.get("stack"),
            "tickwire:level" => {
                let stayed = value.get("game").and_then(|game| game.get("records")?.read::<Vec<Record>>().ok());
                count_records(&stayed.unwrap_or_default(), world, sign, counts);
                None
            }
            "unplaced" => {
                let inner = value.get("record").and_then(|record| record.read().ok());
                count_records(inner.as_slice(), world, sign, counts);
                None
            }
            _ => None,
        };
        let Some((Value::Text(item), Value::Int(count))) = stack.and_then(|it| it.get("item").zip(it.get("count")))
        else {
            continue;
        };
        *counts.entry(item.clone()).or_default() += sign * count;
        // Only a save of format 1 has rounds in a weapon, and does not say what they are.
        let content = world.content();
        let ammo = content.find_item(item).and_then(|weapon| content.item(weapon).ammo.as_ref());
        if let (Some(ammo), Some(Value::Int(loaded))) = (ammo, value.get("loaded")) {
            *counts.entry(content.item(ammo.get()).id.clone()).or_default() += sign * loaded;
        }
    }
}

/// Takes off what the arrival's own events made, and adds what they used up.
fn allow_for_events(before: &SavedGame, world: &World, surplus: &mut Counts) {
    let content = world.content();
    let outfitted = before.records.iter().filter(|record| record.table == "outfitted");
    let outfitted: BTreeSet<ActorId> = outfitted.filter_map(|it| it.key.read().ok().map(ActorId::Player)).collect();
    let mut allow = |item, change: i128| *surplus.entry(content.item(item).id.clone()).or_default() -= change;
    for event in world.events() {
        match event.what {
            Happening::Joined { actor, .. } if !outfitted.contains(&actor) => {
                for (item, &count) in &content.player().items {
                    allow(item.get(), count.into());
                }
            }
            _ => super::visit_changes(&event.what, &mut |item, change| allow(item, change.into())),
        }
    }
}

/// Checks a world that has just been loaded against the saved game that it came from.
pub fn check_arrival(before: &SavedGame, world: &World) -> Result<(), Violation> {
    let violation = |message: String| Violation { check: None, message };
    // A migration may mean to change what the players have.
    if before.versions.game_version != world.versions().game_version {
        return Ok(());
    }
    let mut surplus = Counts::new();
    count_records(&before.records, world, -1, &mut surplus);
    count_records(&world.save().map_err(|cause| violation(cause.to_string()))?.records, world, 1, &mut surplus);
    allow_for_events(before, world, &mut surplus);
    // An item that the level no longer has may have been renamed.
    let is_renamed = |(id, &count): (&String, &i128)| count >= 0 || world.content().find_item(id).is_none();
    if surplus.values().sum::<i128>() == 0 && surplus.iter().all(is_renamed) {
        return Ok(());
    }
    let Some((id, count)) = surplus.iter().filter(|it| *it.1 != 0).min_by_key(|it| *it.1) else { return Ok(()) };
    let what = if *count > 0 { "came from nowhere" } else { "vanished" };
    Err(violation(format!("{} {id} {what} on loading", count.abs())))
}
