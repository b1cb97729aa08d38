//! Solves generated dungeons of several sizes, and prints what each took. With a number, it prints the level of that size.
//!
//! It uses one thread, so that the time is all that the processor spends.

mod dungeon;

use std::num::NonZero;
use std::time::Instant;

use tickwire_benches::{grouped, rounded};
use tickwire_harness::files::{Source, compile_level};
use tickwire_harness::solve::{Solver, Verdict};
use tickwire_sim::Rules;

use self::dungeon::{PROPS_A_ROOM, dungeon};

fn main() {
    if let Some(rooms) = std::env::args().nth(1) {
        return println!("{}", dungeon(rooms.parse::<NonZero<usize>>().expect("a number of rooms").get()));
    }
    println!("| Rooms | Props | Seconds | MB | States | Softlocks | Search for them |\n|---|---|---|---|---|---|---|");
    for rooms in [12, 25, 50, 100] {
        let loaded = compile_level(&Rules::standard(), Source::new("dungeon.toml", &dungeon(rooms)));
        let level = loaded.unwrap_or_else(|problems| panic!("{problems}")).content;
        assert_eq!((level.rooms().len(), level.props().len()), (rooms, rooms * PROPS_A_ROOM));
        let solver = Solver::new(level).with_threads(NonZero::<usize>::MIN);
        let (began, mut outcome) = (Instant::now(), None);
        let memory = allocation_counter::measure(|| outcome = solver.solve().ok());
        let outcome = outcome.filter(|it| it.verdict == Verdict::Solved).expect("the dungeon is solved");
        println!(
            "| {rooms} | {} | {} | {} | {} | {} | {} |",
            grouped((rooms * PROPS_A_ROOM) as u64),
            rounded(began.elapsed().as_secs_f64()),
            memory.bytes_max.div_ceil(1 << 20),
            grouped(outcome.progress.states as u64),
            outcome.softlocks.len(),
            outcome.unfinished.as_deref().unwrap_or("finished")
        );
    }
}
