//! A level's rooms as the page draws them. Tiles stay tiles, a bit each: as boxes, a large map would be millions.

use serde::Serialize;
use tickwire_sim::{Bounds, Content, Fx, Hull, RoomId, Solid, Tiles, Vec3};

use super::packed::{Packed, push_flags};
use crate::cli::elevation::Elevation;

/// Rows shorter than this are all padded alike.
const NARROWEST: usize = 64;
/// The height that is given for what is seen from the side, so that it is drawn as a wall is.
const SEEN_WHOLE: i64 = 300;

pub(super) fn centimetres(at: Vec3) -> [i64; 2] {
    [at.x, at.y].map(|metres: Fx| metres.round_scaled(100))
}

#[derive(Clone, Serialize)]
pub(super) struct Room {
    id: String,
    /// Each one's left, bottom, right and top, and its height, or -1 if it is overhead.
    solids: Packed<5>,
    /// Slopes and angled walls: the x and y of four corners, the first two at a slope's foot, and the heights at each end.
    hulls: Packed<10>,
    grids: Vec<Grid>,
}

/// A rectangle of tiles, in centimetres.
#[derive(Clone, Serialize)]
struct Grid {
    left: f64,
    top: f64,
    size: f64,
    height: i64,
    columns: usize,
    rows: usize,
    /// Which are solid, from the north-west and six to a digit. Each row begins a new digit.
    tiles: String,
}

impl Room {
    pub(super) fn of(content: &Content, id: RoomId) -> Self {
        let room = content.room(id);
        let elevation = Elevation::of(room);
        let height = |top: Fx| if elevation.is_side_on() { SEEN_WHOLE } else { (top - room.floor).round_scaled(100) };
        let plain = room.solids.iter().filter(|solid| solid.slope.is_none());
        let plain = plain.map(|&Solid { from, to, floor, top, .. }| {
            Bounds::between(Vec3 { z: floor, ..from }, Vec3 { z: top, ..to })
        });
        let square =
            room.walls.iter().filter(|wall| wall.from.x == wall.to.x || wall.from.y == wall.to.y).map(|wall| {
                let side = (wall.to - wall.from).normalised().cross(Vec3::up(wall.thickness.half()));
                Bounds::between(Vec3 { z: wall.floor, ..wall.from - side }, Vec3 { z: wall.top, ..wall.to + side })
            });
        let is_overhead = |it: &Bounds| {
            !elevation.is_side_on() && it.min.z - room.floor >= content.player().height && it.max.z - it.min.z < Fx::ONE
        };
        let (overhead, standing): (Vec<_>, Vec<_>) = plain.chain(square).partition(is_overhead);
        let mut solids = Packed::default();
        for solid in overhead.iter().chain(&standing) {
            let Some(Bounds { min, max }) = elevation.bounds(solid) else { continue };
            let ([left, bottom], [right, top]) = (centimetres(min), centimetres(max));
            solids.push([left, bottom, right, top, if is_overhead(solid) { -1 } else { height(solid.max.z) }]);
        }
        let mut hulls = Packed::default();
        let all = content.hulls();
        for (_, hull) in all[all.partition_point(|it| it.0 < id)..].iter().take_while(|it| it.0 == id) {
            let corners = outline(hull, elevation);
            let [[a, b], [c, d], [e, f], [g, h]] = corners.map(|corner| centimetres(elevation.point(corner)));
            hulls.push([a, b, c, d, e, f, g, h, height(corners[0].z), height(corners[2].z)]);
        }
        let grids = room.tiles.iter().flat_map(|tiles| grids(tiles, height(tiles.top))).collect();
        Self { id: room.id.clone(), solids, hulls, grids }
    }
}

/// A hull's corners in turn, beginning at its foot if it is a slope.
fn outline(hull: &Hull, elevation: Elevation) -> [Vec3; 4] {
    let mut corners = hull.corners();
    let foot = (0..4).min_by_key(|&at| corners[at].z + corners[(at + 1) % 4].z).unwrap_or(0);
    corners.rotate_left(foot);
    if elevation.is_side_on() {
        corners[3].z = hull.bounds().min.z;
    }
    corners
}

/// Rows can differ in length, so they go in bands of like ones, which padding cannot make much larger.
fn grids(tiles: &Tiles, height: i64) -> Vec<Grid> {
    let size = tiles.size.to_f64() * 100.0;
    let class = |row: &String| row.len().max(NARROWEST).next_power_of_two();
    let mut rows_left = tiles.rows.len();
    let mut grids = Vec::new();
    for band in tiles.rows.chunk_by(|a, b| class(a) == class(b)) {
        let columns = band.iter().map(String::len).max().unwrap_or(0);
        let mut digits = String::new();
        for row in band {
            for first in (0..columns).step_by(6) {
                push_flags(&mut digits, (first..first + 6).map(|column| row.as_bytes().get(column) == Some(&b'#')));
            }
        }
        if band.iter().any(|row| row.contains('#')) {
            let left = tiles.origin.x.to_f64() * 100.0;
            let top = tiles.origin.y.to_f64() * 100.0 + rows_left as f64 * size;
            grids.push(Grid { left, top, size, height, columns, rows: band.len(), tiles: digits });
        }
        rows_left -= band.len();
    }
    grids
}
