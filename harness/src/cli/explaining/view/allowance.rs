//! How many events a page lists. A storm of signals has over 10,000 a tick, which nobody can read and no browser holds.

use tickwire_sim::{Cause, Event, Happening};

/// How many can come at once.
const BURST: u32 = 50_000;
/// How many can come on every tick, for ever.
const PER_TICK: u32 = 32;
/// How many events a step of a chain counts for.
const STEP_COST: u32 = 4;

#[derive(Clone, Default)]
pub(super) struct Allowance {
    /// Signals have their own, so that a storm of them crowds nothing else out.
    spent_on_signals: u32,
    spent_on_others: u32,
    /// On the steps of chains, which are longer than events.
    spent_on_steps: u32,
}

impl Allowance {
    pub(super) fn begin_tick(&mut self) {
        for spent in [&mut self.spent_on_signals, &mut self.spent_on_others, &mut self.spent_on_steps] {
            *spent = spent.saturating_sub(PER_TICK);
        }
    }

    pub(super) fn admits_step(&mut self) -> bool {
        let has_room = self.spent_on_steps < BURST;
        self.spent_on_steps += if has_room { STEP_COST } else { 0 };
        has_room
    }

    /// Whether to list an event. A player's command always is.
    pub(super) fn admits(&mut self, event: &Event) -> bool {
        let spent = match (event.cause, &event.what) {
            (Cause::Command, Happening::Succeeded { .. } | Happening::Refused { .. }) => return true,
            (Cause::Signal { .. }, _) => &mut self.spent_on_signals,
            _ => &mut self.spent_on_others,
        };
        let has_room = *spent < BURST;
        *spent += u32::from(has_room);
        has_room
    }
}
