//! What a deed needed besides the signal or timer that set it off.
//!
//! A gate that opens needed what latched its inputs. Another prop that fires needed what last unlocked or enabled it,
//! and the progress made on it since it last changed or was reset: blows, turns, entries and counts. A script needed what
//! last set the facts, props and items in its conditions.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{
    Action, ActorId, Cause, Deed, Happening, ItemId, PropId, PropState, Scripts, Tag, Thing, Value, World,
};

use super::NodeId;

/// How much progress on one prop is remembered, in nodes.
const MOST_PROGRESS: usize = 32;
/// Tables whose keys can look like a prop's, but which hold no progress on it.
const NOT_PROGRESS: &[&str] = &["attempts", "fact", "inside", "moved late", "named timer", "prop", "script", "wire"];

/// What one deed did to one prop.
#[derive(Default)]
struct PropEffects {
    fired: bool,
    /// Whether its events tell of any change.
    changed: bool,
    /// Its state before and after, if that is what changed.
    transition: Option<(PropState, PropState)>,
    enabled: bool,
    progressed: bool,
    reset: bool,
}

pub(super) struct DeedEffects {
    props: BTreeMap<PropId, PropEffects>,
    /// Whether it did something else that a script's condition can read.
    is_readable: bool,
}

impl DeedEffects {
    pub(super) fn of(deed: &Deed, world: &World) -> Self {
        let mut props = BTreeMap::<PropId, PropEffects>::new();
        let mut is_readable = false;
        let keys = deed.writes.iter().filter(|write| !NOT_PROGRESS.contains(&&*write.table)).map(|write| &write.key);
        let owners = keys.map(|key| key.items().first().unwrap_or(key)).filter(|owner| owner.as_text().is_some());
        for prop in owners.filter_map(|owner| world.content().read(owner).ok()) {
            props.entry(prop).or_default().progressed = !matches!(deed.cause, Cause::Movement | Cause::System);
        }
        for event in &deed.events {
            is_readable |= matches!(event.what, Happening::FactChanged { .. } | Happening::ItemsGained { .. });
            let Some(prop) = event.what.subject().and_then(|subject| subject.prop()) else { continue };
            let effects = props.entry(prop).or_default();
            effects.changed |= matches!(
                event.what,
                Happening::Activated { .. }
                    | Happening::PropChanged { .. }
                    | Happening::Enabled { .. }
                    | Happening::Spawned { .. }
                    | Happening::Removed { .. }
            );
            match event.what {
                Happening::Activated { .. } => effects.fired = true,
                Happening::PropChanged { from, to, .. } if from != to => effects.transition = Some((from, to)),
                Happening::Enabled { enabled, .. } => effects.enabled = enabled,
                Happening::Damaged { .. } => effects.progressed = true,
                Happening::Signalled { action: Action::Reset, .. } | Happening::PuzzleFailed { .. } => {
                    effects.reset = true
                }
                _ => {}
            }
        }
        props.retain(|_, effects| effects.changed || effects.progressed);
        Self { props, is_readable }
    }

    pub(super) fn props(&self) -> impl Iterator<Item = PropId> {
        self.props.keys().copied()
    }

    pub(super) fn matter(&self) -> bool {
        self.is_readable || !self.props.is_empty()
    }
}

/// The nodes that a prop's next change may need.
#[derive(Clone, Default)]
struct PropHistory {
    progress: Vec<NodeId>,
    unlocked_by: Option<NodeId>,
    enabled_by: Option<NodeId>,
}

/// The nodes that later ones may need.
#[derive(Clone, Default)]
pub(super) struct Dependencies {
    /// By gate and input.
    latches: BTreeMap<(PropId, PropId), NodeId>,
    histories: BTreeMap<PropId, PropHistory>,
    last_changes: BTreeMap<PropId, NodeId>,
    facts: BTreeMap<Tag, NodeId>,
    gains: BTreeMap<(ItemId, ActorId), NodeId>,
}

impl Dependencies {
    pub(super) fn last_change(&self, prop: PropId) -> Option<NodeId> {
        self.last_changes.get(&prop).copied()
    }

    /// Every node that a later one may need.
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        let histories = self.histories.values();
        let of_props = histories.flat_map(|it| it.progress.iter().chain(&it.unlocked_by).chain(&it.enabled_by));
        let latest = self.last_changes.values().chain(self.facts.values()).chain(self.gains.values());
        of_props.chain(latest).chain(self.latches.values()).copied()
    }

    pub(super) fn forget(&mut self, things: &BTreeSet<Thing>) {
        self.latches.retain(|&(gate, input), _| !things.contains(&gate.into()) && !things.contains(&input.into()));
        self.histories.retain(|&prop, _| !things.contains(&prop.into()));
        self.last_changes.retain(|&prop, _| !things.contains(&prop.into()));
        self.gains.retain(|&(_, actor), _| !things.contains(&actor.into()));
    }

    /// Notes what a deed, which is node `this`, leaves for later ones. Gives the nodes that it needed.
    pub(super) fn note(&mut self, deed: &Deed, effects: &DeedEffects, world: &World, this: NodeId) -> Vec<NodeId> {
        let mut needed = Vec::new();
        for write in deed.writes.iter().filter(|write| write.table == "gate latch") {
            let Ok(latch) = world.content().read(&write.key) else { continue };
            if write.value == Value::Null {
                self.latches.remove(&latch);
            } else {
                self.latches.insert(latch, this);
            }
        }
        for event in &deed.events {
            match event.what {
                Happening::FactChanged { fact, .. } => _ = self.facts.insert(fact, this),
                Happening::ItemsGained { actor, item, .. } => _ = self.gains.insert((item, actor), this),
                Happening::ScriptRan { script, .. } => needed.extend(self.of_script(world, script, deed.by)),
                _ => {}
            }
        }
        for (&prop, effects) in &effects.props {
            let is_timed = matches!(deed.cause, Cause::Timer { owner, .. } if owner == prop.into());
            needed.extend(self.of_prop(world, prop, effects, this, is_timed));
        }
        needed
    }

    fn of_script(&self, world: &World, script: Tag, by: Option<ActorId>) -> BTreeSet<NodeId> {
        let script = world.content().section::<Scripts>().find(script);
        let needs = script.iter().flat_map(|script| &script.conditions).flat_map(|condition| {
            let gained = condition.item.as_ref().filter(|_| !condition.not).and_then(|item| {
                let holders = world.seats().map(|(_, player)| player.into()).filter(|&it| by.is_none_or(|by| by == it));
                holders.filter_map(|holder| self.gains.get(&(item.get(), holder))).max()
            });
            let set = condition.fact.as_ref().and_then(|fact| self.facts.get(&fact.tag()));
            [gained, set, condition.prop.as_ref().and_then(|prop| self.last_changes.get(&prop.get()))]
        });
        needs.flatten().copied().collect()
    }

    /// `is_timed` says that it was the prop's own timer, which is no progress on it.
    fn of_prop(
        &mut self,
        world: &World,
        prop: PropId,
        effects: &PropEffects,
        this: NodeId,
        is_timed: bool,
    ) -> Vec<NodeId> {
        self.last_changes.insert(prop, this);
        let PropHistory { progress, unlocked_by, enabled_by } = self.histories.entry(prop).or_default();
        let mut needed = Vec::new();
        if effects.fired {
            needed.extend([*unlocked_by, *enabled_by].into_iter().flatten());
        }
        if effects.transition == Some((PropState::Locked, PropState::Closed)) {
            *unlocked_by = Some(this);
        }
        if effects.enabled {
            *enabled_by = Some(this);
        }
        let (from, to) = effects.transition.unzip();
        match world.prop(prop).map(|it| (it.kind(), it.is_on())) {
            Some(("gate", true)) if effects.changed => {
                needed.extend(world.content().inputs(prop).filter_map(|input| self.latches.get(&(prop, input))));
            }
            Some(("gate", _)) => {}
            _ if effects.reset => progress.clear(),
            Some(("counter", _)) if effects.fired => needed.append(progress),
            _ if effects.fired && effects.transition.is_some() => needed.append(progress),
            _ if from == Some(PropState::Open) || [from, to].contains(&Some(PropState::Locked)) => progress.clear(),
            _ => {
                if effects.changed {
                    needed.extend(progress.iter());
                }
                if effects.progressed && !is_timed {
                    progress.push(this);
                }
                progress.drain(..progress.len().saturating_sub(MOST_PROGRESS));
            }
        }
        needed
    }
}
