//! Decides whether the goal can be reached from a state.
//!
//! A tame move is taken at once. Of the states that the other moves lead to, those with a truth that is new come first, and
//! of those the one that has come furthest. So it heads for the goal with no guess at where that is, and it still visits
//! every state before it says that there is no way.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use super::graph::{Fate, Graph};

/// What a visit to a state whose moves are known counts for, in ticks.
const VISIT_WORK: u64 = 2;

pub(super) enum Answer {
    /// The state that was found to be at the goal, or to lead there.
    Alive(usize),
    Dead,
    /// Every state was visited, but something was not tried.
    Doubtful(String),
    OutOfBudget,
}

#[derive(Default)]
struct Frontier {
    /// Whether each has something new, how far it has come, and its turn.
    queue: BinaryHeap<(bool, u32, Reverse<usize>, usize)>,
    /// Each state that has been queued, and the one that it was reached from.
    parents: HashMap<usize, usize>,
    /// Each truth that has been seen at all, and after so much progress.
    seen: HashSet<(u64, Option<u32>)>,
}

impl Frontier {
    fn push(&mut self, node: usize, truths: &[u64], from: usize, progress: u32) {
        if self.parents.contains_key(&node) {
            return;
        }
        self.parents.insert(node, from);
        let mut has_new = |progress| truths.iter().filter(|&&truth| self.seen.insert((truth, progress))).count() > 0;
        let progress = progress + u32::from(has_new(None));
        let is_new = has_new(Some(progress));
        self.queue.push((is_new, progress, Reverse(self.parents.len()), node));
    }
}

impl Graph<'_> {
    /// It gives up when the graph's work has come to `limit`.
    pub(super) fn search(&mut self, from: usize, limit: u64) -> Answer {
        match self.nodes[from].fate {
            Fate::Alive => return Answer::Alive(from),
            Fate::Dead => return Answer::Dead,
            Fate::Open => {}
        }
        let mut frontier = Frontier::default();
        frontier.push(from, &self.nodes[from].truths, from, 0);
        let mut doubt = self.model.doubts.first().cloned();
        while let Some((_, progress, _, at)) = frontier.queue.pop() {
            if self.work >= limit || self.is_spent() {
                return Answer::OutOfBudget;
            }
            self.work += VISIT_WORK + self.nodes[at].truths.len() as u64 / 16;
            let (next, progress) = match self.safe_step(at, &[], true) {
                Some((_, next)) => (vec![next], progress + 1),
                None => (self.branches(at, &[]).into_iter().map(|branch| branch.1).collect(), progress),
            };
            if let Some(&alive) = next.iter().find(|&&node| self.nodes[node].fate == Fate::Alive) {
                for at in std::iter::successors(Some(at), |at| Some(frontier.parents[at]).filter(|parent| parent != at))
                {
                    self.nodes[at].fate = Fate::Alive;
                }
                return Answer::Alive(alive);
            }
            doubt = doubt.or_else(|| self.nodes[at].doubt.clone());
            for node in next.into_iter().filter(|&node| self.nodes[node].fate == Fate::Open) {
                frontier.push(node, &self.nodes[node].truths, at, progress);
            }
        }
        if let Some(doubt) = doubt {
            return Answer::Doubtful(doubt);
        }
        for &at in frontier.parents.keys() {
            self.nodes[at].fate = Fate::Dead;
        }
        Answer::Dead
    }
}
