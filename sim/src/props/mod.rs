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

mod counter;
mod door;
mod gate;
mod passage;
mod pickup;
mod pile;
mod plain;
mod plate;
mod relay;
mod station;
mod switch;
mod timer;

pub use counter::*;
pub use door::*;
pub use gate::*;
pub use passage::*;
pub use pickup::*;
pub use pile::*;
pub use plain::*;
pub use plate::*;
pub use relay::*;
pub use station::*;
pub use switch::*;
pub use timer::*;

pub(crate) fn add_built_in_kinds(rules: RulesBuilder) -> RulesBuilder {
    rules
        .kind(Counter)
        .kind(Door)
        .kind(Gate)
        .kind(Passage::<false>)
        .kind(Passage::<true>)
        .kind(Pickup)
        .kind(Pile)
        .kind(Plain)
        .kind(Plate)
        .kind(Relay)
        .kind(Station)
        .kind(Switch)
        .kind(Timer)
        .table::<Latch>()
}
