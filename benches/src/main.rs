//! Prints the timed benchmarks as tables: all of them, or those named on the command line.

use std::process::ExitCode;
use std::time::Instant;

use tickwire_benches::driven::Driven;
use tickwire_benches::files::{LevelFile, Replay, built_in_level};
use tickwire_benches::play::Play;
use tickwire_benches::timing::medians;
use tickwire_benches::{grouped, rounded, scenes, store};

const SECTIONS: [(&str, fn()); 9] = [
    ("store", || _ = store::sweep(&[])),
    ("size", || games("Props", &[1_000, 100_000, 1_000_000], |props| scenes::plots(props as i32))),
    ("players", || games("Players", &[2, 4, 8, 16], |players| scenes::built_in(players as u8))),
    ("enemies", || games("Enemies", &[300, 1_000], scenes::horde)),
    ("siege", || games("Built-in enemies", &[1_000], scenes::siege)),
    ("storm", || games("Signals a tick", &[tickwire_sim::limits::SIGNALS_PER_TICK as u32], |_| scenes::storm())),
    ("driver", driver),
    ("replay", replay),
    ("scaling", scaling),
];

/// Play goes on by a tick between rollback frames, so a figure is the mean over a stretch of the match.
fn games(what: &str, sizes: &[u32], scene: fn(u32) -> Play) {
    let mut plays: Vec<Play> = sizes.iter().map(|&size| scene(size)).collect();
    let ticks = medians(&mut plays, |play, watch| {
        play.cue();
        watch.time(|| play.tick());
    });
    let frames = medians(&mut plays, |play, watch| {
        play.cue();
        play.tick();
        watch.time(|| play.roll_back());
    });
    println!("| {what} | Tick, µs | Rollback frame, µs | Frame over the first | Last hash |\n|---|---|---|---|---|");
    for (at, play) in plays.iter_mut().enumerate() {
        let [tick, frame, ratio] = [ticks[at], frames[at], frames[at] / frames[0]].map(rounded);
        println!("| {} | {tick} | {frame} | {ratio} | {:.8} |", grouped(sizes[at].into()), play.finish());
    }
}

/// Each frame counts for its least time in several runs, which leaves out what the machine did meanwhile.
fn driver() {
    const FRAMES: usize = 150 * 60;
    let mut times = [f64::MAX; FRAMES];
    for _ in 0..5 {
        let mut driven = Driven::new(&built_in_level(), 100_000);
        for least in &mut times {
            driven.frame(|advance| {
                let start = Instant::now();
                advance();
                *least = least.min(start.elapsed().as_secs_f64() * 1e6);
            });
        }
    }
    times.sort_by(f64::total_cmp);
    let [median, most, worst] = [FRAMES / 2, FRAMES * 99 / 100, FRAMES - 1].map(|at| times[at]);
    println!("| Median frame, µs | 99th percentile | Worst | Worst over median |\n|---|---|---|---|");
    println!("| {} |", [median, most, worst, worst / median].map(rounded).join(" | "));
}

fn replay() {
    let replay = Replay::record(built_in_level(), 120);
    let mut open = replay.open();
    replay.seek(&mut open);
    let mut jobs: [(&str, &mut dyn FnMut()); 3] = [
        ("Verify", &mut || replay.verify()),
        ("Open and seek", &mut || replay.seek(&mut replay.open())),
        ("Seek again", &mut || replay.seek(&mut open)),
    ];
    let times = medians(&mut jobs, |(_, job), watch| watch.time(job));
    let bytes_a_tick = rounded(replay.bytes.len() as f64 / replay.ticks() as f64);
    println!("Two hours of four ordinary bots: {} ticks, at {bytes_a_tick} bytes each.\n", grouped(replay.ticks()));
    println!("| Job | ms | Verifying over it |\n|---|---|---|");
    for ((name, _), time) in jobs.iter().zip(&times) {
        println!("| {name} | {} | {} |", rounded(time / 1e3), rounded(times[0] / time));
    }
}

fn scaling() {
    fn row<T>(job: &str, mut pair: [&T; 2], work: fn(&T)) {
        let times = medians(&mut pair, |input, watch| watch.time(|| work(input)));
        let [small, large, ratio] = [times[0] / 1e3, times[1] / 1e3, times[1] / times[0]].map(rounded);
        println!("| {job} | {small} | {large} | {ratio} |");
    }
    println!("| Job | ms | At 10 times the size, ms | Ratio |\n|---|---|---|---|");
    let levels = [10_000, 100_000].map(LevelFile::new);
    row("Load 10,000 props", levels.each_ref(), |level| _ = level.load());
    row("Check 10,000 props of TOML", levels.each_ref(), LevelFile::check);
    let replays = levels.map(|level| Replay::record(level.content(), 1));
    row("Verify a minute among 10,000 props", replays.each_ref(), Replay::verify);
    let replays = [12, 120].map(|minutes| Replay::record(built_in_level(), minutes));
    row("Verify 12 minutes", replays.each_ref(), Replay::verify);
}

fn main() -> ExitCode {
    let (wanted, names): (Vec<String>, _) = (std::env::args().skip(1).collect(), SECTIONS.map(|section| section.0));
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("there is no benchmark `{unknown}`; choose from {}", names.join(", "));
        return ExitCode::FAILURE;
    }
    for (name, run) in SECTIONS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|own| own == name)) {
        println!("## {name}\n");
        run();
        println!();
    }
    ExitCode::SUCCESS
}
