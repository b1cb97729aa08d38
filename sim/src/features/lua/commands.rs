//! The commands that a level's handlers take. Each is a name and up to three whole numbers, in a game's command.

use alloc::vec::Vec;

use super::running::start_all;
use super::values::Val;
use super::{Occasion, Program};
use crate::kernel::commands::may_interact;
use crate::kernel::content::Content;
use crate::kernel::data::Tag;
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::tick::{Attempt, Ctx, Handled};

const MOST_NUMBERS: usize = 3;

impl Content {
    /// The commands that the level's Lua takes, each with how many numbers it has. A name comes once for each handler.
    pub fn commands(&self) -> impl Iterator<Item = (&str, usize)> {
        let handlers = self.section::<Program>().handlers.iter().filter(|handler| handler.on == Occasion::Command);
        handlers.flat_map(|handler| {
            let numbers = (handler.number.unwrap_or_default().floor() as usize).min(MOST_NUMBERS);
            handler.of.iter().map(move |name| (&**name, numbers))
        })
    }

    fn find_command(&self, name: Tag) -> Option<(&str, usize)> {
        self.commands().filter(|known| Tag::new(known.0) == name).max_by_key(|known| known.1)
    }

    /// One of those, if it has so many numbers.
    pub fn command(&self, name: &str, numbers: &[i32]) -> Option<Command> {
        self.find_command(Tag::new(name)).filter(|known| known.1 == numbers.len())?;
        let mut payload = [0; 13];
        for (bytes, number) in payload.as_chunks_mut().0.iter_mut().zip(numbers) {
            *bytes = number.to_le_bytes();
        }
        Some(Command::Game { name: Tag::new(name), payload })
    }

    /// The name and the numbers of one of those, if it is well formed.
    pub fn read_command(&self, command: &Command) -> Option<(&str, Vec<i32>)> {
        let Command::Game { name, payload } = command else { return None };
        let (name, count) = self.find_command(*name)?;
        let numbers: Vec<i32> = payload.as_chunks().0[..count].iter().map(|&bytes| i32::from_le_bytes(bytes)).collect();
        (self.command(name, &numbers) == Some(*command) && !numbers.contains(&i32::MIN)).then_some((name, numbers))
    }
}

pub(super) fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let Some((name, numbers)) = ctx.content.read_command(&attempt.command) else { return Ok(Handled::NotMine) };
    may_interact(ctx, attempt)?;
    let values: Vec<Val> = [Val::Actor(attempt.actor)].into_iter().chain(numbers.into_iter().map(Val::count)).collect();
    start_all(ctx, Occasion::Command, Some(Tag::new(name)), &values);
    Ok(Handled::Done)
}
