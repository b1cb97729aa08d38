//! Attacks, their cooldowns, and the projectiles that some of them launch.

mod attack;
mod projectile;

pub(crate) use self::attack::{NaturalWeapons, Weapon, begin_cooldown, has_cooled};
pub use self::projectile::{ProjectileDef, ProjectileState};
pub(crate) use self::projectile::{check_projectile, has_clear_shot, template_of};
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::store::Role;
use crate::kernel::tick::{Attempt, Ctx, Handled, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<attack::Cooldown>(Role::State);
    rules.add_table::<ProjectileState>(Role::State);
    rules.part_mut::<NaturalWeapons>();
    rules.level.item_checks.push(|item, check| {
        check.only_with("projectile", item.projectile.is_some(), "damage", item.damage > 0);
        check_projectile(item.projectile.as_ref(), check);
    });
    rules.on.command.push(handle_command);
    rules.on.actor_removed.push(|ctx, actor| _ = ctx.remove::<attack::Cooldown>(actor));
}

fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let target = match attempt.command {
        Command::Attack { target } => Some(target),
        Command::Shoot => None,
        _ => return Ok(Handled::NotMine),
    };
    attack::attack(ctx, attempt.actor, target, attempt.is_allowed)?;
    Ok(Handled::Done)
}
