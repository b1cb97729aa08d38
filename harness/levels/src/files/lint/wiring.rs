//! Wires that go round or go nowhere, and props that wait for a signal that never comes.

use std::collections::BTreeSet;

use tickwire_sim::{Action, Activation, Duration, Value};

use super::actions::action_of;
use super::{LintContext, Warnings, graph, is_set, list_at};
use crate::collect::CollectOrdered;
use crate::files::schema::{IdReference, id_at};

/// Kinds that only `actuate` and `open` set going.
const STARTED: [&str; 6] = ["counter", "gate", "projectile", "relay", "spawner", "timer"];
/// Kinds that do their job with no signal.
const PASSIVE: [&str; 5] = ["body", "breakable", "display", "pile", "station"];
/// Kinds that are never on.
const NEVER_ON: [&str; 6] = ["pickup", "plain", "portal", "relay", "station", "teleporter"];

/// What reaches a prop.
#[derive(Clone, Copy, Default)]
struct IncomingSignals {
    started: bool,
    moved: bool,
    unlocked: bool,
}

struct Props<'a> {
    props: &'a [Value],
    kinds: Vec<&'static str>,
}

impl Props<'_> {
    fn name(&self, prop: usize) -> String {
        id_at(&self.props[prop], "id").map_or_else(|| format!("a {}", self.kinds[prop]), |id| format!("`{id}`"))
    }
}

pub(super) fn check(context: &LintContext<'_>, found: &mut Warnings) {
    let props = list_at(context.level, "prop");
    let kinds = props.iter().map(|prop| context.schema.kind_of(prop).map_or("", |kind| kind.0)).collect();
    let all = Props { props, kinds };
    let by_id = props.iter().zip(0..).filter_map(|(prop, at)| Some((id_at(prop, "id")?, at))).collect_map();
    let mut reached = vec![IncomingSignals::default(); props.len()];
    // A door that opens does not fire `on_close`, so each prop is two nodes: opening, and closing.
    let mut instant = vec![Vec::new(); 2 * props.len()];

    for reference in context.references.iter().filter(|reference| reference.noun == "prop") {
        let Some(&to) = by_id.get(&reference.id) else { continue };
        let enclosing = reference.enclosing;
        match (enclosing.table, enclosing.key) {
            ("Wire", _) | ("Effect", "signal") => {}
            ("puzzle", "unlocks") => {
                reached[to].unlocked = true;
                continue;
            }
            ("Condition" | "ScriptDef" | "door" | "gate" | "puzzle", _) => continue,
            // A place to arrive at, a camera, or whatever a game's own keys mean by it.
            _ => {
                reached[to] = IncomingSignals { started: true, moved: true, unlocked: true };
                continue;
            }
        }
        let action = action_of(reference).unwrap_or_default();
        let from = (enclosing.entry.0 == "prop").then_some(enclosing.entry.1);
        let feeds = matches!(action, Action::Actuate | Action::Open);
        // A prop's own wires fire only once something else has set it going.
        if from != Some(to) {
            reached[to].started |= feeds;
            reached[to].moved |= feeds || matches!(action, Action::Close | Action::Damage | Action::Remove);
            reached[to].unlocked |=
                action == Action::Unlock || from.is_some_and(|from| is_set(&props[from], "unlock_targets"));
        }
        useless_wire(&all, reference, from.filter(|_| feeds), to, found);

        let delay =
            enclosing.table_value.get("delay").and_then(|delay| delay.read::<Duration>().ok()).unwrap_or_default();
        let passes_on = (feeds || action == Action::Close)
            && !["timer", "spawner", "platform", "projectile"].contains(&all.kinds[to]);
        if let Some(from) = from.filter(|_| passes_on && delay.is_zero()) {
            let nodes = |prop: usize, opens: bool, closes: bool| match all.kinds[prop] {
                "door" | "switch" if opens != closes => 2 * prop + usize::from(closes)..=2 * prop + usize::from(closes),
                _ => 2 * prop..=2 * prop + 1,
            };
            let is_port = |name: &str| port_of(&props[from], reference).is_some_and(|it| it.eq_ignore_ascii_case(name));
            for node in nodes(from, is_port("on_open"), is_port("on_close")) {
                instant[node].extend(nodes(to, action == Action::Open, action == Action::Close));
            }
        }
    }
    drop(by_id);
    let mut reported = BTreeSet::new();
    let cycles = graph::cycles(&instant).into_iter().map(|path| Vec::from_iter(path.iter().map(|node| node / 2)));
    for path in cycles.filter(|path| reported.insert(path[0])) {
        let message = format!(
            "these wires make a loop with no delay: {}; each fires once and then the signal stops, so remove one, or give one a `delay`",
            graph::describe_cycle(&path, |prop| all.name(prop)),
        );
        found.warn_at(&props[path[0]], "outputs", message);
    }
    for (at, reached) in reached.into_iter().enumerate().filter(|(at, _)| !is_set(&props[*at], "template")) {
        never_signalled(context, &all, at, reached, found);
    }
}

/// The key of a prop that has a wire.
fn port_of<'v>(prop: &'v Value, wire: &IdReference<'_>) -> Option<&'v str> {
    let has_it = |wires: &Value| {
        let is_among = |it: &Value| std::ptr::eq(wires, it) || wires.items().element_offset(it).is_some();
        is_among(wire.at) || is_among(wire.enclosing.table_value)
    };
    prop.entries().iter().find(|entry| has_it(&entry.1)).map(|entry| &*entry.0)
}

/// `input_from` is the prop that the wire makes an input of its target, if it does.
fn useless_wire(all: &Props<'_>, wire: &IdReference<'_>, input_from: Option<usize>, to: usize, found: &mut Warnings) {
    let target = &all.props[to];
    if is_set(target, "template") {
        let name = all.name(to);
        found.warn(
            wire.at,
            format_args!(
                "{name} is a template, so no signal reaches it or its copies; signal a prop that is in the world"
            ),
        );
    } else if let Some(from) = input_from.filter(|&from| is_set(target, "live") && NEVER_ON.contains(&all.kinds[from]))
    {
        let name = all.name(to);
        let kind = all.kinds[from];
        found.warn(wire.at, format_args!("the live gate {name} counts inputs that are on, and a {kind} never is; remove `live`, or wire this through a switch"));
    }
}

fn never_signalled(
    context: &LintContext<'_>,
    all: &Props<'_>,
    at: usize,
    reached: IncomingSignals,
    found: &mut Warnings,
) {
    let prop = &all.props[at];
    let Some((kind, traits)) = context.schema.kind_of(prop) else { return };
    let written = prop.get("activation").and_then(|written| written.read::<Activation>().ok());
    // A game's own kind may be indirect because its code drives it.
    let is_indirect = written.or(STARTED.contains(&kind).then_some(traits.activation)) == Some(Activation::Indirect);
    let is_reached = if STARTED.contains(&kind) { reached.started || is_set(prop, "running") } else { reached.moved };
    let is_reached = is_reached || (kind == "platform" && is_set(prop, "repeat"));
    let is_damaged_open = prop.get("breach").is_some();
    if is_indirect && !is_reached && !PASSIVE.contains(&kind) && !is_damaged_open {
        let name = id_at(prop, "id").map_or_else(|| format!("this {kind}"), |id| format!("the {kind} `{id}`"));
        let message = match kind {
            "timer" | "spawner" => format!("nothing starts {name}; wire something to it, or add `running = true`"),
            _ => format!("nothing signals {name}, and it is indirect, so players cannot use it; wire something to it"),
        };
        found.warn_at(prop, if written.is_some() { "activation" } else { "id" }, message);
    }
    let has_way_in = reached.unlocked || is_damaged_open || prop.get("key").or(prop.get("puzzle")).is_some();
    if ["door", "container"].contains(&kind) && is_set(prop, "locked") && !has_way_in {
        found.warn_at(
            prop,
            "locked",
            format_args!("nothing unlocks this {kind}; give it a `key`, or a wire with `action = \"unlock\"`"),
        );
    }
}
