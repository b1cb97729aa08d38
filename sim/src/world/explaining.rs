//! Running a tick slowly, to learn what wrote each record.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::World;
use crate::kernel::messages::{Control, Input};
use crate::kernel::tick::Deed;

impl World {
    /// [`step`](Self::step), told as the deeds that it was made of, in the order in which they began.
    ///
    /// It gives the same state, and is many times slower.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let content = Rules::standard().compile(&level)?;
    /// # let lever = content.find_prop("lever").unwrap();
    /// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
    /// # let mut world = World::with_seats(content.clone(), 7, 1);
    /// let deeds = world.step_explained(&[pull], &[]);
    /// let writer = deeds.iter().find(|deed| deed.writes.iter().any(|record| record.table == "switch")).unwrap();
    /// assert_eq!((writer.cause, writer.by), (Cause::Command, Some(PlayerId(0).into())));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn step_explained(&mut self, inputs: &[Input], controls: &[Control]) -> Vec<Deed> {
        self.scratch.deeds = Some(Box::default());
        self.step(inputs, controls);
        let mut log = self.scratch.deeds.take().unwrap_or_default();
        log.close(&self.scratch.events);
        log.deeds
    }
}
