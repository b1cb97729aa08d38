//! The attack command: one blow, with the equipped weapon or bare hands, at something in reach and in sight.

use super::Damage;
use crate::data::{ActorId, Thing};
use crate::num::Fx;
use crate::tick::{Command, Ctx, Refusal, View};

impl View {
    /// Whether an attack command would pass now.
    pub fn can_attack(&self, actor: impl Into<ActorId>, target: Thing) -> Result<(), Refusal> {
        let actor = actor.into();
        self.check_attack(actor, target, self.authorise(actor, &Command::Attack { target })?)
    }

    fn check_attack(&self, actor: ActorId, target: Thing, allowed: bool) -> Result<(), Refusal> {
        let weapon = self.weapon(actor);
        let weapon = weapon.as_ref().map(|(_, worn)| (self.content.item(worn.stack.item), worn.loaded));
        match target {
            Thing::Prop(prop) => self.is_working(prop)?,
            Thing::Actor(other) => Refusal::NoTarget.unless(self.actor(other).is_some() && !self.is_dead(other))?,
        }
        Refusal::NotSupported.unless(self.health(target).is_some() && target != actor.into())?;
        if !allowed {
            self.reaches_thing(actor, target, weapon.and_then(|(item, _)| item.range))?;
            self.is_up_and_about(actor)?;
        }
        Refusal::NoAmmunition.unless(weapon.is_none_or(|(item, loaded)| item.ammo.is_none() || loaded > 0))
    }

    pub(crate) fn reaches_thing(&self, actor: ActorId, target: Thing, range: Option<Fx>) -> Result<(), Refusal> {
        let other = match target {
            Thing::Prop(prop) => return self.reaches(actor, prop, range),
            Thing::Actor(other) => other,
        };
        let (room, bounds) = self.actor_bounds(other).ok_or(Refusal::NoTarget)?;
        self.reaches_box(actor, room, &bounds, None, range)?;
        Refusal::OutOfSight.unless(self.hiding(other).is_none_or(|hiding| hiding.is_exposed()))
    }
}

impl Ctx<'_> {
    pub(crate) fn attack(&mut self, actor: ActorId, target: Thing, allowed: bool) -> Result<(), Refusal> {
        self.check_attack(actor, target, allowed)?;
        let mut blow = Damage::new(Some(actor.into()), target, self.content.player().damage, Damage::ATTACK);
        if let Some((place, worn)) = self.weapon(actor) {
            let item = self.content.item(worn.stack.item);
            (blow.amount, blow.kind) = (item.damage, item.damage_kind.as_ref().map_or(blow.kind, |kind| kind.tag()));
            self.fire_round(actor, place, worn);
        }
        self.damage(blow);
        Ok(())
    }
}
