//! The attack command: one blow, with the equipped weapon or bare hands, at something in reach and in sight.

use super::Damage;
use crate::features::items::fire_round;
use crate::kernel::commands::{authorise, is_free_for};
use crate::kernel::data::{ActorId, Thing};
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::space::reaches_thing;
use crate::kernel::tick::{Ctx, Doing, View};

impl View {
    /// Whether an attack command would pass now.
    pub fn can_attack(&self, actor: impl Into<ActorId>, target: Thing) -> Result<(), Refusal> {
        let actor = actor.into();
        check_attack(self, actor, target, authorise(self, actor, &Command::Attack { target })?)
    }
}

fn check_attack(view: &View, actor: ActorId, target: Thing, allowed: bool) -> Result<(), Refusal> {
    let weapon = view.weapon(actor);
    let weapon = weapon.as_ref().map(|(_, worn)| (view.content.item(worn.stack.item), worn.loaded));
    match target {
        Thing::Prop(prop) => view.is_working(prop)?,
        Thing::Actor(other) => Refusal::NoTarget.unless(view.actor(other).is_some() && !view.is_dead(other))?,
    }
    Refusal::NotSupported.unless(view.health(target).is_some() && target != actor.into())?;
    if !allowed {
        reaches_thing(view, actor, target, weapon.and_then(|(item, _)| item.range))?;
        is_free_for(view, actor, Doing::Interacting)?;
    }
    Refusal::NoAmmunition.unless(weapon.is_none_or(|(item, loaded)| item.ammo.is_none() || loaded > 0))
}

pub(super) fn attack(ctx: &mut Ctx<'_>, actor: ActorId, target: Thing, allowed: bool) -> Result<(), Refusal> {
    check_attack(ctx, actor, target, allowed)?;
    let mut blow = Damage::new(Some(actor.into()), target, ctx.content.player().damage, Damage::ATTACK);
    if let Some((place, worn)) = ctx.weapon(actor) {
        let item = ctx.content.item(worn.stack.item);
        blow.amount = item.damage;
        blow.kind = item.damage_kind.as_ref().map_or(blow.kind, |kind| kind.tag());
        fire_round(ctx, actor, place, worn);
    }
    ctx.damage(blow);
    Ok(())
}
