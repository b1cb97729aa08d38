//! What a player has done that no tick has seen yet: commands, and presses that came and went between two ticks.
//!
//! A button's changes queue, and one goes out each tick, so every press is seen once. An axis gives its latest value,
//! except that a flick from rest and back is held for a tick.

use std::collections::VecDeque;

use tickwire_sim::{Button, Command, Input, Vec3};

/// The most changes of one button that can wait: over ten seconds of the fastest tapping.
const MAX_BUTTON_CHANGES: usize = 256;
const MAX_AXIS_CHANGES: usize = 2;

/// An input's held controls as one number.
fn bits(input: Input) -> u128 {
    u128::from_le_bytes(input.held().0.as_chunks().0[0])
}

fn from_bits(bits: u128) -> Input {
    let mut input = Input::default();
    input.0.as_chunks_mut().0[0] = bits.to_le_bytes();
    input
}

fn mask_of(button: Button) -> u128 {
    bits(Input::default().holding(button, true))
}

/// Some bits of the held controls, which are at rest when all are zero.
#[derive(Clone, Debug, Default)]
struct Control {
    mask: u128,
    is_button: bool,
    /// Whether it was down on the last tick.
    was_down: bool,
    /// The held controls at each change since, so down and at rest by turns.
    changes: VecDeque<u128>,
    /// The match let go of it while the player did not, so holding on is no new press.
    is_spent: bool,
}

impl Control {
    fn is_down(&self, held: u128) -> bool {
        held & self.mask != 0
    }

    fn push(&mut self, held: u128) {
        if self.is_down(held) != self.changes.back().map_or(self.was_down, |&last| self.is_down(last)) {
            self.changes.push_back(held);
        } else if let Some(last) = self.changes.back_mut() {
            *last = held;
        }
        if self.changes.len() > if self.is_button { MAX_BUTTON_CHANGES } else { MAX_AXIS_CHANGES } {
            self.changes.drain(..2);
        }
    }

    /// The held controls that its next value is to be taken from.
    fn pop(&mut self, held: u128) -> u128 {
        let next = self.changes.pop_front().unwrap_or(held);
        self.was_down = self.is_down(next);
        self.is_spent &= self.was_down;
        if self.is_spent { 0 } else { next }
    }
}

/// One local seat's held controls, and its waiting presses and commands.
///
/// In a stall ggrs asks again for the same frame, and keeps only the first answer. Taking one command, and one change of
/// each button, for each new frame makes each count exactly once.
#[derive(Clone, Debug)]
pub struct InputQueue {
    held: u128,
    controls: Vec<Control>,
    commands: VecDeque<Command>,
    offered: Option<ggrs::Frame>,
}

impl Default for InputQueue {
    fn default() -> Self {
        Self::with_game_buttons([0; Input::GAME_BYTES])
    }
}

impl InputQueue {
    /// A queue for a game whose own controls have [buttons](crate::Settings::game_buttons) in these bits.
    pub fn with_game_buttons(game_buttons: [u8; Input::GAME_BYTES]) -> Self {
        let game_mask = |bytes| bits(Input::default().with_game_controls(bytes));
        let buttons = [Button::Crouch, Button::Interact, Button::Peek].map(mask_of).iter().sum::<u128>();
        let buttons = buttons | game_mask(game_buttons);
        let game_axis =
            |at: usize| game_mask(std::array::from_fn(|byte| if byte == at { !game_buttons[at] } else { 0 }));
        let movement = u32::MAX.into();
        let axes = (0..Input::GAME_BYTES).map(game_axis).chain([movement]);
        let mut controls: Vec<Control> = axes.map(|mask| Control { mask, ..Control::default() }).collect();
        for mask in (0..u128::BITS).map(|bit| 1 << bit).filter(|mask| buttons & mask != 0) {
            controls.push(Control { mask, is_button: true, ..Control::default() });
        }
        Self { held: 0, controls, commands: VecDeque::new(), offered: None }
    }

    /// Sets the held controls, and queues the input's command if it has one.
    pub fn push(&mut self, input: Input) {
        self.held = bits(input);
        let command = input.command().and_then(Result::ok);
        // A command with nothing held is followed by what really is. Between the two, nothing was let go.
        if command.is_none() || self.held != 0 {
            for control in &mut self.controls {
                control.push(self.held);
            }
        }
        self.commands.extend(command);
    }

    /// Queues a command, and leaves the held controls as they are.
    pub fn push_command(&mut self, command: Command) {
        self.commands.push_back(command);
    }

    /// The input for a new frame.
    pub(crate) fn next_input(&mut self) -> Input {
        let mut next = self.held;
        let mut flick_facing = None;
        for control in &mut self.controls {
            let source = control.pop(self.held);
            next = next & !control.mask | source & control.mask;
            if from_bits(source & control.mask).movement() != Vec3::ZERO {
                flick_facing = from_bits(source).facing();
            }
        }
        let mut input = from_bits(next);
        if let Some(facing) = flick_facing.filter(|_| input.facing().is_none()) {
            input = input.looking(facing);
        }
        self.commands.pop_front().map_or(input, |command| input.with(command))
    }

    /// The input to give ggrs when its `current_frame` is this.
    pub fn for_frame(&mut self, frame: ggrs::Frame) -> Input {
        if self.offered.replace(frame) == Some(frame) { from_bits(self.held) } else { self.next_input() }
    }

    /// Drops the waiting commands, and says how many there were.
    pub(crate) fn drop_commands(&mut self) -> usize {
        self.commands.drain(..).count()
    }

    pub(crate) fn drop_presses(&mut self) {
        for control in &mut self.controls {
            control.changes.clear();
        }
    }

    /// Puts back the presses and commands of inputs that may never run. `before` is the one that they followed.
    pub(crate) fn put_back(&mut self, before: Input, inputs: &[Input]) {
        for command in inputs.iter().rev().filter_map(|input| input.command()?.ok()) {
            self.commands.push_front(command);
        }
        for control in self.controls.iter_mut().filter(|control| control.is_button && !control.is_spent) {
            let later = std::mem::take(&mut control.changes);
            control.was_down = control.is_down(bits(before));
            for held in inputs.iter().copied().map(bits).chain(later).chain([self.held]) {
                control.push(held);
            }
        }
    }

    /// Takes off what was put back and has run after all, as this seat's input on the next tick.
    pub(crate) fn take_off(&mut self, input: Input) {
        if input.command().is_some() {
            self.commands.pop_front();
        }
        for control in self.controls.iter_mut().filter(|control| control.is_button) {
            if control.is_down(bits(input)) == control.was_down {
                continue;
            }
            if control.changes.is_empty() {
                // The others do what they do for as long as they are held, but this one acts as it goes down.
                control.is_spent = control.was_down && control.mask == mask_of(Button::Interact);
            } else {
                control.pop(self.held);
            }
        }
    }
}
