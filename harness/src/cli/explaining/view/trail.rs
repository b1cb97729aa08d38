//! Where something has been, as few points as keep a straight line between them close to the truth.

use tickwire_sim::Tick;

/// How far, in centimetres, a line may pass from a sample. The page's error is at most twice this.
const SLACK: f64 = 1.5;

/// A room's number, and centimetres in it.
pub(super) type Spot = (usize, [i64; 2]);

/// The range of speeds on each axis with which a line from the last point passes all samples since.
const ANY_SPEED: [[f64; 2]; 2] = [[f64::NEG_INFINITY, f64::INFINITY]; 2];

#[derive(Clone, Default)]
pub(super) struct Trail {
    /// With no spot it is out of the world.
    points: Vec<(Tick, Option<Spot>)>,
    /// The last sample, if it is not yet a point, and the speeds that still fit.
    open: Option<(Tick, Spot, [[f64; 2]; 2])>,
}

impl Trail {
    fn last(&self) -> Option<(Tick, Option<Spot>)> {
        self.open.map(|(tick, spot, _)| (tick, Some(spot))).or(self.points.last().copied())
    }

    /// Notes where it is. It has stood still since the last call, up to the tick before.
    pub(super) fn visit(&mut self, tick: Tick, spot: Option<Spot>) {
        match self.last() {
            Some((_, old)) if old == spot => return,
            None if spot.is_none() => return,
            Some((then, old @ Some(_))) if then + 1 < tick => self.sample(tick - 1, old),
            _ => {}
        }
        self.sample(tick, spot);
    }

    fn sample(&mut self, tick: Tick, spot: Option<Spot>) {
        for _ in 0..2 {
            if let (Some(&(since, Some((room, from)))), Some(to)) = (self.points.last(), spot) {
                let mut speeds = self.open.map_or(ANY_SPEED, |open| open.2);
                for (axis, [slowest, fastest]) in speeds.iter_mut().enumerate() {
                    let (way, ticks) = ((to.1[axis] - from[axis]) as f64, (tick - since) as f64);
                    (*slowest, *fastest) = (slowest.max((way - SLACK) / ticks), fastest.min((way + SLACK) / ticks));
                }
                if room == to.0 && tick > since && speeds.iter().all(|[slowest, fastest]| slowest <= fastest) {
                    self.open = Some((tick, to, speeds));
                    return;
                }
            }
            self.close();
        }
        self.points.push((tick, spot));
    }

    fn close(&mut self) {
        self.points.extend(self.open.take().map(|(tick, spot, _)| (tick, Some(spot))));
    }

    /// Four numbers a point: tick, room or -1, x and y.
    pub(super) fn finish(mut self) -> Vec<i64> {
        self.close();
        let numbers = |(tick, spot): (Tick, Option<Spot>)| {
            spot.map_or([tick as i64, -1, 0, 0], |(room, [x, y])| [tick as i64, room as i64, x, y])
        };
        self.points.into_iter().flat_map(numbers).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_through_the_points_stays_near_every_sample_with_few_of_them() {
        let truth = |tick: i64| [(tick.min(300) * 667) / 100, (tick - 500).max(0).pow(2) / 90];
        let mut trail = Trail::default();
        (0..600).for_each(|tick| trail.visit(tick as Tick, Some((0, truth(tick)))));
        let numbers = trail.finish();
        let points = numbers.as_chunks::<4>().0;
        assert!(points.len() < 12, "{points:?}");
        for [a, b] in points.array_windows() {
            for (tick, axis) in (a[0]..=b[0]).flat_map(|tick| [(tick, 0), (tick, 1)]) {
                let share = (tick - a[0]) as f64 / (b[0] - a[0]) as f64;
                let drawn = a[2 + axis] as f64 + share * (b[2 + axis] - a[2 + axis]) as f64;
                assert!((drawn - truth(tick)[axis] as f64).abs() <= 2.0 * SLACK, "tick {tick}");
            }
        }
        assert_eq!(points.last().map(|point| point[0]), Some(599));
    }
}
