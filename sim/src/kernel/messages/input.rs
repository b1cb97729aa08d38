//! What one seat sends for one tick: 32 bytes, of which every pattern is safe.
//!
//! The manual's page on formats has the layout.

use core::fmt;

use serde::{Deserialize, Serialize};

use super::{Command, Refusal};
use crate::kernel::data::{Reader, encode};
use crate::kernel::num::{Angle, Fx, Vec3};

const BUTTONS: usize = 7;
const GAME: usize = 8;
const COMMAND: usize = 14;
const LOOKING: u8 = 0x80;
/// A movement of one is 2^14, and an `Fx` of one is 2^32.
const MOVE_SHIFT: u32 = 18;

/// A button that is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    /// Crouch.
    Crouch = 1,
    /// Interact with the detector's target.
    Interact = 2,
    /// Lean out of a hiding spot.
    Peek = 4,
}

/// One seat's held controls, and at most one command, for one tick. The default is idle.
///
/// ```
/// use tickwire_sim::{Button, Command, Fx, Input, Vec3};
/// let input = Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO)).holding(Button::Crouch, true);
/// let with_command = input.with(Command::Cancel);
/// assert_eq!(with_command.held(), input);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Input(pub [u8; Input::BYTES]);

impl Input {
    /// The width of every input.
    pub const BYTES: usize = 32;
    /// How many of those bytes are for a game's own held controls.
    pub const GAME_BYTES: usize = COMMAND - GAME;

    /// Moves in a world direction, clamped to length 1, and faces that way unless a facing is already set.
    #[must_use]
    pub fn walking(mut self, direction: Vec3) -> Self {
        let direction = Vec3::flat(direction.x, direction.y).clamp_length(Fx::ONE);
        for (at, part) in [(0, direction.x), (2, direction.y)] {
            self.0[at..at + 2].copy_from_slice(&((part.to_bits() / (1 << MOVE_SHIFT)) as i16).to_le_bytes());
        }
        if direction == Vec3::ZERO || self.facing().is_some() { self } else { self.looking(Angle::of(direction)) }
    }

    /// Faces a direction. With no facing set, an actor keeps the one that it has.
    #[must_use]
    pub fn looking(mut self, facing: Angle) -> Self {
        self.0[4..6].copy_from_slice(&facing.0.to_le_bytes());
        self.0[BUTTONS] |= LOOKING;
        self
    }

    /// Looks up or down, in 256ths of a turn from level. It counts when a facing is set, and stops at straight up
    /// or down.
    #[must_use]
    pub fn pitched(mut self, pitch: i8) -> Self {
        self.0[6] = pitch as u8;
        self
    }

    /// Holds or lets go of a button.
    #[must_use]
    pub fn holding(mut self, button: Button, held: bool) -> Self {
        self.0[BUTTONS] = self.0[BUTTONS] & !(button as u8) | if held { button as u8 } else { 0 };
        self
    }

    /// Sets the game's own held controls.
    #[must_use]
    pub fn with_game_controls(mut self, bytes: [u8; Self::GAME_BYTES]) -> Self {
        self.0[GAME..COMMAND].copy_from_slice(&bytes);
        self
    }

    /// Sets the command, replacing any other.
    #[must_use]
    pub fn with(self, command: Command) -> Self {
        let bytes = encode(&command).expect("commands hold only integers");
        let mut input = self.held();
        input.0[COMMAND..COMMAND + bytes.len()].copy_from_slice(&bytes);
        input.0[COMMAND] += 1;
        input
    }

    /// The held controls alone. This is what to predict for a peer whose next input is late.
    #[must_use]
    #[inline]
    pub fn held(mut self) -> Self {
        self.0[COMMAND..].fill(0);
        self
    }

    /// The direction to move in, at most 1 long.
    #[inline]
    pub fn movement(&self) -> Vec3 {
        let part = |at: usize| Fx::from_bits(i64::from(i16::from_le_bytes([self.0[at], self.0[at + 1]])) << MOVE_SHIFT);
        Vec3::flat(part(0), part(2)).clamp_length(Fx::ONE)
    }

    /// The direction to face, if one is set.
    #[inline]
    pub fn facing(&self) -> Option<Angle> {
        (self.0[BUTTONS] & LOOKING != 0).then(|| Angle(u16::from_le_bytes([self.0[4], self.0[5]])))
    }

    /// The pitch, from -64 (straight down) to 64.
    pub fn pitch(&self) -> i8 {
        (self.0[6] as i8).clamp(-64, 64)
    }

    /// Whether a button is held.
    #[inline]
    pub fn holds(&self, button: Button) -> bool {
        self.0[BUTTONS] & button as u8 != 0
    }

    /// The game's own held controls.
    pub fn game_controls(&self) -> [u8; Self::GAME_BYTES] {
        core::array::from_fn(|at| self.0[GAME + at])
    }

    /// The command, if there is one, or [`Refusal::Malformed`] if its bytes are not a command.
    #[inline]
    pub fn command(&self) -> Option<Result<Command, Refusal>> {
        (*self != self.held()).then(|| self.decode().ok_or(Refusal::Malformed))
    }

    fn decode(mut self) -> Option<Command> {
        self.0[COMMAND] = self.0[COMMAND].checked_sub(1)?;
        let mut reader = Reader::new(&self.0[COMMAND..], None);
        reader.read().ok().filter(|_| reader.rest().iter().all(|&byte| byte == 0))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Input")
            .field("movement", &format_args!("{}", self.movement()))
            .field("facing", &self.facing())
            .field("buttons", &(self.0[BUTTONS] & !LOOKING))
            .field("game", &self.game_controls())
            .field("command", &self.command())
            .finish()
    }
}
