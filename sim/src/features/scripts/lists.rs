//! A list of effects runs whole or not at all, for the actors that it is about, whether or not they are present.

use smallvec::SmallVec;

use super::{Condition, Effect};
use crate::features::items::Stack;
use crate::kernel::data::{ActorId, ItemId, Ref};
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

/// Whether every `take` would find enough. What the list has given by then counts, unless it would have dropped.
fn can_pay(view: &View, actor: ActorId, effects: &[Effect]) -> bool {
    let last_take = effects.iter().rposition(|effect| effect.take.is_some());
    let Some(last) = last_take.filter(|_| !view.has_quirk(Quirk::EffectsRunOneByOne)) else { return true };
    let mut taken = SmallVec::<[(ItemId, u32); 8]>::new();
    let mut added = SmallVec::<[Stack; 8]>::new();
    let add = |added: &mut SmallVec<[Stack; 8]>, taken: &[(ItemId, u32)], stack: Stack| {
        added.push(stack);
        if !view.fits(actor, taken, added) {
            added.pop();
        }
    };
    for effect in &effects[..=last] {
        let mut count = effect.count.unwrap_or(1);
        if let Some(item) = &effect.give {
            add(&mut added, &taken, Stack::new(item.get(), count));
        }
        let Some(item) = effect.take.as_ref().map(Ref::get) else { continue };
        for stack in added.iter_mut().filter(|stack| stack.item == item) {
            let part = count.min(stack.count);
            stack.count -= part;
            count -= part;
        }
        added.retain(|stack| stack.count > 0);
        let before: u64 = taken.iter().filter(|it| it.0 == item).map(|it| u64::from(it.1)).sum();
        let after = before + u64::from(count);
        if after > view.carried(actor, item) {
            return false;
        }
        taken.push((item, count));
        // An equipped weapon that is taken leaves its rounds.
        let [before, after] = [before, after].map(|total| total.saturating_sub(view.count(actor, item)) as usize);
        if let Some(ammo) = view.content.item(item).ammo.as_ref().filter(|_| after > before) {
            let weapons = view.equipment(actor).into_iter().filter(|(_, worn)| worn.stack.item == item);
            for (_, worn) in weapons.take(after).skip(before).filter(|(_, worn)| worn.loaded > 0) {
                add(&mut added, &taken, Stack::new(ammo.get(), worn.loaded));
            }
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
