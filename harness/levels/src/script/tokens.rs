//! One line of a script, taken a word at a time. Double quotes keep spaces and `#` inside a word.

use std::fmt::Display;
use std::ops::Range;
use std::str::FromStr;

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::limits::SEATS;
use tickwire_sim::{Content, ItemId, PropId, RoomId};

use crate::files::unicode::{explain_confusable, nfc, skeleton};

pub(super) struct ParseError {
    /// The bytes of the file that it is about.
    pub(super) span: Range<usize>,
    pub(super) message: String,
}

#[derive(Clone)]
pub(super) struct Tokens<'a> {
    pub(super) content: &'a Content,
    /// What is left of the line, and where in the file that begins.
    rest: &'a str,
    offset: usize,
    /// The word last taken.
    pub(super) last: Range<usize>,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(content: &'a Content, line: &'a str, offset: usize) -> Self {
        Self { content, rest: line, offset, last: offset..offset }
    }

    /// The next word, and the bytes of what is left that it takes up.
    fn split(&self) -> Option<(&'a str, Range<usize>)> {
        let text = self.rest.trim_start();
        let start = self.rest.len() - text.len();
        if let Some((word, _)) = text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')) {
            return Some((word, start..start + word.len() + 2));
        }
        let word = text.split(|letter: char| letter.is_whitespace() || letter == '#').next()?;
        (!word.is_empty()).then_some((word, start..start + word.len()))
    }

    pub(super) fn peek(&self) -> Option<String> {
        self.split().map(|(word, _)| nfc(word.trim_ascii()).to_ascii_lowercase())
    }

    /// The next word, in lower case.
    pub(super) fn next(&mut self) -> Option<String> {
        let word = self.peek()?;
        let (_, span) = self.split()?;
        self.last = self.offset + span.start..self.offset + span.end;
        self.rest = &self.rest[span.end..];
        self.offset = self.last.end;
        Some(word)
    }

    pub(super) fn error(&self, message: impl Display) -> ParseError {
        ParseError { span: self.last.clone(), message: message.to_string() }
    }

    pub(super) fn word(&mut self, what: &str) -> Result<String, ParseError> {
        self.next().ok_or_else(|| self.error(format_args!("the line ends too early: expected {what} after this")))
    }

    pub(super) fn number<T: FromStr>(&mut self, what: &str) -> Result<T, ParseError> {
        let word = self.word(what)?;
        let parsed = word.parse().ok().or_else(|| word.strip_suffix(".0")?.parse().ok());
        parsed.ok_or_else(|| self.error(format_args!("expected {what}, but found `{word}`")))
    }

    pub(super) fn optional<T: FromStr>(&mut self, what: &str) -> Result<Option<T>, ParseError> {
        self.peek().map(|_| self.number(what)).transpose()
    }

    /// One of some keywords.
    pub(super) fn one_of(&mut self, what: &str, choices: &[&'static str]) -> Result<&'static str, ParseError> {
        let word = self.word(what)?;
        let found = choices.iter().copied().find(|&choice| choice == word);
        found.ok_or_else(|| {
            self.error(format_args!("`{word}` is not {what}{}", did_you_mean(&word, choices.iter().copied())))
        })
    }

    pub(super) fn as_seat(&self, word: &str) -> Result<u8, ParseError> {
        let seat =
            word.strip_prefix('p').and_then(|digits| digits.parse().ok()).filter(|&seat| usize::from(seat) < SEATS);
        seat.ok_or_else(|| self.error(format_args!("expected a seat from p0 to p{}, but found `{word}`", SEATS - 1)))
    }

    pub(super) fn unknown<'n>(&self, noun: &str, word: &str, known: impl Iterator<Item = &'n str>) -> ParseError {
        let known = known.collect::<Vec<_>>();
        let like = skeleton(word);
        let twin = known.iter().find(|id| !(id.is_ascii() && word.is_ascii()) && skeleton(id) == like);
        let hint = twin.map_or_else(
            || did_you_mean(word, known.iter().copied()),
            |twin| format!("; {}", explain_confusable(word, twin)),
        );
        self.error(format_args!("the level has no {noun} `{word}`{hint}"))
    }

    pub(super) fn as_prop(&self, word: &str) -> Result<PropId, ParseError> {
        let known = self.content.props().filter_map(|prop| self.content.prop_id(prop));
        self.content.find_prop(word).ok_or_else(|| self.unknown("prop", word, known))
    }

    pub(super) fn item(&mut self) -> Result<ItemId, ParseError> {
        let word = self.word("an item")?;
        self.content
            .find_item(&word)
            .ok_or_else(|| self.unknown("item", &word, self.content.items().map(|(_, item)| &*item.id)))
    }

    pub(super) fn room(&mut self) -> Result<RoomId, ParseError> {
        let word = self.word("a room")?;
        self.content
            .find_room(&word)
            .ok_or_else(|| self.unknown("room", &word, self.content.rooms().map(|(_, room)| &*room.id)))
    }

    pub(super) fn finish(&mut self) -> Result<(), ParseError> {
        self.next().map_or(Ok(()), |extra| Err(self.error(format_args!("`{extra}` is one word too many"))))
    }
}
