//! Searches of a directed graph, given as each node's successors. None recurses, since a chain can be very long.

use std::collections::{BTreeMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

pub(super) fn reversed(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut back = vec![Vec::new(); edges.len()];
    for (from, all) in edges.iter().enumerate() {
        for &to in all.iter() {
            back[to].push(from);
        }
    }
    back
}

/// Whether each node can be reached from any of `starts`.
pub(super) fn reachable(edges: &[Vec<usize>], starts: impl IntoIterator<Item = usize>) -> Vec<bool> {
    let mut seen = vec![false; edges.len()];
    let mut frontier = Vec::from_iter(starts);
    while let Some(node) = frontier.pop() {
        if !std::mem::replace(&mut seen[node], true) {
            frontier.extend(&edges[node]);
        }
    }
    seen
}

/// One shortest cycle from each strongly connected component, starting at its first node.
pub(super) fn cycles(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    // Most nodes lead nowhere, or only to those, and are left out.
    let onward =
        |node: usize| edges[node].iter().copied().filter(|&to| !edges[to].is_empty()).map(move |to| (node, to));
    let graph = DiGraphMap::<usize, ()>::from_edges((0..edges.len()).flat_map(onward));
    // Not `tarjan_scc`, which recurses.
    let mut components = kosaraju_scc(&graph);
    components.iter_mut().for_each(|nodes| nodes.sort_unstable());
    components.sort_unstable();
    components
        .iter()
        .filter_map(|nodes| cycle_through(edges, nodes[0], |node| nodes.binary_search(&node).is_ok()))
        .collect()
}

fn cycle_through(edges: &[Vec<usize>], first: usize, is_inside: impl Fn(usize) -> bool) -> Option<Vec<usize>> {
    let mut came_from = BTreeMap::new();
    let mut frontier = VecDeque::from([first]);
    while let Some(node) = frontier.pop_front() {
        if edges[node].contains(&first) {
            let mut path: Vec<usize> = std::iter::successors(Some(node), |at| came_from.get(at).copied()).collect();
            path.reverse();
            return Some(path);
        }
        for &next in edges[node].iter().filter(|&&next| is_inside(next)) {
            came_from.entry(next).or_insert_with(|| {
                frontier.push_back(next);
                node
            });
        }
    }
    None
}

/// `a -> b -> a`, with the middle of a long cycle left out.
pub(super) fn describe_cycle(path: &[usize], name: impl Fn(usize) -> String) -> String {
    const SHOWN: usize = 8;
    let more = (path.len() > SHOWN).then(|| format!("{} more", path.len() - SHOWN));
    let names = path.iter().take(SHOWN).map(|&node| name(node)).chain(more).chain([name(path[0])]);
    names.collect::<Vec<_>>().join(" -> ")
}
