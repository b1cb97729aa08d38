//! Portals between rooms that touch in the editor's world, wherever both sides of the shared edge are open.
//!
//! A portal leads to one point, so a wide opening has several side by side. Each is named for its room, its side and
//! its distance along that side.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::Value;
use tickwire_sim::limits::PROPS;

use super::scene::{Scene, SceneRoom};
use super::walls::{PLAYER_WIDTH, Walls};
use crate::import::geometry::{Point, Rect, number};
use crate::import::model::SkipLog;
use crate::import::write::{table, text};

// In metres.
const WIDEST: f64 = 4.0;
const THICKNESS: f64 = 0.1;
/// How far past the edge a player arrives, which is clear of the portal back.
const ARRIVAL: f64 = 0.5;

/// One side of a room, and the stretch of it that another room lies along.
#[derive(Clone, Copy)]
struct Border {
    /// The axis that crosses it, and whether it is at the far end of that.
    axis: usize,
    is_far: bool,
    span: [f64; 2],
    /// What to add to this room's pixels to get the other's.
    shift: Point,
}

fn border(own: &SceneRoom<'_>, other: &SceneRoom<'_>) -> Option<Border> {
    let (plane, at) = own.source.world.as_ref()?;
    let (other_plane, other_at) = other.source.world.as_ref()?;
    let shift = [at[0] - other_at[0], at[1] - other_at[1]];
    let theirs = Rect::sized(shift.map(|by| -by), other.source.size);
    [(0, false), (0, true), (1, false), (1, true)].into_iter().find_map(|(axis, is_far)| {
        let touches = if is_far { theirs.min[axis] == own.source.size[axis] } else { theirs.max[axis] == 0.0 };
        let span = [theirs.min[1 - axis].max(0.0), theirs.max[1 - axis].min(own.source.size[1 - axis])];
        (touches && span[0] < span[1] && plane == other_plane).then_some(Border { axis, is_far, span, shift })
    })
}

impl Border {
    /// A point so far out of the room and so far along the edge.
    fn point(&self, room: &SceneRoom<'_>, out: f64, along: f64) -> Point {
        let across = if self.is_far { room.source.size[self.axis] + out } else { -out };
        if self.axis == 0 { [across, along] } else { [along, across] }
    }

    /// The stretches with no wall just inside or just outside.
    fn openings(&self, room: &SceneRoom<'_>, own: &Walls, other: &Walls) -> Vec<[f64; 2]> {
        let metre = room.scale.pixels_per_metre;
        let along = 1 - self.axis;
        let strip = |out: f64| {
            Rect::around(&[self.point(room, 0.0, self.span[0]), self.point(room, out * metre, self.span[1])])
        };
        let inside = strip(-THICKNESS);
        let outside = strip(ARRIVAL + PLAYER_WIDTH / 2.0);
        let theirs = other
            .boxes
            .iter()
            .map(|solid| Rect::sized([0, 1].map(|axis| solid.min[axis] - self.shift[axis]), solid.size()));
        let blocked = own
            .boxes
            .iter()
            .copied()
            .filter(|solid| solid.overlaps(&inside))
            .chain(theirs.filter(|solid| solid.overlaps(&outside)));
        let mut blocked: Vec<[f64; 2]> =
            blocked.map(|solid| [solid.min[along], solid.max[along]]).chain([[self.span[1]; 2]]).collect();
        blocked.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut open = Vec::new();
        let mut from = self.span[0];
        for [start, end] in blocked {
            if start - from >= PLAYER_WIDTH * metre {
                open.push([from, start]);
            }
            from = from.max(end);
        }
        open
    }
}

/// Each of a room's sides: its axis, whether it is at the far end, and the pixel of the world that it lies on.
fn sides(room: &SceneRoom<'_>) -> [(usize, bool, i64); 4] {
    let at = room.source.world.as_ref().map_or([0.0; 2], |(_, at)| *at);
    [(0, false), (0, true), (1, false), (1, true)]
        .map(|(axis, is_far)| (axis, is_far, (at[axis] + if is_far { room.source.size[axis] } else { 0.0 }) as i64))
}

/// The rooms that have opposite sides on about one line, by their places in the list and in that order.
fn facing_pairs(rooms: &[&SceneRoom<'_>]) -> impl Iterator<Item = (usize, usize)> {
    let mut by_side = BTreeMap::<_, Vec<usize>>::new();
    for (place, room) in rooms.iter().enumerate() {
        for side in sides(room) {
            by_side.entry(side).or_default().push(place);
        }
    }
    rooms.iter().enumerate().flat_map(move |(own, room)| {
        let facing = sides(room).into_iter().flat_map(|(axis, is_far, at)| {
            by_side.range((axis, !is_far, at.saturating_sub(1))..=(axis, !is_far, at.saturating_add(1)))
        });
        let others: BTreeSet<usize> = facing.flat_map(|(_, places)| places).copied().collect();
        others.into_iter().map(move |other| (own, other))
    })
}

/// A stretch of a border that is open, and how many portals it needs.
struct Opening<'a> {
    room: &'a SceneRoom<'a>,
    next: &'a SceneRoom<'a>,
    border: Border,
    span: [f64; 2],
    parts: f64,
}

fn openings<'a>(scene: &'a Scene<'_>, walls: &[Walls]) -> Vec<Opening<'a>> {
    let (rooms, walls): (Vec<_>, Vec<_>) =
        scene.rooms.iter().zip(walls).filter(|(room, _)| room.source.world.is_some()).unzip();
    let mut openings = Vec::new();
    for (own, other) in facing_pairs(&rooms) {
        let (room, next) = (rooms[own], rooms[other]);
        let Some(border) = border(room, next) else { continue };
        for span in border.openings(room, walls[own], walls[other]) {
            let parts = ((span[1] - span[0]) / (WIDEST * room.scale.pixels_per_metre)).ceil();
            openings.push(Opening { room, next, border, span, parts });
        }
    }
    openings
}

/// Each portal with its comment.
pub(super) fn portals(
    scene: &Scene<'_>,
    walls: &[Walls],
    skip_log: &mut SkipLog,
) -> Result<Vec<(String, Value)>, String> {
    let openings = openings(scene, walls);
    if scene.mapping.neighbours && openings.iter().map(|opening| opening.parts).sum::<f64>() > PROPS as f64 {
        return Err(format!("its rooms need more than {PROPS} portals between them"));
    }
    let mut portals = Vec::new();
    let mut ids = BTreeSet::new();
    for Opening { room, next, border, span: [from, to], parts } in openings {
        if !scene.mapping.neighbours {
            skip_log.add("opening from a room into the next: set `neighbours = true` to put portals there");
            continue;
        }
        let metre = room.scale.pixels_per_metre;
        let side = ["west", "east", "north", "south"][border.axis * 2 + usize::from(border.is_far)];
        for part in 0..parts as u32 {
            let [start, end] = [part, part + 1].map(|part| from + (to - from) * f64::from(part) / parts);
            let zone = Rect::around(&[border.point(room, 0.0, start), border.point(room, -THICKNESS * metre, end)]);
            let arrival = border.point(room, ARRIVAL * metre, room.scale.anchor(&zone)[1 - border.axis]);
            let id = format!("{}.{side}.{}", room.id, number((start / metre * 10.0).round() / 10.0));
            let portal = table([
                ("id", text(&id)),
                ("kind", text("portal")),
                ("room", text(&room.id)),
                ("at", room.scale.place(&zone)),
                ("size", room.scale.size(zone.size())),
                ("to_room", text(&next.id)),
                ("to_point", next.scale.point([0, 1].map(|axis| arrival[axis] + border.shift[axis]))),
            ]);
            // Rooms that overlap can both lie along one stretch, and then the first has it.
            if ids.insert(id) {
                portals.push((format!("The way {side} to {}", next.source.name), portal));
            }
        }
    }
    Ok(portals)
}
