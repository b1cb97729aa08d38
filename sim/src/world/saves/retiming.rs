//! Moves a save's times to the clock of the world that takes it, which may have run on and may tick at another rate.

use alloc::borrow::Cow;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{Remembered, SavedGame};
use crate::kernel::data::Value;
use crate::kernel::store::{Record, Table};

#[derive(Clone, Copy)]
pub(super) struct Retiming {
    then: u64,
    now: u64,
    old_rate: u32,
    new_rate: u32,
}

impl Retiming {
    /// A save of format 1 does not say its rate, and is taken to have the level's.
    pub(super) fn new(save: &SavedGame, now: u64, new_rate: u32) -> Self {
        let old_rate = save.origin.as_ref().map_or(new_rate, |origin| origin.tick_rate.max(1));
        Self { then: save.played_ticks, now, old_rate, new_rate }
    }

    /// As a duration does, it rounds to the nearest tick, and to at least one unless it is zero.
    pub(super) fn scale(self, ticks: u64) -> u64 {
        let scaled =
            (u128::from(ticks) * u128::from(self.new_rate) + u128::from(self.old_rate / 2)) / u128::from(self.old_rate);
        u64::try_from(scaled).unwrap_or(u64::MAX).max(ticks.min(1))
    }

    pub(super) fn moment(self, stored: u64) -> u64 {
        match stored.checked_sub(self.then) {
            Some(ahead) => self.now.saturating_add(self.scale(ahead)),
            None => self.now.saturating_sub(self.scale(self.then - stored)),
        }
    }

    /// At a slower rate, timers of several ticks come due on one. They are numbered again, in the order that they had.
    pub(super) fn keep_timers_apart(self, records: &[Record]) -> Cow<'_, [Record]> {
        if self.new_rate >= self.old_rate {
            return records.into();
        }
        let mut records: Vec<Record> = records.into();
        let mut orders = BTreeMap::new();
        visit_timers(&mut records, &mut |due, order| _ = orders.insert((due, *order), 0));
        let mut counts = BTreeMap::new();
        for (&(due, _), order) in &mut orders {
            let count = counts.entry(self.moment(due)).or_insert(0);
            *order = *count;
            *count += 1;
        }
        visit_timers(&mut records, &mut |due, order| *order = orders[&(due, *order)]);
        records.into()
    }
}

/// A remembered level keeps its own time until the players come back.
fn visit_timers(records: &mut [Record], visit: &mut dyn FnMut(u64, &mut i128)) {
    for record in records.iter_mut().filter(|record| record.table != Remembered::NAME) {
        visit_timers_in(&mut record.key, visit);
        visit_timers_in(&mut record.value, visit);
    }
}

/// A [`TimerId`](crate::TimerId) is known by its two fields, in a game's own tables too.
fn visit_timers_in(value: &mut Value, visit: &mut dyn FnMut(u64, &mut i128)) {
    match value {
        Value::Table(entries) => match &mut entries[..] {
            [(first, Value::Int(due)), (second, Value::Int(order))] if first == "due" && second == "order" => {
                visit(u64::try_from(*due).unwrap_or(0), order);
            }
            entries => {
                for (_, part) in entries {
                    visit_timers_in(part, visit);
                }
            }
        },
        Value::List(parts) => {
            for part in parts {
                visit_timers_in(part, visit);
            }
        }
        _ => {}
    }
}
