//! Objectives. Each is looked at when a tick ends, in the order written, until it is done. It then stays done.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::features::scripts::{Condition, Effect};
use crate::kernel::content::{Check, Section};
use crate::kernel::data::{Id, Tag, did_you_mean};
use crate::kernel::messages::{Cause, Happening};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// An `[[objective]]` entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ObjectiveDef {
    /// Its id.
    pub id: Id,
    /// What a player reads.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// The objectives that must be done before it is given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Id>,
    /// What else must hold for it to be given.
    #[serde(rename = "if", default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// What must all hold for it to be done.
    pub until: Vec<Condition>,
    /// What happens then.
    #[serde(rename = "then", default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
}

/// The level's objectives, as a [`Section`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Objectives(Vec<ObjectiveDef>);

impl From<Vec<ObjectiveDef>> for Objectives {
    fn from(written: Vec<ObjectiveDef>) -> Self {
        Self(written)
    }
}

impl Section for Objectives {
    const NAME: &str = "objective";

    fn check(&self, check: &mut Check<'_>) {
        check.distinct("objective", self.0.iter().map(|def| &def.id));
        for (index, def) in self.0.iter().enumerate() {
            let mut check = check.at("", index);
            let earlier = || self.0[..index].iter().map(|def| &*def.id);
            for id in &def.after {
                if check.content().place_in::<Self>(id.tag()).is_none_or(|at| at >= index) {
                    let hint = did_you_mean(id, earlier());
                    check.error("after", format_args!("no objective `{id}` comes before this{hint}"));
                }
            }
            if def.until.is_empty() {
                check.error("until", "give at least one condition");
            }
            Condition::check_all(&def.conditions, "if", &mut check);
            Condition::check_all(&def.until, "until", &mut check);
            Effect::check_all(&def.effects, "then", &mut check);
        }
    }

    fn ids(&self) -> Vec<Tag> {
        self.0.iter().map(|def| def.id.tag()).collect()
    }
}

/// An objective has a record once it has been given.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Progress {
    progress: u32,
    done: bool,
}

impl Table for Progress {
    const NAME: &str = "tickwire:objective";
    type Key = Tag;
}

/// An objective that the party has been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objective<'a> {
    /// Its id.
    pub id: &'a str,
    /// What a player reads.
    pub text: &'a str,
    /// How much of it has been done.
    pub progress: u32,
    /// How much there is to do: each condition's `at_least`, or 1, added up.
    pub total: u32,
    /// Whether it is done.
    pub is_done: bool,
}

fn total(def: &ObjectiveDef) -> u32 {
    def.until.iter().fold(0, |sum: u32, condition| sum.saturating_add(condition.amount_needed()))
}

impl View {
    /// The objectives that have been given, done or not, in the order written.
    #[doc(alias("quests", "journal"))]
    pub fn objectives(&self) -> impl Iterator<Item = Objective<'_>> {
        self.content.section::<Objectives>().0.iter().filter_map(|def| {
            let &Progress { progress, done } = self.get(def.id.tag())?;
            let total = total(def);
            let text = if def.text.is_empty() { &def.id } else { &*def.text };
            Some(Objective { id: &def.id, text, progress: if done { total } else { progress }, total, is_done: done })
        })
    }
}

pub(crate) fn check_objectives(ctx: &mut Ctx<'_>) {
    let is_done = |view: &View, id: &Id| view.get::<Progress>(id.tag()).is_some_and(|it| it.done);
    for def in &ctx.content.section::<Objectives>().0 {
        let old = ctx.get::<Progress>(def.id.tag()).copied();
        let is_due = || def.after.iter().all(|id| is_done(ctx, id)) && Condition::all_hold(&def.conditions, ctx, None);
        if old.map_or_else(|| !is_due(), |old| old.done) {
            continue;
        }
        let progress = def.until.iter().fold(0, |sum: u32, it| sum.saturating_add(it.amount_of_party(ctx)));
        let total = total(def);
        let new = Progress { progress, done: progress == total };
        if old != Some(new) {
            ctx.begin_chain(Cause::System, None);
            ctx.set(def.id.tag(), new);
            ctx.emit(Happening::ObjectiveChanged { objective: def.id.tag(), progress, total, done: new.done });
            if new.done {
                Effect::apply_all(&def.effects, ctx);
            }
        }
    }
}
