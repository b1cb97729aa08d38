//! Moving beyond walking: getting over, under and through things, and bodies that are carried, thrown and fall.

mod bodies;
mod grip;
mod probe;
mod traversal;

pub(crate) use bodies::Awake;
pub use grip::Grip;
pub use probe::{Move, Passage};
pub use traversal::Traversal;
pub(crate) use traversal::{TRAVERSAL, Winded};
