//! Budgets of instructions. The counts are the same on every run of one build, however busy the machine is.
//!
//! A budget that is not one of the targets on the performance page is about a tenth over what was measured.

use tickwire_api::{Controls, Options, Session};
use tickwire_benches::driven::Driven;
use tickwire_benches::files::{LevelFile, Replay, built_in_level};
use tickwire_benches::grouped;
use tickwire_benches::play::Play;
use tickwire_benches::scenes::{HANDLERS, built_in, handlers, horde, plots, siege, storm};
use tickwire_benches::store::{Contender, Copying, Journalled, Workload};
use tickwire_sim::limits::SIGNALS_PER_TICK;
use tickwire_sim::{Fx, Scene};

use crate::Report;
use crate::callgrind::{count, count_each, counted};
use crate::piles::PILES;

/// A name, how many times the job does what is counted, and the job, which is told that number.
type Job = (&'static str, u64, fn(u64));

const ALL_CHANGED: Workload = Workload { records: 10_000, changed: 10_000 };

const JOBS: [Job; 24] = [
    ("store", 10, |times| store(Journalled::new(Workload { records: 10_000, changed: 16 }), times)),
    ("store-all", 1, |times| store(Journalled::new(ALL_CHANGED), times)),
    ("store-all-paged", 1, |times| store(Journalled::paged(ALL_CHANGED), times)),
    ("idiom-all", 1, |times| store(Copying::idiom(ALL_CHANGED), times)),
    ("driver", 360, driver_frames),
    ("tick-built-in", 3_500, |times| ticks(built_in(4), times)),
    ("tick-small", 240, |times| ticks(plots(1_000), times)),
    ("tick-large", 240, |times| ticks(plots(100_000), times)),
    ("frame-small", 240, |times| frames(plots(1_000), times, 1)),
    ("frame-large", 240, |times| frames(plots(100_000), times, 1)),
    ("frame-horde", 11, |times| frames(horde(300), times, 53)),
    ("frame-siege", 11, |times| frames(siege(1_000), times, 53)),
    ("engine-small", 480, |times| engine_frames(1_000, times)),
    ("engine-large", 480, |times| engine_frames(100_000, times)),
    ("scene-horde", 11, scene_frames),
    ("signal-storm", 4 * SIGNALS_PER_TICK as u64, |times| ticks(storm(), times / SIGNALS_PER_TICK as u64)),
    ("lua-handler", 100 * HANDLERS as u64, lua_handlers),
    ("load-small", 1, |_| once(LevelFile::new(1_000), |level| _ = level.load())),
    ("load-large", 1, |_| once(LevelFile::new(10_000), |level| _ = level.load())),
    ("check-small", 1, |_| once(LevelFile::new(1_000), LevelFile::check)),
    ("check-large", 1, |_| once(LevelFile::new(10_000), LevelFile::check)),
    ("verify-short", 1, |_| once(Replay::record(built_in_level(), 1), Replay::verify)),
    ("verify-long", 1, |_| once(Replay::record(built_in_level(), 10), Replay::verify)),
    ("seek-long", 1, |_| once(Replay::record(built_in_level(), 10), |replay| replay.seek(&mut replay.open()))),
];

fn once<T>(input: T, work: fn(&T)) {
    counted(|| work(&input));
}

fn lua_handlers(times: u64) {
    let mut world = handlers();
    counted(|| (0..times / HANDLERS as u64).for_each(|_| _ = world.step(&[], &[])));
}

/// The seconds around the start of a keyframe.
fn driver_frames(times: u64) {
    let mut driven = Driven::new(&built_in_level(), 100_000);
    while driven.recorder().confirmed_tick() < 1_780 {
        driven.frame(|advance| advance());
    }
    (0..times).for_each(|_| driven.frame(|advance| counted(advance)));
}

fn store(mut store: impl Contender, times: u64) {
    store.frame();
    counted(|| (0..times).for_each(|_| store.frame()));
}

fn ticks(mut play: Play, times: u64) {
    play.cue();
    counted(|| (0..times).for_each(|_| play.tick()));
}

fn frames(mut play: Play, times: u64, ticks_apart: u64) {
    play.cue();
    for _ in 0..times {
        (0..ticks_apart).for_each(|_| play.tick());
        counted(|| play.roll_back());
    }
}

/// Four players who pace to and fro and press the interact button, at two frames a tick.
fn engine_frames(props: i32, times: u64) {
    let level = plots(props).world().content().clone().into();
    let mut session =
        Session::alone(&level, &Options { players: vec![0, 1, 2, 3], ..Options::default() }).expect("it starts");
    let mut frame = |number: u64| {
        let controls = Controls {
            move_x: if number % 80 < 40 { 1.0 } else { -1.0 },
            interact: number % 20 < 2,
            ..Controls::default()
        };
        for player in 0..4 {
            session.set_controls(player, &controls).expect("the player is local");
        }
        let frame = session.advance(1.0 / 120.0).expect("it goes on");
        [frame.poses.len(), frame.events.len()]
    };
    (0..80).for_each(|number| _ = frame(number));
    let mut frames = Vec::with_capacity(times as usize);
    counted(|| frames.extend((0..times).map(&mut frame)));
    let [poses, events] = [0, 1].map(|part| frames.iter().map(|it| it[part] as u64).sum::<u64>());
    assert!(poses > 3 * times && events > times / 10, "{poses} poses and {events} events");
}

fn scene_frames(times: u64) {
    let mut play = horde(300);
    let mut scene = Scene::default();
    play.cue();
    for _ in 0..times {
        play.roll_back();
        scene.update(play.world(), Fx::ONE, Fx::ratio(1, 60));
        play.tick();
        play.roll_back();
        counted(|| assert!(scene.update(play.world(), Fx::ONE, Fx::ratio(1, 60)).poses.len() > 250));
    }
}

fn job(name: &str) -> &'static Job {
    JOBS.iter().find(|job| job.0 == name).unwrap_or_else(|| panic!("there is no job `{name}`"))
}

/// Does a job, in the process that callgrind is watching.
pub fn run(name: &str) {
    if let ["pile", place, size] = name.split('-').collect::<Vec<_>>()[..] {
        let (_, count, work) = PILES[place.parse::<usize>().expect("it is a place in the list")];
        return work(if size == "large" { 10 * count } else { count });
    }
    let &(_, times, work) = job(name);
    work(times);
}

pub fn check(report: &mut Report) {
    let each = |name: &str| (count(name) / job(name).1) as f64;
    report.at_most("Instructions: the store's frame, 16 of 10,000 records changed", each("store"), 75_000.0);
    let idiom = each("idiom-all");
    for (how, job, budget) in [("", "store-all", 2.8), (" in pages", "store-all-paged", 1.45)] {
        report.at_most(&format!("Instructions: all 10,000 changed{how}, over the idiom"), each(job) / idiom, budget);
    }
    report.at_most("Instructions: a tick, built-in level", each("tick-built-in"), 20_000.0);
    for (what, job, budget) in [("a tick", "tick", 26_500.0), ("a rollback frame", "frame", 220_000.0)] {
        let [small, large] = ["small", "large"].map(|size| each(&format!("{job}-{size}")));
        report.at_most(&format!("Instructions: {what}, 1,000 props"), small, budget);
        report.at_most(&format!("Instructions: {what}, 100,000 props over 1,000"), large / small, 1.25);
    }
    report.at_most("Instructions: a rollback frame, 300 enemies", each("frame-horde"), 7.5e6);
    report.at_most("Instructions: a rollback frame, 1,000 built-in enemies", each("frame-siege"), 66e6);
    let [small, large] = ["engine-small", "engine-large"].map(each);
    report.at_most("Instructions: a frame for an engine, 1,000 props", small, 160e3);
    report.at_most("Instructions: a frame for an engine, 100,000 props over 1,000", large / small, 1.25);
    report.at_most("Instructions: a scene's update after a rollback frame, 300 enemies", each("scene-horde"), 2.5e6);
    report.at_most("Instructions: a signal in a storm", each("signal-storm"), 2_500.0);
    report.at_most("Instructions: a Lua handler that reads two facts and sends a signal", each("lua-handler"), 2e3);
    report.at_most("Instructions: loading each of 10,000 props", (each("load-large") / 1e4).round(), 15_000.0);
    for (what, job) in [("loading", "load"), ("checking", "check")] {
        let ratio = each(&format!("{job}-large")) / each(&format!("{job}-small"));
        report.at_most(&format!("Instructions: {what} 10,000 props over 1,000"), ratio, 12.0);
    }
    let verifying = each("verify-long");
    report.at_most("Instructions: verifying 10 minutes over 1", verifying / each("verify-short"), 12.0);
    let percent = 100.0 * each("seek-long") / verifying;
    report.at_most("Instructions: opening and seeking in 10 minutes, % of verifying", percent, 7.0);
    for (place, (what, least, _)) in PILES.into_iter().enumerate() {
        let [small, large] = ["small", "large"].map(|size| count(&format!("pile-{place}-{size}")) as f64);
        let [least, most] = [least, 10 * least].map(grouped);
        report.at_most(&format!("Instructions: {most} over {least} {what}"), large / small, 12.0);
    }
    let mut frames = count_each("driver");
    frames.sort_unstable();
    assert_eq!(frames.len() as u64, job("driver").1);
    let [median, worst] = [frames.len() / 2, frames.len() - 1].map(|at| frames[at] as f64);
    report.at_most("Instructions: the driver's worst frame among 100,000 records", worst, 1.55e6);
    report.at_most("Instructions: that frame over the median", worst / median, 6.0);
    let mut driven = Driven::new(&built_in_level(), 0);
    (0..1_800).for_each(|_| driven.frame(|advance| advance()));
    let (stats, confirmed) = (driven.recorder().stats(), driven.recorder().confirmed_tick());
    assert!(stats.ticks_rerun > confirmed / 5, "only {} ticks were run again", stats.ticks_rerun);
    report.at_most(
        "Ticks that the driver hashes, over those confirmed",
        stats.ticks_hashed as f64 / confirmed as f64,
        1.1,
    );
}
