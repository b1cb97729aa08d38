//! Times a rollback frame: rewind 8 ticks, then 8 times step, save and hash.
//!
//! Contenders take turns within one process, so their ratio holds on a busy machine even when their times do not.

mod game;
mod records;
mod timing;

use std::process::ExitCode;

use self::game::Game;
use self::records::{Idiom, Journalled};
use self::timing::medians;

/// The ticks that ggrs rolls back at most, by default.
const DEPTH: u64 = 8;
/// The most that a frame at 100,000 props may cost, against one at 1,000.
const FLAT_ENOUGH: f64 = 1.5;

fn main() -> ExitCode {
    println!("The store against clone, bincode and BLAKE3. Records of 32 bytes, 16 changed a tick.\n");
    println!("| Records | Tickwire, µs | Idiom, µs | Idiom / Tickwire |\n|---|---|---|---|");
    for records in [100, 1_000, 10_000, 100_000] {
        let (mut ours, mut idiom) = (Journalled::new(records), Idiom::new(records));
        let [fast, slow] = medians([&mut || ours.frame(), &mut || idiom.frame()]);
        assert!(ours.holds(idiom.state()), "both must have done the same work");
        println!("| {records} | {fast:.1} | {slow:.1} | {:.1} |", slow / fast);
    }

    println!("\nThe whole game. Four players each move every tick and throw a wired switch every tenth.\n");
    println!("| Props | Rollback frame, µs | Against 1,000 props |\n|---|---|---|");
    let [mut small, mut large, mut huge] = [1_000, 100_000, 1_000_000].map(Game::new);
    let times = medians([&mut || small.frame(), &mut || large.frame(), &mut || huge.frame()]);
    for (game, time) in [&small, &large, &huge].into_iter().zip(times) {
        game.assert_busy();
        println!("| {} | {time:.1} | {:.2} |", game.props(), time / times[0]);
    }
    if times[1] / times[0] <= FLAT_ENOUGH { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
