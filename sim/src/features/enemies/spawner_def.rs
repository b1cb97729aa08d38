//! What makes a prop a spawner to its enemies: its kind has [`SpawnerDef`] for its keys.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Enemies;
use crate::kernel::content::{Check, Content};
use crate::kernel::data::{Id, PropId, did_you_mean};
use crate::kernel::num::{Duration, Fx, Vec3};

const HEALTH: u32 = 50;

/// A spawner's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SpawnerDef {
    /// The id of an `[[enemy]]` entry, or any word for the game to read.
    pub enemy: Id,
    /// What their health and damage are multiplied by.
    pub difficulty: u32,
    /// Each one's health, unless their entry gives it.
    pub health: u32,
    /// How many make a wave.
    pub count: u32,
    /// How many can be alive at once, if not the whole wave.
    pub cap: Option<u32>,
    /// The time from one to the next.
    pub rate: Duration,
    /// How far from it they may appear, along each axis.
    pub spread: Fx,
    /// The points that they walk between, round and round, when they are after nobody.
    pub patrol: Vec<Vec3>,
    /// Whether a wave starts with the world.
    pub running: bool,
}

impl Default for SpawnerDef {
    fn default() -> Self {
        let enemy = "enemy".into();
        let rate = Duration::millis(1000);
        let patrol = Vec::new();
        Self {
            enemy,
            difficulty: 1,
            health: HEALTH,
            count: 1,
            cap: None,
            rate,
            spread: Fx::ZERO,
            patrol,
            running: false,
        }
    }
}

impl SpawnerDef {
    /// Reports what is wrong with it.
    pub fn check(&self, spawner: PropId, check: &mut Check<'_>) {
        for (key, amount) in [("health", self.health), ("count", self.count), ("cap", self.cap.unwrap_or(1))] {
            check.range(key, amount, 1, u32::MAX);
        }
        check.length("spread", self.spread);
        for (index, &point) in self.patrol.iter().enumerate() {
            check.at("patrol", index).point("", point);
        }
        let raised =
            check.content().place_of(spawner).map(|(_, at)| at.z).filter(|&z| z > check.content().player().height);
        if let Some(z) =
            raised.filter(|_| !self.patrol.is_empty() && self.patrol.iter().all(|point| point.z == Fx::ZERO))
        {
            check.warn(
                "patrol",
                format_args!("these points are at height 0, far below the spawner; write [x, y, {z}] to stay up"),
            );
        }
        let Enemies(known) = check.content().section();
        let enemy = &*self.enemy;
        match known.iter().find(|def| def.id == self.enemy) {
            Some(def) if def.health.is_some() && self.health != HEALTH => {
                check.warn(
                    "health",
                    format_args!("this has no effect, because the enemy `{enemy}` has its own `health`"),
                );
            }
            None if !known.is_empty() || !self.patrol.is_empty() => {
                let hint = did_you_mean(enemy, known.iter().map(|def| &*def.id));
                check.warn("enemy", format_args!("there is no [[enemy]] `{enemy}`, so these will stand still{hint}"));
            }
            _ => {}
        }
    }
}

pub(super) fn keys_of(content: &Content, spawner: PropId) -> Option<&SpawnerDef> {
    content.settings[content.placed(spawner)?.settings as usize].downcast_ref()
}
