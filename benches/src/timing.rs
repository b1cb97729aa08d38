//! Median times of several contenders, measured in turns, so that their ratios hold on a busy machine.

use std::time::{Duration, Instant};

const ROUNDS: usize = 31;
/// Slow contenders stop the rounds early, once there have been this many.
const FEWEST_ROUNDS: usize = 7;
const PATIENCE: Duration = Duration::from_secs(20);
/// How long each contender runs in each round, at least.
const TURN: Duration = Duration::from_millis(20);

/// Adds up the time of the calls that count.
#[derive(Default)]
pub struct Stopwatch {
    total: Duration,
    calls: u32,
}

impl Stopwatch {
    /// Times one call. The wall clock counts other threads' turns and the CPU clock counts its own slow reading, so the
    /// lesser is nearer the truth.
    pub fn time<R>(&mut self, work: impl FnOnce() -> R) -> R {
        let (cpu, wall) = (thread_time(), Instant::now());
        let result = work();
        let wall = wall.elapsed();
        self.total += thread_time().zip(cpu).map_or(wall, |(after, before)| wall.min(after - before));
        self.calls += 1;
        result
    }
}

#[cfg(unix)]
fn thread_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok()
}

#[cfg(not(unix))]
fn thread_time() -> Option<Duration> {
    None
}

/// Each contender's time for one timed call, in microseconds: the median, over the rounds, of a turn's mean.
pub fn medians<C>(contenders: &mut [C], mut run: impl FnMut(&mut C, &mut Stopwatch)) -> Vec<f64> {
    let (start, mut samples) = (Instant::now(), vec![Vec::new(); contenders.len()]);
    for _ in (0..ROUNDS).take_while(|&round| round < FEWEST_ROUNDS || start.elapsed() < PATIENCE) {
        for (contender, samples) in contenders.iter_mut().zip(&mut samples) {
            let mut watch = Stopwatch::default();
            while watch.total < TURN {
                run(contender, &mut watch);
            }
            samples.push(watch.total.as_secs_f64() * 1e6 / f64::from(watch.calls));
        }
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    samples.into_iter().map(median).collect()
}
