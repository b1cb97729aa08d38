//! What the solver gives back.

/// Whether a level can be finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// There is a script that reaches the goal.
    Solved,
    /// No way exists among the moves that the solver knows.
    Stuck,
    /// It found no way, and could not rule one out.
    Unknown,
}

impl Verdict {
    /// Its name, such as `solved`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Stuck => "stuck",
            Self::Unknown => "unknown",
        }
    }
}

/// A move after which the goal can no longer be reached.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Softlock {
    /// Its script line, without the tick.
    pub line: String,
    /// What it is, in words.
    pub summary: String,
    /// A script that makes it. Leaving out any one of its earlier moves would not do, unless the budget ran out.
    pub script: String,
}

/// What came of solving a level.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The answer.
    pub verdict: Verdict,
    /// If it is solved, a script that reached the goal in a fresh world.
    pub script: Option<String>,
    /// What that script rolls for something that it needs. With another seed it may fail.
    pub rolls: Vec<String>,
    /// If it is solved, the ways to lose.
    pub softlocks: Vec<Softlock>,
    /// If it is not, the nearest causes. For an unknown verdict, they are as far as the search got.
    pub blocked_by: Vec<String>,
    /// Why the verdict is unknown, or why there may be more softlocks.
    pub unfinished: Option<String>,
    /// The ids of the rooms and props that no player can get to before the goal. It is empty unless that is certain.
    pub never_reached: Vec<String>,
    /// The sorts of move that this level allows and the solver does not make.
    pub not_tried: Vec<&'static str>,
    /// How far it got.
    pub progress: Progress,
}

/// How much has been done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// In the units of [`Solver::with_budget`](super::Solver::with_budget).
    pub work: u64,
    /// How many states have been found.
    pub states: usize,
}

/// Why a level cannot be put to the solver.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SolveError {
    /// Neither the level nor the caller gives a goal.
    #[error("the level has no `goal`")]
    NoGoal,
    /// The goal cannot be read, or is not one that can be aimed at.
    #[error("in the goal `{goal}`: {cause}")]
    #[non_exhaustive]
    Goal {
        /// The goal.
        goal: String,
        /// What is wrong with it.
        cause: String,
    },
    /// There are no players, or more than there are seats.
    #[error("a level is solved for 1 to {} players", tickwire_sim::limits::SEATS)]
    Players,
}
