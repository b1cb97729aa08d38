//! The world: a start, then one step after another.

pub(crate) mod deferring;
mod drawing;
mod explaining;
mod past;
mod saves;
mod scene;
pub(crate) mod snapshot;
mod standard;
mod start;
mod step;
mod trace;
mod travel;

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ops::Deref;

pub use self::drawing::{Bookmark, Changed, Motion};
pub use self::saves::{Campaign, Renamed, SaveError, SavedGame};
pub use self::scene::{Look, Pose, Scene, SceneChanges};
pub use self::snapshot::SnapshotError;
use self::start::run_start;
use self::step::run_tick;
use self::trace::Trace;
pub use self::trace::TraceEntry;
pub use self::travel::Arrival;
use crate::kernel::content::{Content, Digest};
use crate::kernel::data::{DataError, PlayerId};
use crate::kernel::messages::{Cause, Control, Event, Input};
use crate::kernel::num::Tick;
use crate::kernel::space::rebuild_indexes;
use crate::kernel::store::{Record, Scope, Store};
use crate::kernel::tick::{Chain, Ctx, Rules, Scratch, View};
use crate::kernel::versions::{RULES_VERSION, RulesVersion};

/// How many ticks a new world can rewind.
const DEFAULT_HISTORY: usize = 128;

/// A rewind to a tick that the journal does not reach.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("cannot rewind to tick {wanted}; the journal runs from tick {oldest} to tick {newest}")]
#[non_exhaustive]
pub struct RewindError {
    /// The tick that was asked for.
    pub wanted: Tick,
    /// The oldest tick that can be reached.
    pub oldest: Tick,
    /// The world's tick.
    pub newest: Tick,
}

/// A running level. Only [`step`](Self::step) moves it on; every query is on the [`View`] that it dereferences to.
#[derive(Clone)]
pub struct World {
    view: View,
    scratch: Scratch,
    history: usize,
    trace: Option<Trace>,
    /// The ticks after it are a prediction.
    confirmed_tick: Option<Tick>,
}

impl Deref for World {
    type Target = View;
    #[inline]
    fn deref(&self) -> &View {
        &self.view
    }
}

/// Puts players in seats 0, 1 and so on.
fn joins_in_order(players: impl IntoIterator<Item = PlayerId>) -> Vec<Control> {
    players.into_iter().zip(0..=u8::MAX).map(|(player, seat)| Control::Join { seat, player }).collect()
}

impl World {
    /// A world at tick 0, with these players in seats 0, 1 and so on.
    ///
    /// A player who is listed twice or is past [`SEATS`](crate::limits::SEATS) is left out, with a
    /// [`ControlRefused`](crate::Happening::ControlRefused) in [`events`](Self::events).
    pub fn new(content: Arc<Content>, seed: u64, players: impl IntoIterator<Item = PlayerId>) -> Self {
        let mut world = Self::empty(content, seed, 0);
        world.open(&joins_in_order(players));
        world
    }

    /// [`new`](Self::new) with players whose identities are their seats.
    pub fn with_seats(content: Arc<Content>, seed: u64, seats: u8) -> Self {
        Self::new(content, seed, (0..seats).map(|seat| PlayerId(seat.into())))
    }

    fn empty(content: Arc<Content>, seed: u64, tick: Tick) -> Self {
        let rules = Rules::of(&content);
        let store = Store::new(rules.registry().schema.clone());
        let rules_version = RulesVersion::of(RULES_VERSION);
        let view = View { content, rules, store, tick, seed, earlier_ticks: 0, rules_version };
        Self { view, scratch: Scratch::default(), history: DEFAULT_HISTORY, trace: None, confirmed_tick: None }
    }

    fn open(&mut self, joins: &[Control]) {
        self.with_ctx(|ctx| run_start(ctx, joins));
        self.view.store.amend();
    }

    #[inline]
    fn with_ctx<R>(&mut self, work: impl FnOnce(&mut Ctx<'_>) -> R) -> R {
        let content = self.view.content.clone();
        let rules = self.view.rules.clone();
        let view = &mut self.view;
        let scratch = &mut self.scratch;
        let cause = Cause::Start;
        let chain = Chain::default();
        work(&mut Ctx { view, scratch, content: &content, rules: rules.registry(), cause, by: None, chain })
    }

    /// Changes a copy of a world that will never be stepped. The result does not depend on whether it was restored.
    fn between_ticks(&mut self, work: impl FnOnce(&mut Ctx<'_>)) {
        self.scratch.clear();
        self.with_ctx(work);
    }

    /// Runs one tick, and gives its events. `inputs` are by seat; a seat with none is idle.
    pub fn step(&mut self, inputs: &[Input], controls: &[Control]) -> &[Event] {
        self.step_and(inputs, controls, Store::seal)
    }

    fn step_and(&mut self, inputs: &[Input], controls: &[Control], seal: fn(&mut Store)) -> &[Event] {
        self.scratch.clear();
        self.confirmed_tick = None;
        self.view.tick = self.view.tick.saturating_add(1);
        self.with_ctx(|ctx| run_tick(ctx, inputs, controls));
        seal(&mut self.view.store);
        self.view.store.keep(self.history);
        self.extend_trace();
        &self.scratch.events
    }

    /// The events of the last step, or of the start. There are none after a rewind or a restore.
    pub fn events(&self) -> &[Event] {
        &self.scratch.events
    }

    /// The hash of the tick, the seed, the level and all state. Its cost does not depend on how much state there is.
    pub fn hash(&self) -> Digest {
        self.hash_with(self.tick, self.store.sum())
    }

    /// The same hash, worked out from nothing.
    pub fn audit(&self) -> Digest {
        self.hash_with(self.tick, self.store.audit())
    }

    /// Audits the next `records` records, going round the store from call to call. An error names a table in which
    /// something changed without going through a [`Ctx`].
    pub fn audit_slice(&mut self, records: usize) -> Result<(), &'static str> {
        self.view.store.audit_slice(records)
    }

    fn hash_with(&self, tick: Tick, sum: [u8; 32]) -> Digest {
        let mut bytes = [0; 80];
        bytes[..8].copy_from_slice(&tick.to_le_bytes());
        bytes[8..16].copy_from_slice(&self.seed.to_le_bytes());
        bytes[16..48].copy_from_slice(&self.content.hash().0);
        bytes[48..].copy_from_slice(&sum);
        Digest(blake3::hash(&bytes).into())
    }

    /// Goes back to an earlier tick, at the cost of what has changed since.
    pub fn rewind_to(&mut self, tick: Tick) -> Result<(), RewindError> {
        let ticks = self.tick.checked_sub(tick).and_then(|ticks| usize::try_from(ticks).ok());
        if !ticks.is_some_and(|ticks| self.view.store.rewind(ticks)) {
            return Err(RewindError { wanted: tick, oldest: self.oldest_tick(), newest: self.tick });
        }
        self.view.tick = tick;
        self.scratch.events.clear();
        for trace in self.trace.iter_mut() {
            trace.truncate(trace.partition_point(|entry| entry.tick <= tick));
        }
        Ok(())
    }

    /// Says that the ticks after this one are a prediction, which [`save`](Self::save) must leave out. It holds until the
    /// next step. The driver calls it, and so should a game that runs its own ggrs session.
    pub fn set_confirmed_tick(&mut self, tick: Tick) {
        self.confirmed_tick = Some(tick);
    }

    /// The oldest tick that [`rewind_to`](Self::rewind_to) can reach.
    pub fn oldest_tick(&self) -> Tick {
        self.tick - self.store.depth() as Tick
    }

    /// Sets how many ticks can be rewound, and forgets older ones. A new world keeps 128.
    pub fn set_history(&mut self, ticks: usize) {
        self.history = ticks;
        self.view.store.keep(ticks);
    }

    /// All state, with field names and ids spelled out: tables in order of name, and records in order of key.
    pub fn records(&self) -> Result<Vec<Record>, DataError> {
        self.store.records(&*self.content, Scope::All)
    }

    /// The name of the first table in which two worlds of one level differ, by their records' own `PartialEq`.
    ///
    /// Unlike the hash, this sees a field that serde skips.
    pub fn first_difference(&self, other: &Self) -> Option<&'static str> {
        self.store.first_unequal(&other.store)
    }

    /// Overwrites one record as if the last tick had, to test that a desync is caught. A value of nothing removes it.
    ///
    /// Peers that do not all do this fall out of sync. That is its purpose.
    pub fn plant_fault(&mut self, record: &Record) -> Result<(), DataError> {
        self.view.store.put(&*self.view.content, record)?;
        rebuild_indexes(&mut self.view);
        self.view.store.amend();
        Ok(())
    }
}

impl core::fmt::Debug for World {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("World").field("tick", &self.tick).field("hash", &self.hash()).finish_non_exhaustive()
    }
}
