//! An opt-in log of the last interaction events, for a debug overlay. It is outside the hash, and rewinds.

use alloc::collections::VecDeque;

use super::World;
use crate::kernel::data::{ActorId, PropId, Tag};
use crate::kernel::messages::{Command, Event, Happening, Outcome};
use crate::kernel::num::Tick;

const KEPT: usize = 256;

/// One interaction event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TraceEntry {
    /// Its tick.
    pub tick: Tick,
    /// Its [`Happening::name`].
    pub kind: &'static str,
    /// The actor.
    pub source: ActorId,
    /// The prop, if there is one.
    pub target: Option<PropId>,
    /// The verb, if there is one.
    pub verb: Option<Tag>,
    /// How the command ended, if one did.
    pub result: Option<Outcome>,
    /// The refusal's sentence, or nothing.
    pub message: &'static str,
}

impl TraceEntry {
    fn of(event: &Event) -> Option<Self> {
        let (source, command, prop, result, message) = match event.what {
            Happening::Succeeded { actor, command } => (actor, Some(command), None, Some(Outcome::Success), ""),
            Happening::Refused { actor, command, refusal } => {
                (actor, command, None, Some(refusal.outcome()), refusal.message())
            }
            Happening::TargetFound { actor, prop }
            | Happening::TargetLost { actor, prop }
            | Happening::HoldStarted { actor, prop, .. }
            | Happening::HoldCancelled { actor, prop }
            | Happening::Opened { actor, prop }
            | Happening::Closed { actor, prop, .. } => (actor, None, Some(prop), None, ""),
            _ => return None,
        };
        let verb = if let Some(Command::Verb { verb, .. }) = command { Some(verb) } else { None };
        let target = prop.or_else(|| command?.target());
        Some(Self { tick: event.tick, kind: event.what.name(), source, target, verb, result, message })
    }
}

impl World {
    /// Turns the trace on or off.
    pub fn set_trace(&mut self, on: bool) {
        self.trace = on.then(|| self.trace.take().unwrap_or_default());
    }

    /// The last 256 interaction events, oldest first.
    pub fn trace(&self) -> impl Iterator<Item = &TraceEntry> {
        self.trace.iter().flat_map(|trace| trace.iter().skip(trace.len().saturating_sub(KEPT)))
    }

    /// Keeps enough that a rewind to any tick in the journal still leaves 256.
    pub(super) fn extend_trace(&mut self) {
        let oldest = self.oldest_tick();
        if let Some(trace) = &mut self.trace {
            trace.extend(self.scratch.events.iter().filter_map(TraceEntry::of));
            trace.drain(..trace.partition_point(|entry| entry.tick <= oldest).saturating_sub(KEPT));
        }
    }
}

pub(super) type Trace = VecDeque<TraceEntry>;
