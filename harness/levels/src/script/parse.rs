//! Reads a script's lines, then checks them against each other.

use std::collections::BTreeMap;
use std::ops::Range;

use tickwire_sim::{Content, Control, PlayerId, Refusal, Rules, Severity, Tag, Tick};

use super::expect::Fact;
use super::words::{Fault, Words};
use super::{Act, Expectation, Script, Standing, Step};
use crate::files::{Diagnostic, Diagnostics, Source};

/// Reading stops after this many bad lines, since each may search all of a level's ids for the nearest.
const MAX_FAULTS: usize = 100;

struct Line {
    tick: Tick,
    step: Step,
    span: Range<usize>,
    /// A prop or recipe that the level lacks.
    unknown: Option<Fault>,
}

/// With the built-in rules, any other phase or reason is a slip.
fn is_strict(rules: &Rules) -> bool {
    rules.versions().game == "tickwire"
}

fn line(words: &mut Words<'_>, rules: &Rules) -> Result<Line, Fault> {
    let (tick, start, mut unknown) = (words.number("a tick's number, `always` or `never`")?, words.last.start, None);
    let who = words.word("a seat such as p0, or `expect`")?;
    let step = match who.as_str() {
        "expect" => Step::Expect(Expectation::parse(words, is_strict(rules))?),
        _ if tick == 0 => return Err((start..words.last.end, "the first tick that takes commands is 1".into())),
        "trigger" => Step::Control(Control::Trigger { name: Tag::new(&words.word("the trigger's name")?) }),
        _ => {
            let hint = |(span, message): Fault| (span, message + "; a line can also go on with `expect` or `trigger`");
            let seat = words.as_seat(&who).map_err(hint)?;
            match words.peek().filter(|word| word == "join" || word == "leave").and_then(|_| words.next()).as_deref() {
                Some("leave") => Step::Control(Control::Leave { seat }),
                Some(_) => {
                    let player = PlayerId(words.optional("the player's identity, a number")?.unwrap_or(seat.into()));
                    Step::Control(Control::Join { seat, player })
                }
                None => Step::Seat(seat, Act::parse(words, rules, &mut unknown)?),
            }
        }
    };
    let span = start..words.last.end;
    words.finish().map(|()| Line { tick, step, span, unknown })
}

pub(super) fn parse(source: Source, rules: &Rules, content: &Content, players: u8) -> Result<Script, Diagnostics> {
    let (mut lines, mut found, mut offset) = (Vec::new(), Vec::new(), 0);
    let mut standing = Vec::new();
    for text in source.text().split('\n') {
        let mut words = Words::new(content, text, offset);
        offset += text.len() + 1;
        if words.peek().is_some_and(|word| word == "always" || word == "never") && found.len() < MAX_FAULTS {
            match Standing::parse(&mut words, source.text(), is_strict(rules)) {
                Ok(line) => standing.push(line),
                Err((span, message)) => found.push(source.error(span, message)),
            }
            continue;
        }
        match words.peek().filter(|_| found.len() < MAX_FAULTS).map(|_| line(&mut words, rules)) {
            Some(Ok(line)) => lines.push(line),
            Some(Err((span, message))) => found.push(source.error(span, message)),
            None => {}
        }
    }
    if lines.is_empty() && standing.is_empty() && found.is_empty() {
        found.push(source.error(0..0, "the script is empty; a line looks like `1 p0 use door`"));
    }
    found.extend(cross_check(&source, &lines, players));
    let found: Diagnostics = found.into_iter().collect();
    if found.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(found);
    }
    let mut steps = BTreeMap::<Tick, Vec<_>>::new();
    lines.into_iter().for_each(|line| steps.entry(line.tick).or_default().push((line.step, line.span)));
    Ok(Script { source, steps, standing, warnings: found, held: BTreeMap::new() })
}

fn cross_check(source: &Source, lines: &[Line], players: u8) -> Vec<Diagnostic> {
    let (mut found, mut first, mut seats) = (Vec::new(), BTreeMap::new(), (1_u64 << players.min(63)) - 1);
    let mut expected = Vec::new();
    for Line { tick, step, .. } in lines {
        match step {
            Step::Control(Control::Join { seat, .. }) => seats |= 1 << seat,
            Step::Expect(Expectation::Player(seat, Fact::Refused(Some(reason)))) => {
                expected.push((*tick, *seat, reason.as_str()))
            }
            _ => {}
        }
    }
    for Line { tick, step, span, unknown } in lines {
        let (Step::Seat(seat, _) | Step::Expect(Expectation::Player(seat, _)) | Step::Control(Control::Leave { seat })) =
            step
        else {
            continue;
        };
        if seats >> seat & 1 == 0 {
            seats |= 1 << seat;
            let message =
                format!("nobody is in seat {seat}; pass `--players {}`, or add a `p{seat} join` line", seat + 1);
            found.push(source.error(span.clone(), message));
        }
        let Step::Seat(_, act) = step else { continue };
        if let Some(earlier) = first.insert((*tick, *seat, act.channel()), span.start) {
            let (what, line) = (act.channel(), source.line_of(earlier));
            found.push(
                source
                    .error(span.clone(), format!("p{seat} has two {what} on tick {tick}; the other is on line {line}")),
            );
        }
        let is_craft = matches!(act, Act::Craft(_));
        let (severity, refusal) =
            if is_craft { (Severity::Warning, Refusal::RecipeNotFound) } else { (Severity::Error, Refusal::NoTarget) };
        if let Some((span, message)) = unknown.as_ref().filter(|_| !expected.contains(&(*tick, *seat, refusal.name())))
        {
            found.push(source.diagnostic(severity, span.clone(), message));
        }
    }
    found
}
