//! The terminal client, through a pseudo-terminal.

mod endings;
mod matches;
mod screens;
mod terminal;
