//! Searches of a directed graph, given as each node's successors. None recurses, since a chain can be very long.

use std::collections::{BTreeMap, VecDeque};

pub(super) fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut back = vec![Vec::new(); edges.len()];
    edges.iter().enumerate().for_each(|(from, all)| all.iter().for_each(|&to| back[to].push(from)));
    back
}

/// Whether each node can be reached from any of `starts`.
pub(super) fn reached(edges: &[Vec<usize>], starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let (mut seen, mut waiting) = (vec![false; edges.len()], Vec::from_iter(starts));
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            waiting.extend(&edges[node]);
        }
    }
    seen
}

/// One shortest loop from each set of nodes that all lead to each other, starting at the set's first node.
pub(super) fn loops(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let sets = strong_components(edges);
    let mut done = vec![false; edges.len()];
    let firsts = (0..edges.len()).filter(|&node| !std::mem::replace(&mut done[sets[node]], true));
    firsts.filter_map(|first| loop_through(edges, first, |node| sets[node] == sets[first])).collect()
}

/// For each node, a node that stands for its component, by Kosaraju's two passes.
fn strong_components(edges: &[Vec<usize>]) -> Vec<usize> {
    let (mut seen, mut finished) = (vec![false; edges.len()], Vec::new());
    let mut stack: Vec<(usize, bool)> = (0..edges.len()).map(|node| (node, false)).collect();
    while let Some((node, is_leaving)) = stack.pop() {
        if is_leaving {
            finished.push(node);
        } else if !std::mem::replace(&mut seen[node], true) {
            stack.push((node, true));
            stack.extend(edges[node].iter().map(|&next| (next, false)));
        }
    }
    let (back, mut sets) = (reversed(edges), vec![usize::MAX; edges.len()]);
    let mut stack: Vec<(usize, usize)> = finished.into_iter().map(|node| (node, node)).collect();
    while let Some((node, root)) = stack.pop() {
        if sets[node] == usize::MAX {
            sets[node] = root;
            stack.extend(back[node].iter().map(|&before| (before, root)));
        }
    }
    sets
}

fn loop_through(edges: &[Vec<usize>], first: usize, is_inside: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    let (mut came_from, mut waiting) = (BTreeMap::new(), VecDeque::from([first]));
    while let Some(node) = waiting.pop_front() {
        if edges[node].contains(&first) {
            let mut path: Vec<usize> = std::iter::successors(Some(node), |at| came_from.get(at).copied()).collect();
            path.reverse();
            return Some(path);
        }
        for &next in edges[node].iter().filter(|&&next| is_inside(next)) {
            came_from.entry(next).or_insert_with(|| {
                waiting.push_back(next);
                node
            });
        }
    }
    None
}

/// `a -> b -> a`, with the middle of a long loop left out.
pub(super) fn spelled(path: &[usize], name: impl Fn(usize) -> String) -> String {
    const SHOWN: usize = 8;
    let more = (path.len() > SHOWN).then(|| format!("{} more", path.len() - SHOWN));
    let names = path.iter().take(SHOWN).map(|&node| name(node)).chain(more).chain([name(path[0])]);
    names.collect::<Vec<_>>().join(" -> ")
}
