//! What players hold and do. Every float is made part of an input here, so none reaches the rules.
//!
//! A command is checked only for its arguments. It runs on a later tick, and ends in a `succeeded` or a `refused` event.

use tickwire_levels::internal::read_command;
use tickwire_sim::{self as sim, Angle, Button, Fx, Input, PropId, Request, Tag, Vec3};

use crate::error::narrow;
use crate::session::Source;
use crate::{ErrorKind, PlayerId, Result, Session, ThingId};

/// What a player holds. It stays so until it is set again, and every press is seen, however short.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// How fast to walk east, from -1 to 1.
    pub move_x: f32,
    /// How fast to walk north, from -1 to 1.
    pub move_y: f32,
    /// Whether the next two count. Otherwise the player faces the way that they walk.
    pub has_facing: bool,
    /// Which way to face: 0 is east and 90 north.
    pub facing_degrees: f32,
    /// How far up to look, from -90 to 90.
    pub pitch_degrees: f32,
    /// The button that does what the prompt says.
    pub interact: bool,
    /// The button for crouching.
    pub crouch: bool,
    /// The button for peeking out of a hiding spot.
    pub peek: bool,
    /// A game's own six bytes of controls, the first in the lowest bits.
    pub game: u64,
}

/// A command that takes no arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Jumps.
    Jump,
    /// Vaults, climbs or slides past what is ahead.
    Traverse,
    /// Takes a menu's selected entry, or a dialogue's first reply or next line.
    Confirm,
    /// Closes a menu or a display.
    Close,
    /// Stops a craft or a hold, or drops from a ledge.
    Cancel,
    /// Shoots along the line of sight.
    Shoot,
    /// Loads the weapon.
    Reload,
    /// Grabs the body on the line of sight.
    Grab,
    /// Lets go of the body that is held.
    LetGo,
    /// Throws it.
    Throw,
}

fn bad(cause: impl std::fmt::Display) -> crate::Error {
    ErrorKind::BadArgument.because(cause)
}

fn fixed(what: &str, number: f32) -> Result<Fx> {
    if number.is_finite() {
        Ok(Fx::from_f64(number.into()))
    } else {
        Err(bad(format_args!("{what} cannot be {number}")))
    }
}

fn angle(what: &str, degrees: f32) -> Result<Angle> {
    fixed(what, degrees).and_then(|_| fixed(what, degrees % 360.0)).map(Angle::degrees)
}

impl Controls {
    fn input(&self) -> Result<Input> {
        let mut input = Input::default();
        if self.has_facing {
            let pitch = fixed("the pitch", self.pitch_degrees)?.clamp(Fx::int(-90), Fx::int(90));
            let steps = (pitch * Fx::int(256)).per(360) + Fx::ONE.half();
            input = input.looking(angle("the facing", self.facing_degrees)?).pitched(steps.floor() as i8);
        }
        let [game @ .., 0, 0] = self.game.to_le_bytes() else { return Err(bad("a game's controls have 48 bits")) };
        Ok(input
            .walking(Vec3::flat(fixed("the movement", self.move_x)?, fixed("the movement", self.move_y)?))
            .holding(Button::Interact, self.interact)
            .holding(Button::Crouch, self.crouch)
            .holding(Button::Peek, self.peek)
            .with_game_controls(game))
    }
}

impl Session {
    /// Sets what a local player holds.
    pub fn set_controls(&mut self, player: PlayerId, controls: &Controls) -> Result<()> {
        if let Source::Stepped(stepper) = &mut self.source {
            stepper.inputs_of(player)?.push(controls.input()?);
            return Ok(());
        }
        Ok(self.driver_mut()?.input(sim::PlayerId(player), controls.input()?)?)
    }

    /// Gives a command that takes no arguments.
    pub fn perform(&mut self, player: PlayerId, command: Command) -> Result<()> {
        let command = match command {
            Command::Jump => sim::Command::Jump,
            Command::Traverse => sim::Command::Traverse,
            Command::Confirm => self.reply_to_line(player).unwrap_or(sim::Command::Choose { index: None }),
            Command::Close => sim::Command::Close,
            Command::Cancel => sim::Command::Cancel,
            Command::Shoot => sim::Command::Shoot,
            Command::Reload => sim::Command::Reload,
            Command::Grab => sim::Command::Grab,
            Command::LetGo => sim::Command::LetGo,
            Command::Throw => sim::Command::Throw,
        };
        self.queue(player, command)
    }

    /// Applies a verb to a prop: `use`, `loot`, `talk`, or any other that `prompts` lists.
    pub fn interact(&mut self, player: PlayerId, verb: &str, prop: ThingId) -> Result<()> {
        self.queue(player, sim::Command::verb(self.word("verb", verb)?, self.prop(prop)?))
    }

    /// Applies `loot`, `deposit`, `buy` or `sell` to one slot, or `enter` or `turn` to a puzzle's number.
    ///
    /// With a count of 0 it buys one, and otherwise takes the whole stack.
    pub fn interact_with_slot(
        &mut self,
        player: PlayerId,
        verb: &str,
        prop: ThingId,
        slot: u32,
        count: u32,
    ) -> Result<()> {
        let detail = Request::slot_detail(narrow("a slot", slot)?, narrow("a count", count)?);
        self.queue(player, sim::Command::Verb { verb: self.word("verb", verb)?, target: self.prop(prop)?, detail })
    }

    /// Strikes or shoots at an actor or a prop.
    pub fn attack(&mut self, player: PlayerId, target: ThingId) -> Result<()> {
        self.queue(player, sim::Command::Attack { target: self.thing(target)? })
    }

    /// Takes an entry of the open menu, or a reply of the dialogue, counting from 0.
    pub fn choose(&mut self, player: PlayerId, index: u32) -> Result<()> {
        let (world, actor) = self.seated(player)?;
        // The list may change before the command runs, so that names the entry or the line, and not only a place.
        let choices: Vec<sim::Command> = match (world.menu(actor), world.dialogue(actor)) {
            (Some(sim::Menu { target, entries, .. }), _) => {
                entries.iter().map(|it| sim::Command::Verb { verb: it.verb, target, detail: it.detail }).collect()
            }
            (None, Some(line)) => (0..=u16::MAX).take(line.enabled.len()).map(|at| line.reply(Some(at))).collect(),
            (None, None) => Vec::new(),
        };
        let missing = || bad(format_args!("there is no choice {index} among {}", choices.len()));
        self.queue(player, *choices.get(index as usize).ok_or_else(missing)?)
    }

    /// Moves the open menu's selection, back if the steps are below 0.
    pub fn select(&mut self, player: PlayerId, steps: i32) -> Result<()> {
        self.queue(player, sim::Command::Select { steps: narrow("a number of steps", steps)? })
    }

    /// Crafts a recipe some times in a row.
    pub fn craft(&mut self, player: PlayerId, recipe: &str, count: u32) -> Result<()> {
        let found = self.view()?.content().find_recipe(recipe);
        let recipe = found.ok_or_else(|| bad(format_args!("the level has no recipe {recipe:?}")))?;
        self.queue(player, sim::Command::Craft { recipe, count: narrow("a count", count)? })
    }

    /// Equips what is in a slot of the inventory.
    pub fn equip(&mut self, player: PlayerId, slot: u32) -> Result<()> {
        self.queue(player, sim::Command::Equip { slot: self.slot(player, slot)? })
    }

    /// Puts what is equipped in a place, such as `hand`, back in the inventory.
    pub fn unequip(&mut self, player: PlayerId, place: &str) -> Result<()> {
        self.queue(player, sim::Command::Unequip { place: self.word("place", place)? })
    }

    /// Uses up one of what is in a slot.
    pub fn consume(&mut self, player: PlayerId, slot: u32) -> Result<()> {
        self.queue(player, sim::Command::Consume { slot: self.slot(player, slot)? })
    }

    /// Drops some of what is in a slot, or with a count of 0, all.
    pub fn drop_items(&mut self, player: PlayerId, slot: u32, count: u32) -> Result<()> {
        self.queue(player, sim::Command::Drop { slot: self.slot(player, slot)?, count })
    }

    /// Hands an actor some of what is in a slot, or with a count of 0, all.
    pub fn give(&mut self, player: PlayerId, actor: ThingId, slot: u32, count: u32) -> Result<()> {
        let sim::Thing::Actor(to) = self.thing(actor)? else {
            return Err(bad(format_args!("thing {actor} is no actor")));
        };
        self.queue(player, sim::Command::Give { to, slot: self.slot(player, slot)?, count })
    }

    /// Moves a stack to another slot, merging or swapping with what is there.
    pub fn move_slot(&mut self, player: PlayerId, slot: u32, other: u32) -> Result<()> {
        self.queue(player, sim::Command::MoveSlot { from: self.slot(player, slot)?, to: narrow("a slot", other)? })
    }

    /// Turns the body that is held, anticlockwise.
    pub fn rotate(&mut self, player: PlayerId, degrees: f32) -> Result<()> {
        self.queue(player, sim::Command::Rotate { by: angle("the turn", degrees)? })
    }

    /// Gives a command as a script writes it, such as `cast 3`. This is how to give a level's or a game's own.
    pub fn perform_text(&mut self, player: PlayerId, words: &str) -> Result<()> {
        let (world, actor) = self.seated(player)?;
        let command = read_command(world, world.seat_of(actor).unwrap_or_default(), words);
        self.queue(player, command.map_err(|why| bad(format_args!("in {words:?}: {why}")))?)
    }

    fn reply_to_line(&self, player: PlayerId) -> Option<sim::Command> {
        let (world, actor) = self.seated(player).ok().filter(|&(world, actor)| world.menu(actor).is_none())?;
        Some(world.dialogue(actor)?.reply(None))
    }

    fn queue(&mut self, player: PlayerId, command: sim::Command) -> Result<()> {
        if let Source::Stepped(stepper) = &mut self.source {
            stepper.inputs_of(player)?.push_command(command);
            return Ok(());
        }
        Ok(self.driver_mut()?.command(sim::PlayerId(player), command)?)
    }

    pub(crate) fn thing(&self, id: ThingId) -> Result<sim::Thing> {
        self.presenter.ids.thing(self.view()?, id)
    }

    pub(crate) fn prop(&self, id: ThingId) -> Result<PropId> {
        self.thing(id)?.prop().ok_or_else(|| bad(format_args!("thing {id} is no prop")))
    }

    pub(crate) fn word(&self, what: &str, word: &str) -> Result<Tag> {
        let is_known = self.view()?.content().word(Tag::new(word)).is_some();
        if is_known { Ok(Tag::new(word)) } else { Err(bad(format_args!("the level has no {what} {word:?}"))) }
    }

    fn slot(&self, player: PlayerId, slot: u32) -> Result<u16> {
        let (world, actor) = self.seated(player)?;
        let mut slots = world.inventory(actor).into_iter().map(|(slot, _)| slot);
        slots
            .find(|&it| u32::from(it) == slot)
            .ok_or_else(|| bad(format_args!("player {player} has nothing in slot {slot}")))
    }
}
