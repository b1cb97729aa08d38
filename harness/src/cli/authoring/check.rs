//! `check`: every error and warning in a level.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;
use tickwire_sim::Severity;

use crate::cli::report::{counted, problems_json};
use crate::cli::{Game, Report, Status, note};
use crate::files::Loaded;

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A level file, or `builtin`
    level: PathBuf,
}

pub(super) fn check(game: &Game, Options { level }: &Options) -> Report {
    let (content, problems) = match game.try_load(level, 0) {
        Ok(Loaded { content, warnings }) => (Some(content), warnings),
        Err(problems) => (None, problems),
    };
    if !problems.is_empty() {
        note(format_args!("{problems}\n"));
    }
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    let tally = format!("{}, {}", counted(errors, "error"), counted(problems.len() - errors, "warning"));
    let mut kinds = BTreeMap::<&str, usize>::new();
    for kind in content.iter().flat_map(|content| content.props().filter_map(|prop| game.rules.kind_of(content, prop)))
    {
        *kinds.entry(kind).or_default() += 1;
    }
    let (rooms, recipes) = content.as_ref().map_or((0, 0), |content| (content.rooms().len(), content.recipes().len()));
    let wires: usize = content.iter().flat_map(|content| content.props().map(|prop| content.wires(prop).count())).sum();
    let json = json!({
        "content_hash": content.as_ref().map(|content| content.hash().to_string()),
        "rooms": rooms, "wires": wires, "recipes": recipes, "props": kinds, "problems": problems_json(&problems),
    });

    let mut report = Report::new(if content.is_some() { Status::Fine } else { Status::Unusable }, json);
    report.line(format_args!("{}: {tally}", level.display()));
    if let Some(content) = content {
        let sizes = [
            (rooms, "room"),
            (content.props().len(), "prop"),
            (wires, "wire"),
            (content.items().len(), "item"),
            (recipes, "recipe"),
        ];
        report.line(format_args!("  {}", sizes.map(|(count, noun)| counted(count, noun)).join(", ")));
        if !kinds.is_empty() {
            let kinds: Vec<String> = kinds.iter().map(|(kind, count)| format!("{kind} {count}")).collect();
            report.line(format_args!("  props: {}", kinds.join(", ")));
        }
        report.line(format_args!("  content hash {}", content.hash()));
    }
    report
}
