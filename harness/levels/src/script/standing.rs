//! `always` and `never` lines: expectations for every tick, whoever is playing.

use std::ops::Range;

use tickwire_sim::World;

use super::expect::Expectation;
use super::words::{Fault, Words};

pub(super) struct Standing {
    /// Whether its clauses must all hold, or must not all hold.
    is_wanted: bool,
    /// Each expectation, and whether it is meant as written or with `not`.
    clauses: Vec<(Expectation, bool)>,
    pub(super) span: Range<usize>,
}

impl Standing {
    /// `text` is the whole file.
    pub(super) fn parse(words: &mut Words<'_>, text: &str, strict: bool) -> Result<Self, Fault> {
        let is_wanted = words.one_of("`always` or `never`", &["always", "never"])? == "always";
        let (start, mut spans) = (words.last.start, Vec::new());
        let mut clause = words.last.end..words.last.end;
        while let Some(word) = words.next() {
            if word == "and" && words.last.len() == word.len() {
                spans.push(std::mem::replace(&mut clause, words.last.end..words.last.end));
            }
            clause.end = words.last.end;
        }
        let parse = |span: Range<usize>| {
            let mut words = Words::new(words.content, &text[span.clone()], span.start);
            let is_plain = words.peek().filter(|word| word == "not").and_then(|_| words.next()).is_none();
            let expectation = Expectation::parse(&mut words, strict)?;
            words.finish().map(|()| (expectation, is_plain))
        };
        let clauses = spans.into_iter().chain([clause]).map(parse).collect::<Result<_, _>>()?;
        Ok(Self { is_wanted, clauses, span: start..words.last.end })
    }

    /// What is so, if that breaks the line. A line about an empty seat is not broken.
    pub(super) fn breach(&self, world: &World) -> Option<String> {
        let (mut all_hold, mut found) = (true, Vec::new());
        for (expectation, is_plain) in &self.clauses {
            let (holds, what) = expectation.check(world).ok()?;
            all_hold &= holds == *is_plain;
            found.push(what);
        }
        (all_hold != self.is_wanted).then(|| found.join(" and "))
    }
}
