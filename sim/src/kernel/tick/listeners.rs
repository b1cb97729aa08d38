//! The points at which the kernel calls into features. Each list runs in the order that features registered.

use alloc::vec::Vec;

use super::{Ctx, View};
use crate::kernel::content::Content;
use crate::kernel::data::{ActorId, DataError, ItemId, Names, PlayerId, PropId, RecipeId, RoomId, Tag, Thing, Value};
use crate::kernel::messages::Cause;
use crate::kernel::messages::{ActivityEvent, Command, Hook, Offer, Refusal, Request, Signal};
use crate::kernel::num::{Bounds, Vec3};
use crate::kernel::store::Record;

type OnActor = fn(&mut Ctx<'_>, ActorId);
type OnWorld = fn(&mut Ctx<'_>);
type OnProp = fn(&mut Ctx<'_>, PropId);
type OnPush = fn(&mut Ctx<'_>, ActorId, PropId, Vec3) -> bool;
type AskOfActor = fn(&View, ActorId) -> bool;
type Restraint = fn(&View, ActorId, Doing) -> Result<(), Refusal>;
type CommandHandler = fn(&mut Ctx<'_>, &Attempt) -> Result<Handled, Refusal>;
type MayUse = fn(&View, &Request) -> Result<(), Refusal>;
type MayCraft = fn(&View, ActorId, RecipeId) -> Result<(), Refusal>;
type Offers = for<'a> fn(&'a View, PropId, &mut dyn FnMut(Offer<'a>));
type OnUse = fn(&mut Ctx<'_>, &Request, PropId, bool);
type OnTrade = fn(&mut Ctx<'_>, ActorId, PropId, ItemId, i32);
type SavedRecordCheck = fn(&View, &dyn Names, &Record) -> Result<(), DataError>;
/// Gives tables and keys.
type SavedRecordNeeds = fn(&Record) -> Vec<(&'static str, &Value)>;
type AnswerHook = fn(&mut Ctx<'_>, Hook, Option<PropId>) -> usize;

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
    /// What sort of enemy an actor is.
    pub(crate) enemy_kind: Vec<fn(&View, ActorId) -> Option<Tag>>,

    /// Carries out the commands that are the feature's own. The first to take one ends the search.
    pub(crate) command: Vec<CommandHandler>,
    /// Stops what a `Cancel` that nothing took is meant to, and says whether there was anything.
    pub(crate) cancel: Vec<fn(&mut Ctx<'_>, ActorId) -> bool>,

    /// A command has been refused.
    pub(crate) refused: Vec<fn(&mut Ctx<'_>, Refusal)>,

    /// In a scripted level: the last checks before a verb acts and before a craft, and the verbs that it adds to a prop.
    pub(crate) may_use: Vec<MayUse>,
    pub(crate) may_craft: Vec<MayCraft>,
    pub(crate) scripted_verbs: Vec<Offers>,
    /// In a scripted level, a verb has acted on a prop or a copy of it. The flag says that the level added the verb.
    pub(crate) used: Vec<OnUse>,
    pub(crate) crafted: Vec<fn(&mut Ctx<'_>, ActorId, RecipeId)>,
    /// An actor has bought so many of an item from a prop, or with a count below zero, sold them.
    pub(crate) traded: Vec<OnTrade>,
    /// Whether [`consumed`](Self::consumed) has anything to do for an item.
    pub(crate) can_consume: Vec<fn(&View, ItemId) -> bool>,
    pub(crate) consumed: Vec<fn(&mut Ctx<'_>, ActorId, ItemId)>,

    /// A player has taken a seat. The flag says whether a saved game had already put them in the world.
    pub(crate) joined: Vec<fn(&mut Ctx<'_>, PlayerId, bool)>,
    /// An actor must stop all that it is in the middle of, at no cost.
    pub(crate) interrupted: Vec<OnActor>,
    /// An actor is about to jump to a room and a point.
    pub(crate) teleporting: Vec<fn(&mut Ctx<'_>, ActorId, RoomId, Vec3)>,
    /// It has, from the point that is given.
    pub(crate) teleported: Vec<fn(&mut Ctx<'_>, ActorId, Vec3)>,
    /// An actor would have walked so much further but for a prop. Says whether the prop has given way.
    pub(crate) leant_on: Vec<OnPush>,
    /// An actor has lost health to someone or something, and lives.
    pub(crate) hurt: Vec<fn(&mut Ctx<'_>, ActorId, Option<Thing>)>,
    /// An actor has died. It is interrupted next.
    pub(crate) died: Vec<OnActor>,
    /// It has been, and is still in the world. With it comes who or what dealt the blow.
    pub(crate) killed: Vec<fn(&mut Ctx<'_>, ActorId, Option<Thing>)>,
    /// A player has left the game, and is out of the world.
    pub(crate) gone: Vec<OnActor>,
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
    /// A prop has gone on or off.
    pub(crate) turned: Vec<OnProp>,
    /// A prop has had its last call. No record of it may remain.
    pub(crate) prop_removed: Vec<OnProp>,
    /// A prop has thrown away all that it held.
    pub(crate) contents_discarded: Vec<OnProp>,
    /// A prop that is no body blocks where it may not have before, and what is in its box must make way.
    pub(crate) blocking: Vec<OnProp>,
    /// The prop that filled a box has moved, changed or gone.
    pub(crate) box_changed: Vec<fn(&mut Ctx<'_>, RoomId, &Bounds)>,

    /// Whether [`hook`](Self::hook) has anything to do for a hook. One that nothing answers is never queued.
    pub(crate) answers_hook: Vec<fn(&Content, Hook) -> bool>,
    /// Answers a hook, and says how much of the signal budget that took. A hook about a template may come with the copy.
    pub(crate) hook: Vec<AnswerHook>,
    /// Answers an event from the signal queue.
    pub(crate) event: Vec<fn(&mut Ctx<'_>, &ActivityEvent)>,

    /// The level's props have started, in a new world or in one whose level has been edited. Players join next.
    pub(crate) started: Vec<OnWorld>,
    /// A player has left this level to go on to another.
    pub(crate) departed: Vec<OnActor>,
    /// This copy of a world is about to be saved. State that depends on how the level is written must be restated so
    /// that it does not.
    pub(crate) saving: Vec<OnWorld>,
    /// Refuses a saved record that these rules have no use for, so that it waits.
    pub(crate) check_saved: Vec<SavedRecordCheck>,
    /// The transient records that a saved one is no use without. They are loaded with it, or wait with it.
    pub(crate) needed_by_saved: Vec<SavedRecordNeeds>,
    /// Gives another form for a record that has waited and finds its key taken.
    pub(crate) displaced: Vec<fn(&View, &Record) -> Option<Record>>,
    /// Saved or travelling records have been put back. It undoes what [`saving`](Self::saving) did.
    pub(crate) restored: Vec<OnWorld>,
    /// The level is not the one that they were saved in, and they must be brought into line with it. Players join next.
    pub(crate) edited: Vec<OnWorld>,
    /// Those players have joined.
    pub(crate) resumed: Vec<OnWorld>,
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

/// Calls each of a list of listeners about the world, in a chain of its own.
pub(crate) fn notify_all(ctx: &mut Ctx<'_>, listeners: &[OnWorld]) {
    for listener in listeners {
        ctx.begin_chain(Cause::Start, None);
        listener(ctx);
    }
}
