//! What no sensible bot would do: commands at the wrong time or on the wrong thing, a game's own commands with random
//! fields, and leaving and coming back in the middle of anything.

use tickwire_sim::{ActorId, Angle, Button, Command, Control, Dice, Fx, Input, PlayerId, Request, Tag, World};

/// Each seed has one of these, as the mean number of ticks between one seat's whims. Calm bots get further.
const PACES: [u32; 3] = [6, 30, 240];
/// The mean numbers of ticks between leavings, and that a seat stays empty.
const LEAVING: u32 = 900;
const AWAY: u32 = 60;

pub(super) struct Mischief {
    dice: Dice,
    pace: u32,
    seats: u8,
    /// The buttons that each seat is leaning on.
    pressed: Vec<Option<Button>>,
}

impl Mischief {
    pub(super) fn new(seed: u64, seats: u8) -> Self {
        let (dice, pace) = (Dice::new(seed, "soak", "mischief", 0), PACES[(seed % PACES.len() as u64) as usize]);
        Self { dice, pace, seats, pressed: vec![None; seats.into()] }
    }

    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices = Vec::from_iter(choices);
        (!choices.is_empty()).then(|| choices.swap_remove(self.dice.below(choices.len() as u32) as usize))
    }

    /// A seat that is left or taken again on the next tick.
    pub(super) fn control(&mut self, world: &World) -> Option<(u8, Control)> {
        let empty = (0..self.seats).find(|&seat| world.player_in(seat).is_none());
        let seat = empty.unwrap_or(self.dice.below(self.seats.into()) as u8);
        match empty {
            Some(_) => {
                (self.dice.below(AWAY) == 0).then_some((seat, Control::Join { seat, player: PlayerId(seat.into()) }))
            }
            None => (self.dice.below(LEAVING) == 0).then_some((seat, Control::Leave { seat })),
        }
    }

    pub(super) fn meddle(&mut self, world: &World, seat: u8, input: Input) -> Input {
        let Some(actor) = world.player_in(seat).map(ActorId::from) else { return input };
        let (was_pressed, roll) = (self.pressed[usize::from(seat)], self.dice.below(self.pace * 12));
        let pressed = match was_pressed {
            None if roll == 0 => self.pick([Button::Crouch, Button::Interact, Button::Peek]),
            held => held.filter(|_| self.dice.below(20) != 0),
        };
        self.pressed[usize::from(seat)] = pressed;
        let input = pressed.map_or(input, |button| input.holding(button, true));
        let whim = if roll < 12 && input.command().is_none() { self.whim(world, actor) } else { None };
        whim.map_or(input, |command| input.with(command))
    }

    fn whim(&mut self, world: &World, actor: ActorId) -> Option<Command> {
        let (room, body) = world.actor_bounds(actor)?;
        let around = body.grown(Fx::int(2));
        let slot = self.pick(world.inventory(actor)).map_or(0, |held| held.0);
        let (other, count) = (self.pick(world.actors_in(room, &around)).unwrap_or(actor), self.dice.below(3));
        let near = self.pick(world.props_in(room, &around));
        let has_own = world.rules().commands().next().is_some();
        match self.dice.below(if has_own { 24 } else { 14 }) {
            0..5 => {
                let (target, names_slot) = (near?, self.dice.below(4) == 0);
                let verb = self.pick(world.options(actor, target))?.offer.verb;
                let detail = if names_slot { Request::slot_detail(slot, count as u16) } else { 0 };
                Some(Command::Verb { verb, target, detail })
            }
            5..7 => Some(Command::Craft { recipe: self.pick(world.content().recipes())?.0, count: 1 + count as u16 }),
            7 => Some(Command::Drop { slot, count }),
            8 => Some(Command::Give { to: other, slot, count }),
            9 => Some(Command::MoveSlot { from: slot, to: self.dice.below(8) as u16 }),
            10 => Some(Command::Attack { target: near.filter(|_| count > 0).map_or(other.into(), Into::into) }),
            11 => {
                let taking_off = world.equipment(actor).into_iter().map(|(place, _)| Command::Unequip { place });
                self.pick(taking_off.chain([Command::Equip { slot }, Command::Reload]))
            }
            12..14 => self.pick([
                Command::Cancel,
                Command::Close,
                Command::Traverse,
                Command::Grab,
                Command::LetGo,
                Command::Throw,
                Command::Rotate { by: Angle(8192) },
                Command::Select { steps: 1 },
                Command::Choose { index: Some(count as u16) },
            ]),
            _ => self.games_own(world),
        }
    }

    /// Small numbers are the ones most likely to be a variant, a handle or a count that means something.
    fn games_own(&mut self, world: &World) -> Option<Command> {
        let name = Tag::new(self.pick(world.rules().commands())?);
        (0..32).find_map(|_| {
            let bound = self.pick([2, 4, 16, 128])?;
            let payload =
                std::array::from_fn(|_| if self.dice.below(2) == 0 { 0 } else { self.dice.below(bound) as u8 });
            let command = Command::Game { name, payload };
            world.rules().describe_command(world.content(), &command).map(|_| command)
        })
    }
}
