//! What led to what. Ticks are run as deeds, and each deed that matters becomes a node of a graph, with edges to the
//! nodes behind it.
//!
//! A node follows from the one that sent its signal or set its timer, and from its [`Dependencies`]. Between ticks the
//! graph is pruned to what later nodes can still follow from, so its size follows the world's and not the replay's.

mod dependencies;
pub(crate) mod formatter;
mod nodes;
mod pending;
pub(crate) mod step;
pub(crate) mod tracer;

use std::collections::{BTreeMap, BTreeSet};

use tickwire_replay::Frame;
use tickwire_sim::{Cause, Deed, PropId, Record, Tick, World};

use self::dependencies::{DeedEffects, Dependencies};
use self::formatter::EventFormatter;
pub(crate) use self::nodes::NodeId;
use self::nodes::Nodes;
use self::pending::Pending;
use self::step::Step;

/// How many steps a chain can have besides those that the level's size allows it.
const BASE_STEPS: usize = 10_000;
/// A graph smaller than this is not worth pruning.
const LEAST_PRUNED: usize = 4096;

#[derive(Clone)]
pub(crate) struct CausalGraph {
    pub(crate) formatter: EventFormatter,
    pub(crate) first_tick: Tick,
    /// How long a chain can be and still be whole. One that goes round no loop has about a step for each prop.
    pub(crate) most_steps: usize,
    nodes: Nodes,
    pending: Pending,
    dependencies: Dependencies,
    size_after_pruning: usize,
    /// The props that the last tick changed.
    changed: BTreeSet<PropId>,
}

/// Whether scripts were asked and none ran, as happens on most turns of one that repeats.
fn is_idle_hook(deed: &Deed) -> bool {
    matches!(deed.cause, Cause::Signal { from: None, .. }) && deed.to.is_none() && deed.events.is_empty()
}

impl CausalGraph {
    pub(crate) fn new(world: &World) -> Self {
        Self {
            formatter: EventFormatter::new(world),
            first_tick: world.tick(),
            most_steps: BASE_STEPS + 2 * world.content().props().len(),
            nodes: Nodes::default(),
            pending: Pending::default(),
            dependencies: Dependencies::default(),
            size_after_pruning: 0,
            changed: BTreeSet::new(),
        }
    }

    /// The node that last changed a prop.
    pub(crate) fn last_change(&self, prop: PropId) -> Option<NodeId> {
        self.dependencies.last_change(prop)
    }

    /// Steps the world. `wants` sees each write with the id that its node will have, and says whether to keep that.
    pub(crate) fn run(&mut self, world: &mut World, frame: &Frame, wants: &mut dyn FnMut(&Record, NodeId) -> bool) {
        self.formatter.before_step(world, &frame.inputs);
        let deeds = world.step_explained(&frame.inputs, &frame.controls);
        self.formatter.after_step(world);
        let parents: BTreeSet<usize> = deeds.iter().filter_map(|deed| deed.within).collect();
        self.changed.clear();
        let mut node_of_deed = BTreeMap::new();
        for (place, deed) in deeds.iter().enumerate() {
            let this = self.nodes.next_id();
            let effects = DeedEffects::of(deed, world);
            self.changed.extend(effects.props());
            let starter = self.pending.take(deed);
            let mut matters = effects.matter() || parents.contains(&place);
            for write in &deed.writes {
                matters |= wants(write, this);
            }
            if !matters && is_idle_hook(deed) {
                // The timer that it sets again is put down to whatever first set it.
                if let Some(origin) = starter.and_then(|timer| self.nodes.first_cause(timer)) {
                    self.pending.add(deed, origin);
                }
            } else if matters || !deed.starts.is_empty() {
                let untraced = (deed.answers.is_some() && starter.is_none()).then_some(self.first_tick);
                let mut because = BTreeSet::from_iter(self.dependencies.note(deed, &effects, world, this));
                because.extend(starter);
                because.extend(deed.within.and_then(|parent| node_of_deed.get(&parent)));
                because.remove(&this);
                self.pending.add(deed, this);
                node_of_deed.insert(place, this);
                self.nodes.push(Step::of(deed, world, &self.formatter, untraced), because);
            }
        }
    }

    fn size(&self) -> usize {
        self.nodes.len() + self.pending.len() + self.formatter.len()
    }

    /// Call it between ticks. `held` are nodes that the caller has kept, and `subject` names a spawned prop that is to be
    /// remembered however long ago it went.
    pub(crate) fn prune(&mut self, world: &World, held: &[NodeId], subject: Option<&str>) {
        if self.size() < LEAST_PRUNED.max(2 * self.size_after_pruning) {
            return;
        }
        self.pending.forget_cancelled(world);
        self.dependencies.forget(&self.formatter.forget_long_gone(world, subject));
        let roots: Vec<NodeId> = self.pending.nodes().chain(self.dependencies.nodes()).chain(held.to_vec()).collect();
        self.nodes.retain(&roots, 2 * (self.most_steps + roots.len()));
        self.size_after_pruning = self.size();
    }

    /// A node and what it follows from, oldest first. Of more than `most_steps`, some are left out.
    pub(crate) fn chain(&self, last: NodeId, most_steps: usize) -> Vec<Step> {
        self.nodes.chain(last, most_steps - 1)
    }
}
