//! When the next tick is due. A peer that is ahead of the others stretches its ticks until they catch up.

use std::time::Duration;

use crate::epoch::ADVANTAGE_PARTS;

/// The most time that a slow caller can make up in one call.
const MAX_BACKLOG: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(crate) struct TickPacer {
    due: Duration,
}

impl TickPacer {
    /// How long until the next tick. A little early counts as on time, or a game whose frames are as long as its
    /// ticks would run none in one frame and two in the next.
    pub(crate) fn wait(&self, now: Duration, period: Duration) -> Duration {
        self.due.saturating_sub(now + period / 8)
    }

    /// Counts a tick as run, by a peer that is `advantage` parts of a tick ahead of the slowest.
    pub(crate) fn ran(&mut self, now: Duration, period: Duration, advantage: i32) {
        let excess = (advantage - ADVANTAGE_PARTS * 3 / 4).clamp(0, 4 * ADVANTAGE_PARTS).unsigned_abs();
        self.due =
            self.due.max(now.saturating_sub(MAX_BACKLOG)) + period + period * excess / (12 * ADVANTAGE_PARTS as u32);
    }

    /// Leaves a tick due, but lets no more than one more pile up behind it. Says how many ticks' time was lost.
    pub(crate) fn stalled(&mut self, now: Duration, period: Duration) -> u64 {
        let lost = (now.saturating_sub(self.due).as_nanos() / period.as_nanos()).min(u32::MAX.into()) as u32;
        self.due += period * lost;
        lost.into()
    }
}
