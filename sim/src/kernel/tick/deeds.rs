//! A tick told as deeds: each command, timer or signal that it handled, with what that wrote and set going.
//!
//! The log is kept only for [`World::step_explained`](crate::World::step_explained), and changes no state.

use alloc::vec::Vec;

use serde::Serialize;

use super::Ctx;
use crate::kernel::data::{ActorId, AnyValue, PropId, Value, encode};
use crate::kernel::messages::{Cause, Event};
use crate::kernel::store::{Record, Table};

/// Ties a signal or a timer to the deed that sent or set it, on that tick or an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias("CausalLink"))]
pub struct Link([u8; 16]);

impl Link {
    fn of(what: &impl Serialize) -> Self {
        Self(blake3::hash(&encode(what).unwrap_or_default()).as_bytes().as_chunks::<16>().0[0])
    }
}

/// One thing that a tick handled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("TraceStep"))]
pub struct Deed {
    /// What it was.
    pub cause: Cause,
    /// The actor who started it, however many wires and delays ago.
    pub by: Option<ActorId>,
    /// The prop that the signal was for, if it was one.
    pub to: Option<PropId>,
    /// The earlier deed of this tick that it was part of, by its place in the list.
    pub within: Option<usize>,
    /// The signal or timer that it handled.
    pub answers: Option<Link>,
    /// The signals and timers that it set going.
    pub starts: Vec<Link>,
    /// Its events.
    pub events: Vec<Event>,
    /// The records that it changed, in order. One that it removed has a value of nothing, and one with no fields
    /// an empty table.
    pub writes: Vec<Record>,
}

#[derive(Clone, Default)]
pub(crate) struct DeedLog {
    pub(crate) deeds: Vec<Deed>,
    /// The deed being done.
    pub(super) current: usize,
    /// How many of the tick's events have been given to deeds.
    events_seen: usize,
}

impl DeedLog {
    fn deed(&mut self) -> Option<&mut Deed> {
        self.deeds.get_mut(self.current)
    }

    /// Gives the deed being done the events that it has emitted so far.
    pub(crate) fn close(&mut self, events: &[Event]) {
        let fresh = &events[core::mem::replace(&mut self.events_seen, events.len())..];
        if let Some(deed) = self.deed() {
            deed.events.extend_from_slice(fresh);
        }
    }
}

impl Ctx<'_> {
    #[inline]
    pub(crate) fn is_explaining(&self) -> bool {
        self.scratch.deeds.is_some()
    }

    /// Begins a deed with the context's cause.
    #[cold]
    pub(crate) fn note_deed(&mut self) {
        let Some(log) = &mut self.scratch.deeds else { return };
        log.close(&self.scratch.events);
        log.current = log.deeds.len();
        let (starts, events, writes) = Default::default();
        let cause = self.cause;
        let by = self.by;
        log.deeds.push(Deed { cause, by, to: None, within: None, answers: None, starts, events, writes });
    }

    /// The deed being done, to go back to.
    #[inline]
    pub(super) fn current_deed(&self) -> Option<usize> {
        self.scratch.deeds.as_ref().map(|log| log.current)
    }

    /// Goes back to a deed, of which those begun since were part.
    #[cold]
    pub(super) fn resume_deed(&mut self, outer: usize) {
        let Some(log) = &mut self.scratch.deeds else { return };
        log.close(&self.scratch.events);
        let cause = log.deeds.get(outer).map(|deed| deed.cause);
        if let Some(inner) = log.deed().filter(|inner| Some(inner.cause) == cause && inner.cause != Cause::System) {
            inner.within = Some(outer);
        }
        log.current = outer;
    }

    #[cold]
    pub(crate) fn note_answer(&mut self, what: &impl Serialize, to: Option<PropId>) {
        if let Some(deed) = self.scratch.deeds.as_mut().and_then(|log| log.deed()) {
            deed.answers = Some(Link::of(what));
            deed.to = to;
        }
    }

    #[cold]
    pub(crate) fn note_start(&mut self, what: &impl Serialize) {
        if let Some(deed) = self.scratch.deeds.as_mut().and_then(|log| log.deed()) {
            deed.starts.push(Link::of(what));
        }
    }

    /// Call it before the write.
    #[cold]
    pub(super) fn note_write<T: Table>(&mut self, key: T::Key, record: Option<&T>) {
        if self.get::<T>(key) != record {
            self.note_record(self.store.name_of::<T>(), &key, record.map(|record| record as &dyn AnyValue));
        }
    }

    fn note_record(&mut self, table: &str, key: &dyn AnyValue, record: Option<&dyn AnyValue>) {
        let value = record.map_or(Value::Null, |record| match record.describe(self.content) {
            Ok(Value::Null) | Err(_) => Value::Table(Vec::new()),
            Ok(fields) => fields,
        });
        let written = Record { table: table.into(), key: key.describe(self.content).unwrap_or(Value::Null), value };
        if let Some(deed) = self.scratch.deeds.as_mut().and_then(|log| log.deed()) {
            deed.writes.push(written);
        }
    }
}
