//! Says why the goal cannot be reached: from what it asks for, back through what was never so, to the nearest cause.
//!
//! Each sentence is a chain, as in "door.bell needs bell_key, which is only in chest, which needs bell_key". A chain ends
//! at something that has been explained, or at a door that stands in the way, which gets a sentence of its own.

use std::collections::{BTreeSet, VecDeque};

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::props::Vendor;
use tickwire_sim::{Action, Activation, Content, ItemId, PlayerId, PropId, PropRef, RoomId, RouteQuery};

use super::dependencies::{Change, Dependencies, Entry, Read, Source, Var};
use super::evidence::DEPTH;
use super::graph::Graph;
use super::model::Model;
use super::relevance::price;
use super::sights::Sights;

const MOST_SENTENCES: usize = 12;

pub(super) struct Explainer<'a> {
    graph: &'a Graph<'a>,
    pub(super) model: &'a Model,
    pub(super) content: &'a Content,
    pub(super) sights: &'a Sights,
    explained: BTreeSet<usize>,
    /// The items in the sentence so far.
    chain: Vec<Var>,
    /// A cause has been given that a body on a plate, or a way back, might have removed.
    wants_weight: bool,
    wants_way_back: bool,
    /// The entries that are owed a sentence.
    owed: VecDeque<usize>,
}

pub(super) fn explain(graph: &Graph<'_>) -> Vec<String> {
    let model = graph.model;
    let mut this = Explainer {
        graph,
        model,
        content: model.start.content(),
        sights: &graph.sights,
        explained: BTreeSet::new(),
        chain: Vec::new(),
        wants_weight: false,
        wants_way_back: false,
        owed: VecDeque::new(),
    };
    let mut sentences = Vec::new();
    let mut level = Dependencies::default();
    for clause in model.goal.iter().filter(|clause| !clause.holds(&model.start)) {
        let read = level.read_by_goal(this.content, clause);
        sentences.push(match read {
            Some(read) if !this.is_met(&read, DEPTH) => format!("the goal needs {}", this.need(&read)),
            _ => continue,
        });
    }
    if sentences.is_empty() {
        let parts: Vec<&str> = model.goal.iter().map(|clause| &*clause.text).collect();
        sentences.push(format!("no moves make `{}` true", parts.join(" and ")));
        let doors = model.relevance.entries().filter(|(_, entry)| this.is_shut_for_good(entry)).map(|it| it.0);
        this.owed.extend(doors.collect::<Vec<_>>());
    }
    while let Some(at) = this.owed.pop_front().filter(|_| sentences.len() < MOST_SENTENCES) {
        this.chain.clear();
        sentences.extend(this.why_not(at).map(|why| format!("{} {why}", this.entry(at).name)));
    }
    if this.wants_weight {
        sentences.extend(this.fixed_body().map(|body| format!("{body} is too heavy to lift, and is not pushable")));
    }
    if this.wants_way_back {
        sentences.extend(this.one_way_passage().map(|passage| format!("no portal leads back from beyond {passage}")));
    }
    sentences
}

fn listed(names: impl IntoIterator<Item = impl AsRef<str>>, last: &str) -> String {
    const MOST: usize = 6;
    let mut names: Vec<String> = names.into_iter().map(|name| name.as_ref().into()).collect();
    if names.len() > MOST {
        let more = names.drain(MOST - 1..).count();
        names.push(format!("{more} more"));
    }
    match names.split_last() {
        Some((end, rest @ [_, ..])) => format!("{} {last} {end}", rest.join(", ")),
        _ => names.concat(),
    }
}

impl<'a> Explainer<'a> {
    /// An entry's name, and why it never ran unless that has been said.
    fn with_cause(&mut self, at: usize) -> String {
        let name = &self.entry(at).name;
        self.why_not(at).map_or_else(|| name.clone(), |why| format!("{name}, which {why}"))
    }

    /// Several entries of which any would do. The first is explained here, and the rest in sentences of their own.
    fn any_of(&mut self, entries: &[usize]) -> String {
        match entries {
            [one] => self.with_cause(*one),
            _ => {
                self.owed.extend(entries);
                listed(entries.iter().map(|&at| &self.entry(at).name), "or")
            }
        }
    }

    /// What follows "needs".
    fn need(&mut self, read: &Read) -> String {
        let name = self.name(read.var);
        match read.var {
            Var::Prop(prop) => self.with_cause(self.place(prop)),
            Var::Room(room) => format!("the room {name}, which {}", self.why_no_entry(room)),
            Var::Item(_) if self.chain.contains(&read.var) => name.into(),
            Var::Item(item) if read.amount > 1 => format!("{} {name}, {}", read.amount, self.why_short(item)),
            Var::Item(item) => format!("{name}, {}", self.why_short(item)),
            Var::Name(_) => {
                let amount = if read.amount > 1 { format!(" at {}", read.amount) } else { String::new() };
                let writers = self.writers(read.var);
                let idle: Vec<usize> = writers.iter().copied().filter(|&at| !self.has_run(at, DEPTH)).collect();
                if writers.is_empty() {
                    let is_set = |name: &&tickwire_sim::Tag| !self.writers(Var::Name(**name)).is_empty();
                    let known =
                        self.model.relevance.level.names.keys().filter(is_set).map(|&it| self.name(Var::Name(it)));
                    let hint = Some(did_you_mean(name, known)).filter(|hint| hint.ends_with('?')).unwrap_or_default();
                    format!("`{name}`{amount}, which nothing in the level sets or provides{hint}")
                } else if idle.is_empty() && self.most(read.var) > 0 {
                    format!("`{name}`{amount}, which never gets past {}", self.most(read.var))
                } else {
                    let from = self.any_of(if idle.is_empty() { &writers } else { &idle });
                    format!("`{name}`{amount}, which comes only from {from}")
                }
            }
        }
    }

    fn why_short(&mut self, item: ItemId) -> String {
        let var = Var::Item(item);
        self.chain.push(var);
        let sources = self.writers(var);
        let is_sold = |at: &usize| self.entry(*at).kind() == "vendor";
        let idle: Vec<usize> = sources.iter().copied().filter(|at| is_sold(at) || !self.has_run(*at, DEPTH)).collect();
        let how = match sources[..] {
            [only] if is_sold(&only) => "sold by",
            [only] if matches!(self.entry(only).source, Source::Recipe(_)) => "made by",
            [only] if matches!(self.entry(only).source, Source::Prop(_)) => "in",
            _ => "given by",
        };
        match (self.most(var), &idle[..]) {
            (0, []) if sources.is_empty() => "which nothing gives".into(),
            (0, []) => format!("which {} did not give", listed(sources.iter().map(|&at| &self.entry(at).name), "and")),
            (0, _) => format!("which is only {how} {}", self.sources(&idle, item)),
            (most, []) => format!("and at most {most} can be had"),
            (most, _) => format!("and at most {most} can be had without more from {}", self.sources(&idle, item)),
        }
    }

    fn sources(&mut self, entries: &[usize], item: ItemId) -> String {
        let Source::Prop(prop) = self.entry(entries[0]).source else { return self.any_of(entries) };
        let shop = self.content.settings_of::<Vendor>(prop).filter(|_| self.sights.reached.contains(&prop));
        let Some((shop, money)) = shop.and_then(|shop| Some((shop, shop.currency.as_ref()?.get()))) else {
            return self.any_of(entries);
        };
        self.owed.extend(&entries[1..]);
        let (cost, coin) = (price(self.content, shop, item), self.name(Var::Item(money)));
        let funds =
            if self.explained.insert(entries[0]) { format!(", {}", self.why_short(money)) } else { String::new() };
        format!("{}, which asks {cost} {coin} each{funds}", self.model.name(prop))
    }

    fn why_no_entry(&mut self, room: RoomId) -> String {
        let leads_in = |prop: &PropId| {
            self.model.destination(*prop) == Some(room) && self.content.place_of(*prop).is_some_and(|it| it.0 != room)
        };
        let mut ways: Vec<PropId> = self.content.props().filter(leads_in).collect();
        let is_near =
            |prop: &PropId| self.content.place_of(*prop).is_some_and(|it| self.sights.rooms.contains_key(&it.0));
        if ways.iter().any(is_near) {
            ways.retain(is_near);
        }
        match &ways.iter().map(|&prop| self.place(prop)).collect::<Vec<_>>()[..] {
            [] => "has no way in: no portal leads there".into(),
            ways => format!("is entered only by {}", self.any_of(ways)),
        }
    }

    fn why_out_of_reach(&mut self, prop: &PropRef<'_>, room: RoomId) -> String {
        let Some(&node) = self.sights.rooms.get(&room) else {
            return format!("is in the room {}, which {}", self.name(Var::Room(room)), self.why_no_entry(room));
        };
        let world = self.graph.world(node);
        let any = |prop: &PropRef<'_>| !["body", "platform"].contains(&prop.kind());
        let query = RouteQuery::to_prop(&self.model.start, prop.id()).map(|mut query| {
            (query.can_pass, query.budget) = (&any, 200_000);
            query
        });
        let route = query.and_then(|query| {
            world.seats().filter_map(|(_, player): (u8, PlayerId)| world.route(player, &query)).find(|it| it.arrives)
        });
        // A door hides what is just behind it, even from a route that can pass.
        let beside = world.props_in(room, &prop.bounds().grown(self.content.player().width));
        let is_in_front = |&door: &PropId| {
            self.model.matters(door)
                && self.entry(self.place(door)).kind() == "door"
                && self.sights.reached.contains(&door)
        };
        if let Some(door) = beside.into_iter().find(is_in_front).filter(|_| route.is_none()) {
            self.owed.push_back(self.place(door));
            return format!("is behind {}", self.model.name(door));
        }
        let Some(route) = route else {
            let is_lift =
                |it: &PropId| self.content.place_of(*it).is_some_and(|it| it.0 == room) && !self.has_worked(*it);
            let lifts = self
                .content
                .props()
                .filter(|&it| ["platform", "teleporter"].contains(&self.entry(self.place(it)).kind()));
            self.owed.extend(lifts.filter(is_lift).map(|it| self.place(it)).collect::<Vec<_>>());
            return "is out of reach: no route leads there, even with every door open".into();
        };
        let mut doors: Vec<PropId> = route.waypoints.iter().filter_map(|it| it.through).collect();
        doors.retain(|&door| {
            door.index().is_some() && self.model.matters(door) && self.model.destination(door).is_none()
        });
        doors.dedup();
        if let Some(&shut) = doors.iter().find(|&&door| !self.has_worked(door)) {
            doors = vec![shut];
        } else {
            doors.retain(|&door| self.model.is_wild(door));
        }
        self.owed.extend(doors.iter().map(|&door| self.place(door)).collect::<Vec<_>>());
        match doors[..] {
            [] => "is where no player can get to and go on from".into(),
            _ => format!("is behind {}", listed(doors.iter().map(|&door| self.model.name(door)), "and")),
        }
    }

    /// What follows an entry's name. `None` if that has been said.
    fn why_not(&mut self, at: usize) -> Option<String> {
        if !self.explained.insert(at) {
            return None;
        }
        let entry = self.entry(at);
        if let Source::Prop(prop) = entry.source {
            return Some(self.why_idle(prop, entry));
        }
        Some(match self.unmet(entry, DEPTH) {
            Some(read) => format!("needs {}", self.need(read)),
            None => self.never_together(entry),
        })
    }

    fn never_together(&mut self, entry: &Entry) -> String {
        self.wants_way_back = true;
        let amount = |read: &Read| match read.amount {
            _ if read.is_capped => "the right amount of ".into(),
            0 | 1 => String::new(),
            count => format!("{count} "),
        };
        let needs =
            entry.reads.iter().filter(|read| read.amount > 0).map(|it| format!("{}{}", amount(it), self.name(it.var)));
        let is_shared = |read: &&Read| self.model.relevance.readers(read.var).filter(|it| it.1.spends).count() > 1;
        let scarce = entry.reads.iter().find(is_shared).map(|read| {
            let users =
                self.model.relevance.readers(read.var).filter(|it| it.1.spends).map(|it| &self.entry(it.0).name);
            format!(
                ": {} use up {}, and at most {} can be had",
                listed(users, "and"),
                self.name(read.var),
                self.most(read.var)
            )
        });
        match listed(needs, "and") {
            needs if needs.is_empty() => "never does it".into(),
            needs => format!("needs {needs}, which cannot be had when it is needed{}", scarce.unwrap_or_default()),
        }
    }

    fn why_idle(&mut self, id: PropId, entry: &'a Entry) -> String {
        let prop = self.model.start.prop(id);
        let is_direct = prop.is_some_and(|it| it.activation() != Activation::Indirect || it.kind() == "breakable");
        if let Some((prop, room)) = prop.and_then(|it| Some((it, it.room()?)))
            && is_direct
            && !self.sights.reached.contains(&id)
        {
            return self.why_out_of_reach(&prop, room);
        }
        let sent = |actions: &[Action]| {
            let all = self.model.relevance.writers(Var::Prop(id)).iter();
            let does = |change| change == Change::Any || actions.iter().any(|&it| change == Change::Signal(it));
            let mut from: Vec<usize> = all.filter(|it| does(it.1.change)).map(|it| it.0).collect();
            from.dedup();
            from
        };
        let (enablers, unlockers, drivers) =
            (sent(&[Action::Enable]), sent(&[Action::Unlock]), sent(&[Action::Actuate, Action::Open]));
        let is_undone = !sent(&[Action::Disable, Action::Lock]).is_empty();
        let is_idle = |from: &[usize]| from.iter().all(|&at| !self.has_run(at, DEPTH));
        let is_barred =
            entry.has("locked") && !entry.has("key") && drivers.iter().all(|&at| !self.entry(at).has("unlock_targets"));
        for (is_needed, from, state, verb) in [
            (entry.keys.get("enabled").is_some(), &enablers, "disabled", "enable"),
            (is_barred, &unlockers, "locked", "unlock"),
        ] {
            if is_needed && from.is_empty() {
                return format!("is {state}, and nothing is wired to {verb} it");
            } else if is_needed && from.iter().all(|&at| !self.has_run(at, DEPTH)) {
                return format!("is {state} but for {}", self.any_of(from));
            } else if is_needed && is_undone && self.unmet(entry, DEPTH).is_none() && !self.has_worked(id) {
                self.wants_weight = true;
                return format!("is {state} again before {} can get to it", self.players());
            }
        }
        let idle: Vec<usize> = drivers.iter().copied().filter(|&at| is_idle(&[at])).collect();
        let names = listed(drivers.iter().map(|&at| &self.entry(at).name), "and");
        match self.unmet(entry, DEPTH) {
            Some(read) => format!("needs {}", self.need(read)),
            _ if entry.has("one_way") && !self.has_worked(id) => {
                "is one-way, and opens only from the other side".into()
            }
            _ if is_direct && (entry.has("spend_key") || drivers.is_empty()) && !entry.reads.is_empty() => {
                self.never_together(entry)
            }
            _ if entry.kind() == "plate" => {
                self.wants_weight = true;
                "is never pressed: nothing that it answers to can be got onto it".into()
            }
            _ if entry.kind() == "breakable" || entry.has("barricade") => {
                "cannot be broken with anything that can be had".into()
            }
            _ if entry.is_guarded => "is always refused by its `can.use`".into(),
            _ if entry.kind() == "spawner" && self.has_run(self.place(id), 0) => {
                "has enemies that cannot be got at".into()
            }
            _ if drivers.is_empty() && is_direct => "is never used".into(),
            _ if self.writers(Var::Prop(id)).is_empty() => "has nothing wired to it".into(),
            _ if drivers.is_empty() => "has no wire that opens or actuates it".into(),
            _ if self.has_worked(id) => {
                let gates: Vec<usize> = drivers.iter().copied().filter(|&at| self.entry(at).kind() == "gate").collect();
                self.owed.extend(gates);
                self.wants_weight = true;
                format!("is opened by {names}, and shuts before {} can get through", self.players())
            }
            _ if idle.is_empty() && entry.has("live") => {
                self.wants_weight = true;
                format!("needs {names} on at the same time, which {} cannot do", self.players())
            }
            _ if idle.is_empty() => {
                format!("is signalled by {names}, but not often enough, in order or while it can answer")
            }
            _ if entry.kind() == "gate" && idle.len() > 1 => {
                self.owed.extend(&idle);
                format!("needs {}", listed(idle.iter().map(|&at| &self.entry(at).name), "and"))
            }
            _ => format!("needs {}", self.any_of(&idle)),
        }
    }

    fn players(&self) -> String {
        match self.model.start.seats().count() {
            1 => "one player".into(),
            count => format!("{count} players"),
        }
    }
}
