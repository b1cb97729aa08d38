//! Median times of several contenders, measured in turns.

use std::time::{Duration, Instant};

const ROUNDS: usize = 31;
/// How long each contender runs in each round, at least.
const TURN: Duration = Duration::from_millis(10);

/// Each contender's median time for one call, in microseconds.
pub fn medians<const N: usize>(mut contenders: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut samples = [[0.0; ROUNDS]; N];
    for round in 0..ROUNDS {
        for (run, samples) in contenders.iter_mut().zip(&mut samples) {
            let (began, mut calls) = (Instant::now(), 0_u32);
            while began.elapsed() < TURN {
                run();
                calls += 1;
            }
            samples[round] = began.elapsed().as_secs_f64() * 1e6 / f64::from(calls);
        }
    }
    samples.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}
