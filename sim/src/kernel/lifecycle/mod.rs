//! Players, actors and props coming into the world and leaving it, and messages reaching them.

mod actors;
mod delivery;
mod props;
mod seats;

pub(crate) use self::actors::{depart, leave_world, spawn_actor_with};
pub(crate) use self::delivery::deliver;
pub(crate) use self::props::spawn_as;
use self::seats::Seat;
pub(crate) use self::seats::{LastPlace, Seated, apply_control, go_away, seats_in_turn};
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Seat>(Role::State);
    rules.add_table::<LastPlace>(Role::Transient);
    rules.add_words(&["spawn"]);
}
