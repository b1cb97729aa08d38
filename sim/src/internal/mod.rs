//! What Tickwire's other crates, tests and benchmarks need from this one.
//!
//! It is outside the public API and can change in any release, which is why those crates pin this one's exact version.

pub mod compact;
mod timeless;

pub use self::timeless::timeless_records;
pub use crate::features::interaction::{check_from_afar, verbs_of};
pub use crate::features::lua::{Call, Handler, Lines, Name, Occasion, Op, Program};
pub use crate::features::routes::{Patch, Surveyor, avoiding};
use crate::kernel::content::Content;
pub use crate::kernel::content::{open_level, prop_id};
pub use crate::kernel::data::{AHEAD, did_you_mean};
pub use crate::kernel::dice::philox;
pub use crate::kernel::store::{FastHash, Schema, Store};
use crate::kernel::tick::Rules;
pub use crate::world::deferring::{SlicedSnapshot, hash_at, step_unhashed, ticks_hashed};
pub use crate::world::snapshot::plant_quirk;

/// The rules that compiled a level.
pub fn rules_of(content: &Content) -> Rules {
    Rules::of(content)
}

/// The shape of an `if` key.
pub fn shape_of_conditions() -> crate::Shape {
    crate::kernel::data::shape_of::<alloc::vec::Vec<crate::Condition>>()
}

/// The props that the level did not place, in order of id.
pub fn spawned_props(view: &crate::View) -> impl Iterator<Item = crate::PropRef<'_>> {
    view.iter::<crate::kernel::kinds::Spawned>().filter_map(|(prop, _)| view.prop(prop))
}
