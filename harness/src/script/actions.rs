//! What a script can have a seat do: change a held control, or give a command.

use tickwire_sim::limits::CRAFTS_IN_A_ROW;
use tickwire_sim::{
    Angle, Button, Command, Fx, Input, PropId, RecipeId, Request, Rules, Tag, Vec3, World, did_you_mean,
};

use super::words::{Fault, Words};

const KEYWORDS: [&str; 8] = ["move", "face", "crouch", "stand", "craft", "cancel", "join", "leave"];

/// A seat's held controls.
#[derive(Default)]
pub(super) struct Held {
    pub(super) input: Input,
    /// Whether `face` has been used. Until then the seat faces the way that it moves.
    faces: bool,
}

/// A prop as a script names it. Spawned props have no id, so they are found when the line is played.
#[derive(Clone, Copy)]
pub(super) enum Target {
    /// A prop of the level, or the nearest copy of a template.
    Prop(PropId),
    /// The pile of the player in a seat, in the actor's room.
    Pile(u8),
}

impl Target {
    fn find(self, world: &World, seat: u8) -> Option<PropId> {
        let actor = world.player_in(seat)?;
        match self {
            Self::Pile(owner) => world.pile_of(world.player_in(owner)?, world.actor(actor)?.room),
            Self::Prop(prop) if prop == PropId::NONE || world.prop(prop).is_some() => Some(prop),
            Self::Prop(template) => {
                let copies = world.props().filter(|copy| copy.template() == Some(template)).map(|copy| copy.id());
                copies.filter_map(|copy| Some((world.distance_to(actor.into(), copy)?, copy))).min().map(|near| near.1)
            }
        }
    }
}

pub(super) enum Act {
    Move(Vec3),
    Face(Angle, i8),
    Hold(Button, bool),
    Verb(Tag, Target, u32),
    Command(Command),
}

impl Act {
    /// Two acts with one name cannot share a seat and a tick.
    pub(super) fn channel(&self) -> String {
        match self {
            Self::Move(_) => "`move` lines".into(),
            Self::Face(..) => "`face` lines".into(),
            Self::Hold(button, _) => format!("lines for the {button:?} button").to_ascii_lowercase(),
            Self::Verb(..) | Self::Command(_) => "commands".into(),
        }
    }

    pub(super) fn apply(&self, held: &mut Held, world: &World, seat: u8) -> Option<Command> {
        held.input = match *self {
            Self::Move(direction) if held.faces || direction == Vec3::ZERO => held.input.walking(direction),
            Self::Move(direction) => held.input.looking(Angle::of(direction)).walking(direction),
            Self::Face(facing, pitch) => {
                held.faces = true;
                held.input.looking(facing).pitched(pitch)
            }
            Self::Hold(button, down) => held.input.holding(button, down),
            Self::Verb(verb, target, detail) => {
                return Some(Command::Verb { verb, target: target.find(world, seat).unwrap_or(PropId::NONE), detail });
            }
            Self::Command(command) => return Some(command),
        };
        None
    }

    /// A name that the level lacks goes in `unknown` and is sent all the same, so that the refusal can be tested.
    pub(super) fn parse(words: &mut Words<'_>, rules: &Rules, unknown: &mut Option<Fault>) -> Result<Self, Fault> {
        let word = words.word("a command such as `use`")?;
        Ok(match word.as_str() {
            "move" => Self::Move(Vec3::flat(words.number("a number for x")?, words.number("a number for y")?)),
            "face" => {
                let (facing, pitch) = (words.number("an angle in degrees")?, words.optional("a pitch in degrees")?);
                let pitch = (pitch.unwrap_or(Fx::ZERO) / Fx::int(360)).round_scaled(256).clamp(-64, 64);
                Self::Face(Angle::degrees(facing), pitch as i8)
            }
            "crouch" | "stand" => Self::Hold(Button::Crouch, word == "crouch"),
            "cancel" => Self::Command(Command::CancelCraft),
            "craft" => Self::Command(craft(words, unknown)?),
            verb if rules.verbs().any(|known| known == verb) || words.content.word(Tag::new(verb)) == Some(verb) => {
                let target = target(words, unknown)?;
                let (slot, count) = (words.optional("a slot's number")?, words.optional("a count")?);
                Self::Verb(
                    Tag::new(verb),
                    target,
                    slot.map_or(0, |slot| Request::slot_detail(slot, count.unwrap_or(0))),
                )
            }
            _ => {
                let hint = did_you_mean(&word, rules.verbs().chain(KEYWORDS).map(|name| -> &str { name }));
                return Err(words.fault(format_args!("`{word}` is not a command{hint}")));
            }
        })
    }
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

fn target(words: &mut Words<'_>, unknown: &mut Option<Fault>) -> Result<Target, Fault> {
    let name = words.word("a prop's id")?;
    match (words.as_prop(&name), name.strip_prefix("pile.")) {
        (Ok(prop), _) => Ok(Target::Prop(prop)),
        (Err(_), Some(seat)) => words.as_seat(seat).map(Target::Pile),
        (Err(fault), None) => {
            *unknown = Some(fault);
            Ok(Target::Prop(PropId::NONE))
        }
    }
}
