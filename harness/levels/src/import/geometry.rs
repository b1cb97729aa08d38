//! Shapes in an editor's pixels, and the boxes that stand for them.
//!
//! Only arithmetic that IEEE 754 defines exactly is used, so every machine writes the same level.

use tickwire_sim::{Angle, Fx, Value};

pub(super) use super::outline::Outline;

pub(super) type Point = [f64; 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rect {
    pub(super) min: Point,
    pub(super) max: Point,
}

impl Rect {
    pub(super) fn sized(corner: Point, size: Point) -> Self {
        Self::around(&[corner, [corner[0] + size[0], corner[1] + size[1]]])
    }

    pub(super) fn centred(centre: Point, side: f64) -> Self {
        Self::sized(centre.map(|at| at - side / 2.0), [side; 2])
    }

    pub(super) fn around(points: &[Point]) -> Self {
        let extreme =
            |pick: fn(f64, f64) -> f64| [0, 1].map(|axis| points.iter().map(|at| at[axis]).reduce(pick).unwrap_or(0.0));
        Self { min: extreme(f64::min), max: extreme(f64::max) }
    }

    pub(super) fn size(&self) -> Point {
        [0, 1].map(|axis| self.max[axis] - self.min[axis])
    }

    pub(super) fn centre(&self) -> Point {
        [0, 1].map(|axis| (self.min[axis] + self.max[axis]) / 2.0)
    }

    pub(super) fn has_area(&self) -> bool {
        self.size().iter().all(|&side| side > 0.0)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.min[axis] < other.max[axis] && other.min[axis] < self.max[axis])
    }

    pub(super) fn contains(&self, point: Point) -> bool {
        (0..2).all(|axis| (self.min[axis]..=self.max[axis]).contains(&point[axis]))
    }

    pub(super) fn outline(&self) -> Outline {
        let Self { min, max } = *self;
        let is_closed = true;
        Outline { points: vec![min, [max[0], min[1]], max, [min[0], max[1]]], is_closed }
    }

    /// The ellipse that fills it, or with `is_capsule` the shape with half circles at its ends.
    pub(super) fn rounded(&self, is_capsule: bool) -> Outline {
        let centre = self.centre();
        let half = self.size().map(|side| side / 2.0);
        let radii = if is_capsule { [half[0].min(half[1]); 2] } else { half };
        let point = |quarter: i32, step: i32| {
            let along = rotated([1.0, 0.0], f64::from(quarter * 90) + f64::from(step) * 22.5);
            let outward = rotated([1.0, 1.0], f64::from(quarter * 90));
            [0, 1].map(|axis| centre[axis] + along[axis] * radii[axis] + outward[axis] * (half[axis] - radii[axis]))
        };
        Outline {
            points: (0..4)
                .flat_map(|quarter| (0..=4).map(move |step| (quarter, step)))
                .map(|(a, b)| point(a, b))
                .collect(),
            is_closed: true,
        }
    }
}

/// A point turned clockwise on the screen about the origin.
pub(super) fn rotated([x, y]: Point, degrees: f64) -> Point {
    let angle = Angle::degrees(Fx::from_f64(degrees % 360.0));
    let sin = angle.sin().to_f64();
    let cos = angle.cos().to_f64();
    [x * cos - y * sin, x * sin + y * cos]
}

/// How a map's plane is drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Projection {
    #[default]
    Flat,
    /// With a cell's width on the screen over its height. The plane measures both of its axes by that height.
    Isometric(f64),
}

impl Projection {
    /// A distance on the screen as one in the plane.
    pub(super) fn flatten(self, [x, y]: Point) -> Point {
        if let Self::Isometric(ratio) = self { [y + x / ratio, y - x / ratio] } else { [x, y] }
    }

    pub(super) fn draw(self, [x, y]: Point) -> Point {
        if let Self::Isometric(ratio) = self { [(x - y) * ratio / 2.0, (x + y) / 2.0] } else { [x, y] }
    }
}

/// Joins boxes that lie end to end, along rows and then down columns.
pub(super) fn merged(mut boxes: Vec<Rect>) -> Vec<Rect> {
    for (along, across) in [(0, 1), (1, 0)] {
        let order = |rect: &Rect| [rect.min[across], rect.max[across], rect.min[along]];
        boxes.sort_by(|a, b| {
            order(a).iter().zip(order(b)).fold(std::cmp::Ordering::Equal, |so_far, (a, b)| so_far.then(a.total_cmp(&b)))
        });
        boxes.dedup_by(|next, kept| {
            let joins = order(next)[..2] == order(kept)[..2] && next.min[along] <= kept.max[along];
            if joins {
                kept.max[along] = kept.max[along].max(next.max[along]);
            }
            joins
        });
    }
    boxes
}

/// A number for a level, to six decimals. One past all limits stays past them, for the compiler to report.
pub(super) fn number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 1e18 {
        return Value::Int(number as i128);
    }
    Value::Number(format!("{number:.6}").parse().unwrap_or(Fx::int(i32::MAX)))
}

/// A side-on level is this many metres from front to back, starting at y = 0.
pub(super) const LANE: f64 = 1.0;

/// Turns one room's pixels into metres. Up the picture is y, or for a side-on level z.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) pixels_per_metre: f64,
    /// The pixel that is at 0, 0.
    pub(super) origin: Point,
    pub(super) is_side_on: bool,
}

impl Scale {
    pub(super) fn length(self, pixels: f64) -> Value {
        number(pixels / self.pixels_per_metre)
    }

    pub(super) fn size(self, size: Point) -> Value {
        self.in_space(size.map(|side| side / self.pixels_per_metre), LANE)
    }

    fn in_space(self, [across, up]: Point, depth: f64) -> Value {
        let parts: &[f64] = if self.is_side_on { &[across, depth, up] } else { &[across, up] };
        Value::List(parts.iter().copied().map(number).collect())
    }

    /// The pixel that the position of something drawn in a rectangle stands for: the middle of its underside.
    pub(super) fn anchor(self, rect: &Rect) -> Point {
        if self.is_side_on { [rect.centre()[0], rect.max[1]] } else { rect.centre() }
    }

    pub(super) fn place(self, rect: &Rect) -> Value {
        self.point(self.anchor(rect))
    }

    /// The `from` and `to` of a solid.
    pub(super) fn corners(self, &Rect { min, max }: &Rect) -> [(&'static str, Value); 2] {
        [
            ("from", self.in_space(self.metres([min[0], max[1]]), 0.0)),
            ("to", self.in_space(self.metres([max[0], min[1]]), LANE)),
        ]
    }

    pub(super) fn metres(self, [x, y]: Point) -> Point {
        [x - self.origin[0], self.origin[1] - y].map(|pixels| pixels / self.pixels_per_metre)
    }

    pub(super) fn point(self, point: Point) -> Value {
        self.in_space(self.metres(point), LANE / 2.0)
    }
}
