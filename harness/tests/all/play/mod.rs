//! The terminal client, through a pseudo-terminal.

mod endings;
#[cfg(feature = "internet")]
mod internet;
mod matches;
mod screens;
mod terminal;

#[cfg(not(feature = "internet"))]
pub use terminal::TestTerminal;
