//! Keys and values as TOML on one line. `toml_writer` quotes and escapes them.

use std::fmt;

use tickwire_sim::Value;
use toml_writer::{ToTomlKey, ToTomlValue, TomlKeyBuilder, TomlStringBuilder, TomlWrite, WriteTomlValue};

use super::printable::is_terminal_control;

/// Whether a letter could end a line, or change how one is shown.
pub(crate) fn is_unsafe(letter: char) -> bool {
    is_terminal_control(letter) || letter == '\u{feff}'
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

/// A key, in quotes if it needs them.
pub fn key(key: &str) -> String {
    let builder = TomlKeyBuilder::new(key);
    escape_unsafe(&builder.as_unquoted().unwrap_or_else(|| builder.as_basic()).to_toml_key())
}

/// Numbers keep their decimal text, so that no float decides a level.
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

/// A value on one line.
pub fn inline(value: &Value) -> String {
    escape_unsafe(&Inline(value).to_toml_value())
}
