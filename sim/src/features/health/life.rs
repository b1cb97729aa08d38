//! Death and respawning. A dead player stays where they fell, with what they carry. The game's own actors drop what
//! they carry and leave the world.

use serde::{Deserialize, Serialize};

use super::damage::HealthState;
use super::{Damage, Health};
use crate::features::items::drop_everything;
use crate::kernel::data::ActorId;
use crate::kernel::data::{PlayerId, Tag, Thing};
use crate::kernel::messages::Happening;
use crate::kernel::signals::Timer;
use crate::kernel::signals::set_built_in_timer;
use crate::kernel::space::Actor;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View, each_system, notify};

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
        self.scratch.note_moved(actor.into());
        true
    }
}

pub(super) fn die(ctx: &mut Ctx<'_>, actor: ActorId, killer: Option<Thing>) {
    let Some(&Actor { room, position, .. }) = ctx.actor(actor) else { return };
    let enemy = ctx.rules.on.enemy_kind.iter().find_map(|kind_of| kind_of(ctx, actor));
    ctx.update(actor.into(), |wounds: &mut HealthState| wounds.dead = true);
    ctx.emit(Happening::Died { actor, room, position, enemy, killer });
    notify(ctx, &ctx.rules.on.died, actor);
    ctx.interrupt(actor);
    for listener in &ctx.rules.on.killed {
        listener(ctx, actor, killer);
    }
    each_system(ctx, ctx.cause, |ctx, system| system.died(ctx, actor));
    if matches!(actor, ActorId::Npc(_)) {
        drop_everything(ctx, actor);
        ctx.remove_actor(actor);
    } else {
        ctx.scratch.note_moved(actor.into());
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
    cancel_respawn(ctx, actor, &mut wounds);
    wounds.respawn = (wounds.dead && ticks > 0).then(|| set_built_in_timer(ctx, RESPAWN, actor.into(), ticks, 0));
    ctx.write(actor.into(), wounds);
}

/// A dead player's wait begins again in the next level, since its timer stays in this one.
pub(super) fn stop_awaiting_respawn(ctx: &mut Ctx<'_>, actor: ActorId) {
    let mut wounds = ctx.read::<HealthState>(actor.into());
    cancel_respawn(ctx, actor, &mut wounds);
    ctx.write(actor.into(), wounds);
}

/// The record can outlive its timer, whose id may be another's by now.
fn cancel_respawn(ctx: &mut Ctx<'_>, actor: ActorId, wounds: &mut HealthState) {
    let is_own = |timer: &Timer| timer.owner == actor.into() && timer.system == Some(Tag::new(RESPAWN));
    let mut timer = wounds.respawn.take().filter(|&id| ctx.get::<Timer>(id).is_some_and(is_own));
    ctx.cancel(&mut timer);
}

/// Damage from a level's effects that fell on a player who was away.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct OwedDamage {
    amount: u32,
}

impl Table for OwedDamage {
    const NAME: &str = "tickwire:owed damage";
    const TRAVELS: bool = true;
    type Key = PlayerId;
}

/// Leaving is no way to dodge it: it is dealt on their return.
pub(crate) fn owe_damage(ctx: &mut Ctx<'_>, player: PlayerId, amount: u32) {
    ctx.update(player, |owed: &mut OwedDamage| owed.amount = owed.amount.saturating_add(amount));
}

pub(super) fn deal_owed_damage(ctx: &mut Ctx<'_>, player: PlayerId) {
    if let Some(OwedDamage { amount }) = ctx.remove(player) {
        ctx.damage(Damage::new(None, player, amount, Damage::SIGNAL));
    }
}

/// The health that a player who is away will have on their return.
pub(crate) fn health_on_return(view: &View, player: PlayerId) -> Health {
    let full = view.content.player().health;
    let HealthState { lost, dead, .. } = view.read(ActorId::from(player).into());
    let left = if dead { 0 } else { full.saturating_sub(lost).max(1) };
    Health { left: left.saturating_sub(view.read::<OwedDamage>(player).amount), full }
}

/// Heals a player who is away, unless they are dead or will die on their return.
pub(crate) fn heal_absent(ctx: &mut Ctx<'_>, player: PlayerId, amount: u32) {
    if health_on_return(ctx, player).left > 0 {
        let owed = ctx.read::<OwedDamage>(player).amount;
        ctx.write(player, OwedDamage { amount: owed.saturating_sub(amount) });
        let wounded = ActorId::from(player).into();
        let wounds = ctx.read::<HealthState>(wounded);
        ctx.write(wounded, HealthState { lost: wounds.lost.saturating_sub(amount.saturating_sub(owed)), ..wounds });
    }
}
