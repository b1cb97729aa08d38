//! The built-in kinds of prop. Each is one file behind [`PropKind`](crate::PropKind), as a game's own would be.
//!
//! For a kind `X`, the type `X` is its behaviour, `XDef` is what a level says of one, and `XState` is what changes.

use crate::rules::RulesBuilder;

/// Declares a kind's state as a table that saved games keep.
macro_rules! state_table {
    ($state:ty, $name:literal) => {
        impl crate::store::Table for $state {
            const NAME: &str = $name;
            const SAVED: bool = true;
            type Key = crate::data::PropId;
        }
    };
}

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
pub use puzzle::*;
pub use relay::*;
pub use spawner::*;
pub use station::*;
pub use switch::*;
pub use timer::*;
pub use vendor::*;
pub use warp::*;

pub(crate) fn add_built_in_kinds(rules: RulesBuilder) -> RulesBuilder {
    rules
        .kind(Counter)
        .kind(Door)
        .kind(Gate)
        .kind(Warp::<false>)
        .kind(Warp::<true>)
        .kind(Pickup)
        .kind(Pile)
        .kind(Plain)
        .kind(Plate)
        .kind(Relay)
        .kind(Station)
        .kind(Switch)
        .kind(Timer)
        .kind(Body)
        .kind(Breakable)
        .kind(Container)
        .kind(Dial)
        .kind(Display)
        .kind(HidingSpot)
        .kind(Puzzle)
        .kind(Spawner)
        .kind(Vendor)
        .table::<Latch>()
        .table::<Enemy>()
        .table::<Brood>()
}
