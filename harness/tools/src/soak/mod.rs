//! Bots play a level over many seeds, on all cores, and the first failure is shrunk to a short script.
//!
//! Each seed is played twice: offline under the [sync test](crate::synctest), with some inputs that no sensible player
//! would give, and then through real drivers on a bad network. The lowest failing seed wins, so the result does not
//! depend on the number of cores.
//!
//! A panic in the rules is one more failure. To learn where it was, and to keep it off standard error, the process's
//! panic hook is wrapped once. Other panics pass through as before.
//!
//! ```
//! use tickwire_sim::{Level, PropDef, Rules, World, props};
//! use tickwire_tools::soak::{FailureKind, Soak};
//!
//! let mut level = Level::new("porch");
//! level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
//! let stays_off = |world: &World| match world.find_prop("lever") {
//!     Some(lever) if lever.is_on() => Err("the lever is on".into()),
//!     _ => Ok(()),
//! };
//! let rules = Rules::standard();
//! let soak = Soak::new(&rules, rules.compile(&level)?).with_rules(Rules::standard).with_check(stays_off);
//!
//! let finding = soak.run(0, 4)?.finding.expect("a bot pulls it");
//! assert_eq!(finding.failure.kind, FailureKind::Check);
//! assert_eq!(finding.lines, ["1 p0 use lever"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checks;
mod coverage;
mod fuzzer;
mod results;
mod runner;
mod search;
pub(crate) mod service;
mod shrink;

use std::fmt;
use std::sync::Arc;

use tickwire_levels::files::{Diagnostics, Source};
use tickwire_sim::limits::SEATS;
use tickwire_sim::{Content, Level, LevelError, Rules, Tick, World};

pub use self::coverage::Coverage;
pub use self::results::{Case, Failure, FailureKind, Finding, Outcome, Repeats};
use crate::audit::Check;
use crate::workers::Isolation;

/// How many ticks the sync test rewinds after each one.
pub const REWIND_TICKS: usize = 8;

/// Why a soak could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum SoakError {
    /// A script does not fit the level.
    #[error("{0}")]
    Script(#[from] Diagnostics),
    /// The generator made a level with errors.
    #[error("the level for seed {seed} does not compile: {cause}")]
    #[non_exhaustive]
    Level { seed: u64, cause: LevelError },
    /// There are no bots, or more than there are seats.
    #[error("a soak takes 1 to {SEATS} bots, and this has {bots}")]
    #[non_exhaustive]
    Bots { bots: u8 },
}

/// How far a soak has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Progress<'a> {
    /// One more seed has been played.
    Played,
    /// A seed has failed, and its script of so many lines is being shrunk.
    #[non_exhaustive]
    Shrinking { seed: u64, failure: &'a Failure, lines: usize },
}

/// A level, and how to test it.
#[derive(Clone)]
#[doc(alias = "fuzz", alias = "stress")]
pub struct Soak {
    rules: Rules,
    level: Arc<Content>,
    generator: Option<fn(u64) -> Level>,
    script: Option<Source>,
    checks: Vec<Check>,
    isolation: Isolation,
    bots: u8,
    ticks: Tick,
}

impl fmt::Debug for Soak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Soak").field("bots", &self.bots).field("ticks", &self.ticks).finish_non_exhaustive()
    }
}

impl Soak {
    /// A soak of a level under the rules that compiled it, with 4 bots and 3,600 ticks a seed.
    pub fn new(rules: &Rules, level: Arc<Content>) -> Self {
        let isolation = Isolation::default();
        Self {
            rules: rules.clone(),
            level,
            generator: None,
            script: None,
            checks: Vec::new(),
            isolation,
            bots: 4,
            ticks: 3600,
        }
    }

    /// Has each run, and each peer that joins one, build rules of its own. Without this they share the level's, and a value
    /// that a system caches goes unseen. A static is shared either way; the command line's `soak` catches those too.
    #[must_use]
    pub fn with_rules(self, build: impl Fn() -> Rules + Send + Sync + 'static) -> Self {
        self.with_isolation(Isolation::by_rules(build))
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_isolation(self, isolation: Isolation) -> Self {
        Self { isolation, ..self }
    }

    /// Plays each seed on a level made from it.
    #[must_use]
    pub fn with_generator(self, generate: fn(u64) -> Level) -> Self {
        Self { generator: Some(generate), ..self }
    }

    /// Sets the level's script. Its timed lines are played once, with the first seed, and its `always` and `never` lines
    /// must hold for the bots too.
    #[must_use]
    pub fn with_script(self, script: Source) -> Self {
        Self { script: Some(script), ..self }
    }

    /// Adds something that must hold after every tick. An error says what is wrong.
    #[must_use]
    pub fn with_check(mut self, check: fn(&World) -> Result<(), String>) -> Self {
        self.checks.push(check);
        self
    }

    /// Sets how many bots play.
    #[must_use]
    pub fn with_bots(self, bots: u8) -> Self {
        Self { bots, ..self }
    }

    /// Sets how many ticks each seed is played for, offline and then over the network.
    #[must_use]
    pub fn with_ticks(self, ticks: Tick) -> Self {
        Self { ticks, ..self }
    }

    /// Plays so many seeds from `first_seed` on, and stops at a failure.
    pub fn run(&self, first_seed: u64, seeds: u64) -> Result<Outcome, SoakError> {
        self.run_with_progress(first_seed, seeds, &|_| {})
    }

    /// [`run`](Self::run), with a function that hears how far it has got, from any thread.
    pub fn run_with_progress(
        &self,
        first_seed: u64,
        seeds: u64,
        progress: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Outcome, SoakError> {
        if !(1..=SEATS).contains(&usize::from(self.bots)) {
            return Err(SoakError::Bots { bots: self.bots });
        }
        search::run(self, first_seed, seeds, progress)
    }

    /// Makes a failing script short, keeping its kind of failure. Gives nothing if the script does not fail.
    ///
    /// ```
    /// # use tickwire_sim::*;
    /// # use tickwire_tools::soak::{Case, Soak};
    /// # let mut level = Level::new("porch");
    /// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    /// # let rules = Rules::standard();
    /// # let content = rules.compile(&level)?;
    /// let script = "never lever is on\n5 p0 crouch\n9 p1 cancel\n40 p1 use lever\n50 p0 stand";
    /// let finding = Soak::new(&rules, content).shrink(&Case::new(script, 7, 2, 60))?.expect("it pulls the lever");
    /// assert_eq!(finding.case.script, "never lever is on\n1 p0 use lever");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "minimize", alias = "reduce")]
    pub fn shrink(&self, case: &Case) -> Result<Option<Finding>, SoakError> {
        shrink::shrink(&self.runner(case.seed)?, case)
    }

    fn runner(&self, seed: u64) -> Result<runner::Runner, SoakError> {
        let level = match self.generator {
            Some(generate) => self.rules.compile(&generate(seed)).map_err(|cause| SoakError::Level { seed, cause })?,
            None => self.level.clone(),
        };
        Ok(runner::Runner {
            rules: self.rules.clone(),
            level,
            seed,
            checks: self.checks.clone(),
            isolation: self.isolation.clone(),
        })
    }
}
