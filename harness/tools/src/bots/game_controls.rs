//! What a bot holds in a game's own six control bytes.
//!
//! It cannot know what they mean, so it holds each pattern for a while, as a person would: nothing, a few values that
//! look like buttons and the ends of axes, or any at all. The stock rules read none, so there it holds nothing, which costs
//! a replay and the network nothing.

use tickwire_sim::{Dice, Input, Tick, View};

/// The longest that one pattern is held.
const LONGEST_HOLD_SECONDS: u32 = 2;

pub(super) struct GameControls {
    /// Its own, so that the rest of a bot's play does not depend on the game's id.
    dice: Dice,
    bytes: [u8; Input::GAME_BYTES],
    ticks_left: Tick,
}

impl GameControls {
    pub(super) fn new(seed: u64, seat: u8) -> Self {
        Self { dice: Dice::new(seed, "bot", "controls", seat.into()), bytes: Default::default(), ticks_left: 0 }
    }

    /// What to hold on the next tick.
    pub(super) fn next(&mut self, view: &View) -> [u8; Input::GAME_BYTES] {
        if self.ticks_left == 0 && view.rules().versions().game != "tickwire" {
            self.ticks_left = 1 + Tick::from(self.dice.below(LONGEST_HOLD_SECONDS * view.content().tick_rate()));
            let style = self.dice.below(3);
            self.bytes = std::array::from_fn(|_| match style {
                0 => 0,
                1 => self.likely_byte(),
                _ => self.dice.below(256) as u8,
            });
        }
        self.ticks_left = self.ticks_left.saturating_sub(1);
        self.bytes
    }

    fn likely_byte(&mut self) -> u8 {
        match self.dice.below(8) {
            0..4 => 0,
            4 => 1,
            5 => 1 << self.dice.below(8),
            6 => self.dice.below(8) as u8,
            _ => [127, 128, 255][self.dice.below(3) as usize],
        }
    }
}
