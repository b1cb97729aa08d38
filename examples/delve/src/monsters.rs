//! Monsters chase the nearest player, open doors on the way, and bite. The built-in spawner makes them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwire_sim::props::Enemy;
use tickwire_sim::{
    ActorId, Command, Ctx, Damage, Fx, Id, PropId, RouteQuery, Section, System, Table, Tag, Vec3, verbs,
};

/// A monster bites and thinks again this often, in ticks.
const THINKING_TICKS: u64 = 20;

#[derive(Serialize, Deserialize)]
pub struct Species {
    pub speed: Fx,
    pub bite: u32,
}

/// The `[bestiary]` section: each sort of monster, by a spawner's `enemy` key.
#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bestiary(pub BTreeMap<Id, Species>);

impl Section for Bestiary {
    const NAME: &str = "bestiary";
}

/// Where a monster is heading, and the door in its way.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Hunt {
    heading_for: Vec3,
    door: Option<PropId>,
}

impl Table for Hunt {
    const NAME: &str = "hunt";
    type Key = ActorId;
}

pub struct Hunting;

fn think(ctx: &mut Ctx<'_>, monster: ActorId, species: &Species) -> Option<Hunt> {
    let here = *ctx.actor(monster)?;
    let players = ctx.seats().map(|(_, player)| ActorId::from(player)).filter(|&player| ctx.can_move(player).is_ok());
    let in_room = players
        .filter_map(|player| ctx.actor(player).filter(|there| there.room == here.room).map(|there| (player, there)));
    let (distance, prey) = in_room.map(|(player, there)| ((there.position - here.position).length(), player)).min()?;
    if distance < Fx::ONE && ctx.can_attack(monster, prey.into()).is_ok() {
        ctx.damage(Damage::new(Some(monster.into()), prey, species.bite, Tag::new("bite")));
        return None;
    }
    let mut query = RouteQuery::new(ctx.actor_bounds(prey)?.1, Fx::milli(400));
    query.budget = 400;
    let route = ctx.route(monster, &query)?;
    let next = route.waypoints.iter().find(|point| !(point.at - here.position).is_within(Fx::milli(100)))?;
    Some(Hunt { heading_for: next.at, door: next.through })
}

fn pursue(ctx: &mut Ctx<'_>, monster: ActorId, species: &Species) -> Option<()> {
    let Hunt { heading_for, door } = ctx.get::<Hunt>(monster)?.clone();
    let way = (heading_for - ctx.actor(monster)?.position) * Fx::int(ctx.content().tick_rate() as i32);
    ctx.walk(monster, way.clamp_length(species.speed));
    let shut = door
        .filter(|&door| ctx.prop(door).is_some_and(|door| !door.is_on()) && ctx.reaches(monster, door, None).is_ok())?;
    ctx.command(monster, Command::verb(verbs::OPEN, shut)).ok()
}

impl System for Hunting {
    fn name(&self) -> &'static str {
        "hunting"
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        let bestiary = &ctx.content().section::<Bestiary>().0;
        let species_of =
            |enemy: &Enemy| bestiary.iter().find(|(id, _)| id.tag() == enemy.kind).map(|(_, species)| species);
        let monsters: Vec<_> =
            ctx.iter::<Enemy>().filter_map(|(monster, enemy)| Some((monster, species_of(enemy)?))).collect();
        for (monster, species) in monsters {
            if ctx.tick().is_multiple_of(THINKING_TICKS) {
                match think(ctx, monster, species) {
                    Some(hunt) => ctx.set(monster, hunt),
                    None => _ = ctx.remove::<Hunt>(monster),
                }
            }
            pursue(ctx, monster, species);
        }
    }

    fn leaving(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        ctx.remove::<Hunt>(actor);
    }
}
