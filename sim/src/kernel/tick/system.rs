//! A game's own rules, run at fixed points of the tick.

use super::Ctx;
use crate::kernel::data::{ActorId, Tag, Thing};
use crate::kernel::messages::{AudienceStep, Cause, Hook};

/// Rules that belong to no prop or command. Systems run in the order that they were added.
///
/// A system keeps no state of its own: `&self` is for settings, and all that changes goes in a [`Table`](crate::Table).
///
/// ```
/// # use tickwire_sim::*;
/// /// Actors arrive hurt, and heal a point a second. Between timers it costs nothing.
/// struct Regeneration;
///
/// impl System for Regeneration {
///     fn name(&self) -> &'static str {
///         "regeneration"
///     }
///
///     fn arrived(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
///         ctx.damage(Damage::new(None, actor, 10, Tag::new("journey")));
///         ctx.wake_system(self.name(), actor, 60, 0);
///     }
///
///     fn timer(&self, ctx: &mut Ctx<'_>, owner: Thing, _: u32) {
///         if ctx.heal(owner, 1, Tag::new("rest")) > 0 {
///             ctx.wake_system(self.name(), owner, 60, 0);
///         }
///     }
/// }
///
/// let rules = Rules::builder("game", 1).system(Regeneration).build()?;
/// let mut world = World::with_seats(rules.compile(&Level::new("camp"))?, 7, 1);
/// (0..120).for_each(|_| _ = world.step(&[], &[]));
/// assert_eq!(world.health(PlayerId(0)).unwrap().left, 92);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
pub trait System: Send + Sync + 'static {
    /// Its name, which its timers are filed under.
    fn name(&self) -> &'static str;

    /// Runs once, at tick 0, after the starting players have joined.
    fn start(&self, ctx: &mut Ctx<'_>) {}

    /// Runs every tick, after players' commands and movement and before triggers and signals.
    fn tick(&self, ctx: &mut Ctx<'_>) {}

    /// Runs when a timer from [`Ctx::wake_system`] is due.
    fn timer(&self, ctx: &mut Ctx<'_>, owner: Thing, code: u32) {}

    /// Runs when an actor has entered the world.
    fn arrived(&self, ctx: &mut Ctx<'_>, actor: ActorId) {}

    /// Whether [`hook`](Self::hook) is to be called for a hook. One that nothing answers costs nothing.
    fn answers(&self, hook: &Hook) -> bool {
        false
    }

    /// Runs in the signal phase, after the level's scripts for the same hook.
    fn hook(&self, ctx: &mut Ctx<'_>, hook: &Hook) {}

    /// Runs as a player enters or leaves one of the level's audiences, and on each tick in between.
    fn audience(&self, ctx: &mut Ctx<'_>, audience: Tag, actor: ActorId, step: AudienceStep) {}

    /// Runs when an actor has died. One of the game's own is still in the world, and leaves it next.
    fn died(&self, ctx: &mut Ctx<'_>, actor: ActorId) {}

    /// Runs when an actor is about to leave the world, so that what it holds can be released.
    fn leaving(&self, ctx: &mut Ctx<'_>, actor: ActorId) {}
}

/// Calls each of the game's systems, in a chain of its own.
pub(crate) fn each_system<'a>(ctx: &mut Ctx<'a>, cause: Cause, run: impl Fn(&mut Ctx<'a>, &'a dyn System)) {
    for (_, system) in &ctx.rules.systems {
        ctx.in_new_chain(cause, None, |ctx| run(ctx, &**system));
    }
}
