//! The world, and what each of its unconfirmed ticks last did.
//!
//! A tick is published, as a frame for the replay and as final events, only once every seat's input for it is known.

use std::collections::VecDeque;

use tickwire_replay::Frame;
use tickwire_sim::{Digest, Event, EventId, Input, RewindError, Tick, World};

use super::session::{Rollback, checksum};
use super::{Notice, Stats};

pub(super) type Fault = Box<dyn Fn(&mut World) + Send + Sync>;

/// The latest run of one tick.
struct Run {
    frame: Frame,
    hash: Digest,
    events: Vec<Event>,
    /// Whether `events` may hold some that have not been announced.
    is_new: bool,
    /// What the game has been told of this tick, over all its runs.
    predicted: Vec<(EventId, Event)>,
}

pub(super) struct Timeline {
    pub(super) world: World,
    /// The tick that ggrs is at. Past `last_tick` it runs on without the world, which is how the last inputs get
    /// confirmed.
    pub(super) position: Tick,
    pub(super) last_tick: Tick,
    pub(super) confirmed: Tick,
    /// The ticks after `confirmed`.
    runs: VecDeque<Run>,
    hash: Digest,
    pub(super) fault: Option<(Tick, Fault)>,
    pub(super) stats: Stats,
}

impl Timeline {
    pub(super) fn new(world: World) -> Self {
        let (tick, hash, stats) = (world.tick(), world.hash(), Stats::default());
        Self {
            world,
            position: tick,
            last_tick: Tick::MAX,
            confirmed: tick,
            runs: VecDeque::new(),
            hash,
            fault: None,
            stats,
        }
    }

    /// Makes the next tick final, if it is not after `up_to`.
    pub(super) fn confirm_next(&mut self, up_to: Tick, notices: &mut Vec<Notice>) -> Option<(Frame, Digest)> {
        let Run { frame, hash, events, mut predicted, .. } = self.runs.pop_front_if(|run| run.frame.tick <= up_to)?;
        self.confirmed = frame.tick;
        for (id, event) in EventId::of(&events).into_iter().zip(events) {
            let earlier = predicted.binary_search_by_key(&id, |entry| entry.0).map(|at| predicted.remove(at));
            notices.push(Notice::Confirmed { id, event, was_predicted: earlier.is_ok() });
        }
        notices.extend(predicted.into_iter().map(|(id, event)| Notice::Cancelled(id, event)));
        Some((frame, hash))
    }

    /// Announces what the unconfirmed ticks have newly done.
    pub(super) fn predict(&mut self, notices: &mut Vec<Notice>) {
        for run in self.runs.iter_mut().filter(|run| run.is_new) {
            run.is_new = false;
            for (id, event) in EventId::of(&run.events).into_iter().zip(&run.events) {
                if let Err(at) = run.predicted.binary_search_by_key(&id, |entry| entry.0) {
                    run.predicted.insert(at, (id, event.clone()));
                    notices.push(Notice::Predicted(id, event.clone()));
                }
            }
        }
    }

    /// A copy of the world as it was at an earlier tick.
    pub(super) fn world_at(&self, tick: Tick) -> Result<World, RewindError> {
        let mut world = self.world.clone();
        world.rewind_to(tick).map(|()| world)
    }
}

impl Rollback for Timeline {
    fn save(&mut self) -> (Tick, u128) {
        (self.position, checksum(self.hash))
    }

    fn load(&mut self, tick: Tick) -> Result<(), RewindError> {
        self.position = tick;
        if tick < self.world.tick() {
            self.stats.rollbacks += 1;
            self.stats.ticks_rerun += self.world.tick() - tick;
            self.world.rewind_to(tick)?;
            self.hash = self.world.hash();
        }
        Ok(())
    }

    fn advance(&mut self, inputs: &[Input]) {
        self.position += 1;
        if self.position > self.last_tick {
            return;
        }
        let events = self.world.step(inputs, &[]).to_vec();
        if let Some((_, fault)) = self.fault.as_ref().filter(|(tick, _)| *tick == self.position) {
            fault(&mut self.world);
        }
        let frame = Frame::new(&self.world, inputs, &[]);
        self.hash = frame.hash().unwrap_or_default();
        let run = Run { frame, hash: self.hash, events, is_new: true, predicted: Vec::new() };
        match self.position.checked_sub(self.confirmed + 1).map(|at| self.runs.get_mut(at as usize)) {
            Some(Some(old)) => *old = Run { predicted: std::mem::take(&mut old.predicted), ..run },
            Some(None) => self.runs.push_back(run),
            None => {}
        }
    }
}
