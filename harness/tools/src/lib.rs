//! Tools that play, test and explain a Tickwire world. Each takes rules, levels or replays and returns data.
//!
//! | Feature | Adds |
//! |---|---|
//! | none | [`bots`] and the [`synctest`] |
//! | `net` | `bots::Crew`, which plays through the driver |
//! | `explain` | `why` a prop changed, and the `diff` of two runs |
//! | `soak` | `soak`, in which bots hunt for failures, and its shrinker |
//! | `solve` | `solve`, which finds a way through a level and the ways to lose |

#![warn(missing_debug_implementations)]

mod audit;
pub mod bots;
#[cfg(feature = "explain")]
mod causality;
#[cfg(feature = "explain")]
pub mod diff;
#[doc(hidden)]
pub mod internal;
mod panics;
#[cfg(feature = "soak")]
mod simulated_match;
#[cfg(feature = "soak")]
pub mod soak;
#[cfg(feature = "solve")]
pub mod solve;
mod state_diff;
pub mod synctest;
#[cfg(feature = "explain")]
pub mod why;
mod workers;
