//! The states that have been found, and where each move that has been tried leads.
//!
//! A state keeps the first world that was found in it, so the moves by which it was found can be played again exactly.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use tickwire_levels::internal::Cast;
use tickwire_sim::{PropId, World};

use super::atlas::Atlas;
use super::model::Model;
use super::moves::{Candidate, Deed, Move};
use super::sights::Sights;
use super::trial::{Position, Trial};
use super::{Budget, Progress};

/// A hurried state with so many more ticks to spare than its like is kept beside it.
const MORE_SLACK: u32 = 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edge {
    Untried,
    /// It cannot be made, or changes nothing.
    Idle,
    To {
        node: usize,
        /// It did what it was meant to and nothing else.
        is_clean: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Open,
    /// The goal can be reached from it.
    Alive,
    Dead,
}

pub(super) struct Node {
    snapshot: Vec<u8>,
    cast: Cast,
    pub(super) truths: Vec<u64>,
    pub(super) rolls: Vec<String>,
    digest: u64,
    squandered: i64,
    in_reach: Vec<PropId>,
    /// The state and the move by which it was first found.
    pub(super) origin: Option<(usize, Move)>,
    pub(super) depth: u32,
    pub(super) moves: Vec<Candidate>,
    pub(super) edges: Vec<Edge>,
    /// Tame moves that did nothing here or before, and so never will again.
    exhausted: Arc<Vec<Deed>>,
    pub(super) is_at_goal: bool,
    pub(super) slack: Option<u32>,
    pub(super) doubt: Option<String>,
    pub(super) fate: Fate,
}

pub(super) struct Graph<'a> {
    pub(super) model: &'a Model,
    atlas: Atlas,
    pub(super) nodes: Vec<Node>,
    by_key: HashMap<u64, usize>,
    pub(super) sights: Sights,
    pub(super) is_slippery: bool,
    pub(super) work: u64,
    bytes: usize,
    pub(super) budget: Budget,
    threads: usize,
    watch: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Graph<'a> {
    /// Its first node is the start, once that has settled.
    pub(super) fn new(
        model: &'a Model,
        budget: Budget,
        threads: Option<NonZero<usize>>,
        watch: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let threads = threads.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let mut graph = Self {
            model,
            atlas: Atlas::default(),
            nodes: Vec::new(),
            by_key: HashMap::new(),
            sights: Sights::default(),
            is_slippery: false,
            work: 0,
            bytes: 0,
            budget,
            threads,
            watch,
        };
        let mut trial = Trial::run(model, &graph.atlas, model.start.clone(), Cast::default(), None);
        graph.take_in(&mut trial);
        if let Some(position) = trial.position {
            graph.add(position, None);
            graph.nodes[0].doubt = graph.nodes[0].doubt.take().or(trial.traces.doubt);
        }
        graph
    }

    pub(super) fn is_spent(&self) -> bool {
        self.work >= self.budget.work || self.is_full()
    }

    pub(super) fn is_full(&self) -> bool {
        self.bytes + self.atlas.bytes >= self.budget.bytes
    }

    pub(super) fn world(&self, node: usize) -> World {
        let content = self.model.start.content().clone();
        World::restore(content, &self.nodes[node].snapshot).expect("a world's own snapshot restores")
    }

    /// Whether a world is in a state that is known to have no way to the goal.
    pub(super) fn is_dead(&self, world: &World) -> bool {
        let position = Trial::run(self.model, &self.atlas, world.clone(), Cast::default(), None).position;
        position.and_then(|it| self.by_key.get(&it.key)).is_some_and(|&node| self.nodes[node].fate == Fate::Dead)
    }

    /// The moves by which a state was first found.
    pub(super) fn path_to(&self, node: usize) -> Vec<(usize, Move)> {
        let mut path: Vec<_> =
            std::iter::successors(self.nodes[node].origin, |&(at, _)| self.nodes[at].origin).collect();
        path.reverse();
        path
    }

    /// Tries those of a state's moves that have not been tried, on all cores. The results are taken in the order asked.
    pub(super) fn try_moves(&mut self, at: usize, wanted: &[usize]) {
        let node = &self.nodes[at];
        let is_exhausted =
            |index: usize| node.moves[index].is_tame && node.exhausted.contains(&node.moves[index].play.deed);
        let (idle, untried): (Vec<usize>, Vec<usize>) =
            wanted.iter().filter(|&&index| node.edges[index] == Edge::Untried).partition(|&&index| is_exhausted(index));
        let trials: Vec<OnceLock<Trial>> = untried.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((index, trial)) = untried.iter().zip(&trials).nth(next.fetch_add(1, Ordering::Relaxed)) {
                let play = Some(node.moves[*index].play);
                trial.get_or_init(|| Trial::run(self.model, &self.atlas, self.world(at), node.cast.clone(), play));
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..self.threads.min(untried.len()) {
                scope.spawn(work);
            }
            work();
        });
        for index in idle {
            self.nodes[at].edges[index] = Edge::Idle;
        }
        for (index, trial) in untried.into_iter().zip(trials.into_iter().filter_map(OnceLock::into_inner)) {
            self.nodes[at].edges[index] = self.link(at, index, trial);
        }
        (self.watch)(Progress { work: self.work, states: self.nodes.len() });
    }

    fn take_in(&mut self, trial: &mut Trial) {
        self.work += trial.work;
        self.atlas.absorb(std::mem::take(&mut trial.charted));
        self.sights.note(trial);
    }

    fn link(&mut self, at: usize, index: usize, mut trial: Trial) -> Edge {
        self.take_in(&mut trial);
        let node = &mut self.nodes[at];
        let Candidate { play, is_tame } = node.moves[index];
        // Opening that door is a move of its own, which this one can follow.
        let opens_it = |it: &Candidate| {
            it.play.seat == play.seat
                && !it.play.deed.is_like(&play.deed)
                && matches!(it.play.deed, Deed::Use { prop, .. } if Some(prop) == trial.traces.forced)
        };
        if node.slack.is_none() && node.moves.iter().any(opens_it) {
            return Edge::Idle;
        }
        // What a level says cannot tell that a crate is a step, or that a key makes a portal bar the way.
        let cuts_off = |after: &Position| {
            let is_lost =
                |prop: &PropId| after.in_reach.binary_search(prop).is_err() && !trial.traces.stirred.contains(prop);
            is_tame && !after.is_at_goal && node.in_reach.iter().any(is_lost)
        };
        let is_cutting = trial.position.as_ref().is_some_and(cuts_off);
        self.is_slippery |= is_cutting;
        let is_clean = !trial.traces.is_disturbed && trial.traces.doubt.is_none() && !is_cutting;
        node.doubt = node
            .doubt
            .take()
            .or(trial.traces.doubt.filter(|_| !trial.position.as_ref().is_some_and(|it| it.is_at_goal)));
        let Some(position) = trial.position else { return Edge::Idle };
        if is_tame && is_clean && position.digest == node.digest && !position.is_at_goal {
            if !trial.traces.has_gained && !matches!(play.deed, Deed::Craft { .. } | Deed::Trade { .. }) {
                Arc::make_mut(&mut node.exhausted).push(play.deed);
            }
            return Edge::Idle;
        }
        let is_as_good = |known: &usize| {
            let known = &self.nodes[*known];
            known.slack.map(|it| it + MORE_SLACK) >= position.slack && known.squandered <= position.state.squandered
        };
        match self.by_key.get(&position.key).copied().filter(is_as_good) {
            Some(node) if node == at => Edge::Idle,
            Some(node) => Edge::To { node, is_clean },
            None => Edge::To { node: self.add(position, Some((at, play))), is_clean },
        }
    }

    fn add(&mut self, position: Position, origin: Option<(usize, Move)>) -> usize {
        let at = self.nodes.len();
        self.sights.note_state(&position, at);
        let Position {
            snapshot, cast, state, key, digest, moves, is_at_goal, slack, doubt, is_slippery, in_reach, ..
        } = position;
        self.is_slippery |= is_slippery;
        self.by_key.insert(key, at);
        self.bytes += 1024 + snapshot.len() + 8 * state.truths.len() + 96 * moves.len() + 8 * in_reach.len();
        let parent = origin.map(|(parent, _)| &self.nodes[parent]);
        self.nodes.push(Node {
            snapshot,
            cast,
            truths: state.truths,
            rolls: state.rolls.into_iter().collect(),
            digest,
            squandered: state.squandered,
            in_reach,
            origin,
            depth: parent.map_or(0, |parent| parent.depth + 1),
            edges: vec![Edge::Untried; moves.len()],
            moves,
            exhausted: parent.map(|parent| parent.exhausted.clone()).unwrap_or_default(),
            is_at_goal,
            slack,
            doubt,
            fate: if is_at_goal { Fate::Alive } else { Fate::Open },
        });
        at
    }

    /// The first tame move that does something and is not banned, and where it leads. One that wins may be put off.
    pub(super) fn safe_step(&mut self, at: usize, bans: &[Deed], may_win: bool) -> Option<(Deed, usize)> {
        for index in 0..self.nodes[at].moves.len() {
            let Candidate { play, is_tame } = self.nodes[at].moves[index];
            if is_tame && self.nodes[at].slack.is_none() && !bans.iter().any(|ban| ban.is_like(&play.deed)) {
                self.try_moves(at, &[index]);
                if let Edge::To { node, is_clean: true } = self.nodes[at].edges[index]
                    && (may_win || !self.nodes[node].is_at_goal)
                    && !self.leads_tamely(node, at)
                {
                    return Some((play.deed, node));
                }
            }
        }
        None
    }

    /// Tame moves should never go round in a ring. If some did, taking them at once would put the others off for ever.
    fn leads_tamely(&self, from: usize, to: usize) -> bool {
        let next = |&at: &usize| {
            let node = &self.nodes[at];
            node.moves.iter().zip(&node.edges).find_map(|(candidate, edge)| match *edge {
                Edge::To { node, is_clean: true } if candidate.is_tame => Some(node),
                _ => None,
            })
        };
        std::iter::successors(Some(from), next).take(self.nodes.len()).any(|at| at == to)
    }

    /// Every move that does something and is not a banned tame one: itself, where it leads, and whether it went as meant.
    pub(super) fn branches(&mut self, at: usize, bans: &[Deed]) -> Vec<(Move, usize, bool)> {
        let is_open = |it: &Candidate| !it.is_tame || !bans.iter().any(|ban| ban.is_like(&it.play.deed));
        let wanted: Vec<usize> = (0..).zip(&self.nodes[at].moves).filter(|it| is_open(it.1)).map(|it| it.0).collect();
        self.try_moves(at, &wanted);
        let node = &self.nodes[at];
        let branch = |index: usize| match node.edges[index] {
            Edge::To { node: to, is_clean } => Some((node.moves[index].play, to, is_clean)),
            _ => None,
        };
        wanted.into_iter().filter_map(branch).collect()
    }

    /// Where a move, or failing that one like it, leads from a state.
    pub(super) fn step(&mut self, at: usize, play: Move) -> Option<(Move, usize)> {
        let moves = &self.nodes[at].moves;
        let is_like = |it: &Candidate| it.play.seat == play.seat && it.play.deed.is_like(&play.deed);
        let index = moves.iter().position(|it| it.play == play).or_else(|| moves.iter().position(is_like))?;
        self.try_moves(at, &[index]);
        let Edge::To { node, .. } = self.nodes[at].edges[index] else { return None };
        Some((self.nodes[at].moves[index].play, node))
    }
}
