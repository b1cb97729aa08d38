//! Working memory whose types only the features know, kept between ticks so that a steady tick allocates nothing.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

#[derive(Default)]
pub(crate) struct Spares(Vec<Box<dyn Any + Send + Sync>>);

/// Nothing in it outlives its use, so a copy of a world starts with none.
impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Spares {
    /// The one of a type that was given back, in whatever state it was left, or else a new one.
    pub(crate) fn take<T: Any + Default + Send + Sync>(&mut self) -> Box<T> {
        let found = self.0.iter().position(|spare| spare.is::<T>());
        found.and_then(|at| self.0.swap_remove(at).downcast().ok()).unwrap_or_default()
    }

    pub(crate) fn give_back<T: Any + Send + Sync>(&mut self, spare: Box<T>) {
        self.0.push(spare);
    }
}
