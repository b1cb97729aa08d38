//! The sorts of enemy that a level has.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize, Serializer};

use super::Enemy;
use crate::features::combat::{Weapon, check_projectile, template_of};
use crate::features::health::Damage;
use crate::features::items::{Loot, LootRow};
use crate::kernel::content::{Check, Content, Section, by_id};
use crate::kernel::data::{ActorId, Id, ItemId, PropId, Ref, Tag};
use crate::kernel::num::{Duration, Fx};
use crate::kernel::tick::View;

const DAMAGE: u32 = 10;

/// A sort of enemy: an `[[enemy]]` entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EnemyDef {
    /// Its id, which a spawner's `enemy` names.
    pub id: Id,
    /// A name for players to read.
    pub name: String,
    /// Its health, if not the spawner's `health`.
    pub health: Option<u32>,
    /// How fast it walks, in metres a second.
    pub speed: Fx,
    /// The damage of a blow or a shot, if not 10 or its projectile's; zero if it never attacks.
    pub damage: Option<u32>,
    /// What sort of damage, for the game to read.
    pub damage_kind: Option<Id>,
    /// How far away it attacks from, if not 1.5 m, or its `sight` if it shoots.
    pub reach: Option<Fx>,
    /// The time from one attack to the next.
    pub cooldown: Duration,
    /// The template of the projectile that it shoots, if it does not strike.
    pub projectile: Option<Ref<PropId>>,
    /// How far it sees.
    pub sight: Fx,
    /// The full width in degrees within which it first notices a player.
    pub cone: Fx,
    /// Whether it knows where the players are without seeing them.
    pub hunts: bool,
    /// How long it looks for a player whom it has lost, once it can get no nearer.
    pub patience: Duration,
    /// The width of its box, if not a player's.
    pub width: Option<Fx>,
    /// Its height, if not a player's.
    pub height: Option<Fx>,
    /// What it weighs, in kilograms.
    pub weight: Fx,
    /// Whether it opens the doors that it can, and works lifts.
    pub opens_doors: bool,
    /// Whether it vaults and climbs when there is no other way.
    pub climbs: bool,
    /// What it always drops.
    pub items: BTreeMap<Ref<ItemId>, u32>,
    /// What else it may drop.
    pub table: Vec<LootRow>,
    /// How many picks are made from `table`.
    pub rolls: u32,
}

impl Default for EnemyDef {
    fn default() -> Self {
        Self::new("")
    }
}

impl EnemyDef {
    /// One with every key at its default.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.into(),
            name: String::new(),
            health: None,
            speed: Fx::int(3),
            damage: None,
            damage_kind: None,
            reach: None,
            cooldown: Duration::millis(1000),
            projectile: None,
            sight: Fx::int(15),
            cone: Fx::int(360),
            hunts: false,
            patience: Duration::millis(3000),
            width: None,
            height: None,
            weight: Fx::int(80),
            opens_doors: true,
            climbs: false,
            items: BTreeMap::new(),
            table: Vec::new(),
            rolls: 1,
        }
    }

    /// What it drops.
    pub fn loot(&self) -> Loot<'_> {
        Loot::new(&self.items, &self.table, self.rolls)
    }

    #[inline]
    pub(super) fn range(&self) -> Fx {
        self.reach.unwrap_or(if self.projectile.is_some() { self.sight } else { Fx::milli(1500) })
    }

    fn check(&self, check: &mut Check<'_>) {
        if self.id.is_empty() {
            check.error("id", "the key `id` is missing");
        }
        check.range("health", self.health.unwrap_or(1), 1, u32::MAX);
        for (key, amount) in
            [("speed", self.speed), ("reach", self.range()), ("sight", self.sight), ("weight", self.weight)]
        {
            check.length(key, amount);
        }
        for (key, side) in [("width", self.width), ("height", self.height)] {
            check.range(key, side.unwrap_or(Fx::ONE), Fx::milli(10), Fx::int(8));
        }
        check.range("cone", self.cone, Fx::ZERO, Fx::int(360));
        check_projectile(self.projectile.as_ref(), check);
        self.loot().check(check);
    }
}

/// The level's sorts of enemy, as a [`Section`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
#[doc(alias("Bestiary"))]
pub struct Enemies(pub(super) Vec<EnemyDef>);

impl From<Vec<EnemyDef>> for Enemies {
    fn from(written: Vec<EnemyDef>) -> Self {
        Self(written)
    }
}

impl core::ops::Deref for Enemies {
    type Target = [EnemyDef];
    fn deref(&self) -> &[EnemyDef] {
        &self.0
    }
}

impl Serialize for Enemies {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_id(&self.0, |def| &def.id, serializer)
    }
}

impl Section for Enemies {
    const NAME: &str = "enemy";

    fn check(&self, check: &mut Check<'_>) {
        check.distinct("[[enemy]] table", self.0.iter().map(|def| &def.id));
        for (index, def) in self.0.iter().enumerate() {
            def.check(&mut check.at("", index));
        }
    }

    fn ids(&self) -> Vec<Tag> {
        self.0.iter().map(|def| def.id.tag()).collect()
    }
}

#[inline]
pub(super) fn def_of_kind(content: &Content, kind: Tag) -> Option<&EnemyDef> {
    content.place_in::<Enemies>(kind).and_then(|at| content.section::<Enemies>().0.get(at))
}

impl View {
    /// The level's entry for an enemy, if it has one.
    pub fn enemy_def(&self, actor: ActorId) -> Option<&EnemyDef> {
        def_of_kind(&self.content, self.get::<Enemy>(actor)?.kind)
    }
}

pub(super) fn natural_weapon(view: &View, actor: ActorId) -> Option<Weapon> {
    let def = view.enemy_def(actor)?;
    let shot = def.projectile.as_ref().and_then(|it| template_of(&view.content, it.get())).map(|(shot, _)| shot);
    let damage = def.damage.or(shot.map(|shot| shot.damage)).unwrap_or(DAMAGE);
    let kind = def.damage_kind.as_ref().or(shot.and_then(|shot| shot.damage_kind.as_ref()));
    Some(Weapon {
        damage: damage.saturating_mul(view.get::<Enemy>(actor)?.difficulty),
        kind: kind.map_or(Damage::ATTACK, Id::tag),
        range: Some(def.range()),
        cooldown: def.cooldown,
        projectile: def.projectile.as_ref().map(Ref::get),
    })
}
