//! Built-in enemies that hunt four busy bots through a hall of two storeys, with pillars, ramps and doors in their way.
//!
//! Each finds its own way, keeps apart from the others and strikes. Two players are upstairs, and two are down.

use tickwire_sim::props::{Door, Spawner};
use tickwire_sim::{
    ActorId, Duration, Enemies, EnemyDef, Fx, Happening, ItemDef, Level, PropDef, RoomDef, Rules, Side, Solid, Tick,
    Vec3, View, World,
};

use crate::busy::BusyBots;
use crate::play::Play;

const PLAYERS: u8 = 4;
const SIDE: i32 = 60;
const SPAWNERS: u32 = 50;
const TICKS: Tick = 600;

fn solid([west, south, east, north]: [i32; 4], floor: Fx, top: Fx) -> Solid {
    let mut solid = Solid::wall(Vec3::flat(west.into(), south.into()), Vec3::flat(east.into(), north.into()));
    (solid.floor, solid.top) = (floor, top);
    solid
}

/// The north end has an upper floor, with a parapet along its edge and four ramps up through that.
fn hall(enemies: u32) -> Level {
    let (mut level, mut room) = (Level::new("hall"), RoomDef::new("hall"));
    let [ground, deck, roof] = [0, 3, 6].map(Fx::int);
    room.spawn = [(13, 13, ground), (43, 13, ground), (13, 49, deck), (43, 49, deck)]
        .map(|(x, y, z)| Vec3::new(x.into(), y.into(), z))
        .into();
    let walls = [[-1, -1, SIDE, 0], [-1, SIDE, SIDE, SIDE + 1], [-1, -1, 0, SIDE], [SIDE, -1, SIDE + 1, SIDE + 1]];
    room.solids.extend(walls.map(|wall| solid(wall, ground, roof)));
    room.solids.push(solid([0, 36, SIDE, SIDE], deck - Fx::milli(200), deck));
    let mut parapet_from = 0;
    for x in [4, 22, 34, 52] {
        let mut ramp = solid([x, 28, x + 4, 36], ground, deck);
        ramp.slope = Some(Side::North);
        room.solids.extend([ramp, solid([parapet_from, 36, x, 37], deck, roof)]);
        parapet_from = x + 4;
    }
    room.solids.push(solid([parapet_from, 36, SIDE, 37], deck, roof));
    for (x, y) in (0..100).map(|bay| (bay % 10 * 6, bay / 10 * 6)).filter(|&(_, y)| !(24..=36).contains(&y)) {
        room.solids.push(solid([x + 2, y + 2, x + 4, y + 4], ground, roof));
        if (x + y) % 18 == 0 {
            level
                .props
                .push(PropDef::of::<Door>(&format!("door.{x}.{y}"), |_| {}).at(x + 6, y + 3).size(4, Fx::milli(200)));
        }
    }
    level.rooms.push(room);
    // Most start under the upper floor, where the nearest player is overhead and far to walk to.
    for number in 0..SPAWNERS as i32 {
        let mut spawner = PropDef::of::<Spawner>(&format!("spawner.{number}"), |spawner| {
            spawner.enemy = "ghoul".into();
            (spawner.count, spawner.rate, spawner.running) = (enemies / SPAWNERS, Duration::ticks(1), true);
        });
        let (y, z) = [(6, ground), (39, ground), (42, ground), (48, ground), (48, deck)][number as usize / 10];
        spawner.at = Some(Vec3::new((number % 10 * 6 + 3).into(), y.into(), z));
        level.props.push(spawner);
    }
    let mut ghoul = EnemyDef::new("ghoul");
    (ghoul.hunts, ghoul.damage) = (true, Some(1));
    level.set_section(&Enemies::from(vec![ghoul]));
    level.items.push(ItemDef::new("coin"));
    level.player.items.insert("coin".into(), 5);
    level.player.health = u32::MAX;
    level
}

fn places(view: &View) -> Vec<(ActorId, Vec3)> {
    view.actors().filter(|(id, _)| matches!(id, ActorId::Npc(_))).map(|(id, state)| (id, state.position)).collect()
}

fn is_other_storey(one: Vec3, other: Vec3) -> bool {
    (one.z - other.z).abs() > Fx::int(2)
}

/// Ten seconds of the hunt, for a multiple of 50 enemies.
///
/// # Panics
/// Unless every enemy is after a player throughout, three in four of their steps move them, a fifth of those are toward
/// prey on the other storey, one in a hundred gets there, and they strike a hundred times.
pub fn siege(enemies: u32) -> Play {
    let content = Rules::standard().compile(&hall(enemies)).expect("the hall is sound");
    let mut bots = BusyBots::new();
    let (mut steps, mut moved, mut from_afar, mut blows) = (0, 0, 0, 0);
    let (mut first, mut last) = (Vec::new(), Vec::new());
    let play = Play::of_busy_players(World::with_seats(content, 1, PLAYERS), 180, TICKS, |world| {
        let (before, inputs) = (places(world), bots.step(world));
        if world.tick() > 180 {
            last = places(world);
            assert!(last.len() == enemies as usize && last.iter().all(|&(id, _)| world.prey_of(id).is_some()));
            steps += last.len();
            for (_, &(id, at)) in before.iter().zip(&last).filter(|(was, now)| was != now) {
                let prey = world.prey_of(id).and_then(|prey| world.actor(prey));
                moved += 1;
                from_afar += usize::from(prey.is_some_and(|prey| is_other_storey(prey.position, at)));
            }
            blows += world.events().iter().filter(|event| matches!(event.what, Happening::Damaged { .. })).count();
        } else {
            first = before;
        }
        inputs
    });
    let climbed = first.iter().zip(&last).filter(|(was, now)| is_other_storey(was.1, now.1)).count();
    assert!(
        moved >= steps / 4 * 3 && from_afar >= moved / 5 && climbed >= enemies as usize / 100 && blows >= 100,
        "of {steps} steps {moved} moved, {from_afar} for the other storey; {climbed} got there; {blows} blows"
    );
    play
}
