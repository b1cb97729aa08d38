//! Rooms: separate spaces, each with its own coordinates, solids and spawn points.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Check, is_default};
use crate::kernel::num::{Bounds, Fx, Vec3};

const WALL_HEIGHT: Fx = Fx::int(3);

/// A room: a `[[room]]` entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RoomDef {
    /// Its id.
    pub id: String,
    /// The height of the ground, which has no edge.
    pub floor: Fx,
    /// Where players start.
    pub spawn: Vec<Vec3>,
    /// Walls, ledges and ceilings.
    pub solids: Vec<Solid>,
    /// More of them, drawn as text.
    pub tiles: Vec<Tiles>,
}

/// A box that blocks movement and sight.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenSolid")]
#[non_exhaustive]
pub struct Solid {
    /// One corner on the ground.
    pub from: Vec3,
    /// The opposite corner.
    pub to: Vec3,
    /// The height of its underside.
    #[serde(skip_serializing_if = "is_default")]
    pub floor: Fx,
    /// The height of its top.
    pub top: Fx,
}

#[derive(Deserialize)]
struct WrittenSolid {
    from: Vec3,
    to: Vec3,
    floor: Option<Fx>,
    top: Option<Fx>,
}

/// Corners with a z give the floor and the top, unless those are written too.
impl From<WrittenSolid> for Solid {
    fn from(WrittenSolid { from, to, floor, top }: WrittenSolid) -> Self {
        let corners = Bounds::between(from, to);
        let floor = floor.unwrap_or(corners.min.z);
        let top = top.unwrap_or(if from.z == to.z { floor + WALL_HEIGHT } else { corners.max.z });
        Self { from: Vec3 { z: Fx::ZERO, ..corners.min }, to: Vec3 { z: Fx::ZERO, ..corners.max }, floor, top }
    }
}

impl Solid {
    /// A wall 3 m high between two corners on the ground.
    pub fn wall(from: Vec3, to: Vec3) -> Self {
        Self { from, to, floor: Fx::ZERO, top: WALL_HEIGHT }
    }

    fn bounds(&self) -> Bounds {
        Bounds::between(Vec3 { z: self.floor, ..self.from }, Vec3 { z: self.top, ..self.to })
    }
}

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
    fn boxes(&self) -> Vec<Bounds> {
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

    fn check(&self, check: &mut Check<'_>) {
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

fn check_heights(check: &mut Check<'_>, floor: Fx, top: Fx) {
    if top <= floor {
        check.error("top", format!("the top, {top}, must be above the floor, {floor}"));
    }
}

impl RoomDef {
    /// An open room.
    pub fn new(id: &str) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    pub(super) fn boxes(&self) -> impl Iterator<Item = Bounds> {
        self.solids.iter().map(Solid::bounds).chain(self.tiles.iter().flat_map(Tiles::boxes))
    }

    pub(super) fn check(&self, check: &mut Check<'_>) {
        check.point("floor", Vec3 { z: self.floor, ..Vec3::ZERO });
        for (index, &point) in self.spawn.iter().enumerate() {
            check.at("spawn", index).point("", point);
        }
        for (index, solid) in self.solids.iter().enumerate() {
            let mut check = check.at("solids", index);
            check.point("from", Vec3 { z: solid.floor, ..solid.from });
            check.point("to", Vec3 { z: solid.top, ..solid.to });
            check_heights(&mut check, solid.floor, solid.top);
        }
        for (index, tiles) in self.tiles.iter().enumerate() {
            tiles.check(&mut check.at("tiles", index));
        }
    }
}
