//! Solids drawn as rows of text, and the boxes that they merge into.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::Check;
use super::room::{WALL_HEIGHT, check_heights};
use crate::kernel::num::{Bounds, Fx, Vec3};

/// Solids drawn as rows of text, north at the top: `#` is solid, and `.` or a space is not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenTiles")]
#[non_exhaustive]
pub struct Tiles {
    /// The rows, from north to south.
    pub rows: Vec<String>,
    /// The south-west corner.
    pub origin: Vec3,
    /// The width of a tile.
    pub size: Fx,
    /// The height of the tiles' undersides.
    pub floor: Fx,
    /// The height of their tops.
    pub top: Fx,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenTiles {
    rows: Vec<String>,
    origin: Vec3,
    size: Option<Fx>,
    floor: Fx,
    top: Option<Fx>,
}

impl From<WrittenTiles> for Tiles {
    fn from(WrittenTiles { rows, origin, size, floor, top }: WrittenTiles) -> Self {
        Self { rows, origin, size: size.unwrap_or(Fx::ONE), floor, top: top.unwrap_or(floor + WALL_HEIGHT) }
    }
}

impl Default for Tiles {
    fn default() -> Self {
        WrittenTiles::default().into()
    }
}

impl Tiles {
    /// Joins tiles into runs, and runs that are alike in neighbouring rows into boxes.
    pub(super) fn boxes(&self) -> Vec<Bounds> {
        let metres = |tiles: usize| self.size * Fx::int(i32::try_from(tiles).unwrap_or(i32::MAX));
        let corner = |x: usize, y: usize, z: Fx| Vec3 { z, ..self.origin + Vec3::flat(metres(x), metres(y)) };
        let mut boxes = Vec::<Bounds>::new();
        let mut growing = BTreeMap::<(usize, usize), usize>::new();
        for (y, row) in self.rows.iter().rev().enumerate() {
            let below = core::mem::take(&mut growing);
            let mut x = 0;
            for run in row.as_bytes().chunk_by(|a, b| a == b) {
                let span = (x, x + run.len());
                x = span.1;
                if run[0] == b'#' {
                    let at = below.get(&span).copied().unwrap_or_else(|| {
                        boxes.push(Bounds { min: corner(span.0, y, self.floor), max: Vec3::ZERO });
                        boxes.len() - 1
                    });
                    boxes[at].max = corner(span.1, y + 1, self.top);
                    growing.insert(span, at);
                }
            }
        }
        boxes
    }

    pub(super) fn check(&self, check: &mut Check<'_>) {
        check.point("origin", self.origin);
        check.range("size", self.size, Fx::milli(1), Fx::int(1000));
        check_heights(check, self.floor, self.top);
        for (index, row) in self.rows.iter().enumerate() {
            if let Some(other) = row.chars().find(|tile| !"#. ".contains(*tile)) {
                check
                    .at("rows", index)
                    .error("", format!("{other:?} is not a tile; use `#` for solid and `.` for open"));
            }
        }
    }
}
