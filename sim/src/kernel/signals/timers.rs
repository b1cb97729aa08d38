//! Timers, in a table ordered by due tick and then by order of scheduling. Only due ones are visited.
//!
//! A duration D begun on tick N ends on tick N + D.

use serde::{Deserialize, Serialize};

use crate::kernel::data::{ActorId, DataError, Names, PropId, Tag, Thing, Value, did_you_mean};
use crate::kernel::messages::Cause;
use crate::kernel::num::tick_count;
use crate::kernel::num::{Fx, Moment};
use crate::kernel::store::{Record, Store, Table};
use crate::kernel::tick::{Ctx, OnDue, Registry, View};
use crate::kernel::versions::Quirk;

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
    pub(crate) fn next<T: Table<Key = Self>>(store: &Store, due: Moment) -> Self {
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
    #[serde(deserialize_with = "tick_count")]
    pub(crate) ticks: u32,
}

impl Table for Timer {
    const NAME: &str = "timer";
    type Key = TimerId;
}

#[inline]
pub(crate) fn first_due<T: Table<Key = TimerId>>(view: &View) -> Option<TimerId> {
    view.iter::<T>().next().map(|(id, _)| id).filter(|id| id.due <= view.now())
}

impl Ctx<'_> {
    /// Calls a prop's [`PropKind::timer`](crate::PropKind::timer) with `code` after so many ticks, at least one.
    pub fn wake_prop(&mut self, prop: PropId, ticks: u32, code: u32) -> TimerId {
        schedule_timer(self, prop.into(), None, ticks, code)
    }

    /// Calls the [`System::timer`](crate::System::timer) of the system with a name after so many ticks, at least one.
    ///
    /// # Panics
    /// If no system of that name was added to the rules.
    #[track_caller]
    pub fn wake_system(&mut self, system: &str, owner: impl Into<Thing>, ticks: u32, code: u32) -> TimerId {
        let name = Tag::new(&self.rules.timer_name_of(system));
        if !has_system(self.rules, name) && !self.has_quirk(Quirk::UnknownSystemsAreIgnored) {
            unknown_system(self.rules, system);
        }
        schedule_timer(self, owner.into(), Some(name), ticks, code)
    }

    /// Stops a timer, if there is one, and clears the place where it was kept.
    pub fn cancel(&mut self, timer: &mut Option<TimerId>) {
        if let Some(id) = timer.take() {
            self.remove::<Timer>(id);
        }
    }
}

fn schedule_timer(ctx: &mut Ctx<'_>, owner: Thing, system: Option<Tag>, ticks: u32, code: u32) -> TimerId {
    let ticks = ticks.max(1);
    let id = TimerId::next::<Timer>(&ctx.store, ctx.now().after(ticks));
    let timer = Timer { owner, system, code, by: ctx.by, ticks };
    if ctx.is_explaining() {
        ctx.note_start(&(id, timer));
    }
    ctx.set(id, timer);
    id
}

/// Takes the next due timer, and begins its chain.
#[inline]
pub(crate) fn next_timer(ctx: &mut Ctx<'_>) -> Option<Timer> {
    let id = first_due::<Timer>(ctx)?;
    let timer = *ctx.get::<Timer>(id)?;
    ctx.begin_chain(Cause::Timer { owner: timer.owner, waited: timer.ticks }, timer.by);
    if ctx.is_explaining() {
        ctx.note_answer(&(id, timer), None);
    }
    ctx.remove::<Timer>(id)
}

/// Sets one of the timers that features register with [`Registry::add_timer`].
pub(crate) fn set_built_in_timer(ctx: &mut Ctx<'_>, name: &str, owner: Thing, ticks: u32, code: u32) -> TimerId {
    schedule_timer(ctx, owner, Some(Tag::new(name)), ticks, code)
}

/// Hands a due timer to the feature or the system that it is filed under.
pub(crate) fn wake_owner(ctx: &mut Ctx<'_>, name: Tag, owner: Thing, code: u32) {
    let rules = ctx.rules;
    if let Some(timer) = rules.timers.iter().find(|timer| timer.name == name) {
        match (timer.on_due, owner) {
            (OnDue::Actor(due), Thing::Actor(actor)) => due(ctx, actor),
            (OnDue::Prop(due), Thing::Prop(prop)) => due(ctx, prop),
            (OnDue::Code(due), Thing::Prop(_)) => due(ctx, code),
            _ => {}
        }
    } else if let Some((_, system)) = rules.systems.iter().find(|system| system.0 == name) {
        system.timer(ctx, owner, code);
    }
}

fn has_system(rules: &Registry, name: Tag) -> bool {
    rules.systems.iter().any(|system| system.0 == name)
}

#[cold]
#[track_caller]
fn unknown_system(rules: &Registry, name: &str) -> ! {
    let hint = did_you_mean(name, rules.systems.iter().map(|(_, system)| system.name()));
    panic!("a timer is set for the system `{name}`, which was never added to the rules{hint}")
}

/// A timer for a system that the game no longer has would come due and do nothing.
pub(super) fn check_saved_timer(view: &View, _: &dyn Names, record: &Record) -> Result<(), DataError> {
    let is_timer = record.table == view.store.name_of::<Timer>();
    let Some(Value::Text(name)) = record.value.get("system").filter(|_| is_timer) else { return Ok(()) };
    let tag: Tag = view.content.read(&Value::Text(name.clone()))?;
    let rules = view.rules.registry();
    if has_system(rules, tag) || rules.timers.iter().any(|timer| timer.name == tag) {
        return Ok(());
    }
    Err(DataError::invalid(format_args!("this game has no system `{name}` for the timer to wake")))
}
