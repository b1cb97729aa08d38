//! The context of a tick in progress: the only way to change a world.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Deref, RangeInclusive};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::deeds::DeedLog;
use super::registry::{IndexedWrite, Write};
use super::spares::Spares;
use super::{Deferred, Registry, View};
use crate::kernel::content::Content;
use crate::kernel::data::{ActorId, PropId, Thing};
use crate::kernel::data::{RoomId, Tag};
use crate::kernel::messages::{Cause, Event, Happening, Message};
use crate::kernel::num::Fx;
use crate::kernel::num::{Moment, Vec3};
use crate::kernel::store::{FastHash, Table};
use crate::kernel::versions::Quirk;

/// All that follows, without delay, from one command, timer or trigger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Chain {
    begun: Moment,
    number: u32,
}

/// A message in the signal queue.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Queued {
    pub(crate) message: Message,
    pub(crate) sent: Moment,
    pub(crate) chain: Chain,
}

/// A straight part of a thing's path.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Leg {
    pub(crate) thing: Thing,
    pub(crate) room: RoomId,
    pub(crate) from: Vec3,
    pub(crate) to: Vec3,
    /// Its height meanwhile, if it ducked.
    pub(crate) height: Option<Fx>,
}

/// An entry of a menu, as far as it can be told from the others: its verb, its detail and its label.
pub(crate) type EntryKey = (Tag, u32, Tag);

/// Working memory for one tick. It is kept only for its capacity, and for the events that the tick leaves.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    pub(crate) events: Vec<Event>,
    pub(crate) signals: VecDeque<Queued>,
    /// What has already happened once in a chain: a prop, and which of its wires or flips.
    pub(crate) done: HashSet<(Chain, PropId, u32), FastHash>,
    /// What has moved, each with a place in `legs`, or a number past its end for a jump.
    pub(crate) moved: Vec<(Thing, u32)>,
    pub(crate) legs: Vec<Leg>,
    /// The props that a command has turned on or off, and whose command it was.
    pub(crate) toggled: Vec<(PropId, ActorId)>,
    /// The menus that actors had open, as they were before another's command changed them.
    pub(crate) menus_seen: Vec<(ActorId, EntryKey)>,
    /// For each actor who had something to answer before the commands: what, and the first answer that was enabled.
    pub(crate) answers_seen: Vec<(ActorId, Option<Tag>, u16)>,
    /// The props that a phase has yet to move, with their velocities.
    pub(crate) moving: Vec<(PropId, Vec3)>,
    /// The props whose handlers are running, the innermost last.
    pub(crate) busy: Vec<PropId>,
    /// Those of them that are being removed.
    pub(crate) removing: Vec<PropId>,
    pub(crate) deferred: VecDeque<Deferred>,
    pub(crate) spares: Spares,
    pub(crate) dropped_signals: bool,
    /// Set while props settle at the start: nothing activates and nothing is sent.
    pub(crate) silenced: bool,
    /// Set while a step is being explained.
    pub(crate) deeds: Option<Box<DeedLog>>,
    /// The steps that scripts have taken on this tick, and how many handlers are running inside each other.
    pub(crate) script_steps: u32,
    pub(crate) handlers_running: u8,
    chains: u32,
}

impl Scratch {
    #[inline]
    pub(crate) fn note_moved(&mut self, thing: Thing) {
        self.moved.push((thing, u32::MAX));
    }

    #[inline]
    pub(crate) fn note_leg(&mut self, leg: Leg) {
        self.moved.push((leg.thing, self.legs.len() as u32));
        self.legs.push(leg);
    }

    pub(crate) fn clear(&mut self) {
        // Clearing a set costs its capacity, so one signal storm must not tax every tick after it.
        if self.done.capacity() > 1024 && self.done.len() < self.done.capacity() / 16 {
            self.done = HashSet::default();
        }
        self.done.clear();
        self.events.clear();
        self.toggled.clear();
        self.menus_seen.clear();
        self.answers_seen.clear();
        // A handler that panicked has left these as they were.
        self.busy.clear();
        self.removing.clear();
        self.deferred.clear();
        self.dropped_signals = false;
        self.script_steps = 0;
        self.handlers_running = 0;
        self.chains = 0;
    }
}

/// A tick in progress. Handlers get one, read the world through it as a [`View`], and change the world with it.
///
/// [`set`](Self::set) and its kin work on any table, and keep a built-in table's indexes right. The method for a built-in
/// record, such as [`teleport`](Self::teleport) or [`force`](Self::force), also emits its events and sets its timers.
///
/// ```
/// # use tickwire_sim::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
/// struct Visits(u32);
///
/// impl Table for Visits {
///     const NAME: &str = "visits";
///     type Key = ActorId;
/// }
///
/// struct Guestbook;
///
/// impl System for Guestbook {
///     fn name(&self) -> &'static str {
///         "guestbook"
///     }
///
///     fn arrived(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
///         ctx.update(actor, |visits: &mut Visits| visits.0 += 1);
///     }
/// }
///
/// let rules = Rules::builder("game", 1).table::<Visits>().system(Guestbook).build()?;
/// let world = World::with_seats(rules.compile(&Level::new("inn"))?, 7, 1);
/// assert_eq!(world.read::<Visits>(PlayerId(0).into()).0, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias("Context"))]
pub struct Ctx<'a> {
    pub(crate) view: &'a mut View,
    pub(crate) scratch: &'a mut Scratch,
    pub(crate) content: &'a Content,
    pub(crate) rules: &'a Registry,
    pub(crate) cause: Cause,
    pub(crate) by: Option<ActorId>,
    pub(crate) chain: Chain,
}

impl fmt::Debug for Ctx<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ctx")
            .field("tick", &self.tick())
            .field("cause", &self.cause)
            .field("by", &self.by)
            .finish_non_exhaustive()
    }
}

impl Deref for Ctx<'_> {
    type Target = View;
    #[inline]
    fn deref(&self) -> &View {
        self.view
    }
}

impl<'a> Ctx<'a> {
    /// The level. Unlike [`View::content`], it can be held while the world is changed.
    #[inline]
    pub fn content(&self) -> &'a Content {
        self.content
    }

    /// The actor who started what is being handled, however many wires and delays ago.
    pub fn by(&self) -> Option<ActorId> {
        self.by
    }

    /// Stores a record.
    #[inline]
    pub fn set<T: Table>(&mut self, key: T::Key, record: T) {
        match self.indexed_write() {
            Some(write) => write(self, key, Some(record)),
            None => self.set_alone(key, record),
        }
    }

    /// Stores a record, or removes it if it equals the default, so that what is untouched takes no room.
    #[inline]
    pub fn write<T: Table + Default>(&mut self, key: T::Key, record: T) {
        if record == T::default() { _ = self.remove::<T>(key) } else { self.set(key, record) }
    }

    /// Changes a record, or the default if there is none, and [`write`](Self::write)s it back.
    pub fn update<T: Table + Default, R>(&mut self, key: T::Key, change: impl FnOnce(&mut T) -> R) -> R {
        let mut record = self.read(key);
        let result = change(&mut record);
        self.write(key, record);
        result
    }

    /// Changes a record in place, or gives `None` if there is none. It is copied on its first change in a tick, and never compared.
    ///
    /// This is the quickest way to change a record that does change, and above all a large one.
    #[inline]
    pub fn edit<T: Table, R>(&mut self, key: T::Key, change: impl FnOnce(&mut T) -> R) -> Option<R> {
        if T::INDEXED || self.is_explaining() {
            core::hint::cold_path();
            let mut record = self.get::<T>(key)?.clone();
            let result = change(&mut record);
            self.set(key, record);
            return Some(result);
        }
        self.view.store.edit(key).map(change)
    }

    /// Takes a record out.
    #[inline]
    pub fn remove<T: Table>(&mut self, key: T::Key) -> Option<T> {
        let Some(write) = self.indexed_write::<T>() else { return self.remove_alone(key) };
        let old = self.get::<T>(key)?.clone();
        write(self, key, None);
        Some(old)
    }

    /// Takes out every record whose key is in a range.
    pub fn remove_range<T: Table>(&mut self, keys: RangeInclusive<T::Key>) {
        while let Some(key) = self.store.last_key::<T>(keys.clone()) {
            self.remove::<T>(key);
        }
    }

    #[inline]
    fn indexed_write<T: Table>(&self) -> Option<Write<T>> {
        if T::INDEXED && !self.has_quirk(Quirk::WritesSkipIndexes) {
            self.rules.part::<IndexedWrite<T>>().0
        } else {
            None
        }
    }

    /// [`set`](Self::set), for the module that keeps a table's indexes.
    #[inline]
    pub(crate) fn set_alone<T: Table>(&mut self, key: T::Key, record: T) {
        if self.is_explaining() {
            self.note_write(key, Some(&record));
        }
        self.view.store.set(key, record);
    }

    /// [`remove`](Self::remove), for that module.
    #[inline]
    pub(crate) fn remove_alone<T: Table>(&mut self, key: T::Key) -> Option<T> {
        if self.is_explaining() {
            self.note_write::<T>(key, None);
        }
        self.view.store.remove(key)
    }

    #[inline]
    pub(crate) fn emit(&mut self, what: Happening) {
        self.scratch.events.push(Event { tick: self.view.tick, by: self.by, cause: self.cause, what });
    }

    /// Begins a new chain.
    #[inline]
    pub(crate) fn begin_chain(&mut self, cause: Cause, by: Option<ActorId>) {
        self.cause = cause;
        self.by = by;
        self.chain = self.new_chain();
        if self.is_explaining() {
            self.note_deed();
        }
    }

    #[inline]
    pub(crate) fn new_chain(&mut self) -> Chain {
        self.scratch.chains += 1;
        Chain { begun: self.now(), number: self.scratch.chains }
    }

    /// Goes on with a chain that was begun before.
    #[inline]
    pub(crate) fn resume_chain(&mut self, cause: Cause, by: Option<ActorId>, chain: Chain) {
        self.cause = cause;
        self.by = by;
        self.chain = chain;
    }

    /// Runs `work` in a chain of its own, then goes back to the chain that was running.
    pub(crate) fn in_new_chain<R>(
        &mut self,
        cause: Cause,
        by: Option<ActorId>,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let Self { cause: outer_cause, by: outer_by, chain: outer_chain, .. } = *self;
        let deed = self.current_deed();
        self.begin_chain(cause, by);
        let result = work(self);
        self.resume_chain(outer_cause, outer_by, outer_chain);
        if let Some(deed) = deed {
            self.resume_deed(deed);
        }
        result
    }
}
