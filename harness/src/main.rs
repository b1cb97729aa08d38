//! The `tickwire` command line, with the built-in rules.

use std::process::ExitCode;

use tickwire_harness::cli::Game;
use tickwire_sim::Rules;

fn main() -> ExitCode {
    Game::new(Rules::standard()).main()
}
