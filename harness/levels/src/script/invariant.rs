//! `always` and `never` lines: expectations for every tick, whoever is playing.

use std::ops::Range;

use tickwire_sim::internal::rules_of;
use tickwire_sim::{Content, World};

use super::expect::Expectation;
use super::parse::is_strict;
use super::tokens::{ParseError, Tokens};

/// One of the parts that `and` joins.
#[derive(Clone, Debug)]
pub struct Clause {
    /// What it is about.
    pub expectation: Expectation,
    /// Whether it begins with `not`.
    pub is_negated: bool,
    /// As it was written.
    pub text: String,
}

impl Clause {
    fn parse(mut tokens: Tokens<'_>, text: &str, strict: bool) -> Result<Self, ParseError> {
        let is_negated = tokens.peek().is_some_and(|word| word == "not");
        if is_negated {
            tokens.next();
        }
        let expectation = Expectation::parse(&mut tokens, strict)?;
        tokens.finish()?;
        Ok(Self { expectation, is_negated, text: text.trim().into() })
    }

    /// One about an empty seat does not hold, with `not` or without.
    pub fn holds(&self, world: &World) -> bool {
        self.expectation.check(world).is_ok_and(|(holds, _)| holds != self.is_negated)
    }
}

pub(super) struct Invariant {
    /// Whether its clauses must all hold, or must not all hold.
    is_always: bool,
    pub(super) clauses: Vec<Clause>,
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
        let parse = |span: Range<usize>| {
            let words = &text[span.clone()];
            Clause::parse(Tokens::new(tokens.content, words, span.start), words, strict)
        };
        let clauses = spans.into_iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Self { is_always, clauses, span: start..tokens.last.end })
    }

    /// What is so, if that breaks the line. A line about an empty seat is not broken.
    pub(super) fn violation(&self, world: &World) -> Option<String> {
        let mut all_hold = true;
        let mut found = Vec::new();
        for Clause { expectation, is_negated, .. } in &self.clauses {
            let (holds, what) = expectation.check(world).ok()?;
            all_hold &= holds != *is_negated;
            found.push(what);
        }
        (all_hold != self.is_always).then(|| found.join(" and "))
    }
}

/// Reads a goal, which is an `always` line without that word. An error says what is wrong with it.
pub fn parse_goal(content: &Content, goal: &str) -> Result<Vec<Clause>, String> {
    let line = format!("always {}", goal.replace(['\n', '\r'], " "));
    let parsed = Invariant::parse(&mut Tokens::new(content, &line, 0), &line, is_strict(&rules_of(content)));
    parsed.map(|line| line.clauses).map_err(|error| error.message)
}
