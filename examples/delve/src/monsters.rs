//! Monsters are the built-in enemies, with one part replaced: a rat that is badly hurt runs for its nest.

use tickwire_sim::props::Enemy;
use tickwire_sim::{ActorId, EnemyBehaviour, EnemyDef, RoomId, Vec3, View};

pub struct Skittish;

impl EnemyBehaviour for Skittish {
    fn goal(&self, view: &View, rat: ActorId, _: &EnemyDef, usual: Option<(RoomId, Vec3)>) -> Option<(RoomId, Vec3)> {
        let is_badly_hurt = view.health(rat).is_some_and(|health| health.left * 4 < health.full);
        let nest = || view.content().place_of(view.get::<Enemy>(rat)?.spawner);
        if is_badly_hurt { nest() } else { usual }
    }
}
