//! What last wrote each field that differs, in a clean run.

use std::collections::BTreeMap;

use tickwire_replay::{Difference, Frame};
use tickwire_sim::{Tick, Value, World};

use crate::causality::{CausalGraph, NodeId};
use crate::state_diff::BYTES_FIELD;
use crate::why::Step;

/// How many of a divergence's differences are traced to what wrote them.
pub const MOST_TRACED: usize = 20;

/// What last wrote some of the fields that differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Writer {
    /// Those fields, by their places among the differences.
    pub differences: Vec<usize>,
    /// The write and all that led to it, oldest first. It is empty if nothing has written them since `first_tick`.
    /// The traced fields share the limit of [one chain](crate::why::Explanation::chain) evenly.
    pub chain: Vec<Step>,
    /// The tick that the clean run began from.
    pub first_tick: Tick,
}

struct WatchedField<'a> {
    difference: &'a Difference,
    value: Option<Value>,
    /// What gave it that value.
    writer: Option<NodeId>,
}

pub(super) struct WriteTracer<'a> {
    graph: CausalGraph,
    fields: Vec<WatchedField<'a>>,
}

impl<'a> WriteTracer<'a> {
    pub(super) fn new(world: &World, differences: &'a [Difference]) -> Self {
        let records = world.records().unwrap_or_default();
        let watch = |difference: &'a Difference| {
            let record = records.iter().find(|record| record.table == difference.table && record.key == difference.key);
            let value = record.and_then(|record| difference.field_in(&record.value)).cloned();
            WatchedField { difference, value, writer: None }
        };
        Self { graph: CausalGraph::new(world), fields: differences.iter().take(MOST_TRACED).map(watch).collect() }
    }

    pub(super) fn run(&mut self, world: &mut World, frame: &Frame) {
        self.graph.run(world, frame, &mut |write, node| {
            let mut is_wanted = false;
            for WatchedField { difference, value, writer } in &mut self.fields {
                let is_its_record = write.table == difference.table && write.key == difference.key;
                let is_whole_record = difference.field == "*" || difference.field == BYTES_FIELD;
                let written = difference.field_in(&write.value);
                if is_its_record && (is_whole_record || written != value.as_ref()) {
                    *value = written.cloned();
                    *writer = Some(node);
                    is_wanted = true;
                }
            }
            is_wanted
        });
        let writers: Vec<NodeId> = self.fields.iter().filter_map(|field| field.writer).collect();
        self.graph.prune(world, &writers, None);
    }

    pub(super) fn finish(self) -> Vec<Writer> {
        let mut by_writer = BTreeMap::<Option<NodeId>, Vec<usize>>::new();
        for (at, field) in self.fields.iter().enumerate() {
            by_writer.entry(field.writer).or_default().push(at);
        }
        let most_steps = self.graph.most_steps / self.fields.len().max(1);
        let writer = |(node, differences): (Option<NodeId>, _)| Writer {
            differences,
            chain: node.map(|node| self.graph.chain(node, most_steps)).unwrap_or_default(),
            first_tick: self.graph.first_tick,
        };
        by_writer.into_iter().map(writer).collect()
    }
}
