//! Props and destinations that are inside solids.

use std::collections::BTreeMap;
use std::sync::Arc;

use tickwire_sim::props::{Portal, Teleporter};
use tickwire_sim::{Activation, Bounds, Content, Fx, PropRef, RoomId, Value, Vec3, World};

use super::{Warnings, list_at};
use crate::files::schema::id_at;

/// What is this near a wall's face is on the wall, and not in it.
const SKIN: Fx = Fx::milli(10);
/// At how many distances from a prop the way out of a solid is looked for.
const DEPTHS: i64 = 16;

fn is_in_solid(world: &World, room: RoomId, point: Vec3) -> bool {
    let speck = Bounds::between(point, point).grown(Fx::milli(1));
    let is_in_prop = || world.props_in(room, &speck).into_iter().any(|id| world.prop(id).is_some_and(|it| it.blocks()));
    speck.min.z > world.content().room(room).floor && !world.is_free(room, &speck) && !is_in_prop()
}

/// Whether there is solid all round a box, at half its height.
fn is_walled_in(world: &World, room: RoomId, bounds: &Bounds) -> bool {
    let middle = bounds.centre();
    let Bounds { min, max } = bounds.grown(SKIN);
    let around = [min.x, middle.x, max.x].into_iter().flat_map(|x| [min.y, middle.y, max.y].map(|y| (x, y)));
    around
        .filter(|&at| at != (middle.x, middle.y))
        .all(|(x, y)| is_in_solid(world, room, Vec3::new(x, y, middle.z + SKIN)))
}

/// Whether a prop that is set into a solid is near enough to one of its faces to be used from there.
fn is_in_reach(world: &World, room: RoomId, bounds: &Bounds, range: Fx) -> bool {
    let player = world.content().player();
    let floor = world.content().room(room).floor;
    let middle = bounds.centre() + Vec3::new(Fx::ZERO, Fx::ZERO, SKIN);
    (1..=DEPTHS).any(|step| {
        let Bounds { min, max } = bounds.grown((range - player.width.half()) * Fx::ratio(step, DEPTHS));
        let across = [min.x, max.x].map(|x| Vec3 { x, ..middle }).into_iter();
        let along = [min.y, max.y].map(|y| Vec3 { y, ..middle });
        let heights =
            [Some(min.z).filter(|&z| z > floor + SKIN), Some(max.z).filter(|&z| z < middle.z + player.height)];
        let upright = heights.into_iter().flatten().map(|z| Vec3 { z, ..middle });
        across.chain(along).chain(upright).any(|point| !is_in_solid(world, room, point))
    })
}

fn destination(content: &Content, prop: &PropRef<'_>) -> Option<(RoomId, Vec3)> {
    let def = prop.as_kind::<Portal>().map(|it| it.def).or(prop.as_kind::<Teleporter>().map(|it| it.def))?;
    def.destination(content, prop.room()?)
}

pub(super) fn check(level: &Value, content: &Arc<Content>, found: &mut Warnings) {
    if content.solids().is_empty() && content.hulls().is_empty() {
        return;
    }
    let world = World::with_seats(content.clone(), 0, 0);
    let mut problems = Vec::new();
    for prop in world.props() {
        let Some(room) = prop.room() else { continue };
        if prop.activation() != Activation::Indirect && is_walled_in(&world, room, &prop.bounds()) {
            problems.push((prop, None));
        }
        let body = |point| Bounds::standing(point, Vec3::new(Fx::ZERO, Fx::ZERO, content.player().height));
        if let Some((room, point)) =
            destination(content, &prop).filter(|&(room, at)| is_walled_in(&world, room, &body(at)))
        {
            problems.push((prop, Some((room, point))));
        }
    }
    if problems.is_empty() {
        return;
    }
    // One with no id is known by its place.
    let mut by_id = BTreeMap::new();
    let mut by_place = BTreeMap::new();
    for entry in list_at(level, "prop") {
        match (id_at(entry, "id"), entry.get("at").and_then(|at| at.read::<Vec3>().ok())) {
            (Some(id), _) => by_id.insert(id, entry),
            (None, at) => by_place.insert((id_at(entry, "room").and_then(|id| content.find_room(&id)), at), entry),
        };
    }
    for (prop, destination) in problems {
        let placed = [prop.room(), None].into_iter().find_map(|room| by_place.get(&(room, Some(prop.position()))));
        let Some(entry) = by_id.get(&(*prop.name()).into()).or(placed) else { continue };
        let range = entry.get("range").and_then(|range| range.read().ok()).unwrap_or(content.player().reach);
        let is_used_from_afar =
            |room| prop.activation() == Activation::Action && is_in_reach(&world, room, &prop.bounds(), range);
        if let Some((room, Vec3 { x, y, .. })) = destination {
            let place = format!("{x}, {y} in `{}`", content.room(room).id);
            let message =
                format_args!("this leads to {place}, which is inside a solid; players will arrive somewhere else");
            found.warn_at(entry, if entry.get("to").is_some() { "to" } else { "to_point" }, message);
        } else if !prop.room().is_some_and(is_used_from_afar) {
            let what = format!("the {} `{}`", prop.kind(), prop.name());
            found.warn_at(entry, "at", format_args!("{what} is inside a solid, where no player can get at it"));
        }
    }
}
