//! The world, and what each of its unconfirmed ticks last did.
//!
//! A tick is *complete* once every seat's input for it is known here. A split can still undo it, if the others lack one of
//! ours. It is *confirmed*, as a frame for the replay and as final events, once every member has completed it.

use std::collections::VecDeque;
use std::sync::Arc;

use tickwire_replay::Frame;
use tickwire_sim::{Control, Digest, Event, EventId, Input, RewindError, Tick, World};

use crate::Notice;

/// What to do to the world after every run of a tick.
#[derive(Clone)]
pub(crate) struct PlantedFault {
    pub(crate) tick: Tick,
    pub(crate) apply: Arc<dyn Fn(&mut World) + Send + Sync>,
}

pub(crate) struct CompleteFrame {
    pub(crate) frame: Frame,
    /// It differs from the frame's if the state was changed outside the step.
    pub(crate) hash_after_step: Digest,
}

/// The latest run of one tick.
struct SimulatedTick {
    frame: Frame,
    hash_after_step: Digest,
    events: Vec<Event>,
    /// Whether `events` may hold some that have not been announced.
    is_new: bool,
    /// What the game has been told of this tick, over all its runs.
    predicted: Vec<(EventId, Event)>,
}

pub(crate) struct Timeline {
    pub(crate) world: World,
    /// The tick that the session is at. It passes the world's only after the match's last tick.
    pub(crate) position: Tick,
    pub(crate) complete: Tick,
    pub(crate) confirmed: Tick,
    /// The inputs of the confirmed tick, if it ran here.
    pub(crate) confirmed_inputs: Vec<Input>,
    /// The ticks after `confirmed`.
    runs: VecDeque<SimulatedTick>,
    pub(crate) hash: Digest,
    pub(crate) fault: Option<PlantedFault>,
    pub(crate) rollbacks: u64,
    pub(crate) ticks_rerun: u64,
}

impl Timeline {
    pub(crate) fn new(mut world: World, fault: Option<PlantedFault>) -> Self {
        // The journal is cut back by hand, to the last agreed tick.
        world.set_history(0);
        let tick = world.tick();
        let hash = world.hash();
        Self {
            world,
            position: tick,
            complete: tick,
            confirmed: tick,
            confirmed_inputs: Vec::new(),
            runs: VecDeque::new(),
            hash,
            fault,
            rollbacks: 0,
            ticks_rerun: 0,
        }
    }

    /// Cuts the journal back to a tick, but leaves what a game needs to draw: as many ticks as one call can make up.
    pub(crate) fn keep_from(&mut self, tick: Tick) {
        const DRAWN_TICKS: Tick = 16;
        self.world.set_history(self.world.tick().saturating_sub(tick).max(DRAWN_TICKS) as usize);
    }

    /// Goes on from another world at the confirmed tick.
    pub(crate) fn replace(&mut self, world: World, notices: &mut Vec<Notice>) {
        self.cancel_after(self.confirmed, notices);
        let mut next = Self::new(world, self.fault.take());
        next.continue_from(self);
        *self = next;
    }

    /// Takes over the running totals of the timeline that this one replaces.
    pub(crate) fn continue_from(&mut self, old: &Self) {
        self.rollbacks = old.rollbacks;
        self.ticks_rerun = old.ticks_rerun;
        self.confirmed_inputs.clone_from(&old.confirmed_inputs);
    }

    pub(crate) fn rewind_to(&mut self, tick: Tick) -> Result<(), RewindError> {
        self.position = tick;
        if tick < self.world.tick() {
            self.world.rewind_to(tick)?;
            self.hash = self.world.hash();
        }
        Ok(())
    }

    /// Runs the next tick, for the first time or again.
    pub(crate) fn run(&mut self, inputs: &[Input], controls: &[Control]) {
        self.position += 1;
        self.world.set_history(usize::MAX);
        let events = self.world.step(inputs, controls).to_vec();
        let mut frame = Frame::new(&self.world, inputs, controls);
        let hash_after_step = frame.hash().unwrap_or_default();
        if let Some(fault) = self.fault.as_ref().filter(|fault| fault.tick == self.position) {
            (fault.apply)(&mut self.world);
            frame = Frame::new(&self.world, inputs, controls);
        }
        self.hash = frame.hash().unwrap_or_default();
        self.world.set_confirmed_tick(self.confirmed);
        let run = SimulatedTick { frame, hash_after_step, events, is_new: true, predicted: Vec::new() };
        match self.position.checked_sub(self.confirmed + 1).map(|at| self.runs.get_mut(at as usize)) {
            Some(Some(old)) => *old = SimulatedTick { predicted: std::mem::take(&mut old.predicted), ..run },
            Some(None) => self.runs.push_back(run),
            None => {}
        }
    }

    /// Runs the unconfirmed ticks again with their last inputs, so that the picture does not jump back.
    pub(crate) fn repeat_predictions(&mut self) {
        while let Some(run) = self.runs.get((self.position - self.confirmed) as usize) {
            let Frame { inputs, controls, .. } = run.frame.clone();
            self.run(&inputs, &controls);
        }
    }

    /// The frames that are complete and not confirmed.
    pub(crate) fn unconfirmed_frames(&self) -> impl Iterator<Item = &Frame> {
        self.runs.iter().map(|run| &run.frame).take_while(|frame| frame.tick <= self.complete)
    }

    /// Counts the next tick as complete, if it has run and is not after `up_to`.
    pub(crate) fn complete_next(&mut self, up_to: Tick) -> Option<CompleteFrame> {
        let up_to = up_to.min(self.world.tick());
        let run = self.runs.get((self.complete - self.confirmed) as usize).filter(|run| run.frame.tick <= up_to)?;
        self.complete = run.frame.tick;
        Some(CompleteFrame { frame: run.frame.clone(), hash_after_step: run.hash_after_step })
    }

    /// Makes the next tick final, if it is complete and not after `up_to`.
    pub(crate) fn confirm_next(&mut self, up_to: Tick, notices: &mut Vec<Notice>) -> Option<Frame> {
        let up_to = up_to.min(self.complete);
        let SimulatedTick { frame, events, mut predicted, .. } =
            self.runs.pop_front_if(|run| run.frame.tick <= up_to)?;
        self.confirmed_inputs.clone_from(&frame.inputs);
        self.confirmed = frame.tick;
        self.world.set_confirmed_tick(self.confirmed);
        for (id, event) in EventId::of(&events).into_iter().zip(events) {
            let earlier = predicted.binary_search_by_key(&id, |entry| entry.0).map(|at| predicted.remove(at));
            notices.push(Notice::Confirmed { id, event, was_predicted: earlier.is_ok() });
        }
        notices.extend(predicted.into_iter().map(|(id, event)| Notice::Cancelled { id, event }));
        Some(frame)
    }

    /// Announces what the unconfirmed ticks have newly done.
    pub(crate) fn announce_predictions(&mut self, notices: &mut Vec<Notice>) {
        for run in self.runs.iter_mut().filter(|run| run.is_new) {
            run.is_new = false;
            for (id, event) in EventId::of(&run.events).into_iter().zip(&run.events) {
                if let Err(at) = run.predicted.binary_search_by_key(&id, |entry| entry.0) {
                    run.predicted.insert(at, (id, event.clone()));
                    notices.push(Notice::Predicted { id, event: event.clone() });
                }
            }
        }
    }

    /// Settles the predictions of the ticks after one, which will never run.
    pub(crate) fn cancel_after(&mut self, tick: Tick, notices: &mut Vec<Notice>) {
        let kept = self.runs.partition_point(|run| run.frame.tick <= tick);
        notices.extend(
            self.runs.drain(kept..).flat_map(|run| run.predicted).map(|(id, event)| Notice::Cancelled { id, event }),
        );
    }

    /// Takes back all that is not confirmed.
    pub(crate) fn rewind_to_confirmed(&mut self, notices: &mut Vec<Notice>) {
        self.cancel_after(self.confirmed, notices);
        self.complete = self.confirmed;
        self.rewind_to(self.confirmed).expect("the journal reaches the confirmed tick");
    }

    /// A copy of the world as it was at an earlier tick.
    pub(crate) fn world_at(&self, tick: Tick) -> Result<World, RewindError> {
        let mut world = self.world.clone();
        world.rewind_to(tick).map(|()| world)
    }
}
