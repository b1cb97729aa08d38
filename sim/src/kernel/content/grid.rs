//! The index of what a level placed: square cells on the ground, in layers of growing size.
//!
//! A box goes in the finest layer where it covers at most two cells each way, so a kilometre of wall costs no more
//! than a lever. A layer's cells are hashed into buckets. A query's cost depends on what is near it, and not on the
//! size of the level.
//!
//! A box is also filed a little to its south-west, so that a walker's query needs only the cell of its own south-west corner.
//! A bucket with a pile in it is searched by height.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use crate::kernel::data::{RoomId, sort_by_key};
use crate::kernel::num::{Bounds, Fx};

/// The finest cells are 4 m wide, and each layer's are 8 times wider.
const FINEST_SHIFT: u32 = 2;
const LAYER_SHIFT: usize = 3;
const COARSEST_SHIFT: u32 = 26;
/// So few boxes are quicker to go through than to look up.
const FEW: usize = 12;
/// A bucket with more boxes than this holds a pile.
const PILE: usize = 32;
/// How many metres to the west and to the south of itself a box is filed.
const LEAD: i32 = 2;

/// Which of the finest cells a coordinate is in.
#[inline]
pub(crate) fn cell_of(metres: Fx) -> i32 {
    metres.floor() >> FINEST_SHIFT
}

/// A box on the ground in whole metres: west, south, and the complements of east and north. In that form the test for
/// touching is the same for each.
#[derive(Clone, Copy)]
struct Footprint([i32; 4]);

impl Footprint {
    #[inline]
    fn of(bounds: &Bounds) -> Self {
        Self([bounds.min.x.floor(), bounds.min.y.floor(), !bounds.max.x.floor(), !bounds.max.y.floor()])
    }

    /// What the sides of a box that touches it are at most.
    #[inline]
    fn limits(&self) -> [i32; 4] {
        let [west, south, east, north] = self.0;
        [!east, !north, !west, !south]
    }

    #[inline]
    fn is_within(&self, limits: &[i32; 4]) -> bool {
        self.0[0] <= limits[0] && self.0[2] <= limits[2] && self.0[1] <= limits[1] && self.0[3] <= limits[3]
    }

    /// The first and last cell along x, and along y.
    #[inline]
    fn cells(&self, shift: u32) -> [i32; 4] {
        [self.0[0], !self.0[2], self.0[1], !self.0[3]].map(|metres| metres >> shift)
    }

    /// The cells that a box is filed in.
    #[inline]
    fn homes(&self, shift: u32) -> [i32; 4] {
        let [west, south, east, north] = self.0;
        Self([west.saturating_sub(LEAD), south.saturating_sub(LEAD), east, north]).cells(shift)
    }

    /// Cells among which is a home of each box that it touches.
    #[inline]
    fn searched(&self, shift: u32) -> [i32; 4] {
        let [west, south, east, north] = self.0;
        Self([west, south, east.saturating_add(LEAD).min(!west), north.saturating_add(LEAD).min(!south)]).cells(shift)
    }

    fn finest_shift(&self) -> u32 {
        let fits = |&shift: &u32| matches!(self.cells(shift), [x0, x1, y0, y1] if x1 - x0 < 2 && y1 - y0 < 2);
        (FINEST_SHIFT..COARSEST_SHIFT).step_by(LAYER_SHIFT).find(fits).unwrap_or(COARSEST_SHIFT)
    }
}

#[derive(Clone, Copy)]
struct Entry {
    footprint: Footprint,
    number: u32,
}

/// A few boxes are only listed, and have no buckets.
struct Layer {
    shift: u32,
    entries: Range<usize>,
    first_bucket: u32,
    buckets: u32,
}

impl Layer {
    /// The multipliers are those that spread a square of cells most evenly.
    #[inline]
    fn bucket_of(&self, x: i32, y: i32) -> u32 {
        let hash = (x as u32).wrapping_mul(0xC13F_A9A9).wrapping_add((y as u32).wrapping_mul(0x91E1_0DA5));
        self.first_bucket + ((u64::from(hash) * u64::from(self.buckets)) >> 32) as u32
    }
}

#[derive(Default)]
pub(crate) struct Grid {
    /// Each room's run of `layers`.
    rooms: Vec<Range<u32>>,
    layers: Vec<Layer>,
    /// Where each bucket's run of `filed` begins, and last where they all end.
    starts: Vec<u32>,
    /// Places in `entries`.
    filed: Vec<u32>,
    entries: Vec<Entry>,
    /// For the entries of a pile, which go from the lowest up: each one's bottom, and the highest top so far.
    piles: BTreeMap<u32, Vec<(Fx, Fx)>>,
}

impl Grid {
    pub(super) fn new(rooms: usize, boxes: impl Iterator<Item = (u32, RoomId, Bounds)>) -> Self {
        let mut by_room = alloc::vec![Vec::new(); rooms];
        boxes
            .for_each(|(number, room, it)| by_room[room.index()].push(Entry { footprint: Footprint::of(&it), number }));
        let mut grid = Self { starts: alloc::vec![0], ..Self::default() };
        for mut entries in by_room {
            let first = grid.layers.len() as u32;
            let is_small = entries.len() <= FEW;
            let shift = |entry: &Entry| if is_small { COARSEST_SHIFT } else { entry.footprint.finest_shift() };
            sort_by_key(&mut entries, shift);
            entries.chunk_by(|a, b| shift(a) == shift(b)).for_each(|run| grid.add_layer(shift(&run[0]), run));
            grid.rooms.push(first..grid.layers.len() as u32);
        }
        grid.starts.shrink_to_fit();
        grid.filed.shrink_to_fit();
        grid.entries.shrink_to_fit();
        grid
    }

    /// Puts each pile in order of height.
    pub(super) fn with_piles(mut self, bounds_of: &dyn Fn(u32) -> Bounds) -> Self {
        for (bucket, run) in (0..).zip(self.starts.windows(2)).filter(|(_, run)| (run[1] - run[0]) as usize > PILE) {
            let pile = &mut self.filed[run[0] as usize..run[1] as usize];
            let bounds_at = |at: &u32| bounds_of(self.entries[*at as usize].number);
            sort_by_key(pile, |at| (bounds_at(at).min.z, *at));
            let mut highest = -Fx::MAX;
            let heights = pile.iter().map(bounds_at).map(|bounds| {
                highest = highest.max(bounds.max.z);
                (bounds.min.z, highest)
            });
            self.piles.insert(bucket, heights.collect());
        }
        self
    }

    fn add_layer(&mut self, shift: u32, entries: &[Entry]) {
        let buckets = if entries.len() <= FEW { 0 } else { entries.len() as u32 * 2 };
        let places = self.entries.len()..self.entries.len() + entries.len();
        let layer = Layer { shift, entries: places, first_bucket: self.starts.len() as u32 - 1, buckets };
        // Each bucket's count, then where its next entry goes. Two of a box's cells may share a bucket.
        let mut ends = alloc::vec![0; buckets as usize];
        let mut filed = Vec::new();
        for (at, entry) in (self.entries.len() as u32..).zip(entries).filter(|_| buckets > 0) {
            let (first, [x0, x1, y0, y1]) = (filed.len(), entry.footprint.homes(shift));
            for x in x0..x1 + 1 {
                for y in y0..y1 + 1 {
                    let bucket = layer.bucket_of(x, y) - layer.first_bucket;
                    if !filed[first..].contains(&(bucket, at)) {
                        filed.push((bucket, at));
                        ends[bucket as usize] += 1;
                    }
                }
            }
        }
        let mut total = self.filed.len() as u32;
        for end in &mut ends {
            total += core::mem::replace(end, total);
        }
        self.filed.resize(total as usize, 0);
        for (bucket, at) in filed {
            self.filed[ends[bucket as usize] as usize] = at;
            ends[bucket as usize] += 1;
        }
        self.entries.extend_from_slice(entries);
        self.starts.extend(ends);
        self.layers.push(layer);
    }

    /// What is filed in a bucket, or of a pile what is level with `bounds`.
    #[inline]
    fn bucket(&self, bucket: u32, bounds: &Bounds) -> &[u32] {
        let run = &self.filed[self.starts[bucket as usize] as usize..self.starts[bucket as usize + 1] as usize];
        if run.len() > PILE { self.level_with(bucket, run, bounds.min.z, bounds.max.z) } else { run }
    }

    #[inline]
    fn touching(&self, bucket: u32, area: &Footprint, bounds: &Bounds) -> impl Iterator<Item = &Entry> + use<'_> {
        let limits = area.limits();
        let entries = self.bucket(bucket, bounds).iter().map(|&at| &self.entries[at as usize]);
        entries.filter(move |entry| entry.footprint.is_within(&limits))
    }

    /// The part of a pile that can reach between two heights.
    #[cold]
    fn level_with<'a>(&self, bucket: u32, pile: &'a [u32], low: Fx, high: Fx) -> &'a [u32] {
        let Some(heights) = self.piles.get(&bucket) else { return pile };
        let heights = &heights[..heights.partition_point(|&(bottom, _)| bottom <= high)];
        &pile[heights.partition_point(|&(_, top)| top < low)..heights.len()]
    }

    /// Visits, once each, the entries that touch `bounds` and perhaps others within a metre of it or above or below it.
    #[inline]
    pub(crate) fn visit(&self, room: RoomId, bounds: &Bounds, mut visit: impl FnMut(u32)) {
        let Some(layers) = self.rooms.get(room.index()) else { return };
        let area = Footprint::of(bounds);
        let [west, south, east, north] = area.0;
        let is_small = (!east).wrapping_sub(west) as u32 | (!north).wrapping_sub(south) as u32 <= LEAD as u32;
        let limits = area.limits();
        let touches = |entry: &&Entry| entry.footprint.is_within(&limits);
        for layer in &self.layers[layers.start as usize..layers.end as usize] {
            let (listed, filed): (&[Entry], &[u32]) = if layer.buckets == 0 {
                (&self.entries[layer.entries.clone()], &[])
            } else if is_small {
                (&[], self.bucket(layer.bucket_of(west >> layer.shift, south >> layer.shift), bounds))
            } else {
                self.visit_cells(layer, bounds, &mut visit);
                continue;
            };
            // One call of `visit`, so that it is inlined.
            let (mut listed, mut filed) = (listed.iter(), filed.iter().map(|&at| &self.entries[at as usize]));
            while let Some(entry) = listed.find(touches).or_else(|| filed.find(touches)) {
                visit(entry.number);
            }
        }
    }

    /// A box that is in several cells is visited from the first of them that the area covers.
    #[inline(never)]
    fn visit_cells(&self, layer: &Layer, bounds: &Bounds, visit: &mut dyn FnMut(u32)) {
        let area = &Footprint::of(bounds);
        let [x0, x1, y0, y1] = area.searched(layer.shift);
        let first_cell = |entry: &Entry| {
            let [x, _, y, _] = entry.footprint.homes(layer.shift);
            (x.max(x0), y.max(y0))
        };
        // An area with more cells than the layer has buckets is quicker to answer from them all.
        if i64::from(x1 - x0 + 1) * i64::from(y1 - y0 + 1) > i64::from(layer.buckets) {
            for bucket in layer.first_bucket..layer.first_bucket + layer.buckets {
                let is_home = |entry: &&Entry| matches!(first_cell(entry), (x, y) if layer.bucket_of(x, y) == bucket);
                self.touching(bucket, area, bounds).filter(is_home).for_each(|entry| visit(entry.number));
            }
            return;
        }
        for x in x0..x1 + 1 {
            for y in y0..y1 + 1 {
                let here =
                    self.touching(layer.bucket_of(x, y), area, bounds).filter(|entry| first_cell(entry) == (x, y));
                here.for_each(|entry| visit(entry.number));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::dice::Dice;
    use crate::kernel::num::Vec3;

    fn any_box(dice: &mut Dice) -> Bounds {
        let widest = [1_000, 6_000, 50_000, 900_000][dice.below(4) as usize];
        let [x, y] = [(); 2].map(|()| Fx::milli(dice.below(800) as i32 * 250 - 100_000));
        let [width, depth] = [(); 2].map(|()| Fx::milli(dice.below(widest) as i32 / 250 * 250));
        Bounds::standing(Vec3::flat(x, y), Vec3::flat(width, depth))
    }

    #[test]
    fn a_query_in_a_pile_meets_what_is_at_its_height_and_little_else() {
        let cube = |z: i32, height: i32| {
            Bounds::standing(Vec3::up(Fx::int(z)), Vec3 { x: Fx::ONE, y: Fx::ONE, z: Fx::int(height) })
        };
        let boxes: Vec<Bounds> = (0..1000).map(|at| cube(at * 7 % 1000, 1 + at % 3)).collect();
        let grid = Grid::new(1, (0..).zip(&boxes).map(|(number, &bounds)| (number, RoomId(0), bounds)));
        let grid = grid.with_piles(&|number| boxes[number as usize]);
        for area in (-5..1005).map(|z| cube(z, 2)) {
            let mut found = Vec::new();
            grid.visit(RoomId(0), &area, |number| found.push(number));
            assert!(found.len() < 8);
            assert!((0..1000).all(|number| found.contains(&number) || !boxes[number as usize].touches(&area)));
        }
    }

    #[test]
    fn a_query_meets_every_box_that_it_touches_exactly_once() {
        let mut dice = Dice::new(1, "test", "grid", 0);
        let mut met = 0;
        for count in [0, 1, FEW, FEW + 1, 60, 2000] {
            let boxes: Vec<Bounds> = (0..count).map(|_| any_box(&mut dice)).collect();
            let grid = Grid::new(2, (0..).zip(&boxes).map(|(number, &bounds)| (number, RoomId(1), bounds)));
            for _ in 0..300 {
                let area = any_box(&mut dice);
                let mut found = Vec::new();
                let touches = |number: &u32| boxes[*number as usize].touches(&area);
                grid.visit(RoomId(0), &area, |_| panic!("that room is empty"));
                grid.visit(RoomId(1), &area, |number| found.extend(Some(number).filter(touches)));
                found.sort_unstable();
                assert_eq!(found, (0..count as u32).filter(touches).collect::<Vec<_>>());
                met += found.len();
            }
        }
        assert!(met > 10_000);
    }
}
