//! Enemies that chase the nearest of four busy bots round a walled arena, with pillars, doors and plates in their way.
//!
//! On every tick each enemy chooses its prey, steers and walks: it slides along what blocks it and sets off triggers.
//! As everywhere in the rules, actors do not block each other.

use serde::{Deserialize, Serialize};
use tickwire_sim::props::{Door, Plate, Switch};
use tickwire_sim::{
    ActorId, Build, Ctx, Fx, ItemDef, Level, PlayerId, PropDef, RoomDef, RoomId, Rules, Solid, System, Table, Tick,
    Vec3, View, World,
};

use crate::busy::BusyBots;
use crate::play::Play;

const PLAYERS: u8 = 4;
/// The arena is this many bays each way.
const BAYS: i32 = 10;
const BAY_METRES: i32 = 6;
const TICKS: Tick = 600;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Chaser {
    actor: ActorId,
    speed: Fx,
}

impl Table for Chaser {
    const NAME: &str = "chaser";
    type Key = u32;
}

struct Chasing {
    enemies: u32,
}

fn point(x: i32, y: i32) -> Vec3 {
    Vec3::flat(x.into(), y.into())
}

/// Full speed toward the nearest player.
fn velocity(view: &View, prey: &[Vec3], chaser: &Chaser) -> Option<Vec3> {
    let here = view.actor(chaser.actor)?.position;
    let way = prey.iter().map(|&there| there - here).min_by_key(|way| way.dot(*way))?;
    Some((way * Fx::int(view.content().tick_rate() as i32)).clamp_length(chaser.speed))
}

fn prey(view: &View) -> [Vec3; PLAYERS as usize] {
    std::array::from_fn(|seat| view.actor(PlayerId(seat as u64)).expect("no player leaves").position)
}

impl System for Chasing {
    fn name(&self) -> &'static str {
        "chasing"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        let (origin, build) = (ActorId::from(PlayerId(0)), Build::new(Fx::milli(600), Fx::milli(1800), 10));
        let mut dice = ctx.dice(origin, "horde");
        for number in 0..self.enemies {
            // In the aisles, which are clear.
            let along = Fx::milli(dice.below((BAYS * BAY_METRES - 2) as u32 * 1000) as i32) + Fx::ONE;
            let at = Vec3::flat(along, Fx::int(dice.below(BAYS as u32) as i32 * BAY_METRES + 1));
            let actor = ctx.spawn_actor(origin, RoomId::default(), at, build).expect("the horde is within the limit");
            ctx.set(number, Chaser { actor, speed: Fx::milli(1500 + dice.below(1500) as i32) });
        }
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        let prey = prey(ctx);
        for number in 0..self.enemies {
            let chaser = *ctx.get::<Chaser>(number).expect("no enemy leaves");
            ctx.walk(chaser.actor, velocity(ctx, &prey, &chaser).unwrap_or_default());
        }
    }
}

fn arena() -> Level {
    let (mut level, mut room, side) = (Level::new("arena"), RoomDef::new("arena"), BAYS * BAY_METRES);
    room.spawn = vec![point(13, 13), point(43, 13), point(13, 43), point(43, 43)];
    let walls = [[-1, -1, side, 0], [-1, side, side, side + 1], [-1, -1, 0, side], [side, -1, side + 1, side + 1]];
    room.solids.extend(walls.map(|[x0, y0, x1, y1]| Solid::wall(point(x0, y0), point(x1, y1))));
    for bay in 0..BAYS * BAYS {
        let (x, y, id) = (bay % BAYS * BAY_METRES, bay / BAYS * BAY_METRES, |kind: &str| format!("{kind}.{bay}"));
        room.solids.push(Solid::wall(point(x + 2, y + 2), point(x + 4, y + 4)));
        if bay % 3 == 0 {
            level.props.extend([
                PropDef::of::<Door>(&id("door"), |_| {}).at(x + 5, y + 3).size(2, Fx::milli(200)),
                PropDef::of::<Switch>(&id("switch"), |_| {}).at(x + 1, y + 5).output(&*id("door")),
                PropDef::of::<Plate>(&id("plate"), |_| {}).at(x + 3, y + 5),
            ]);
        }
    }
    level.rooms.push(room);
    level.items.push(ItemDef::new("coin"));
    level.player.items.insert("coin".into(), 5);
    level
}

/// Each enemy's position and speed.
pub fn chasers(view: &View) -> Vec<(Vec3, Fx)> {
    let place = |chaser: &Chaser| (view.actor(chaser.actor).expect("no enemy leaves").position, chaser.speed);
    view.iter::<Chaser>().map(|(_, chaser)| place(chaser)).collect()
}

/// Ten seconds of the chase.
///
/// # Panics
/// Unless nine in ten of the enemies' steps move them, and one in ten meets an obstacle.
pub fn horde(enemies: u32) -> Play {
    let rules = Rules::builder("horde", 1).table::<Chaser>().system(Chasing { enemies }).words(&["horde"]).build();
    let content = rules.expect("the rules have no clashes").compile(&arena()).expect("the arena is sound");
    let (mut bots, rate) = (BusyBots::new(), content.tick_rate());
    let (mut steps, mut moved, mut blocked) = (0, 0, 0);
    let play = Play::of_busy_players(World::with_seats(content, 1, PLAYERS), 140, TICKS, |world| {
        let (before, inputs) = (chasers(world), bots.step(world));
        let prey = prey(world);
        for ((was, speed), (now, _)) in before.into_iter().zip(chasers(world)) {
            steps += 1;
            moved += u32::from(was != now);
            blocked += u32::from((now - was).is_within(speed.per(rate) * Fx::milli(990)) && !prey.contains(&now));
        }
        inputs
    });
    assert!(moved >= steps / 10 * 9 && blocked >= steps / 10, "of {steps} steps, {moved} moved and {blocked} collided");
    play
}
