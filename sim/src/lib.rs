//! Deterministic lockstep game rules.
#![no_std]
extern crate alloc;
mod data;
mod dice;
pub use data::*;
mod num;
pub use dice::*;
pub use num::*;
mod store;
pub use store::*;
