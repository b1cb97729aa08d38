//! Runs one command, and reports how it ended. A command that begins a hold ends when the hold does.

use super::authorise;
use super::game::run_game_command;
use crate::kernel::data::ActorId;
use crate::kernel::messages::{Cause, Command, Happening, Refusal};
use crate::kernel::tick::{Attempt, Ctx, Handled, Origin};

impl Ctx<'_> {
    /// Runs a command for any actor, with the same checks and events as a player's, in a chain of its own.
    pub fn command(&mut self, actor: ActorId, command: Command) -> Result<(), Refusal> {
        run_command(self, actor, command, Origin::Command)
    }
}

pub(crate) fn run_command(ctx: &mut Ctx<'_>, actor: ActorId, command: Command, origin: Origin) -> Result<(), Refusal> {
    ctx.in_new_chain(Cause::Command, Some(actor), |ctx| {
        let handled = attempt_command(ctx, actor, command, origin);
        match handled {
            Ok(Handled::Begun) => {}
            Ok(_) => ctx.emit(Happening::Succeeded { actor, command }),
            Err(refusal) => {
                ctx.emit(Happening::Refused { actor, command: Some(command), refusal });
                for listener in &ctx.rules.on.refused {
                    listener(ctx, refusal);
                }
            }
        }
        handled.map(drop)
    })
}

/// Asks the authority, and then offers the command to each feature in turn. It emits no event of its own, so a command
/// that stands for another can call it.
pub(crate) fn attempt_command(
    ctx: &mut Ctx<'_>,
    actor: ActorId,
    command: Command,
    origin: Origin,
) -> Result<Handled, Refusal> {
    let attempt = Attempt { actor, command, origin, is_allowed: authorise(ctx, actor, &command)? };
    let listeners = &ctx.rules.on;
    for handler in &listeners.command {
        match handler(ctx, &attempt)? {
            Handled::NotMine => {}
            handled => return Ok(handled),
        }
    }
    match command {
        Command::Game { name, payload } => run_game_command(ctx, &attempt, name, &payload)?,
        Command::Cancel => {
            let stopped = listeners.cancel.iter().filter(|cancel| cancel(ctx, actor)).count();
            Refusal::Empty.unless(stopped > 0)?;
        }
        // A choice with nothing open, say.
        _ => return Err(Refusal::NoTarget),
    }
    Ok(Handled::Done)
}
