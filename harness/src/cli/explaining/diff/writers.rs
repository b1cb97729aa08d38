//! What last wrote each field that differs, in a clean run.

use std::collections::BTreeMap;

use tickwire_replay::{Difference, Frame};
use tickwire_sim::{Tick, Value, World};

use super::{MOST_SHOWN, Report};
use crate::cli::explaining::ledger::Ledger;

pub(super) struct Writers<'a> {
    ledger: Ledger,
    since: Tick,
    /// Each field, the value that it has, and the step that gave it that.
    fields: Vec<(&'a Difference, Option<Value>, Option<usize>)>,
}

impl<'a> Writers<'a> {
    pub(super) fn new(world: &World, differences: &'a [Difference]) -> Self {
        let records = world.records().unwrap_or_default();
        let watch = |field: &'a Difference| {
            let record = records.iter().find(|record| record.table == field.table && record.key == field.key);
            (field, record.and_then(|record| field.field_in(&record.value)).cloned(), None)
        };
        let fields = differences.iter().take(MOST_SHOWN).map(watch).collect();
        Self { ledger: Ledger::new(world), since: world.tick(), fields }
    }

    pub(super) fn run(&mut self, world: &mut World, frame: &Frame) {
        self.ledger.run(world, frame, |write, step| {
            let mut is_wanted = false;
            for (field, value, writer) in &mut self.fields {
                let is_its_record = write.table == field.table && write.key == field.key;
                let written = field.field_in(&write.value);
                if is_its_record && (field.field == "*" || written != value.as_ref()) {
                    (*value, *writer, is_wanted) = (written.cloned(), Some(step), true);
                }
            }
            is_wanted
        });
    }

    /// Prints each chain once, and adds it to its differences under `key`. `run` says which run this was.
    pub(super) fn tell(&self, report: &mut Report, run: &str, key: &str) {
        let mut by_writer = BTreeMap::<Option<usize>, Vec<usize>>::new();
        self.fields.iter().enumerate().for_each(|(at, field)| by_writer.entry(field.2).or_default().push(at));
        for (writer, places) in by_writer {
            let first = self.fields[places[0]].0;
            let more = if places.len() > 1 { format!(" and {} more", places.len() - 1) } else { String::new() };
            let what = format!("{} {}", first.record(), first.field).trim_end_matches(" *").to_owned() + &more;
            report.line("");
            let chain = match writer {
                Some(step) => {
                    report.line(format_args!("In {run}, this last wrote {what}:"));
                    self.ledger.chain(step, report)
                }
                None => {
                    report.line(format_args!("In {run}, nothing has written {what} since tick {}.", self.since));
                    serde_json::json!([])
                }
            };
            places.iter().for_each(|&at| report.json["differences"][at][key] = chain.clone());
        }
    }
}
