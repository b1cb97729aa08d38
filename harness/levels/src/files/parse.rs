//! TOML and JSON as a [`Value`], with where each part of it was written.
//!
//! Numbers go from their decimal text straight to fixed point, so no float ever decides a level. Text is composed, so an
//! accent is the same however it was typed.

use std::collections::VecDeque;
use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use tickwire_sim::{Fx, Path, Step, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::Node;
use super::outline::{Counts, MAX_DEPTH, outline_json, outline_toml, too_deep};
use super::unicode::nfc;
use super::{Diagnostic, Source};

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

    /// Each [`part`](Self::part), without end.
    pub(super) fn into_parts(self) -> impl Iterator<Item = Self> {
        let alone = self.alone();
        self.parts.into_iter().chain(std::iter::repeat(alone))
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

/// Stretches of a file's props that have yet to be parsed. The parser takes thirty times the room of its text, so it has
/// them one at a time.
pub(super) type Runs = VecDeque<Range<usize>>;

#[cfg(feature = "import")]
pub(crate) fn parse(source: &Source) -> Parsed {
    let ((value, location), runs) = parse_but_runs(source, 0, &mut Counts::default())?;
    let mut whole = Node { value, location };
    add_runs(&mut whole, std::slice::from_ref(source), &mut [runs])?;
    Ok((whole.value, whole.location))
}

/// `counts` are those of the level's files so far.
pub(super) fn parse_but_runs(
    source: &Source,
    file: u32,
    counts: &mut Counts,
) -> Result<((Value, Location), Runs), Diagnostic> {
    let text = source.text();
    let named_json = source.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    if named_json || text.trim_start().starts_with('{') {
        outline_json(source, counts)?;
        let reader = Reader { source, file, skips: &[] };
        let strict = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &strict);
        let parsed =
            parsed.map_err(|error| syntax_error(source, error.range().start..error.range().end, error.kind()))?;
        let whole = parsed.value.map_or_else(|| reader.table(0..0, []), |value| reader.json(&value, 0))?;
        return Ok((whole, Runs::new()));
    }
    let runs = outline_toml(source, counts)?;
    let (mut rest, mut skips, mut taken) = (String::new(), Vec::new(), 0);
    for run in &runs {
        rest += &text[taken..run.start];
        skips.push((rest.len(), run.end - rest.len()));
        taken = run.end;
    }
    let rest = if runs.is_empty() { text } else { &(rest + &text[taken..]) };
    Ok((Reader { source, file, skips: &skips }.document(rest)?, runs.into()))
}

/// Parses each file's runs into their places among a level's props.
pub(super) fn add_runs(level: &mut Node, sources: &[Source], runs: &mut [Runs]) -> Result<(), Diagnostic> {
    let Value::Table(entries) = &mut level.value else { return Ok(()) };
    for ((key, list), Location { parts, .. }) in entries.iter_mut().zip(&mut level.location.parts) {
        let (true, Value::List(props)) = (key.eq_ignore_ascii_case("prop"), list) else { continue };
        for (later, place) in std::mem::take(props).into_iter().zip(std::mem::take(parts)) {
            let (file, source) = (place.file, &sources[place.file as usize]);
            while let Some(run) = runs[file as usize].pop_front_if(|run| run.start < place.span().start) {
                let (value, location) =
                    Reader { source, file, skips: &[(0, run.start)] }.document(&source.text()[run])?;
                let (_, list) = Node { value, location }.into_entries().pop().unwrap_or_default();
                for Node { value, location } in list.into_items() {
                    props.push(value);
                    parts.push(location);
                }
            }
            props.push(later);
            parts.push(place);
        }
    }
    Ok(())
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
    if let Some(cause) = error.excerpt.as_ref().and_then(|excerpt| excerpt.text.chars().find_map(culprit)) {
        error.message += &format!("; this line has {cause}");
    }
    error
}

struct Reader<'a> {
    source: &'a Source,
    file: u32,
    /// Where the text that is being parsed leaves some of the file out, and by how much it is behind from there on.
    skips: &'a [(usize, usize)],
}

impl Reader<'_> {
    fn in_file(&self, span: Range<usize>) -> Range<usize> {
        let behind =
            self.skips[..self.skips.partition_point(|skip| skip.0 <= span.start)].last().map_or(0, |skip| skip.1);
        span.start + behind..span.end + behind
    }

    fn document(&self, text: &str) -> Parsed {
        let wrong = |error: toml::de::Error| {
            syntax_error(self.source, self.in_file(error.span().unwrap_or(0..0)), error.message())
        };
        self.toml_table(0..0, DeTable::parse(text).map_err(wrong)?.into_inner(), 0)
    }

    fn location(&self, span: Range<usize>, parts: Vec<Location>) -> Location {
        Location { file: self.file, start: span.start as u32, end: span.end as u32, parts }
    }

    fn leaf(&self, span: Range<usize>, value: Option<Value>) -> Parsed {
        let wrong = || self.source.error(span.clone(), "expected a number between -2147483647 and 2147483647");
        Ok((value.ok_or_else(wrong)?, self.location(span, Vec::new())))
    }

    fn list(&self, span: Range<usize>, items: impl Iterator<Item = Parsed>) -> Parsed {
        let (mut values, mut parts) =
            (Vec::with_capacity(items.size_hint().0), Vec::with_capacity(items.size_hint().0));
        for item in items {
            let (value, location) = item?;
            values.push(value);
            parts.push(location);
        }
        Ok((Value::List(values), self.location(span, parts)))
    }

    fn table(&self, span: Range<usize>, entries: impl IntoIterator<Item = (String, Range<usize>, Parsed)>) -> Parsed {
        let entries = entries.into_iter();
        let (mut values, mut parts) =
            (Vec::with_capacity(entries.size_hint().0), Vec::with_capacity(entries.size_hint().0));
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
        Some(depth + 1).filter(|&depth| depth <= MAX_DEPTH).ok_or_else(|| too_deep(self.source, span.clone()))
    }

    fn toml_table(&self, span: Range<usize>, table: DeTable<'_>, depth: usize) -> Parsed {
        self.table(
            span,
            table
                .into_iter()
                .map(|(key, value)| (key.get_ref().to_string(), self.in_file(key.span()), self.toml(value, depth))),
        )
    }

    fn toml(&self, value: Spanned<DeValue<'_>>, depth: usize) -> Parsed {
        let span = self.in_file(value.span());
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
