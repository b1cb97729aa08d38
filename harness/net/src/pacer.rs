//! When the next tick is due, and when an input takes effect. A peer that is ahead of the others stretches its ticks until
//! they catch up.

use std::time::Duration;

use crate::epoch::ADVANTAGE_PARTS;
use crate::settings::MAX_WINDOW;

/// The most time that a slow caller can make up in one call.
const MAX_BACKLOG: Duration = Duration::from_millis(250);

/// A delay that follows the round trip moves by one tick at a time, this far apart.
const DELAY_STEP_INTERVAL: Duration = Duration::from_millis(250);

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

pub(crate) struct InputDelay {
    pub(crate) ticks: usize,
    /// When it may next move, if it follows the round trip.
    next_step: Option<Duration>,
}

impl InputDelay {
    pub(crate) fn fixed(ticks: usize) -> Self {
        Self { ticks, next_step: None }
    }

    pub(crate) fn start_following(&mut self) {
        self.next_step.get_or_insert_default();
    }

    /// Moves toward the ticks that cover a time. It comes down only with a tick to spare, so that it does not hunt.
    pub(crate) fn follow(&mut self, now: Duration, one_way: Duration, period: Duration) {
        let Some(next_step) = self.next_step.as_mut().filter(|next_step| now >= **next_step) else { return };
        *next_step = now + DELAY_STEP_INTERVAL;
        let needed = one_way.as_nanos().div_ceil(period.as_nanos()).min(MAX_WINDOW as u128) as usize;
        if needed > self.ticks {
            self.ticks += 1;
        } else if needed + 1 < self.ticks {
            self.ticks -= 1;
        }
    }
}

/// The longest that the world has stood still when it should have moved.
#[derive(Default)]
pub(crate) struct StallMeter {
    pub(crate) longest: Duration,
    /// When it last moved, if it has since it last had cause to stand.
    moved_at: Option<Duration>,
}

impl StallMeter {
    pub(crate) fn rest(&mut self) {
        self.moved_at = None;
    }

    pub(crate) fn measure(&mut self, now: Duration, period: Duration, has_moved: bool) {
        if let Some(then) = self.moved_at {
            self.longest = self.longest.max((now - then).saturating_sub(period));
        }
        if has_moved {
            self.moved_at = Some(now);
        }
    }
}
