//! Names that need no declaring, and so can be misspelt in silence: each must be both set and read.

use tickwire_sim::internal::did_you_mean;

use super::{LintContext, Warnings};
use crate::collect::CollectOrdered;

/// A table's type or a prop's kind, and one of its keys.
type Place = (&'static str, &'static str);

const SKILL_SOURCES: &[Place] = &[("PlayerDef", "skills"), ("RecipeDef", "trains")];

/// Where a name is used, where it must also be, and what is said before and after it if it is not.
const PAIRS: [(Place, &[Place], [&str; 2]); 6] = [
    (
        ("Condition", "fact"),
        &[("Effect", "fact"), ("puzzle", "facts"), ("EntryDef", "facts")],
        ["nothing sets the fact", "so it is always 0"],
    ),
    (("Condition", "ability"), &[("pickup", "ability")], ["nothing gives the ability", "so nobody has it"]),
    (("Condition", "condition"), &[("Effect", "inflict")], ["nothing inflicts", "so nobody suffers it"]),
    (("RecipeDef", "skill"), SKILL_SOURCES, ["`[player]` has no skill", "so nobody can craft this"]),
    (("Lua", "skill"), SKILL_SOURCES, ["nothing raises the skill", "so it is always 0"]),
    (("Effect", "trigger"), &[("ScriptDef", "trigger")], ["no script is `on` the trigger", "so nothing hears it"]),
];

pub(super) fn check(context: &LintContext<'_>, found: &mut Warnings) {
    for (place, needed, [lack, outcome]) in PAIRS {
        let at = |places: Vec<Place>| {
            context.references.iter().filter(move |used| places.contains(&(used.enclosing.table, used.enclosing.key)))
        };
        let mut known = at(needed.into()).map(|used| &*used.id).collect_set();
        let choices: Vec<&str> = known.iter().copied().take(256).collect();
        for used in at(vec![place]).filter(|used| known.insert(&used.id)) {
            let hint = did_you_mean(&used.id, choices.iter().copied());
            found.warn(used.at, format_args!("{lack} `{}`, {outcome}{hint}", used.id));
        }
    }
}
