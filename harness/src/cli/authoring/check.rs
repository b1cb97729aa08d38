//! `check`: a level's errors and warnings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use tickwire_levels::internal::{warning_about, with_lints};
use tickwire_sim::{Content, Severity};

use crate::cli::report::{counted, problems_json};
use crate::cli::{BARROW, BUILTIN, Builtin, Failure, Game, Report, Status, note_problems};
use crate::files::{Diagnostics, Loaded, Source, barrow, check_level};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A level file, or `builtin`
    level: PathBuf,
}

fn load(game: &Game, level: &Path) -> Result<Loaded, Diagnostics> {
    match game.builtin {
        _ if level.as_os_str().eq_ignore_ascii_case(BARROW) => check_level(&game.rules, barrow()),
        _ if !level.as_os_str().eq_ignore_ascii_case(BUILTIN) => check_level(&game.rules, Source::read(level)?),
        Builtin::Text(text) => check_level(&game.rules, Source::new(BUILTIN, text)),
        Builtin::Generated(generate) => {
            let unplaced = |path: &_, message: &str| warning_about(level, &format_args!("{path}: {message}"));
            with_lints(&game.rules, &generate(0).to_value().unwrap_or_default(), game.try_load(level, 0), unplaced)
        }
    }
}

pub(super) fn check(game: &Game, Options { level }: &Options) -> Report {
    let (content, problems) = match load(game, level) {
        Ok(Loaded { content, warnings, .. }) => (Some(content), warnings),
        Err(problems) => (None, problems),
    };
    note_problems(&problems);
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    let tally = format!("{}, {}", counted(errors, "error"), counted(problems.len() - errors, "warning"));
    let status = if content.is_some() { Status::Fine } else { Status::Unusable };
    let mut report = Report::new(status, summary(game, content.as_deref(), &problems));
    report.line(format_args!("{}: {tally}", level.display()));
    match content {
        Some(content) => describe(game, &content, &mut report),
        None => report.json["error"] = Failure::from(problems).message().into(),
    }
    report
}

fn kinds(game: &Game, content: &Content) -> BTreeMap<&'static str, usize> {
    let mut kinds = BTreeMap::new();
    for kind in content.props().filter_map(|prop| game.rules.kind_of(content, prop)) {
        *kinds.entry(kind).or_default() += 1;
    }
    kinds
}

fn wires(content: &Content) -> usize {
    content.props().map(|prop| content.wires(prop).count()).sum()
}

/// A level's counts and problems, as JSON.
pub(super) fn summary(game: &Game, content: Option<&Content>, problems: &Diagnostics) -> Json {
    json!({
        "content_hash": content.map(|content| content.hash().to_string()),
        "rooms": content.map(|content| content.rooms().len()),
        "wires": content.map(wires),
        "recipes": content.map(|content| content.recipes().len()),
        "props": content.map(|content| kinds(game, content)),
        "problems": problems_json(problems),
    })
}

/// A level's counts, as text.
pub(super) fn describe(game: &Game, content: &Content, report: &mut Report) {
    let sizes = [
        (content.rooms().len(), "room"),
        (content.props().len(), "prop"),
        (wires(content), "wire"),
        (content.items().len(), "item"),
        (content.recipes().len(), "recipe"),
    ];
    report.line(format_args!("  {}", sizes.map(|(count, noun)| counted(count, noun)).join(", ")));
    let kinds: Vec<String> = kinds(game, content).iter().map(|(kind, count)| format!("{kind} {count}")).collect();
    if !kinds.is_empty() {
        report.line(format_args!("  props: {}", kinds.join(", ")));
    }
    report.line(format_args!("  content hash {}", content.hash()));
}
