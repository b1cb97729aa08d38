//! Entries, the events that hold their triggers, and the handlers that answer those.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize, Serializer};
use smallvec::SmallVec;

use super::Running;
use super::kind::ActivityTypes;
use super::running::start_entry;
use crate::features::scripts::subjects_of;
use crate::features::scripts::{Condition, Effect};
use crate::kernel::content::{Check, Content, Section, by_id, is_default};
use crate::kernel::data::ActorId;
use crate::kernel::data::{Id, Tag, did_you_mean};
use crate::kernel::messages::{ActivityEvent, MAX_TRIGGERS, Message};
use crate::kernel::signals::send_message;
use crate::kernel::tick::{Ctx, RulesBuilder};
use crate::kernel::versions::Quirk;

impl ActivityEvent {
    /// Reports what is wrong with a list of triggers under a key. With no handlers of its own, a game has no use for
    /// any word but an entry's id or `stop`.
    pub fn check(triggers: &[Id], key: &str, check: &mut Check<'_>) {
        let content = check.content();
        let is_open = !check.rules().registry().part::<ActivityHandlers>().0.is_empty();
        check.range(key, triggers.len(), 0, MAX_TRIGGERS);
        for name in triggers
            .iter()
            .filter(|name| !is_open && name.tag() != Self::STOP && find_entry(content, name.tag()).is_none())
        {
            let hint =
                did_you_mean(name, content.section::<Entries>().0.iter().map(|entry| &*entry.id).chain(["stop"]));
            check.error(key, format_args!("there is no entry `{name}`{hint}"));
        }
    }
}

/// What a handler wants done about an event. The default is nothing, and it may ask for several things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// End the running activity gracefully, before any start.
    pub end: bool,
    /// Start an entry, whatever its criteria. Of all that are asked for, the highest priority wins, then the first.
    pub start: Option<Tag>,
    /// Raise another event after this one.
    pub append: Option<ActivityEvent>,
}

/// Sees every event. Add one with [`RulesBuilder::activity_handler`](crate::RulesBuilder::activity_handler).
///
/// ```
/// # use tickwire_sim::*;
/// # use tickwire_sim::activities::{ActivityHandler, Answer, Running};
/// /// The trigger `alarm` ends whatever its player is doing.
/// struct Alarm;
///
/// impl ActivityHandler for Alarm {
///     fn handle(&self, _: &mut Ctx<'_>, event: &ActivityEvent, _: Option<&Running>) -> Answer {
///         let mut answer = Answer::default();
///         answer.end = event.triggers().any(|trigger| trigger == Tag::new("alarm"));
///         answer
///     }
/// }
///
/// let rules = Rules::builder("game", 1).activity_handler(Alarm).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait ActivityHandler: Send + Sync + 'static {
    /// Answers an event. It may also alter the running activity, through its tables.
    fn handle(&self, ctx: &mut Ctx<'_>, event: &ActivityEvent, current: Option<&Running>) -> Answer;
}

#[derive(Default)]
pub(super) struct ActivityHandlers(Vec<Box<dyn ActivityHandler>>);

impl RulesBuilder {
    /// Adds a handler for activity events, to run after those already added.
    pub fn activity_handler(mut self, handler: impl ActivityHandler) -> Self {
        self.registry.part_mut::<ActivityHandlers>().0.push(Box::new(handler));
        self
    }
}

/// An `[[entry]]`: one way into an activity.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntryDef {
    /// Its id, which is the trigger that starts it.
    pub id: Id,
    /// The activity that it starts, if any.
    #[serde(default)]
    pub activity: Option<Id>,
    /// What must all hold for its trigger to count. Its player must also have what its effects take.
    #[serde(rename = "if", default, skip_serializing_if = "Vec::is_empty")]
    pub criteria: Vec<Condition>,
    /// Facts that it sets as it starts.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub facts: BTreeMap<Id, i32>,
    /// What else it does as it starts.
    #[serde(rename = "then", default, skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<Effect>,
    /// Its activity's priority.
    #[serde(default, skip_serializing_if = "is_default")]
    pub priority: i32,
    /// Triggers raised when its activity ends gracefully.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub follow_ups: Vec<Id>,
}

impl EntryDef {
    /// An entry that starts an activity, at priority 0.
    pub fn new(id: &str, activity: &str) -> Self {
        let id = id.into();
        let activity = Some(activity.into());
        Self {
            id,
            activity,
            criteria: Vec::new(),
            facts: BTreeMap::new(),
            effects: Vec::new(),
            priority: 0,
            follow_ups: Vec::new(),
        }
    }

    pub(super) fn modify(&self, ctx: &mut Ctx<'_>) {
        for (fact, &value) in &self.facts {
            ctx.set_fact(fact, value);
        }
        Effect::apply_all(&self.effects, ctx);
    }
}

/// The level's entries, as a [`Section`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Entries(Vec<EntryDef>);

impl From<Vec<EntryDef>> for Entries {
    fn from(written: Vec<EntryDef>) -> Self {
        Self(written)
    }
}

impl Entries {
    /// Every entry.
    pub fn iter(&self) -> impl Iterator<Item = &EntryDef> {
        self.0.iter()
    }
}

pub(super) fn find_entry(content: &Content, id: Tag) -> Option<&EntryDef> {
    content.place_in::<Entries>(id).map(|place| &content.section::<Entries>().0[place])
}

impl Serialize for Entries {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_id(&self.0, |entry| &entry.id, serializer)
    }
}

impl Section for Entries {
    const NAME: &str = "entry";

    fn ids(&self) -> Vec<Tag> {
        self.0.iter().map(|entry| entry.id.tag()).collect()
    }

    fn check(&self, check: &mut Check<'_>) {
        check.distinct("entry", self.0.iter().map(|entry| &entry.id));
        let rules = check.rules();
        let content = check.content();
        for (index, entry) in self.0.iter().enumerate() {
            let mut check = check.at("", index);
            Condition::check_all(&entry.criteria, "if", &mut check);
            Effect::check_all(&entry.effects, "then", &mut check);
            ActivityEvent::check(&entry.follow_ups, "follow_ups", &mut check);
            if entry.id.tag() == ActivityEvent::STOP {
                check.error("id", "`stop` is the trigger that ends an activity; rename this entry");
            }
            let Some(id) = &entry.activity else { continue };
            match rules.registry().part::<ActivityTypes>().0.iter().filter(|own| own.has(content, id.tag())).count() {
                0 => {
                    check.error("activity", format_args!("no dialogue, cinematic or other activity has the id `{id}`"))
                }
                1 => {}
                _ => check.error("activity", format_args!("activities of two types have the id `{id}`; rename one")),
            }
        }
    }
}

impl Ctx<'_> {
    /// Queues an event. It is answered in the signal phase, and shares that budget.
    pub fn raise_event(&mut self, event: ActivityEvent) {
        if event.triggers().next().is_some() {
            send_message(self, Message::Event(event), 0);
        }
    }
}

pub(super) fn answer_event(ctx: &mut Ctx<'_>, event: &ActivityEvent) {
    let actor = event.actor;
    let content = ctx.content;
    let is_in_play = ctx.seat_of(actor).is_some() && !ctx.is_dead(actor);
    if !is_in_play && (matches!(actor, ActorId::Npc(_)) || ctx.has_quirk(Quirk::AbsentPlayersMissOut)) {
        return;
    }
    // A player who is dead or away can be in no activity, but an entry that is only effects still falls on them.
    let met = |entry: &&EntryDef| {
        (is_in_play || entry.activity.is_none())
            && subjects_of(ctx, Some(actor), &entry.criteria, &entry.effects).is_some()
    };
    let mut starts: SmallVec<[&EntryDef; MAX_TRIGGERS]> =
        event.triggers().filter_map(|id| find_entry(content, id)).filter(met).collect();
    let mut ends = event.triggers().any(|trigger| trigger == ActivityEvent::STOP);
    for handler in ctx.rules.part::<ActivityHandlers>().0.iter().filter(|_| is_in_play) {
        let current = ctx.activity(actor).copied();
        let Answer { end, start, append } = handler.handle(ctx, event, current.as_ref());
        ends |= end;
        let can_pay = |entry: &&EntryDef| subjects_of(ctx, Some(actor), &[], &entry.effects).is_some();
        starts.extend(start.and_then(|id| find_entry(content, id)).filter(can_pay));
        if let Some(next) = append {
            ctx.raise_event(next);
        }
    }
    if ends {
        ctx.end_activity(actor, false);
    }
    if let Some(entry) = starts.into_iter().min_by_key(|entry| core::cmp::Reverse(entry.priority)) {
        start_entry(ctx, actor, entry, event.context);
    }
}
