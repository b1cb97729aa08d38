//! Running a tick slowly, to learn what wrote each record.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::World;
use crate::tick::{Control, Deed, Input};

impl World {
    /// [`step`](Self::step), told as the deeds that it was made of, in the order in which they began.
    ///
    /// It gives the same state, and is many times slower.
    pub fn step_explained(&mut self, inputs: &[Input], controls: &[Control]) -> Vec<Deed> {
        self.scratch.deeds = Some(Box::default());
        self.step(inputs, controls);
        let mut log = self.scratch.deeds.take().unwrap_or_default();
        log.close(&self.scratch.events);
        log.deeds
    }
}
