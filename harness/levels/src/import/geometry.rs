//! Shapes in an editor's pixels, and the boxes that stand for them.
//!
//! Only arithmetic that IEEE 754 defines exactly is used, so every machine writes the same level.

use tickwire_sim::{Angle, Fx, Value};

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

/// A polygon, or a line through some points.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outline {
    pub(super) points: Vec<Point>,
    pub(super) is_closed: bool,
}

impl Outline {
    pub(super) fn mapped(&self, change: impl Fn(Point) -> Point) -> Self {
        Self { points: self.points.iter().copied().map(change).collect(), ..*self }
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let count = self.points.len().saturating_sub((!self.is_closed).into());
        self.points.iter().copied().zip(self.points.iter().copied().cycle().skip(1)).take(count)
    }

    /// Whether boxes can only approximate it.
    pub(super) fn slopes(&self) -> bool {
        self.edges().any(|(a, b)| a[0] != b[0] && a[1] != b[1])
    }

    /// Boxes that fill a polygon, or cover a line. Slopes become stairs about `step` high, and a line is half that thick.
    pub(super) fn boxes(&self, step: f64) -> Vec<Rect> {
        const MAX_STAIRS: f64 = 256.0;
        let stairs = |length: f64| (length / step).ceil().clamp(1.0, MAX_STAIRS) as u32;
        let between = |from: f64, to: f64, part: u32, parts: u32| {
            if part == parts { to } else { from + (to - from) * f64::from(part) / f64::from(parts) }
        };
        let mut boxes = Vec::new();
        if !self.is_closed {
            for (a, b) in self.edges() {
                let parts = stairs((a[0] - b[0]).abs().min((a[1] - b[1]).abs()));
                for part in 0..parts {
                    let span = Rect::around(
                        &[part, part + 1].map(|at| [0, 1].map(|axis| between(a[axis], b[axis], at, parts))),
                    );
                    boxes.push(Rect {
                        min: span.min.map(|at| at - step / 4.0),
                        max: span.max.map(|at| at + step / 4.0),
                    });
                }
            }
            return boxes;
        }
        let mut levels: Vec<f64> = self.points.iter().map(|point| point[1]).collect();
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        for (&top, &bottom) in levels.iter().zip(levels.iter().skip(1)) {
            let crossing: Vec<_> =
                self.edges().filter(|(a, b)| a[1].min(b[1]) <= top && a[1].max(b[1]) >= bottom).collect();
            let parts = if crossing.iter().all(|(a, b)| a[0] == b[0]) { 1 } else { stairs(bottom - top) };
            for part in 0..parts {
                let [from, to] = [part, part + 1].map(|at| between(top, bottom, at, parts));
                let middle = (from + to) / 2.0;
                let mut sides: Vec<f64> =
                    crossing.iter().map(|(a, b)| a[0] + (b[0] - a[0]) * (middle - a[1]) / (b[1] - a[1])).collect();
                sides.sort_by(f64::total_cmp);
                boxes.extend(
                    sides.as_chunks().0.iter().map(|&[left, right]| Rect { min: [left, from], max: [right, to] }),
                );
            }
            if boxes.len() > super::MAX_PARTS {
                break;
            }
        }
        boxes.retain(Rect::has_area);
        boxes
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

/// Turns one room's pixels into metres, with y upward.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    pub(super) pixels_per_metre: f64,
    /// The pixel that is at 0, 0.
    pub(super) origin: Point,
}

impl Scale {
    pub(super) fn length(self, pixels: f64) -> Value {
        number(pixels / self.pixels_per_metre)
    }

    pub(super) fn size(self, size: Point) -> Value {
        Value::List(size.map(|side| self.length(side)).into())
    }

    pub(super) fn metres(self, [x, y]: Point) -> Point {
        [x - self.origin[0], self.origin[1] - y].map(|pixels| pixels / self.pixels_per_metre)
    }

    pub(super) fn point(self, point: Point) -> Value {
        Value::List(self.metres(point).map(number).into())
    }
}
