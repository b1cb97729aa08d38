//! One health model for players, enemies, breakables and barricades, and what else an actor can have or suffer.

mod abilities;
mod damage;
mod life;

use self::abilities::{Ability, ActiveCondition};
use self::damage::GameDamageRule;
pub(crate) use self::damage::HealthState;
pub use self::damage::{Damage, DamageRule, Health};
use self::life::{RESPAWN, await_respawn};
pub(crate) use self::life::{heal_absent, health_on_return, owe_damage};
use crate::kernel::content::Action;
use crate::kernel::data::{ActorId, Tag, Thing};
use crate::kernel::messages::{Refusal, Signal};
use crate::kernel::store::Role;
use crate::kernel::tick::{Ctx, OnDue, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<HealthState>(Role::State);
    rules.add_table::<Ability>(Role::State);
    rules.add_table::<ActiveCondition>(Role::State);
    rules.add_table::<life::OwedDamage>(Role::State);
    rules.add_timer(RESPAWN, OnDue::Actor(|ctx, actor| _ = ctx.respawn(actor)));
    rules.add_words(&["attack", "signal", "health"]);
    rules.part_mut::<GameDamageRule>();

    let on = &mut rules.on;
    on.restraint.push(|view, actor, _| Refusal::Dead.unless(!view.is_dead(actor)));
    on.is_down.push(|view, actor| view.is_dead(actor));
    on.joined.push(|ctx, player, was_present| await_respawn(ctx, player.into(), !was_present));
    on.joined.push(|ctx, player, _| life::deal_owed_damage(ctx, player));
    on.departed.push(life::stop_awaiting_respawn);
    on.actor_removed.push(forget_actor);
    on.signal.push(take_signal);
    on.prop_removed.push(|ctx, prop| _ = ctx.remove::<HealthState>(prop.into()));
}

fn forget_actor(ctx: &mut Ctx<'_>, actor: ActorId) {
    let every_tag = (actor, Tag::FIRST)..=(actor, Tag::LAST);
    ctx.remove_range::<Ability>(every_tag.clone());
    ctx.remove_range::<ActiveCondition>(every_tag);
    ctx.remove::<HealthState>(actor.into());
}

/// Damage to a prop that has health never reaches its kind. A reset heals it, and then does.
fn take_signal(ctx: &mut Ctx<'_>, signal: &Signal) -> bool {
    match signal.action {
        Action::Damage if ctx.health(signal.to).is_some() => {
            let amount = signal.amount.unwrap_or(u32::MAX);
            ctx.damage(Damage::new(signal.from.map(Thing::Prop), signal.to, amount, Damage::SIGNAL));
            return true;
        }
        Action::Reset => _ = ctx.remove::<HealthState>(signal.to.into()),
        _ => {}
    }
    false
}
