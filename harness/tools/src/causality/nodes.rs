//! The graph's nodes, and which of them to keep when there are too many.
//!
//! A loop of wires makes a chain as long as the replay. Such a chain keeps its beginning, its end and the players' own
//! steps, and the edges between those say how many were left out.

use std::collections::VecDeque;

use super::step::Step;

/// A node's number. Earlier nodes have lower ones.
pub(crate) type NodeId = u64;

/// How many earlier nodes one can be joined to across those that are left out.
const MOST_BRIDGED: usize = 128;

#[derive(Clone, Copy)]
struct Edge {
    /// The earlier node, by its place in the list.
    to: usize,
    /// How many nodes on the way there have been left out.
    omitted: u64,
}

#[derive(Clone)]
struct Node {
    id: NodeId,
    /// How many nodes the longest chain behind it had.
    depth: u64,
    because: Vec<Edge>,
    step: Step,
}

/// In order of id, so every edge points back.
#[derive(Clone, Default)]
pub(super) struct Nodes {
    list: Vec<Node>,
    next_id: NodeId,
}

impl Nodes {
    pub(super) fn len(&self) -> usize {
        self.list.len()
    }

    pub(super) fn next_id(&self) -> NodeId {
        self.next_id
    }

    fn place(&self, id: NodeId) -> usize {
        self.list.binary_search_by_key(&id, |node| node.id).expect("a node that is still referred to is kept")
    }

    pub(super) fn push(&mut self, step: Step, because: impl IntoIterator<Item = NodeId>) {
        let because: Vec<Edge> = because.into_iter().map(|id| Edge { to: self.place(id), omitted: 0 }).collect();
        let depth = because.iter().map(|edge| self.list[edge.to].depth + 1).max().unwrap_or(0);
        self.list.push(Node { id: self.next_id, depth, because, step });
        self.next_id += 1;
    }

    /// The earliest node that one follows from directly.
    pub(super) fn first_cause(&self, id: NodeId) -> Option<NodeId> {
        self.list[self.place(id)].because.first().map(|edge| self.list[edge.to].id)
    }

    /// A node's step, and the nodes that it follows from directly.
    pub(super) fn get(&self, id: NodeId) -> (&Step, impl Iterator<Item = NodeId>) {
        let node = &self.list[self.place(id)];
        (&node.step, node.because.iter().map(|edge| self.list[edge.to].id))
    }

    /// Keeps the roots, and at most `most` of the nodes that they follow from.
    pub(super) fn retain(&mut self, roots: &[NodeId], most: usize) {
        let roots: Vec<usize> = roots.iter().map(|&id| self.place(id)).collect();
        let mut kept = self.select(&roots, most).into_iter();
        self.list.retain_mut(|node| match kept.next().flatten() {
            Some(because) => {
                node.because = because;
                true
            }
            None => false,
        });
    }

    /// A node and at most `most` of those that it follows from, oldest first.
    pub(super) fn chain(&self, last: NodeId, most: usize) -> Vec<Step> {
        let step = |(node, because): (&Node, Option<Vec<Edge>>)| {
            let because = because?;
            let omitted = because.iter().map(|edge| edge.omitted).max().unwrap_or(0);
            Some(Step { because: because.iter().map(|edge| edge.to).collect(), omitted, ..node.step.clone() })
        };
        self.list.iter().zip(self.select(&[self.place(last)], most)).filter_map(step).collect()
    }

    /// For each node that is to be kept, its edges, to places among the kept.
    fn select(&self, roots: &[usize], most: usize) -> Vec<Option<Vec<Edge>>> {
        let mut is_live = vec![false; self.list.len()];
        let live = self.mark_nearest(roots, usize::MAX, &mut is_live);
        let is_kept = if live <= most { is_live.clone() } else { self.choose(roots, &is_live, most / 4) };
        let mut new_places = Vec::with_capacity(self.list.len());
        let mut edges: Vec<Vec<Edge>> = Vec::with_capacity(self.list.len());
        let mut kept = 0;
        for (place, node) in self.list.iter().enumerate() {
            let mut own = Vec::new();
            for edge in node.because.iter().filter(|_| is_live[place]) {
                if is_kept[edge.to] {
                    own.push(Edge { to: new_places[edge.to], omitted: edge.omitted });
                } else {
                    let beyond = edges[edge.to].iter();
                    own.extend(beyond.map(|next| Edge { to: next.to, omitted: edge.omitted + 1 + next.omitted }));
                }
            }
            edges.push(tidy(own));
            new_places.push(kept);
            kept += usize::from(is_kept[place]);
        }
        edges.into_iter().zip(is_kept).map(|(edges, is_kept)| is_kept.then_some(edges)).collect()
    }

    /// The roots, and up to `share` nodes for each of four reasons.
    fn choose(&self, roots: &[usize], is_live: &[bool], share: usize) -> Vec<bool> {
        let mut is_kept = vec![false; self.list.len()];
        self.mark_nearest(roots, share, &mut is_kept);

        // Short chains stay whole, however much goes on beside them.
        let mut by_depth = roots.to_vec();
        by_depth.sort_by_key(|&root| self.list[root].depth);
        let mut is_in_short_chain = vec![false; self.list.len()];
        let mut left = share;
        for root in by_depth {
            left -= self.mark_nearest(&[root], left, &mut is_in_short_chain);
        }

        let mut live: Vec<usize> = (0..self.list.len()).filter(|&place| is_live[place]).collect();
        let is_a_players = |&&place: &&usize| self.list[place].step.kind.is_a_players();
        for &place in live.iter().rev().filter(is_a_players).take(share) {
            is_kept[place] = true;
        }
        live.sort_by_key(|&place| self.list[place].depth);
        for &place in live.iter().take(share) {
            is_kept[place] = true;
        }
        is_kept.iter().zip(is_in_short_chain).map(|(&is_kept, is_short)| is_kept || is_short).collect()
    }

    /// Marks the roots, and up to `most` unmarked nodes behind them, nearest first. Says how many of those it marked.
    fn mark_nearest(&self, roots: &[usize], most: usize, is_marked: &mut [bool]) -> usize {
        let mut open: VecDeque<usize> =
            roots.iter().copied().filter(|&root| !std::mem::replace(&mut is_marked[root], true)).collect();
        let mut marked = 0;
        while let Some(place) = open.pop_front() {
            for edge in &self.list[place].because {
                if marked < most && !is_marked[edge.to] {
                    is_marked[edge.to] = true;
                    marked += 1;
                    open.push_back(edge.to);
                }
            }
        }
        marked
    }
}

/// One edge to each node, in order. Of too many that cross a gap, the oldest and the newest stay.
fn tidy(mut edges: Vec<Edge>) -> Vec<Edge> {
    if edges.len() > 1 {
        edges.sort_by_key(|edge| (edge.to, std::cmp::Reverse(edge.omitted)));
        edges.dedup_by_key(|edge| edge.to);
    }
    if edges.len() > MOST_BRIDGED {
        let middle = 1..edges.len() - MOST_BRIDGED + 1;
        let stays = |(at, edge): &(usize, Edge)| edge.omitted == 0 || !middle.contains(at);
        return edges.into_iter().enumerate().filter(stays).map(|(_, edge)| edge).collect();
    }
    edges
}
