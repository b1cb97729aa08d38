//! The built-in mechanics. Each is one folder, whose `register` adds its tables, timers, sections and listeners to the
//! rules. They use the kernel and, without cycles, each other.

pub mod activities;
pub(crate) mod bodies;
pub(crate) mod combat;
pub(crate) mod crafting;
pub(crate) mod enemies;
pub(crate) mod health;
pub(crate) mod hiding;
pub(crate) mod interaction;
pub(crate) mod items;
pub(crate) mod lua;
pub(crate) mod puzzles;
pub(crate) mod quests;
pub(crate) mod routes;
pub(crate) mod scripts;
pub(crate) mod traversal;

use crate::kernel::tick::Registry;

/// Listeners run in this order, so changing it changes the rules.
pub(crate) fn register(rules: &mut Registry) {
    health::register(rules);
    items::register(rules);
    crafting::register(rules);
    interaction::register(rules);
    hiding::register(rules);
    traversal::register(rules);
    bodies::register(rules);
    activities::register(rules);
    scripts::register(rules);
    combat::register(rules);
    enemies::register(rules);
    puzzles::register(rules);
    quests::register(rules);
    lua::register(rules);
}
