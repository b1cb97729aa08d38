//! `always` and `never` lines: expectations for every tick, whoever is playing.

use std::ops::Range;

use tickwire_sim::World;

use super::expect::Expectation;
use super::tokens::{ParseError, Tokens};

struct Clause {
    expectation: Expectation,
    is_negated: bool,
}

impl Clause {
    fn parse(mut tokens: Tokens<'_>, strict: bool) -> Result<Self, ParseError> {
        let is_negated = tokens.peek().is_some_and(|word| word == "not");
        if is_negated {
            tokens.next();
        }
        let expectation = Expectation::parse(&mut tokens, strict)?;
        tokens.finish()?;
        Ok(Self { expectation, is_negated })
    }
}

pub(super) struct Invariant {
    /// Whether its clauses must all hold, or must not all hold.
    is_always: bool,
    clauses: Vec<Clause>,
    pub(super) span: Range<usize>,
}

impl Invariant {
    /// `text` is the whole file.
    pub(super) fn parse(tokens: &mut Tokens<'_>, text: &str, strict: bool) -> Result<Self, ParseError> {
        let is_always = tokens.one_of("`always` or `never`", &["always", "never"])? == "always";
        let start = tokens.last.start;
        let mut spans = Vec::new();
        let mut clause = tokens.last.end..tokens.last.end;
        while let Some(word) = tokens.next() {
            if word == "and" && tokens.last.len() == word.len() {
                spans.push(std::mem::replace(&mut clause, tokens.last.end..tokens.last.end));
            }
            clause.end = tokens.last.end;
        }
        spans.push(clause);
        let parse =
            |span: Range<usize>| Clause::parse(Tokens::new(tokens.content, &text[span.clone()], span.start), strict);
        let clauses = spans.into_iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Self { is_always, clauses, span: start..tokens.last.end })
    }

    /// What is so, if that breaks the line. A line about an empty seat is not broken.
    pub(super) fn violation(&self, world: &World) -> Option<String> {
        let mut all_hold = true;
        let mut found = Vec::new();
        for Clause { expectation, is_negated } in &self.clauses {
            let (holds, what) = expectation.check(world).ok()?;
            all_hold &= holds != *is_negated;
            found.push(what);
        }
        (all_hold != self.is_always).then(|| found.join(" and "))
    }
}
