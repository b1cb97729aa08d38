//! What an editor drew, whichever editor it was. Lengths are pixels from a room's top left corner, with y downward.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::rc::Rc;

use super::geometry::{Outline, Point, Rect};
use super::tiles::{Numbering, ScreenCell, TILE_BITS, TileDefs};
use crate::collect::CollectOrdered;
use crate::files::unicode::nfc;

pub(super) struct Project {
    pub(super) name: String,
    /// The first file, for messages about the whole.
    pub(super) file: PathBuf,
    pub(super) rooms: Vec<Room>,
}

impl Project {
    /// The editor's grid, or that of the first layer of walls if none of those has it. `solids` are the layers that the rules for
    /// walls name, and one that names none holds for all.
    pub(super) fn default_scale(&self, solids: &[Option<&str>]) -> f64 {
        let has_walls = |grid: &Grid| solids.iter().any(|layer| layer.is_none_or(|name| grid.layer.is_called(name)));
        let editors = self.rooms[0].cell;
        // A Tiled map has one grid, so only LDtk's layers can differ from their room.
        let walls = self.rooms.iter().flat_map(|room| room.grids.iter().map(move |grid| (room, grid)));
        let mut walls = walls.filter(|(_, grid)| has_walls(grid)).peekable();
        let first = walls.peek().map_or(editors, |(_, grid)| grid.layout.cell[0]);
        if walls.any(|(room, grid)| grid.layout.cell[0] == room.cell) { editors } else { first }
    }
}

#[derive(Default)]
pub(super) struct Room {
    pub(super) name: String,
    /// The LDtk world that it is in, if the project has those.
    pub(super) world_name: String,
    /// What the editor knows it by, whatever it is called.
    pub(super) key: String,
    /// A Tiled map's file, with its path in full.
    pub(super) file: PathBuf,
    /// Whether its entities' tags can also be in other rooms.
    pub(super) shares_tags: bool,
    /// The editor's grid.
    pub(super) cell: f64,
    pub(super) size: Point,
    /// Whether it goes on past its size.
    pub(super) is_infinite: bool,
    /// The plane that it shares with other rooms, and where it is in that.
    pub(super) world: Option<(String, Point)>,
    pub(super) grids: Vec<Grid>,
    pub(super) entities: Vec<Entity>,
}

#[derive(Default)]
pub(super) struct Layer {
    /// The groups that it is in, from the outermost, and then its own name.
    pub(super) names: Vec<String>,
    /// Those of its groups, and then its own.
    pub(super) classes: Vec<String>,
    pub(super) fields: Fields,
}

impl Layer {
    pub(super) fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// Whether this is its name or class, a group's that it is in, or a path such as `group/name`.
    pub(super) fn is_called(&self, name: &str) -> bool {
        let names = &self.names;
        let name = folded(name);
        self.classes.iter().any(|class| folded(class) == name)
            || (0..names.len()).any(|from| (from..names.len()).any(|to| folded(&names[from..=to].join("/")) == name))
    }
}

#[derive(Default)]
pub(super) struct Grid {
    pub(super) layer: Rc<Layer>,
    /// Whether its cells are values that a designer gave meanings to, and not pictures.
    pub(super) has_values: bool,
    pub(super) layout: GridLayout,
    /// The first cell's column and row.
    pub(super) first: [i64; 2],
    pub(super) columns: usize,
    pub(super) cells: Vec<u32>,
    pub(super) tile_defs: Rc<TileDefs>,
    pub(super) numbering: Rc<Numbering>,
    pub(super) screen: ScreenCell,
}

#[derive(Clone, Copy, Default)]
pub(super) struct GridLayout {
    pub(super) origin: Point,
    pub(super) cell: Point,
    /// The axis along which every other line is shifted by half a cell, and whether those are the odd lines.
    pub(super) stagger: Option<(usize, bool)>,
}

impl GridLayout {
    pub(super) fn rect(&self, place: [i64; 2]) -> Rect {
        let mut corner = [0, 1].map(|axis| self.origin[axis] + place[axis] as f64 * self.cell[axis]);
        if let Some((axis, _)) = self.stagger.filter(|&(axis, odd)| (place[1 - axis] % 2 != 0) == odd) {
            corner[axis] += self.cell[axis] / 2.0;
        }
        Rect::sized(corner, self.cell)
    }
}

impl Grid {
    /// Each cell that is not empty, row by row, with its column and row.
    pub(super) fn filled(&self) -> impl Iterator<Item = ([i64; 2], u32)> {
        let place =
            |at: usize| [self.first[0] + (at % self.columns) as i64, self.first[1] + (at / self.columns) as i64];
        self.cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| **cell & TILE_BITS != 0)
            .map(move |(at, &cell)| (place(at), cell))
    }

    /// The tiles that it holds, each with how many.
    pub(super) fn tile_counts(&self) -> BTreeMap<u32, usize> {
        let mut counts = BTreeMap::new();
        for run in self.cells.chunk_by(|a, b| a == b).filter(|run| run[0] & TILE_BITS != 0) {
            *counts.entry(run[0] & TILE_BITS).or_default() += run.len();
        }
        counts
    }
}

#[derive(Clone, Default)]
pub(super) struct Entity {
    /// What references to it hold. It is empty if the format has none.
    pub(super) key: String,
    /// What tells it from others in an id, and stays the same when it is edited.
    pub(super) tag: String,
    /// How a designer finds it in the editor.
    pub(super) origin: String,
    pub(super) class: String,
    pub(super) name: String,
    pub(super) template: String,
    pub(super) layer: Rc<Layer>,
    pub(super) bounds: Rect,
    /// Its shape, unless that is its bounds.
    pub(super) outline: Option<Outline>,
    /// Whether it is text or hidden, and so never a wall.
    pub(super) is_intangible: bool,
    pub(super) fields: Fields,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Field {
    Unset,
    Bool(bool),
    Number(f64),
    Text(String),
    /// An entity's key.
    Reference(String),
    /// A number or a reference, since Tiled's JSON writes those alike inside a class.
    Untyped {
        whole: u64,
        key: String,
    },
    /// A cell of the entity's room.
    Cell(Rect),
    List(Vec<Field>),
    Table(Fields),
}

impl Field {
    pub(super) fn text(text: &str) -> Self {
        if text.trim().is_empty() { Self::Unset } else { Self::Text(nfc(text)) }
    }

    /// What it holds, with lists opened and unset values left out.
    pub(super) fn values(&self) -> Vec<&Self> {
        match self {
            Self::Unset => Vec::new(),
            Self::List(items) => items.iter().flat_map(Self::values).collect(),
            plain => vec![plain],
        }
    }

    /// How a plain value is spelled. `1` and `1.0` are alike.
    pub(super) fn to_text(&self) -> Option<String> {
        match self {
            Self::Bool(flag) => Some(flag.to_string()),
            Self::Number(number) => Some((number + 0.0).to_string()),
            Self::Untyped { whole, .. } => Some(whole.to_string()),
            Self::Text(text) => Some(text.clone()),
            _ => None,
        }
    }

    pub(super) fn is_true(&self) -> bool {
        self.to_text().is_some_and(|word| !["false", "no", "0"].contains(&&*folded(&word)))
    }

    /// About how many cells' worth of memory it takes.
    fn memory_cost(&self) -> usize {
        match self {
            Self::Text(text) | Self::Reference(text) | Self::Untyped { key: text, .. } => 4 + text.len() / 4,
            Self::List(items) => 4 + items.iter().map(Self::memory_cost).sum::<usize>(),
            Self::Table(fields) => 4 + fields.memory_cost(),
            _ => 4,
        }
    }
}

/// Values by name, in order of name, since editors do not agree on an order.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Fields(pub(super) BTreeMap<String, Field>);

impl Fields {
    /// A field in any letter case, or `a.b` for a member of one.
    pub(super) fn get(&self, name: &str) -> Option<&Field> {
        let own = self.0.get(name).or_else(|| self.0.iter().find(|field| is_same(field.0, name)).map(|field| field.1));
        own.or_else(|| match name.split_once('.').and_then(|(outer, inner)| Some((self.get(outer)?, inner)))? {
            (Field::Table(members), inner) => members.get(inner),
            _ => None,
        })
    }

    /// Takes each field of `base` that it lacks.
    pub(super) fn inherit(&mut self, base: &Self) {
        for (name, field) in &base.0 {
            self.0.entry(name.clone()).or_insert_with(|| field.clone());
        }
    }

    pub(super) fn memory_cost(&self) -> usize {
        self.0.iter().map(|(name, field)| name.len() / 4 + field.memory_cost()).sum()
    }
}

impl FromIterator<(String, Field)> for Fields {
    fn from_iter<I: IntoIterator<Item = (String, Field)>>(all: I) -> Self {
        Self(all.into_iter().map(|(name, field)| (nfc(&name), field)).collect_map())
    }
}

/// An editor's name as a mapping's is compared with it.
pub(super) fn folded(name: &str) -> String {
    nfc(name.trim()).to_lowercase()
}

pub(super) fn is_same(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.trim().eq_ignore_ascii_case(b.trim()) } else { folded(a) == folded(b) }
}

/// Eight hex digits that stand for an editor's long id.
pub(super) fn short_tag(key: &str) -> String {
    blake3::hash(key.as_bytes()).to_hex()[..8].into()
}

/// What the level does not carry, or carries only roughly, with how often.
#[derive(Clone, Default)]
pub(super) struct SkipLog(BTreeMap<String, usize>);

impl SkipLog {
    pub(super) fn add(&mut self, what: impl Display) {
        self.add_many(what, 1);
    }

    pub(super) fn add_many(&mut self, what: impl Display, count: usize) {
        *self.0.entry(what.to_string()).or_default() += count;
    }

    pub(super) fn extend(&mut self, other: Self) {
        for (what, count) in other.0 {
            self.add_many(what, count);
        }
    }

    /// As `extend`, for another count of the same things.
    pub(super) fn include(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(super) fn into_list(self) -> Vec<(String, usize)> {
        self.0.into_iter().collect()
    }
}
