//! Writes inputs down as script lines.
//!
//! A [`Scribe`] gives back the input that its lines stand for. Playing that one, and not the one asked for, makes the
//! script repeat the run exactly, even where a line only comes close.

use std::collections::BTreeMap;
use std::fmt;

use tickwire_sim::{ActorId, Angle, Button, Command, Control, Fx, Input, PropId, Tag, Thing, Tick, Value, Vec3, View};

use super::actions::{Act, Held};
use super::words::Words;

/// How far a facing can be from the way that a seat walks before it is worth a `face` line.
const GLANCE: Angle = Angle(512);

/// What a line does.
#[derive(Clone, Debug, PartialEq)]
pub enum Doing {
    Move(Vec3),
    /// Changes another held control.
    Hold(String),
    Command(String),
}

/// One line of a script.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub tick: Tick,
    pub seat: u8,
    pub doing: Doing,
}

impl fmt::Display for Doing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Move(direction) => write!(f, "move {} {}", direction.x, direction.y),
            Self::Hold(words) | Self::Command(words) => f.write_str(words),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} p{} {}", self.tick, self.seat, self.doing)
    }
}

/// A direction to two decimal places.
pub fn rounded(direction: Vec3) -> Vec3 {
    let round = |part: Fx| format!("{part:.2}").parse().unwrap_or(part);
    Vec3::flat(round(direction.x), round(direction.y))
}

/// Takes down what the seats of one world do, tick by tick.
#[derive(Debug, Default)]
pub struct Scribe {
    /// Whether to keep every digit of a movement and a facing.
    is_exact: bool,
    pub lines: Vec<Line>,
    /// Each seat's held controls, and its last `move`.
    held: BTreeMap<u8, (Held, Vec3)>,
}

impl Scribe {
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
                self.held.remove(&seat);
                (seat, "leave".into())
            }
            _ => return,
        };
        self.lines.push(Line { tick: view.tick() + 1, seat, doing: Doing::Command(words) });
    }

    /// Notes a seat's input on the world's next tick. A command that has no script form is left out.
    pub fn input(&mut self, view: &View, seat: u8, wanted: &Input) -> Input {
        let Some(actor) = view.player_in(seat).map(ActorId::from) else { return Input::default() };
        let (held, moving) = self.held.entry(seat).or_default();
        let mut write = |held: &mut Held, doing: Doing| {
            let (text, mut unknown) = (doing.to_string(), None);
            let mut words = Words::new(view.content(), &text, 0);
            let act = Act::parse(&mut words, view.rules(), &mut unknown).ok()?;
            words.finish().ok().filter(|()| unknown.is_none())?;
            self.lines.push(Line { tick: view.tick() + 1, seat, doing });
            act.apply(held, view, actor)
        };
        let direction = if self.is_exact { wanted.movement() } else { rounded(wanted.movement()) };
        if std::mem::replace(moving, direction) != direction {
            write(held, Doing::Move(direction));
        }
        let slack = if self.is_exact { Angle(0) } else { GLANCE };
        let is_turned = |facing: &Angle| held.input.facing().is_none_or(|old| old.between(*facing).0 > slack.0);
        if let Some(facing) = wanted.facing().filter(|to| is_turned(to) || wanted.pitch() != held.input.pitch()) {
            let pitch = Fx::int(wanted.pitch().into()) * Fx::int(360) / Fx::int(256);
            write(held, Doing::Hold(format!("face {} {pitch}", facing.to_degrees())));
        }
        for (button, words) in [
            (Button::Crouch, ["stand", "crouch"]),
            (Button::Interact, ["release", "press"]),
            (Button::Peek, ["unpeek", "peek"]),
        ] {
            if wanted.holds(button) != held.input.holds(button) {
                write(held, Doing::Hold(words[usize::from(wanted.holds(button))].into()));
            }
        }
        let words = wanted.command().and_then(Result::ok).map(|command| command_words(view, &command));
        let command = words.and_then(|words| write(held, Doing::Command(words)));
        command.map_or(held.input, |command| held.input.with(command))
    }
}

/// A name as one word.
fn word(name: &str) -> String {
    if name.contains(|letter: char| letter.is_whitespace() || letter == '#') {
        format!("\"{name}\"")
    } else {
        name.into()
    }
}

fn prop_word(view: &View, id: PropId) -> String {
    let prop = view.prop(id);
    let named = prop.as_ref().and_then(|prop| prop.template()).unwrap_or(id);
    let unnamed = if prop.is_some_and(|prop| prop.kind() == "pile") { "pile" } else { "nothing" };
    word(view.content().prop_id(named).unwrap_or(unnamed))
}

fn actor_word(view: &View, actor: ActorId) -> String {
    view.seat_of(actor).map_or_else(|| "enemy".into(), |seat| format!("p{seat}"))
}

fn field_words(value: &Value, words: &mut String) {
    match value {
        Value::Null => {}
        Value::List(items) => items.iter().for_each(|item| field_words(item, words)),
        Value::Table(entries) => entries.iter().for_each(|(_, item)| field_words(item, words)),
        Value::Text(text) => *words += &format!(" {}", word(text)),
        plain => *words += &format!(" {plain}"),
    }
}

/// A command as a script would give it.
pub fn command_words(view: &View, command: &Command) -> String {
    let content = view.content();
    let tag = |tag: Tag| word(content.word(tag).unwrap_or("unknown"));
    let optional = |number: u32, usual: u32| if number == usual { String::new() } else { format!(" {number}") };
    match *command {
        Command::Verb { verb, target, detail } => {
            let slot = (detail & 0xffff).checked_sub(1).map(|slot| format!(" {slot}{}", optional(detail >> 16, 0)));
            format!("{} {}{}", tag(verb), prop_word(view, target), slot.unwrap_or_default())
        }
        Command::Craft { recipe, count } => {
            let id = content.recipes().nth(recipe.index()).map_or("nothing", |(_, recipe)| &recipe.id);
            format!("craft {}{}", word(id), optional(count.into(), 1))
        }
        Command::Attack { target: Thing::Prop(prop) } => format!("attack {}", prop_word(view, prop)),
        Command::Attack { target: Thing::Actor(actor) } => format!("attack {}", actor_word(view, actor)),
        Command::Equip { slot } => format!("equip {slot}"),
        Command::Unequip { place } => format!("unequip {}", tag(place)),
        Command::Drop { slot, count } => format!("drop {slot}{}", optional(count, 0)),
        Command::Give { to, slot, count } => format!("give {} {slot}{}", actor_word(view, to), optional(count, 0)),
        Command::Rotate { by } => format!("rotate {}", by.to_degrees()),
        // The rest are written as their name and then their fields.
        _ => {
            let (mut words, fields) = match (view.rules().describe_command(content, command), content.describe(command))
            {
                (Some((name, fields)), _) => (name.into(), fields),
                (None, Ok(Value::Text(name))) => (name, Value::Null),
                (None, described) => described.unwrap_or_default().entries().first().cloned().unwrap_or_default(),
            };
            field_words(&fields, &mut words);
            words
        }
    }
}
