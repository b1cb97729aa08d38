//! Effects, as data.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::lists::{apply_for, subjects_of};
use crate::features::health::Damage;
use crate::features::health::owe_damage;
use crate::features::items::Stack;
use crate::kernel::content::{Action, Check};
use crate::kernel::data::{ActorId, Id, ItemId, PropId, Ref, RoomId};
use crate::kernel::messages::{Happening, Message, Signal};
use crate::kernel::num::{Duration, Vec3};
use crate::kernel::signals::send_message;
use crate::kernel::space::ShortList;
use crate::kernel::tick::Ctx;
use crate::kernel::versions::Quirk;

/// A change to the world. Exactly one key says what it does, and the keys after it here say how.
///
/// An effect on an actor falls on whoever set the script off, or if nobody did, on each player who meets its conditions.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Effect {
    /// Signals any prop, wired or not.
    pub signal: Option<Ref<PropId>>,
    /// What the signal asks; actuate unless set.
    pub action: Option<Action>,
    /// How long the signal takes.
    pub delay: Option<Duration>,
    /// How much damage the signal does.
    pub amount: Option<u32>,
    /// Sets a fact; to 1 unless `set` or `add` is given.
    pub fact: Option<Id>,
    /// The fact's new value.
    pub set: Option<i32>,
    /// What to add to the fact.
    pub add: Option<i32>,
    /// Gives an item. What does not fit drops.
    pub give: Option<Ref<ItemId>>,
    /// Takes an item. If there are too few, the whole list of effects is not run.
    pub take: Option<Ref<ItemId>>,
    /// How many to give or take; 1 unless set.
    pub count: Option<u32>,
    /// Makes a copy of a template prop.
    pub spawn: Option<Ref<PropId>>,
    /// The copy's room, if not the template's.
    pub room: Option<Ref<RoomId>>,
    /// The copy's position, if not the template's.
    pub at: Option<Vec3>,
    /// Removes a prop, or every copy of a template.
    pub remove: Option<Ref<PropId>>,
    /// Starts a named timer afresh.
    pub start_timer: Option<Id>,
    /// How long the timer runs.
    pub time: Option<Duration>,
    /// Stops a named timer.
    pub stop_timer: Option<Id>,
    /// Raises a named trigger.
    pub trigger: Option<Id>,
    /// Raises an event with these triggers for the actor: entries' ids, to start activities, or `stop`.
    pub raise: Option<Vec<Id>>,
    /// Deals damage to the actor.
    pub damage: Option<u32>,
    /// Inflicts a condition on the actor.
    pub inflict: Option<Id>,
    /// Cures a condition.
    pub cure: Option<Id>,
    /// Makes a prop the actor's target.
    pub target: Option<Ref<PropId>>,
    /// Lets the actor's detector choose again.
    pub clear_target: Option<bool>,
}

/// The `raise` effect. Activities are made of effects, so it is theirs to supply.
pub(crate) struct RaiseEffect {
    pub(crate) apply: fn(&mut Ctx<'_>, ActorId, &[Id]),
    pub(crate) check: fn(&[Id], &str, &mut Check<'_>),
}

impl Default for RaiseEffect {
    fn default() -> Self {
        Self { apply: |_, _, _| {}, check: |_, _, _| {} }
    }
}

impl Effect {
    /// Carries a compiled effect out.
    pub fn apply(&self, ctx: &mut Ctx<'_>) {
        Self::apply_all(core::slice::from_ref(self), ctx);
    }

    /// Carries out a list of compiled effects, whole or not at all, and says which.
    pub fn apply_all(effects: &[Self], ctx: &mut Ctx<'_>) -> bool {
        let subjects = subjects_of(ctx, ctx.by, &[], effects);
        subjects.map(|subjects| apply_for(ctx, effects, &subjects)).is_some()
    }

    pub(super) const fn falls_on_actor(&self) -> bool {
        let is_named =
            self.fact.is_some() || self.start_timer.is_some() || self.stop_timer.is_some() || self.trigger.is_some();
        !(is_named || self.signal.is_some() || self.spawn.is_some() || self.remove.is_some())
    }

    pub(super) fn apply_to_world(&self, ctx: &mut Ctx<'_>) {
        let ticks = |time: Option<Duration>| ctx.content().ticks(time.unwrap_or_default());
        if let Some(prop) = &self.signal {
            let signal = Signal {
                to: prop.get(),
                action: self.action.unwrap_or_default(),
                from: None,
                by: ctx.by(),
                amount: self.amount,
            };
            send_message(ctx, Message::Signal(signal), ticks(self.delay));
        } else if let Some(fact) = &self.fact {
            ctx.set_fact(fact, self.add.map_or(self.set.unwrap_or(1), |add| ctx.fact(fact).saturating_add(add)));
        } else if let Some(template) = self.spawn.as_ref().map(Ref::get) {
            let home = ctx.content().placed(template).map(|placed| (placed.room, placed.at)).unwrap_or_default();
            ctx.spawn_prop(template, template, self.room.as_ref().map_or(home.0, Ref::get), self.at.unwrap_or(home.1));
        } else if let Some(prop) = self.remove.as_ref().map(Ref::get) {
            remove_all_of(ctx, prop);
        } else if let Some(name) = &self.start_timer {
            ctx.start_timer(name.tag(), ticks(self.time));
        } else if let Some(name) = &self.stop_timer {
            ctx.stop_timer(name.tag());
        } else if let Some(name) = &self.trigger {
            ctx.trigger(name.tag());
        }
    }

    pub(super) fn apply_to(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        let count = self.count.unwrap_or(1);
        let is_present = ctx.actor(actor).is_some();
        if !is_present && matches!(actor, ActorId::Npc(_)) {
            return;
        }
        if !is_present && ctx.has_quirk(Quirk::AbsentPlayersMissOut) {
            let owed = self.give.as_ref().map(Ref::get);
            if let Some(item) = owed.filter(|&item| ctx.give(actor, Stack::new(item, count))) {
                ctx.emit(Happening::ItemsGranted { actor, item, count });
            }
        } else if let Some(item) = self.give.as_ref().map(Ref::get) {
            ctx.grant(actor, Stack::new(item, count));
        } else if let Some(item) = &self.take {
            ctx.spend(actor, item.get(), count);
        } else if let Some(triggers) = &self.raise {
            (ctx.rules.part::<RaiseEffect>().apply)(ctx, actor, triggers);
        } else if let Some(amount) = self.damage {
            match actor {
                ActorId::Player(player) if !is_present => owe_damage(ctx, player, amount),
                _ => _ = ctx.damage(Damage::new(None, actor, amount, Damage::SIGNAL)),
            }
        } else if let Some(condition) = self.inflict.as_ref().or(self.cure.as_ref()) {
            ctx.set_condition(actor, condition, self.inflict.is_some());
        } else if is_present && (self.target.is_some() || self.clear_target == Some(true)) {
            ctx.force_target(actor, self.target.as_ref().map(Ref::get));
        }
    }

    /// Reports what is wrong with a list of effects under a key.
    pub fn check_all(effects: &[Self], key: &str, check: &mut Check<'_>) {
        for (index, effect) in effects.iter().enumerate() {
            effect.check(&mut check.at(key, index));
        }
    }

    fn check(&self, check: &mut Check<'_>) {
        macro_rules! given {
            ($($key:ident)*) => { [$((stringify!($key), self.$key.is_some())),*] };
        }
        check.exactly_one(&given!(signal fact give take spawn remove start_timer stop_timer trigger raise damage inflict cure target clear_target));
        let moves_items = ("give` or `take", self.give.is_some() || self.take.is_some());
        let [signal, fact, spawn, timer] = given!(signal fact spawn start_timer);
        let heads = [signal, signal, signal, fact, fact, moves_items, spawn, spawn, timer];
        for ((key, is_given), (head, has_head)) in
            given!(action delay amount set add count room at time).into_iter().zip(heads)
        {
            check.only_with(key, is_given, head, has_head);
        }
        check.only_with("start_timer", timer.1, "time", self.time.is_some());
        check.range("count", self.count.unwrap_or(1), 1, u32::MAX);
        let check_triggers = check.rules().registry().part::<RaiseEffect>().check;
        check_triggers(self.raise.as_deref().unwrap_or_default(), "raise", check);
        check.point("at", self.at.unwrap_or_default());
        if self.set.is_some() && self.add.is_some() {
            check.error("add", "give either `set` or `add`");
        }
        if self.spawn.as_ref().is_some_and(|prop| !check.content().is_template(prop.get())) {
            check.error("spawn", "only a template can be spawned; add `template = true` to that prop");
        }
    }
}

/// Removes a prop, or every copy of a template.
pub(crate) fn remove_all_of(ctx: &mut Ctx<'_>, prop: PropId) {
    let doomed: ShortList<PropId> =
        if ctx.content().is_template(prop) { ctx.copies_of(prop).collect() } else { [prop].into_iter().collect() };
    for prop in doomed {
        ctx.remove_prop(prop);
    }
}
