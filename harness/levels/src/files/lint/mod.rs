//! Warnings about a level as a whole: what compiles, but cannot work as it was meant to.
//!
//! They read the level as it was written, so they are found even when it also has errors.

mod graph;
mod ground;
mod spawns;
mod story;
mod supplies;
mod wiring;

use std::collections::BTreeMap;
use std::fmt::Display;

use tickwire_sim::{Content, Id, Path, Rules, Step, Value};

use super::spelling::{difference, likeness};
use super::vocabulary::{Mention, Vocabulary, word_at};
use super::{Diagnostic, Diagnostics, Loaded};

/// A level, as the lints see it.
struct Survey<'a> {
    level: &'a Value,
    vocabulary: &'a Vocabulary,
    mentions: Vec<Mention<'a>>,
}

/// Messages, by the address of the value that each is about.
#[derive(Default)]
struct Findings(BTreeMap<*const Value, Vec<String>>);

impl Findings {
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

fn list_at<'a>(table: &'a Value, key: &str) -> &'a [Value] {
    table.get(key).map_or(&[], super::vocabulary::listed)
}

fn is_set(table: &Value, key: &str) -> bool {
    table.get(key) == Some(&Value::Bool(true))
}

/// `content` is the level compiled, if it does compile.
fn lint(rules: &Rules, level: &Value, content: Option<&std::sync::Arc<Content>>) -> Vec<(Path, String)> {
    let vocabulary = &Vocabulary::of(rules);
    let survey = Survey { level, vocabulary, mentions: vocabulary.mentions(level) };
    let (mut found, mut placed) = (Findings::default(), Vec::new());
    wiring::check(&survey, &mut found);
    supplies::check(&survey, &mut found);
    story::check(&survey, &mut found);
    spawns::check(rules, level, content, &mut found);
    content.into_iter().for_each(|content| ground::check(level, content, &mut found));
    lookalikes(&survey, &mut found);
    found.place(level, &mut Path::default(), &mut placed);
    placed
}

fn lookalikes(survey: &Survey<'_>, found: &mut Findings) {
    let declared = ["room", "item", "recipe", "prop"].into_iter().flat_map(|noun| {
        list_at(survey.level, noun)
            .iter()
            .filter_map(move |entry| Some((noun, word_at(entry, "id")?, entry.get("id")?)))
    });
    let all = || declared.clone().chain(survey.mentions.iter().map(|used| (used.noun, used.id.clone(), used.at)));
    if all().all(|(_, id, _)| id.is_ascii()) {
        return;
    }
    let mut first = BTreeMap::<_, Id>::new();
    for (noun, id, at) in all() {
        let earlier = first.entry((noun, likeness(&id))).or_insert_with(|| id.clone());
        if *earlier != id {
            found.warn(at, format_args!("{}; spell them alike", difference(&id, earlier)));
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
    let lints = lint(rules, level, compiled.as_ref().ok().map(|loaded| &loaded.content));
    let joined = |found: &Diagnostics| {
        found.iter().cloned().chain(lints.iter().map(|(path, message)| locate(path, message))).collect()
    };
    compiled
        .map(|Loaded { content, warnings }| Loaded { content, warnings: joined(&warnings) })
        .map_err(|found| joined(&found))
}
