//! Rooms: separate spaces, each with its own coordinates, solids and spawn points.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Check, Tiles, is_default};
use crate::kernel::num::{Bounds, Fx, Hull, Vec3};
use crate::limits;

pub(super) const WALL_HEIGHT: Fx = Fx::int(3);

/// A room: a `[[room]]` entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct RoomDef {
    /// Its id.
    pub id: String,
    /// The height of the ground, which has no edge.
    pub floor: Fx,
    /// The height of the ceiling, if it has one.
    pub ceiling: Option<Fx>,
    /// Where players start.
    pub spawn: Vec<Vec3>,
    /// Walls, ledges and slopes that are square to the axes.
    pub solids: Vec<Solid>,
    /// More of them, drawn as text.
    pub tiles: Vec<Tiles>,
    /// Walls at any angle.
    pub walls: Vec<Wall>,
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
    /// The side toward which its top rises from its floor, if it is a slope.
    #[serde(skip_serializing_if = "is_default")]
    pub slope: Option<Side>,
}

/// A point of the compass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// Toward greater y.
    North,
    /// Toward lesser y.
    South,
    /// Toward greater x.
    East,
    /// Toward lesser x.
    West,
}

impl Side {
    fn direction(self) -> Vec3 {
        match self {
            Self::North => Vec3::flat(Fx::ZERO, Fx::ONE),
            Self::South => Vec3::flat(Fx::ZERO, -Fx::ONE),
            Self::East => Vec3::flat(Fx::ONE, Fx::ZERO),
            Self::West => Vec3::flat(-Fx::ONE, Fx::ZERO),
        }
    }
}

#[derive(Deserialize)]
struct WrittenSolid {
    from: Vec3,
    to: Vec3,
    floor: Option<Fx>,
    top: Option<Fx>,
    slope: Option<Side>,
}

/// Corners with a z give the floor and the top, unless those are written too.
fn heights(from: Vec3, to: Vec3, floor: Option<Fx>, top: Option<Fx>) -> (Fx, Fx) {
    let floor = floor.unwrap_or(from.z.min(to.z));
    (floor, top.unwrap_or(if from.z == to.z { floor + WALL_HEIGHT } else { from.z.max(to.z) }))
}

impl From<WrittenSolid> for Solid {
    fn from(WrittenSolid { from, to, floor, top, slope }: WrittenSolid) -> Self {
        let corners = Bounds::between(from, to);
        let (floor, top) = heights(from, to, floor, top);
        Self { from: corners.min.horizontal(), to: corners.max.horizontal(), floor, top, slope }
    }
}

impl Solid {
    /// A wall 3 m high between two corners on the ground.
    pub fn wall(from: Vec3, to: Vec3) -> Self {
        Self { from, to, floor: Fx::ZERO, top: WALL_HEIGHT, slope: None }
    }

    fn bounds(&self) -> Bounds {
        Bounds::between(Vec3 { z: self.floor, ..self.from }, Vec3 { z: self.top, ..self.to })
    }
}

/// A straight wall at any angle, which ends square at its two points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "WrittenWall")]
#[non_exhaustive]
pub struct Wall {
    /// One end of its middle line.
    pub from: Vec3,
    /// The other.
    pub to: Vec3,
    /// How thick it is.
    pub thickness: Fx,
    /// The height of its underside.
    pub floor: Fx,
    /// The height of its top.
    pub top: Fx,
}

#[derive(Deserialize)]
struct WrittenWall {
    from: Vec3,
    to: Vec3,
    thickness: Option<Fx>,
    floor: Option<Fx>,
    top: Option<Fx>,
}

impl From<WrittenWall> for Wall {
    fn from(WrittenWall { from, to, thickness, floor, top }: WrittenWall) -> Self {
        let (floor, top) = heights(from, to, floor, top);
        let usual = Self::between(from, to);
        Self { thickness: thickness.unwrap_or(usual.thickness), floor, top, ..usual }
    }
}

impl Wall {
    /// A wall 3 m high and 0.2 m thick, on the ground.
    pub fn between(from: Vec3, to: Vec3) -> Self {
        let thickness = Fx::milli(200);
        Self { from: from.horizontal(), to: to.horizontal(), thickness, floor: Fx::ZERO, top: WALL_HEIGHT }
    }

    fn is_square(&self) -> bool {
        self.from.x == self.to.x || self.from.y == self.to.y
    }

    fn hull(&self) -> Hull {
        Hull::wall(self.from, self.to, self.thickness, self.floor, self.top)
    }

    fn check(&self, check: &mut Check<'_>) {
        check.point("from", Vec3 { z: self.floor, ..self.from });
        check.point("to", Vec3 { z: self.top, ..self.to });
        check.range("thickness", self.thickness, Fx::milli(1), Fx::int(limits::METRES));
        check_heights(check, self.floor, self.top);
        if self.from == self.to {
            check.error("to", "the wall has no length, since `from` and `to` are the same point");
        }
    }
}

pub(super) fn check_heights(check: &mut Check<'_>, floor: Fx, top: Fx) {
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
        let plain = self.solids.iter().filter(|solid| solid.slope.is_none()).map(Solid::bounds);
        let walls = self.walls.iter().filter(|wall| wall.is_square()).map(|wall| wall.hull().bounds());
        plain.chain(self.tiles.iter().flat_map(Tiles::boxes)).chain(walls)
    }

    pub(super) fn hulls(&self) -> impl Iterator<Item = Hull> {
        let slopes = self.solids.iter().filter_map(|solid| Some(Hull::slope(solid.bounds(), solid.slope?.direction())));
        slopes.chain(self.walls.iter().filter(|wall| !wall.is_square()).map(Wall::hull))
    }

    /// The height that nothing rises above.
    #[inline]
    pub(crate) fn roof(&self) -> Fx {
        self.ceiling.unwrap_or(Fx::MAX)
    }

    pub(super) fn check(&self, check: &mut Check<'_>) {
        check.point("floor", Vec3 { z: self.floor, ..Vec3::ZERO });
        check.point("ceiling", Vec3::up(self.ceiling.unwrap_or_default()));
        let least = self.floor + check.content().player().height;
        if self.roof() < least {
            check.error("ceiling", format!("a player cannot stand under this ceiling; it must be at least {least}"));
        }
        for (index, &point) in self.spawn.iter().enumerate() {
            check.at("spawn", index).point("", point);
        }
        for (index, solid) in self.solids.iter().enumerate() {
            let mut check = check.at("solids", index);
            check.point("from", Vec3 { z: solid.floor, ..solid.from });
            check.point("to", Vec3 { z: solid.top, ..solid.to });
            check_heights(&mut check, solid.floor, solid.top);
            if solid.slope.is_some_and(|side| (solid.to - solid.from).dot(side.direction()) == Fx::ZERO) {
                check.error("slope", "the solid has no length in that direction to rise over");
            }
        }
        for (index, wall) in self.walls.iter().enumerate() {
            wall.check(&mut check.at("walls", index));
        }
        for (index, tiles) in self.tiles.iter().enumerate() {
            tiles.check(&mut check.at("tiles", index));
        }
    }
}
