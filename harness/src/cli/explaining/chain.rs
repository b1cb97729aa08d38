//! A chain of causes, as text and as JSON.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::Report;
use crate::cli::report::counted;
use crate::why::Step;

/// How many steps are printed from each end of a long chain, and how many of the players' own from between them.
const ENDS: usize = 20;
const MOST_COMMANDS: usize = 100;

pub(super) fn print(report: &mut Report, chain: &[Step]) {
    let width = chain.last().map_or(0, |last| last.tick.to_string().len());
    let middle = ENDS..chain.len().saturating_sub(ENDS);
    let players = middle.clone().rev().filter(|&at| chain[at].kind.is_a_players());
    let commands: BTreeSet<usize> = players.take(MOST_COMMANDS).collect();
    let mut skipped = 0;
    let mut omitted = 0;
    for (at, step) in chain.iter().enumerate() {
        omitted = omitted.max(step.omitted);
        if middle.contains(&at) && !commands.contains(&at) {
            skipped += 1;
            continue;
        }
        if omitted > 0 {
            let all = counted(skipped + omitted, "more step");
            report.line(format_args!("  ... at least {all}, not all of which --json lists ..."));
        } else if skipped > 0 {
            report.line(format_args!("  ... {}, which --json lists ...", counted(skipped, "more step")));
        }
        skipped = 0;
        omitted = 0;
        report.line(format_args!("  tick {:>width$}  {}", step.tick, step.text));
        if !step.effects.is_empty() {
            report.line(format_args!("       {:width$}    so {}", "", step.effects.join("; ")));
        }
    }
}

pub(super) fn to_json(chain: &[Step]) -> Json {
    let one = |Step { tick, kind, by, from, waited_ticks, text, effects, because, omitted, .. }: &Step| {
        json!({
            "tick": tick, "cause": kind.name(), "by": by, "from": from, "waited": waited_ticks, "text": text,
            "effects": effects, "because": because, "omitted": omitted,
        })
    };
    chain.iter().map(one).collect()
}
