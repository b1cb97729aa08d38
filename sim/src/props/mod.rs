//! The built-in kinds of prop. Each is behind [`PropKind`](crate::PropKind) and uses only the public API, so a game can
//! copy one and change it.
//!
//! For a kind `X`, the type `X` is its behaviour, `XDef` is what a level says of one, and `XState` is what changes.

mod accessors;
mod body;
mod breakable;
mod container;
mod counter;
mod dial;
mod display;
mod door;
mod gate;
mod hiding_spot;
mod pickup;
mod pile;
mod plain;
mod plate;
mod platform;
mod projectile;
mod puzzle;
mod relay;
mod spawner;
mod station;
mod switch;
mod timer;
mod vendor;
mod warp;

pub use body::*;
pub use breakable::*;
pub use container::*;
pub use counter::*;
pub use dial::*;
pub use display::*;
pub use door::*;
pub use gate::*;
pub use hiding_spot::*;
pub use pickup::*;
pub use pile::*;
pub use plain::*;
pub use plate::*;
pub use platform::*;
pub use projectile::*;
pub use puzzle::*;
pub use relay::*;
pub use spawner::*;
pub use station::*;
pub use switch::*;
pub use timer::*;
pub use vendor::*;
pub use warp::*;

pub use crate::features::bodies::{BodyDef, BodyState};
pub use crate::features::combat::{ProjectileDef, ProjectileState};
pub use crate::features::crafting::StationDef;
pub use crate::features::enemies::{Enemy, SpawnerDef};
pub use crate::features::items::Payload;
pub use crate::features::puzzles::PuzzleCheck;
use crate::kernel::kinds::add_built_in_kind;
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    add_built_in_kind(rules, Counter);
    add_built_in_kind(rules, Door);
    add_built_in_kind(rules, Gate);
    add_built_in_kind(rules, Warp::<false>);
    add_built_in_kind(rules, Warp::<true>);
    add_built_in_kind(rules, Pickup);
    add_built_in_kind(rules, Pile);
    add_built_in_kind(rules, Plain);
    add_built_in_kind(rules, Plate);
    add_built_in_kind(rules, Relay);
    add_built_in_kind(rules, Station);
    add_built_in_kind(rules, Switch);
    add_built_in_kind(rules, Timer);
    add_built_in_kind(rules, Body);
    add_built_in_kind(rules, Breakable);
    add_built_in_kind(rules, Container);
    add_built_in_kind(rules, Dial);
    add_built_in_kind(rules, Display);
    add_built_in_kind(rules, HidingSpot);
    add_built_in_kind(rules, Puzzle);
    add_built_in_kind(rules, Spawner);
    add_built_in_kind(rules, Vendor);
    add_built_in_kind(rules, Platform);
    add_built_in_kind(rules, Projectile);
    rules.add_table::<Latch>(Role::State);
}
