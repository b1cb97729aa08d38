//! What the page shows of an actor or a prop on one tick.

use tickwire_sim::{Bounds, Fx, RoomId, Thing, World};

use super::rooms::centimetres;
use super::track::Location;
use crate::cli::elevation::Elevation;
use crate::cli::state;

pub(super) struct Sample {
    pub(super) location: Option<Location>,
    pub(super) state: &'static str,
    pub(super) detail: String,
    pub(super) is_disabled: bool,
}

impl Sample {
    pub(super) fn of(world: &World, elevations: &[Elevation], thing: Thing) -> Option<Self> {
        let locate = |room: RoomId, bounds: &Bounds| Location {
            room: room.index(),
            at: centimetres(elevations[room.index()].middle(bounds)),
        };
        // To the half metre, so that a jump or a slope is not a new state on every tick.
        let height = |room: RoomId, bounds: &Bounds| {
            let halves = (bounds.min.z - world.content().room(room).floor).round_scaled(2);
            (halves > 1 && !elevations[room.index()].is_side_on()).then(|| format!("{} m up", Fx::ratio(halves, 2)))
        };
        match thing {
            Thing::Actor(actor) => {
                let (room, bounds) = world.actor_bounds(actor)?;
                let prey =
                    world.prey_of(actor).and_then(|prey| world.seat_of(prey)).map(|seat| format!("after p{seat}"));
                let health = world.health(actor).map(|health| format!("health {}", health.left));
                let items = state::items(world, actor).into_iter().map(|(item, count)| format!("{item} {count}"));
                Some(Self {
                    location: Some(locate(room, &bounds)),
                    state: if world.is_dead(actor) { "dead" } else { "alive" },
                    detail: health
                        .into_iter()
                        .chain(height(room, &bounds))
                        .chain(prey)
                        .chain(items)
                        .collect::<Vec<_>>()
                        .join(", "),
                    is_disabled: false,
                })
            }
            Thing::Prop(id) => {
                let prop = world.prop(id)?;
                let phase = prop.phase();
                let state = phase.state.name();
                let location = prop.room().map(|room| locate(room, &prop.bounds()));
                let is_lifted = ["platform", "body"].contains(&prop.kind());
                let height = prop.room().filter(|_| is_lifted).and_then(|room| height(room, &prop.bounds()));
                let detail = (phase.name != state)
                    .then(|| phase.name.into())
                    .into_iter()
                    .chain(height)
                    .collect::<Vec<_>>()
                    .join(", ");
                Some(Self { location, state, detail, is_disabled: !prop.is_enabled() })
            }
        }
    }
}
