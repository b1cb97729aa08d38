//! Enemies: actors that a prop has made, and that it hears the end of.

mod enemy;

pub use self::enemy::Enemy;
use self::enemy::{EnemyOf, drop_lost_enemies, forget_enemy, write_enemy};
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_indexed_table::<Enemy>(Role::State, write_enemy);
    rules.add_table::<EnemyOf>(Role::State);
    rules.add_words(&["enemy", "spread"]);

    let on = &mut rules.on;
    on.actor_removed.push(forget_enemy);
    on.edited.push(drop_lost_enemies);
}
