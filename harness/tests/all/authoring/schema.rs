//! The schema against the loader, in both directions.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};
use tickwire_harness::files::BUILTIN_LEVEL;
use tickwire_sim::{Rules, Value};

use crate::cli::Sandbox;
use crate::scenario::{compile, problems};

fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

struct Schema(Json);

impl Schema {
    fn new() -> Self {
        Self(serde_json::from_str(&Sandbox::new().run(&["schema"], 0).0).unwrap())
    }

    fn resolve<'a>(&'a self, part: &'a Json) -> &'a Json {
        part["$ref"].as_str().map_or(part, |path| self.0.pointer(&path[1..]).unwrap())
    }

    /// The keywords that the schema uses, as JSON Schema defines them.
    fn allows(&self, part: &Json, value: &Json) -> bool {
        let part = self.resolve(part);
        let is = |kind: &Json| match kind.as_str().unwrap() {
            "object" => value.is_object(),
            "array" => value.is_array(),
            "string" => value.is_string(),
            "boolean" => value.is_boolean(),
            "integer" => value.is_i64(),
            _ => value.is_number(),
        };
        let member = |(key, inner): (&String, &Json)| match part["properties"].get(key) {
            Some(known) => self.allows(known, inner),
            None => part["additionalProperties"] != false && self.allows(&part["additionalProperties"], inner),
        };
        part.get("type").is_none_or(|kind| if kind.is_array() { list(kind).iter().any(is) } else { is(kind) })
            && part.get("const").is_none_or(|only| only == value)
            && part.get("enum").is_none_or(|words| list(words).contains(value))
            && part.get("anyOf").is_none_or(|forms| list(forms).iter().any(|form| self.allows(form, value)))
            && part.get("oneOf").is_none_or(|forms| list(forms).iter().filter(|it| self.allows(it, value)).count() == 1)
            && list(&part["required"]).iter().all(|key| value.get(key.as_str().unwrap()).is_some())
            && list(value)
                .iter()
                .enumerate()
                .all(|(at, item)| self.allows(part["items"].get(at).unwrap_or(&part["items"]), item))
            && value.as_object().into_iter().flatten().all(member)
    }

    /// Values that between them use every key and form. With `stray`, each table also appears with an unknown key.
    fn samples(&self, part: &Json, stray: &mut BTreeSet<Vec<String>>) -> Vec<Json> {
        let part = self.resolve(part);
        let forms = [list(&part["anyOf"]), list(&part["oneOf"])].concat();
        if !forms.is_empty() {
            return forms.iter().flat_map(|form| self.samples(form, stray)).collect();
        }
        match (part["type"].as_str(), part["properties"].as_object()) {
            (_, Some(keys)) => {
                let each: Vec<_> = keys.iter().map(|(key, inner)| (key, self.samples(inner, stray))).collect();
                let least = each.iter().filter(|(key, _)| list(&part["required"]).contains(&json!(key)));
                let least: Json = least.map(|(key, samples)| (key.as_str(), samples[0].clone())).collect();
                let with = |key: &str, value: Json| {
                    let mut table = least.clone();
                    table[key] = value;
                    table
                };
                let is_new = keys.len() > 1 && stray.insert(keys.keys().cloned().collect());
                let all =
                    each.into_iter().flat_map(|(key, samples)| samples.into_iter().map(|sample| with(key, sample)));
                [least.clone()].into_iter().chain(all).chain(is_new.then(|| with(&"z".repeat(40), json!(1)))).collect()
            }
            (Some("object"), _) => vec![json!({ "a": self.samples(&part["additionalProperties"], stray)[0] })],
            (Some("array"), _) if part["items"].is_array() => {
                vec![list(&part["items"]).iter().map(|item| self.samples(item, stray).remove(0)).collect()]
            }
            (Some("array"), _) => {
                let length = part["minItems"].as_u64().unwrap_or(1) as usize;
                self.samples(&part["items"], stray).into_iter().map(|item| json!(vec![item; length])).collect()
            }
            (Some("string"), _) => vec![json!("a")],
            (Some("boolean"), _) => vec![json!(true)],
            _ if part["const"].is_string() => vec![part["const"].clone()],
            _ if part["enum"].is_array() => list(&part["enum"]).into(),
            _ => vec![json!(1)],
        }
    }
}

fn as_json(value: &Value) -> Json {
    match value {
        Value::Number(number) => json!(number.to_f64()),
        Value::List(items) => items.iter().map(as_json).collect(),
        Value::Table(entries) => entries.iter().map(|(key, value)| (key.clone(), as_json(value))).collect(),
        plain => json!(plain),
    }
}

#[test]
fn the_loader_reads_all_that_the_schema_offers_and_has_no_other_keys() {
    let schema = Schema::new();
    let mut tables = BTreeSet::new();
    let samples = schema.samples(&schema.0, &mut tables);
    let mut listed = BTreeSet::new();
    assert!(samples.len() > 1000);
    for level in samples.iter().filter(|level| level.get("include").or(level.get("scripts")).is_none()) {
        for problem in problems(&level.to_string()) {
            if let Some((_, keys)) = problem.split_once("zzz`; the choices are ") {
                listed.insert(
                    keys.split(", ").map(String::from).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>(),
                );
            } else {
                let misread =
                    ["expected", "unknown key", "is missing", "not a choice", "needs a value", "takes no value"];
                assert!(!misread.iter().any(|words| problem.contains(words)), "{level}: {problem}");
            }
        }
    }
    // Files are merged before the compiler sees them, so it does not list these two.
    // It never sees the `if` and `reason` of a prop, a verb or a recipe either.
    let own = |keys: Vec<String>| {
        let is_gated = keys.contains(&"reason".into());
        let is_loaders =
            |key: &str| ["include", "$schema"].contains(&key) || (is_gated && ["if", "reason"].contains(&key));
        keys.into_iter().filter(|key| !is_loaders(key)).collect()
    };
    assert_eq!(listed, tables.into_iter().map(own).collect());
}

#[test]
fn the_schema_allows_real_levels_and_not_their_slips() {
    let schema = Schema::new();
    let texts = (0..10).map(crate::random::level_text).chain([BUILTIN_LEVEL.into()]);
    let levels = texts.map(|text| compile(&Rules::standard(), &text));
    for mut level in levels.map(|content| as_json(&Value::from_bytes(content.as_bytes()).unwrap())) {
        // The loader makes this of a goal, and no file has it.
        level.as_object_mut().unwrap().remove("tickwire:code");
        assert!(schema.allows(&schema.0, &level), "{level}");
    }
    for prop in [
        json!({ "kind": "dor" }),
        json!({ "kind": "door", "on": true }),
        json!({ "kind": "door", "style": "swing" }),
        json!({ "kind": "relay", "outputs": [{ "action": "open" }] }),
    ] {
        assert!(!schema.allows(&schema.0, &json!({ "prop": [prop] })), "{prop}");
    }
}

#[test]
fn a_levels_ids_are_offered_as_completions() {
    let schema = Sandbox::with_vault().json(&["schema", "vault.toml"], 0);
    assert!(list(&schema["definitions"]["item"]["anyOf"][0]["enum"]).contains(&json!("brass_key")));
}
