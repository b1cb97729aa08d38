//! What Tickwire's other crates, tests and benchmarks need from this one.
//!
//! It is outside the public API and can change in any release, which is why those crates pin this one's exact version.

pub mod compact;

use crate::kernel::content::Content;
pub use crate::kernel::data::did_you_mean;
pub use crate::kernel::dice::philox;
pub use crate::kernel::store::{Schema, Store};
use crate::kernel::tick::Rules;

/// The rules that compiled a level.
pub fn rules_of(content: &Content) -> Rules {
    Rules::of(content)
}
