//! The one activity that a player is in: starting it, ticking it and ending it.

use serde::{Deserialize, Serialize};

use super::{ActivityEvent, AnyActivity, Blocks, EntryDef, Flow};
use crate::data::{ActorId, PropId, Tag};
use crate::num::Moment;
use crate::store::Table;
use crate::tick::{Ctx, Happening, Refusal, View};

/// The activity that a player is in. A handler may change its priority or what it blocks with [`Ctx::set`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Running {
    /// The entry that started it.
    pub entry: Tag,
    /// The activity's id.
    pub activity: Tag,
    /// A new activity replaces it if its priority is equal or higher.
    pub priority: i32,
    /// The prop that it is about, such as who is being talked to.
    pub context: Option<PropId>,
    /// What it keeps its player from doing.
    pub blocks: Blocks,
    /// When it started.
    pub since: Moment,
}

impl Table for Running {
    const NAME: &str = "activity";
    const SAVED: bool = true;
    type Key = ActorId;
}

impl View {
    /// The activity that a player is in.
    #[inline]
    pub fn activity(&self, actor: impl Into<ActorId>) -> Option<&Running> {
        self.get(actor.into())
    }
}

impl<'a> Ctx<'a> {
    fn type_of(&self, activity: Tag) -> Option<&'a dyn AnyActivity> {
        self.rules.activities.iter().map(|own| &**own).find(|own| own.has(self.content, activity))
    }

    /// An entry with no activity only applies its modifiers and fires its follow-ups, so it replaces nothing.
    pub(super) fn start_entry(&mut self, actor: ActorId, entry: &EntryDef, context: Option<PropId>) {
        let Some(activity) = entry.activity.as_ref().map(|id| id.tag()) else {
            entry.modify(self);
            return self.raise_event(ActivityEvent::new(actor, entry.follow_ups.iter().map(|id| id.tag()), context));
        };
        let (priority, since) = (entry.priority, self.now());
        let running = Running { entry: entry.id.tag(), activity, priority, context, blocks: Blocks::NOTHING, since };
        let outranks = Refusal::Busy.unless(self.activity(actor).is_none_or(|current| priority >= current.priority));
        match outranks.and_then(|()| self.type_of(activity).ok_or(Refusal::NoTarget)?.start(self, actor, running)) {
            Ok(()) => {
                self.emit(Happening::ActivityStarted { actor, activity });
                entry.modify(self);
                _ = self.advance_activity(actor, None);
            }
            Err(refusal) => self.emit(Happening::ActivityRefused { actor, activity, refusal }),
        }
    }

    /// Ticks a player's activity, or with a choice makes that.
    #[inline]
    pub(crate) fn advance_activity(&mut self, actor: ActorId, choice: Option<Option<u16>>) -> Result<(), Refusal> {
        let running = *self.activity(actor).ok_or(Refusal::NoTarget)?;
        let flow =
            self.type_of(running.activity).map_or(Ok(Flow::Stop), |own| own.advance(self, actor, &running, choice))?;
        if flow == Flow::Stop {
            self.end_activity(actor, false);
        }
        Ok(())
    }

    /// Ends a player's activity, if there is one. Unless it is `forced`, its entry's follow-ups fire, with its context.
    pub fn end_activity(&mut self, actor: ActorId, forced: bool) {
        let Some(running) = self.remove::<Running>(actor) else { return };
        if let Some(own) = self.type_of(running.activity) {
            own.finish(self, actor, &running, forced);
        }
        self.emit(Happening::ActivityEnded { actor, activity: running.activity, forced });
        if let Some(entry) = self.content.entry(running.entry).filter(|_| !forced) {
            self.raise_event(ActivityEvent::new(actor, entry.follow_ups.iter().map(|id| id.tag()), running.context));
        }
    }
}
