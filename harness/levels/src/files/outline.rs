//! One pass over a level's tokens, before it is parsed. It holds none of them, where a parser holds them all at fifty bytes each.
//!
//! It refuses what is too deep or too long, and finds the runs of TOML props that can be parsed on their own.

use std::mem::replace;
use std::ops::Range;

use tickwire_sim::limits::{PROPS, RECIPES};
use tickwire_sim::{Rules, Shape, ShapeKey};
use toml_parser::lexer::TokenKind;

use super::{Diagnostic, Source};

/// Deeper nesting could be compiled but not read back from a replay.
pub(super) const MAX_DEPTH: usize = 32;
const RUN_BYTES: usize = 1 << 16;
const LISTS: [(&str, usize); 4] = [("prop", PROPS), ("room", RECIPES), ("item", RECIPES), ("recipe", RECIPES)];

pub(super) fn too_deep(source: &Source, span: Range<usize>) -> Diagnostic {
    source.error(span, format_args!("this nests more than {MAX_DEPTH} deep"))
}

/// How many entries each of [`LISTS`] has had. With no rules, none is refused.
#[derive(Default)]
pub(super) struct Counts {
    rules: Option<Rules>,
    entries: [usize; LISTS.len()],
}

impl Counts {
    pub(super) fn under(rules: &Rules) -> Self {
        Self { rules: Some(rules.clone()), entries: [0; LISTS.len()] }
    }

    fn add(&mut self, source: &Source, list: &str, span: Range<usize>) -> Result<(), Diagnostic> {
        let Some(at) = LISTS.iter().position(|(name, _)| name.eq_ignore_ascii_case(list)) else { return Ok(()) };
        let (noun, limit) = LISTS[at];
        self.entries[at] += 1;
        if self.entries[at] == limit + 1 && self.rules.as_ref().is_some_and(|rules| is_built_in(rules, noun)) {
            return Err(source.error(span, format_args!("the level has more than {limit} {noun}s, which is the limit")));
        }
        Ok(())
    }
}

/// A game's own section can take the name of the items or the recipes.
fn is_built_in(rules: &Rules, noun: &str) -> bool {
    let is_a_def = |shape: &Shape| matches!(shape, Shape::Table("ItemDef" | "RecipeDef", _));
    let is_it = |key: &ShapeKey| key.name == noun && matches!(&key.shape, Shape::List(entry) if is_a_def(entry));
    !["item", "recipe"].contains(&noun) || rules.level_shape().keys().iter().any(is_it)
}

/// Gives stretches of the text that hold whole `[[prop]]` entries and are followed by another. Nothing else can refer to those.
pub(super) fn outline_toml(source: &Source, counts: &mut Counts) -> Result<Vec<Range<usize>>, Diagnostic> {
    let text = source.text();
    let (mut brackets, mut dots) = (0_usize, 0);
    let mut runs = Vec::new();
    let (mut line_start, mut is_in_table) = (None, false);
    let (mut run_start, mut has_had_prop) = (None, false);
    for token in toml_parser::Source::new(text).lex() {
        let span = token.span().start()..token.span().end();
        let is_first_in_line = line_start.is_none();
        match token.kind() {
            TokenKind::Whitespace => continue,
            TokenKind::Newline if brackets == 0 => line_start = None,
            _ => _ = line_start.get_or_insert(span.start),
        }
        match token.kind() {
            TokenKind::LeftSquareBracket if is_first_in_line => {
                let name =
                    text[span.start..].strip_prefix("[[").and_then(first_word).filter(|it| it.1.starts_with("]]"));
                let name = name.map_or("", |(name, _)| name);
                counts.add(source, name, span.clone())?;
                match run_start {
                    _ if name != "prop" && !text[span.start..].starts_with("[[prop.") => run_start = None,
                    Some(start) if name == "prop" && span.start - start >= RUN_BYTES => {
                        runs.push(start..span.start);
                        run_start = Some(span.start);
                    }
                    // The first stays, in case something before it has taken its key.
                    None if name == "prop" && replace(&mut has_had_prop, true) => run_start = Some(span.start),
                    _ => {}
                }
                (brackets, is_in_table) = (1, true);
            }
            TokenKind::LeftCurlyBracket if brackets == 1 && !is_in_table => {
                let key = line_start.and_then(|start| first_word(&text[start..])).filter(|it| it.1.starts_with('='));
                counts.add(source, key.map_or("", |(key, _)| key), span.clone())?;
                brackets += 1;
            }
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => brackets += 1,
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => brackets = brackets.saturating_sub(1),
            TokenKind::Dot => dots += 1,
            TokenKind::Equals | TokenKind::Comma | TokenKind::Newline => dots = 0,
            _ => continue,
        }
        if brackets.max(dots) > MAX_DEPTH {
            return Err(too_deep(source, span));
        }
    }
    Ok(runs)
}

/// The letters that some text begins with, and what follows them and any spaces.
fn first_word(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_at(text.bytes().position(|byte| !byte.is_ascii_alphabetic())?);
    Some((word, rest.trim_ascii_start()))
}

pub(super) fn outline_json(source: &Source, counts: &mut Counts) -> Result<(), Diagnostic> {
    use jsonc_parser::tokens::Token;
    let mut scanner = jsonc_parser::Scanner::new(source.text(), &Default::default());
    let (mut brackets, mut key) = (0_usize, String::new());
    // The parser has the better message for what cannot be scanned.
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::String(text) if brackets == 1 => key = text.into(),
            Token::OpenBrace if brackets == 2 => {
                counts.add(source, &key, scanner.token_start()..scanner.token_end())?;
                brackets += 1;
            }
            Token::OpenBrace | Token::OpenBracket => brackets += 1,
            Token::CloseBrace | Token::CloseBracket => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        if brackets > MAX_DEPTH + 1 {
            return Err(too_deep(source, scanner.token_start()..scanner.token_end()));
        }
    }
    Ok(())
}
