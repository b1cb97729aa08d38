//! Death and respawning. A dead player stays where they fell, with what they carry. The game's own actors drop what
//! they carry and leave the world.

use super::damage::HealthState;
use crate::features::items::drop_everything;
use crate::kernel::data::ActorId;
use crate::kernel::messages::Happening;
use crate::kernel::signals::set_built_in_timer;
use crate::kernel::space::Actor;
use crate::kernel::tick::{Ctx, each_system, notify};

/// The name that respawn timers are filed under.
pub(super) const RESPAWN: &str = "respawn";

impl Ctx<'_> {
    /// Brings a dead player back at their seat's spawn point, unhurt. Says whether they were dead.
    pub fn respawn(&mut self, actor: ActorId) -> bool {
        let Some(seat) = self.seat_of(actor).filter(|_| self.is_dead(actor)) else { return false };
        let mut timer = self.remove::<HealthState>(actor.into()).and_then(|wounds| wounds.respawn);
        self.cancel(&mut timer);
        let (room, position) = self.content.spawn(seat);
        self.emit(Happening::Respawned { actor });
        self.teleport(actor, Actor::standing(room, position));
        self.scratch.moved.push(actor.into());
        true
    }
}

pub(super) fn die(ctx: &mut Ctx<'_>, actor: ActorId) {
    ctx.update(actor.into(), |wounds: &mut HealthState| wounds.dead = true);
    ctx.emit(Happening::Died { actor });
    notify(ctx, &ctx.rules.on.died, actor);
    ctx.interrupt(actor);
    each_system(ctx, ctx.cause, |ctx, system| system.died(ctx, actor));
    if matches!(actor, ActorId::Npc(_)) {
        drop_everything(ctx, actor);
        ctx.remove_actor(actor);
    } else {
        ctx.scratch.moved.push(actor.into());
        await_respawn(ctx, actor, true);
    }
}

/// Starts the wait, if the actor is dead and the level lets players respawn. One under way goes on, unless `afresh`.
pub(super) fn await_respawn(ctx: &mut Ctx<'_>, actor: ActorId, afresh: bool) {
    let mut wounds = ctx.read::<HealthState>(actor.into());
    let ticks = ctx.content.ticks(ctx.content.player().respawn);
    if wounds.respawn.is_some() && !afresh {
        return;
    }
    ctx.cancel(&mut wounds.respawn);
    wounds.respawn = (wounds.dead && ticks > 0).then(|| set_built_in_timer(ctx, RESPAWN, actor.into(), ticks, 0));
    ctx.write(actor.into(), wounds);
}
