//! Spawn points where a player does not fit.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwire_sim::limits::SEATS;
use tickwire_sim::{Bounds, Content, Hull, RoomId, Rules, Value, Vec3, World};

use super::{Warnings, list_at};
use crate::files::schema::id_at;

/// The rooms and the player's box alone, for a level whose errors lie elsewhere.
fn rooms_only(rules: &Rules, level: &Value) -> Option<Arc<Content>> {
    let part = |table: &Value, key: &str| Some((key.to_owned(), table.get(key)?.clone()));
    let build = ["width", "height", "step"].into_iter().filter_map(|key| part(level.get("player")?, key));
    let parts = vec![part(level, "room")?, ("player".into(), Value::Table(build.collect()))];
    rules.compile_value(&Value::Table(parts)).ok()
}

pub(super) fn check(rules: &Rules, level: &Value, content: Option<&Arc<Content>>, found: &mut Warnings) {
    let Some(content) = content.cloned().or_else(|| rooms_only(rules, level)) else { return };
    let world = World::with_seats(content.clone(), 0, 0);
    let player = content.player();
    let mut obstacles = BTreeMap::<RoomId, Vec<(Bounds, String)>>::new();
    for &(room, solid) in content.solids() {
        obstacles.entry(room).or_default().push((solid, String::new()));
    }
    for (room, prop) in world.props().filter(|prop| prop.blocks()).filter_map(|prop| Some((prop.room()?, prop))) {
        obstacles.entry(room).or_default().push((prop.bounds(), format!(" {} `{}`", prop.kind(), prop.name())));
    }
    let obstacle = |room: RoomId, point: Vec3| {
        let feet = Vec3 { z: point.z.max(content.room(room).floor), ..point };
        let body = Bounds::standing(feet, Vec3::new(player.width, player.width, player.height));
        // A point on a slope is a little under where a player's box rests on it.
        let raised = body.shifted(Vec3::up(player.width));
        let is_in = |hull: &Hull| hull.overlaps(if hull.is_slope() { &raised } else { &body });
        if content.hulls().iter().any(|(own, hull)| *own == room && is_in(hull)) {
            return Some("a solid".into());
        }
        let (_, name) = obstacles.get(&room)?.iter().find(|(solid, _)| solid.overlaps(&body))?;
        Some(if name.is_empty() { "a solid".into() } else { format!("the solid{name}") })
    };

    let written =
        list_at(level, "room").iter().filter_map(|room| Some((content.find_room(&id_at(room, "id")?)?, room)));
    for (room, entry) in written {
        let points = &content.room(room).spawn;
        for (&point, at) in points.iter().zip(list_at(entry, "spawn")).take(SEATS) {
            if let Some(what) = obstacle(room, point) {
                found.warn(
                    at,
                    format_args!(
                        "a player at this spawn point is inside {what}; move the point at least {:.2} m clear",
                        player.width.half()
                    ),
                );
            }
        }
        if points.is_empty()
            && content.spawn(0).0 == room
            && let Some(what) = obstacle(room, Vec3::ZERO)
        {
            found.warn_at(
                entry,
                "id",
                format_args!("players start at this room's origin, inside {what}; add a `spawn` point"),
            );
        }
    }
}
