//! Props and solids that a raised floor has left under the ground.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwire_sim::{Content, RoomId, Value, World};

use super::{Warnings, list_at};
use crate::files::schema::id_at;

pub(super) fn check(level: &Value, content: &Arc<Content>, found: &mut Warnings) {
    if content.rooms().all(|(_, room)| room.floor <= 0.into()) {
        return;
    }
    let world = World::with_seats(content.clone(), 0, 0);
    let mut first_buried = BTreeMap::<RoomId, String>::new();
    let props = world.props().filter_map(|prop| Some((prop.room()?, prop.bounds(), Some(prop))));
    let hulls = content.hulls().iter().map(|(room, hull)| (*room, hull.bounds()));
    let solids = content.solids().iter().copied().chain(hulls).map(|(room, solid)| (room, solid, None));
    for (room, bounds, prop) in props.chain(solids).filter(|(room, it, _)| it.max.z < content.room(*room).floor) {
        first_buried.entry(room).or_insert_with(|| match prop {
            Some(prop) => format!("the {} `{}`", prop.kind(), prop.name()),
            None => format!("the solid at {}, {}", bounds.min.x, bounds.min.y),
        });
    }
    for entry in list_at(level, "room") {
        if let Some(what) = id_at(entry, "id").and_then(|id| first_buried.get(&content.find_room(&id)?)) {
            let advice = "props and solids do not rise with the floor, so give each its own height";
            found.warn_at(entry, "floor", format_args!("{what} is under this room's floor; {advice}"));
        }
    }
}
