//! What no sensible bot would do: commands at the wrong time or on the wrong thing, a game's own commands with random
//! fields, and leaving and coming back in the middle of anything.

use tickwire_sim::{ActorId, Angle, Button, Command, Control, Dice, Fx, Input, PlayerId, Request, Tag, World};

/// Each seed has one of these, as the mean number of ticks between one seat's random commands. Calm bots get further.
const COMMAND_INTERVALS: [u32; 3] = [6, 30, 240];
/// The mean numbers of ticks between leavings, and that a seat stays empty.
const LEAVE_INTERVAL: u32 = 900;
const REJOIN_INTERVAL: u32 = 60;

/// A seat that is left or taken again.
#[derive(Clone, Copy)]
pub(super) struct SeatChange {
    pub(super) seat: u8,
    pub(super) control: Control,
}

pub(super) struct InputFuzzer {
    dice: Dice,
    command_interval: u32,
    seats: u8,
    /// The buttons that each seat is holding down.
    pressed: Vec<Option<Button>>,
}

impl InputFuzzer {
    pub(super) fn new(seed: u64, seats: u8) -> Self {
        let dice = Dice::new(seed, "soak", "fuzzer", 0);
        let command_interval = COMMAND_INTERVALS[(seed % COMMAND_INTERVALS.len() as u64) as usize];
        Self { dice, command_interval, seats, pressed: vec![None; seats.into()] }
    }

    fn pick<T>(&mut self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices = Vec::from_iter(choices);
        (!choices.is_empty()).then(|| choices.swap_remove(self.dice.below(choices.len() as u32) as usize))
    }

    /// Now and then, one for the next tick.
    pub(super) fn seat_change(&mut self, world: &World) -> Option<SeatChange> {
        let empty = (0..self.seats).find(|&seat| world.player_in(seat).is_none());
        let seat = empty.unwrap_or(self.dice.below(self.seats.into()) as u8);
        let (interval, control) = match empty {
            Some(_) => (REJOIN_INTERVAL, Control::Join { seat, player: PlayerId(seat.into()) }),
            None => (LEAVE_INTERVAL, Control::Leave { seat }),
        };
        (self.dice.below(interval) == 0).then_some(SeatChange { seat, control })
    }

    pub(super) fn mutate(&mut self, world: &World, seat: u8, input: Input) -> Input {
        let Some(actor) = world.player_in(seat).map(ActorId::from) else { return input };
        let roll = self.dice.below(self.command_interval * 12);
        let pressed = match self.pressed[usize::from(seat)] {
            None if roll == 0 => self.pick([Button::Crouch, Button::Interact, Button::Peek]),
            held => held.filter(|_| self.dice.below(20) != 0),
        };
        self.pressed[usize::from(seat)] = pressed;
        let input = pressed.map_or(input, |button| input.holding(button, true));
        let command = if roll < 12 && input.command().is_none() { self.random_command(world, actor) } else { None };
        command.map_or(input, |command| input.with(command))
    }

    fn random_command(&mut self, world: &World, actor: ActorId) -> Option<Command> {
        let (room, body) = world.actor_bounds(actor)?;
        let around = body.grown(Fx::int(2));
        let slot = self.pick(world.inventory(actor)).map_or(0, |held| held.0);
        let other = self.pick(world.actors_in(room, &around)).unwrap_or(actor);
        let count = self.dice.below(3);
        let near = self.pick(world.props_in(room, &around));
        let has_own = world.rules().commands().next().is_some();
        match self.dice.below(if has_own { 24 } else { 14 }) {
            0..5 => {
                let target = near?;
                let names_slot = self.dice.below(4) == 0;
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
            _ => self.game_command(world),
        }
    }

    /// Small numbers are the ones most likely to be a variant, a handle or a count that means something.
    fn game_command(&mut self, world: &World) -> Option<Command> {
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
