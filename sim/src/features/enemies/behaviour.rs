//! The parts of an enemy's conduct that a game can replace, and what each usually does.

use alloc::boxed::Box;

use super::def::def_of_kind;
use super::{Enemy, EnemyDef};
use crate::kernel::data::{ActorId, RoomId};
use crate::kernel::messages::Command;
use crate::kernel::num::{Angle, Fx, Vec3};
use crate::kernel::space::Build;
use crate::kernel::tick::{Ctx, RulesBuilder, View};

/// What the level's enemies do. Each method has the built-in conduct as its default, which [`UsualBehaviour`] also gives.
/// Set it with [`RulesBuilder::enemies`].
///
/// ```
/// # use tickwire_sim::*;
/// /// Nothing notices a player who crouches.
/// struct Stealth;
///
/// impl EnemyBehaviour for Stealth {
///     fn notices(&self, view: &View, enemy: ActorId, def: &EnemyDef, player: ActorId) -> bool {
///         view.actor(player).is_some_and(|it| !it.crouched) && UsualBehaviour.notices(view, enemy, def, player)
///     }
/// }
///
/// let rules = Rules::builder("game", 1).enemies(Stealth).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
#[doc(alias("EnemyBehavior", "AI", "Brain"))]
pub trait EnemyBehaviour: Send + Sync + 'static {
    /// Its size and health as it is made, given its spawner's `health`. Usually the difficulty multiplies the health.
    fn build(&self, view: &View, enemy: &Enemy, def: &EnemyDef, health: u32) -> Build {
        let player = view.content.player();
        let health = def.health.unwrap_or(health).saturating_mul(enemy.difficulty);
        Build::new(def.width.unwrap_or(player.width), def.height.unwrap_or(player.height), health)
    }

    /// Whether it knows now where a living player is. It is asked four times a second, while any player is near.
    fn notices(&self, view: &View, enemy: ActorId, def: &EnemyDef, player: ActorId) -> bool {
        if def.hunts {
            return view.hiding(player).is_none_or(|hiding| hiding.is_exposed());
        }
        let Some((own, other)) = view.actor(enemy).zip(view.actor(player)) else { return false };
        let way = other.position - own.position;
        let is_ahead = || own.facing.between(Angle::of(way)) <= Angle::degrees(def.cone.half());
        way.is_within(def.sight)
            && (def.cone >= Fx::int(360) || view.prey_of(enemy) == Some(player) || is_ahead())
            && view.eye(enemy).is_some_and(|eye| view.is_visible_from(player, own.room, eye))
    }

    /// Where it makes for, if anywhere. The `usual` place is where it last knew its prey to be, or else the next point of
    /// its patrol, or else its post. It is asked four times a second.
    fn goal(
        &self,
        view: &View,
        enemy: ActorId,
        def: &EnemyDef,
        usual: Option<(RoomId, Vec3)>,
    ) -> Option<(RoomId, Vec3)> {
        usual
    }

    /// Its velocity on this tick, before it makes way for others. The `usual` one follows its route.
    fn velocity(&self, view: &View, enemy: ActorId, def: &EnemyDef, usual: Vec3) -> Vec3 {
        usual
    }

    /// Attacks its prey, which is in reach and in sight. Its cooldown begins whatever this does.
    fn strike(&self, ctx: &mut Ctx<'_>, enemy: ActorId, def: &EnemyDef, prey: ActorId) {
        if def.damage != Some(0) {
            _ = ctx.command(enemy, Command::Attack { target: prey.into() });
        }
    }

    /// It has died, and is still in the world. Usually its loot falls at its feet.
    fn died(&self, ctx: &mut Ctx<'_>, enemy: ActorId, def: &EnemyDef) {
        let Some(&Enemy { spawner, .. }) = ctx.get(enemy) else { return };
        for stack in def.loot().roll_as(ctx, enemy.into(), spawner) {
            _ = ctx.drop_at_feet(enemy, stack);
        }
    }
}

/// The built-in conduct, for a game's own to fall back on.
#[derive(Clone, Copy, Debug, Default)]
pub struct UsualBehaviour;

impl EnemyBehaviour for UsualBehaviour {}

pub(super) struct GameBehaviour(pub(super) Box<dyn EnemyBehaviour>);

impl Default for GameBehaviour {
    fn default() -> Self {
        Self(Box::new(UsualBehaviour))
    }
}

impl RulesBuilder {
    /// Replaces parts of what the level's enemies do.
    pub fn enemies(mut self, behaviour: impl EnemyBehaviour) -> Self {
        *self.registry.part_mut() = GameBehaviour(Box::new(behaviour));
        self
    }
}

impl View {
    /// The size and health for a new enemy, given its spawner's `health`. With no entry in the level, it has a player's size.
    pub fn enemy_build(&self, enemy: &Enemy, health: u32) -> Build {
        let GameBehaviour(behaviour) = self.rules.registry().part();
        let player = self.content.player();
        let plain = || Build::new(player.width, player.height, health);
        def_of_kind(&self.content, enemy.kind).map_or_else(plain, |def| behaviour.build(self, enemy, def, health))
    }
}

pub(super) fn drop_loot(ctx: &mut Ctx<'_>, actor: ActorId) {
    let GameBehaviour(behaviour) = ctx.rules.part();
    if let Some(def) = ctx.get::<Enemy>(actor).and_then(|enemy| def_of_kind(ctx.content, enemy.kind)) {
        behaviour.died(ctx, actor, def);
    }
}
