//! What led to what. Ticks are run as deeds, and each deed that matters becomes a node of a graph, with edges to the
//! nodes behind it.
//!
//! A node follows from the one that sent its signal or set its timer, and from its [`Dependencies`].

mod dependencies;
pub(crate) mod formatter;
pub(crate) mod step;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tickwire_replay::Frame;
use tickwire_sim::{Cause, Deed, Link, PropId, Record, Tick, World};

use self::dependencies::{DeedEffects, Dependencies};
use self::formatter::EventFormatter;
use self::step::Step;

/// A node's place in the graph. Earlier nodes have lower ones.
pub(crate) type NodeId = usize;

pub(crate) struct CausalGraph {
    pub(crate) formatter: EventFormatter,
    pub(crate) first_tick: Tick,
    /// Here a step's `because` holds nodes.
    nodes: Vec<Step>,
    /// Who began each signal and timer that is still to come.
    pending: BTreeMap<Link, VecDeque<NodeId>>,
    dependencies: Dependencies,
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
            nodes: Vec::new(),
            pending: BTreeMap::new(),
            dependencies: Dependencies::default(),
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
        let mut node_of_deed = BTreeMap::new();
        for (place, deed) in deeds.iter().enumerate() {
            let this = self.nodes.len();
            let effects = DeedEffects::of(deed, world);
            let starter = deed.answers.and_then(|link| self.take_starter(link));
            let mut matters = effects.matter() || parents.contains(&place);
            for write in &deed.writes {
                matters |= wants(write, this);
            }
            if !matters && is_idle_hook(deed) {
                // The timer that it sets again is put down to whatever first set it.
                if let Some(&origin) = starter.and_then(|timer| self.nodes[timer].because.first()) {
                    self.note_starts(deed, origin);
                }
            } else if matters || !deed.starts.is_empty() {
                let untraced = (deed.answers.is_some() && starter.is_none()).then_some(self.first_tick);
                let mut because = BTreeSet::from_iter(self.dependencies.note(deed, &effects, world, this));
                because.extend(starter);
                because.extend(deed.within.and_then(|parent| node_of_deed.get(&parent)));
                because.remove(&this);
                self.note_starts(deed, this);
                node_of_deed.insert(place, this);
                self.nodes.push(Step::of(deed, world, &self.formatter, untraced, because.into_iter().collect()));
            }
        }
    }

    fn note_starts(&mut self, deed: &Deed, node: NodeId) {
        for &link in &deed.starts {
            self.pending.entry(link).or_default().push_back(node);
        }
    }

    fn take_starter(&mut self, link: Link) -> Option<NodeId> {
        let starters = self.pending.get_mut(&link)?;
        let first = starters.pop_front();
        if starters.is_empty() {
            self.pending.remove(&link);
        }
        first
    }

    /// A node and all that it follows from, oldest first.
    pub(crate) fn chain(&self, last: NodeId) -> Vec<Step> {
        let mut found = BTreeSet::from([last]);
        let mut open = vec![last];
        while let Some(node) = open.pop() {
            open.extend(self.nodes[node].because.iter().filter(|&&earlier| found.insert(earlier)));
        }
        let chain: Vec<NodeId> = found.into_iter().collect();
        let renumbered = |&node: &NodeId| {
            let step = &self.nodes[node];
            let because = step.because.iter().filter_map(|earlier| chain.binary_search(earlier).ok()).collect();
            Step { because, ..step.clone() }
        };
        chain.iter().map(renumbered).collect()
    }
}
