//! The game rules, a story for each.

mod crafting;
mod detector;
mod devices;
mod doors;
mod health;
mod interaction;
mod items;
mod level_scripts;
mod props;
mod seats;
mod space;
mod wiring;
