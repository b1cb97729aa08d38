//! Conditions, as data.

use serde::{Deserialize, Serialize};

use crate::kernel::content::{Check, is_default};
use crate::kernel::data::{ActorId, Id, ItemId, PropId, Ref, RoomId};
use crate::kernel::messages::PropState;
use crate::kernel::tick::View;

/// A test of the world. Exactly one of `fact`, `item`, `ability`, `condition`, `room` and `prop` says what it is about.
///
/// Each gives a number, which must be 1 or more unless `equals`, `at_least` or `at_most` says otherwise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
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
    /// The number must be this.
    pub equals: Option<i32>,
    /// The number must be at least this.
    pub at_least: Option<i32>,
    /// The number must be at most this.
    pub at_most: Option<i32>,
    /// Turns the answer round.
    #[serde(skip_serializing_if = "is_default")]
    pub not: bool,
}

impl Condition {
    /// Whether a compiled condition holds for an actor. With none, a test of an actor holds if it does for any player.
    pub fn holds(&self, view: &View, actor: Option<ActorId>) -> bool {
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
                view.prop(prop.get()).is_some_and(|prop| self.is.map_or(prop.is_on(), |is| prop.state() == is)).into(),
            ),
            _ => match actor {
                Some(actor) => passes(self.measure(view, actor)),
                None => return self.holds_for_any_player(view),
            },
        };
        holds != self.not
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
            (Some(item), ..) => view.count(actor, item.get()).try_into().unwrap_or(i64::MAX),
            (_, Some(ability), _) => view.ability(actor, ability).into(),
            (.., Some(condition)) => view.has_condition(actor, condition).into(),
            _ => view.actor(actor).is_some_and(|state| Some(state.room) == self.room.as_ref().map(Ref::get)).into(),
        }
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
            check.only_with("is", own.is.is_some(), "prop", own.prop.is_some());
        }
    }
}
