//! The tiles that cells hold: what is known of each, what a mapping calls it, and where its shapes lie.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::geometry::{Outline, Point, Projection, Rect};
use super::model::Fields;

/// The top four bits of a cell say how its tile is flipped.
pub(super) const TILE_BITS: u32 = 0x0fff_ffff;

/// What is known of the tiles that cells can hold, by number.
pub(super) type TileDefs = BTreeMap<u32, Rc<Tile>>;

#[derive(Clone, Default)]
pub(super) struct Tile {
    /// An LDtk grid value's name and its group's.
    pub(super) name: String,
    pub(super) group: String,
    /// A Tiled tile's class, or an LDtk tile's enum tags.
    pub(super) classes: Vec<String>,
    pub(super) fields: Fields,
    pub(super) size: Point,
    pub(super) drawing: Drawing,
    /// Its collision shapes, from its picture's top left corner.
    pub(super) shapes: Vec<Outline>,
}

/// How a tileset's pictures are put in cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Drawing {
    pub(super) offset: Point,
    pub(super) fills_cell: bool,
    pub(super) keeps_aspect: bool,
}

/// A cell as it is on the screen.
#[derive(Clone, Copy, Default)]
pub(super) struct ScreenCell {
    pub(super) size: Point,
    pub(super) projection: Projection,
}

impl Tile {
    /// Its shapes in a cell, flipped as that says. The picture stands on the bottom left corner of the cell's box.
    pub(super) fn shapes_in(&self, cell: u32, rect: &Rect, screen: ScreenCell) -> Vec<Outline> {
        let Drawing { offset, fills_cell, keeps_aspect } = self.drawing;
        let frame = if fills_cell && self.size.iter().all(|&side| side > 0.0) { screen.size } else { self.size };
        let stretch = [0, 1].map(|axis| if frame == self.size { 1.0 } else { frame[axis] / self.size[axis] });
        let scale = if keeps_aspect { [stretch[0].min(stretch[1]); 2] } else { stretch };
        let is_turned = cell & 1 << 29 != 0;
        let [width, height] = if is_turned { [frame[1], frame[0]] } else { frame };
        let middle = [
            (width - screen.size[0]) / 2.0 + offset[0] * scale[0],
            (screen.size[1] - height) / 2.0 + offset[1] * scale[1],
        ];
        let place = |point: Point| {
            let mut from_middle = [0, 1].map(|axis| (point[axis] - self.size[axis] / 2.0) * scale[axis]);
            if is_turned {
                from_middle.reverse();
            }
            let way = |axis: usize| if cell & 1 << (31 - axis) != 0 { -1.0 } else { 1.0 };
            let flat = screen.projection.flatten([0, 1].map(|axis| middle[axis] + from_middle[axis] * way(axis)));
            [0, 1].map(|axis| rect.centre()[axis] + flat[axis])
        };
        self.shapes.iter().map(|shape| shape.mapped(place)).collect()
    }
}

/// A map's tilesets, in order. Maps number their tiles differently, and a mapping's number is the first map's.
#[derive(Default)]
pub(super) struct Numbering(pub(super) Vec<NumberedSet>);

pub(super) struct NumberedSet {
    pub(super) name: String,
    /// Its first tile's number in this map.
    pub(super) first: u32,
    pub(super) shared: SharedNumbers,
}

#[derive(Clone, Copy)]
pub(super) struct SharedNumbers {
    /// Its first tile's number in the first map that has it.
    pub(super) first: u32,
    /// The numbers below this belong to the tilesets of maps before that one.
    pub(super) least: u32,
}

impl Numbering {
    /// A tile's number, unless another has that, and its `tileset:id`.
    pub(super) fn names(&self, value: u32) -> [String; 2] {
        let Some(set) = self.0[..self.0.partition_point(|set| set.first <= value)].last() else {
            return [value.to_string(), String::new()];
        };
        let id = value - set.first;
        let number = set.shared.first.checked_add(id).filter(|&number| number >= set.shared.least);
        [number.map(|number| number.to_string()).unwrap_or_default(), format!("{}:{id}", set.name)]
    }
}
