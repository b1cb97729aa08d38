//! A level's rooms as the page draws them. Tiles stay tiles, a bit each: as boxes, a large map would be millions.

use serde::Serialize;
use tickwire_sim::{Fx, RoomDef, Tiles, Vec3};

use super::packed::{Packed, push_flags};

/// Rows shorter than this are all padded alike.
const NARROWEST: usize = 64;

pub(super) fn centimetres(at: Vec3) -> [i64; 2] {
    [at.x, at.y].map(|metres: Fx| metres.round_scaled(100))
}

#[derive(Clone, Serialize)]
pub(super) struct Room {
    id: String,
    /// Each one's left, bottom, right, top and height.
    solids: Packed<5>,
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
    pub(super) fn of(room: &RoomDef) -> Self {
        let height = |top: Fx| (top - room.floor).round_scaled(100);
        let mut solids = Packed::default();
        for solid in &room.solids {
            let [left, bottom] = centimetres(solid.from);
            let [right, top] = centimetres(solid.to);
            solids.push([left, bottom, right, top, height(solid.top)]);
        }
        let grids = room.tiles.iter().flat_map(|tiles| grids(tiles, height(tiles.top))).collect();
        Self { id: room.id.clone(), solids, grids }
    }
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
