//! Writes inputs down as script lines.
//!
//! A [`ScriptWriter`] gives back the input that its lines stand for. Playing that one, and not the one asked for, makes the
//! script repeat the run exactly, even where a line only comes close.

use std::collections::BTreeMap;

use tickwire_sim::{
    ActorId, Angle, Button, Command, Content, Control, Fx, Input, PropId, Rules, Tag, Thing, Value, Vec3, View,
};

use super::Step;
use super::actions::{Action, Held, KEYWORDS};
use super::seat_line::{BUILT_IN_PREFIX, Owner, SeatLine, VERB_PREFIX};
use super::tokens::Tokens;

/// How far a facing can be from the way that a seat walks before it is worth a `face` line.
const FACING_TOLERANCE: Angle = Angle(512);

/// A direction to two decimal places.
pub fn rounded(direction: Vec3) -> Vec3 {
    let round = |part: Fx| format!("{part:.2}").parse().unwrap_or(part);
    Vec3::flat(round(direction.x), round(direction.y))
}

/// What follows the seat in a line that holds a direction.
pub fn move_words(rules: &Rules, content: &Content, direction: Vec3) -> String {
    built_in(rules, content, format!("move {} {}", direction.x, direction.y))
}

/// The direction that some words hold, if they are the built-in `move`.
pub fn read_move(rules: &Rules, content: &Content, words: &str) -> Option<Vec3> {
    match SeatLine::parse(Tokens::new(content, words, 0), rules, 0).ok()?.step {
        Step::Seat(_, Action::Move(direction)) => Some(direction),
        _ => None,
    }
}

fn owner(rules: &Rules, content: &Content, words: &str) -> Owner {
    let mut tokens = Tokens::new(content, words, 0);
    let word = tokens.next().unwrap_or_default();
    Owner::of(&word, &tokens, rules)
}

/// A built-in line, with its prefix if it would otherwise be read as something of the game's.
pub fn built_in(rules: &Rules, content: &Content, words: String) -> String {
    if owner(rules, content, &words) == Owner::BuiltIn { words } else { format!("{BUILT_IN_PREFIX}{words}") }
}

#[derive(Debug, Default)]
struct SeatState {
    held: Held,
    last_move: Vec3,
}

/// Takes down what the seats of one world do, tick by tick.
#[derive(Debug, Default)]
pub struct ScriptWriter {
    /// Whether to keep every digit of a movement and a facing.
    is_exact: bool,
    /// The script so far.
    pub lines: Vec<String>,
    seats: BTreeMap<u8, SeatState>,
}

impl ScriptWriter {
    /// For inputs that were not chosen by looking at what its lines did.
    pub fn exact() -> Self {
        Self { is_exact: true, ..Self::default() }
    }

    /// Notes a join or a leave on the world's next tick. Call it before that tick's inputs.
    pub fn control(&mut self, view: &View, control: Control) {
        let (seat, words) = match control {
            Control::Join { seat, player } if player.0 == u64::from(seat) => (seat, "join".into()),
            Control::Join { seat, player } => (seat, format!("join {}", player.0)),
            Control::Leave { seat } => {
                self.seats.remove(&seat);
                (seat, "leave".into())
            }
            _ => return,
        };
        self.push(view, seat, &built_in(view.rules(), view.content(), words));
    }

    /// Notes a seat's input on the world's next tick. A command that has no script form is left out.
    pub fn input(&mut self, view: &View, seat: u8, wanted: &Input) -> Input {
        let Some(actor) = view.player_in(seat).map(ActorId::from) else { return Input::default() };
        let direction = if self.is_exact { wanted.movement() } else { rounded(wanted.movement()) };
        if std::mem::replace(&mut self.seat(seat).last_move, direction) != direction {
            self.play(view, seat, actor, &move_words(view.rules(), view.content(), direction));
        }
        let tolerance = if self.is_exact { Angle(0) } else { FACING_TOLERANCE };
        for words in changes(&self.seat(seat).held.input, wanted, tolerance) {
            self.play(view, seat, actor, &built_in(view.rules(), view.content(), words));
        }
        let command = wanted.command().and_then(Result::ok);
        let command = command.and_then(|command| self.play(view, seat, actor, &command_words(view, &command)));
        let held = self.seat(seat).held.input;
        command.map_or(held, |command| held.with(command))
    }

    fn seat(&mut self, seat: u8) -> &mut SeatState {
        self.seats.entry(seat).or_default()
    }

    fn push(&mut self, view: &View, seat: u8, words: &str) {
        self.lines.push(format!("{} p{seat} {words}", view.tick() + 1));
    }

    /// Keeps a line if it reads back without a doubt, and does what a script would do with it.
    fn play(&mut self, view: &View, seat: u8, actor: ActorId, words: &str) -> Option<Command> {
        let line = SeatLine::parse(Tokens::new(view.content(), words, 0), view.rules(), seat).ok()?;
        let SeatLine { step: Step::Seat(_, action), unknown: None, warning: None, .. } = line else { return None };
        self.push(view, seat, words);
        action.apply(&mut self.seat(seat).held, view, actor)
    }
}

/// The lines, other than `move`, that turn one set of held controls into another.
fn changes(held: &Input, wanted: &Input, tolerance: Angle) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(facing) = wanted.facing()
        && (held.facing().is_none_or(|old| old.between(facing).0 > tolerance.0) || wanted.pitch() != held.pitch())
    {
        let pitch = Fx::int(wanted.pitch().into()) * Fx::int(360) / Fx::int(256);
        lines.push(format!("face {} {pitch}", facing.to_degrees()));
    }
    for (button, up, down) in
        [(Button::Crouch, "stand", "crouch"), (Button::Interact, "release", "press"), (Button::Peek, "unpeek", "peek")]
    {
        if wanted.holds(button) != held.holds(button) {
            lines.push(if wanted.holds(button) { down } else { up }.into());
        }
    }
    if wanted.game_controls() != held.game_controls() {
        lines.push(format!("controls {}", wanted.game_controls().map(|byte| byte.to_string()).join(" ")));
    }
    lines
}

/// A name as one word.
pub fn word(name: &str) -> String {
    if name.contains(|letter: char| letter.is_whitespace() || letter == '#') {
        format!("\"{name}\"")
    } else {
        name.into()
    }
}

/// What a line calls a prop. A spawned one is found again as the nearest of its sort.
pub fn prop_word(view: &View, id: PropId) -> String {
    let prop = view.prop(id);
    let named = prop.as_ref().and_then(|prop| prop.template()).unwrap_or(id);
    let unnamed = if prop.is_some_and(|prop| prop.kind() == "pile") { "pile" } else { "nothing" };
    word(view.content().prop_id(named).unwrap_or(unnamed))
}

fn actor_word(view: &View, actor: ActorId) -> String {
    view.seat_of(actor).map_or_else(|| "enemy".into(), |seat| format!("p{seat}"))
}

fn tag_name(content: &Content, tag: Tag) -> &str {
    content.word(tag).unwrap_or("unknown")
}

/// A number that follows, unless it is the usual one.
fn optional(number: u32, usual: u32) -> String {
    if number == usual { String::new() } else { format!(" {number}") }
}

/// Each plain value in some fields, after a space.
fn field_words(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::List(items) => items.iter().map(field_words).collect(),
        Value::Table(entries) => entries.iter().map(|(_, item)| field_words(item)).collect(),
        Value::Text(text) => format!(" {}", word(text)),
        plain => format!(" {plain}"),
    }
}

fn verb_words(view: &View, verb: Tag, target: PropId, detail: u32) -> String {
    let name = tag_name(view.content(), verb);
    let slot = (detail & 0xffff).checked_sub(1).map(|slot| format!(" {slot}{}", optional(detail >> 16, 0)));
    let rest = format!("{}{}", prop_word(view, target), slot.unwrap_or_default());
    let plain = format!("{} {rest}", word(name));
    match owner(view.rules(), view.content(), &plain) {
        Owner::OwnVerb => plain,
        Owner::BuiltIn if !KEYWORDS.contains(&name) => plain,
        _ => format!("{} {rest}", word(&format!("{VERB_PREFIX}{name}"))),
    }
}

/// A command as a script would give it.
pub fn command_words(view: &View, command: &Command) -> String {
    let content = view.content();
    if let Some((name, fields)) = view.rules().describe_command(content, command) {
        return word(name) + &field_words(&fields);
    } else if let Some((name, numbers)) = content.read_command(command) {
        return numbers.iter().fold(word(name), |words, number| format!("{words} {number}"));
    }
    let words = match *command {
        Command::Verb { verb, target, detail } => return verb_words(view, verb, target, detail),
        Command::Craft { recipe, count } => {
            let id = content.recipes().nth(recipe.index()).map_or("nothing", |(_, recipe)| &recipe.id);
            format!("craft {}{}", word(id), optional(count.into(), 1))
        }
        Command::Attack { target: Thing::Prop(prop) } => format!("attack {}", prop_word(view, prop)),
        Command::Attack { target: Thing::Actor(actor) } => format!("attack {}", actor_word(view, actor)),
        Command::Equip { slot } => format!("equip {slot}"),
        Command::Unequip { place } => format!("unequip {}", word(tag_name(content, place))),
        Command::Drop { slot, count } => format!("drop {slot}{}", optional(count, 0)),
        Command::Give { to, slot, count } => format!("give {} {slot}{}", actor_word(view, to), optional(count, 0)),
        Command::Rotate { by } => format!("rotate {}", by.to_degrees()),
        // The rest are written as their name and then their fields.
        _ => match content.describe(command).unwrap_or_default() {
            Value::Text(name) => name,
            variant => variant.entries().iter().map(|(name, fields)| name.clone() + &field_words(fields)).collect(),
        },
    };
    built_in(view.rules(), content, words)
}
