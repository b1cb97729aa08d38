//! The points at which the kernel calls into features. Each list runs in the order that features registered.

use alloc::vec::Vec;

use super::{Ctx, View};
use crate::kernel::content::Content;
use crate::kernel::data::{ActorId, DataError, PlayerId, PropId, RoomId};
use crate::kernel::messages::{ActivityEvent, Command, Hook, Refusal, Signal};
use crate::kernel::num::{Bounds, Vec3};
use crate::kernel::store::Record;

type OnActor = fn(&mut Ctx<'_>, ActorId);
type AskOfActor = fn(&View, ActorId) -> bool;
type Restraint = fn(&View, ActorId, Doing) -> Result<(), Refusal>;
type CommandHandler = fn(&mut Ctx<'_>, &Attempt) -> Result<Handled, Refusal>;
type SavedRecordCheck = fn(&View, &Record) -> Result<(), DataError>;

#[derive(Default)]
pub(crate) struct Listeners {
    /// Refuses an actor whom the feature keeps from doing something. The first refusal counts.
    pub(crate) restraint: Vec<Restraint>,
    /// Whether an actor is out of play where it lies: it sets off no trigger and can be handed nothing.
    pub(crate) is_down: Vec<AskOfActor>,
    /// Whether an actor cannot be seen, even down a clear line.
    pub(crate) is_concealed: Vec<AskOfActor>,
    /// Whether an actor is meant to be inside something solid.
    pub(crate) is_sheltered: Vec<AskOfActor>,

    /// Carries out the commands that are the feature's own. The first to take one ends the search.
    pub(crate) command: Vec<CommandHandler>,
    /// Stops what a `Cancel` that nothing took is meant to, and says whether there was anything.
    pub(crate) cancel: Vec<fn(&mut Ctx<'_>, ActorId) -> bool>,

    /// A player has taken a seat. The flag says whether a saved game had already put them in the world.
    pub(crate) joined: Vec<fn(&mut Ctx<'_>, PlayerId, bool)>,
    /// An actor must stop all that it is in the middle of, at no cost.
    pub(crate) interrupted: Vec<OnActor>,
    /// An actor is about to jump to a room and a point.
    pub(crate) teleporting: Vec<fn(&mut Ctx<'_>, ActorId, RoomId, Vec3)>,
    /// An actor has died. It is interrupted next.
    pub(crate) died: Vec<OnActor>,
    /// An actor is leaving the world, perhaps to come back. It is interrupted next.
    pub(crate) leaving: Vec<OnActor>,
    /// That actor has been interrupted, and is taken out of space next.
    pub(crate) left: Vec<OnActor>,
    /// One of the game's own actors is going for good. It leaves next.
    pub(crate) actor_removing: Vec<OnActor>,
    /// That actor has left. No record of it may remain.
    pub(crate) actor_removed: Vec<OnActor>,

    /// Sees a signal before its prop does, and says whether it has dealt with it.
    pub(crate) signal: Vec<fn(&mut Ctx<'_>, &Signal) -> bool>,
    /// A prop has had its last call. No record of it may remain.
    pub(crate) prop_removed: Vec<fn(&mut Ctx<'_>, PropId)>,
    /// The prop that filled a box has moved, changed or gone.
    pub(crate) box_changed: Vec<fn(&mut Ctx<'_>, RoomId, &Bounds)>,

    /// Whether [`hook`](Self::hook) has anything to do for a hook. One that nothing answers is never queued.
    pub(crate) answers_hook: Vec<fn(&Content, Hook) -> bool>,
    /// Answers a hook, and says how much of the signal budget that took.
    pub(crate) hook: Vec<fn(&mut Ctx<'_>, Hook) -> usize>,
    /// Answers an event from the signal queue.
    pub(crate) event: Vec<fn(&mut Ctx<'_>, &ActivityEvent)>,

    /// The level's props have started, in a new world or a loaded one. Players join next.
    pub(crate) started: Vec<fn(&mut Ctx<'_>)>,
    /// Refuses a saved record that these rules have no use for, so that it waits.
    pub(crate) check_saved: Vec<SavedRecordCheck>,
    /// A saved game has put an actor back, before anyone joins.
    pub(crate) actor_loaded: Vec<OnActor>,
    /// A saved game has been put back, and its players have joined.
    pub(crate) loaded: Vec<fn(&mut Ctx<'_>)>,
}

/// What a [restraint](Listeners::restraint) is asked about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Doing {
    Moving,
    Interacting,
}

/// A command on its way through the features.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    pub(crate) actor: ActorId,
    pub(crate) command: Command,
    pub(crate) origin: Origin,
    /// The authority has said to skip the built-in checks.
    pub(crate) is_allowed: bool,
}

/// Where a command came from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    Command,
    /// The interact button, so letting go cancels a hold.
    Button,
    FinishedHold,
}

/// What a feature made of a command that it did not refuse.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Handled {
    NotMine,
    Done,
    /// It ends on a later tick.
    Begun,
}

/// Calls each of a list of listeners about an actor.
pub(crate) fn notify(ctx: &mut Ctx<'_>, listeners: &[OnActor], actor: ActorId) {
    for listener in listeners {
        listener(ctx, actor);
    }
}
