//! Timers, in a table ordered by due tick and then by order of scheduling. Only due ones are visited.
//!
//! A duration D begun on tick N ends on tick N + D.

use serde::{Deserialize, Serialize};

use crate::data::{ActorId, PropId, Tag, Thing};
use crate::num::{Fx, Moment};
use crate::store::{Store, Table};
use crate::tick::{Cause, Ctx, View};

/// A pending timer. Keep it in state to cancel it, and forget it when it fires: the id may then be used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TimerId {
    due: Moment,
    order: u32,
}

impl TimerId {
    /// When it fires.
    pub const fn due(self) -> Moment {
        self.due
    }

    /// How far through a run of `ticks` that ends with this timer the world is, from 0 to 1.
    pub fn progress(self, view: &View, ticks: u32) -> Fx {
        view.now().after(ticks).progress(self.due, ticks)
    }

    /// The place after every other timer of table `T` that is due then.
    pub(super) fn next<T: Table<Key = Self>>(store: &Store, due: Moment) -> Self {
        let last = store.last_key::<T>(Self { due, order: 0 }..=Self { due, order: u32::MAX });
        Self { due, order: last.map_or(0, |last| last.order.saturating_add(1)) }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub(crate) owner: Thing,
    /// The system to wake, or with none the owner's kind.
    pub(crate) system: Option<Tag>,
    pub(crate) code: u32,
    by: Option<ActorId>,
    ticks: u32,
}

impl Table for Timer {
    const NAME: &str = "timer";
    const SAVED: bool = true;
    type Key = TimerId;
}

impl View {
    #[inline]
    pub(super) fn first_due<T: Table<Key = TimerId>>(&self) -> Option<TimerId> {
        self.iter::<T>().next().map(|(id, _)| id).filter(|id| id.due <= self.now())
    }
}

impl Ctx<'_> {
    /// Calls a prop's [`PropKind::timer`](crate::PropKind::timer) with `code` after so many ticks, at least one.
    pub fn wake_prop(&mut self, prop: PropId, ticks: u32, code: u32) -> TimerId {
        self.schedule(prop.into(), None, ticks, code)
    }

    /// Calls the [`System::timer`](crate::System::timer) of the system with a name after so many ticks, at least one.
    pub fn wake_system(&mut self, system: &str, owner: impl Into<Thing>, ticks: u32, code: u32) -> TimerId {
        self.schedule(owner.into(), Some(Tag::new(system)), ticks, code)
    }

    fn schedule(&mut self, owner: Thing, system: Option<Tag>, ticks: u32, code: u32) -> TimerId {
        let ticks = ticks.max(1);
        let id = TimerId::next::<Timer>(&self.store, self.now().after(ticks));
        let timer = Timer { owner, system, code, by: self.by, ticks };
        if self.is_explaining() {
            self.note_start(&(id, timer));
        }
        self.set(id, timer);
        id
    }

    /// Stops a timer, if there is one, and clears the place where it was kept.
    pub fn cancel(&mut self, timer: &mut Option<TimerId>) {
        if let Some(id) = timer.take() {
            self.remove::<Timer>(id);
        }
    }

    /// Takes the next due timer, and begins its chain.
    #[inline]
    pub(crate) fn next_timer(&mut self) -> Option<Timer> {
        let id = self.first_due::<Timer>()?;
        let timer = *self.get::<Timer>(id)?;
        self.begin(Cause::Timer { owner: timer.owner, waited: timer.ticks }, timer.by);
        if self.is_explaining() {
            self.note_answer(&(id, timer), None);
        }
        self.remove::<Timer>(id)
    }
}
