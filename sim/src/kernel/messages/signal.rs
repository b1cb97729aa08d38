//! What waits in the signal queue.

use serde::{Deserialize, Serialize};

use crate::kernel::content::Action;
use crate::kernel::data::{ActorId, PropId, RoomId, Tag};

/// A message to a prop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Signal {
    /// The prop that it goes to.
    pub to: PropId,
    /// What it asks.
    pub action: Action,
    /// The prop that sent it, if one did.
    pub from: Option<PropId>,
    /// The actor who started its chain, if one did.
    pub by: Option<ActorId>,
    /// How much damage it does; with none, enough to destroy the target.
    pub amount: Option<u32>,
}

impl Signal {
    /// A signal that no prop sent.
    pub(crate) const fn unwired(to: PropId, action: Action, by: Option<ActorId>) -> Self {
        Self { to, action, from: None, by, amount: None }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Message {
    Signal(Signal),
    /// A signal that first unlocks its target, if that is locked.
    Unlocking(Signal),
    /// Tells a prop that follows its inputs that one went on or off.
    InputChanged(Signal),
    Event(ActivityEvent),
    Hook {
        hook: Hook,
        by: Option<ActorId>,
    },
    /// A hook about a template, with the copy that set it off. Only a level with Lua needs to know that.
    CopyHook {
        hook: Hook,
        copy: PropId,
        by: Option<ActorId>,
    },
}

impl Message {
    pub(crate) fn target(&self) -> Option<PropId> {
        match self {
            Self::Signal(signal) | Self::Unlocking(signal) | Self::InputChanged(signal) => Some(signal.to),
            Self::Event(_) | Self::Hook { .. } | Self::CopyHook { .. } => None,
        }
    }
}

/// Something that scripts and [`System::hook`](crate::System::hook) can answer. [`Ctx::by`](crate::Ctx::by) says who set it off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Hook {
    /// A named timer is up.
    Timer(Tag),
    /// A player has come into a room, by joining or by moving.
    Entered(RoomId),
    /// A prop's state has changed.
    Changed(PropId),
    /// A named trigger was raised, by the host, a script or the game.
    Trigger(Tag),
    /// A prop has activated. It is raised only for one whose level has an `on.activate` handler for it.
    Activated(PropId),
}

pub(crate) const MAX_TRIGGERS: usize = 8;

/// Some triggers for one player. A trigger is an entry's id, [`STOP`](Self::STOP), or a word of the game's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ActivityEvent {
    /// The player.
    pub actor: ActorId,
    /// The prop that it is about.
    pub context: Option<PropId>,
    triggers: [Option<Tag>; MAX_TRIGGERS],
}

impl ActivityEvent {
    /// The trigger that ends the running activity gracefully.
    pub const STOP: Tag = Tag::new("stop");

    /// An event that holds the first eight of some triggers.
    pub fn new(actor: ActorId, triggers: impl IntoIterator<Item = Tag>, context: Option<PropId>) -> Self {
        let mut triggers = triggers.into_iter().fuse();
        Self { actor, context, triggers: core::array::from_fn(|_| triggers.next()) }
    }

    /// Its triggers, in order.
    pub fn triggers(&self) -> impl Iterator<Item = Tag> {
        self.triggers.iter().flatten().copied()
    }
}
