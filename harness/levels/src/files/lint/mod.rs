//! Warnings about a level as a whole: what compiles, but cannot work as it was meant to.
//!
//! They read the level as it was written, so they are found even when it also has errors.

pub(crate) mod actions;
mod burial;
mod floors;
mod graph;
mod item_sources;
mod names;
mod reachability;
mod spawns;
mod wiring;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use tickwire_sim::{Content, Id, Path, Rules, Step, Value};

use super::schema::{Enclosing, IdReference, LevelSchema, id_at, list_at};
use super::unicode::{explain_confusable, skeleton};
use super::{Diagnostic, Diagnostics, Loaded};
use crate::lua::Mention;

/// A level, as the lints see it.
struct LintContext<'a> {
    level: &'a Value,
    schema: &'a LevelSchema,
    references: Vec<IdReference<'a>>,
}

/// Messages, by the address of the value that each is about.
#[derive(Default)]
struct Warnings(BTreeMap<*const Value, Vec<String>>);

impl Warnings {
    fn warn(&mut self, about: &Value, message: impl Display) {
        self.0.entry(about).or_default().push(message.to_string());
    }

    /// Warns at a table's key, or at the table if it lacks that.
    fn warn_at(&mut self, table: &Value, key: &str, message: impl Display) {
        self.warn(table.get(key).unwrap_or(table), message);
    }

    fn place(&mut self, value: &Value, path: &mut Path, placed: &mut Vec<(Path, String)>) {
        let messages = self.0.remove(&std::ptr::from_ref(value)).unwrap_or_default();
        placed.extend(messages.into_iter().map(|message| (path.clone(), message)));
        let items = value.items().iter().enumerate().map(|(at, item)| (Step::Index(at), item));
        for (step, inner) in items.chain(value.entries().iter().map(|(key, inner)| (Step::Key(key.clone()), inner))) {
            if self.0.is_empty() {
                return;
            }
            path.0.push(step);
            self.place(inner, path, placed);
            path.0.pop();
        }
    }
}

fn is_set(table: &Value, key: &str) -> bool {
    table.get(key) == Some(&Value::Bool(true))
}

/// The table of a level file that would do what a script's call does.
fn as_table(Mention { place: (_, key), id, action, .. }: &Mention) -> Value {
    let action = action.iter().map(|action| ("action".into(), Value::Text(action.clone())));
    Value::Table([(key.to_string(), Value::Text(id.clone()))].into_iter().chain(action).collect())
}

/// `content` is the level compiled, if it does compile. Gives the warnings in the level, and those in the list of mentions.
fn lint(
    rules: &Rules,
    level: &Value,
    content: Option<&Arc<Content>>,
    mentions: &[Mention],
) -> [Vec<(Path, String)>; 2] {
    let schema = &LevelSchema::of(rules);
    let scripted = Value::List(mentions.iter().map(as_table).collect());
    let mut references = schema.references(level);
    for (Mention { place: (table, key), noun, id, .. }, table_value) in mentions.iter().zip(scripted.items()) {
        let enclosing = Enclosing { entry: ("scripts", 0), table, table_value, key };
        references.push(IdReference { noun, id: id.as_str().into(), at: &table_value.entries()[0].1, enclosing });
    }
    let context = LintContext { level, schema, references };
    let mut found = Warnings::default();
    wiring::check(&context, &mut found);
    actions::check(&context, &mut found);
    names::check(&context, &mut found);
    item_sources::check(&context, &mut found);
    reachability::check(&context, &mut found);
    spawns::check(rules, level, content, &mut found);
    if let Some(content) = content {
        floors::check(level, content, &mut found);
        burial::check(level, content, &mut found);
    }
    confusable_ids(&context, &mut found);
    [level, &scripted].map(|value| {
        let mut placed = Vec::new();
        found.place(value, &mut Path::default(), &mut placed);
        placed
    })
}

fn confusable_ids(context: &LintContext<'_>, found: &mut Warnings) {
    let declared = ["room", "item", "recipe", "prop"].into_iter().flat_map(|noun| {
        list_at(context.level, noun).iter().filter_map(move |entry| Some((noun, id_at(entry, "id")?, entry.get("id")?)))
    });
    let all = || declared.clone().chain(context.references.iter().map(|used| (used.noun, used.id.clone(), used.at)));
    if all().all(|(_, id, _)| id.is_ascii()) {
        return;
    }
    let mut first = BTreeMap::<_, Id>::new();
    for (noun, id, at) in all() {
        let earlier = first.entry((noun, skeleton(&id))).or_insert_with(|| id.clone());
        if *earlier != id {
            found.warn(at, format_args!("{}; spell them alike", explain_confusable(&id, earlier)));
        }
    }
}

/// Adds the lints' warnings to what compiling a level gave.
pub fn with_lints(
    rules: &Rules,
    level: &Value,
    compiled: Result<Loaded, Diagnostics>,
    locate: impl Fn(&Path, &str) -> Diagnostic,
) -> Result<Loaded, Diagnostics> {
    with_script_lints(rules, level, compiled, &locate, &[], &|_, _| unreachable!("there are no mentions"))
}

/// The same, for a level whose Lua uses some ids.
pub(super) fn with_script_lints(
    rules: &Rules,
    level: &Value,
    compiled: Result<Loaded, Diagnostics>,
    locate: &dyn Fn(&Path, &str) -> Diagnostic,
    mentions: &[Mention],
    locate_mention: &dyn Fn(&Mention, &str) -> Diagnostic,
) -> Result<Loaded, Diagnostics> {
    let [in_level, in_scripts] = lint(rules, level, compiled.as_ref().ok().map(|loaded| &loaded.content), mentions);
    let in_scripts = in_scripts.iter().filter_map(|(path, message)| match path.0.first()? {
        Step::Index(at) => Some(locate_mention(&mentions[*at], message)),
        _ => None,
    });
    let lints: Vec<_> = in_level.iter().map(|(path, message)| locate(path, message)).chain(in_scripts).collect();
    let joined = |found: &Diagnostics| found.iter().chain(&lints).cloned().collect();
    compiled
        .map(|Loaded { content, warnings }| Loaded { content, warnings: joined(&warnings) })
        .map_err(|found| joined(&found))
}
