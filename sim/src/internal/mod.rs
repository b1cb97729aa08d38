//! What Tickwire's other crates, tests and benchmarks need from this one.
//!
//! It is outside the public API and can change in any release, which is why those crates pin this one's exact version.

pub mod compact;

pub use crate::data::did_you_mean;
pub use crate::dice::philox;
pub use crate::store::{Schema, Store};

/// The rules that compiled a level.
pub fn rules_of(content: &crate::Content) -> crate::Rules {
    crate::Rules::of(content)
}
