//! How a mapping's text mentions an entity's fields: `"$field"`, `"$prefix*"`, or `"${field}"` among other text.

use tickwire_sim::Value;

use super::model::{folded, is_same};

pub(super) enum Template<'a> {
    /// A field, or with a `*` at the end all whose names begin so.
    Field(&'a str),
    /// Plain text and fields' names by turns, beginning and ending with plain text.
    Joined(Vec<&'a str>),
}

impl<'a> Template<'a> {
    /// `$$` at the start stands for `$`, and makes all that follows plain.
    pub(super) fn parse(text: &'a str) -> Self {
        match text.trim().strip_prefix('$') {
            Some(rest) if rest.starts_with('$') => return Self::Joined(vec![rest]),
            Some(name) if !name.is_empty() && !name.starts_with('{') => return Self::Field(name),
            _ => {}
        }
        let mut parts = Vec::new();
        let mut rest = text;
        while let Some((plain, (name, after))) =
            rest.split_once("${").and_then(|(plain, more)| Some((plain, more.split_once('}')?)))
        {
            parts.extend([plain, name]);
            rest = after;
        }
        parts.push(rest);
        if let ["", name, ""] = parts[..] { Self::Field(name) } else { Self::Joined(parts) }
    }
}

/// The fields that a mapping's value mentions, at any depth.
pub(super) fn field_references(value: &Value) -> Vec<&str> {
    fn within(text: &str) -> Vec<&str> {
        match Template::parse(text) {
            Template::Field(name) => vec![name],
            Template::Joined(parts) => parts.into_iter().skip(1).step_by(2).collect(),
        }
    }
    let entries = value.entries().iter().flat_map(|(key, value)| [within(key), field_references(value)]).flatten();
    value
        .as_text()
        .into_iter()
        .flat_map(within)
        .chain(value.items().iter().flat_map(field_references))
        .chain(entries)
        .collect()
}

/// Whether a reference takes in a field, or a member of it.
pub(super) fn refers_to(reference: &str, field: &str) -> bool {
    match reference.strip_suffix('*') {
        Some(prefix) => folded(field).starts_with(&folded(prefix)),
        None => is_same(reference, field) || reference.split_once('.').is_some_and(|(outer, _)| is_same(outer, field)),
    }
}

/// A list's items, or the value itself.
pub(super) fn each(value: &Value) -> &[Value] {
    if let Value::List(items) = value { items } else { std::slice::from_ref(value) }
}
