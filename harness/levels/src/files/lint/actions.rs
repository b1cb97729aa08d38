//! Wires whose actions do nothing to their targets.

use std::collections::BTreeSet;

use tickwire_sim::{Action, Activation, Id, Value};

use super::{LintContext, Warnings, is_set, list_at};
use crate::collect::CollectOrdered;
use crate::files::schema::{IdReference, id_at};

/// The built-in kinds, each with those of `actuate`, `open`, `close`, `damage` and `reset` that it answers.
const ANSWERS: [(&str, &str); 23] = [
    ("body", "reset"),
    ("breakable", "actuate damage"),
    ("container", "actuate open close reset"),
    ("counter", "actuate open close reset"),
    ("dial", "actuate open close reset"),
    ("display", "actuate open close damage reset"),
    ("door", "actuate open close damage reset"),
    ("gate", "actuate open close reset"),
    ("hiding_spot", "open reset"),
    ("pickup", "actuate"),
    ("plain", "actuate open"),
    ("plate", "actuate open damage"),
    ("platform", "actuate open close reset"),
    ("portal", "actuate"),
    ("projectile", "actuate open"),
    ("puzzle", "actuate open reset"),
    ("relay", "actuate open"),
    ("spawner", "actuate open close damage reset"),
    ("station", "actuate open"),
    ("switch", "actuate open close reset"),
    ("teleporter", "actuate"),
    ("timer", "actuate open close reset"),
    ("vendor", "actuate open reset"),
];

const WITHOUT_VERBS: [&str; 8] = ["breakable", "counter", "gate", "plate", "projectile", "relay", "spawner", "timer"];

/// The action that a reference to a prop sends it, if it is a wire's or a script's signal.
pub fn action_of(reference: &IdReference<'_>) -> Option<Action> {
    let enclosing = reference.enclosing;
    let is_signal =
        reference.noun == "prop" && matches!((enclosing.table, enclosing.key), ("Wire", _) | ("Effect", "signal"));
    is_signal.then(|| enclosing.table_value.get("action").and_then(|action| action.read().ok()).unwrap_or_default())
}

pub(super) fn check(context: &LintContext<'_>, found: &mut Warnings) {
    let props = list_at(context.level, "prop").iter().filter_map(|prop| Some((id_at(prop, "id")?, prop))).collect_map();
    let signals = || context.references.iter().filter_map(|reference| Some((reference, action_of(reference)?)));
    let given = |wanted: Action| -> BTreeSet<&Id> {
        signals().filter(|&(_, action)| action == wanted).map(|(reference, _)| &reference.id).collect_set()
    };
    let [locked, disabled] = [Action::Lock, Action::Disable].map(given);
    for (reference, action) in signals() {
        let Some(&target) = props.get(&reference.id).filter(|target| !is_set(target, "template")) else { continue };
        let Some((kind, keys)) = context.schema.kind_of(target) else { continue };
        let Some(&(_, answers)) = ANSWERS.iter().find(|known| known.0 == kind) else { continue };
        let word = format!("{action:?}").to_lowercase();
        let has_any =
            |keys: &[&str]| keys.iter().any(|key| target.get(key).is_some_and(|it| *it != Value::Bool(false)));
        let activation = target.get("activation").and_then(|written| written.read().ok()).unwrap_or(keys.activation);
        let has_lock = ["door", "container"].contains(&kind)
            || activation != Activation::Indirect && !WITHOUT_VERBS.contains(&kind);
        let is_ever_locked =
            locked.contains(&reference.id) || has_any(&["locked", "key", "puzzle", "breach", "barricade"]);
        let why = match action {
            Action::Lock | Action::Unlock if !has_lock => "only what players use can be locked; try `disable`".into(),
            Action::Unlock if !is_ever_locked => "it is never locked".into(),
            Action::Enable
                if !disabled.contains(&reference.id) && target.get("enabled") != Some(&Value::Bool(false)) =>
            {
                "it is never disabled".into()
            }
            Action::Lock | Action::Unlock | Action::Enable | Action::Disable | Action::Remove => continue,
            Action::Reset if has_lock && is_ever_locked => continue,
            Action::Damage if kind == "door" && !has_any(&["breach", "barricade"]) => {
                "it has no `breach` or `barricade`".into()
            }
            Action::Close | Action::Reset if kind == "gate" && is_set(target, "live") => {
                "a live gate only follows its inputs".into()
            }
            _ if answers.split(' ').any(|answered| answered == word) => continue,
            _ => format!("a {kind} answers {}", answers.replace(' ', ", ")),
        };
        found.warn(reference.at, format_args!("`{word}` does nothing to the {kind} `{}`: {why}", reference.id));
    }
}
