//! A definitions file for the Lua language server, which then completes calls and a level's ids.

use std::fmt::Write;

use tickwire_sim::{Content, Rules, Value};

use super::library::{HOOKS, LIBRARY, Parameter, Signature};
use super::vocabulary::Vocabulary;
use crate::files::schema::LevelSchema;

const HEAD: &str = "---@meta
-- Written by `tickwire schema --lua`.

---Whole numbers that belong to the level, 0 until set.
---@type table<string, integer>
facts = {}
on = {}
can = {}

---Goes on after so many seconds, and at least a tick.
---@param seconds number
function wait(seconds) end
";

/// The nouns whose ids are listed.
const NOUNS: [&str; 13] = [
    "action", "enemy", "entry", "item", "kind", "mortal", "phase", "prop", "recipe", "room", "state", "template",
    "usable",
];
/// With more ids than this, a noun is any text.
const MOST_IDS: usize = 4096;

fn alias(noun: &str) -> String {
    if NOUNS.contains(&noun) { format!("tickwire.{noun}_id") } else { "string".into() }
}

fn given(kind: &str) -> String {
    match kind {
        "number" | "boolean" | "any" => kind.into(),
        "actor" | "prop" => format!("tickwire.{kind}"),
        "actors" | "props" => format!("tickwire.{}[]", kind.trim_end_matches('s')),
        noun => alias(noun),
    }
}

fn taken(kind: &str) -> String {
    match kind {
        "prop" | "template" => format!("tickwire.prop|{}", alias(kind)),
        "thing" => format!("tickwire.thing|{}", alias("prop")),
        "place" => format!("tickwire.thing|{}", alias("room")),
        other => given(other),
    }
}

/// `parameters` are names with their types, and a name may end in a question mark.
fn function(out: &mut String, name: &str, doc: &str, parameters: &[(String, String)], result: Option<&str>) {
    let _ = writeln!(out, "\n---{doc}");
    for (name, kind) in parameters {
        let _ = writeln!(out, "---@param {name} {kind}");
    }
    if let Some(result) = result {
        let _ = writeln!(out, "---@return {}", given(result));
    }
    let names: Vec<_> = parameters.iter().map(|(name, _)| name.trim_end_matches('?')).collect();
    let _ = writeln!(out, "function {name}({}) end", names.join(", "));
}

fn class(out: &mut String, name: &str, head: &str) {
    let _ = writeln!(out, "\n---@class tickwire.{name}{head}");
    for entry in LIBRARY {
        if let Some((field, result)) =
            entry.signature.name().strip_prefix(&format!("{name}.")).zip(entry.signature.result())
        {
            let _ = writeln!(out, "---@field {field} {} {}", given(result), entry.doc);
        }
    }
    let _ = writeln!(out, "local {name} = {{}}");
}

fn hooks(out: &mut String) {
    for hook in HOOKS {
        let listed =
            |it: Signature| Vec::from_iter(it.parameters().map(|it| format!("{}: {}", it.name, given(it.kind))));
        let answer = if hook.signature.name().starts_with("can") { ": boolean, string?" } else { "" };
        let handler = format!("fun({}){answer}", listed(hook.handler).join(", "));
        let before = hook.signature.parameters().map(|Parameter { name, kind, .. }| match kind {
            "number" | "label" => (name.into(), given(kind)),
            noun => (name.into(), format!("{0}|{0}[]", alias(noun))),
        });
        let parameters: Vec<_> = before.chain([("handler".into(), handler.clone())]).collect();
        let is_optional = hook.signature.parameters().any(|it| it.is_optional);
        let overload = if is_optional { format!("\n---@overload fun(handler: {handler})") } else { String::new() };
        function(out, hook.signature.name(), &format!("{}{overload}", hook.doc), &parameters, None);
    }
}

/// The text of a definitions file, with the ids of a level if there is one.
pub fn lua_definitions(rules: &Rules, level: Option<&Content>) -> String {
    let level = level.and_then(|level| Some(tickwire_sim::internal::open_level(level.as_bytes()).ok()?.0));
    let vocabulary = Vocabulary::of(rules, &LevelSchema::of(rules), level.as_ref().unwrap_or(&Value::Null));
    let mut out = String::from(HEAD);
    for noun in NOUNS {
        let ids = vocabulary.ids(noun).filter(|ids| ids.len() <= MOST_IDS).unwrap_or_default();
        // An id is the user's text, and must not end the comment or the quotes.
        let plain = ids.iter().filter(|id| !id.contains(|it: char| it.is_control() || "\"\\".contains(it)));
        let choices: String = plain.map(|id| format!("\"{id}\"|")).collect();
        let _ = writeln!(out, "\n---@alias {} {choices}string", alias(noun));
    }
    class(&mut out, "thing", "\n---@field facts table<string, integer> Its own whole numbers, 0 until set.");
    class(&mut out, "actor", ": tickwire.thing\n---@field skills table<string, integer> Its level in each skill.");
    out += "\n---@class tickwire.prop: tickwire.thing\n";
    for entry in LIBRARY.iter().filter(|entry| !entry.signature.name().contains('.')) {
        let parameter =
            |it: Parameter| (format!("{}{}", it.name, if it.is_optional { "?" } else { "" }), taken(it.kind));
        let parameters: Vec<_> = entry.signature.parameters().map(parameter).collect();
        function(&mut out, entry.signature.name(), entry.doc, &parameters, entry.signature.result());
    }
    hooks(&mut out);
    out
}
