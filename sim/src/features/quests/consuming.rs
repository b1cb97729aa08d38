//! The consume command uses up one of an item that heals, or that a level's script answers for.

use crate::features::items::{Stack, stack_in};
use crate::kernel::commands::{authorise, is_free_for};
use crate::kernel::data::{ActorId, Tag};
use crate::kernel::messages::{Command, Happening, Refusal};
use crate::kernel::tick::{Attempt, Ctx, Doing, Handled, View};

impl View {
    /// Whether a consume command for one of an actor's slots would pass now.
    pub fn can_consume(&self, actor: impl Into<ActorId>, slot: u16) -> Result<(), Refusal> {
        let actor = actor.into();
        check(self, actor, slot, authorise(self, actor, &Command::Consume { slot })?).map(drop)
    }
}

fn check(view: &View, actor: ActorId, slot: u16, is_allowed: bool) -> Result<Stack, Refusal> {
    let stack = stack_in(view, actor, slot, 1)?;
    let item = stack.item;
    let def = view.content.item(item);
    let is_scripted = view.rules.registry().on.can_consume.iter().any(|answers| answers(view, item));
    Refusal::NotSupported.unless(!def.quest && (def.heal > 0 || is_scripted))?;
    if !is_allowed {
        is_free_for(view, actor, Doing::Interacting)?;
    }
    Refusal::NotNeeded.unless(is_scripted || view.health(actor).is_some_and(|health| health.left < health.full))?;
    Ok(stack)
}

pub(super) fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let Attempt { actor, command: Command::Consume { slot }, is_allowed, .. } = *attempt else {
        return Ok(Handled::NotMine);
    };
    let stack = check(ctx, actor, slot, is_allowed)?;
    let item = stack.item;
    ctx.take_from(actor, slot, &stack);
    ctx.emit(Happening::ItemsSpent { actor, item, count: 1 });
    ctx.heal(actor, ctx.content.item(item).heal, Tag::new("health"));
    for listener in &ctx.rules.on.consumed {
        listener(ctx, actor, item);
    }
    Ok(Handled::Done)
}
