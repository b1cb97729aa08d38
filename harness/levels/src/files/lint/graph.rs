//! Searches of a directed graph, given as each node's successors. None recurses, since a chain can be very long.

use std::collections::{BTreeMap, VecDeque};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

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
    let components = strong_components(edges);
    let mut done = vec![false; edges.len()];
    let firsts = (0..edges.len()).filter(|&node| !std::mem::replace(&mut done[components[node]], true));
    firsts.filter_map(|first| cycle_through(edges, first, |node| components[node] == components[first])).collect()
}

/// The number of each node's strongly connected component.
fn strong_components(edges: &[Vec<usize>]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::with_capacity(edges.len(), 0);
    for _ in edges {
        graph.add_node(());
    }
    for (from, successors) in edges.iter().enumerate() {
        for &to in successors {
            graph.add_edge(from.into(), to.into(), ());
        }
    }
    let mut components = vec![0; edges.len()];
    // Not `tarjan_scc`, which recurses.
    for (number, nodes) in kosaraju_scc(&graph).into_iter().enumerate() {
        for node in nodes {
            components[node.index()] = number;
        }
    }
    components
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
