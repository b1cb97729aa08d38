//! Steps a world the hard way, to find state that rollback or a late joiner would get wrong.

pub(crate) mod joiners;
pub(crate) mod service;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use tickwire_sim::{Content, Control, Digest, Event, Input, Rules, SnapshotError, Tick, World};

use self::joiners::Joiners;
use crate::workers::Isolation;

/// What a sync test found.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SyncFault {
    /// Something that decides a tick is not rewound.
    #[error("tick {tick} ran differently after a rewind: a rule keeps state outside the store")]
    #[non_exhaustive]
    Rerun { tick: Tick },
    /// Something that decides a tick is not in the snapshot, or not in the level's bytes.
    #[error(
        "tick {tick} ran differently in a world restored from a snapshot, on the level loaded from its bytes: look for \
         state outside the store, or for something in the level that its bytes do not hold"
    )]
    #[non_exhaustive]
    Restored { tick: Tick },
    /// A record's bytes do not hold all of it.
    #[error("at tick {tick} the table `{table}` came back different from a snapshot: serde skips part of its records")]
    #[non_exhaustive]
    Forgotten { tick: Tick, table: &'static str },
    /// A record changed without going through the store.
    #[error("at tick {tick} the running hash differs from the audit: a record was changed in place")]
    #[non_exhaustive]
    Audit { tick: Tick },
    /// The world's own snapshot does not load.
    #[error("at tick {tick}, {cause}")]
    #[non_exhaustive]
    Snapshot { tick: Tick, cause: SnapshotError },
    /// The level's own bytes do not give the level.
    #[error("no peer could join, because the level does not load from its own bytes: {cause}")]
    #[non_exhaustive]
    Level { cause: String },
    /// Something that decides a tick is kept in the rules or in the process, where a peer that joins cannot get it.
    #[error(
        "tick {tick} ran differently for a peer that joined after tick {joined_after}: {difference}. Look for a value \
         cached outside the store: a OnceLock, Mutex or atomic in a system or another handler, or a static"
    )]
    #[non_exhaustive]
    Joiner { tick: Tick, joined_after: Tick, difference: String },
}

/// A tick as it first ran.
struct RecordedTick {
    inputs: Vec<Input>,
    controls: Vec<Control>,
    hash: Digest,
    events: Vec<Event>,
}

impl RecordedTick {
    fn repeats_in(&self, world: &mut World) -> bool {
        world.step(&self.inputs, &self.controls) == self.events && world.hash() == self.hash
    }
}

/// After every step: rewinds and runs again, restores from bytes and runs on, and audits the hash.
///
/// The restored world is on the level as loaded from [`Content::as_bytes`], but has the same `Rules`. To catch a value
/// that is cached in those, add [`with_rules`](Self::with_rules).
///
/// ```
/// # use tickwire_tools::{bots::Bot, synctest::SyncTest};
/// # use tickwire_sim::*;
/// let mut world = World::with_seats(Rules::standard().compile(&Level::new("empty"))?, 7, 1);
/// let mut test = SyncTest::new(8).with_rules(Rules::standard);
/// let mut bot = Bot::new(7, 0);
/// for _ in 0..60 {
///     let input = bot.think(&world);
///     test.step(&mut world, &[input], &[])?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[doc(alias = "determinism")]
pub struct SyncTest {
    depth: usize,
    recent: VecDeque<RecordedTick>,
    /// The level, loaded from its bytes.
    reloaded: Option<Arc<Content>>,
    /// The last tick's snapshot, restored.
    restored: Option<World>,
    joiners: Option<Joiners>,
}

impl fmt::Debug for SyncTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SyncTest").field("depth", &self.depth).finish_non_exhaustive()
    }
}

impl SyncTest {
    /// A test that rewinds `depth` ticks each time, or to where it began.
    pub fn new(depth: usize) -> Self {
        Self { depth, recent: VecDeque::new(), reloaded: None, restored: None, joiners: None }
    }

    /// Also compares each tick with that of a late joiner, whose rules come from `build`. A new one takes over every so
    /// often, since only one that starts after a cache was filled can differ.
    ///
    /// They are in this process, so they share its statics. The command line's `--synctest` catches those too.
    #[must_use]
    pub fn with_rules(self, build: impl Fn() -> Rules + Send + Sync + 'static) -> Self {
        self.with_isolation(Isolation::by_rules(build))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_isolation(self, isolation: Isolation) -> Self {
        Self { joiners: Some(Joiners::new(isolation)), ..self }
    }

    /// Does what [`World::step`] does, and checks it. Use it for every step of one world.
    pub fn step(&mut self, world: &mut World, inputs: &[Input], controls: &[Control]) -> Result<(), SyncFault> {
        if let Some(joiners) = &mut self.joiners {
            joiners.before_step(world, inputs, controls);
        }
        let own = self.step_and_repeat(world, inputs, controls);
        // A fault that shows within one process says more, but the joiner's answer is due either way.
        let joiners = self.joiners.as_mut().map_or(Ok(()), |joiners| joiners.after_step(world));
        own.and(joiners)
    }

    fn step_and_repeat(&mut self, world: &mut World, inputs: &[Input], controls: &[Control]) -> Result<(), SyncFault> {
        world.set_history(self.depth);
        let events = world.step(inputs, controls).to_vec();
        let tick = world.tick();
        let recorded = RecordedTick { inputs: inputs.into(), controls: controls.into(), hash: world.hash(), events };
        if world.audit() != recorded.hash {
            return Err(SyncFault::Audit { tick });
        }
        let restored = World::restore(self.reloaded_level(world)?, &world.snapshot());
        let restored = restored.map_err(|cause| SyncFault::Snapshot { tick, cause })?;
        if let Some(table) = world.first_difference(&restored) {
            return Err(SyncFault::Forgotten { tick, table });
        }
        self.recent.push_back(recorded);
        self.recent.drain(..self.recent.len().saturating_sub(self.depth.max(1)));
        if self.depth > 0 {
            world.rewind_to(tick - self.recent.len() as Tick).map_err(|_| SyncFault::Rerun { tick })?;
            if !self.recent.iter().all(|recorded| recorded.repeats_in(world)) {
                return Err(SyncFault::Rerun { tick: world.tick() });
            }
        }
        if let Some(mut before) = self.restored.replace(restored)
            && self.recent.back().is_some_and(|recorded| !recorded.repeats_in(&mut before))
        {
            return Err(SyncFault::Restored { tick });
        }
        Ok(())
    }

    fn reloaded_level(&mut self, world: &World) -> Result<Arc<Content>, SyncFault> {
        let level = world.content();
        if let Some(reloaded) = self.reloaded.as_ref().filter(|reloaded| reloaded.hash() == level.hash()) {
            return Ok(reloaded.clone());
        }
        let reloaded = world.rules().load(level.as_bytes());
        let reloaded = reloaded.map_err(|cause| SyncFault::Level { cause: cause.to_string() })?;
        if reloaded.hash() != level.hash() {
            let changed = tickwire_replay::Difference::of_levels(level.as_bytes(), reloaded.as_bytes());
            let first = changed.first().map(|difference| format!(", in {difference}")).unwrap_or_default();
            return Err(SyncFault::Level { cause: format!("it reads back as another level{first}") });
        }
        Ok(self.reloaded.insert(reloaded).clone())
    }
}
