//! Snapshots: a world's whole state as bytes, without its level. Their size follows what has happened.

use alloc::sync::Arc;
use alloc::vec::Vec;

use super::World;
use crate::kernel::content::{Content, Digest};
use crate::kernel::data::{DataError, Reader, encode};
use crate::kernel::num::Tick;
use crate::kernel::space::rebuild_indexes;
use crate::kernel::tick::Clock;
use crate::kernel::versions::{RulesVersion, VersionMismatch, Versions};

const MAGIC: [u8; 8] = *b"TWSNAP\r\n";
const FORMAT: u32 = 1;
pub(super) const ENCODED: &str = "every record was encoded when it was hashed";
/// No match runs this long, and refusing later ticks keeps every sum of ticks from saturating.
pub(super) const LAST_TICK: Tick = 1 << 62;

/// Why bytes could not be restored.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SnapshotError {
    /// They are something else.
    #[error("this is not a Tickwire snapshot")]
    NotASnapshot,
    /// A later release wrote them.
    #[error("the snapshot has format {found}; this build reads up to {FORMAT}")]
    #[non_exhaustive]
    FormatTooNew { found: u32 },
    /// They were cut short or changed.
    #[error("the snapshot is cut short or damaged: its checksum does not match")]
    Damaged,
    /// Other rules wrote them.
    #[error("the snapshot cannot be used: {0}")]
    Version(#[from] VersionMismatch),
    /// They are of another level.
    #[error("the snapshot is of the level {theirs:.16}, and this is {ours:.16}")]
    #[non_exhaustive]
    OtherLevel { theirs: Digest, ours: Digest },
    /// They are whole, but do not hold what this game's tables do.
    #[error("the snapshot cannot be read: {0}")]
    Data(#[from] DataError),
}

impl World {
    /// All state, as bytes that [`restore`](Self::restore) reads on any machine.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let content = Rules::standard().compile(&level)?;
    /// # let lever = content.find_prop("lever").unwrap();
    /// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
    /// # let mut world = World::with_seats(content.clone(), 7, 1);
    /// world.step(&[pull], &[]);
    /// let copy = World::restore(world.content().clone(), &world.snapshot())?;
    /// assert_eq!(copy.hash(), world.hash());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> Vec<u8> {
        let mut bytes = self.snapshot_header(self.tick);
        self.store.write(&mut bytes).expect(ENCODED);
        let checksum = blake3::hash(&bytes);
        bytes.extend_from_slice(checksum.as_bytes());
        bytes
    }

    pub(super) fn snapshot_header(&self, tick: Tick) -> Vec<u8> {
        encode(&(MAGIC, FORMAT, self.versions(), self.content.hash(), tick, self.seed)).expect("it holds no float")
    }

    /// The world that wrote a snapshot. It behaves as that one would, but cannot rewind to before it.
    pub fn restore(content: Arc<Content>, snapshot: &[u8]) -> Result<Self, SnapshotError> {
        let after_magic = snapshot.strip_prefix(&MAGIC).ok_or(SnapshotError::NotASnapshot)?;
        let (body, checksum) = after_magic.split_last_chunk::<32>().ok_or(SnapshotError::Damaged)?;
        if blake3::hash(&snapshot[..snapshot.len() - checksum.len()]) != *checksum {
            return Err(SnapshotError::Damaged);
        }
        let mut reader = Reader::new(body, Some(&*content));
        match reader.read()? {
            FORMAT => {}
            found => return Err(SnapshotError::FormatTooNew { found }),
        }
        let (versions, theirs, tick, seed): (Versions, Digest, Tick, u64) = reader.read()?;
        let mut world = Self::empty(content.clone(), seed, tick);
        world.rules.versions().accept(&versions)?;
        world.view.rules_version = RulesVersion::of(versions.rules);
        if theirs != content.hash() {
            return Err(SnapshotError::OtherLevel { theirs, ours: content.hash() });
        }
        world.view.store.read(&mut reader)?;
        reader.finish()?;
        world.view.earlier_ticks = world.get::<Clock>(()).map_or(0, |clock| clock.earlier_ticks);
        if tick.max(world.earlier_ticks) > LAST_TICK {
            return Err(DataError::invalid("its tick is out of range").into());
        }
        rebuild_indexes(&mut world.view);
        world.view.store.amend();
        Ok(world)
    }
}

/// Gives a world one of rules 1's oddities, by its place in [`Quirk`](crate::Quirk), to see whether a replay depends on it.
pub fn plant_quirk(world: &mut World, place: usize) {
    world.view.rules_version.quirks |= 1 << place;
}
