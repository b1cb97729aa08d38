//! Which parts of a level can bear on the goal, and how much of each thing could be needed.
//!
//! What the goal reads matters, and so does whatever can stand in a player's way. So does all that changes or spends
//! something that matters, and all that that reads.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::internal::{Call, Program};
use tickwire_sim::props::{Vendor, VendorDef};
use tickwire_sim::{Action, Activation, Content, Fx, ItemDef, ItemId, PropId, PropRef, Ref, World};

use super::dependencies::{Change, Dependencies, Entry, Read, Source, Var, Write, is_built_in_kind};
use super::handlers::calls;
use super::hazards::{Hazards, can_trap};

/// The most of anything that is taken to be needed.
const GREATEST_DEMAND: u32 = 100_000;
/// How many crafts it is taken to need for an output that is left to chance.
const TRIES: u32 = 4;
/// How many recipes and trades deep a need is followed.
const DEPTH: usize = 8;

/// How much of a level is searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Breadth {
    Narrow,
    /// Weapons and healing too.
    WithGear,
    /// Everything, with no move taken for granted.
    Everything,
}

pub(super) struct Relevance {
    pub(super) level: Dependencies,
    pub(super) hazards: Hazards,
    writers: BTreeMap<Var, Vec<(usize, Write)>>,
    readers: BTreeMap<Var, Vec<(usize, Read)>>,
    vars: BTreeSet<Var>,
    entries: Vec<bool>,
    /// The items that some vendor who matters would pay for.
    pub(super) sellable: BTreeSet<ItemId>,
    /// The weapons, ammunition and healing that matter.
    gear: Vec<Var>,
    demand: BTreeMap<Var, u32>,
}

/// Whether a door is low enough to be stood on, as a hatch or a drawbridge is.
pub(super) fn is_footing(door: &PropRef<'_>) -> bool {
    door.bounds().max.z - door.bounds().min.z < Fx::int(2)
}

pub(super) fn is_gear(item: &ItemDef) -> bool {
    item.damage > 0 || item.heal > 0 || item.projectile.is_some()
}

pub(super) fn price(content: &Content, vendor: &VendorDef, item: ItemId) -> u32 {
    vendor.prices.get(&Ref::from(item)).copied().unwrap_or(content.item(item).value)
}

/// The fewest of an item for which a vendor pays anything.
pub(super) fn least_sale(content: &Content, vendor: &VendorDef, item: ItemId) -> Option<u32> {
    let each = Fx::int(price(content, vendor, item).min(1 << 20) as i32) * vendor.buy_back;
    let is_wanted = each > Fx::ZERO && !content.item(item).quest && vendor.currency != Some(item.into());
    is_wanted.then(|| (-(-Fx::ONE / each).floor()).max(1) as u32)
}

impl Relevance {
    pub(super) fn new(level: Dependencies, start: &World, breadth: Breadth) -> Self {
        let mut writers = BTreeMap::<_, Vec<_>>::new();
        let mut readers = BTreeMap::<_, Vec<_>>::new();
        for (at, entry) in level.entries.iter().enumerate() {
            for write in &entry.writes {
                writers.entry(write.var).or_default().push((at, *write));
            }
            for read in &entry.reads {
                readers.entry(read.var).or_default().push((at, *read));
            }
        }
        let entries = vec![false; level.entries.len()];
        let mut this = Self {
            hazards: Hazards::of(&level, start),
            level,
            writers,
            readers,
            vars: BTreeSet::new(),
            entries,
            sellable: BTreeSet::new(),
            gear: Vec::new(),
            demand: BTreeMap::new(),
        };
        let content = start.content();
        let seeds = (0..this.entries.len()).filter(|&at| breadth == Breadth::Everything || this.is_seed(at, start));
        let seeds = seeds.collect();
        let gear = content.items().filter(|(_, item)| breadth >= Breadth::WithGear && is_gear(item));
        this.gear = gear.flat_map(|(id, item)| item.ammo.iter().map(Ref::get).chain([id])).map(Var::Item).collect();
        let mut vars = this.gear.clone();
        if breadth == Breadth::Everything {
            vars.extend(this.writers.keys());
        }
        this.spread(seeds, vars);
        while this.add_trade(content) {}
        this.add_bodies();
        while this.add_trade(content) {}
        this.reckon_demand(content);
        this
    }

    fn is_seed(&self, at: usize, start: &World) -> bool {
        let entry = &self.level.entries[at];
        let content = start.content();
        match (entry.source, entry.kind()) {
            (Source::Goal, _) => true,
            (Source::Handler(at), _) => calls(&content.section::<Program>().handlers[at], &[Call::Teleport]),
            (Source::Prop(door), "door") => !self.always_opens(door, start),
            (Source::Section(_), "dialogue") => can_trap(entry),
            (Source::Prop(_), "hiding_spot") => entry.keys.get("exit").is_some(),
            (Source::Prop(prop), "spawner") => {
                self.hazards.trampled.iter().any(|it| it.spawner == prop && (it.is_theirs || !entry.has("running")))
            }
            // It may be in the way until it is signalled, or hit something when it is.
            (Source::Prop(prop), "body" | "projectile") => {
                self.all_writes(Var::Prop(prop)).any(|write| matches!(write.change, Change::Signal(_)))
            }
            (Source::Prop(plate), "plate") => {
                let is_deadly =
                    |write: &Write| matches!(write.change, Change::Hurts(it) if it >= content.player().health);
                self.all_writes(Var::Prop(plate)).any(is_deadly)
            }
            (Source::Prop(_), kind) => {
                ["breakable", "portal", "teleporter", "platform"].contains(&kind) || !is_built_in_kind(kind)
            }
            _ => false,
        }
    }

    /// Whether a door can be opened by anyone, from either side, at any time.
    fn always_opens(&self, door: PropId, start: &World) -> bool {
        let entry = self.entry_of(door);
        let hinders = |write: &Write| {
            !matches!(write.change, Change::Signal(Action::Actuate | Action::Open | Action::Close | Action::Unlock))
        };
        start
            .prop(door)
            .is_some_and(|it| it.is_enabled() && it.activation() != Activation::Indirect && !is_footing(&it))
            && !["locked", "key", "puzzle", "breach", "barricade", "one_way", "charges"]
                .iter()
                .any(|key| entry.has(key))
            && entry.reads.is_empty()
            && !entry.is_guarded
            && !self.all_writes(Var::Prop(door)).any(hinders)
    }

    fn all_writes(&self, var: Var) -> impl Iterator<Item = &Write> {
        self.writers(var).iter().map(|(_, write)| write)
    }

    fn spread(&mut self, mut entries: Vec<usize>, mut vars: Vec<Var>) {
        loop {
            if let Some(at) = entries.pop() {
                if !std::mem::replace(&mut self.entries[at], true) {
                    let entry = &self.level.entries[at];
                    vars.extend(entry.reads.iter().map(|read| read.var));
                    vars.extend(if let Source::Prop(prop) = entry.source { Some(Var::Prop(prop)) } else { None });
                }
            } else if let Some(var) = vars.pop() {
                if self.vars.insert(var) {
                    entries.extend(self.writers(var).iter().map(|(at, _)| at));
                    entries
                        .extend(self.readers.get(&var).into_iter().flatten().filter(|it| it.1.spends).map(|it| it.0));
                    entries.extend(if let Var::Prop(prop) = var { self.level.props.get(&prop) } else { None });
                }
            } else {
                return;
            }
        }
    }

    /// Bodies matter if a plate does that it takes more than a passing player to work.
    fn add_bodies(&mut self) {
        let is_live_gate = |write: &Write| matches!(write.var, Var::Prop(gate) if self.entry_of(gate).has("live"));
        let wants_weight = |entry: &Entry| {
            let Source::Prop(plate) = entry.source else { return false };
            entry.kind() == "plate"
                && (["on_leave", "only", "weight", "pressed_by"].iter().any(|key| entry.has(key))
                    || entry.writes.iter().any(is_live_gate)
                    || self.readers(Var::Prop(plate)).next().is_some())
        };
        if self.entries().any(|(_, entry)| wants_weight(entry)) {
            let bodies = (0..self.entries.len()).filter(|&at| self.level.entries[at].kind() == "body");
            self.spread(bodies.collect(), Vec::new());
        }
    }

    /// A vendor matters if it would buy what does, and then so does all that could be sold to it. Says whether any was added.
    fn add_trade(&mut self, content: &Content) -> bool {
        let (mut vendors, mut goods) = (Vec::new(), Vec::new());
        for (&prop, &at) in &self.level.props {
            let Some(vendor) = content.settings_of::<Vendor>(prop) else { continue };
            let could_sell =
                |&item: &ItemId| least_sale(content, vendor, item).is_some_and(|it| it <= self.supply(item));
            for item in content.items().map(|(item, _)| item).filter(could_sell) {
                if self.entries[at] && !self.sellable.contains(&item) {
                    goods.push(item);
                } else if !self.entries[at] && self.matters(Var::Item(item)) {
                    vendors.push(at);
                }
            }
        }
        let has_more = !vendors.is_empty() || !goods.is_empty();
        self.sellable.extend(&goods);
        self.spread(vendors, goods.into_iter().map(Var::Item).collect());
        has_more
    }

    /// No fewer of an item than the level can give.
    fn supply(&self, item: ItemId) -> u32 {
        let each = |&(at, write): &(usize, Write)| match (write.change, &self.level.entries[at]) {
            (Change::Adds(count), entry) if matches!(entry.source, Source::Prop(_)) && !entry.has("charges") => count,
            _ => GREATEST_DEMAND,
        };
        self.writers(Var::Item(item)).iter().map(each).fold(0, u32::saturating_add)
    }

    fn reckon_demand(&mut self, content: &Content) {
        for _ in 0..DEPTH {
            let mut demand: BTreeMap<Var, u32> = self.gear.iter().map(|&gear| (gear, 1)).collect();
            for (_, entry) in self.entries() {
                let wanted = |write: &Write| self.demand.get(&write.var).copied().unwrap_or(0);
                let vendor =
                    if let Source::Prop(prop) = entry.source { content.settings_of::<Vendor>(prop) } else { None };
                let times = |write: &Write| match (entry.source, write.change, write.var, vendor) {
                    (.., Var::Item(item), Some(vendor)) => wanted(write).saturating_mul(price(content, vendor, item)),
                    (Source::Recipe(_), Change::Adds(count), ..) => {
                        let tries = if entry.by_chance.contains(&write.var) { TRIES } else { 1 };
                        wanted(write).div_ceil(count.max(1)).saturating_mul(tries)
                    }
                    (Source::Prop(_), ..) => 0,
                    _ => wanted(write).min(1),
                };
                let times = entry.writes.iter().map(times).fold(0, u32::saturating_add).max(1);
                for read in &entry.reads {
                    let total = demand.entry(read.var).or_default();
                    let more = read.amount.saturating_mul(if read.spends { times } else { 1 });
                    *total = total.saturating_add(more).min(GREATEST_DEMAND);
                }
            }
            self.demand = demand;
        }
    }

    /// Amounts past this are all alike.
    pub(super) fn plenty(&self, var: Var) -> i64 {
        const SPARE: i64 = 8;
        2 * i64::from(self.demand.get(&var).copied().unwrap_or(0)) + SPARE
    }

    pub(super) fn matters(&self, var: Var) -> bool {
        self.vars.contains(&var)
    }

    /// The entries that matter, with their places.
    pub(super) fn entries(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.level.entries.iter().enumerate().filter(|&(at, _)| self.entries[at])
    }

    /// Of one of the level's props.
    pub(super) fn entry_of(&self, prop: PropId) -> &Entry {
        &self.level.entries[self.level.props[&prop]]
    }

    pub(super) fn writers(&self, var: Var) -> &[(usize, Write)] {
        self.writers.get(&var).map_or(&[], Vec::as_slice)
    }

    /// Those that matter.
    pub(super) fn readers(&self, var: Var) -> impl Iterator<Item = (usize, Read)> {
        self.readers.get(&var).into_iter().flatten().copied().filter(|&(at, _)| self.entries[at])
    }

    /// Those of an entry's that matter.
    pub(super) fn writes<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Write> {
        entry.writes.iter().filter(|write| self.matters(write.var))
    }

    /// Whether something matters for a prop's sake besides whether it is in the way.
    pub(super) fn is_noticed(&self, prop: PropId) -> bool {
        self.writes(self.entry_of(prop)).any(|write| write.var != Var::Prop(prop))
            || self.readers(Var::Prop(prop)).next().is_some()
    }

    /// Whether something that is needed for more than healing can be consumed.
    pub(super) fn has_needed_potion(&self, content: &Content) -> bool {
        content.items().any(|(item, def)| def.heal > 0 && self.readers(Var::Item(item)).next().is_some())
    }

    /// Whether an item is good only for selling.
    pub(super) fn is_junk(&self, item: ItemId) -> bool {
        self.readers(Var::Item(item)).next().is_none() && !self.gear.contains(&Var::Item(item))
    }
}
