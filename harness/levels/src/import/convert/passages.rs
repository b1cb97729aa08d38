//! Where portals and teleporters lead.

use tickwire_sim::Value;

use super::expand::Expander;
use super::links::Wanted;
use super::scene::Instance;
use crate::import::model::Field;
use crate::import::write::text;

/// The keys for a field that holds a room, a grid point, a prop, or any other entity. `room` is where that must be.
pub(super) fn destination(
    expander: &mut Expander<'_>,
    (name, field): (&str, &Field),
    room: Option<usize>,
) -> Vec<(&'static str, Value)> {
    let scene = expander.scene;
    let links = expander.links;
    let instance = &scene.instances[expander.instance];
    let place = |room: usize, rect| {
        vec![("to_room", text(&scene.rooms[room].id)), ("to_point", scene.rooms[room].scale.place(rect))]
    };
    if let Field::Cell(cell) = field {
        return place(room.unwrap_or(instance.room), cell);
    }
    let room = room.or((instance.kind() == Some("teleporter")).then_some(instance.room));
    if let Some(room) =
        field.to_text().filter(|_| room.is_none()).and_then(|word| links.rooms.named(expander.instance, &word))
    {
        return vec![("to_room", text(&scene.rooms[room].id))];
    }
    let found = links.find(expander.instance, name, field, Wanted::Place(room));
    let found: Vec<&Instance<'_>> = found.into_iter().map(|at| &scene.instances[at]).collect();
    let Some(first) = found.first() else {
        expander.dangling(name, field);
        return Vec::new();
    };
    const ADVICE: &str = "say which with `to_room`";
    if found.iter().any(|other| other.room != first.room) {
        expander.report_link(name, field, &format!("is in several rooms; {ADVICE}"));
        return Vec::new();
    } else if room.is_none() && links.is_in_several_rooms(field) {
        expander.report_link(name, field, &format!("is in several rooms, and one is taken; {ADVICE}"));
    } else if found.len() > 1 {
        expander.report_link(name, field, "fits several entities, and the first is taken");
    }
    match &first.id {
        Some(id) => vec![("to", text(id))],
        None => place(first.room, &first.entity.bounds),
    }
}
