//! Floors, made in code: a row of chambers with a door between each, and something in every one.

use tickwire_sim::activities::{Catalogue, Entries, EntryDef};
use tickwire_sim::props::{Container, Door, Pickup, Plain, Spawner, VerbDef};
use tickwire_sim::{Dice, Duration, Enemies, EnemyDef, Fx, ItemDef, Level, PropDef, RoomDef, Side, Solid, Vec3, Wall};

use crate::gear::Weights;
use crate::magic::{Shrine, Trance, TranceDef};

const CHAMBER: i32 = 8;

fn point((x, y): (i32, i32)) -> Vec3 {
    Vec3::flat(x.into(), y.into())
}

fn wall(from: (i32, i32), to: (i32, i32)) -> Solid {
    Solid::wall(point(from), point(to))
}

/// The floor for a seed. Its first chamber is always the same.
pub fn floor(seed: u64) -> Level {
    let (mut level, mut room, mut dice) = (camp(), RoomDef::new("floor"), Dice::new(seed, "delve", "floor", 0));
    let chambers = 3 + dice.below(3) as i32;
    let end = chambers * CHAMBER - 4;
    room.ceiling = Some(Fx::int(3));
    room.solids = vec![
        wall((-5, -5), (end, -4)),
        wall((-5, 4), (end, 5)),
        wall((-5, -4), (-4, 4)),
        wall((end, -5), (end + 1, 5)),
    ];
    for chamber in 1..chambers {
        let (x, gap, id) = (chamber * CHAMBER - 4, dice.below(5) as i32 - 2, |kind: &str| format!("{kind}.{chamber}"));
        room.solids.extend([wall((x, -4), (x + 1, gap - 1)), wall((x, gap + 1), (x + 1, 4))]);
        // A ramp up to a ledge along the north wall, and a corner cut off in the south.
        let [mut ramp, mut ledge] = [wall((x + 2, 3), (x + 5, 4)), wall((x + 5, 3), (x + 8, 4))];
        (ramp.slope, ramp.top, ledge.top) = (Some(Side::East), Fx::ONE, Fx::ONE);
        room.solids.extend([ramp, ledge]);
        room.walls.push(Wall::between(point((x + 7, -4)), point((x + 8, -3))));
        let (count, mana) = (1 + dice.below(2), 10 + dice.below(20));
        level.props.extend([
            PropDef::of::<Door>(&id("door"), |_| {}).at(Fx::int(x) + Fx::milli(500), gap).size(Fx::milli(200), 2),
            PropDef::of::<Spawner>(&id("nest"), |nest| {
                (nest.enemy, nest.count, nest.running) = ("rat".into(), count, chamber == 1)
            })
            .at(x + 5, 2),
            PropDef::of::<Shrine>(&id("shrine"), |shrine| shrine.mana = mana)
                .at(x + 4, -3)
                .charges(2)
                .output(&*id("nest")),
        ]);
    }
    level.rooms.push(room);
    level
}

/// What every floor has.
fn camp() -> Level {
    let (mut level, mut sword, mut meditate) =
        (Level::new("Delve"), ItemDef::new("sword").stack(1), VerbDef::from("meditate"));
    (sword.equip, sword.damage) = (Some("hand".into()), 30);
    level.items = vec![sword, ItemDef::new("gold")];
    meditate.raise = vec!["meditate".into()];
    level.props = vec![
        PropDef::of::<Pickup>("rack", |rack| rack.item = Some("sword".into())).at(1, 1).charges(4),
        PropDef::of::<Container>("chest", |chest| chest.items = [("gold".into(), 40)].into()).at(-1, 1),
        PropDef::of::<Shrine>("shrine", |shrine| shrine.mana = 10).at(0, -1),
        PropDef::of::<Plain>("mat", |mat| mat.verbs = vec![meditate]).at(-1, -1),
    ];
    level.set_section(&Weights { limit: 20, of: [("sword".into(), 5), ("gold".into(), 1)].into() });
    let mut rat = EnemyDef::new("rat");
    (rat.damage, rat.damage_kind, rat.cooldown, rat.hunts) =
        (Some(2), Some("bite".into()), Duration::millis(333), true);
    level.set_section(&Enemies::from(vec![rat]));
    level.set_section(&Catalogue::<Trance>::from(vec![TranceDef { id: "calm".into(), mana: 15 }]));
    level.set_section(&Entries::from(vec![EntryDef::new("meditate", "calm")]));
    level
}
