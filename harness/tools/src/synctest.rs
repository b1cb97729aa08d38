//! Steps a world the hard way, to find state that rollback or a late joiner would get wrong.

use std::collections::VecDeque;
use std::fmt;

use tickwire_sim::{Control, Digest, Event, Input, SnapshotError, Tick, World};

/// What a sync test found.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SyncFault {
    /// Something that decides a tick is not rewound.
    #[error("tick {tick} ran differently after a rewind: a rule keeps state outside the store")]
    #[non_exhaustive]
    Rerun { tick: Tick },
    /// Something that decides a tick is not in the snapshot.
    #[error("tick {tick} ran differently in a world restored from a snapshot")]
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
}

struct Ran {
    inputs: Vec<Input>,
    controls: Vec<Control>,
    hash: Digest,
    events: Vec<Event>,
}

impl Ran {
    fn repeats_in(&self, world: &mut World) -> bool {
        world.step(&self.inputs, &self.controls) == self.events && world.hash() == self.hash
    }
}

/// After every step: rewinds and runs again, restores from bytes and runs on, and audits the hash.
///
/// ```
/// # use tickwire_tools::{bots::Bot, synctest::SyncTest};
/// # use tickwire_sim::*;
/// # let rules = Rules::standard();
/// # let mut world = World::with_seats(rules.compile(&Level::new("empty"))?, 7, 1);
/// let (mut test, mut bot) = (SyncTest::new(8), Bot::new(7, 0));
/// for _ in 0..60 {
///     let input = bot.think(&world);
///     test.step(&mut world, &[input], &[])?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SyncTest {
    depth: usize,
    recent: VecDeque<Ran>,
    /// The last tick's snapshot, restored.
    restored: Option<World>,
}

impl fmt::Debug for SyncTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SyncTest").field("depth", &self.depth).finish_non_exhaustive()
    }
}

impl SyncTest {
    /// A test that rewinds `depth` ticks each time, or to where it began.
    pub fn new(depth: usize) -> Self {
        Self { depth, recent: VecDeque::new(), restored: None }
    }

    /// Does what [`World::step`] does, and checks it. Use it for every step of one world.
    pub fn step(&mut self, world: &mut World, inputs: &[Input], controls: &[Control]) -> Result<(), SyncFault> {
        world.set_history(self.depth);
        let events = world.step(inputs, controls).to_vec();
        let (ran, tick) =
            (Ran { inputs: inputs.into(), controls: controls.into(), hash: world.hash(), events }, world.tick());
        if world.audit() != ran.hash {
            return Err(SyncFault::Audit { tick });
        }
        let restored = World::restore(world.content().clone(), &world.snapshot());
        let restored = restored.map_err(|cause| SyncFault::Snapshot { tick, cause })?;
        if let Some(table) = world.first_difference(&restored) {
            return Err(SyncFault::Forgotten { tick, table });
        }
        self.recent.push_back(ran);
        self.recent.drain(..self.recent.len().saturating_sub(self.depth.max(1)));
        if self.depth > 0 {
            world.rewind_to(tick - self.recent.len() as Tick).map_err(|_| SyncFault::Rerun { tick })?;
            if !self.recent.iter().all(|ran| ran.repeats_in(world)) {
                return Err(SyncFault::Rerun { tick: world.tick() });
            }
        }
        match self.restored.replace(restored).zip(self.recent.back()) {
            Some((mut before, ran)) => ran.repeats_in(&mut before).then_some(()).ok_or(SyncFault::Restored { tick }),
            None => Ok(()),
        }
    }
}
