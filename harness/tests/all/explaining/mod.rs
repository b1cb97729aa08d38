//! `diff`, `why`, `view` and `soak`. The soak's planted bugs are in the `flawed` and `caching` examples.

mod fields;
mod level_changes;
mod logs;
mod page;
mod page_controls;
mod page_meaning;
mod reports;
mod soak;
mod storms;
mod unseen;
mod versions;
mod why;

use tickwire_harness::net::Notice;
use tickwire_replay::{Frame, Recorder, Report, Testimony};
use tickwire_sim::{Input, World};

use crate::cli::Sandbox;
use crate::fixture::Peer;

/// The testimony of a peer that runs a tick from `before`, and then has `tamper` done to it.
fn testimony(before: &World, seat: u8, inputs: &[Input], tamper: impl FnOnce(&mut World)) -> Testimony {
    let mut world = before.clone();
    world.step(inputs, &[]);
    let stepped = world.hash();
    tamper(&mut world);
    Testimony::of(&world, &Frame::new(&world, inputs, &[]), stepped, Some(seat)).unwrap()
}

fn report_of(before: &World, sides: [Testimony; 2]) -> Report {
    Report::new(before.tick() + 1, sides, Recorder::new(Vec::new(), before).unwrap().finish().unwrap())
}

fn reports_of(peer: &Peer) -> Vec<&Report> {
    peer.notices.iter().filter_map(|it| if let Notice::Report(report) = it { Some(&**report) } else { None }).collect()
}

/// A folder that holds the report as `r.twd`.
fn with_report(report: &Report) -> Sandbox {
    let sandbox = Sandbox::new();
    let mut bytes = Vec::new();
    report.write(&mut bytes).unwrap();
    sandbox.write("r.twd", bytes);
    sandbox
}
