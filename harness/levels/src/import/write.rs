//! Values as TOML that a person would be content to read and to compare. `toml_writer` quotes and escapes, and the
//! layout is chosen here.

use std::fmt;

use tickwire_sim::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder, TomlWrite, WriteTomlValue};

use crate::files::printable::is_terminal_control;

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
    is_terminal_control(letter) || letter == '\u{feff}'
}

pub(super) fn comment(line: &str) -> String {
    let safe = |letter: char| if is_unsafe(letter) { letter.escape_default().to_string() } else { letter.into() };
    format!("# {}", line.chars().map(safe).collect::<String>()).trim_end().to_owned() + "\n"
}

/// TOML allows these letters as they are, and the writer leaves them so. In double quotes any letter can be escaped.
fn escape_unsafe(toml: &str) -> String {
    let mut out = String::with_capacity(toml.len());
    for letter in toml.chars() {
        if is_unsafe(letter) {
            out += &format!("\\u{:04x}", u32::from(letter));
        } else {
            out.push(letter);
        }
    }
    out
}

pub(super) fn key(key: &str) -> String {
    let builder = TomlKeyBuilder::new(key);
    escape_unsafe(&builder.as_unquoted().unwrap_or_else(|| builder.as_basic()).to_toml_key())
}

/// A value on one line. Numbers keep their decimal text, so that no float decides a level.
struct Inline<'a>(&'a Value);

impl WriteTomlValue for Inline<'_> {
    fn write_toml_value<W: TomlWrite + ?Sized>(&self, out: &mut W) -> fmt::Result {
        match self.0 {
            Value::Bool(flag) => out.value(flag),
            Value::Int(whole) => out.value(whole),
            Value::Number(number) => write!(out, "{number}"),
            Value::Text(text) => out.value(TomlStringBuilder::new(text).as_basic()),
            Value::List(items) => out.value(items.iter().map(Inline).collect::<Vec<_>>()),
            Value::Null => {
                out.open_inline_table()?;
                out.close_inline_table()
            }
            Value::Table(entries) => {
                out.open_inline_table()?;
                for (at, (name, value)) in entries.iter().enumerate() {
                    if at > 0 {
                        out.val_sep()?;
                    }
                    write!(out, " {} = ", key(name))?;
                    out.value(Inline(value))?;
                }
                out.space()?;
                out.close_inline_table()
            }
        }
    }
}

fn inline(value: &Value) -> String {
    escape_unsafe(&Inline(value).to_toml_value())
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
