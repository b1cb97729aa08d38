//! Which node began each signal and timer that is still to come.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use tickwire_sim::{Cause, Deed, Link, Value, World};

use super::NodeId;

const TIMER_TABLE: &str = "timer";
const MOVING_TABLE: &str = "tickwire:moving";

/// The timers that one deed set. A timer can be cancelled, and its link is then never answered.
#[derive(Clone)]
struct Timers {
    /// Their keys in the store, as bytes.
    keys: Vec<Vec<u8>>,
    /// How many of the deed's other links are still to come. A link does not say which sort it is.
    signals_left: Cell<usize>,
}

#[derive(Clone)]
struct Starter {
    node: NodeId,
    timers: Option<Rc<Timers>>,
}

#[derive(Default)]
pub(super) struct Pending {
    starters: BTreeMap<Link, VecDeque<Starter>>,
}

/// A copy counts its own signals. The links of one deed still share a count.
impl Clone for Pending {
    fn clone(&self) -> Self {
        let mut starters = self.starters.clone();
        let mut copies = BTreeMap::new();
        for timers in starters.values_mut().flatten().filter_map(|starter| starter.timers.as_mut()) {
            *timers = copies.entry(Rc::as_ptr(timers)).or_insert_with(|| Rc::new(Timers::clone(timers))).clone();
        }
        Self { starters }
    }
}

impl Pending {
    pub(super) fn len(&self) -> usize {
        self.starters.len()
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.starters.values().flatten().map(|starter| starter.node)
    }

    /// Puts all that a deed set going down to a node.
    pub(super) fn add(&mut self, deed: &Deed, node: NodeId) {
        let set = deed.writes.iter().filter(|write| write.table == TIMER_TABLE && write.value != Value::Null);
        let keys: Vec<Vec<u8>> = set.map(|write| write.key.to_bytes()).collect();
        let signals_left = Cell::new(deed.starts.len().saturating_sub(keys.len()));
        let timers = (!keys.is_empty()).then(|| Rc::new(Timers { keys, signals_left }));
        for &link in &deed.starts {
            self.starters.entry(link).or_default().push_back(Starter { node, timers: timers.clone() });
        }
    }

    /// The node that began what a deed answers.
    pub(super) fn take(&mut self, deed: &Deed) -> Option<NodeId> {
        let link = deed.answers?;
        let starters = self.starters.get_mut(&link)?;
        let wrote = |table: &str| deed.writes.iter().any(|write| write.table == table);
        // A moving prop answers one link on every tick, until it stops or is sent off afresh.
        if matches!(deed.cause, Cause::Timer { .. })
            && !wrote(MOVING_TABLE)
            && deed.writes.first().is_none_or(|it| it.table != TIMER_TABLE || it.value != Value::Null)
        {
            return starters.front().map(|starter| starter.node);
        }
        let first = starters.pop_front()?;
        if starters.is_empty() {
            self.starters.remove(&link);
        }
        if let Some(timers) = first.timers.filter(|_| matches!(deed.cause, Cause::Signal { .. })) {
            timers.signals_left.update(|left| left.saturating_sub(1));
        }
        Some(first.node)
    }

    pub(super) fn forget_cancelled(&mut self, world: &World) {
        if self.starters.values().flatten().all(|starter| starter.timers.is_none()) {
            return;
        }
        let Ok(records) = world.records() else { return };
        let running: BTreeSet<Vec<u8>> =
            records.iter().filter(|record| record.table == TIMER_TABLE).map(|record| record.key.to_bytes()).collect();
        let can_come =
            |timers: &Rc<Timers>| timers.signals_left.get() > 0 || timers.keys.iter().any(|key| running.contains(key));
        self.starters.retain(|_, starters| {
            starters.retain(|starter| starter.timers.as_ref().is_none_or(can_come));
            !starters.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use tickwire_levels::files::{Source, compile_level};
    use tickwire_sim::Rules;

    use super::*;

    #[test]
    fn a_signal_that_comes_in_one_copy_is_still_awaited_in_another() {
        let level = "prop = [{ id = 'r', kind = 'relay' }]
            script = [{ id = 's', on = { after = '1t' }, then = [{ signal = 'r' }, { start_timer = 't', time = 1 }] }]";
        let level = compile_level(&Rules::standard(), Source::new("l.toml", level)).unwrap().content;
        let mut world = World::with_seats(level, 0, 0);
        let deeds: Vec<Deed> = (0..2).flat_map(|_| world.step_explained(&[], &[])).collect();
        let mut first = Pending::default();
        first.add(deeds.iter().find(|deed| deed.starts.len() == 2).unwrap(), 7);
        let second = first.clone();
        assert_eq!(deeds.iter().find_map(|deed| first.take(deed)), Some(7));
        let awaited = |pending: &Pending| {
            let timers = pending.starters.values().flatten().filter_map(|starter| starter.timers.as_ref());
            timers.map(|timers| timers.signals_left.get()).collect::<Vec<_>>()
        };
        assert_eq!([awaited(&first), awaited(&second)], [vec![0], vec![1, 1]]);
    }
}
