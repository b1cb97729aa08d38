//! Where something has been, as few keyframes as keep a straight line between them close to the truth.

use serde::{Serialize, Serializer};
use tickwire_sim::Tick;

use super::packed::Packed;

/// How far, in centimetres, a line may pass from a sample. The page's error is at most twice this.
const TOLERANCE: f64 = 1.5;

/// A room's number, and centimetres in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Location {
    pub(super) room: usize,
    pub(super) at: [i64; 2],
}

#[derive(Clone, Copy)]
struct Keyframe {
    tick: Tick,
    /// With none it is out of the world.
    location: Option<Location>,
}

/// The last sample, while it may still turn out to lie on a longer line.
#[derive(Clone, Copy)]
struct Candidate {
    keyframe: Keyframe,
    /// The range of speeds on each axis with which a line from the last keyframe passes all samples since.
    speeds: [[f64; 2]; 2],
}

const ANY_SPEED: [[f64; 2]; 2] = [[f64::NEG_INFINITY, f64::INFINITY]; 2];

#[derive(Clone, Default)]
pub(super) struct Track {
    /// Each keyframe's tick, room or -1, x and y.
    keyframes: Packed<4>,
    last: Option<Keyframe>,
    candidate: Option<Candidate>,
}

impl Track {
    /// Notes where it is. It has stood still since the last call, up to the tick before.
    pub(super) fn add(&mut self, tick: Tick, location: Option<Location>) {
        match self.candidate.map(|candidate| candidate.keyframe).or(self.last) {
            Some(last) if last.location == location => return,
            None if location.is_none() => return,
            Some(last) if last.location.is_some() && last.tick + 1 < tick => {
                self.sample(Keyframe { tick: tick - 1, ..last });
            }
            _ => {}
        }
        self.sample(Keyframe { tick, location });
    }

    fn sample(&mut self, sample: Keyframe) {
        if self.extend_line(sample) {
            return;
        }
        self.end_line();
        if !self.extend_line(sample) {
            self.push(sample);
        }
    }

    /// Says whether a line from the last keyframe can reach the sample.
    fn extend_line(&mut self, sample: Keyframe) -> bool {
        let Some(Keyframe { tick: since, location: Some(from) }) = self.last else { return false };
        let Some(to) = sample.location.filter(|to| to.room == from.room && sample.tick > since) else { return false };
        let ticks = (sample.tick - since) as f64;
        let mut speeds = self.candidate.map_or(ANY_SPEED, |candidate| candidate.speeds);
        for (axis, [slowest, fastest]) in speeds.iter_mut().enumerate() {
            let distance = (to.at[axis] - from.at[axis]) as f64;
            *slowest = slowest.max((distance - TOLERANCE) / ticks);
            *fastest = fastest.min((distance + TOLERANCE) / ticks);
        }
        let fits = speeds.iter().all(|[slowest, fastest]| slowest <= fastest);
        if fits {
            self.candidate = Some(Candidate { keyframe: sample, speeds });
        }
        fits
    }

    fn end_line(&mut self) {
        if let Some(candidate) = self.candidate.take() {
            self.push(candidate.keyframe);
        }
    }

    fn push(&mut self, keyframe: Keyframe) {
        self.last = Some(keyframe);
        self.keyframes.push(match keyframe.location {
            Some(Location { room, at: [x, y] }) => [keyframe.tick as i64, room as i64, x, y],
            None => [keyframe.tick as i64, -1, 0, 0],
        });
    }
}

impl Serialize for Track {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut ended = self.clone();
        ended.end_line();
        ended.keyframes.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_through_the_points_stays_near_every_sample_with_few_of_them() {
        let truth = |tick: i64| [(tick.min(300) * 667) / 100, (tick - 500).max(0).pow(2) / 90];
        let mut track = Track::default();
        let mut points = Vec::new();
        for tick in 0..600 {
            track.add(tick as Tick, Some(Location { room: 0, at: truth(tick) }));
            points.extend(track.keyframes.last());
        }
        track.end_line();
        points.extend(track.keyframes.last());
        points.dedup();
        assert!(points.len() < 12, "{points:?}");
        for [a, b] in points.array_windows() {
            for (tick, axis) in (a[0]..=b[0]).flat_map(|tick| [(tick, 0), (tick, 1)]) {
                let share = (tick - a[0]) as f64 / (b[0] - a[0]) as f64;
                let drawn = a[2 + axis] as f64 + share * (b[2 + axis] - a[2 + axis]) as f64;
                assert!((drawn - truth(tick)[axis] as f64).abs() <= 2.0 * TOLERANCE, "tick {tick}");
            }
        }
        assert_eq!(points.last().map(|point| point[0]), Some(599));
    }
}
