//! Items: stacks, the inventory that actors carry them in, and the contents of props.

mod contents;
mod equipment;
mod handling;
mod inventory;
mod loot;
mod slots;
mod stack;

pub(crate) use contents::Stocked;
pub(crate) use equipment::NamedPlaces;
pub use equipment::{Equipment, Worn};
pub use inventory::Inventory;
pub(crate) use loot::Loot;
pub use loot::LootRow;
pub(crate) use slots::Slot;
pub use slots::Slots;
pub use stack::{ItemData, Stack};
