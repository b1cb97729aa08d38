//! The context of a tick in progress: the only way to change a world.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use core::fmt;
use core::ops::{Deref, RangeInclusive};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};

use super::deeds::DeedLog;
use super::{Registry, View};
use crate::kernel::content::Content;
use crate::kernel::data::{ActorId, PropId, Thing};
use crate::kernel::messages::{Cause, Event, Happening, Message};
use crate::kernel::num::{Moment, Vec3};
use crate::kernel::store::{FastHash, Table};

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

/// Working memory for one tick. It is kept only for its capacity, and for the events that the tick leaves.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    pub(crate) events: Vec<Event>,
    pub(crate) signals: VecDeque<Queued>,
    /// What has already happened once in a chain: a prop, and which of its wires or flips.
    pub(crate) done: HashSet<(Chain, PropId, u32), FastHash>,
    pub(crate) moved: Vec<Thing>,
    /// The props that a phase has yet to move, with their velocities.
    pub(crate) moving: Vec<(PropId, Vec3)>,
    pub(crate) dropped_signals: bool,
    /// Set while a saved game is loaded: nothing activates and nothing is sent.
    pub(crate) silenced: bool,
    /// Set while a step is being explained.
    pub(crate) deeds: Option<Box<DeedLog>>,
    chains: u32,
}

impl Scratch {
    pub(crate) fn clear(&mut self) {
        // Clearing a set costs its capacity, so one signal storm must not tax every tick after it.
        if self.done.capacity() > 1024 && self.done.len() < self.done.capacity() / 16 {
            self.done = HashSet::default();
        }
        self.done.clear();
        self.events.clear();
        self.dropped_signals = false;
        self.chains = 0;
    }
}

/// A tick in progress. Handlers get one, read the world through it as a [`View`], and change the world with it.
///
/// [`set`](Self::set) and its kin are for a game's own tables. Change a built-in record through the method for it, such
/// as [`place_actor`](Self::place_actor), which also keeps the indexes and events right.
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

    /// Stores a record of a game's own table. A built-in record has a method of its own; see [`Ctx`].
    #[inline]
    pub fn set<T: Table>(&mut self, key: T::Key, record: T) {
        if self.is_explaining() {
            self.note_write(key, Some(&record));
        }
        self.view.store.set(key, record);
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

    /// Takes a record out of a game's own table.
    #[inline]
    pub fn remove<T: Table>(&mut self, key: T::Key) -> Option<T> {
        if self.is_explaining() {
            self.note_write::<T>(key, None);
        }
        self.view.store.remove(key)
    }

    /// Takes out every record whose key is in a range.
    pub fn remove_range<T: Table>(&mut self, keys: RangeInclusive<T::Key>) {
        while let Some(key) = self.store.last_key::<T>(keys.clone()) {
            self.remove::<T>(key);
        }
    }

    #[inline]
    pub(crate) fn emit(&mut self, what: Happening) {
        self.scratch.events.push(Event { tick: self.view.tick, by: self.by, cause: self.cause, what });
    }

    /// Begins a new chain.
    #[inline]
    pub(crate) fn begin_chain(&mut self, cause: Cause, by: Option<ActorId>) {
        self.scratch.chains += 1;
        self.cause = cause;
        self.by = by;
        self.chain = Chain { begun: self.now(), number: self.scratch.chains };
        if self.is_explaining() {
            self.note_deed();
        }
    }

    /// Runs `work` in a chain of its own, then goes back to the chain that was running.
    pub(crate) fn in_new_chain<R>(
        &mut self,
        cause: Cause,
        by: Option<ActorId>,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let outer = (self.cause, self.by, self.chain);
        let deed = self.current_deed();
        self.begin_chain(cause, by);
        let result = work(self);
        (self.cause, self.by, self.chain) = outer;
        if let Some(deed) = deed {
            self.resume_deed(deed);
        }
        result
    }
}
