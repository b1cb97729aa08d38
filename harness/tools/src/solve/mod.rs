//! Finds a way through a level, and the moves after which there is none.
//!
//! The real rules are the model: each move is played in a world, as script lines. The same level, goal, players, seed and
//! budget give the same outcome on every machine, however many cores it has.
//!
//! ```
//! # use tickwire_tools::solve::{Solver, Verdict};
//! # use tickwire_sim::*;
//! let mut level = Level::new("porch");
//! level.props.push(PropDef::of::<props::Door>("door", |_| {}).at(9, 0).activation(Activation::Indirect));
//! level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(-9, 0).output("door"));
//! let outcome = Solver::new(Rules::standard().compile(&level)?).with_goal("door is open").solve()?;
//! assert_eq!(outcome.verdict, Verdict::Solved);
//! assert!(outcome.script.unwrap().contains("p0 use lever"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// What the level says.
mod dependencies;
mod handlers;
mod hazards;
mod mentions;
mod model;
mod relevance;
mod safety;

// One world.
mod atlas;
mod clocks;
mod indirect_moves;
mod listing;
mod moves;
mod prop_moves;
mod state;
mod trades;
mod zone;

// One move.
mod acting;
mod deeds;
mod fighting;
mod trial;
mod walking;

// The search, and what it comes to.
mod causes;
mod evidence;
mod graph;
mod report;
mod results;
mod scripts;
mod search;
mod sights;
mod softlocks;

use std::num::NonZero;
use std::sync::Arc;

use tickwire_levels::internal::{Clause, Expectation, PlayerExpectation, parse_goal};
use tickwire_sim::limits::SEATS;
use tickwire_sim::{ActorId, Command, Content, Rules, View, World};

use self::graph::Graph;
use self::model::Model;
use self::relevance::Breadth;
pub use self::report::is_own_script;
pub use self::results::{Outcome, Progress, Softlock, SolveError, Verdict};
use self::search::Answer;

/// Gives the commands of a game's own that are worth trying for a player, where they stand.
pub type GameMoves = fn(&View, ActorId) -> Vec<Command>;

#[derive(Clone, Copy, Debug)]
struct Budget {
    work: u64,
    bytes: usize,
}

/// A level and what to solve it for.
#[derive(Clone, Debug)]
pub struct Solver {
    level: Arc<Content>,
    goal: Option<String>,
    players: u8,
    seed: u64,
    budget: Budget,
    game_moves: Option<GameMoves>,
    threads: Option<NonZero<usize>>,
    breadth: Breadth,
}

impl Solver {
    /// The work that is allowed unless [`with_budget`](Self::with_budget) says otherwise.
    pub const USUAL_WORK: u64 = 30_000_000;
    /// The memory likewise, in bytes.
    pub const USUAL_MEMORY: usize = 768 << 20;

    /// For the level's own goal, one player and the seed 0.
    pub fn new(level: Arc<Content>) -> Self {
        let budget = Budget { work: Self::USUAL_WORK, bytes: Self::USUAL_MEMORY };
        Self {
            level,
            goal: None,
            players: 1,
            seed: 0,
            budget,
            game_moves: None,
            threads: None,
            breadth: Breadth::Narrow,
        }
    }

    /// Sets the goal, which is written as a script's `always` line is, without that word.
    #[must_use]
    pub fn with_goal(self, goal: &str) -> Self {
        Self { goal: Some(goal.into()), ..self }
    }

    /// Sets how many players there are.
    #[must_use]
    pub fn with_players(self, players: u8) -> Self {
        Self { players, ..self }
    }

    /// Sets the seed, which decides every roll.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the most work, of which a unit is about one tick of one player, and the most bytes for states and charts.
    #[must_use]
    pub fn with_budget(self, work: u64, bytes: usize) -> Self {
        Self { budget: Budget { work, bytes }, ..self }
    }

    /// Adds the game's own commands to the moves. A game that has any, and does not say which to try, is never `Stuck`.
    #[must_use]
    pub fn with_moves(self, moves: GameMoves) -> Self {
        Self { game_moves: Some(moves), ..self }
    }

    /// Uses so many threads, and not one for each core.
    #[must_use]
    pub fn with_threads(self, threads: NonZero<usize>) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Has everything matter and takes no move for granted, to test the pruning against.
    #[doc(hidden)]
    #[must_use]
    pub fn without_pruning(self) -> Self {
        Self { breadth: Breadth::Everything, ..self }
    }

    /// Solves the level.
    pub fn solve(&self) -> Result<Outcome, SolveError> {
        self.solve_with_progress(&|_| {})
    }

    /// [`solve`](Self::solve), which says how far it has got after every few moves.
    pub fn solve_with_progress(&self, watch: &(dyn Fn(Progress) + Sync)) -> Result<Outcome, SolveError> {
        if !(1..=SEATS).contains(&self.players.into()) {
            return Err(SolveError::Players);
        }
        let goal = self.clauses(self.goal.as_deref().or(self.level.goal()).ok_or(SolveError::NoGoal)?)?;
        let start = World::with_seats(self.level.clone(), self.seed, self.players);
        // What a game's own rules read and change is not known, so only a search of everything proves anything of them.
        let is_own_game = start.rules().versions() != Rules::standard().versions();
        let mut breadth = self.breadth;
        // What stands unless a search of everything finds a way.
        let mut so_far: Option<Outcome> = None;
        let mut work = 0;
        loop {
            let model = Model::new(start.clone(), goal.clone(), breadth, self.game_moves);
            let mut graph = Graph::new(&model, self.budget, self.threads, watch);
            graph.work += work;
            let is_sure = !is_own_game || breadth == Breadth::Everything;
            let limit = match &so_far {
                Some(outcome) if outcome.verdict == Verdict::Solved => graph.allowance(),
                Some(_) => graph.brief_allowance(),
                None => u64::MAX,
            };
            let answer = if graph.nodes.is_empty() {
                Answer::Doubtful("the level never settles".into())
            } else {
                graph.search(0, limit)
            };
            let wider = match answer {
                Answer::Alive(end) if is_sure => return Ok(report::solved(&mut graph, end, true)),
                Answer::Alive(end) => {
                    so_far = Some(report::solved(&mut graph, end, false));
                    Breadth::Everything
                }
                Answer::Doubtful(_) if breadth == Breadth::Narrow && model.has_gear() => Breadth::WithGear,
                Answer::Doubtful(_) | Answer::Dead if !is_sure => Breadth::Everything,
                // A lever can do more than its wires say, such as fire a shot that breaks something.
                answer @ (Answer::Doubtful(_) | Answer::Dead) if breadth != Breadth::Everything => {
                    so_far = Some(report::unsolved(&graph, answer));
                    Breadth::Everything
                }
                answer => return Ok(so_far.unwrap_or_else(|| report::unsolved(&graph, answer))),
            };
            (breadth, work) = (wider, graph.work);
        }
    }

    fn clauses(&self, goal: &str) -> Result<Vec<Clause>, SolveError> {
        let error = |cause: String| SolveError::Goal { goal: goal.into(), cause };
        let mut clauses = Vec::new();
        for clause in parse_goal(&self.level, goal).map_err(error)? {
            match clause.expectation {
                Expectation::GoalReached if !clause.is_negated => {
                    clauses.extend(self.clauses(self.level.goal().ok_or(SolveError::NoGoal)?)?)
                }
                Expectation::Player(seat, _) if seat >= self.players => {
                    return Err(error(format!("nobody is in seat {seat}; it needs {} players", seat + 1)));
                }
                Expectation::GoalReached
                | Expectation::Player(
                    _,
                    PlayerExpectation::Refused(_) | PlayerExpectation::Succeeded | PlayerExpectation::Targets(_),
                ) => {
                    return Err(error(format!("`{}` is not something to aim for", clause.text)));
                }
                _ => clauses.push(clause),
            }
        }
        Ok(clauses)
    }
}
