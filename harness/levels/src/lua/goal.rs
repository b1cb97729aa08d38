//! A level's `goal`. It is written as a test script's `always` line is, and compiled as a gate is.

use tickwire_sim::Fx;
use tickwire_sim::internal::{Call, Handler, Occasion, Op, did_you_mean};

use super::coder::Coder;
use super::handlers::Located;
use super::syntax::{Span, Word};
use super::types::Type;

const ABOUT_PLAYERS: [&str; 7] = ["at", "doing", "has", "health", "height", "in", "wields"];
/// How near counts as at a place, unless the goal says.
const NEAR: Fx = Fx::milli(10);
const MOST_WORDS: usize = 1024;

/// Double quotes keep an id with spaces whole.
fn words_of(goal: &str) -> Vec<String> {
    let parts = goal.split('"').enumerate();
    let words = parts.flat_map(|(at, part)| if at % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
    words.map(str::to_ascii_lowercase).collect()
}

struct Clause<'c, 'a> {
    coder: &'c mut Coder<'a>,
    span: Span,
}

impl Clause<'_, '_> {
    fn id(&mut self, text: &str, noun: &'static str) -> Type {
        self.coder.id(Word { text: text.into(), span: self.span }, noun)
    }

    fn push(&mut self, op: Op) -> usize {
        self.coder.push(op, 0, self.span)
    }

    fn number(&mut self, word: &str) -> Result<(), String> {
        self.push(Op::Number(word.parse().map_err(|_| format!("expected a number, but found `{word}`"))?));
        Ok(())
    }

    fn operate(&mut self, call: Call, count: usize) {
        self.coder.operate(call, count, self.span);
    }

    fn player(&mut self, seat: u8) {
        self.push(Op::Number(Fx::int(seat.into())));
        self.operate(Call::InSeat, 1);
    }

    /// Whether a player is within a distance of a point, along some axes.
    fn near(&mut self, seat: u8, axes: &[Call], numbers: &[&str]) -> Result<(), String> {
        self.push(Op::Number(Fx::ZERO));
        for (&axis, number) in axes.iter().zip(numbers) {
            for _ in 0..2 {
                self.player(seat);
                self.operate(axis, 1);
                self.number(number)?;
                self.operate(Call::Subtract, 2);
            }
            self.operate(Call::Multiply, 2);
            self.operate(Call::Add, 2);
        }
        self.operate(Call::Sqrt, 1);
        self.number(numbers.get(axes.len()).unwrap_or(&&*NEAR.to_string()))?;
        self.operate(Call::AtMost, 2);
        Ok(())
    }

    fn of_player(&mut self, seat: u8, words: &[&str]) -> Result<(), String> {
        let (call, item, noun, wanted) = match *words {
            ["at", _, _] | ["at", _, _, _] => return self.near(seat, &[Call::X, Call::Y], &words[1..]),
            ["height", _] | ["height", _, _] => return self.near(seat, &[Call::Z], &words[1..]),
            ["in", room] => (Call::Room, None, Some("room"), Some(room)),
            ["doing", activity] => (Call::Activity, None, Some("word"), Some(activity)),
            ["health", health] => (Call::Health, None, None, Some(health)),
            ["has", item, count] => (Call::InSlots, Some(item), None, Some(count)),
            ["wields", item] => (Call::Wields, Some(item), None, None),
            [word, ..] if !ABOUT_PLAYERS.contains(&word) => {
                return Err(format!("a goal cannot ask `{word}` of a player{}", did_you_mean(word, ABOUT_PLAYERS)));
            }
            _ => return Err("write as in `p0 in ROOM`, `p0 has ITEM COUNT` or `p0 at X Y DISTANCE`".into()),
        };
        self.player(seat);
        let item = item.map(|item| self.id(item, "item"));
        self.operate(call, 1 + usize::from(item.is_some()));
        match (wanted, noun) {
            (None, _) => return Ok(()),
            (Some(id), Some(noun)) => _ = self.id(id, noun),
            (Some(number), None) => self.number(number)?,
        }
        self.operate(Call::Equal, 2);
        Ok(())
    }

    /// One about an empty seat is false, with `not` or without.
    fn whole(&mut self, words: &[&str]) -> Result<(), String> {
        let (is_opposite, words) = words.strip_prefix(&["not"]).map_or((false, words), |rest| (true, rest));
        let seat = words.first().and_then(|word| word.strip_prefix('p')?.parse::<u8>().ok());
        let mut skip = None;
        match (words, seat) {
            ([prop, "is", phase], _) => {
                let arguments = [self.id(prop, "prop"), self.id(phase, "phase")];
                self.coder.call(Call::Is, &arguments, self.span);
            }
            (["fact", name, value], _) => {
                let name = self.id(name, "word");
                self.coder.call(Call::Fact, &[name], self.span);
                self.number(value)?;
                self.operate(Call::Equal, 2);
            }
            ([_, rest @ ..], Some(seat)) => {
                self.player(seat);
                skip = Some(self.push(Op::And(0)));
                self.of_player(seat, rest)?;
            }
            _ => return Err("write as in `fact NAME 1 and PROP is open and not p0 in ROOM`".into()),
        }
        if is_opposite {
            self.operate(Call::Not, 1);
        }
        skip.into_iter().for_each(|skip| self.coder.land(skip));
        Ok(())
    }
}

impl Coder<'_> {
    pub(super) fn goal(&mut self, goal: &str, span: Span) -> Located {
        let words = words_of(goal);
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        if words.len() > MOST_WORDS {
            self.error(span, format_args!("a goal can have {MOST_WORDS} words"));
        }
        let mut skips = Vec::new();
        self.code.clear();
        for (at, clause) in words[..words.len().min(MOST_WORDS)].split(|&word| word == "and").enumerate() {
            skips.extend((at > 0).then(|| self.push(Op::And(0), 0, span)));
            if let Err(message) = (Clause { coder: self, span }).whole(clause) {
                self.error(span, format_args!("in `{}`: {message}", clause.join(" ")));
            }
        }
        for skip in skips {
            self.land(skip);
        }
        let quoted = words.iter().map(|&word| if word.contains(' ') { format!("\"{word}\"") } else { word.into() });
        let text = Some(Vec::from_iter(quoted).join(" "));
        let handler = Handler { on: Occasion::Goal, of: Vec::new(), text, number: None, takes: 0, code: Vec::new() };
        self.finish(handler, Vec::new(), span)
    }
}
