//! What a search shows ever to have happened, from which the causes of being stuck are told.

use std::collections::BTreeSet;

use tickwire_sim::props::Body;
use tickwire_sim::{PropId, RoomId};

use super::causes::Explainer;
use super::dependencies::{Entry, Read, Source, Var};

/// How far back it is followed whether something that leaves no trace has happened.
pub(super) const DEPTH: u32 = 8;

impl<'a> Explainer<'a> {
    pub(super) fn entry(&self, at: usize) -> &'a Entry {
        &self.model.relevance.level.entries[at]
    }

    pub(super) fn place(&self, prop: PropId) -> usize {
        self.model.relevance.level.props[&prop]
    }

    pub(super) fn name(&self, var: Var) -> &'a str {
        match var {
            Var::Prop(prop) => self.model.name(prop),
            Var::Item(item) => &self.content.item(item).id,
            Var::Room(room) => &self.content.room(room).id,
            Var::Name(name) => self.model.relevance.level.names.get(&name).map_or("", String::as_str),
        }
    }

    pub(super) fn writers(&self, var: Var) -> Vec<usize> {
        let all = self.model.relevance.writers(var).iter();
        let mut writers: Vec<usize> = all.map(|it| it.0).filter(|&at| self.entry(at).source != Source::Goal).collect();
        writers.dedup();
        writers
    }

    pub(super) fn most(&self, var: Var) -> i64 {
        self.sights.most.get(&var).copied().unwrap_or(0)
    }

    pub(super) fn is_shut_for_good(&self, entry: &Entry) -> bool {
        let Source::Prop(prop) = entry.source else { return false };
        ["door", "portal", "teleporter"].contains(&entry.kind())
            && self.sights.reached.contains(&prop)
            && !self.has_worked(prop)
    }

    pub(super) fn has_worked(&self, prop: PropId) -> bool {
        let found = self.model.start.prop(prop);
        let is_plain = |kind| found.is_some_and(|it| it.kind() == kind) && self.sights.reached.contains(&prop);
        self.sights.activated.contains(&prop)
            || found.is_some_and(|it| it.is_on())
            || (is_plain("door") && !self.model.matters(prop))
            || (is_plain("station") && (found.is_some_and(|it| it.is_enabled()) || self.sights.stirred.contains(&prop)))
    }

    /// A body that matters and can be got to, and that nobody can move.
    pub(super) fn fixed_body(&self) -> Option<&'a str> {
        let is_fixed = |&prop: &PropId| {
            let body = self.content.settings_of::<Body>(prop);
            body.is_some_and(|body| !body.pushable && body.weight > self.content.player().lift_limit)
        };
        let mut reached = self.sights.reached.iter().copied().filter(|&prop| self.model.matters(prop));
        reached.find(is_fixed).map(|prop| self.model.name(prop))
    }

    /// A portal that was gone through, from beyond which none leads back to its room.
    pub(super) fn one_way_passage(&self) -> Option<&'a str> {
        let link = |&prop: &PropId| Some((prop, self.content.place_of(prop)?.0, self.model.destination(prop)?));
        let links: Vec<_> = self.sights.reached.iter().filter_map(link).collect();
        let is_one_way = |&&(_, from, to): &&(PropId, RoomId, RoomId)| {
            let mut rooms = BTreeSet::from([to]);
            while let Some(next) = links.iter().find(|link| rooms.contains(&link.1) && !rooms.contains(&link.2)) {
                rooms.insert(next.2);
            }
            self.sights.rooms.contains_key(&to) && !rooms.contains(&from)
        };
        links.iter().find(is_one_way).map(|link| self.model.name(link.0))
    }

    pub(super) fn has_run(&self, at: usize, depth: u32) -> bool {
        let entry = self.entry(at);
        match entry.source {
            Source::Prop(prop) if entry.kind() == "spawner" && depth < DEPTH => {
                self.sights.stirred.contains(&prop) || entry.has("running")
            }
            Source::Prop(prop) => self.has_worked(prop),
            Source::Recipe(recipe) => self.sights.craftable.contains(&recipe.index()),
            _ => depth > 0 && self.unmet(entry, depth - 1).is_none(),
        }
    }

    pub(super) fn is_met(&self, read: &Read, depth: u32) -> bool {
        match read.var {
            Var::Prop(prop) => {
                self.has_worked(prop) || (!read.sets_off && !read.is_monotone && self.sights.stirred.contains(&prop))
            }
            Var::Room(room) => self.sights.rooms.contains_key(&room),
            var if read.amount > 0 => self.most(var) >= read.amount.into(),
            var => self.writers(var).into_iter().any(|at| self.has_run(at, depth.min(DEPTH - 1))),
        }
    }

    /// The first thing that an entry needs and never had. Any one of the things that set it off will do.
    pub(super) fn unmet(&self, entry: &'a Entry, depth: u32) -> Option<&'a Read> {
        let is_own_name = |read: &Read| {
            entry.kind() == "script" && entry.keys.get("id").and_then(|id| id.as_text()) == Some(self.name(read.var))
        };
        let is_cue =
            |read: &&Read| read.sets_off && read.amount == 0 && !is_own_name(read) && entry.kind() != "spawner";
        let mut cues = entry.reads.iter().filter(is_cue);
        let missed_cue = cues.clone().next().filter(|_| !cues.any(|cue| self.is_met(cue, depth)));
        // What a handler or a condition reads, it may want to be small, so it is to blame only if there never was any.
        let is_lacking = |read: &&Read| match read.is_monotone && !matches!(entry.source, Source::Handler(_)) {
            true => !self.is_met(read, depth),
            false => read.amount > 0 && self.most(read.var) == 0 && !entry.writes.iter().any(|it| it.var == read.var),
        };
        let is_stood_in_for = |read: &&Read| match entry.source {
            Source::Recipe(recipe) => self.content.recipe(recipe).inputs.iter().any(|row| {
                row.choices().any(|it| Var::Item(it) == read.var)
                    && row.choices().any(|it| self.most(Var::Item(it)) >= row.count.into())
            }),
            _ => false,
        };
        let others = entry.reads.iter().filter(|read| !is_cue(read) && !is_own_name(read) && entry.kind() != "spawner");
        missed_cue.or_else(|| others.filter(is_lacking).find(|read| !is_stood_in_for(read)))
    }
}
