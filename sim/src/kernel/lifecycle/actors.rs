//! Actors coming into the world and leaving it.

use crate::kernel::data::{ActorId, RoomId, Thing};
use crate::kernel::messages::Cause;
use crate::kernel::messages::{Happening, Limit};
use crate::kernel::num::Vec3;
use crate::kernel::space::put_down;
use crate::kernel::space::{Actor, Build, replace_actor};
use crate::kernel::tick::{Ctx, each_system, forget_rolls, notify};
use crate::limits;

impl Ctx<'_> {
    /// Ends all that an actor is in the middle of, at no cost: a craft, a hold or a menu, hiding, a traversal or a grip.
    pub fn interrupt(&mut self, actor: ActorId) {
        notify(self, &self.rules.on.interrupted, actor);
    }

    /// Adds one of the game's own actors, at a point or as near it as there is room. `None` if the limit is reached.
    ///
    /// Its id is a draw of its origin's dice, so what others spawn does not shift it.
    pub fn spawn_actor(&mut self, origin: impl Into<Thing>, room: RoomId, at: Vec3, build: Build) -> Option<ActorId> {
        spawn_actor_with(self, origin.into(), room, at, build, |_, _| {})
    }

    /// Takes one of the game's own actors out of the world, with what it carries. Says whether it was there.
    pub fn remove_actor(&mut self, actor: ActorId) -> bool {
        if matches!(actor, ActorId::Player(_)) || self.actor(actor).is_none() {
            return false;
        }
        notify(self, &self.rules.on.actor_removing, actor);
        leave_world(self, actor);
        notify(self, &self.rules.on.actor_removed, actor);
        forget_rolls(self, actor.into());
        self.remove_alone::<Build>(actor);
        self.emit(Happening::Removed { thing: actor.into() });
        true
    }
}

/// Releases all that an actor holds, and takes it out of space.
pub(crate) fn leave_world(ctx: &mut Ctx<'_>, actor: ActorId) -> Option<Actor> {
    ctx.actor(actor)?;
    each_system(ctx, ctx.cause, |ctx, system| system.leaving(ctx, actor));
    take_out_of_space(ctx, actor)
}

/// Takes a player out of a level that the party is leaving. To the game's systems they have not left, since what those
/// would release goes with the player or waits for them here.
pub(crate) fn depart(ctx: &mut Ctx<'_>, actor: ActorId) {
    ctx.begin_chain(Cause::Control, Some(actor));
    take_out_of_space(ctx, actor);
    notify(ctx, &ctx.rules.on.departed, actor);
}

fn take_out_of_space(ctx: &mut Ctx<'_>, actor: ActorId) -> Option<Actor> {
    notify(ctx, &ctx.rules.on.leaving, actor);
    ctx.interrupt(actor);
    notify(ctx, &ctx.rules.on.left, actor);
    let state = ctx.actor(actor).copied();
    replace_actor(ctx, actor, state, None);
    state
}

/// `prepare` runs before any system hears of the actor.
pub(crate) fn spawn_actor_with(
    ctx: &mut Ctx<'_>,
    origin: Thing,
    room: RoomId,
    at: Vec3,
    build: Build,
    prepare: impl FnOnce(&mut Ctx<'_>, ActorId),
) -> Option<ActorId> {
    if ctx.store.count::<Build>() >= limits::SPAWNED {
        ctx.emit(Happening::LimitReached { limit: Limit::Spawned });
        return None;
    }
    let mut dice = ctx.dice(origin, "spawn");
    let actor = core::iter::repeat_with(|| ActorId::Npc(dice.bits())).find(|&actor| ctx.actor(actor).is_none())?;
    ctx.set_alone(actor, build);
    replace_actor(ctx, actor, None, Some(put_down(ctx, actor, Actor::standing(room, at))));
    prepare(ctx, actor);
    ctx.emit(Happening::Spawned { thing: actor.into() });
    each_system(ctx, ctx.cause, |ctx, system| system.arrived(ctx, actor));
    Some(actor)
}
