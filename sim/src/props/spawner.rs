//! Spawners make a wave of enemies at a rate, up to a cap, and activate when the whole wave is dead.
//!
//! The first enemy comes as the wave starts. What enemies do is the game's to say.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::signals::Message;
use crate::{
    Action, Activation, ActorId, Bounds, Build, Check, Ctx, Damage, Duration, Fx, Id, Phase, Prop, PropId, PropKind,
    PropState, Signal, Table, Tag, TimerId, Traits, Vec3, View,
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
        let (enemy, rate) = ("enemy".into(), Duration::millis(1000));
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

state_table!(SpawnerState, "spawner");

/// An actor that a spawner made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Enemy {
    /// The spawner.
    pub spawner: PropId,
    /// Its `enemy` key.
    pub kind: Tag,
    /// Its `difficulty` key.
    pub difficulty: u32,
}

impl Table for Enemy {
    const NAME: &str = "enemy";
    const SAVED: bool = true;
    type Key = ActorId;
}

/// A spawner's living enemies, so that counting them does not visit any other's.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Brood;

impl Table for Brood {
    const NAME: &str = "brood";
    const SAVED: bool = true;
    type Key = (PropId, ActorId);
}

type This<'a> = Prop<'a, Spawner>;

impl This<'_> {
    /// Its living enemies, in order of id.
    pub fn enemies<'v>(&self, view: &'v View) -> impl Iterator<Item = ActorId> + use<'v> {
        view.range::<Brood>((self.id, ActorId::FIRST)..=(self.id, ActorId::LAST)).map(|((_, enemy), _)| enemy)
    }

    fn make(&mut self, ctx: &mut Ctx<'_>) {
        let SpawnerDef { enemy, difficulty, health, spread, .. } = self.def;
        let (player, mut dice) = (ctx.content().player(), ctx.dice(self.id, "spread"));
        let [x, y] = [(); 2].map(|()| *spread * Fx::ratio(i64::from(dice.below(2001)) - 1000, 1000));
        let bounds = Bounds::standing(self.position(), Vec3::new(player.width, player.width, player.height));
        let at = self.position() + ctx.slide(self.room(), &bounds, Vec3::flat(x, y));
        let build = Build::new(player.width, player.height, *health);
        let made = ctx.spawn_actor_with(self.id.into(), self.room(), at, build, |ctx, actor| {
            ctx.set(actor, Enemy { spawner: self.id, kind: enemy.tag(), difficulty: *difficulty });
            ctx.set((self.id, actor), Brood);
        });
        self.state.made += u32::from(made.is_some());
    }

    /// Makes the next enemy if one is due, or ends the wave. At the cap it sets no timer, and a death wakes it.
    fn proceed(&mut self, ctx: &mut Ctx<'_>) {
        let (alive, more) = (self.enemies(ctx).count(), self.state.made < self.def.count);
        if self.state.phase != Stage::Active || !self.is_enabled(ctx) {
            return;
        }
        if !more && alive == 0 {
            ctx.cancel(&mut self.state.next);
            self.state.phase = Stage::Cleared;
            self.activate(ctx);
        } else if more && self.state.next.is_none() && self.def.cap.is_none_or(|cap| alive < cap as usize) {
            self.make(ctx);
            self.state.next = Some(ctx.wake_prop(self.id, ctx.content().ticks(self.def.rate), 0));
        }
    }

    fn begin(&mut self, ctx: &mut Ctx<'_>) {
        if self.has_charge(ctx).is_ok() {
            self.state.made = if self.state.phase == Stage::Cleared { 0 } else { self.state.made };
            self.state.phase = Stage::Active;
            self.proceed(ctx);
        }
    }
}

impl PropKind for Spawner {
    const NAME: &str = "spawner";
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
        spawner.begin(ctx);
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
            Action::Actuate | Action::Open => spawner.begin(ctx),
            Action::Enable => spawner.proceed(ctx),
            Action::Close if spawner.state.phase == Stage::Active => spawner.state.phase = Stage::Paused,
            Action::Damage => {
                for enemy in spawner.enemies(ctx).collect::<Vec<_>>() {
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
        spawner.proceed(ctx);
    }

    fn timer(&self, ctx: &mut Ctx<'_>, spawner: &mut This<'_>, _: u32) {
        spawner.state.next = None;
        spawner.proceed(ctx);
    }
}

impl Ctx<'_> {
    /// Forgets enemies that a saved game lists but could not place.
    pub(crate) fn drop_lost_enemies(&mut self) {
        let lost: Vec<_> =
            self.iter::<Brood>().map(|(key, _)| key).filter(|&(_, enemy)| self.actor(enemy).is_none()).collect();
        for (spawner, enemy) in lost {
            self.remove::<Brood>((spawner, enemy));
            self.remove::<Enemy>(enemy);
            self.remove::<Build>(enemy);
        }
    }

    /// Tells an enemy's spawner that it is gone. That goes through the queue, since the spawner may be the killer.
    pub(crate) fn leave_brood(&mut self, actor: ActorId) {
        if let Some(Enemy { spawner, .. }) = self.remove(actor) {
            self.remove::<Brood>((spawner, actor));
            let signal = Signal::unwired(spawner, Action::Actuate, self.by);
            if !self.send(Message::InputChanged(signal), 0) {
                self.wake_prop(spawner, 1, 0);
            }
        }
    }
}
