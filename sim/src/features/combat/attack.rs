//! The attack command: one blow or one shot, with the equipped weapon or without, at something in reach and in sight.

use serde::{Deserialize, Serialize};

use super::projectile::{aim, launch};
use crate::features::health::Damage;
use crate::features::items::fire_round;
use crate::kernel::commands::{authorise, is_free_for};
use crate::kernel::content::ItemDef;
use crate::kernel::data::{ActorId, Id, PropId, Ref, Tag, Thing};
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::num::{Duration, Fx, Moment};
use crate::kernel::space::reaches_thing;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Doing, View};

/// What an attack is made with.
#[derive(Clone, Copy)]
pub(crate) struct Weapon {
    pub(crate) damage: u32,
    pub(crate) kind: Tag,
    /// With none, the player's reach.
    pub(crate) range: Option<Fx>,
    pub(crate) cooldown: Duration,
    pub(crate) projectile: Option<PropId>,
}

impl Weapon {
    fn of_item(item: &ItemDef) -> Self {
        let projectile = item.projectile.as_ref().map(Ref::get);
        Self {
            damage: item.damage,
            kind: item.damage_kind.as_ref().map_or(Damage::ATTACK, Id::tag),
            range: item.range.or(projectile.map(|_| Fx::MAX)),
            cooldown: item.cooldown,
            projectile,
        }
    }
}

/// Gives what an actor with nothing equipped attacks with, if that is not a player's bare hands.
#[derive(Default)]
pub(crate) struct NaturalWeapons(pub(crate) Option<fn(&View, ActorId) -> Option<Weapon>>);

fn weapon_of(view: &View, actor: ActorId, equipped: Option<&ItemDef>) -> Weapon {
    let NaturalWeapons(natural) = view.rules.registry().part();
    equipped.map(Weapon::of_item).or_else(|| natural.as_ref()?(view, actor)).unwrap_or_else(|| {
        let player = view.content.player();
        Weapon { damage: player.damage, kind: Damage::ATTACK, range: None, cooldown: player.cooldown, projectile: None }
    })
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Cooldown {
    until: Moment,
}

impl Table for Cooldown {
    const NAME: &str = "tickwire:attack cooldown";
    type Key = ActorId;
}

pub(crate) fn has_cooled(view: &View, actor: ActorId) -> bool {
    view.attack_cooldown(actor) == 0
}

pub(crate) fn begin_cooldown(ctx: &mut Ctx<'_>, actor: ActorId, time: Duration) {
    if !time.is_zero() && ctx.actor(actor).is_some() {
        ctx.set(actor, Cooldown { until: ctx.now().after(ctx.content.ticks(time)) });
    }
}

impl View {
    /// Whether an attack command would pass now.
    pub fn can_attack(&self, actor: impl Into<ActorId>, target: Thing) -> Result<(), Refusal> {
        let actor = actor.into();
        check_attack(self, actor, Some(target), authorise(self, actor, &Command::Attack { target })?).map(drop)
    }

    /// The ticks until an actor can attack again, with any weapon.
    pub fn attack_cooldown(&self, actor: impl Into<ActorId>) -> u32 {
        self.get::<Cooldown>(actor.into()).map_or(0, |cooldown| cooldown.until.since(self.now()))
    }
}

/// With no target, it is a shot along the line of sight.
fn check_attack(view: &View, actor: ActorId, target: Option<Thing>, allowed: bool) -> Result<Weapon, Refusal> {
    let equipped = view.weapon(actor).map(|(_, worn)| (view.content.item(worn.stack.item), worn.loaded));
    let weapon = weapon_of(view, actor, equipped.map(|(item, _)| item));
    match target {
        Some(Thing::Prop(prop)) => view.is_working(prop)?,
        Some(Thing::Actor(other)) => Refusal::NoTarget.unless(view.actor(other).is_some() && !view.is_dead(other))?,
        None => Refusal::NotSupported.unless(weapon.projectile.is_some())?,
    }
    if let Some(target) = target {
        Refusal::NotSupported.unless(view.health(target).is_some() && target != actor.into())?;
        if !allowed {
            reaches_thing(view, actor, target, weapon.range)?;
        }
    }
    if !allowed {
        is_free_for(view, actor, Doing::Interacting)?;
    }
    Refusal::NoAmmunition.unless(equipped.is_none_or(|(item, loaded)| item.ammo.is_none() || loaded > 0))?;
    Refusal::TooSoon.unless(has_cooled(view, actor)).map(|()| weapon)
}

pub(super) fn attack(ctx: &mut Ctx<'_>, actor: ActorId, target: Option<Thing>, allowed: bool) -> Result<(), Refusal> {
    let weapon = check_attack(ctx, actor, target, allowed)?;
    if let Some((place, worn)) = ctx.weapon(actor) {
        fire_round(ctx, actor, place, worn);
    }
    begin_cooldown(ctx, actor, weapon.cooldown);
    if let Some(template) = weapon.projectile {
        if let Some(shot) = aim(ctx, actor, template, target) {
            launch(ctx, actor, template, &shot, &weapon);
        }
    } else if let Some(target) = target {
        ctx.damage(Damage::new(Some(actor.into()), target, weapon.damage, weapon.kind));
    }
    Ok(())
}
