//! Runs one command, and reports how it ended. A command that begins a hold ends when the hold does.

use super::{Mode, Request};
use crate::data::ActorId;
use crate::motion::Traversal;
use crate::tick::{Cause, Command, Ctx, Happening, Refusal};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Via {
    Command,
    /// The interact button, so letting go cancels a hold.
    Button,
    FinishedHold,
}

impl Ctx<'_> {
    /// Runs a command for any actor, with the same checks and events as a player's, in a chain of its own.
    pub fn command(&mut self, actor: ActorId, command: Command) -> Result<(), Refusal> {
        self.run_command(actor, command, Via::Command)
    }

    pub(super) fn run_command(&mut self, actor: ActorId, command: Command, via: Via) -> Result<(), Refusal> {
        self.apart(Cause::Command, Some(actor), |ctx| {
            let ended = ctx.attempt_command(actor, command, via);
            match ended {
                Ok(true) => ctx.emit(Happening::Succeeded { actor, command }),
                Ok(false) => {}
                Err(refusal) => ctx.emit(Happening::Refused { actor, command: Some(command), refusal }),
            }
            ended.map(drop)
        })
    }

    /// Says whether the command has ended.
    fn attempt_command(&mut self, actor: ActorId, command: Command, via: Via) -> Result<bool, Refusal> {
        let allowed = self.authorise(actor, &command)?;
        let unblocked = |ctx: &Self| if allowed { Ok(()) } else { ctx.is_up_and_about(actor) };
        match command {
            Command::Verb { verb, target, detail } => {
                let request = Request { actor, verb, target, detail };
                let offer = self.check_verb(&request, allowed)?;
                let may_hold = offer.is_none_or(|offer| matches!(offer.mode, Mode::Hold(_)));
                if may_hold && via != Via::FinishedHold && self.begin_hold(&request, via == Via::Button) {
                    return Ok(false);
                }
                self.rules.verb(verb).ok_or(Refusal::NotSupported)?.act(self, &request);
            }
            Command::Choose { index } if self.activity(actor).is_some() && self.interaction(actor).is_none() => {
                self.advance_activity(actor, Some(index))?
            }
            Command::Choose { index } => return self.attempt_command(actor, self.chosen(actor, index)?, via),
            Command::Select { steps } => self.select(actor, steps)?,
            Command::Close => _ = self.disengage(actor),
            Command::Cancel if self.traversal(actor).is_some() => {
                Refusal::Busy.unless(self.traversal(actor).is_some_and(Traversal::is_hanging))?;
                self.end_traversal(actor, false);
            }
            Command::Cancel => Refusal::Empty.unless(self.cancel_craft(actor) | self.disengage(actor))?,
            Command::Traverse => self.traverse(actor)?,
            Command::Grab => {
                let Request { verb, target, .. } = self.sighted_body(actor)?;
                return self.attempt_command(actor, Command::verb(verb, target), via);
            }
            Command::Rotate { by } => unblocked(self).and_then(|()| self.rotate_held(actor, by))?,
            Command::Throw => unblocked(self).and_then(|()| self.throw(actor))?,
            Command::LetGo => Refusal::Empty.unless(self.let_go(actor, None))?,
            Command::Game { name, payload } => {
                let own = self.rules.command(name).ok_or(Refusal::Malformed)?;
                unblocked(self).and_then(|()| (own.run)(self, actor, &payload))?;
            }
            Command::Craft { recipe, count } => self.craft(actor, recipe, count, allowed)?,
            Command::Attack { target } => self.attack(actor, target, allowed)?,
            Command::Equip { slot } => unblocked(self).and_then(|()| self.equip(actor, slot))?,
            Command::Unequip { place } => unblocked(self).and_then(|()| self.unequip(actor, place))?,
            Command::Reload => unblocked(self).and_then(|()| self.reload(actor))?,
            Command::Drop { slot, count } => unblocked(self).and_then(|()| self.drop_slot(actor, slot, count))?,
            Command::Give { to, slot, count } => {
                unblocked(self).and_then(|()| self.hand_over(actor, to, slot, count, allowed))?
            }
            Command::MoveSlot { from, to } => {
                unblocked(self).and_then(|()| self.rules.inventory.move_slot(self, actor, from, to))?
            }
        }
        Ok(true)
    }
}
