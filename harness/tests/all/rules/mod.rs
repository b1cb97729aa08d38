//! The game rules, a story for each.

mod actions;
mod activities;
mod bodies;
mod crafting;
mod detector;
mod devices;
mod doors;
mod health;
mod interaction;
mod items;
mod level_scripts;
mod props;
mod queue;
mod seats;
mod space;
mod traversal;
mod wiring;
