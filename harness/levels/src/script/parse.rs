//! Reads a script's lines, then checks them against each other.

use std::collections::BTreeMap;
use std::ops::Range;

use tickwire_sim::{Command, Content, Control, Refusal, Rules, Severity, Tag, Tick};

use super::expect::PlayerExpectation;
use super::seat_line::SeatLine;
use super::tokens::{ParseError, Tokens};
use super::{Action, Cast, Expectation, Invariant, Script, Step};
use crate::files::{Diagnostic, Diagnostics, Source};

/// Reading stops after this many bad lines, since each may search all of a level's ids for the nearest.
const MAX_ERRORS: usize = 100;

struct Line {
    tick: Tick,
    step: Step,
    span: Range<usize>,
    /// A prop or recipe that the level lacks.
    unknown: Option<ParseError>,
    warning: Option<ParseError>,
}

/// With the built-in rules, any other phase or reason is a slip.
pub(super) fn is_strict(rules: &Rules) -> bool {
    rules.versions().game == "tickwire"
}

fn timed_line(mut tokens: Tokens<'_>, rules: &Rules) -> Result<Line, ParseError> {
    let tick = tokens.number("a tick's number, `always` or `never`")?;
    let start = tokens.last.start;
    let who = tokens.word("a seat such as p0, or `expect`")?;
    let step = match who.as_str() {
        "expect" => Step::Expect(Expectation::parse(&mut tokens, is_strict(rules))?),
        _ if tick == 0 => {
            let message = "the first tick that takes commands is 1".into();
            return Err(ParseError { span: start..tokens.last.end, message });
        }
        "trigger" => Step::Control(Control::Trigger { name: Tag::new(&tokens.word("the trigger's name")?) }),
        _ => {
            let seat = tokens.as_seat(&who).map_err(|error| ParseError {
                message: error.message + "; a line can also go on with `expect` or `trigger`",
                ..error
            })?;
            let SeatLine { step, end, unknown, warning } = SeatLine::parse(tokens, rules, seat)?;
            return Ok(Line { tick, step, span: start..end, unknown, warning });
        }
    };
    tokens.finish()?;
    Ok(Line { tick, step, span: start..tokens.last.end, unknown: None, warning: None })
}

pub(super) fn parse(source: Source, rules: &Rules, content: &Content, players: u8) -> Result<Script, Diagnostics> {
    let mut lines = Vec::new();
    let mut invariants = Vec::new();
    let mut found = Vec::new();
    let mut offset = 0;
    for text in source.text().split('\n') {
        let mut tokens = Tokens::new(content, text, offset);
        offset += text.len() + 1;
        let parsed = match tokens.peek().as_deref() {
            _ if found.len() >= MAX_ERRORS => break,
            None => continue,
            Some("always" | "never") => {
                Invariant::parse(&mut tokens, source.text(), is_strict(rules)).map(|line| invariants.push(line))
            }
            Some(_) => timed_line(tokens, rules).map(|line| lines.push(line)),
        };
        if let Err(ParseError { span, message }) = parsed {
            found.push(source.error(span, message));
        }
    }
    if lines.is_empty() && invariants.is_empty() && found.is_empty() {
        found.push(source.error(0..0, "the script is empty; a line looks like `1 p0 use door`"));
    }
    found.extend(cross_check(&source, &lines, players));
    let found: Diagnostics = found.into_iter().collect();
    if found.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(found);
    }
    let mut steps = BTreeMap::<Tick, Vec<_>>::new();
    for line in lines {
        steps.entry(line.tick).or_default().push((line.step, line.span));
    }
    Ok(Script { source, steps, invariants, warnings: found, cast: Cast::default() })
}

fn cross_check(source: &Source, lines: &[Line], players: u8) -> Vec<Diagnostic> {
    let mut taken_seats = (1_u64 << players.min(63)) - 1;
    let mut expected_refusals = Vec::new();
    let mut first_joins = BTreeMap::new();
    for Line { tick, step, .. } in lines {
        match step {
            Step::Control(Control::Join { seat, .. }) if *seat >= players => {
                taken_seats |= 1 << seat;
                first_joins.entry(*seat).and_modify(|first: &mut Tick| *first = (*first).min(*tick)).or_insert(*tick);
            }
            Step::Expect(Expectation::Player(seat, PlayerExpectation::Refused(Some(reason)))) => {
                expected_refusals.push((*tick, *seat, reason.as_str()))
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    let mut used_channels = BTreeMap::new();
    for Line { tick, step, span, unknown, warning } in lines {
        if let Some(ParseError { span, message }) = warning {
            found.push(source.diagnostic(Severity::Warning, span.clone(), message));
        }
        let (Step::Seat(seat, _) | Step::Expect(Expectation::Player(seat, _)) | Step::Control(Control::Leave { seat })) =
            step
        else {
            continue;
        };
        if taken_seats >> seat & 1 == 0 {
            taken_seats |= 1 << seat;
            let message =
                format!("nobody is in seat {seat}; pass `--players {}`, or add a `p{seat} join` line", seat + 1);
            found.push(source.error(span.clone(), message));
        }
        if let Some(joins) = first_joins.get(seat).copied().filter(|joins| joins > tick) {
            first_joins.remove(seat);
            let message = format!("nobody is in seat {seat} until tick {joins}; pass `--players {}`", seat + 1);
            found.push(source.diagnostic(Severity::Warning, span.clone(), message));
        }
        let Step::Seat(_, action) = step else { continue };
        if let Some(earlier) = used_channels.insert((*tick, *seat, action.channel()), span.start) {
            let line = source.line_of(earlier);
            let message = format!("p{seat} has two {} on tick {tick}; the other is on line {line}", action.channel());
            found.push(source.error(span.clone(), message));
        }
        let (severity, refusal) = match action {
            Action::Command(Command::Craft { .. }) => (Severity::Warning, Refusal::RecipeNotFound),
            _ => (Severity::Error, Refusal::NoTarget),
        };
        if let Some(ParseError { span, message }) = unknown
            && !expected_refusals.contains(&(*tick, *seat, refusal.name()))
        {
            found.push(source.diagnostic(severity, span.clone(), message));
        }
    }
    found
}
