//! The chasing enemies on Rapier's character controller.
//!
//! The doors stay shut and there are no plates. The enemies are one array, which is cloned, encoded and hashed for each
//! tick. The players' paths are those of Tickwire's run, and cost nothing.

use std::hint::black_box;

use tickwire_benches::play::Play;
use tickwire_benches::scenes::{chasers, horde};
use tickwire_benches::timing::{Stopwatch, medians};
use tickwire_benches::{DEPTH, grouped, rounded};
use tickwire_sim::{Bounds, Fx, PlayerId, RoomId, Vec3, World};

use crate::controllers::{self, Controller, Point, TICK_SECONDS};

const KEPT: usize = DEPTH as usize + 1;

/// Each enemy's feet and speed.
type State = Vec<(Point, f32)>;

struct Chase {
    controller: Controller,
    /// Where the players are after each tick.
    prey: Vec<[Point; 4]>,
    start: State,
    state: State,
    tick: usize,
    saved: Vec<State>,
    bytes: Vec<u8>,
}

fn float(number: Fx) -> f32 {
    number.to_bits() as f32 / Fx::ONE.to_bits() as f32
}

fn point(at: Vec3) -> Point {
    [at.x, at.y, at.z].map(float)
}

fn obstacles(world: &World) -> Vec<[Point; 2]> {
    let doors = world.props().filter(|prop| prop.kind() == "door").map(|door| door.bounds());
    let solids = world.content().room(RoomId::default()).solids.iter();
    let walls = solids.map(|solid| Bounds::between(solid.from, solid.to + Vec3::up(Fx::int(3))));
    walls.chain(doors).map(|it| [it.centre(), it.max - it.centre()].map(point)).collect()
}

impl Chase {
    /// # Panics
    /// Unless, as in Tickwire's run, between one and nine in ten of the enemies' steps meet an obstacle.
    fn new(mut play: Play, controller: fn(&[[Point; 2]]) -> Controller) -> Self {
        let controller = controller(&obstacles(play.world()));
        let start: State = chasers(play.world()).iter().map(|&(at, speed)| (point(at), float(speed))).collect();
        let prey = (0..play.ticks_left()).map(|_| {
            play.tick();
            [0, 1, 2, 3].map(|id| point(play.world().actor(PlayerId(id)).expect("no player leaves").position))
        });
        let (saved, bytes) = (vec![start.clone(); KEPT], vec![0; 8 + size_of_val(&start[..])]);
        let mut chase = Self { controller, prey: prey.collect(), state: start.clone(), start, tick: 0, saved, bytes };
        let steps = chase.prey.len() * chase.state.len();
        let blocked: usize = (0..chase.prey.len()).map(|_| chase.tick()).sum();
        assert!((steps / 10..steps / 10 * 9).contains(&blocked), "{blocked} of {steps} steps met an obstacle");
        chase
    }

    /// Says how many enemies met an obstacle.
    fn tick(&mut self) -> usize {
        let square = |[x, y]: &[f32; 2]| x * x + y * y;
        let mut blocked = 0;
        for (feet, speed) in &mut self.state {
            let ways = self.prey[self.tick].map(|there| [there[0] - feet[0], there[1] - feet[1]]);
            let way = ways.into_iter().min_by(|a, b| square(a).total_cmp(&square(b))).unwrap_or_default();
            let share = (*speed * TICK_SECONDS / square(&way).sqrt()).min(1.0);
            blocked += usize::from((self.controller)(feet, way.map(|metres| metres * share)));
        }
        self.tick += 1;
        self.saved[self.tick % KEPT].clone_from(&self.state);
        let length = bincode::serde::encode_into_slice(&self.state, &mut self.bytes, bincode::config::legacy());
        black_box(blake3::hash(&self.bytes[..length.expect("the buffer fits the state")]));
        blocked
    }

    fn frame(&mut self, watch: &mut Stopwatch) {
        if self.tick == self.prey.len() {
            (self.tick, self.state) = (0, self.start.clone());
        }
        for _ in 0..KEPT.saturating_sub(self.tick).max(1) {
            self.tick();
        }
        let before = self.state.clone();
        watch.time(|| {
            self.tick -= DEPTH as usize;
            self.state.clone_from(&self.saved[self.tick % KEPT]);
            (0..DEPTH).for_each(|_| _ = self.tick());
        });
        assert_eq!(self.state, before, "a rollback frame ends where it began");
    }
}

/// Prints the time of a rollback frame in each, and in brackets that time over Tickwire's.
pub fn compare() {
    println!("| Enemies | Tickwire | Rapier in 3D | Rapier in 2D |\n|---|---|---|---|");
    for enemies in [300, 1_000] {
        let mut play = horde(enemies);
        let [mut upright, mut flat] =
            [controllers::upright, controllers::flat].map(|it| Chase::new(horde(enemies), it));
        let mut contenders: [&mut dyn FnMut(&mut Stopwatch); 3] = [
            &mut |watch| {
                play.cue();
                play.tick();
                watch.time(|| play.roll_back());
            },
            &mut |watch| upright.frame(watch),
            &mut |watch| flat.frame(watch),
        ];
        let times = medians(&mut contenders, |frame, watch| frame(watch));
        let peer = |time: &f64| format!(" {} ({}×) |", rounded(*time), rounded(time / times[0]));
        println!(
            "| {} | {} |{}",
            grouped(enemies.into()),
            rounded(times[0]),
            String::from_iter(times[1..].iter().map(peer))
        );
    }
}
