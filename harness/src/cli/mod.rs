//! The command line, as a function of a game's rules.
//!
//! ```no_run
//! use tickwire_harness::cli::Game;
//! use tickwire_sim::Rules;
//!
//! fn main() -> std::process::ExitCode {
//!     let rules = Rules::builder("my-game", 1).build().unwrap();
//!     Game::new(rules).main()
//! }
//! ```

mod authoring;
mod demo;
mod elevation;
mod explaining;
mod input;
mod inspect;
mod interruption;
mod online;
mod output;
mod play;
mod progress;
mod report;
mod run;
mod saves;
mod shell;
mod soak;
mod solve;
mod state;
mod verify;
mod workers;

use std::ffi::OsString;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::json;
use tickwire_levels::internal::{compile_generated, printable};
use tickwire_sim::{Content, Level, Rules, World};
use tickwire_tools::internal::Check;

use self::report::{Failure, Report, Status, note, note_problems};
use crate::files::{self, Diagnostics, Loaded, Source};
use crate::solve::GameMoves;

/// The name that stands for the embedded level.
const BUILTIN: &str = "builtin";
/// The name of the embedded game.
const BARROW: &str = "builtin:barrow";

/// Deterministic lockstep simulation: play, record, verify and inspect matches.
///
/// LEVEL is a TOML or JSON file, or `builtin` or `builtin:barrow` for an embedded one. The exit status is 0 if all is well, 1 for a
/// desync, a mismatch, a failed expectation, a level that is unsolved or has a softlock, or a peer left out of its match, and 2 for bad usage or an unusable file.
#[derive(Parser)]
#[command(version, arg_required_else_help = true)]
struct Arguments {
    /// Print one JSON object on standard output, whatever the exit status
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Have bots play a match on a simulated network, then verify the replay
    Demo(demo::Options),
    #[command(flatten)]
    Authoring(authoring::Command),
    /// Run a level offline, from a script or with bots
    Run(run::Options),
    /// Find a way to a level's goal, and each move after which there is none
    Solve(solve::Options),
    /// Run replays again and compare every tick
    Verify(verify::Options),
    /// Show a replay's header, or its state at a tick
    Inspect(inspect::Options),
    #[command(flatten)]
    Explaining(explaining::Command),
    /// Have bots hunt for failures in a level, and shrink one to a short script
    Soak(soak::Options),
    /// Play in the terminal: alone, with bots or in a match
    Play(play::Options),
    /// Begin a match that others can join, over UDP or through a relay
    Host(online::HostOptions),
    /// Join a match by its address or its code, at any time
    Join(online::JoinOptions),
    /// Run the server at which peers behind home routers meet
    Relay(online::RelayOptions),
}

/// A game, as the command line needs it.
pub struct Game {
    rules: Rules,
    builtin: Builtin,
    checks: Vec<Check>,
    moves: Option<GameMoves>,
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game").field("rules", &self.rules).finish_non_exhaustive()
    }
}

enum Builtin {
    Text(&'static str),
    Generated(fn(u64) -> Level),
}

impl Game {
    /// A game with these rules. The program is named after their game id.
    pub fn new(rules: Rules) -> Self {
        Self { rules, builtin: Builtin::Text(files::BUILTIN_LEVEL), checks: Vec::new(), moves: None }
    }

    /// Sets the text of the level that `builtin` stands for.
    #[must_use]
    pub fn with_level(self, text: &'static str) -> Self {
        Self { builtin: Builtin::Text(text), ..self }
    }

    /// Has `builtin` stand for a level made in code from the command's seed.
    #[must_use]
    pub fn with_generator(self, generate: fn(u64) -> Level) -> Self {
        Self { builtin: Builtin::Generated(generate), ..self }
    }

    /// Adds something that must hold after every tick, for `soak` and `run --audit`. An error says what is wrong.
    #[must_use]
    pub fn with_check(mut self, check: fn(&World) -> Result<(), String>) -> Self {
        self.checks.push(check);
        self
    }

    /// Says which of the game's own commands `solve` should try for a player.
    #[must_use]
    pub fn with_moves(self, moves: GameMoves) -> Self {
        Self { moves: Some(moves), ..self }
    }

    /// Runs the command that the process was started with.
    ///
    /// `run --synctest`, `soak` and `demo` start this program again, many times, to have peers that share nothing with it.
    /// Each gets the same arguments and has `TICKWIRE_WORKER` in its environment, and exits inside this call. So what a
    /// `main` does before this should be safe to repeat. Whatever it prints there is dropped.
    pub fn main(&self) -> ExitCode {
        workers::serve_if_worker(self);
        match self.arguments() {
            Ok(Arguments { json, command }) => self.run_caught(&command).print(json),
            Err(usage) => Report::usage(&usage).print(std::env::args_os().any(|word| word == "--json")),
        }
    }

    fn arguments(&self) -> Result<Arguments, clap::Error> {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        // The `help` command takes no flags.
        if words.get(1).is_some_and(|word| word == "help") {
            words.retain(|word| word != "--json");
        }
        let parser = Arguments::command().name(self.program().to_owned()).bin_name(self.program());
        // An error quotes what was typed, so it is made again from words that are safe to show.
        let shown = words.iter().map(|word| printable(&word.to_string_lossy()));
        let matches = parser.clone().try_get_matches_from(&words);
        Arguments::from_arg_matches(
            &matches.map_err(|error| parser.try_get_matches_from(shown).err().unwrap_or(error))?,
        )
    }

    /// In a soak's worker, a seed's level, made as its parent made it.
    fn soak_level(&self, seed: u64) -> Option<Arc<Content>> {
        let Command::Soak(options) = self.arguments().ok()?.command else { return None };
        options.level_again(self, seed)
    }

    /// A panic has printed its message by the time that it gets here.
    fn run_caught(&self, command: &Command) -> Report {
        match panic::catch_unwind(AssertUnwindSafe(|| self.run(command))) {
            Ok(outcome) => outcome.unwrap_or_else(Report::from),
            Err(_) => Report::new(Status::Panicked, json!({ "error": "a panic; see standard error", "problems": [] })),
        }
    }

    fn run(&self, command: &Command) -> Result<Report, Failure> {
        match command {
            Command::Demo(options) => demo::demo(self, options),
            Command::Authoring(command) => command.run(self),
            Command::Run(options) => run::run(self, options),
            Command::Solve(options) => solve::solve(self, options),
            Command::Verify(options) => Ok(verify::verify(self, options)),
            Command::Inspect(options) => inspect::inspect(self, options),
            Command::Explaining(command) => command.run(self),
            Command::Soak(options) => soak::soak(self, options),
            Command::Play(options) => play::play(self, options),
            Command::Host(options) => online::host(self, options),
            Command::Join(options) => online::join(self, options),
            Command::Relay(options) => online::relay(self, options),
        }
    }

    fn program(&self) -> &str {
        &self.rules.versions().game
    }

    /// How to run this program again, for a hint.
    fn invocation(&self) -> String {
        let under_cargo = std::env::var_os("CARGO_MANIFEST_DIR").is_some() && self.program() == "tickwire";
        if under_cargo { "cargo run --release --".into() } else { self.program().into() }
    }

    fn try_load(&self, level: &Path, seed: u64) -> Result<Loaded, Diagnostics> {
        match self.builtin {
            _ if level.as_os_str().eq_ignore_ascii_case(BARROW) => files::compile_level(&self.rules, files::barrow()),
            _ if !level.as_os_str().eq_ignore_ascii_case(BUILTIN) => files::load_level(&self.rules, level),
            Builtin::Text(text) => files::compile_level(&self.rules, Source::new(BUILTIN, text)),
            Builtin::Generated(generate) => compile_generated(&self.rules, level, &generate(seed)),
        }
    }

    /// Loads a level to play, printing its warnings.
    fn load(&self, level: &Path, seed: u64) -> Result<Arc<Content>, Failure> {
        let Loaded { content, warnings, .. } = self.try_load(level, seed)?;
        note_problems(&warnings);
        Ok(content)
    }
}
