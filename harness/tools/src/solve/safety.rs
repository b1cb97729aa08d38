//! Which things are *tame*: changing them opens ways and closes none, whenever it is done. A move on one is taken at once,
//! and the search branches only on the rest, which are *wild*.
//!
//! A thing is wild if something can undo it, if its being done could make a condition false, if it spends what is wanted
//! elsewhere, if timing counts, or if it changes anything wild. When in doubt it is wild, which costs only time.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::props::Platform;
use tickwire_sim::{Action, Activation, PropId, RouteQuery, Value, Vec3, World};

use super::dependencies::{Change, Entry, Read, Source, Var, Write, has_anywhere, is_built_in_kind};
use super::relevance::{Breadth, Relevance, is_footing};

/// How many entries are followed from a prop, to find what it could set a clock running for.
const MOST_FOLLOWED: usize = 256;

pub(super) struct Safety {
    wild: BTreeSet<Var>,
    wild_entries: Vec<bool>,
    /// Whether anything but a drop or a passage can take away a move that was there.
    pub(super) can_undo: bool,
    /// For a wild prop, what it is worth standing by, or on, before it is used.
    pub(super) partners: BTreeMap<PropId, Vec<PropId>>,
}

struct Judge<'a> {
    relevance: &'a Relevance,
    start: &'a World,
}

impl Safety {
    pub(super) fn new(relevance: &Relevance, start: &World, breadth: Breadth) -> Self {
        let judge = Judge { relevance, start };
        let mut entries = Vec::new();
        let mut vars = Vec::new();
        let mut can_undo = relevance.hazards.can_hurt && relevance.has_needed_potion(start.content());
        for (at, entry) in relevance.entries() {
            let is_hasty = breadth == Breadth::Everything || judge.is_wild_itself(entry);
            let spent = || entry.reads.iter().filter(|read| read.spends && !judge.is_only_use(entry, read));
            if is_hasty || spent().next().is_some() {
                entries.push(at);
            }
            let is_also_kept = |read: &Read| relevance.readers(read.var).any(|(_, other)| !other.spends);
            let unsure = entry.reads.iter().filter(|read| !read.is_monotone).map(|read| read.var);
            let known = vars.len();
            vars.extend(unsure.chain(relevance.writes(entry).filter(|it| judge.may_lower(it)).map(|it| it.var)));
            vars.extend(judge.rivals(entry));
            can_undo |= is_hasty || vars.len() > known || spent().any(is_also_kept);
        }
        let wild_entries = vec![false; relevance.level.entries.len()];
        let mut this = Self { wild: BTreeSet::new(), wild_entries, can_undo, partners: BTreeMap::new() };
        this.spread(relevance, entries, vars);
        for (&prop, _) in relevance.level.props.iter().filter(|&(_, &at)| this.wild_entries[at]) {
            this.partners.insert(prop, judge.partners(prop));
        }
        this
    }

    fn spread(&mut self, relevance: &Relevance, mut entries: Vec<usize>, mut vars: Vec<Var>) {
        loop {
            if let Some(at) = entries.pop() {
                if !std::mem::replace(&mut self.wild_entries[at], true) {
                    let entry = &relevance.level.entries[at];
                    vars.extend(entry.reads.iter().filter(|read| read.sets_off).map(|read| read.var));
                    vars.extend(if let Source::Prop(prop) = entry.source { Some(Var::Prop(prop)) } else { None });
                }
            } else if let Some(var) = vars.pop() {
                if self.wild.insert(var) {
                    entries.extend(relevance.writers(var).iter().map(|(at, _)| at));
                    entries.extend(if let Var::Prop(prop) = var { relevance.level.props.get(&prop) } else { None });
                }
            } else {
                return;
            }
        }
    }

    pub(super) fn is_wild(&self, var: Var) -> bool {
        self.wild.contains(&var)
    }

    pub(super) fn is_wild_entry(&self, at: usize) -> bool {
        self.wild_entries[at]
    }
}

/// Whether a switch is used only while it is off, since using it again would undo that.
pub(super) fn is_used_once(relevance: &Relevance, switch: PropId) -> bool {
    let entry = relevance.entry_of(switch);
    entry.kind() == "switch"
        && (entry.has("on_open")
            || relevance.readers(Var::Prop(switch)).next().is_some()
            || toggled_doors(relevance, entry).next().is_some())
}

/// The doors that an entry opens if they are shut, and shuts if they are open.
pub(super) fn toggled_doors<'a>(relevance: &'a Relevance, entry: &'a Entry) -> impl Iterator<Item = PropId> {
    relevance.writes(entry).filter_map(|write| match (write.var, write.change) {
        (Var::Prop(door), Change::Signal(Action::Actuate)) if relevance.entry_of(door).kind() == "door" => Some(door),
        _ => None,
    })
}

impl Judge<'_> {
    /// Whether an item is spent on one lock, and is good for nothing else.
    fn is_only_use(&self, entry: &Entry, read: &Read) -> bool {
        ["door", "container"].contains(&entry.kind())
            && self.relevance.readers(read.var).count() == 1
            && !matches!(read.var, Var::Item(item) if self.relevance.sellable.contains(&item))
    }

    fn may_lower(&self, write: &Write) -> bool {
        let is_like = |(_, other): &(usize, Write)| match (write.change, other.change) {
            (Change::Adds(_), Change::Adds(_)) => true,
            (Change::Sets(value), other) => value > 0 && other == write.change,
            _ => false,
        };
        matches!(write.var, Var::Name(_)) && !self.relevance.writers(write.var).iter().all(is_like)
    }

    fn is_wild_itself(&self, entry: &Entry) -> bool {
        match (entry.source, entry.kind()) {
            (Source::Prop(prop), _) => {
                !self.is_tame_prop(prop, entry) || !self.signals(prop).all(|it| self.is_harmless(it, prop, entry))
            }
            (Source::Section("script" | "entry"), _) => entry.has("if"),
            (Source::Section("player" | "item" | "enemy" | "objective" | "cinematic"), _) => false,
            (Source::Recipe(_) | Source::Goal, _) => false,
            _ => true,
        }
    }

    fn signals(&self, prop: PropId) -> impl Iterator<Item = &(usize, Write)> {
        self.relevance.writers(Var::Prop(prop)).iter()
    }

    fn is_by_hand(&self, prop: PropId) -> bool {
        self.start.prop(prop).is_some_and(|it| it.activation() == Activation::Action)
    }

    fn is_tame_prop(&self, prop: PropId, entry: &Entry) -> bool {
        let is_noticed = self.relevance.is_noticed(prop);
        let has = |keys: &[&str]| keys.iter().any(|key| entry.has(key));
        let is_read = self.relevance.readers(Var::Prop(prop)).next().is_some();
        // What is given to one player and cannot be passed on might be wanted by another.
        let is_personal = has(&["ability"]) && self.start.seats().count() > 1;
        let is_tame_kind = match entry.kind() {
            // A one-way door can be shut from the side that it does not open from.
            "door" if has(&["one_way"]) && self.is_by_hand(prop) => false,
            "door" if self.start.prop(prop).is_some_and(|door| is_footing(&door)) => false,
            "door" | "container" if self.relevance.writes(entry).any(|write| self.is_counted(write)) => false,
            "door" => !has(&["charges"]) && !(has(&["auto_close"]) && (is_noticed || !self.is_by_hand(prop))),
            "switch" if is_used_once(self.relevance, prop) => {
                self.fires_once(prop, entry) && !has(&["on", "momentary"])
            }
            "plate" => !is_read && !has(&["each", "only", "weight", "pressed_by"]),
            "portal" | "teleporter" => !is_noticed && !has(&["charges"]),
            "platform" => !is_noticed && !self.can_be_sent_away(prop),
            "gate" | "counter" | "timer" => !has(&["live", "repeat"]),
            "puzzle" => !has(&["sequence", "check"]) && entry.keys.get("retry").is_none(),
            "vendor" | "body" | "spawner" | "hiding_spot" | "display" | "projectile" => false,
            // Which verb is to have its last charge is a choice.
            "plain" => !(has(&["charges"]) && entry.keys.get("verbs").is_some_and(|verbs| verbs.items().len() > 1)),
            kind => is_built_in_kind(kind),
        };
        is_tame_kind
            && !is_personal
            && !(is_noticed && has_anywhere(&entry.keys, &["on_leave", "on_close", "on_fall", "on_fail"]))
    }

    fn is_counted(&self, write: &Write) -> bool {
        matches!(write.var, Var::Prop(target) if ["counter", "dial", "puzzle"].contains(&self.relevance.entry_of(target).kind()))
    }

    /// Whether a platform that players work goes further than it can be called back from.
    fn can_be_sent_away(&self, prop: PropId) -> bool {
        let Some((def, query)) =
            self.start.content().settings_of::<Platform>(prop).zip(RouteQuery::to_prop(self.start, prop))
        else {
            return false;
        };
        let is_far = |end: &Vec3| !(*end - query.goal.base()).is_within(query.within);
        self.is_by_hand(prop) && !def.repeat && def.path.last().is_some_and(is_far)
    }

    /// Of a recipe's ingredients that can stand in for each other, those that are wanted elsewhere too. It takes the
    /// first that it finds, so it counts which are fetched first.
    fn rivals(&self, entry: &Entry) -> Vec<Var> {
        let Source::Recipe(recipe) = entry.source else { return Vec::new() };
        let rows = self.start.content().recipe(recipe).inputs.iter().filter(|row| row.choices().count() > 1);
        let choices = rows.flat_map(|row| row.choices()).map(Var::Item);
        choices.filter(|&item| self.relevance.readers(item).count() > 1).collect()
    }

    /// Whether a prop need only fire once, and does not fire again by itself.
    fn fires_once(&self, prop: PropId, entry: &Entry) -> bool {
        let counts = |write: &Write| match write.var {
            Var::Prop(target) => !["door", "gate", "container"].contains(&self.relevance.entry_of(target).kind()),
            _ => true,
        };
        let is_only_freed =
            |(_, write): &(usize, Write)| matches!(write.change, Change::Signal(Action::Enable | Action::Unlock));
        let has_more_charges = entry.keys.get("charges").is_some_and(|charges| *charges != Value::Int(1));
        match entry.kind() {
            "gate" | "counter" | "puzzle" | "breakable" => true,
            "pickup" | "container" => !has_more_charges,
            "switch" | "plain" => {
                self.is_by_hand(prop)
                    && !has_more_charges
                    && self.signals(prop).all(is_only_freed)
                    && !self.relevance.writes(entry).any(counts)
            }
            _ => entry.has("charges") && !has_more_charges,
        }
    }

    /// Whether a signal helps whenever it comes. One to something that is locked or disabled would be wasted.
    fn is_harmless(&self, &(from, write): &(usize, Write), prop: PropId, entry: &Entry) -> bool {
        let source = &self.relevance.level.entries[from];
        let is_locked = ["locked", "key", "puzzle", "breach"].iter().any(|key| entry.has(key));
        let is_deaf = entry.keys.get("enabled").is_some()
            || entry.has("barricade")
            || (is_locked && ["door", "container"].contains(&entry.kind()) && !source.has("unlock_targets"));
        match (write.change, entry.kind()) {
            (Change::Signal(Action::Enable), _) => true,
            (Change::Signal(Action::Unlock), _) => entry.keys.get("enabled").is_none() && !entry.has("barricade"),
            (Change::Signal(Action::Remove), "door" | "breakable") => !self.relevance.is_noticed(prop),
            (_, "platform" | "portal" | "teleporter" | "switch" | "dial" | "pickup") => false,
            (Change::Signal(Action::Actuate), "door") => {
                let fires_once = matches!(source.source, Source::Prop(it) if self.fires_once(it, source));
                fires_once
                    && !is_deaf
                    && !entry.has("open")
                    && self.signals(prop).count() == 1
                    && !self.is_by_hand(prop)
            }
            (Change::Signal(Action::Open | Action::Actuate), _) => !is_deaf,
            _ => false,
        }
    }

    /// The platforms that a prop can move, and if it starts a clock, the doors that it opens and what must be used with it.
    fn partners(&self, prop: PropId) -> Vec<PropId> {
        let relevance = self.relevance;
        let mut followed = vec![relevance.level.props[&prop]];
        let mut next = 0;
        while let Some(entry) =
            followed.get(next).filter(|_| next < MOST_FOLLOWED).map(|&at| &relevance.level.entries[at])
        {
            let own = if let Source::Prop(prop) = entry.source { Some(Var::Prop(prop)) } else { None };
            for var in relevance.writes(entry).map(|write| write.var).chain(own) {
                let target = if let Var::Prop(prop) = var { Some(relevance.level.props[&prop]) } else { None };
                for at in target.into_iter().chain(relevance.readers(var).filter(|it| it.1.sets_off).map(|it| it.0)) {
                    if !followed.contains(&at) {
                        followed.push(at);
                    }
                }
            }
            next += 1;
        }
        let entries = || followed.iter().map(|&at| &relevance.level.entries[at]);
        let is_timed = entries().any(|entry| {
            entry.kind() == "timer"
                || ["auto_close", "momentary", "countdown"].iter().any(|key| entry.has(key))
                || entry.writes.iter().any(|write| write.is_delayed)
        });
        let mut partners = BTreeSet::new();
        for entry in entries() {
            let Source::Prop(target) = entry.source else { continue };
            match entry.kind() {
                "platform" => _ = partners.insert(target),
                "door" if is_timed => _ = partners.insert(target),
                "gate" | "puzzle" if is_timed => partners.extend(self.start.content().inputs(target)),
                _ => {}
            }
        }
        partners.into_iter().filter(|&other| other != prop).collect()
    }
}
