//! Spawners make a wave of enemies at a rate, up to a cap, and activate when the whole wave is dead.
//!
//! The first enemy comes as the wave starts. What enemies do is the game's to say.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::props::Enemy;
use crate::{
    Action, Activation, Bounds, Build, Check, Ctx, Damage, Duration, Fx, Id, Phase, Prop, PropId, PropKind, PropState,
    Signal, Table, TimerId, Traits, Value, Vec3,
};

/// The `spawner` kind.
#[derive(Clone, Copy, Debug)]
pub struct Spawner;

/// A spawner's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SpawnerDef {
    /// What sort of enemy, for the game to read.
    pub enemy: Id,
    /// How hard they are, for the game to read.
    pub difficulty: u32,
    /// Each one's health.
    pub health: u32,
    /// How many make a wave.
    pub count: u32,
    /// How many can be alive at once, if not the whole wave.
    pub cap: Option<u32>,
    /// The time from one to the next.
    pub rate: Duration,
    /// How far from it they may appear, along each axis.
    pub spread: Fx,
    /// Whether a wave starts with the world.
    pub running: bool,
}

impl Default for SpawnerDef {
    fn default() -> Self {
        let enemy = "enemy".into();
        let rate = Duration::millis(1000);
        Self { enemy, difficulty: 1, health: 50, count: 1, cap: None, rate, spread: Fx::ZERO, running: false }
    }
}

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
    let player = ctx.content().player();
    let mut dice = ctx.dice(spawner.id, "spread");
    let [x, y] = [(); 2].map(|()| *spread * Fx::ratio(i64::from(dice.below(2001)) - 1000, 1000));
    let bounds = Bounds::standing(spawner.position(), Vec3::new(player.width, player.width, player.height));
    let at = spawner.position() + ctx.slide(spawner.room(), &bounds, Vec3::flat(x, y));
    let build = Build::new(player.width, player.height, *health);
    let made = ctx.spawn_enemy(Enemy::new(spawner.id, enemy.tag(), *difficulty), spawner.room(), at, build);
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

    fn check(def: &SpawnerDef, _: PropId, check: &mut Check<'_>) {
        for (key, amount) in [("health", def.health), ("count", def.count), ("cap", def.cap.unwrap_or(1))] {
            check.range(key, amount, 1, u32::MAX);
        }
        check.length("spread", def.spread);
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
