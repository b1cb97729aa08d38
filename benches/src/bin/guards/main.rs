//! Checks the figures that are the same on every run against their budgets: instructions, allocations and bytes.
//!
//! Nothing here is timed. It prints a table, and fails if any figure is over its budget. Name `instructions` or
//! `memory` to check only those, or `network` to check the network's targets instead.

mod callgrind;
mod instructions;
mod memory;
mod network;
mod piles;

use std::process::ExitCode;

use tickwire_benches::{grouped, rounded};

#[derive(Default)]
struct Report {
    passed: u32,
    failed: u32,
}

impl Report {
    fn at_most(&mut self, what: &str, figure: f64, budget: f64) {
        let show = |number: f64| if number.fract() == 0.0 { grouped(number as u64) } else { rounded(number) };
        let (tally, mark) = if figure <= budget { (&mut self.passed, "") } else { (&mut self.failed, " **over**") };
        *tally += 1;
        println!("| {what} | {}{mark} | {} |", show(figure), show(budget));
    }
}

fn main() -> ExitCode {
    let checks: &[fn(&mut Report)] = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => &[instructions::check, memory::check],
        [only] if only == "instructions" => &[instructions::check],
        [only] if only == "memory" => &[memory::check],
        [only] if only == "network" => {
            let Err(cause) = network::check() else { return ExitCode::SUCCESS };
            eprintln!("{cause}");
            return ExitCode::FAILURE;
        }
        [flag, job] if flag == callgrind::FLAG => {
            instructions::run(job);
            return ExitCode::SUCCESS;
        }
        _ => {
            eprintln!("name `instructions`, `memory` or `network`, or nothing for the first two");
            return ExitCode::FAILURE;
        }
    };
    let mut report = Report::default();
    println!("| Guard | Figure | Budget |\n|---|---|---|");
    checks.iter().for_each(|check| check(&mut report));
    println!("\nguards: {} passed, {} failed", report.passed, report.failed);
    if report.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
