//! A list of effects runs whole or not at all, for the actors that it is about, whether or not they are present.

use smallvec::SmallVec;

use super::{Condition, Effect};
use crate::features::items::Stack;
use crate::kernel::data::ActorId;
use crate::kernel::space::ShortList;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// Whom a list's effects would fall on, or `None` if it would not run.
///
/// With nobody to set it off, each condition need only hold for some player, so one can be here and another there. Its
/// effects on an actor fall on those who meet them all and can pay.
pub(crate) fn subjects_of(
    view: &View,
    by: Option<ActorId>,
    conditions: &[Condition],
    effects: &[Effect],
) -> Option<ShortList<ActorId>> {
    if !Condition::all_hold(conditions, view, by) {
        return None;
    }
    let mut subjects = ShortList::new();
    if let Some(actor) = by {
        subjects.push(actor);
        return can_pay(view, actor, effects).then_some(subjects);
    }
    subjects.extend(view.seats().map(|(_, player)| ActorId::from(player)));
    let is_choosy = conditions.iter().any(Condition::is_about_actor) || effects.iter().any(|it| it.take.is_some());
    if !is_choosy || !effects.iter().any(Effect::falls_on_actor) || view.has_quirk(Quirk::EffectsRunOneByOne) {
        return Some(subjects);
    }
    subjects.retain(|&mut actor| Condition::all_hold(conditions, view, Some(actor)) && can_pay(view, actor, effects));
    (!subjects.is_empty()).then_some(subjects)
}

/// Whether every `take` would find enough. What the list has given by then counts, unless some of that would have dropped.
fn can_pay(view: &View, actor: ActorId, effects: &[Effect]) -> bool {
    let counted = |effect: &Effect| effect.count.unwrap_or(1);
    for (at, effect) in effects.iter().enumerate() {
        let Some(item) = effect.take.as_ref().filter(|_| !view.has_quirk(Quirk::EffectsRunOneByOne)) else { continue };
        let takes = effects[..=at].iter().filter(|it| it.take.as_ref() == Some(item));
        let short = takes.map(|it| u64::from(counted(it))).sum::<u64>().saturating_sub(view.carried(actor, item.get()));
        if short == 0 {
            continue;
        }
        let given = effects[..at].iter().filter_map(|it| Some(Stack::new(it.give.as_ref()?.get(), counted(it))));
        let given: SmallVec<[Stack; 8]> = given.collect();
        let gained: u64 = given.iter().filter(|it| it.item == item.get()).map(|it| u64::from(it.count)).sum();
        if gained < short || !view.fits(actor, &[], &given) {
            return false;
        }
    }
    true
}

pub(crate) fn apply_for(ctx: &mut Ctx<'_>, effects: &[Effect], subjects: &[ActorId]) {
    for effect in effects {
        if effect.falls_on_actor() {
            for &actor in subjects {
                effect.apply_to(ctx, actor);
            }
        } else {
            effect.apply_to_world(ctx);
        }
    }
}
