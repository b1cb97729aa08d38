//! Death and respawning. A dead player stays where they fell, with what they carry. The game's own actors drop what
//! they carry and leave the world.

use super::Wounds;
use crate::data::ActorId;
use crate::space::Actor;
use crate::tick::{Ctx, Happening};

/// The name that respawn timers are filed under.
pub(crate) const RESPAWN: &str = "respawn";

impl Ctx<'_> {
    pub(super) fn die(&mut self, actor: ActorId) {
        self.update(actor.into(), |wounds: &mut Wounds| wounds.dead = true);
        self.emit(Happening::Died { actor });
        self.end_activity(actor, true);
        self.release(actor);
        self.each_system(self.cause, |ctx, system| system.died(ctx, actor));
        if matches!(actor, ActorId::Npc(_)) {
            self.drop_everything(actor);
            self.remove_actor(actor);
        } else {
            self.scratch.moved.push(actor.into());
            self.await_respawn(actor, true);
        }
    }

    /// Starts the wait, if the actor is dead and the level lets players respawn. One under way goes on, unless `afresh`.
    pub(crate) fn await_respawn(&mut self, actor: ActorId, afresh: bool) {
        let (mut wounds, ticks) =
            (self.read::<Wounds>(actor.into()), self.content.ticks(self.content.player().respawn));
        if wounds.respawn.is_some() && !afresh {
            return;
        }
        self.cancel(&mut wounds.respawn);
        wounds.respawn = (wounds.dead && ticks > 0).then(|| self.wake_system(RESPAWN, actor, ticks, 0));
        self.write(actor.into(), wounds);
    }

    /// Brings a dead player back at their seat's spawn point, unhurt. Says whether they were dead.
    pub fn respawn(&mut self, actor: ActorId) -> bool {
        let Some(seat) = self.seat_of(actor).filter(|_| self.is_dead(actor)) else { return false };
        let mut timer = self.remove::<Wounds>(actor.into()).and_then(|wounds| wounds.respawn);
        self.cancel(&mut timer);
        let (room, position) = self.content.spawn(seat);
        self.emit(Happening::Respawned { actor });
        self.teleport(actor, Actor::standing(room, position));
        self.scratch.moved.push(actor.into());
        true
    }
}
