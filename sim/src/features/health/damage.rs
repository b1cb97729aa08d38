//! Damage and healing. All damage, from an attack, a signal or the game, goes through one replaceable rule.

use alloc::boxed::Box;

use serde::{Deserialize, Serialize};

use super::life::die;
use crate::kernel::data::{ActorId, Tag, Thing};
use crate::kernel::kinds::call_handler;
use crate::kernel::messages::Happening;
use crate::kernel::num::Moment;
use crate::kernel::signals::TimerId;
use crate::kernel::space::Build;
use crate::kernel::store::Table;
use crate::kernel::tick::{Call, Ctx, RulesBuilder, View};

/// One blow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Damage {
    /// Who or what dealt it.
    pub source: Option<Thing>,
    /// What takes it.
    pub target: Thing,
    /// How much.
    pub amount: u32,
    /// What sort: [`ATTACK`](Self::ATTACK), [`SIGNAL`](Self::SIGNAL), or one that a weapon or the game names.
    pub kind: Tag,
}

impl Damage {
    /// The kind of an attack whose weapon names none.
    pub const ATTACK: Tag = Tag::new("attack");
    /// The kind of damage from a wire or a script.
    pub const SIGNAL: Tag = Tag::new("signal");

    /// A blow.
    pub fn new(source: Option<Thing>, target: impl Into<Thing>, amount: u32, kind: Tag) -> Self {
        Self { source, target: target.into(), amount, kind }
    }
}

/// Decides what a blow really does. Set it with [`RulesBuilder::damage`](crate::RulesBuilder::damage).
///
/// ```
/// # use tickwire_sim::*;
/// /// One blow in ten does double.
/// struct Criticals;
///
/// impl DamageRule for Criticals {
///     fn resolve(&self, ctx: &mut Ctx<'_>, damage: &Damage) -> u32 {
///         let is_critical = damage.source.is_some_and(|source| ctx.dice(source, "critical").below(10) == 0);
///         damage.amount.saturating_mul(if is_critical { 2 } else { 1 })
///     }
/// }
///
/// let rules = Rules::builder("game", 1).damage(Criticals).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait DamageRule: Send + Sync + 'static {
    /// How much health the target loses. It is asked only about targets that have some.
    fn resolve(&self, ctx: &mut Ctx<'_>, damage: &Damage) -> u32;
}

#[derive(Default)]
pub(super) struct GameDamageRule(Option<Box<dyn DamageRule>>);

impl RulesBuilder {
    /// Sets the rule that all damage goes through. With none, a blow does its full amount.
    pub fn damage(mut self, rule: impl DamageRule) -> Self {
        *self.registry.part_mut() = GameDamageRule(Some(Box::new(rule)));
        self
    }
}

/// How much health something has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Health {
    /// What is left; zero for a dead player.
    pub left: u32,
    /// What it has when unhurt.
    pub full: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HealthState {
    pub(super) lost: u32,
    pub(super) dead: bool,
    /// When it last dealt or took a blow.
    pub(super) fought: Option<Moment>,
    pub(super) respawn: Option<TimerId>,
}

impl Table for HealthState {
    const NAME: &str = "health";
    const TRAVELS: bool = true;
    type Key = Thing;
}

impl View {
    /// The health of an actor, or of a prop that can be damaged now.
    pub fn health(&self, thing: impl Into<Thing>) -> Option<Health> {
        let thing = thing.into();
        let full = match thing {
            Thing::Actor(actor) => {
                self.actor(actor)?;
                self.get::<Build>(actor).map_or(self.content.player().health, |build| build.health)
            }
            Thing::Prop(prop) => self.is_working(prop).ok().and_then(|()| self.prop(prop)?.full_health())?,
        };
        // A saved game can hold more wounds than an edited level gives health, and that must not kill.
        let HealthState { lost, dead, .. } = self.read(thing);
        Some(Health { left: if dead { 0 } else { full.saturating_sub(lost).max(1) }, full })
    }

    /// Whether a player is dead and has not yet respawned.
    #[inline]
    pub fn is_dead(&self, actor: impl Into<ActorId>) -> bool {
        self.get::<HealthState>(Thing::Actor(actor.into())).is_some_and(|wounds| wounds.dead)
    }

    /// Whether an actor has dealt or taken a blow within the level's `combat_time`.
    pub fn is_in_combat(&self, actor: impl Into<ActorId>) -> bool {
        let fought = self.get::<HealthState>(Thing::Actor(actor.into())).and_then(|wounds| wounds.fought);
        fought.is_some_and(|then| self.now().since(then) < self.content.ticks(self.content.player().combat_time))
    }
}

impl Ctx<'_> {
    /// Deals a blow, and says how much health it took.
    pub fn damage(&mut self, damage: Damage) -> u32 {
        let Damage { source, target, kind, .. } = damage;
        let health_left = |view: &View| view.health(target).map_or(0, |health| health.left);
        if health_left(self) == 0 {
            return 0;
        }
        let GameDamageRule(rule) = self.rules.part();
        let amount = rule.as_ref().map_or(damage.amount, |rule| rule.resolve(self, &damage));
        let left = health_left(self);
        let now = self.now();
        let amount = amount.min(left);
        if amount == 0 {
            return 0;
        }
        self.update(target, |wounds: &mut HealthState| wounds.lost = wounds.lost.saturating_add(amount));
        if target.actor().is_some() {
            let fighters =
                [source, Some(target)].map(|thing| thing?.actor().filter(|&actor| self.actor(actor).is_some()));
            for fighter in fighters.into_iter().flatten() {
                self.update(fighter.into(), |wounds: &mut HealthState| wounds.fought = Some(now));
            }
        }
        self.emit(Happening::Damaged { target, source, amount, kind });
        match target {
            Thing::Actor(actor) if amount < left => {
                for listener in &self.rules.on.hurt {
                    listener(self, actor, source);
                }
            }
            Thing::Actor(actor) => die(self, actor, source),
            Thing::Prop(_) if amount < left => {}
            Thing::Prop(prop) => {
                self.remove::<HealthState>(target);
                call_handler(self, prop, Call::Destroyed);
            }
        }
        amount
    }

    /// Gives health back to something that is not dead, and says how much it needed.
    pub fn heal(&mut self, target: impl Into<Thing>, amount: u32, kind: Tag) -> u32 {
        let target = target.into();
        let needed = self.health(target).filter(|health| health.left > 0).map_or(0, |health| health.full - health.left);
        let amount = amount.min(needed);
        if amount > 0 {
            self.update(target, |wounds: &mut HealthState| wounds.lost = needed - amount);
            self.emit(Happening::Healed { target, amount, kind });
        }
        amount
    }
}
