//! The game rules, a story for each.

mod crafting;
mod doors;
mod interaction;
mod props;
mod seats;
mod space;
mod wiring;
