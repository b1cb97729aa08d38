//! A room's solids as the level has them, and the free places between them.

use tickwire_sim::Value;

use super::scene::Scene;
use super::solids::gather;
use crate::import::MAX_PARTS;
use crate::import::geometry::{LANE, Point, Rect, Scale, number};
use crate::import::model::SkipLog;
use crate::import::write::table;

/// How thick the walls of a side-on room's lane are, and how far above the room they go.
const LANE_WALL: f64 = 0.2;
const LANE_HEADROOM: f64 = 10.0;
pub(super) const PLAYER_WIDTH: f64 = 0.6;

#[derive(Default)]
pub(super) struct Walls {
    pub(super) tiles: Vec<Value>,
    pub(super) solids: Vec<Value>,
    pub(super) walls: Vec<Value>,
    /// The height of the ground, if a side-on room reaches below zero.
    pub(super) floor: Option<Value>,
    /// Those of them that are in a walker's way, in pixels.
    pub(super) boxes: Vec<Rect>,
}

impl Walls {
    pub(super) fn of_rooms(scene: &Scene<'_>, skip_log: &mut SkipLog) -> Result<Vec<Self>, String> {
        let mut allowed = MAX_PARTS;
        let mut all = Vec::new();
        for room in &scene.rooms {
            let mut walls = gather(scene, room, &mut allowed, skip_log)?;
            if room.scale.is_side_on {
                let things = scene.instances[room.instances.clone()].iter().map(|instance| instance.entity.bounds);
                walls.add_lane(room.scale, things.chain([Rect::sized([0.0; 2], room.source.size)]));
            }
            all.push(walls);
        }
        Ok(all)
    }

    /// Walls in front of and behind all that a side-on room holds, and the ground at its foot.
    fn add_lane(&mut self, scale: Scale, things: impl Iterator<Item = Rect>) {
        let corners: Vec<Point> = things.chain(self.boxes.iter().copied()).flat_map(|it| [it.min, it.max]).collect();
        let Rect { min, max } = Rect::around(&corners);
        let ([west, floor], [east, top]) = (scale.metres([min[0], max[1]]), scale.metres([max[0], min[1]]));
        let point = |parts: [f64; 3]| Value::List(parts.map(number).into());
        for [front, back] in [[-LANE_WALL, 0.0], [LANE, LANE + LANE_WALL]] {
            self.solids
                .push(table([("from", point([west, front, floor])), ("to", point([east, back, top + LANE_HEADROOM]))]));
        }
        self.floor = (floor != 0.0).then(|| number(floor));
    }

    /// The place nearest a room's middle where a player is clear of walls and props, or else the middle.
    pub(super) fn free_point(&self, scene: &Scene<'_>, room: usize) -> Point {
        let room = &scene.rooms[room];
        let middle = room.source.size.map(|side| side / 2.0);
        let metre = room.scale.pixels_per_metre;
        let props = scene.instances[room.instances.clone()].iter().filter(|instance| instance.id.is_some());
        let taken = self.boxes.iter().chain(props.map(|instance| &instance.entity.bounds));
        let start = middle.map(|at| ((at / metre).floor() + 0.5) * metre);
        let whole = Rect::sized([0.0; 2], room.source.size);
        free_points(taken, start, metre, 64, metre).find(|&place| whole.contains(place)).unwrap_or(middle)
    }

    /// A spawn point, moved a little if that gets a player out of a wall. Side-on games put them right on the ground.
    pub(super) fn nudge_clear(&self, point: Point, metre: f64) -> Point {
        free_points(self.boxes.iter(), point, metre / 8.0, 4, metre).next().unwrap_or(point)
    }
}

/// Where a player fits on a grid of `step` around `start`, nearest first, up to `reach` steps each way.
fn free_points<'r>(
    taken: impl Iterator<Item = &'r Rect>,
    start: Point,
    step: f64,
    reach: i32,
    metre: f64,
) -> impl Iterator<Item = Point> {
    let searched = Rect::centred(start, f64::from(2 * reach) * step + metre);
    let near: Vec<&Rect> = taken.filter(|solid| solid.overlaps(&searched)).collect();
    let mut steps: Vec<[i32; 2]> = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| [x, y])).collect();
    steps.sort_by_key(|[x, y]| x * x + y * y);
    let places = steps.into_iter().map(move |steps| [0, 1].map(|axis| start[axis] + f64::from(steps[axis]) * step));
    places.filter(move |&place| !near.iter().any(|solid| solid.overlaps(&Rect::centred(place, PLAYER_WIDTH * metre))))
}
