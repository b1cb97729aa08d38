//! Several actors at one prop. Each gave its command for the prop as it was before the tick, and gets what it meant.

use super::Verb;
use super::check::offer_for;
use super::lasting::{InteractionState, Stage};
use super::menu::{anchor_selection, note_menus_seen};
use crate::kernel::data::ActorId;
use crate::kernel::messages::Request;
use crate::kernel::space::ShortList;
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// Carries out a verb that has passed its checks, unless it `toggles` and another actor has just done that.
pub(super) fn act_among_others(ctx: &mut Ctx<'_>, handler: &dyn Verb, request: &Request, toggles: bool) {
    let Request { actor, target, .. } = *request;
    if toggles && ctx.scratch.toggled.iter().any(|&(prop, by)| prop == target && by != actor) {
        return;
    }
    let is_on = |view: &View| view.prop(target).map(|prop| prop.is_on());
    let was_on = is_on(ctx);
    note_menus_seen(ctx, target, actor);
    handler.act(ctx, request);
    anchor_selection(ctx, actor);
    if is_on(ctx) != was_on && !ctx.has_quirk(Quirk::EveryUseToggles) {
        ctx.scratch.toggled.push((target, actor));
        end_overtaken_holds(ctx, request);
    }
}

/// What those holds were begun for has been done, and finishing them would undo it.
fn end_overtaken_holds(ctx: &mut Ctx<'_>, done: &Request) {
    let would_undo = |actor: ActorId, engaged: &InteractionState| match engaged.stage {
        Stage::Holding { verb, detail, .. } if engaged.target == done.target && actor != done.actor => {
            offer_for(ctx, &Request { actor, verb, target: done.target, detail }).is_some_and(|offer| offer.toggles)
        }
        _ => false,
    };
    let holders = ctx.iter::<InteractionState>().filter(|&(actor, engaged)| would_undo(actor, engaged));
    for actor in holders.map(|(actor, _)| actor).collect::<ShortList<_>>() {
        ctx.disengage(actor);
    }
}
