//! What `why` would say of every prop at every tick, given out as a replay runs so that each step is given once.

use std::collections::BTreeSet;
use std::fmt;

use tickwire_replay::Frame;
use tickwire_sim::{PropId, World};

use super::step::Step;
use super::{CausalGraph, NodeId};

/// A step, with its number and those of the steps that it follows from. Earlier steps have lower numbers.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Link<'a> {
    pub number: u64,
    pub step: &'a Step,
    pub because: Vec<u64>,
}

/// Steps one level's world, and keeps what led to what.
#[derive(Clone)]
pub struct Tracer {
    graph: CausalGraph,
    given: BTreeSet<NodeId>,
}

impl fmt::Debug for Tracer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracer").finish_non_exhaustive()
    }
}

impl Tracer {
    /// One that knows of nothing before this tick.
    pub fn new(world: &World) -> Self {
        Self { graph: CausalGraph::new(world), given: BTreeSet::new() }
    }

    /// Runs a tick, and gives each prop that it changed with the number of the step that last did.
    pub fn run(&mut self, world: &mut World, frame: &Frame) -> Vec<(PropId, u64)> {
        self.graph.prune(world, &[], None);
        self.graph.run(world, frame, &mut |_, _| false);
        self.graph.changed.iter().filter_map(|&prop| Some((prop, self.graph.last_change(prop)?))).collect()
    }

    /// Gives `take` a step of the last tick and those behind it that it has not had, nearest first, until it refuses one.
    pub fn give_chain(&mut self, last: u64, take: &mut dyn FnMut(&Link<'_>) -> bool) {
        let mut open = BTreeSet::from([last]);
        while let Some(number) = open.pop_last() {
            if self.given.contains(&number) {
                continue;
            }
            let (step, because) = self.graph.nodes.get(number);
            let link = Link { number, step, because: because.collect() };
            if !take(&link) {
                return;
            }
            self.given.insert(number);
            open.extend(link.because);
        }
    }
}
