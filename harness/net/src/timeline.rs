//! The world, and what each of its unconfirmed ticks last did.
//!
//! A tick is *complete* once every seat's input for it is known here. A split can still undo it, if the others lack one of
//! ours. It is *confirmed*, as a frame for the replay and as final events, once every member has completed it.
//!
//! A tick is hashed as it becomes complete, so a prediction that is rolled back never is.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use tickwire_replay::Frame;
use tickwire_sim::internal::{SlicedSnapshot, hash_at, step_unhashed, ticks_hashed};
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
    /// Only where a fault was planted.
    hash_before_fault: Option<Digest>,
    events: Vec<Event>,
    /// Whether `events` may hold some that have not been announced.
    is_new: bool,
    /// What the game has been told of this tick, over all its runs.
    predicted: BTreeMap<EventId, Event>,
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
    /// A keyframe that is being made, or that waits for its tick to be agreed.
    pub(crate) keyframe: Option<SlicedSnapshot>,
    pub(crate) fault: Option<PlantedFault>,
    pub(crate) rollbacks: u64,
    pub(crate) ticks_rerun: u64,
    /// What to add to the world's own count, wrapping.
    ticks_hashed_before: u64,
}

fn add_hash(world: &mut World, frame: &mut Frame) -> Digest {
    let hash = hash_at(world, frame.tick).expect("the journal reaches every tick that is not confirmed");
    frame.set_hash(hash);
    hash
}

impl Timeline {
    pub(crate) fn new(mut world: World, fault: Option<PlantedFault>) -> Self {
        // The journal is cut back by hand, to the last agreed tick.
        world.set_history(0);
        let tick = world.tick();
        Self {
            ticks_hashed_before: ticks_hashed(&world).wrapping_neg(),
            world,
            position: tick,
            complete: tick,
            confirmed: tick,
            confirmed_inputs: Vec::new(),
            runs: VecDeque::new(),
            keyframe: None,
            fault,
            rollbacks: 0,
            ticks_rerun: 0,
        }
    }

    /// Cuts the journal back to a tick, but leaves what a game needs to draw: as many ticks as one call can make up.
    pub(crate) fn keep_from(&mut self, tick: Tick) {
        const DRAWN_TICKS: Tick = 16;
        /// What a slow keyframe has held is let go over several calls.
        const MOST_DROPPED: Tick = 64;
        let unfinished = self.keyframe.as_ref().filter(|keyframe| !keyframe.is_done());
        let tick =
            unfinished.map_or(tick, |keyframe| keyframe.tick().min(tick)).min(self.world.oldest_tick() + MOST_DROPPED);
        self.world.set_history(self.world.tick().saturating_sub(tick).max(DRAWN_TICKS) as usize);
    }

    pub(crate) fn ticks_hashed(&self) -> u64 {
        self.ticks_hashed_before.wrapping_add(ticks_hashed(&self.world))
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
        self.ticks_hashed_before = self.ticks_hashed_before.wrapping_add(old.ticks_hashed());
        self.confirmed_inputs.clone_from(&old.confirmed_inputs);
    }

    pub(crate) fn rewind_to(&mut self, tick: Tick) -> Result<(), RewindError> {
        self.position = tick;
        if tick < self.world.tick() {
            self.world.rewind_to(tick)?;
        }
        Ok(())
    }

    /// Runs the next tick, for the first time or again.
    pub(crate) fn run(&mut self, inputs: &[Input], controls: &[Control]) {
        self.position += 1;
        self.world.set_history(usize::MAX);
        let events = step_unhashed(&mut self.world, inputs, controls).to_vec();
        let mut frame = Frame::unhashed(self.world.tick(), inputs, controls);
        let mut hash_before_fault = None;
        if let Some(fault) = self.fault.as_ref().filter(|fault| fault.tick == self.position) {
            hash_before_fault = hash_at(&mut self.world, frame.tick);
            (fault.apply)(&mut self.world);
        }
        if self.position <= self.complete {
            add_hash(&mut self.world, &mut frame);
        }
        self.world.set_confirmed_tick(self.confirmed);
        let run = SimulatedTick { frame, hash_before_fault, events, is_new: true, predicted: BTreeMap::new() };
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
        let run = self.runs.get_mut((self.complete - self.confirmed) as usize).filter(|run| run.frame.tick <= up_to)?;
        self.complete = run.frame.tick;
        let hash = add_hash(&mut self.world, &mut run.frame);
        Some(CompleteFrame { frame: run.frame.clone(), hash_after_step: run.hash_before_fault.unwrap_or(hash) })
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
            notices.push(Notice::Confirmed { id, event, was_predicted: predicted.remove(&id).is_some() });
        }
        notices.extend(predicted.into_iter().map(|(id, event)| Notice::Cancelled { id, event }));
        Some(frame)
    }

    /// Announces what the unconfirmed ticks have newly done.
    pub(crate) fn announce_predictions(&mut self, notices: &mut Vec<Notice>) {
        for run in self.runs.iter_mut().filter(|run| run.is_new) {
            run.is_new = false;
            for (id, event) in EventId::of(&run.events).into_iter().zip(&run.events) {
                if let Entry::Vacant(unannounced) = run.predicted.entry(id) {
                    unannounced.insert(event.clone());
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
