//! Quests: objectives that a game can show, items that stay with the party, and things to consume.

mod consuming;
mod keepsakes;
mod objectives;

pub(crate) use self::objectives::check_objectives;
pub use self::objectives::{Objective, ObjectiveDef, Objectives};
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_script_section::<Objectives>();
    rules.add_table::<objectives::Progress>(Role::State);
    rules.on.command.push(consuming::handle_command);
    rules.on.gone.push(keepsakes::leave_with_party);
    rules.on.joined.push(|ctx, player, _| keepsakes::collect_from_absent(ctx, player));
    rules.level.item_checks.push(|item, check| {
        if item.quest && item.heal > 0 {
            check.error("heal", "a `quest` item cannot be consumed; keep one of the two keys");
        }
    });
}
