//! Tools that play and test a Tickwire world: [`bots`], and the [`synctest`].

#![warn(missing_debug_implementations)]

pub mod bots;
pub mod synctest;
