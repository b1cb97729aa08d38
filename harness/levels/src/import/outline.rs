//! Polygons and lines, and the solids that stand for them.
//!
//! From above, an edge at an angle becomes a wall. From the side, one that faces up becomes a slope.

use super::MAX_PARTS;
use super::geometry::{Point, Rect};

const MAX_STAIRS: f64 = 256.0;

/// A polygon, or a line through some points.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Outline {
    pub(super) points: Vec<Point>,
    pub(super) is_closed: bool,
}

/// A solid that is no box.
#[derive(Clone, Copy)]
pub(super) enum Slant {
    Wall {
        from: Point,
        to: Point,
        thickness: f64,
    },
    /// The half of a rectangle that is under its diagonal.
    Slope {
        rect: Rect,
        rises_east: bool,
    },
}

#[derive(Default)]
pub(super) struct Solids {
    pub(super) boxes: Vec<Rect>,
    pub(super) slants: Vec<Slant>,
    /// An edge at an angle faces down, and is made of steps.
    pub(super) has_steps: bool,
}

/// A strip of a polygon between two lines across an axis: where those are, and where each of its two sides meets them.
struct Strip {
    ends: [f64; 2],
    low: [f64; 2],
    high: [f64; 2],
}

fn is_square((a, b): (Point, Point)) -> bool {
    a[0] == b[0] || a[1] == b[1]
}

fn parts_of(length: f64, step: f64) -> u32 {
    (length / step).ceil().clamp(1.0, MAX_STAIRS) as u32
}

fn between(from: f64, to: f64, part: u32, parts: u32) -> f64 {
    if part == parts { to } else { from + (to - from) * f64::from(part) / f64::from(parts) }
}

fn length(a: Point, b: Point) -> f64 {
    ((b[0] - a[0]) * (b[0] - a[0]) + (b[1] - a[1]) * (b[1] - a[1])).sqrt()
}

fn middle(a: Point, b: Point) -> Point {
    [0, 1].map(|axis| (a[axis] + b[axis]) / 2.0)
}

fn slope_under(a: Point, b: Point) -> Slant {
    Slant::Slope { rect: Rect::around(&[a, b]), rises_east: (a[0] < b[0]) == (a[1] > b[1]) }
}

impl Strip {
    /// It, cut into pieces about `step` wide unless it is square.
    fn stairs(&self, step: f64, is_square: bool) -> impl Iterator<Item = Self> {
        let parts = if is_square { 1 } else { parts_of(self.ends[1] - self.ends[0], step) };
        (0..parts).map(move |part| {
            let cut = |[from, to]: [f64; 2]| [part, part + 1].map(|at| between(from, to, at, parts));
            Self { ends: cut(self.ends), low: cut(self.low), high: cut(self.high) }
        })
    }
}

impl Outline {
    pub(super) fn mapped(&self, change: impl Fn(Point) -> Point) -> Self {
        Self { points: self.points.iter().copied().map(change).collect(), ..*self }
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let count = self.points.len().saturating_sub((!self.is_closed).into());
        self.points.iter().copied().zip(self.points.iter().copied().cycle().skip(1)).take(count)
    }

    /// Whether an edge is at an angle.
    pub(super) fn slopes(&self) -> bool {
        !self.edges().all(is_square)
    }

    /// A polygon, cut across an axis at each of its corners.
    fn strips(&self, axis: usize) -> impl Iterator<Item = Strip> {
        let mut cuts: Vec<f64> = self.points.iter().map(|point| point[axis]).collect();
        cuts.sort_by(f64::total_cmp);
        cuts.dedup();
        let all = (1..cuts.len()).flat_map(move |at| {
            let ends = [cuts[at - 1], cuts[at]];
            let crosses = |(a, b): &(Point, Point)| a[axis].min(b[axis]) <= ends[0] && a[axis].max(b[axis]) >= ends[1];
            let meets = |(a, b): (Point, Point)| {
                ends.map(|end| a[1 - axis] + (b[1 - axis] - a[1 - axis]) * (end - a[axis]) / (b[axis] - a[axis]))
            };
            let mut sides: Vec<[f64; 2]> = self.edges().filter(crosses).map(meets).collect();
            sides.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
            Vec::from_iter(sides.as_chunks().0.iter().map(|&[low, high]| Strip { ends, low, high }))
        });
        all.take(MAX_PARTS + 1)
    }

    /// Boxes along a line, `step` thick by half, in stairs where it is at an angle.
    fn boxes_along((a, b): (Point, Point), step: f64) -> impl Iterator<Item = Rect> {
        let parts = parts_of((a[0] - b[0]).abs().min((a[1] - b[1]).abs()), step);
        (0..parts).map(move |part| {
            let span =
                Rect::around(&[part, part + 1].map(|at| [0, 1].map(|axis| between(a[axis], b[axis], at, parts))));
            Rect { min: span.min.map(|at| at - step / 4.0), max: span.max.map(|at| at + step / 4.0) }
        })
    }

    /// Boxes that cover it, in stairs about `step` high: the room that it takes, roughly.
    pub(super) fn cover(&self, step: f64) -> Vec<Rect> {
        match self.is_closed {
            true => self.filled(step, [f64::min, f64::max]),
            false => self.edges().flat_map(|edge| Self::boxes_along(edge, step)).collect(),
        }
    }

    /// Rows of boxes, whose left and right sides are picked from where the polygon's are at their two ends.
    fn filled(&self, step: f64, [left, right]: [fn(f64, f64) -> f64; 2]) -> Vec<Rect> {
        let rows = self
            .strips(1)
            .flat_map(|it| Vec::from_iter(it.stairs(step, it.low[0] == it.low[1] && it.high[0] == it.high[1])));
        let boxes = rows.map(|Strip { ends, low, high }| Rect {
            min: [left(low[0], low[1]), ends[0]],
            max: [right(high[0], high[1]), ends[1]],
        });
        boxes.filter(Rect::has_area).take(MAX_PARTS + 1).collect()
    }

    /// The one wall that it is, if it is a rectangle that has been turned.
    fn as_wall(&self) -> Option<Slant> {
        let [a, b, c, d] = self.points[..].try_into().ok().filter(|_| self.is_closed && self.slopes())?;
        let size = length(a, c);
        let is_rectangle = length(middle(a, c), middle(b, d)) + (size - length(b, d)).abs() < size / 1e4;
        let [a, b, c, d] = if length(a, b) >= length(b, c) { [a, b, c, d] } else { [b, c, d, a] };
        (is_rectangle && length(b, c) > 0.0).then(|| Slant::Wall {
            from: middle(a, d),
            to: middle(b, c),
            thickness: length(b, c),
        })
    }

    /// A polygon is a thin wall just inside each edge that is at an angle, and rows of boxes `step` high within those.
    pub(super) fn seen_from_above(&self, step: f64) -> Solids {
        let angled = self.edges().filter(|&edge| !is_square(edge));
        if let Some(wall) = self.as_wall() {
            return Solids { slants: vec![wall], ..Solids::default() };
        } else if !self.is_closed {
            let boxes =
                self.edges().filter(|&edge| is_square(edge)).flat_map(|edge| Self::boxes_along(edge, step)).collect();
            let slants = angled.map(|(from, to)| Slant::Wall { from, to, thickness: step / 2.0 }).collect();
            return Solids { boxes, slants, has_steps: false };
        }
        let thickness = step / 5.0;
        let turning = self.edges().map(|(a, b)| a[0] * b[1] - b[0] * a[1]).sum::<f64>().signum();
        let inside = |(a, b): (Point, Point)| {
            let inward = [a[1] - b[1], b[0] - a[0]].map(|part| part * turning * thickness / 2.0 / length(a, b));
            let [from, to] = [a, b].map(|end| [end[0] + inward[0], end[1] + inward[1]]);
            Slant::Wall { from, to, thickness }
        };
        Solids {
            boxes: self.filled(step, [f64::max, f64::min]),
            slants: angled.map(inside).collect(),
            has_steps: false,
        }
    }

    /// A polygon is columns, each a box with a slope on top. A line is a slope under each part that is at an angle.
    pub(super) fn seen_from_side(&self, step: f64) -> Solids {
        let mut solids = Solids::default();
        if !self.is_closed {
            for edge @ (a, b) in self.edges() {
                match is_square(edge) {
                    true => solids.boxes.extend(Self::boxes_along(edge, step)),
                    false => solids.slants.push(slope_under(a, b)),
                }
            }
            return solids;
        }
        for strip in self.strips(0) {
            let is_level_beneath = strip.high[0] == strip.high[1];
            solids.has_steps |= !is_level_beneath;
            for Strip { ends, low, high } in strip.stairs(step, is_level_beneath) {
                let column = Rect { min: [ends[0], low[0].max(low[1])], max: [ends[1], (high[0] + high[1]) / 2.0] };
                solids.boxes.extend(Some(column).filter(Rect::has_area));
                solids.slants.extend((low[0] != low[1]).then(|| slope_under([ends[0], low[0]], [ends[1], low[1]])));
            }
            if solids.boxes.len() + solids.slants.len() > MAX_PARTS {
                break;
            }
        }
        solids
    }
}
