//! Conditions, as data.

use serde::{Deserialize, Serialize};

use crate::kernel::content::{Check, is_default};
use crate::kernel::data::did_you_mean;
use crate::kernel::data::{ActorId, Id, ItemId, PropId, Ref, RoomId};
use crate::kernel::lifecycle::LastPlace;
use crate::kernel::messages::PropState;
use crate::kernel::space::Actor;
use crate::kernel::tick::View;
use crate::kernel::versions::Quirk;

/// A test of the world. Exactly one of `fact`, `item`, `ability`, `condition`, `room` and `prop` says what it is about.
///
/// Each gives a number, which must be 1 or more unless `equals`, `at_least` or `at_most` says otherwise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Written", into = "Written")]
#[non_exhaustive]
pub struct Condition {
    /// A fact's value.
    pub fact: Option<Id>,
    /// How many of an item the actor carries.
    pub item: Option<Ref<ItemId>>,
    /// The tier of the actor's ability.
    pub ability: Option<Id>,
    /// 1 if the actor suffers this condition.
    pub condition: Option<Id>,
    /// 1 if the actor is in this room.
    pub room: Option<Ref<RoomId>>,
    /// 1 if this prop is in the state that `is` names, or with none, on.
    pub prop: Option<Ref<PropId>>,
    /// The state for `prop`.
    pub is: Option<PropState>,
    /// The phase for `prop`, in place of a state. A file writes it under `is` too.
    pub phase: Option<Id>,
    /// The number must be this.
    pub equals: Option<i32>,
    /// The number must be at least this.
    pub at_least: Option<i32>,
    /// The number must be at most this.
    pub at_most: Option<i32>,
    /// Turns the answer round.
    pub not: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename = "Condition")]
struct Written {
    fact: Option<Id>,
    item: Option<Ref<ItemId>>,
    ability: Option<Id>,
    condition: Option<Id>,
    room: Option<Ref<RoomId>>,
    prop: Option<Ref<PropId>>,
    is: Option<Id>,
    equals: Option<i32>,
    at_least: Option<i32>,
    at_most: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    not: bool,
}

impl From<Written> for Condition {
    fn from(written: Written) -> Self {
        let Written { fact, item, ability, condition, room, prop, is: word, equals, at_least, at_most, not } = written;
        let is = PropState::ALL.into_iter().find(|state| word.as_deref() == Some(state.name()));
        let phase = word.filter(|_| is.is_none());
        Self { fact, item, ability, condition, room, prop, is, phase, equals, at_least, at_most, not }
    }
}

impl From<Condition> for Written {
    fn from(own: Condition) -> Self {
        let Condition { fact, item, ability, condition, room, prop, is, phase, equals, at_least, at_most, not } = own;
        let is = is.map(|state| state.name().into()).or(phase);
        Self { fact, item, ability, condition, room, prop, is, equals, at_least, at_most, not }
    }
}

/// What `is` calls a prop that is not in the world.
pub(crate) const REMOVED: &str = "removed";

impl Condition {
    /// Whether a compiled condition holds for an actor. With none, a test of an actor holds if it does for any player.
    #[inline]
    pub fn holds(&self, view: &View, actor: Option<ActorId>) -> bool {
        // Audiences ask this of every player on every tick.
        if let Self { room: Some(room), equals: None, at_least: None, at_most: None, .. } = self
            && let Some(state) = actor.and_then(|actor| view.actor(actor))
        {
            return (state.room == room.get()) != self.not;
        }
        self.measures_up(view, actor)
    }

    #[inline(never)]
    fn measures_up(&self, view: &View, actor: Option<ActorId>) -> bool {
        let passes = |number: i64| match (self.equals, self.at_least, self.at_most) {
            (None, None, None) => number >= 1,
            (equals, least, most) => {
                equals.is_none_or(|wanted| number == i64::from(wanted))
                    && (i64::from(least.unwrap_or(i32::MIN))..=most.map_or(i64::MAX, i64::from)).contains(&number)
            }
        };
        let holds = match (&self.fact, &self.prop) {
            (Some(fact), _) => passes(view.fact(fact).into()),
            (_, Some(prop)) => passes(
                match (view.prop(prop.get()), self.wanted_name()) {
                    (Some(prop), Some(name)) => prop.is(name),
                    (Some(prop), None) => prop.is_on(),
                    (None, name) => name == Some(REMOVED),
                }
                .into(),
            ),
            _ => match actor {
                Some(actor) => passes(self.measure(view, actor)),
                None => return self.holds_for_any_player(view),
            },
        };
        holds != self.not
    }

    fn wanted_name(&self) -> Option<&str> {
        self.is.map(PropState::name).or(self.phase.as_deref())
    }

    pub(super) const fn is_about_actor(&self) -> bool {
        self.fact.is_none() && self.prop.is_none()
    }

    #[inline(never)]
    fn holds_for_any_player(&self, view: &View) -> bool {
        view.seats().any(|(_, player)| self.holds(view, Some(player.into())))
    }

    pub(crate) fn all_hold(conditions: &[Self], view: &View, actor: Option<ActorId>) -> bool {
        conditions.iter().all(|condition| condition.holds(view, actor))
    }

    fn measure(&self, view: &View, actor: ActorId) -> i64 {
        match (&self.item, &self.ability, &self.condition) {
            (Some(item), ..) => view.carried(actor, item.get()).try_into().unwrap_or(i64::MAX),
            (_, Some(ability), _) => view.ability(actor, ability).into(),
            (.., Some(condition)) => view.has_condition(actor, condition).into(),
            _ => {
                let state = view.actor(actor).or_else(|| last_place(view, actor));
                state.is_some_and(|state| Some(state.room) == self.room.as_ref().map(Ref::get)).into()
            }
        }
    }

    /// Whether it only asks for at least so much of a fact or an item, so that less is part of the way there.
    const fn is_tally(&self) -> bool {
        (self.fact.is_some() || self.item.is_some())
            && self.equals.is_none()
            && self.at_most.is_none()
            && !self.not
            && !matches!(self.at_least, Some(..1))
    }

    pub(crate) fn amount_needed(&self) -> u32 {
        self.at_least.filter(|_| self.is_tally()).map_or(1, i32::unsigned_abs)
    }

    /// How much of that there is. The players' items count together.
    pub(crate) fn amount_of_party(&self, view: &View) -> u32 {
        let amount = match &self.fact {
            _ if !self.is_tally() => self.holds(view, None).into(),
            Some(fact) => view.fact(fact).into(),
            None => view.seats().map(|(_, player)| self.measure(view, player.into())).fold(0, i64::saturating_add),
        };
        amount.clamp(0, self.amount_needed().into()) as u32
    }

    /// Reports what is wrong with a list of conditions under a key.
    pub fn check_all(conditions: &[Self], key: &str, check: &mut Check<'_>) {
        for (index, own) in conditions.iter().enumerate() {
            let mut check = check.at(key, index);
            check.exactly_one(&[
                ("fact", own.fact.is_some()),
                ("item", own.item.is_some()),
                ("ability", own.ability.is_some()),
                ("condition", own.condition.is_some()),
                ("room", own.room.is_some()),
                ("prop", own.prop.is_some()),
            ]);
            check.only_with("is", own.wanted_name().is_some(), "prop", own.prop.is_some());
            if let Some((phase, prop)) = own.phase.as_ref().zip(own.prop.as_ref()) {
                check_phase(phase, prop.get(), &mut check);
            }
        }
    }
}

fn check_phase(phase: &str, prop: PropId, check: &mut Check<'_>) {
    let rules = check.rules();
    let Some(kind) = rules.kind_of(check.content(), prop) else { return };
    let known = || PropState::ALL.into_iter().map(PropState::name).chain(rules.phases(Some(kind))).chain([REMOVED]);
    if known().all(|name| name != phase) {
        let hint = did_you_mean(phase, known().map(|name| -> &str { name }));
        check.error("is", format_args!("a {kind} is never `{phase}`{hint}"));
    }
}

fn last_place(view: &View, actor: ActorId) -> Option<&Actor> {
    let ActorId::Player(player) = actor else { return None };
    view.get::<LastPlace>(player).filter(|_| !view.has_quirk(Quirk::AbsentPlayersMissOut)).map(|away| &away.0)
}
