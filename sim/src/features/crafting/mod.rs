//! Crafting: one check that queries and commands share, and an engine that never loses or doubles an item.

mod alternatives;
mod check;
mod engine;
mod skills;
mod stations;

pub use self::check::{CraftCheck, CraftProblem};
pub use self::engine::CraftProgress;
pub(crate) use self::engine::check_station;
use self::engine::{CRAFTING, Crafting, craft_command, finish_craft};
use self::skills::{SkillLevel, SkillsRule, check_skills};
pub use self::skills::{SkillLevels, Skills};
use self::stations::StationsRule;
pub use self::stations::{StationDef, Stations, StationsInReach};
use crate::kernel::content::Action;
use crate::kernel::data::Tag;
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::store::Role;
use crate::kernel::tick::{Attempt, Ctx, Handled, OnDue, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Crafting>(Role::Transient);
    rules.add_table::<SkillLevel>(Role::State);
    rules.add_timer(CRAFTING, OnDue::Actor(finish_craft));
    rules.part_mut::<SkillsRule>();
    rules.part_mut::<StationsRule>();
    rules.level.recipe_checks.push(check_skills);

    let on = &mut rules.on;
    on.command.push(handle_command);
    on.cancel.push(|ctx, actor| ctx.cancel_craft(actor));
    on.interrupted.push(|ctx, actor| _ = ctx.cancel_craft(actor));
    on.prop_removed.push(engine::recheck_stations);
    on.signal.push(|ctx, signal| {
        if matches!(signal.action, Action::Disable | Action::Lock) {
            engine::recheck_stations(ctx, signal.to);
        }
        false
    });
    on.actor_removed.push(|ctx, actor| ctx.remove_range::<SkillLevel>((actor, Tag::FIRST)..=(actor, Tag::LAST)));
}

fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let Command::Craft { recipe, count } = attempt.command else { return Ok(Handled::NotMine) };
    craft_command(ctx, attempt.actor, recipe, count, attempt.is_allowed)?;
    Ok(Handled::Done)
}
