//! A level of any size, with the same activity in one corner of it.
//!
//! The level is a square of 4 m plots, each with a switch wired to a door, a plate and a pickup.

use std::sync::Arc;

use tickwire_sim::props::{Door, Pickup, Plate, Switch};
use tickwire_sim::{
    Action, Angle, Command, Content, Ctx, Input, ItemDef, Level, PropDef, RoomDef, Rules, System, Tick, Vec3, World,
    verbs,
};

use crate::play::{Play, commands_on};

const PLAYERS: i32 = 4;
/// The players walk in circles, once round in this many ticks.
const LAP: Tick = 80;

fn corners(props: i32) -> impl Iterator<Item = (i32, i32)> {
    let side = (props / 4).isqrt() + 1;
    (0..props / 4).map(move |plot| (plot % side * 4, plot / side * 4))
}

fn spawn_points() -> impl Iterator<Item = [i32; 2]> {
    (0..PLAYERS).map(|seat| [seat * 4 + 4, 3])
}

/// The level, with so many props.
pub fn plots_level(props: i32) -> Level {
    let (mut level, mut room) = (Level::new("plots"), RoomDef::new("field"));
    room.spawn = spawn_points().map(|[x, y]| Vec3::flat(x.into(), y.into())).collect();
    level.rooms.push(room);
    level.items.push(ItemDef::new("coin"));
    for (x, y) in corners(props) {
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

/// The same level as a file.
pub fn plots_text(props: i32) -> String {
    let spawn: Vec<_> = spawn_points().collect();
    let mut text = format!("name = 'plots'\n[[room]]\nid = 'field'\nspawn = {spawn:?}\n[[item]]\nid = 'coin'\n");
    for (x, y) in corners(props) {
        let prop = |id: &str, kind: &str, at: [i32; 2]| {
            format!("[[prop]]\nid = '{id}.{x}.{y}'\nkind = '{kind}'\nat = {at:?}\n")
        };
        text += &(prop("switch", "switch", [x, y]) + &format!("outputs = ['door.{x}.{y}']\n"));
        text += &(prop("door", "door", [x + 2, y + 2]) + &prop("plate", "plate", [x + 1, y]));
        text += &(prop("coin", "pickup", [x + 3, y + 1]) + "item = 'coin'\n");
    }
    text
}

fn compile(rules: &Rules, props: i32) -> Arc<Content> {
    rules.compile(&plots_level(props)).expect("the generated level is sound")
}

/// Four players walk in circles, and each throws a wired switch on every tenth tick.
pub fn plots(props: i32) -> Play {
    let world = World::with_seats(compile(&Rules::standard(), props), 1, PLAYERS as u8);
    Play::of_busy_players(world, 2 * LAP, 20 * LAP, |world| {
        let tick = world.tick();
        let input = |seat: usize| {
            let walking = Input::default().walking(Angle((tick % LAP * (1 << 16) / LAP) as u16).direction());
            let switch = world.content().find_prop(&format!("switch.{}.4", seat * 4 + 4)).expect("each has a switch");
            if commands_on(tick, seat) { walking.with(Command::verb(verbs::USE, switch)) } else { walking }
        };
        let inputs: Vec<Input> = (0..PLAYERS as usize).map(input).collect();
        world.step(&inputs, &[]);
        inputs
    })
}

/// Opens some doors, spread over the level.
struct Opening(usize);

impl System for Opening {
    fn name(&self) -> &'static str {
        "opening"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        let doors: Vec<_> = ctx.props().filter(|prop| prop.kind() == "door").map(|door| door.id()).collect();
        doors.iter().step_by(doors.len() / self.0).take(self.0).for_each(|&door| ctx.signal(door, Action::Open, 1));
    }
}

/// A world with four players in which `changed` doors are swinging open, so that each has a record and a timer.
pub fn plots_with_changes(props: i32, changed: usize) -> World {
    let rules = Rules::builder("plots", 1).system(Opening(changed)).build().expect("the rules have no clashes");
    let mut world = World::with_seats(compile(&rules, props), 1, PLAYERS as u8);
    let events = world.step(&[], &[]);
    assert_eq!(events.iter().filter(|event| event.what.name() == "prop_changed").count(), changed);
    world
}
