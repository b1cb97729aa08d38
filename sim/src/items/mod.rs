//! Items: stacks, the inventory that actors carry them in, and the contents of props.

mod contents;
mod inventory;
mod slots;
mod stack;

pub(crate) use contents::Stocked;
pub use inventory::Inventory;
pub(crate) use slots::Slot;
pub use slots::Slots;
pub use stack::{ItemData, Stack};
