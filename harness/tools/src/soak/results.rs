//! What a soak gives back.

use serde::{Deserialize, Serialize};
use tickwire_replay::Report;
use tickwire_sim::Tick;

use super::Coverage;

/// What came of a soak.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The first failure, if there was one.
    pub finding: Option<Finding>,
    /// How many expectations the level's script has, if there is one and it met them all.
    pub expectations_met: Option<usize>,
    /// What the players got to.
    pub coverage: Coverage,
}

/// What can go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FailureKind {
    /// A tick runs differently after a rewind, after a restore, or for a peer that joins.
    Sync,
    /// An item appears or vanishes with no event to account for it.
    Items,
    /// One of the game's own checks fails.
    Check,
    /// A line of the script does not hold.
    Expectation,
    /// The rules panic.
    Panic,
    /// A match desyncs, or does not end on its replay's hash.
    Network,
    /// A Lua handler fails, or handlers never settle.
    Script,
}

impl FailureKind {
    /// Its name, such as `sync`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Sync => "sync",
            Self::Items => "items",
            Self::Check => "check",
            Self::Expectation => "expectation",
            Self::Panic => "panic",
            Self::Network => "network",
            Self::Script => "script",
        }
    }
}

/// Something that went wrong on a tick.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Failure {
    /// What sort of thing it was.
    pub kind: FailureKind,
    /// When.
    pub tick: Tick,
    /// What was found, and what to look for.
    pub message: String,
    /// Which check, expectation or place in the source it was.
    pub(super) site: String,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, tick: Tick, message: String) -> Self {
        Self { kind, tick, message, site: String::new() }
    }

    pub(super) fn is_same_bug(&self, other: &Self) -> bool {
        self.kind == other.kind && self.site == other.site
    }
}

/// An offline run: a script, and what it is played with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[doc(alias = "repro")]
pub struct Case {
    /// The script's text.
    pub script: String,
    /// The world's seed.
    pub seed: u64,
    /// How many seats are taken at the start.
    pub players: u8,
    /// The last tick to run.
    pub ticks: Tick,
}

impl Case {
    /// A script, for a world with a seed and so many players, up to a tick.
    pub fn new(script: &str, seed: u64, players: u8, ticks: Tick) -> Self {
        Self { script: script.into(), seed, players, ticks }
    }
}

/// What was seen to bring a failure about again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Repeats {
    /// The level's own script, before any bot played. It is left as it is.
    WithLevelScript,
    /// Its case, which has been shrunk.
    WithCase,
    /// Only a soak of its seed. Its case holds what was played, and passes.
    WithSeed,
    /// Nothing: it depends on something besides the level, the seed and the inputs.
    Never,
}

/// A failure, and the way to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "counterexample")]
pub struct Finding {
    /// What went wrong.
    pub failure: Failure,
    /// What was played up to it, with the level's `always` and `never` lines.
    pub case: Case,
    /// Whether that fails again.
    pub repeats: Repeats,
    /// The case's timed lines.
    pub lines: Vec<String>,
    /// How many of those there were before shrinking.
    pub lines_found: usize,
    /// If it was found over the network, the match's replay.
    pub replay: Option<Vec<u8>>,
    /// That match's first desync report, if it made one.
    pub report: Option<Report>,
}
