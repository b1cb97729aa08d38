//! Commands: who may give one, and how it finds the feature that carries it out.

mod authority;
mod dispatch;
mod game;

use self::authority::Judge;
pub use self::authority::{Authority, Verdict};
pub(crate) use self::authority::{authorise, check_restraints, has_authority, is_free_for, may_interact};
pub(crate) use self::dispatch::{attempt_command, run_command};
pub use self::game::GameCommand;
use self::game::GameCommands;
use crate::kernel::tick::Registry;

pub(crate) fn register(rules: &mut Registry) {
    rules.part_mut::<Judge>();
    rules.part_mut::<GameCommands>();
}
