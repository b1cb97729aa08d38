//! Enemies: actors that a prop has made and hears the end of, and that hunt and fight as the level's `[[enemy]]` says.

mod acting;
mod behaviour;
mod crowd;
mod def;
mod enemy;
mod mind;
mod spawner_def;
mod trails;
mod waking;

pub(crate) use self::acting::run_enemies;
pub use self::behaviour::{EnemyBehaviour, UsualBehaviour};
pub use self::def::{Enemies, EnemyDef};
pub use self::enemy::Enemy;
use self::enemy::{EnemyOf, drop_lost_enemies, forget_enemy, write_enemy};
pub use self::spawner_def::SpawnerDef;
use crate::features::combat::NaturalWeapons;
use crate::kernel::store::Role;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.add_section::<Enemies>();
    rules.add_indexed_table::<Enemy>(Role::State, write_enemy);
    rules.add_table::<EnemyOf>(Role::State);
    rules.add_table::<waking::Post>(Role::Transient);
    rules.add_table::<waking::Lurker>(Role::Transient);
    rules.add_table::<mind::Mind>(Role::Transient);
    rules.add_table::<trails::Trail>(Role::Transient);
    rules.add_table::<trails::TrailStep>(Role::Transient);
    rules.add_table::<trails::Planning>(Role::Transient);
    rules.add_words(&["enemy", "spread"]);
    rules.part_mut::<behaviour::GameBehaviour>();
    *rules.part_mut() = NaturalWeapons(Some(def::natural_weapon));

    let on = &mut rules.on;
    on.enemy_kind.push(|view, actor| view.get::<Enemy>(actor).map(|enemy| enemy.kind));
    on.hurt.push(mind::turn_on_attacker);
    on.died.push(behaviour::drop_loot);
    on.teleported.push(|ctx, actor, _| waking::wake(ctx, actor));
    on.box_changed.push(waking::wake_those_on);
    on.actor_removed.push(forget_enemy);
    on.edited.push(drop_lost_enemies);
    on.edited.push(waking::follow_edit);
}
