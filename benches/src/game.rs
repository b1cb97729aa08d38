//! The whole game on a level of any size, with the same activity in one corner of it.
//!
//! The level is a square of 4 m plots, each with a switch wired to a door, a plate and a pickup.

use std::hint::black_box;

use tickwire_sim::props::{Door, Pickup, Plate, Switch};
use tickwire_sim::{Angle, Command, Input, ItemDef, Level, PropDef, RoomDef, Rules, Tick, Vec3, World, verbs};

use crate::DEPTH;

const PLAYERS: i32 = 4;
/// The players walk in circles, once round in this many ticks.
const LAP: Tick = 80;

pub struct Game {
    world: World,
    /// The inputs for each tick of a lap.
    inputs: Vec<Vec<Input>>,
    ticks_run: u64,
    successes: u64,
}

fn level(props: i32) -> Level {
    let (mut level, mut room, side) = (Level::new("plots"), RoomDef::new("field"), (props / 4).isqrt() + 1);
    room.spawn = (0..PLAYERS).map(|seat| Vec3::flat((seat * 4 + 4).into(), 3.into())).collect();
    level.rooms.push(room);
    level.items.push(ItemDef::new("coin"));
    for (x, y) in (0..props / 4).map(|plot| (plot % side * 4, plot / side * 4)) {
        let id = |kind: &str| format!("{kind}.{x}.{y}");
        level.props.extend([
            PropDef::of::<Switch>(&id("switch"), |_| {}).at(x, y).output(&*id("door")),
            PropDef::of::<Door>(&id("door"), |_| {}).at(x + 2, y + 2),
            PropDef::of::<Plate>(&id("plate"), |_| {}).at(x + 1, y),
            PropDef::of::<Pickup>(&id("coin"), |coin| coin.item = Some("coin".into())).at(x + 3, y + 1),
        ]);
    }
    level
}

impl Game {
    pub fn new(props: i32) -> Self {
        let content = Rules::standard().compile(&level(props)).expect("the generated level is sound");
        let input = |tick: Tick, seat: i32| {
            let walking = Input::default().walking(Angle((tick * (1 << 16) / LAP) as u16).direction());
            let switch = content.find_prop(&format!("switch.{}.4", seat * 4 + 4)).expect("each player has a switch");
            if (tick + seat as Tick * 3).is_multiple_of(10) {
                walking.with(Command::verb(verbs::USE, switch))
            } else {
                walking
            }
        };
        let inputs = (0..LAP).map(|tick| (0..PLAYERS).map(|seat| input(tick, seat)).collect()).collect();
        let mut game = Self { world: World::with_seats(content, 1, PLAYERS as u8), inputs, ticks_run: 0, successes: 0 };
        (0..2 * LAP).for_each(|_| game.tick());
        game
    }

    fn tick(&mut self) {
        let events = self.world.step(&self.inputs[(self.world.tick() % LAP) as usize], &[]);
        self.successes += events.iter().filter(|event| event.what.name() == "succeeded").count() as u64;
        self.ticks_run += 1;
        black_box(self.world.hash());
    }

    /// Runs 8 ticks again, and one new one so that play goes on.
    pub fn frame(&mut self) {
        self.world.rewind_to(self.world.tick() - DEPTH).expect("the journal is longer than a rollback");
        (0..=DEPTH).for_each(|_| self.tick());
    }

    pub fn props(&self) -> usize {
        self.world.content().props().len()
    }

    pub fn assert_busy(&self) {
        let per_hundred_ticks = self.successes * 100 / self.ticks_run;
        assert!((39..=40).contains(&per_hundred_ticks), "{per_hundred_ticks} commands succeeded in 100 ticks");
    }
}
