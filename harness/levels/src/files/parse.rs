//! TOML and JSON as a [`Value`], with where each part of it was written.
//!
//! Numbers go from their decimal text straight to fixed point, so no float ever decides a level. Text is composed, so an
//! accent is the same however it was typed.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use tickwire_sim::{Fx, Path, Step, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use super::unicode::nfc;
use super::{Diagnostic, Source};

/// Deeper nesting could be compiled but not read back from a replay.
const MAX_DEPTH: usize = 32;

/// Where a value was written, with the same for each of its items or entries. An entry's place is its key's.
#[derive(Clone, Default)]
pub(crate) struct Location {
    pub(super) file: u32,
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) parts: Vec<Location>,
}

impl Location {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(super) fn start_of(file: u32) -> Self {
        Self { file, ..Self::default() }
    }

    /// The same place, with no parts.
    pub(super) fn alone(&self) -> Self {
        Self { parts: Vec::new(), ..*self }
    }

    /// What nobody wrote has no parts of its own.
    pub(super) fn part(&self, at: usize) -> &Self {
        self.parts.get(at).unwrap_or(self)
    }

    /// The deepest part of a path that was written, in the value that this is the location of.
    pub(crate) fn find(&self, mut value: &Value, path: &Path) -> &Self {
        let mut location = self;
        for step in &path.0 {
            let part = match step {
                Step::Index(index) => value.items().get(*index).map(|item| (*index, item)),
                Step::Key(key) => {
                    let at =
                        |same: fn(&str, &str) -> bool| value.entries().iter().rposition(|entry| same(&entry.0, key));
                    at(|a, b| a == b).or_else(|| at(str::eq_ignore_ascii_case)).map(|at| (at, &value.entries()[at].1))
                }
            };
            let Some((at, inner)) = part else { break };
            value = inner;
            location = location.part(at);
        }
        location
    }
}

type Parsed = Result<(Value, Location), Diagnostic>;

pub(crate) fn parse(source: &Source, file: u32) -> Parsed {
    let text = source.text();
    let reader = Reader { source, file };
    let named_json = source.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if named_json || text.trim_start().starts_with('{') {
        let strict = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &strict);
        let parsed =
            parsed.map_err(|error| syntax_error(source, error.range().start..error.range().end, error.kind()))?;
        parsed.value.map_or_else(|| reader.table(0..0, []), |value| reader.json(&value, 0))
    } else {
        reader.refuse_deep_toml()?;
        let table = DeTable::parse(text)
            .map_err(|error| syntax_error(source, error.span().unwrap_or(0..0), error.message()))?;
        reader.toml_table(0..0, table.into_inner(), 0)
    }
}

/// A word processor's characters look like the plain ones, so the parser's own message would not help.
pub(crate) fn syntax_error(source: &Source, span: Range<usize>, message: impl std::fmt::Display) -> Diagnostic {
    let mut error = source.error(span, message);
    let culprit = |letter: char| match letter {
        '\u{2018}'..='\u{201f}' => Some("a curly quote; type a straight one"),
        '\u{2013}' | '\u{2212}' => Some("a dash; type a hyphen for a minus"),
        '\0' => Some("a zero byte; save the file as UTF-8"),
        '\u{200b}' | '\u{feff}' => Some("an invisible character; type it again"),
        _ => (letter.is_whitespace() && !letter.is_ascii()).then_some("an unusual space; type a plain one"),
    };
    if let Some(cause) = error.excerpt.as_ref().and_then(|(line, _)| line.chars().find_map(culprit)) {
        error.message += &format!("; this line has {cause}");
    }
    error
}

struct Reader<'a> {
    source: &'a Source,
    file: u32,
}

impl Reader<'_> {
    fn location(&self, span: Range<usize>, parts: Vec<Location>) -> Location {
        Location { file: self.file, start: span.start as u32, end: span.end as u32, parts }
    }

    fn leaf(&self, span: Range<usize>, value: Option<Value>) -> Parsed {
        let wrong = || self.source.error(span.clone(), "expected a number between -2147483647 and 2147483647");
        Ok((value.ok_or_else(wrong)?, self.location(span, Vec::new())))
    }

    fn list(&self, span: Range<usize>, items: impl Iterator<Item = Parsed>) -> Parsed {
        let (values, parts) = items.collect::<Result<(Vec<_>, Vec<_>), _>>()?;
        Ok((Value::List(values), self.location(span, parts)))
    }

    fn table(&self, span: Range<usize>, entries: impl IntoIterator<Item = (String, Range<usize>, Parsed)>) -> Parsed {
        let mut values = Vec::new();
        let mut parts = Vec::new();
        for (key, key_span, parsed) in entries {
            let (value, location) = parsed?;
            let is_plain = !matches!(value, Value::List(_) | Value::Table(_));
            parts.push(
                self.location(
                    key_span.start..if is_plain { location.span().end } else { key_span.end },
                    location.parts,
                ),
            );
            values.push((nfc(&key), value));
        }
        Ok((Value::Table(values), self.location(span, parts)))
    }

    fn deeper(&self, span: &Range<usize>, depth: usize) -> Result<usize, Diagnostic> {
        let too_deep = || self.source.error(span.clone(), format_args!("this nests more than {MAX_DEPTH} deep"));
        Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH).ok_or_else(too_deep)
    }

    /// The parser holds every token of a file before it looks at any, at fifty bytes each. This holds none.
    fn refuse_deep_toml(&self) -> Result<(), Diagnostic> {
        let mut brackets = 0_usize;
        let mut dots = 0;
        for token in toml_parser::Source::new(self.source.text()).lex() {
            match token.kind() {
                TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => brackets += 1,
                TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => brackets = brackets.saturating_sub(1),
                TokenKind::Dot => dots += 1,
                TokenKind::Equals | TokenKind::Comma | TokenKind::Newline => dots = 0,
                _ => continue,
            }
            self.deeper(&(token.span().start()..token.span().end()), brackets.max(dots).saturating_sub(1))?;
        }
        Ok(())
    }

    fn toml_table(&self, span: Range<usize>, table: DeTable<'_>, depth: usize) -> Parsed {
        self.table(
            span,
            table.into_iter().map(|(key, value)| (key.get_ref().to_string(), key.span(), self.toml(value, depth))),
        )
    }

    fn toml(&self, value: Spanned<DeValue<'_>>, depth: usize) -> Parsed {
        let span = value.span();
        let depth = self.deeper(&span, depth)?;
        match value.into_inner() {
            DeValue::String(text) => self.leaf(span, Some(Value::Text(nfc(&text)))),
            DeValue::Boolean(flag) => self.leaf(span, Some(Value::Bool(flag))),
            DeValue::Integer(whole) => self.leaf(span, integer(whole.as_str(), whole.radix())),
            DeValue::Float(number) => self.leaf(span, decimal(number.as_str())),
            DeValue::Datetime(_) => Err(self.source.error(span, "a level has no dates; put this in quotes")),
            DeValue::Array(items) => self.list(span, items.into_iter().map(|item| self.toml(item, depth))),
            DeValue::Table(table) => self.toml_table(span, table, depth),
        }
    }

    fn json(&self, value: &ast::Value<'_>, depth: usize) -> Parsed {
        let span = value.start()..value.end();
        let depth = self.deeper(&span, depth)?;
        match value {
            ast::Value::NullKeyword(_) => self.leaf(span, Some(Value::Null)),
            ast::Value::StringLit(text) => self.leaf(span, Some(Value::Text(nfc(&text.value)))),
            ast::Value::BooleanLit(flag) => self.leaf(span, Some(Value::Bool(flag.value))),
            ast::Value::NumberLit(number) => {
                self.leaf(span, integer(number.value, 10).or_else(|| decimal(number.value)))
            }
            ast::Value::Array(array) => self.list(span, array.elements.iter().map(|item| self.json(item, depth))),
            ast::Value::Object(object) => {
                // A generator's null stands for a key that it has no value for.
                let given = object.properties.iter().filter(|entry| !matches!(entry.value, ast::Value::NullKeyword(_)));
                let entry = |entry: &ast::ObjectProp<'_>| {
                    (entry.name.as_str().into(), entry.name.start()..entry.name.end(), self.json(&entry.value, depth))
                };
                self.table(span, given.map(entry))
            }
        }
    }
}

fn integer(digits: &str, radix: u32) -> Option<Value> {
    let whole = i128::from_str_radix(digits, radix).ok();
    whole.filter(|whole| (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(whole)).map(Value::Int)
}

fn decimal(text: &str) -> Option<Value> {
    text.parse::<Fx>().ok().map(Value::Number).or_else(|| integer(text.strip_suffix(".0")?, 10))
}
