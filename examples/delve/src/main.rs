//! The whole command line, for Delve's own rules.

use std::process::ExitCode;

use tickwire_harness::cli::Game;

fn main() -> ExitCode {
    Game::new(delve::rules()).with_generator(delve::floor).main()
}
