//! Budgets of allocations and of bytes.

use allocation_counter::measure;
use tickwire_benches::files::{LevelFile, Replay, built_in_level};
use tickwire_benches::play::Play;
use tickwire_benches::scenes::{built_in, horde, plots, plots_with_changes, siege, storm};

use crate::Report;

/// Runs so many ticks, with a rollback frame after every few.
fn run(play: &mut Play, ticks: u64, ticks_apart: u64) {
    for _ in 0..ticks / ticks_apart {
        (0..ticks_apart).for_each(|_| play.tick());
        play.roll_back();
    }
}

/// Allocations over the second half of a match, as it is first played.
fn allocations(mut play: Play, ticks_apart: u64) -> f64 {
    play.cue();
    let half = play.ticks_left() / 2;
    run(&mut play, half, ticks_apart);
    let count = measure(|| run(&mut play, half, ticks_apart)).count_total;
    play.finish();
    count as f64
}

/// The most heap that the larger input needs at once, over the most that the smaller does.
fn growth<T>(pair: &[T; 2], work: fn(&T)) -> f64 {
    let [small, large] = pair.each_ref().map(|input| measure(|| work(input)).bytes_max as f64);
    large / small
}

pub fn check(report: &mut Report) {
    let scenes = [
        ("1,000 props", plots(1_000), 1, 0.0),
        ("signal storm", storm(), 8, 0.0),
        ("built-in level", built_in(4), 1, 16.0),
        ("300 enemies", horde(300), 8, 24.0),
        ("1,000 built-in enemies", siege(1_000), 32, 50.0),
    ];
    for (name, play, ticks_apart, budget) in scenes {
        report.at_most(&format!("Allocations: ticks and rewinds, {name}"), allocations(play, ticks_apart), budget);
    }

    let (levels, mut world) = ([10_000, 100_000].map(LevelFile::new), None);
    let held = measure(|| world = Some(levels[1].load())).bytes_current;
    report.at_most("Bytes: heap for each of 100,000 idle props", held as f64 / 100_000.0, 256.0);
    let snapshot = plots_with_changes(100_000, 100).snapshot();
    report.at_most("Bytes: a snapshot of 100,000 props, 100 changed", snapshot.len() as f64, 16_384.0);
    let replays = [1, 10].map(|minutes| Replay::record(built_in_level(), minutes));
    let bytes_a_tick = replays[1].bytes.len() as f64 / replays[1].ticks() as f64;
    report.at_most("Bytes: each tick of a 10-minute replay", bytes_a_tick, 16.0);

    let peak = measure(|| levels[1].check()).bytes_max / 100_000;
    report.at_most("Peak heap: bytes to check each of 100,000 props", peak as f64, 1_350.0);
    report.at_most("Peak heap: loading 100,000 props over 10,000", growth(&levels, |level| _ = level.load()), 12.0);
    report.at_most("Peak heap: checking 100,000 props over 10,000", growth(&levels, LevelFile::check), 12.0);
    report.at_most("Peak heap: verifying 10 minutes over 1", growth(&replays, Replay::verify), 12.0);
}
