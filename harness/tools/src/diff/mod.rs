//! The first tick and the fields at which two runs differ, what wrote them, and what kind of fault that is.
//!
//! There are two sides, `a` and `b`, in that order in every pair. [`report`] explains a desync report, [`replays`] plays two
//! replays side by side, and [`hash_logs`] compares runs of which only the hashes are left.
//!
//! ```
//! # use std::io::Cursor;
//! # use tickwire_replay::{Fault, Frame, Recorder};
//! # use tickwire_sim::*;
//! # use tickwire_tools::diff::{self, Comparison};
//! # let rules = Rules::standard();
//! # let level = rules.compile(&Level::new("empty"))?;
//! let record = |input: Input| {
//!     let mut world = World::with_seats(level.clone(), 7, 1);
//!     let mut recorder = Recorder::new(Vec::new(), &world)?;
//!     world.step(&[input], &[]);
//!     recorder.record(&Frame::new(&world, &[input], &[]))?;
//!     recorder.finish().map(Cursor::new)
//! };
//! let upright = record(Input::default())?;
//! let crouched = record(Input::default().holding(Button::Crouch, true))?;
//!
//! let Comparison::Different(found) = diff::replays(&rules, upright, crouched)? else { panic!() };
//! assert_eq!((found.tick, found.fault), (1, Some(Fault::DifferentInputs)));
//! assert_eq!(found.differences[0].field, "crouched");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod hash_logs;
mod inputs;
mod replays;
mod report;
mod writers;

use tickwire_replay::{Difference, Fault, ReplayError};
use tickwire_sim::{Digest, Tick};

pub use self::hash_logs::{HashLog, hash_logs};
pub use self::inputs::InputDifference;
pub use self::replays::replays;
pub use self::report::report;
pub use self::writers::{MOST_TRACED, Writer};

/// Why two runs could not be compared. A side is 0 for `a` and 1 for `b`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DiffError {
    /// One side cannot be read, or is a replay that does not play.
    #[error("{cause}")]
    #[non_exhaustive]
    Unreadable { side: usize, cause: ReplayError },
    /// One side is text, but not a hash log.
    #[error("{problem}")]
    #[non_exhaustive]
    NotAHashLog { side: usize, problem: String },
    /// One ends before the other begins.
    #[error("they have no tick in common")]
    NoCommonTick,
}

/// What came of comparing two runs.
#[derive(Debug)]
pub enum Comparison {
    /// They agree on every tick that both have.
    Same(Agreement),
    /// They do not.
    Different(Box<Divergence>),
}

/// How far two runs that agree were compared.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Agreement {
    /// The first tick that both have.
    pub first_tick: Tick,
    /// The last.
    pub last_tick: Tick,
    /// How many ticks in between a hash log skips.
    pub skipped_ticks: u64,
    /// Whether each side goes on after the other ends.
    pub goes_on: [bool; 2],
    /// The version of the built-in rules that each ran under. A hash log does not say.
    pub rules_versions: [Option<u32>; 2],
}

/// Where two runs part.
#[derive(Debug)]
#[non_exhaustive]
#[doc(alias = "desync")]
pub struct Divergence {
    /// The first tick that differs.
    pub tick: Tick,
    /// What kind of thing made it differ. It is not known, and there are no differences, without both states: for a hash
    /// log, or a replay that departs from a clean run.
    pub fault: Option<Fault>,
    /// The fields that differ. With both states there is at least one.
    ///
    /// The record `world` stands for what no table holds: its fields are `seed`, `tick`, `level`, `rules_version`, `game`
    /// and `game_version`, or `hash` if a side's running hash is not that of its own records. The field `(bytes)` is a
    /// record that reads alike on both sides but is stored differently, and `(table version)` is `Table::VERSION`.
    pub differences: Vec<Difference>,
    /// Whether those are keys of two levels, and not fields of two states.
    pub is_in_levels: bool,
    /// How the inputs of that tick differ.
    pub inputs: Vec<InputDifference>,
    /// Whether each side's state is not what its own inputs give.
    pub departs: [bool; 2],
    /// What wrote the fields, in a clean run of each side's inputs. A report whose sides had the same inputs has only `a`'s.
    pub writers: [Vec<Writer>; 2],
    /// Why these rules cannot run up to a report's tick. Nothing is then traced, and `departs` is each peer's own finding.
    pub clean_run_error: Option<ReplayError>,
    /// The two hashes, if those are all that is known.
    pub hashes: Option<[Digest; 2]>,
    /// The version of the built-in rules that each ran under. A hash log does not say.
    pub rules_versions: [Option<u32>; 2],
}

impl Divergence {
    fn at(tick: Tick, rules_versions: [Option<u32>; 2]) -> Self {
        Self {
            tick,
            fault: None,
            differences: Vec::new(),
            is_in_levels: false,
            inputs: Vec::new(),
            departs: [false; 2],
            writers: Default::default(),
            clean_run_error: None,
            hashes: None,
            rules_versions,
        }
    }
}
