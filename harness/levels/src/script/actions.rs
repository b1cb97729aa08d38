//! What a script can have a seat do: change a held control, or give a command.

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::limits::CRAFTS_IN_A_ROW;
use tickwire_sim::{
    ActorId, Angle, Button, Command, Fx, Input, RecipeId, Request, Rules, Tag, Value, Vec3, View, verbs,
};

use super::targets::{Slot, Target};
use super::words::{Fault, Words};

const KEYWORDS: &[&str] = &[
    "move",
    "face",
    "crouch",
    "stand",
    "press",
    "release",
    "peek",
    "unpeek",
    "craft",
    "cancel",
    "attack",
    "unequip",
    "drop",
    "give",
    "move_slot",
    "select",
    "choose",
    "close",
    "traverse",
    "rotate",
    "let_go",
    "throw",
    "join",
    "leave",
];

/// A seat's held controls.
#[derive(Debug, Default)]
pub(super) struct Held {
    pub(super) input: Input,
    /// Whether `face` has been used. Until then the seat faces the way that it moves.
    faces: bool,
}

/// Makes a command from the world as it is when the line is played.
type Late = Box<dyn Fn(&View, ActorId) -> Command + Send + Sync>;

pub(super) enum Act {
    Move(Vec3),
    Face(Angle, i8),
    Hold(Button, bool),
    Craft(Command),
    Command(Late),
}

fn late(command: impl Fn(&View, ActorId) -> Command + Send + Sync + 'static) -> Act {
    Act::Command(Box::new(command))
}

fn fixed(command: Command) -> Act {
    late(move |_, _| command)
}

impl Act {
    /// Two acts with one name cannot share a seat and a tick.
    pub(super) fn channel(&self) -> String {
        match self {
            Self::Move(_) => "`move` lines".into(),
            Self::Face(..) => "`face` lines".into(),
            Self::Hold(button, _) => format!("lines for the {button:?} button").to_ascii_lowercase(),
            Self::Craft(_) | Self::Command(_) => "commands".into(),
        }
    }

    pub(super) fn apply(&self, held: &mut Held, view: &View, actor: ActorId) -> Option<Command> {
        held.input = match *self {
            Self::Move(direction) if held.faces || direction == Vec3::ZERO => held.input.walking(direction),
            Self::Move(direction) => held.input.looking(Angle::of(direction)).walking(direction),
            Self::Face(facing, pitch) => {
                held.faces = true;
                held.input.looking(facing).pitched(pitch)
            }
            Self::Hold(button, down) => held.input.holding(button, down),
            Self::Craft(command) => return Some(command),
            Self::Command(ref command) => return Some(command(view, actor)),
        };
        None
    }

    /// A name that the level lacks goes in `unknown` and is sent all the same, so that the refusal can be tested.
    pub(super) fn parse(words: &mut Words<'_>, rules: &Rules, unknown: &mut Option<Fault>) -> Result<Self, Fault> {
        let word = words.word("a command such as `use`")?;
        let is_slot = |next: &str| words.content.find_item(next).is_some() || next.parse::<u16>().is_ok();
        let names_item = words.peek().is_some_and(|next| words.content.find_prop(&next).is_none() && is_slot(&next));
        Ok(match word.as_str() {
            "move" => Self::Move(Vec3::flat(words.number("a number for x")?, words.number("a number for y")?)),
            "face" => {
                let (facing, pitch) = (words.number("an angle in degrees")?, words.optional("a pitch in degrees")?);
                let pitch = (pitch.unwrap_or(Fx::ZERO) / Fx::int(360)).round_scaled(256).clamp(-64, 64);
                Self::Face(Angle::degrees(facing), pitch as i8)
            }
            "crouch" | "stand" => Self::Hold(Button::Crouch, word == "crouch"),
            "press" | "release" => Self::Hold(Button::Interact, word == "press"),
            "peek" | "unpeek" => Self::Hold(Button::Peek, word == "peek"),
            "craft" => Self::Craft(craft(words, unknown)?),
            "cancel" => fixed(Command::Cancel),
            "traverse" => fixed(Command::Traverse),
            "grab" if words.peek().is_none() => fixed(Command::Grab),
            "rotate" => fixed(Command::Rotate { by: Angle::degrees(words.number("an angle in degrees")?) }),
            "let_go" => fixed(Command::LetGo),
            "throw" => fixed(Command::Throw),
            name if rules.commands().any(|own| own == name) => fixed(game_command(name, words, rules)?),
            "close" => fixed(Command::Close),
            "select" => fixed(Command::Select { steps: words.number("how many entries to move by")? }),
            "choose" => fixed(Command::Choose { index: words.optional("an entry's number")? }),
            "reload" if words.peek().is_none() => fixed(Command::Reload),
            "unequip" => fixed(Command::Unequip { place: Tag::new(&words.word("a place such as `hand`")?) }),
            "attack" => Target::parse(words, unknown)
                .map(|target| late(move |view, me| Command::Attack { target: target.thing(view, me) }))?,
            "equip" if names_item => {
                Slot::parse(words).map(|slot| late(move |view, me| Command::Equip { slot: slot.of_actor(view, me) }))?
            }
            "drop" | "give" | "move_slot" => handling(&word, words)?,
            verb if rules.verbs().any(|known| known == verb) || words.content.word(Tag::new(verb)) == Some(verb) => {
                verb_command(Tag::new(verb), words, unknown)?
            }
            _ => {
                let hint = did_you_mean(
                    &word,
                    rules.verbs().chain(rules.commands()).chain(KEYWORDS.iter().copied()).map(|name| -> &str { name }),
                );
                return Err(words.fault(format_args!("`{word}` is not a command{hint}")));
            }
        })
    }
}

/// Each word is one of its fields, in order.
fn game_command(name: &str, words: &mut Words<'_>, rules: &Rules) -> Result<Command, Fault> {
    let field = |word: String| {
        let number = word.parse().map(Value::Int).ok().or_else(|| word.parse().map(Value::Number).ok());
        number.or_else(|| word.parse().map(Value::Bool).ok()).unwrap_or(Value::Text(word))
    };
    let fields = Value::List(std::iter::from_fn(|| words.next()).map(field).collect());
    rules.read_command(words.content, name, &fields).map_err(|cause| words.fault(format_args!("in `{name}`, {cause}")))
}

fn verb_command(verb: Tag, words: &mut Words<'_>, unknown: &mut Option<Fault>) -> Result<Act, Fault> {
    let target = Target::parse(words, unknown)?;
    let (slot, count) = (words.peek().map(|_| Slot::parse(words)).transpose()?, words.optional("a count")?);
    let is_own_slot = [verbs::DEPOSIT, verbs::SELL].contains(&verb);
    Ok(late(move |view, actor| {
        let target = target.prop(view, actor);
        let slot = slot.map(|slot| if is_own_slot { slot.of_actor(view, actor) } else { slot.of_prop(view, target) });
        Command::Verb { verb, target, detail: slot.map_or(0, |slot| Request::slot_detail(slot, count.unwrap_or(0))) }
    }))
}

fn handling(word: &str, words: &mut Words<'_>) -> Result<Act, Fault> {
    let receiver =
        (word == "give").then(|| words.word("a seat such as p1").and_then(|seat| words.as_seat(&seat))).transpose()?;
    let slot = Slot::parse(words)?;
    if word == "move_slot" {
        let to = words.number("the slot to move to")?;
        return Ok(late(move |view, actor| Command::MoveSlot { from: slot.of_actor(view, actor), to }));
    }
    let count = words.optional("a count")?.unwrap_or(0);
    Ok(late(move |view, actor| match (receiver, slot.of_actor(view, actor)) {
        (Some(seat), slot) => Command::Give { to: view.player_in(seat).map_or(actor, ActorId::from), slot, count },
        (None, slot) => Command::Drop { slot, count },
    }))
}

fn craft(words: &mut Words<'_>, unknown: &mut Option<Fault>) -> Result<Command, Fault> {
    let (name, content) = (words.word("a recipe")?, words.content);
    let recipe = content.find_recipe(&name).unwrap_or_else(|| {
        *unknown = Some(words.unknown("recipe", &name, content.recipes().map(|(_, recipe)| &*recipe.id)));
        RecipeId::NONE
    });
    let what = format!("a count from 1 to {CRAFTS_IN_A_ROW}");
    match words.optional(&what)?.unwrap_or(1) {
        count @ 1..=CRAFTS_IN_A_ROW => Ok(Command::Craft { recipe, count }),
        count => Err(words.fault(format_args!("expected {what}, but found `{count}`"))),
    }
}
