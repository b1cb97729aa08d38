//! Scripts that never run, and conversations that never end.

use std::collections::BTreeMap;

use tickwire_sim::{Id, Value};

use super::{LintContext, Warnings, graph, list_at};
use crate::collect::CollectOrdered;
use crate::files::schema::id_at;

pub(super) fn check(context: &LintContext<'_>, found: &mut Warnings) {
    timers(context, found);
    follow_ups(list_at(context.level, "entry"), found);
    for dialogue in list_at(context.level, "dialogue").iter() {
        dialogue_exits(list_at(dialogue, "nodes"), found);
    }
}

fn places_by_id(entries: &[Value]) -> BTreeMap<Id, usize> {
    entries.iter().zip(0..).filter_map(|(entry, at)| Some((id_at(entry, "id")?, at))).collect_map()
}

fn timers(context: &LintContext<'_>, found: &mut Warnings) {
    let under = |table, key| {
        context.references.iter().filter(move |used| (used.enclosing.table, used.enclosing.key) == (table, key))
    };
    let has_own = |script: &&Value| script.get("on").is_some_and(|on| on.get("after").or(on.get("every")).is_some());
    let own = list_at(context.level, "script").iter().filter(has_own).filter_map(|script| id_at(script, "id"));
    let started = under("Effect", "start_timer").map(|used| used.id.clone()).chain(own).collect_set();
    for timer in under("ScriptDef", "timer").filter(|timer| !started.contains(&timer.id)) {
        found.warn(
            timer.at,
            format_args!(
                "nothing starts the timer `{}`, so this script never runs; add a `start_timer` effect",
                timer.id
            ),
        );
    }
}

/// An entry with a condition can refuse to start, which ends the round.
fn follow_ups(entries: &[Value], found: &mut Warnings) {
    let places = places_by_id(entries);
    let next = |entry: &Value| {
        let named = list_at(entry, "follow_ups").iter().filter_map(|id| places.get(&Id::from(id.as_text()?)).copied());
        named.filter(|&next| list_at(&entries[next], "if").is_empty()).collect()
    };
    for path in graph::cycles(&entries.iter().map(next).collect::<Vec<_>>()) {
        let round = graph::describe_cycle(&path, |at| format!("`{}`", id_at(&entries[at], "id").unwrap_or_default()));
        found.warn_at(
            &entries[path[0]],
            "follow_ups",
            format_args!("this entry follows itself for ever: {round}; remove a follow-up, or give one an `if`"),
        );
    }
}

fn dialogue_exits(nodes: &[Value], found: &mut Warnings) {
    let places = places_by_id(nodes);
    // An effect that raises an event may stop the dialogue, or replace it.
    let raises = |step: &Value| list_at(step, "then").iter().any(|effect| effect.get("raise").is_some());
    let mut edges = vec![Vec::new(); nodes.len()];
    let mut ends = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let choices = list_at(node, "choices");
        let falls_through = choices.iter().all(|choice| !list_at(choice, "if").is_empty());
        for step in choices.iter().chain(falls_through.then_some(node)) {
            let next = id_at(step, "next").and_then(|next| places.get(&next));
            edges[at].extend(next);
            if next.is_none() || raises(step) || raises(node) {
                ends.push(at);
            }
        }
    }
    let is_reachable = graph::reachable(&edges, (0..nodes.len()).take(1));
    let can_end = graph::reachable(&graph::reversed(&edges), ends);
    if let Some(trap) = (0..nodes.len()).find(|&at| is_reachable[at] && !can_end[at]) {
        found.warn(&nodes[trap], "the dialogue has no way out from here; give a node or a choice no `next`");
    }
    for node in nodes.iter().zip(is_reachable).filter(|(_, is_reachable)| !is_reachable).map(|(node, _)| node) {
        found.warn(node, "nothing leads to this node; give it an `id`, and name that in a `next`");
    }
}
