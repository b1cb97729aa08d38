//! Why a replay cannot be read, or does not play as recorded.

use std::io;

use tickwire_sim::{LevelError, SnapshotError, Tick, VersionMismatch};

use crate::FORMAT_VERSION;

/// Why a replay cannot be read, or does not play as recorded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ReplayError {
    /// The source failed.
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    /// There are no bytes at all.
    #[error("the file is empty")]
    Empty,
    /// The first bytes are not a replay's.
    #[error("this is not a Tickwire replay: byte {offset} is not the one that replays begin with")]
    #[non_exhaustive]
    NotAReplay { offset: u64 },
    /// It is a [`Report`](crate::Report).
    #[error("this is a desync report and not a replay; `diff` and `view` read it")]
    IsAReport,
    /// It is a [`SavedGame`](tickwire_sim::SavedGame).
    #[error("this is a saved game and not a replay; `run --load` reads it")]
    IsASavedGame,
    /// A later release wrote it, or those bytes are damaged.
    #[error("byte 8 says that the replay has format {found}; this build reads up to {FORMAT_VERSION}")]
    #[non_exhaustive]
    FormatTooNew { found: u32 },
    /// It was cut before its level and start state were whole.
    #[error("the replay is cut short at byte {offset}, before its level and start state are whole")]
    #[non_exhaustive]
    CutBeforeStart { offset: u64 },
    /// A block's bytes have changed, or make no sense.
    #[error("the block at byte {offset} is damaged ({cause}); {}", intact(*.last_good))]
    #[non_exhaustive]
    Damaged { offset: u64, last_good: Option<Tick>, cause: String },
    /// Other rules recorded it.
    #[error("the replay cannot be run: {0}")]
    Version(#[from] VersionMismatch),
    /// These rules cannot compile its level.
    #[error("in the block at byte {offset}, {cause}")]
    #[non_exhaustive]
    Level { offset: u64, cause: LevelError },
    /// These rules cannot read a state in it.
    #[error("in the block at byte {offset}, {cause}")]
    #[non_exhaustive]
    Snapshot { offset: u64, cause: SnapshotError },
    /// Running it again gave another state.
    #[error("tick {tick} does not match the recording: the same inputs gave another state")]
    #[non_exhaustive]
    Mismatch { tick: Tick },
    /// A tick was asked for that it does not have.
    #[error("the replay has no tick {wanted}; it runs from tick {first} to tick {last}")]
    NoSuchTick { wanted: Tick, first: Tick, last: Tick },
}

fn intact(last_good: Option<Tick>) -> String {
    last_good.map_or_else(|| "no tick is intact".into(), |tick| format!("ticks up to {tick} are intact"))
}
