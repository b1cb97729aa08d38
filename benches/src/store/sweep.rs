//! Times every contender on every size of workload, and prints a table.

use super::copying::Copying;
use super::{Contender, Journalled, Workload, chart};
use crate::timing::medians;
use crate::{DEPTH, grouped, rounded};

/// A contender's name, and how to make one.
pub type Entrant = (&'static str, fn(Workload) -> Box<dyn Contender>);

/// A workload, and each contender's time for a frame of it in microseconds.
pub(super) type Row = (Workload, Vec<f64>);

const FEW: u32 = 16;
/// The size at which the share of changed records is swept.
const MIDDLE: u32 = 10_000;

const OWN: [Entrant; 4] = [
    ("Tickwire", |workload| Box::new(Journalled::new(workload))),
    ("In pages", |workload| Box::new(Journalled::paged(workload))),
    ("Idiom", |workload| Box::new(Copying::idiom(workload))),
    ("Copy, no hash", |workload| Box::new(Copying::plain(workload))),
];

fn measure(entrants: &[Entrant], workload: Workload) -> Row {
    let mut contenders: Vec<_> = entrants.iter().map(|(_, make)| make(workload)).collect();
    contenders.iter_mut().for_each(|contender| contender.frame());
    let times = medians(&mut contenders, |contender, watch| watch.time(|| contender.frame()));
    let mut expected = workload.start();
    (0..DEPTH).for_each(|tick| workload.step(&mut expected, tick));
    for ((name, _), contender) in entrants.iter().zip(&mut contenders) {
        assert!(contender.state() == expected, "{name} ended in another state on {workload:?}");
    }
    let peers: String =
        times[1..].iter().map(|&time| format!(" {} ({}×) |", rounded(time), rounded(time / times[0]))).collect();
    let [records, changed] = [workload.records, workload.changed].map(|count| grouped(count.into()));
    println!("| {records} | {changed} | {} |{peers}", rounded(times[0]));
    (workload, times)
}

/// Runs our store, the idiom, a plain copy and `peers`. Prints the table, and gives the chart as SVG.
///
/// # Panics
/// If a contender ends in another state than a plain run does.
pub fn sweep(peers: &[Entrant]) -> String {
    let entrants = [&OWN, peers].concat();
    let names: Vec<&str> = entrants.iter().map(|entrant| entrant.0).collect();
    println!("Microseconds for a rollback frame, and in brackets that time over Tickwire's.\n");
    println!("| Records | Changed a tick | {} |\n|---|---|{}", names.join(" | "), "---|".repeat(names.len()));
    let mut rows = Vec::new();
    for records in [100, 1_000, MIDDLE, 100_000, 1_000_000] {
        let between: &[u32] = if records == MIDDLE { &[100, 1_000] } else { &[] };
        for &changed in [FEW].iter().chain(between).chain(&[records]) {
            rows.push(measure(&entrants, Workload { records, changed }));
        }
    }
    let panel = |title, axis, wanted: fn(&Workload) -> Option<u32>| chart::Panel {
        title,
        axis,
        points: rows.iter().filter_map(|(workload, times)| Some((wanted(workload)?, &times[..]))).collect(),
    };
    let panels = [
        panel("16 records change a tick", "Records", |it| (it.changed == FEW).then_some(it.records)),
        panel("10,000 records", "Records changed a tick", |it| (it.records == MIDDLE).then_some(it.changed)),
        panel("All records change", "Records", |it| (it.changed == it.records).then_some(it.records)),
    ];
    chart::draw(&names, &panels)
}
