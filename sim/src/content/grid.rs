//! The index of what a level placed: square cells on the ground, in layers of growing size.
//!
//! A box goes in the finest layer where it covers at most two cells each way, so a kilometre of wall costs no more
//! than a lever. A query's cost depends on what is near it, and not on the size of the level.

use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::data::RoomId;
use crate::num::{Bounds, Fx};
use crate::store::Quick;

/// The finest cells are 4 m wide, and each layer's are 8 times wider.
const FINEST_SHIFT: u32 = 2;
const LAYER_SHIFT: u32 = 3;
const LAYERS: u32 = 9;

/// Which of the finest cells a coordinate is in.
#[inline]
pub(crate) fn cell_of(metres: Fx) -> i32 {
    metres.floor() >> FINEST_SHIFT
}

/// The room and layer in one word, and the cell's x and y in the other.
type Cell = (u32, u64);

#[derive(Default)]
pub(crate) struct Grid {
    /// Each cell's run of `entries`.
    cells: HashMap<Cell, (u32, u32), Quick>,
    entries: Vec<u32>,
    /// For each room, a bit for each layer that holds anything, and the room's run of `entries`.
    rooms: Vec<(u16, u32, u32)>,
}

#[inline]
fn span(area: &Bounds, layer: u32) -> [i32; 4] {
    [area.min.x, area.max.x, area.min.y, area.max.y].map(|metres| cell_of(metres) >> (layer * LAYER_SHIFT))
}

#[inline]
fn cell(room: RoomId, layer: u32, x: i32, y: i32) -> Cell {
    (room.0 * LAYERS + layer, u64::from(x as u32) << 32 | u64::from(y as u32))
}

impl Grid {
    pub(super) fn new(rooms: usize, boxes: impl Iterator<Item = (u32, RoomId, Bounds)>) -> Self {
        let mut filed: Vec<(Cell, u32)> = Vec::new();
        for (entry, room, bounds) in boxes {
            let fits = |&layer: &u32| matches!(span(&bounds, layer), [x0, x1, y0, y1] if x1 - x0 < 2 && y1 - y0 < 2);
            let layer = (0..LAYERS).find(fits).unwrap_or(LAYERS - 1);
            let [x0, x1, y0, y1] = span(&bounds, layer);
            filed.extend((x0..=x1).flat_map(|x| (y0..=y1).map(move |y| (cell(room, layer, x, y), entry))));
        }
        filed.sort_unstable();
        let mut grid = Self { rooms: alloc::vec![(0, 0, 0); rooms], ..Self::default() };
        grid.entries.reserve_exact(filed.len());
        for run in filed.chunk_by(|a, b| a.0 == b.0) {
            let (key, start) = (run[0].0, grid.entries.len() as u32);
            grid.entries.extend(run.iter().map(|filing| filing.1));
            let end = grid.entries.len() as u32;
            grid.cells.insert(key, (start, end));
            let room = &mut grid.rooms[(key.0 / LAYERS) as usize];
            *room = (room.0 | 1 << (key.0 % LAYERS), if room.0 == 0 { start } else { room.1 }, end);
        }
        grid
    }

    /// Visits every entry that touches `area`, and perhaps others. An entry may be visited more than once.
    #[inline]
    pub(crate) fn visit(&self, room: RoomId, area: &Bounds, mut visit: impl FnMut(u32)) {
        let Some(&(mut layers, first, last)) = self.rooms.get(room.index()) else { return };
        let mut visit_run = |(start, end): (u32, u32)| {
            self.entries[start as usize..end as usize].iter().for_each(|&entry| visit(entry));
        };
        while layers != 0 {
            let layer = layers.trailing_zeros();
            layers &= layers - 1;
            let [x0, x1, y0, y1] = span(area, layer);
            // An area with more cells than the room has entries is quicker to answer with them all.
            if i64::from(x1 - x0 + 1) * i64::from(y1 - y0 + 1) > i64::from(last - first) {
                return visit_run((first, last));
            }
            for x in x0..x1 + 1 {
                for y in y0..y1 + 1 {
                    if let Some(&run) = self.cells.get(&cell(room, layer, x, y)) {
                        visit_run(run);
                    }
                }
            }
        }
    }
}
