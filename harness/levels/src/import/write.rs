//! Values as TOML that a person would be content to read and to compare.

use std::fmt::Write;

use tickwire_sim::Value;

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

/// Whether a letter could end a line, or change how one is shown.
fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub(super) fn comment(line: &str) -> String {
    let safe = |letter: char| if is_unsafe(letter) { letter.escape_default().to_string() } else { letter.into() };
    format!("# {}", line.chars().map(safe).collect::<String>()).trim_end().to_owned() + "\n"
}

fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for letter in text.chars() {
        let _ = match letter {
            '"' | '\\' => write!(out, "\\{letter}"),
            '\n' => write!(out, "\\n"),
            _ if is_unsafe(letter) => write!(out, "\\u{:04x}", u32::from(letter)),
            _ => out.write_char(letter),
        };
    }
    out + "\""
}

pub(super) fn key(key: &str) -> String {
    let is_bare = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if is_bare { key.into() } else { quoted(key) }
}

fn inline(value: &Value) -> String {
    match value {
        Value::Null => "{}".into(),
        Value::Text(text) => quoted(text),
        Value::List(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Table(entries) => {
            let entries = entries.iter().map(|(name, value)| format!("{} = {}", key(name), inline(value)));
            format!("{{ {} }}", entries.collect::<Vec<_>>().join(", "))
        }
        plain => plain.to_string(),
    }
}

/// `key = value` lines. A long list has a line for each item, and so has a drawing.
pub(super) fn lines<'a>(entries: impl IntoIterator<Item = &'a (String, Value)>) -> String {
    let line = |(name, value): &(String, Value)| {
        let whole = format!("{} = {}\n", key(name), inline(value));
        if value.items().is_empty() || (whole.len() <= WIDTH && name != "rows") {
            return whole;
        }
        let items = value.items().iter().map(|item| format!("    {},\n", inline(item)));
        format!("{} = [\n{}]\n", key(name), items.collect::<String>())
    };
    entries.into_iter().map(line).collect()
}

/// How an imported level's first comment begins.
pub const MARK: &str = "Written by `import`";

pub(super) fn level(document: &Document, skipped: &[(String, usize)]) -> String {
    let mut out =
        comment(&format!("{MARK}, which will write over it. Edit the source or the mapping, or include this file."));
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
