//! What the level reader accepts for a type, as data, for schemas, importers and editors.

use alloc::boxed::Box;
use alloc::vec::Vec;

/// What can be written in one place of a level. [`Rules::level_shape`](crate::Rules::level_shape) gives the whole.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Any value.
    Any,
    /// True or false.
    Bool,
    /// A whole number from the first to the second.
    Whole(i128, i128),
    /// A number.
    Number,
    /// A duration.
    Duration,
    /// Text.
    Text,
    /// `[x, y]` or `[x, y, z]`.
    Point,
    /// The id of a `"room"`, `"item"`, `"recipe"` or `"prop"`, or a `"name"` that needs no declaring.
    Id(&'static str),
    /// A list. Lone text stands for a list of one.
    List(Box<Shape>),
    /// A table with keys of the first shape and values of the second.
    Map(Box<Shape>, Box<Shape>),
    /// A table with known keys, under its Rust type's name. Text stands for a table with only the first key.
    Table(&'static str, Vec<ShapeKey>),
    /// One of some words. A word that takes a value is written `{ word = value }`.
    Choice(Vec<(&'static str, Option<Shape>)>),
}

/// One key of a [`Shape::Table`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ShapeKey {
    /// The key.
    pub name: &'static str,
    /// What it holds.
    pub shape: Shape,
    /// Whether the table cannot be read without it.
    pub required: bool,
}

impl ShapeKey {
    /// A key that can be left out.
    pub const fn optional(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, required: false }
    }
}

impl Shape {
    /// A table's keys; none for anything else.
    pub fn keys(&self) -> &[ShapeKey] {
        if let Self::Table(_, keys) = self { keys } else { &[] }
    }
}
