//! Several actors at one prop. Each gave its command for the prop as it was before the tick, and gets what it meant.

use super::Verb;
use super::check::{offer_for, scripted_offer};
use super::lasting::{InteractionState, Stage};
use super::menu::{anchor_selection, note_menus_seen};
use crate::kernel::data::{ActorId, PropId};
use crate::kernel::messages::{Cause, Request};
use crate::kernel::tick::{Ctx, View};
use crate::kernel::versions::Quirk;

/// Carries out a verb that has passed its checks, unless it `toggles` and another actor has just done that.
pub(super) fn act_among_others(ctx: &mut Ctx<'_>, handler: &dyn Verb, request: &Request, toggles: bool) {
    let Request { actor, target, .. } = *request;
    if toggles && ctx.scratch.toggled.iter().any(|&(prop, by)| prop == target && by != actor) {
        return;
    }
    note_menus_seen(ctx, target, actor);
    if ctx.content.is_scripted {
        act_with_scripts(ctx, handler, request);
    } else {
        handler.act(ctx, request);
    }
    anchor_selection(ctx, actor);
}

fn act_with_scripts(ctx: &mut Ctx<'_>, handler: &dyn Verb, request: &Request) {
    let authored = ctx.authored(request.target);
    let is_scripted = ctx.prop(request.target).is_some_and(|prop| scripted_offer(ctx, &prop, request.verb).is_some());
    if !is_scripted {
        handler.act(ctx, request);
    }
    for listener in &ctx.rules.on.used {
        listener(ctx, request, authored, is_scripted);
    }
}

/// Notes who has just turned a prop on or off, and ends the holds that were begun to do that and would now undo it.
pub(super) fn follow_turn(ctx: &mut Ctx<'_>, prop: PropId) {
    if ctx.has_quirk(Quirk::EveryUseToggles) {
        return;
    }
    if let (Cause::Command, Some(actor)) = (ctx.cause, ctx.by) {
        ctx.scratch.toggled.push((prop, actor));
    }
    let would_undo = |view: &View, actor: ActorId, engaged: &InteractionState| match engaged.stage {
        Stage::Holding { verb, detail, .. } if engaged.target == prop => {
            offer_for(view, &Request { actor, verb, target: prop, detail }).is_some_and(|offer| offer.toggles)
        }
        _ => false,
    };
    while let Some((actor, _)) =
        { ctx.iter::<InteractionState>().find(|&(actor, engaged)| would_undo(ctx, actor, engaged)) }
    {
        ctx.disengage(actor);
    }
}
