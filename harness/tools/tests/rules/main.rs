//! The game rules through the public API, a story for each. They are one crate, so that they link once.

mod actions;
mod activities;
mod bodies;
mod crafting;
mod detector;
mod devices;
mod doors;
mod drawing;
mod extending;
mod health;
mod interaction;
mod items;
mod level_scripts;
mod limits;
mod properties;
mod props;
mod queue;
mod saves;
mod scenario;
mod scripts;
mod seats;
mod space;
mod traversal;
mod wiring;
