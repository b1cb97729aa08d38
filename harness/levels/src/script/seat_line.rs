//! What follows `TICK pSEAT`, and whose word it is when a game and the built-in rules have the same one.
//!
//! A game's own command comes first, then a game's or a level's own verb on a prop, and then the built-in word. A line that
//! cannot be read as the earlier one is read as the later, so a script keeps its meaning when a name comes to be shared.
//! The prefixes `builtin:` and `verb:` leave no doubt.

use tickwire_sim::props::Plain;
use tickwire_sim::{Control, PlayerId, Rules};

use super::Step;
use super::actions::{self, Action, KEYWORDS};
use super::targets::Target;
use super::tokens::{ParseError, Tokens};

pub(super) const BUILT_IN_PREFIX: &str = "builtin:";
pub(super) const VERB_PREFIX: &str = "verb:";

/// Whose a word is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    GameCommand,
    OwnVerb,
    /// A built-in word, or a verb whose name nothing else has.
    BuiltIn,
}

impl Owner {
    /// The first claim on a word that is followed by `rest`.
    pub(super) fn of(word: &str, rest: &Tokens<'_>, rules: &Rules) -> Self {
        if rules.commands().any(|name| name == word) || rest.content.commands().any(|own| own.0 == word) {
            Self::GameCommand
        } else if KEYWORDS.contains(&word) && is_verb_for_next(word, rest, rules) {
            Self::OwnVerb
        } else {
            Self::BuiltIn
        }
    }
}

fn is_verb_for_next(word: &str, rest: &Tokens<'_>, rules: &Rules) -> bool {
    let is_games = rules.verbs().any(|name| name == word);
    let mut unknown = None;
    match Target::parse(&mut rest.clone(), &mut unknown) {
        Ok(Target::Prop(prop)) if unknown.is_none() => {
            let plain = rest.content.settings_of::<Plain>(prop);
            is_games || plain.is_some_and(|def| def.verbs.iter().any(|own| *own.verb == *word))
        }
        Ok(Target::Pile(_)) => is_games,
        _ => false,
    }
}

pub(super) struct SeatLine {
    pub(super) step: Step,
    /// Where in the file it ends.
    pub(super) end: usize,
    /// A prop or recipe that the level lacks. It is sent all the same, so that the refusal can be tested.
    pub(super) unknown: Option<ParseError>,
    pub(super) warning: Option<ParseError>,
}

impl SeatLine {
    /// Reads all that is left of a line.
    pub(super) fn parse(mut tokens: Tokens<'_>, rules: &Rules, seat: u8) -> Result<Self, ParseError> {
        let word = tokens.word("a command such as `use`")?;
        let read = |owner: Owner, word: &str| Self::parse_as(owner, word, tokens.clone(), rules, seat);
        let owner = Owner::of(&word, &tokens, rules);
        if owner == Owner::GameCommand {
            return read(owner, &word).or_else(|error| match read(Owner::BuiltIn, &word) {
                Ok(line) if line.unknown.is_none() => {
                    let warning = tokens.error(format_args!(
                        "this line does not fit the game's own `{word}`, so it gives the built-in one; to mean that, \
                         write `{BUILT_IN_PREFIX}{word}`"
                    ));
                    Ok(Self { warning: Some(warning), ..line })
                }
                _ => Err(error),
            });
        }
        if let Some(word) = word.strip_prefix(BUILT_IN_PREFIX) {
            return read(Owner::BuiltIn, word);
        }
        if let Some(word) = word.strip_prefix(VERB_PREFIX) {
            return read(Owner::OwnVerb, word);
        }
        read(owner, &word).or_else(|error| {
            let other = read(if owner == Owner::OwnVerb { Owner::BuiltIn } else { Owner::OwnVerb }, &word);
            let is_games_verb = rules.verbs().any(|name| name == word);
            other.ok().filter(|line| line.unknown.is_none() || is_games_verb).ok_or(error)
        })
    }

    fn parse_as(owner: Owner, word: &str, mut tokens: Tokens<'_>, rules: &Rules, seat: u8) -> Result<Self, ParseError> {
        let mut unknown = None;
        let step = match (owner, word) {
            (Owner::GameCommand, _) => Step::Seat(seat, actions::game_command(word, &mut tokens, rules)?),
            (Owner::OwnVerb, _) => Step::Seat(seat, actions::verb(word, &mut tokens, rules, &mut unknown)?),
            (Owner::BuiltIn, "leave") => Step::Control(Control::Leave { seat }),
            (Owner::BuiltIn, "join") => {
                let identity = tokens.optional("the player's identity, a number")?;
                Step::Control(Control::Join { seat, player: PlayerId(identity.unwrap_or(seat.into())) })
            }
            (Owner::BuiltIn, _) => Step::Seat(seat, Action::built_in(word, &mut tokens, rules, &mut unknown)?),
        };
        tokens.finish()?;
        Ok(Self { step, end: tokens.last.end, unknown, warning: None })
    }
}
