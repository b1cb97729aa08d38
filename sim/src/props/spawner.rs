//! Spawners make a wave of enemies at a rate, up to a cap, and activate when the whole wave is dead.
//!
//! The first enemy comes as the wave starts. One that the level has no `[[enemy]]` entry for does only what the game
//! has it do.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::props::{Enemy, SpawnerDef};
use crate::{
    Action, Activation, Bounds, Check, Ctx, Damage, Fx, Phase, Prop, PropId, PropKind, PropState, Signal, Table,
    TimerId, Traits, Value, Vec3,
};

/// The `spawner` kind.
#[derive(Clone, Copy, Debug)]
pub struct Spawner;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    #[default]
    Idle,
    Active,
    Paused,
    Cleared,
}

/// A spawner's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpawnerState {
    phase: Stage,
    made: u32,
    next: Option<TimerId>,
}

impl Table for SpawnerState {
    const NAME: &str = "spawner";
    type Key = PropId;
}

type This<'a> = Prop<'a, Spawner>;

fn make(spawner: &mut This<'_>, ctx: &mut Ctx<'_>) {
    let SpawnerDef { enemy, difficulty, health, spread, .. } = spawner.def;
    let enemy = Enemy::new(spawner.id, enemy.tag(), *difficulty);
    let build = ctx.enemy_build(&enemy, *health);
    let mut dice = ctx.dice(spawner.id, "spread");
    let [x, y] = [(); 2].map(|()| *spread * Fx::ratio(i64::from(dice.below(2001)) - 1000, 1000));
    let bounds = Bounds::standing(spawner.position(), build.size());
    let at = spawner.position() + ctx.slide(spawner.room(), &bounds, Vec3::flat(x, y));
    let made = ctx.spawn_enemy(enemy, spawner.room(), at, build);
    spawner.state.made += u32::from(made.is_some());
}

/// Makes the next enemy if one is due, or ends the wave. At the cap it sets no timer, and a death wakes it.
fn proceed(spawner: &mut This<'_>, ctx: &mut Ctx<'_>) {
    let alive = ctx.enemies_of(spawner.id).count();
    let more = spawner.state.made < spawner.def.count;
    if spawner.state.phase != Stage::Active || !spawner.is_enabled(ctx) {
        return;
    }
    if !more && alive == 0 {
        ctx.cancel(&mut spawner.state.next);
        spawner.state.phase = Stage::Cleared;
        spawner.activate(ctx);
    } else if more && spawner.state.next.is_none() && spawner.def.cap.is_none_or(|cap| alive < cap as usize) {
        make(spawner, ctx);
        spawner.state.next = Some(ctx.wake_prop(spawner.id, ctx.content().ticks(spawner.def.rate), 0));
    }
}

fn begin(spawner: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if spawner.has_charge(ctx).is_ok() {
        spawner.state.made = if spawner.state.phase == Stage::Cleared { 0 } else { spawner.state.made };
        spawner.state.phase = Stage::Active;
        proceed(spawner, ctx);
    }
}

impl PropKind for Spawner {
    const NAME: &str = "spawner";
    const PHASES: &[&str] = &["idle", "active", "paused", "cleared"];
    const TRAITS: Traits = Traits::ACTION.activated_by(Activation::Indirect);
    type Def = SpawnerDef;
    type State = SpawnerState;

    fn check(def: &SpawnerDef, prop: PropId, check: &mut Check<'_>) {
        def.check(prop, check);
    }

    fn starts(def: &SpawnerDef) -> bool {
        def.running
    }

    fn start(&self, ctx: &mut Ctx<'_>, spawner: &mut This<'_>) {
        begin(spawner, ctx);
    }

    fn phase(&self, spawner: &This<'_>) -> Phase {
        match spawner.state.phase {
            Stage::Idle => PropState::Closed.called("idle"),
            Stage::Active => PropState::Open.called("active"),
            Stage::Paused => PropState::Closed.called("paused"),
            Stage::Cleared => PropState::Closed.called("cleared"),
        }
    }

    fn signal(&self, ctx: &mut Ctx<'_>, spawner: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate | Action::Open => begin(spawner, ctx),
            Action::Enable => proceed(spawner, ctx),
            Action::Close if spawner.state.phase == Stage::Active => spawner.state.phase = Stage::Paused,
            Action::Damage => {
                for enemy in ctx.enemies_of(spawner.id).collect::<Vec<_>>() {
                    ctx.damage(Damage::new(
                        Some(spawner.id.into()),
                        enemy,
                        signal.amount.unwrap_or(u32::MAX),
                        Damage::SIGNAL,
                    ));
                }
            }
            Action::Reset | Action::Remove => {
                ctx.cancel(&mut spawner.state.next);
                spawner.state = SpawnerState::default();
            }
            _ => {}
        }
    }

    fn input_changed(&self, ctx: &mut Ctx<'_>, spawner: &mut This<'_>, _: Option<PropId>) {
        proceed(spawner, ctx);
    }

    /// Its wave may be left with no enemies.
    fn edited(&self, ctx: &mut Ctx<'_>, spawner: &mut This<'_>, _: &Value) {
        proceed(spawner, ctx);
    }

    fn timer(&self, ctx: &mut Ctx<'_>, spawner: &mut This<'_>, _: u32) {
        spawner.state.next = None;
        proceed(spawner, ctx);
    }
}
