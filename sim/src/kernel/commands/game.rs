//! A game's own commands and events.

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::may_interact;
use crate::kernel::content::Content;
use crate::kernel::data::{ActorId, DataError, Reader, Tag, Thing, Value, encode, widest};
use crate::kernel::messages::{Command, Happening, Refusal};
use crate::kernel::tick::{Attempt, Ctx, Registry, Rules, RulesBuilder, RulesError, View};

/// How many of an input's bytes a game's command can use.
const PAYLOAD_BYTES: usize = 13;

/// A command of a game's own. Its fields can take 13 bytes in all, with each integer at its full width.
///
/// Add it with [`RulesBuilder::command`](crate::RulesBuilder::command). A script writes its name, then its fields.
///
/// ```
/// # use tickwire_sim::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Serialize, Deserialize)]
/// struct Shout {
///     loudness: u8,
/// }
///
/// impl GameCommand for Shout {
///     const NAME: &str = "shout";
///
///     fn gate(&self, _: &View, _: ActorId) -> Result<(), Refusal> {
///         Refusal::Game { name: "hoarse", message: "That is too loud." }.unless(self.loudness <= 10)
///     }
///
///     fn act(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
///         ctx.announce("shouted", actor, &self.loudness);
///     }
/// }
///
/// let rules = Rules::builder("game", 1).command::<Shout>().build()?;
/// let mut world = World::with_seats(rules.compile(&Level::new("cave"))?, 7, 1);
/// let events = world.step(&[Input::default().with(Command::game(&Shout { loudness: 3 })?)], &[]);
/// assert!(events.iter().any(|event| matches!(event.what, Happening::Game { name: "shouted", .. })));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait GameCommand: Serialize + DeserializeOwned + 'static {
    /// Its name, in lower case.
    const NAME: &str;

    /// Whether it would work now. Its fields come from a peer and may be anything, though any handle is the level's.
    fn gate(&self, view: &View, actor: ActorId) -> Result<(), Refusal>;

    /// Carries it out. The gate has just passed.
    fn act(&self, ctx: &mut Ctx<'_>, actor: ActorId);
}

impl Command {
    /// A game's own command, unless text or a list in it makes it too wide for an input.
    pub fn game<C: GameCommand>(command: &C) -> Result<Self, DataError> {
        let bytes = encode(command)?;
        let mut payload = [0; PAYLOAD_BYTES];
        let too_wide = || {
            DataError::invalid(format_args!("`{}` takes {} bytes; a command has {PAYLOAD_BYTES}", C::NAME, bytes.len()))
        };
        payload.get_mut(..bytes.len()).ok_or_else(too_wide)?.copy_from_slice(&bytes);
        Ok(Self::Game { name: Tag::new(C::NAME), payload })
    }
}

impl RulesBuilder {
    /// Adds a command. It must fit in an input with every option filled and any variant chosen.
    pub fn command<C: GameCommand>(mut self) -> Self {
        let is_taken = find_command(&self.registry, Tag::new(C::NAME)).is_some();
        self.check_name("command", C::NAME, is_taken);
        if let Err(cause) = widest::<C>().and_then(fits_in_payload) {
            self.fail(RulesError::Command { name: C::NAME, cause });
        }
        self.registry.add_words(&[C::NAME]);
        self.registry.part_mut::<GameCommands>().0.push(AnyCommand::new::<C>());
        self
    }
}

impl Rules {
    /// The names of the game's own commands.
    pub fn commands(&self) -> impl Iterator<Item = &'static str> {
        self.registry().part::<GameCommands>().0.iter().map(|own| own.name)
    }

    /// One of the game's own commands, from a table of its fields or a list of them in order.
    pub fn read_command(&self, content: &Content, name: &str, fields: &Value) -> Result<Command, DataError> {
        let own = find_command(self.registry(), Tag::new(name))
            .ok_or_else(|| DataError::invalid(format_args!("this game has no command `{name}`")))?;
        (own.read)(content, fields)
    }

    /// The name and fields of one of the game's own commands, if its payload begins with them.
    pub fn describe_command(&self, content: &Content, command: &Command) -> Option<(&'static str, Value)> {
        let Command::Game { name, payload } = command else { return None };
        let own = find_command(self.registry(), *name)?;
        Some((own.name, (own.describe)(content, payload)?))
    }
}

#[derive(Default)]
pub(super) struct GameCommands(Vec<AnyCommand>);

fn fits_in_payload(bytes: usize) -> Result<(), DataError> {
    if bytes <= PAYLOAD_BYTES {
        return Ok(());
    }
    Err(DataError::invalid(format_args!("it can take {bytes} bytes, and a command has {PAYLOAD_BYTES}")))
}

fn find_command(rules: &Registry, name: Tag) -> Option<&AnyCommand> {
    rules.part::<GameCommands>().0.iter().find(|own| Tag::new(own.name) == name)
}

pub(super) fn run_game_command(ctx: &mut Ctx<'_>, attempt: &Attempt, name: Tag, payload: &[u8]) -> Result<(), Refusal> {
    let own = find_command(ctx.rules, name).ok_or(Refusal::Malformed)?;
    may_interact(ctx, attempt)?;
    (own.run)(ctx, attempt.actor, payload)
}

/// A game's command with its type erased.
struct AnyCommand {
    name: &'static str,
    run: fn(&mut Ctx<'_>, ActorId, &[u8]) -> Result<(), Refusal>,
    read: fn(&Content, &Value) -> Result<Command, DataError>,
    describe: fn(&Content, &[u8]) -> Option<Value>,
}

impl AnyCommand {
    fn new<C: GameCommand>() -> Self {
        let run = |ctx: &mut Ctx<'_>, actor: ActorId, payload: &[u8]| {
            let mut reader = Reader::new(payload, Some(ctx.content));
            let command: C =
                reader.read().ok().filter(|_| reader.rest().iter().all(|&byte| byte == 0)).ok_or(Refusal::Malformed)?;
            command.gate(ctx, actor).map(|()| command.act(ctx, actor))
        };
        Self {
            name: C::NAME,
            run,
            read: |content, fields| Command::game(&content.read::<C>(fields)?),
            describe: |content, payload| content.describe(&Reader::new(payload, Some(content)).read::<C>().ok()?).ok(),
        }
    }
}

impl Ctx<'_> {
    /// Emits an event of the game's own. [`Content::read`] gives its data back as a typed value.
    ///
    /// # Panics
    /// If the data holds a float or a hash-ordered collection.
    pub fn announce(&mut self, name: &'static str, subject: impl Into<Thing>, data: &impl Serialize) {
        let data = self
            .content
            .describe(data)
            .unwrap_or_else(|cause| panic!("the event `{name}` cannot be described: {cause}"));
        self.emit(Happening::Game { name, subject: subject.into(), data });
    }
}
