//! Finds each move that can take a player from a state with a way to the goal to one with none.
//!
//! Tame moves are taken at once here too. But a player who leaves one undone, and then goes where there is no way back, may
//! be lost by that. So where a level has any such move, each tame one is also tried as never made: first one at a time,
//! then two, and so on.

use std::collections::{BTreeMap, HashSet};

use tickwire_sim::PropId;

use super::graph::{Fate, Graph};
use super::moves::{Deed, Move};
use super::search::Answer;

/// How many times in a row a player is left to wait, to see what dawdling comes to.
const MOST_WAITS: usize = 32;
/// One state may take this share of the work that is left.
const SHARE: u64 = 4;

/// A way to lose.
pub(super) struct Mistake {
    /// The state that it is made in.
    pub(super) at: usize,
    pub(super) play: Move,
    /// How many waits must follow. With any, it is a mistake only for a player who is too slow.
    pub(super) waits: usize,
}

pub(super) struct Hunt {
    pub(super) mistakes: Vec<Mistake>,
    /// Why there may be others.
    pub(super) gap: Option<String>,
    /// Every state that can be reached by taking tame moves at once was visited.
    pub(super) has_seen_all: bool,
}

struct Hunter<'g, 'a> {
    graph: &'g mut Graph<'a>,
    limit: u64,
    /// By how many moves are banned, and then in turn.
    queue: BTreeMap<(usize, usize), (usize, Vec<usize>)>,
    queued: HashSet<(usize, Vec<usize>)>,
    /// Each move that has been banned. A list of bans is of places here, in order.
    banned: Vec<Deed>,
    hunt: Hunt,
}

const OUT_OF_BUDGET: &str = "the budget ran out";

/// `way` is the states of a solution, which are looked at first.
pub(super) fn hunt(graph: &mut Graph<'_>, way: &[usize], limit: u64) -> Hunt {
    let hunt = Hunt { mistakes: Vec::new(), gap: None, has_seen_all: true };
    let mut hunter = Hunter { graph, limit, queue: BTreeMap::new(), queued: HashSet::new(), banned: Vec::new(), hunt };
    if let Some(waits) = hunter.waits_to_lose(0) {
        hunter.note(Mistake { at: 0, play: Move { seat: 0, deed: Deed::Wait }, waits: waits - 1 });
    }
    for &at in way {
        hunter.push(at, Vec::new());
    }
    while let Some((_, (at, bans))) = hunter.queue.pop_first() {
        if !bans.is_empty() && !hunter.can_lose_a_move() {
            break;
        } else if hunter.graph.work >= limit || hunter.graph.is_spent() {
            hunter.hunt.has_seen_all &= !bans.is_empty();
            hunter.hunt.gap = Some(OUT_OF_BUDGET.into());
            break;
        }
        hunter.visit(at, bans);
    }
    hunter.hunt
}

impl Hunter<'_, '_> {
    fn push(&mut self, at: usize, bans: Vec<usize>) {
        if !self.graph.nodes[at].is_at_goal && self.queued.insert((at, bans.clone())) {
            self.queue.insert((bans.len(), self.queued.len()), (at, bans));
        }
    }

    /// Whether a move that is left undone might be out of reach later.
    fn can_lose_a_move(&self) -> bool {
        let Graph { model, sights, is_slippery, .. } = &*self.graph;
        let is_unseen_passage = |prop: PropId| {
            let is_near =
                model.start.content().place_of(prop).is_some_and(|(room, _)| sights.rooms.contains_key(&room));
            model.destination(prop).is_some() && is_near && !sights.reached.contains(&prop)
        };
        model.safety.can_undo || *is_slippery || model.start.content().props().any(is_unseen_passage)
    }

    /// `None` if it is not known.
    fn is_alive(&mut self, at: usize) -> Option<bool> {
        let limit = self.graph.work + self.limit.saturating_sub(self.graph.work) / SHARE;
        let gap = match self.graph.search(at, limit) {
            Answer::Alive(_) => return Some(true),
            Answer::Dead => return Some(false),
            Answer::Doubtful(doubt) => doubt,
            Answer::OutOfBudget => OUT_OF_BUDGET.into(),
        };
        self.hunt.gap.get_or_insert(gap);
        self.hunt.has_seen_all = false;
        None
    }

    fn visit(&mut self, at: usize, bans: Vec<usize>) {
        self.graph.work += 4 + bans.len() as u64;
        let deeds: Vec<Deed> = bans.iter().map(|&ban| self.banned[ban]).collect();
        if let Some((deed, next)) = self.graph.safe_step(at, &deeds, false) {
            let ban = self.banned.iter().position(|known| known.is_like(&deed)).unwrap_or_else(|| {
                self.banned.push(deed);
                self.banned.len() - 1
            });
            let mut more = bans.clone();
            more.insert(bans.partition_point(|&it| it < ban), ban);
            self.push(next, bans);
            return self.push(at, more);
        }
        // Once a clock is running that must be beaten, any slow move loses, and the move that started it has the blame.
        let is_racing = self.waits_to_lose(at).is_some();
        for (play, next, is_clean) in self.graph.branches(at, &deeds) {
            match self.is_alive(next) {
                Some(true) => {
                    self.push(next, bans.clone());
                    if let Some(waits) = self.waits_to_lose(next).filter(|_| !is_racing) {
                        self.note(Mistake { at, play, waits });
                    }
                }
                Some(false) if is_racing => {}
                Some(false) if is_clean || self.graph.nodes[at].doubt.is_none() => {
                    self.note(Mistake { at, play, waits: 0 })
                }
                _ => {}
            }
        }
        if let Some(doubt) = &self.graph.nodes[at].doubt {
            self.hunt.gap.get_or_insert_with(|| doubt.clone());
        }
    }

    /// How many waits it takes to lose from a hurried state, if doing nothing does lose.
    fn waits_to_lose(&mut self, mut at: usize) -> Option<usize> {
        for waits in 1..=MOST_WAITS {
            self.graph.nodes[at].slack?;
            at = self.graph.step(at, Move { seat: 0, deed: Deed::Wait })?.1;
            if !self.is_alive(at)? {
                return Some(waits);
            }
        }
        None
    }

    fn note(&mut self, mistake: Mistake) {
        if self.graph.nodes[mistake.at].fate != Fate::Alive && self.is_alive(mistake.at) != Some(true) {
            return;
        }
        let rank = |it: &Mistake| (it.waits > 0, self.graph.nodes[it.at].depth);
        match self.hunt.mistakes.iter_mut().find(|known| known.play.deed.is_like(&mistake.play.deed)) {
            Some(known) if rank(&mistake) < rank(known) => *known = mistake,
            Some(_) => {}
            None => self.hunt.mistakes.push(mistake),
        }
    }
}
