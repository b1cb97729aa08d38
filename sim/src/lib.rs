//! Deterministic lockstep game rules.
#![no_std]
extern crate alloc;
mod dice;
mod num;
pub use dice::*;
pub use num::*;
