//! What a script can have a seat do: change a held control, or give a command.

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::limits::CRAFTS_IN_A_ROW;
use tickwire_sim::{
    ActorId, Angle, Button, Command, Fx, Input, RecipeId, Request, Rules, Tag, Value, Vec3, View, verbs,
};

use super::journey::Destination;
use super::targets::{Slot, Target};
use super::tokens::{ParseError, Tokens};

/// The built-in words that are not also built-in verbs.
pub(super) const KEYWORDS: &[&str] = &[
    "move",
    "goto",
    "jump",
    "face",
    "crouch",
    "stand",
    "press",
    "release",
    "peek",
    "unpeek",
    "controls",
    "craft",
    "cancel",
    "attack",
    "shoot",
    "consume",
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
#[derive(Clone, Debug, Default)]
pub(super) struct Held {
    pub(super) input: Input,
    /// Whether `face` has been used. Until then the seat faces the way that it moves.
    has_facing: bool,
}

/// Makes a command from the world as it is when the line is played.
type DeferredCommand = Box<dyn Fn(&View, ActorId) -> Command + Send + Sync>;

pub(super) enum Action {
    Move(Vec3),
    GoTo(Destination),
    Face { facing: Angle, pitch: i8 },
    Hold { button: Button, is_down: bool },
    GameControls([u8; Input::GAME_BYTES]),
    Command(Command),
    Deferred(DeferredCommand),
}

fn deferred(command: impl Fn(&View, ActorId) -> Command + Send + Sync + 'static) -> Action {
    Action::Deferred(Box::new(command))
}

impl Action {
    /// Two actions on one channel cannot share a seat and a tick.
    pub(super) fn channel(&self) -> String {
        match self {
            Self::Move(_) | Self::GoTo(_) => "`move` or `goto` lines".into(),
            Self::Face { .. } => "`face` lines".into(),
            Self::Hold { button, .. } => format!("lines for the {button:?} button").to_ascii_lowercase(),
            Self::GameControls(_) => "`controls` lines".into(),
            Self::Command(_) | Self::Deferred(_) => "commands".into(),
        }
    }

    pub(super) fn apply(&self, held: &mut Held, view: &View, actor: ActorId) -> Option<Command> {
        held.input = match *self {
            Self::Move(direction) if held.has_facing || direction == Vec3::ZERO => held.input.walking(direction),
            Self::Move(direction) => held.input.looking(Angle::of(direction)).walking(direction),
            Self::GoTo(_) => held.input,
            Self::Face { facing, pitch } => {
                held.has_facing = true;
                held.input.looking(facing).pitched(pitch)
            }
            Self::Hold { button, is_down } => held.input.holding(button, is_down),
            Self::GameControls(bytes) => held.input.with_game_controls(bytes),
            Self::Command(command) => return Some(command),
            Self::Deferred(ref command) => return Some(command(view, actor)),
        };
        None
    }

    /// A built-in word, or failing that a verb. A name that the level lacks goes in `unknown`.
    pub(super) fn built_in(
        word: &str,
        tokens: &mut Tokens<'_>,
        rules: &Rules,
        unknown: &mut Option<ParseError>,
    ) -> Result<Self, ParseError> {
        let is_slot = |next: &str| tokens.content.find_item(next).is_some() || next.parse::<u16>().is_ok();
        let names_item = tokens.peek().is_some_and(|next| tokens.content.find_prop(&next).is_none() && is_slot(&next));
        Ok(match word {
            "move" => Self::Move(Vec3::flat(tokens.number("a number for x")?, tokens.number("a number for y")?)),
            "goto" => Self::GoTo(Destination::parse(tokens, unknown)?),
            "jump" => Self::Command(Command::Jump),
            "shoot" => Self::Command(Command::Shoot),
            "face" => {
                let facing = Angle::degrees(tokens.number("an angle in degrees")?);
                let degrees = tokens.optional("a pitch in degrees")?.unwrap_or(Fx::ZERO);
                Self::Face { facing, pitch: (degrees / Fx::int(360)).round_scaled(256).clamp(-64, 64) as i8 }
            }
            "crouch" | "stand" => Self::Hold { button: Button::Crouch, is_down: word == "crouch" },
            "press" | "release" => Self::Hold { button: Button::Interact, is_down: word == "press" },
            "peek" | "unpeek" => Self::Hold { button: Button::Peek, is_down: word == "peek" },
            "controls" => {
                let mut bytes = [0; Input::GAME_BYTES];
                for byte in &mut bytes {
                    *byte = tokens.number("one of six numbers from 0 to 255")?;
                }
                Self::GameControls(bytes)
            }
            "craft" => Self::Command(craft(tokens, unknown)?),
            "cancel" => Self::Command(Command::Cancel),
            "traverse" => Self::Command(Command::Traverse),
            "grab" if tokens.peek().is_none() => Self::Command(Command::Grab),
            "rotate" => Self::Command(Command::Rotate { by: Angle::degrees(tokens.number("an angle in degrees")?) }),
            "let_go" => Self::Command(Command::LetGo),
            "throw" => Self::Command(Command::Throw),
            "close" => Self::Command(Command::Close),
            "select" => Self::Command(Command::Select { steps: tokens.number("how many entries to move by")? }),
            "choose" => Self::Command(Command::Choose { index: tokens.optional("an entry's number")? }),
            "reload" if tokens.peek().is_none() => Self::Command(Command::Reload),
            "unequip" => Self::Command(Command::Unequip { place: Tag::new(&tokens.word("a place such as `hand`")?) }),
            "attack" => {
                let target = Target::parse(tokens, unknown)?;
                deferred(move |view, actor| Command::Attack { target: target.thing(view, actor) })
            }
            "equip" if names_item => {
                let slot = Slot::parse(tokens)?;
                deferred(move |view, actor| Command::Equip { slot: slot.of_actor(view, actor) })
            }
            "consume" => {
                let slot = Slot::parse(tokens)?;
                deferred(move |view, actor| Command::Consume { slot: slot.of_actor(view, actor) })
            }
            "drop" => {
                let slot = Slot::parse(tokens)?;
                let count = tokens.optional("a count")?.unwrap_or(0);
                deferred(move |view, actor| Command::Drop { slot: slot.of_actor(view, actor), count })
            }
            "give" => give(tokens)?,
            "move_slot" => {
                let slot = Slot::parse(tokens)?;
                let to = tokens.number("the slot to move to")?;
                deferred(move |view, actor| Command::MoveSlot { from: slot.of_actor(view, actor), to })
            }
            _ => verb(word, tokens, rules, unknown)?,
        })
    }
}

/// Each word is one of its fields, in order.
pub(super) fn game_command(name: &str, tokens: &mut Tokens<'_>, rules: &Rules) -> Result<Action, ParseError> {
    if let Some((_, count)) = tokens.content.commands().filter(|own| own.0 == name).max() {
        let numbers = (0..count).map(|_| tokens.number("a whole number")).collect::<Result<Vec<i32>, _>>()?;
        return Ok(Action::Command(tokens.content.command(name, &numbers).expect("it has so many numbers")));
    }
    let field = |word: String| {
        let number = word.parse().map(Value::Int).ok().or_else(|| word.parse().map(Value::Number).ok());
        number.or_else(|| word.parse().map(Value::Bool).ok()).unwrap_or(Value::Text(word))
    };
    let fields = Value::List(std::iter::from_fn(|| tokens.next()).map(field).collect());
    let command = rules.read_command(tokens.content, name, &fields);
    command.map(Action::Command).map_err(|cause| tokens.error(format_args!("in `{name}`, {cause}")))
}

pub(super) fn verb(
    name: &str,
    tokens: &mut Tokens<'_>,
    rules: &Rules,
    unknown: &mut Option<ParseError>,
) -> Result<Action, ParseError> {
    let verb = Tag::new(name);
    if !rules.verbs().any(|known| known == name) && tokens.content.word(verb) != Some(name) {
        let known = rules.verbs().chain(rules.commands()).chain(KEYWORDS.iter().copied());
        let of_level = tokens.content.commands().map(|own| own.0);
        let hint = did_you_mean(name, known.map(|name| -> &str { name }).chain(of_level));
        return Err(tokens.error(format_args!("`{name}` is not a command{hint}")));
    }
    let target = Target::parse(tokens, unknown)?;
    let slot = tokens.peek().map(|_| Slot::parse(tokens)).transpose()?;
    let count = tokens.optional("a count")?.unwrap_or(0);
    let is_own_slot = [verbs::DEPOSIT, verbs::SELL].contains(&verb);
    Ok(deferred(move |view, actor| {
        let target = target.prop(view, actor);
        let slot = slot.map(|slot| if is_own_slot { slot.of_actor(view, actor) } else { slot.of_prop(view, target) });
        Command::Verb { verb, target, detail: slot.map_or(0, |slot| Request::slot_detail(slot, count)) }
    }))
}

fn give(tokens: &mut Tokens<'_>) -> Result<Action, ParseError> {
    let receiver = tokens.word("a seat such as p1")?;
    let seat = tokens.as_seat(&receiver)?;
    let slot = Slot::parse(tokens)?;
    let count = tokens.optional("a count")?.unwrap_or(0);
    Ok(deferred(move |view, actor| {
        let to = view.player_in(seat).map_or(actor, ActorId::from);
        Command::Give { to, slot: slot.of_actor(view, actor), count }
    }))
}

fn craft(tokens: &mut Tokens<'_>, unknown: &mut Option<ParseError>) -> Result<Command, ParseError> {
    let name = tokens.word("a recipe")?;
    let content = tokens.content;
    let recipe = content.find_recipe(&name).unwrap_or_else(|| {
        *unknown = Some(tokens.unknown("recipe", &name, content.recipes().map(|(_, recipe)| &*recipe.id)));
        RecipeId::NONE
    });
    let what = format!("a count from 1 to {CRAFTS_IN_A_ROW}");
    match tokens.optional(&what)?.unwrap_or(1) {
        count @ 1..=CRAFTS_IN_A_ROW => Ok(Command::Craft { recipe, count }),
        count => Err(tokens.error(format_args!("expected {what}, but found `{count}`"))),
    }
}
