//! The driver's account of events under rollback, for a rollback loop that is not the driver's.

use std::fmt;

use tickwire_sim::internal::hash_at;
use tickwire_sim::{Input, RewindError, Tick, World};

use crate::Notice;
use crate::timeline::Timeline;

/// A world, and which of its events have been predicted, confirmed and cancelled.
pub struct Predictions {
    timeline: Timeline,
    notices: Vec<Notice>,
}

impl Predictions {
    /// Begins at the world's tick, which is confirmed.
    pub fn new(world: World) -> Self {
        Self { timeline: Timeline::new(world, None), notices: Vec::new() }
    }

    /// The world as it is predicted.
    pub fn world(&self) -> &World {
        &self.timeline.world
    }

    /// Runs the next tick, for the first time or again.
    pub fn step(&mut self, inputs: &[Input]) {
        self.timeline.run(inputs, &[]);
        // Such a loop asks for every tick's hash, which would otherwise digest all the unconfirmed ticks each time.
        hash_at(&mut self.timeline.world, self.timeline.position);
    }

    /// Goes back to a tick. What is confirmed stays.
    pub fn rewind_to(&mut self, tick: Tick) -> Result<(), RewindError> {
        self.timeline.rewind_to(tick)
    }

    /// Makes the ticks up to this one final.
    pub fn confirm(&mut self, tick: Tick) {
        while self.timeline.complete_next(tick).is_some() {
            self.timeline.confirm_next(tick, &mut self.notices);
        }
        self.timeline.keep_from(self.timeline.confirmed);
    }

    /// What is new since the last call.
    pub fn take_notices(&mut self) -> Vec<Notice> {
        self.timeline.announce_predictions(&mut self.notices);
        std::mem::take(&mut self.notices)
    }
}

impl fmt::Debug for Predictions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictions").field("world", self.world()).finish_non_exhaustive()
    }
}
