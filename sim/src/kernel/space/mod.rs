//! Where things are, what is near what, and moving without passing through anything.
//!
//! What a level placed is in its content's grids. What has moved or been spawned is in an index that rewinds with the
//! store. Every query that lists things lists them in order of id.

mod actors;
mod index;
mod movement;
mod obstacles;
mod paths;
mod placement;
mod props;
mod queries;
mod reach;
mod sliding;
mod sweeps;
mod triggers;
mod walking;

pub use self::actors::{Actor, Build};
pub(crate) use self::actors::{
    actor_box, axis_of, eye_in, is_down, is_sheltered, replace_actor, step_actor, teleport_exactly,
};
use self::actors::{write_actor, write_build};
pub(crate) use self::index::{ANY, BLOCKERS, TRIGGERS, rebuild_indexes};
use self::index::{ActorCell, PropCell};
pub use self::movement::{Movement, Walking};
pub(crate) use self::movement::{PlayerMovement, walk_by_game, walk_by_input};
pub(crate) use self::obstacles::{Obstacle, Sort, visit_obstacles, visit_solids};
pub(crate) use self::placement::{Avoid, is_buried, is_stuck, put_down, way_out};
pub(crate) use self::props::replace_placement;
pub(crate) use self::queries::{
    ShortList, find_actors, find_props, is_in_sight, is_in_sight_past, offset_to, visit_actors_near, visit_props,
};
pub(crate) use self::reach::{reaches_prop, reaches_thing};
pub(crate) use self::sliding::{FOOTING, Obstacles, Surroundings, area_of_move, gather};
pub use self::sweeps::{Hit, Sweep};
pub(crate) use self::sweeps::{cast_ray, visit_standing_actors};
use self::triggers::{Inside, MovedLate, Occupant};
pub(crate) use self::triggers::{
    carry_moves_over, note_crossings_of_edit, occupied_triggers, recheck_occupants, run_triggers,
};
pub use self::walking::Contacts;
pub(crate) use self::walking::{jump_speed, walk_and_push, walk_from};
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_indexed_table::<Actor>(Role::Transient, write_actor);
    rules.add_indexed_table::<Build>(Role::State, write_build);
    rules.add_table::<Inside>(Role::Transient);
    rules.add_table::<MovedLate>(Role::State);
    rules.add_table::<Occupant>(Role::Index);
    rules.add_table::<ActorCell>(Role::Index);
    rules.add_table::<PropCell<ANY>>(Role::Index);
    rules.add_table::<PropCell<BLOCKERS>>(Role::Index);
    rules.add_table::<PropCell<TRIGGERS>>(Role::Index);
    rules.add_table::<paths::LateLeg>(Role::Transient);
    rules.part_mut::<PlayerMovement>();
    rules.on.blocking.push(placement::move_actors_out_of);
}
