//! Runs one command, and reports how it ended.

use super::Request;
use crate::data::ActorId;
use crate::tick::{Cause, Command, Ctx, Happening, Refusal};

impl Ctx<'_> {
    /// Runs a command for any actor, with the same checks and events as a player's, in a chain of its own.
    pub fn command(&mut self, actor: ActorId, command: Command) -> Result<(), Refusal> {
        self.apart(Cause::Command, Some(actor), |ctx| {
            let result = ctx.authorise(actor, &command).and_then(|allowed| ctx.carry_out(actor, command, allowed));
            ctx.emit(match result {
                Ok(()) => Happening::Succeeded { actor, command },
                Err(refusal) => Happening::Refused { actor, command: Some(command), refusal },
            });
            result
        })
    }

    fn carry_out(&mut self, actor: ActorId, command: Command, allowed: bool) -> Result<(), Refusal> {
        match command {
            Command::Verb { verb, target, detail } => {
                let request = Request { actor, verb, target, detail };
                self.check_verb(&request, allowed)?;
                self.rules.verb(verb).ok_or(Refusal::NotSupported).map(|handler| handler.act(self, &request))
            }
            Command::Craft { recipe, count } => self.craft(actor, recipe, count, allowed),
            Command::CancelCraft => Refusal::Empty.unless(self.cancel_craft(actor)),
        }
    }
}
