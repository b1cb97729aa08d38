//! Lays out values as TOML that a person would be content to read and to compare.

use tickwire_sim::Value;

use crate::files::toml_text::{inline, is_unsafe, key};

const WIDTH: usize = 120;

/// A level, with a comment for each prop.
pub(super) struct Document {
    pub(super) level: Value,
    pub(super) prop_comments: Vec<String>,
}

pub(super) fn table<const N: usize>(entries: [(&str, Value); N]) -> Value {
    Value::Table(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

pub(super) fn text(text: impl Into<String>) -> Value {
    Value::Text(text.into())
}

pub(super) fn comment(line: &str) -> String {
    let safe = |letter: char| if is_unsafe(letter) { letter.escape_default().to_string() } else { letter.into() };
    format!("# {}", line.chars().map(safe).collect::<String>()).trim_end().to_owned() + "\n"
}

/// `key = value` lines. A long list has a line for each item, and so has a grid of tiles.
pub(super) fn lines<'a>(entries: impl IntoIterator<Item = &'a (String, Value)>) -> String {
    entries.into_iter().map(|(name, value)| key_value(name, value)).collect()
}

fn key_value(name: &str, value: &Value) -> String {
    let whole = format!("{} = {}\n", key(name), inline(value));
    if value.items().is_empty() || (whole.len() <= WIDTH && name != "rows") {
        return whole;
    }
    let items = value.items().iter().map(|item| format!("    {},\n", inline(item)));
    format!("{} = [\n{}]\n", key(name), items.collect::<String>())
}

/// All of a level but its first line.
pub(super) fn level(document: &Document, skipped: &[(String, usize)]) -> String {
    let mut out = String::new();
    if !skipped.is_empty() {
        out += "#\n# Left out or approximated:\n";
        out.extend(skipped.iter().map(|(what, count)| comment(&format!("{count:>6}  {what}"))));
    }
    let is_table = |value: &Value| matches!(value, Value::Table(_));
    let is_section = |entry: &&(String, Value)| {
        is_table(&entry.1) || (!entry.1.items().is_empty() && entry.1.items().iter().all(is_table))
    };
    let (sections, plain): (Vec<_>, Vec<_>) = document.level.entries().iter().partition(is_section);
    out += &format!("\n{}", lines(plain));
    for (name, value) in sections {
        if is_table(value) {
            out += &format!("\n[{}]\n{}", key(name), lines(value.entries()));
        }
        for (at, entry) in value.items().iter().enumerate() {
            let remark = document.prop_comments.get(at).filter(|_| name == "prop").map(|line| comment(line));
            let (grids, own): (Vec<_>, Vec<_>) =
                entry.entries().iter().partition(|own| name == "room" && own.0 == "tiles");
            out += &format!("\n{}[[{}]]\n{}", remark.unwrap_or_default(), key(name), lines(own));
            let grids = grids.into_iter().flat_map(|(_, grids)| grids.items());
            out.extend(grids.map(|grid| format!("\n[[room.tiles]]\n{}", lines(grid.entries()))));
        }
    }
    out
}
