//! What a step needed besides the signal or timer that set it off.
//!
//! A gate that opens needed what latched its inputs. Another prop that fires needed what last unlocked or enabled it,
//! and the work done on it since it last changed or was reset: blows, turns, entries and counts. A script needed what
//! last set the facts, props and items in its conditions.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{Action, ActorId, Cause, Deed, Happening, ItemId, PropId, PropState, Scripts, Tag, Value, World};

/// How much work on one prop is remembered, in steps.
const MOST_WORK: usize = 32;
/// Tables whose keys can look like a prop's, but which hold no work on it.
const NOT_WORK: &[&str] = &["attempts", "fact", "inside", "moved late", "named timer", "prop", "script", "wire"];

/// What one deed did to one prop.
#[derive(Default)]
struct Touch {
    fired: bool,
    /// Whether its events tell of any change.
    changed: bool,
    /// Its state before and after, if that is what changed.
    turned: Option<(PropState, PropState)>,
    enabled: bool,
    worked_on: bool,
    reset: bool,
}

pub(super) struct Touched {
    props: BTreeMap<PropId, Touch>,
    /// Whether it did something else that a script's condition can read.
    is_readable: bool,
}

impl Touched {
    pub(super) fn by(deed: &Deed, world: &World) -> Self {
        let (mut props, mut is_readable) = (BTreeMap::<PropId, Touch>::new(), false);
        let keys = deed.writes.iter().filter(|write| !NOT_WORK.contains(&&*write.table)).map(|write| &write.key);
        let owners = keys.map(|key| key.items().first().unwrap_or(key)).filter(|owner| owner.as_text().is_some());
        for prop in owners.filter_map(|owner| world.content().read(owner).ok()) {
            props.entry(prop).or_default().worked_on = !matches!(deed.cause, Cause::Movement | Cause::System);
        }
        for event in &deed.events {
            is_readable |= matches!(event.what, Happening::FactChanged { .. } | Happening::ItemsGained { .. });
            let Some(prop) = event.what.subject().and_then(|subject| subject.prop()) else { continue };
            let touch = props.entry(prop).or_default();
            match event.what {
                Happening::Activated { .. } => (touch.changed, touch.fired) = (true, true),
                Happening::PropChanged { from, to, .. } => {
                    (touch.changed, touch.turned) = (true, Some((from, to)).filter(|_| from != to).or(touch.turned));
                }
                Happening::Enabled { enabled, .. } => (touch.changed, touch.enabled) = (true, enabled),
                Happening::Spawned { .. } | Happening::Removed { .. } => touch.changed = true,
                Happening::Damaged { .. } => touch.worked_on = true,
                Happening::Signalled { action: Action::Reset, .. } | Happening::PuzzleFailed { .. } => {
                    touch.reset = true
                }
                _ => {}
            }
        }
        props.retain(|_, touch| touch.changed || touch.worked_on);
        Self { props, is_readable }
    }

    pub(super) fn matters(&self) -> bool {
        self.is_readable || !self.props.is_empty()
    }
}

/// The steps that later ones may need.
#[derive(Default)]
pub(super) struct Influences {
    latches: BTreeMap<(PropId, PropId), usize>,
    work: BTreeMap<PropId, Vec<usize>>,
    /// What last unlocked each prop, and what last enabled it.
    openings: BTreeMap<PropId, [Option<usize>; 2]>,
    props: BTreeMap<PropId, usize>,
    facts: BTreeMap<Tag, usize>,
    gains: BTreeMap<(ItemId, ActorId), usize>,
}

impl Influences {
    pub(super) fn last_change(&self, prop: PropId) -> Option<usize> {
        self.props.get(&prop).copied()
    }

    /// Notes what a deed, which is step `this`, leaves for later ones. Gives the steps that it needed.
    pub(super) fn note(&mut self, deed: &Deed, touched: &Touched, world: &World, this: usize) -> Vec<usize> {
        let mut needed = Vec::new();
        for write in deed.writes.iter().filter(|write| write.table == "gate latch") {
            let Ok(latch) = world.content().read(&write.key) else { continue };
            _ = if write.value == Value::Null { self.latches.remove(&latch) } else { self.latches.insert(latch, this) };
        }
        for event in &deed.events {
            match event.what {
                Happening::FactChanged { fact, .. } => _ = self.facts.insert(fact, this),
                Happening::ItemsGained { actor, item, .. } => _ = self.gains.insert((item, actor), this),
                Happening::ScriptRan { script, .. } => needed.extend(self.of_script(world, script, deed.by)),
                _ => {}
            }
        }
        for (&prop, touch) in &touched.props {
            let is_timed = matches!(deed.cause, Cause::Timer { owner, .. } if owner == prop.into());
            needed.extend(self.of_prop(world, prop, touch, this, is_timed));
        }
        needed
    }

    fn of_script(&self, world: &World, script: Tag, by: Option<ActorId>) -> BTreeSet<usize> {
        let script = world.content().section::<Scripts>().find(script);
        let needs = script.iter().flat_map(|script| &script.conditions).flat_map(|condition| {
            let gained = condition.item.as_ref().filter(|_| !condition.not).and_then(|item| {
                let holders = world.seats().map(|(_, player)| player.into()).filter(|&it| by.is_none_or(|by| by == it));
                holders.filter_map(|holder| self.gains.get(&(item.get(), holder))).max()
            });
            let set = condition.fact.as_ref().and_then(|fact| self.facts.get(&fact.tag()));
            [gained, set, condition.prop.as_ref().and_then(|prop| self.props.get(&prop.get()))]
        });
        needs.flatten().copied().collect()
    }

    /// `is_timed` says that it was the prop's own timer, which is no work on it.
    fn of_prop(&mut self, world: &World, prop: PropId, touch: &Touch, this: usize, is_timed: bool) -> Vec<usize> {
        self.props.insert(prop, this);
        let (work, openings) = (self.work.entry(prop).or_default(), self.openings.entry(prop).or_default());
        let mut needed: Vec<usize> = openings.iter().flatten().copied().filter(|_| touch.fired).collect();
        let (from, to) = touch.turned.unzip();
        let is_unlocked = from == Some(PropState::Locked) && to == Some(PropState::Closed);
        *openings = [is_unlocked.then_some(this).or(openings[0]), touch.enabled.then_some(this).or(openings[1])];
        match world.prop(prop).map(|it| (it.kind(), it.is_on())) {
            Some(("gate", is_on)) => {
                let latches = world.content().inputs(prop).filter_map(|input| self.latches.get(&(prop, input)));
                needed.extend(latches.filter(|_| is_on && touch.changed));
            }
            _ if touch.reset => work.clear(),
            Some(("counter", _)) if touch.fired => needed.append(work),
            _ if touch.fired && touch.turned.is_some() => needed.append(work),
            _ if from == Some(PropState::Open) || [from, to].contains(&Some(PropState::Locked)) => work.clear(),
            _ => {
                needed.extend(work.iter().filter(|_| touch.changed));
                work.extend((touch.worked_on && !is_timed).then_some(this));
                work.drain(..work.len().saturating_sub(MOST_WORK));
            }
        }
        needed
    }
}
