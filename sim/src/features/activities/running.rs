//! The one activity that a player is in: starting it, ticking it and ending it.

use serde::{Deserialize, Serialize};

use super::entry::find_entry;
use super::kind::{ActivityTypes, AnyActivity};
use super::{Blocks, EntryDef, Flow};
use crate::kernel::data::{ActorId, PropId, Tag};
use crate::kernel::messages::{ActivityEvent, Happening, Refusal};
use crate::kernel::num::Moment;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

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
    /// Ends a player's activity, if there is one. Unless it is `forced`, its entry's follow-ups fire, with its context.
    pub fn end_activity(&mut self, actor: ActorId, forced: bool) {
        let Some(running) = self.remove::<Running>(actor) else { return };
        if let Some(own) = activity_type(self, running.activity) {
            own.finish(self, actor, &running, forced);
        }
        self.emit(Happening::ActivityEnded { actor, activity: running.activity, forced });
        if let Some(entry) = find_entry(self.content, running.entry).filter(|_| !forced) {
            self.raise_event(ActivityEvent::new(actor, entry.follow_ups.iter().map(|id| id.tag()), running.context));
        }
    }
}

fn activity_type<'a>(ctx: &Ctx<'a>, activity: Tag) -> Option<&'a dyn AnyActivity> {
    ctx.rules.part::<ActivityTypes>().0.iter().map(|own| &**own).find(|own| own.has(ctx.content, activity))
}

/// An entry with no activity only applies its modifiers and fires its follow-ups, so it replaces nothing.
pub(super) fn start_entry<'a>(ctx: &mut Ctx<'a>, actor: ActorId, entry: &EntryDef, context: Option<PropId>) {
    let Some(activity) = entry.activity.as_ref().map(|id| id.tag()) else {
        entry.modify(ctx);
        return ctx.raise_event(ActivityEvent::new(actor, entry.follow_ups.iter().map(|id| id.tag()), context));
    };
    let priority = entry.priority;
    let since = ctx.now();
    let running = Running { entry: entry.id.tag(), activity, priority, context, blocks: Blocks::NOTHING, since };
    let outranks = Refusal::Busy.unless(ctx.activity(actor).is_none_or(|current| priority >= current.priority));
    match outranks.and_then(|()| activity_type(ctx, activity).ok_or(Refusal::NoTarget)?.start(ctx, actor, running)) {
        Ok(()) => {
            ctx.emit(Happening::ActivityStarted { actor, activity });
            entry.modify(ctx);
            _ = advance_activity(ctx, actor, None);
        }
        Err(refusal) => ctx.emit(Happening::ActivityRefused { actor, activity, refusal }),
    }
}

/// Ticks a player's activity, or with a choice makes that.
pub(crate) fn advance_activity<'a>(
    ctx: &mut Ctx<'a>,
    actor: ActorId,
    choice: Option<Option<u16>>,
) -> Result<(), Refusal> {
    let running = *ctx.activity(actor).ok_or(Refusal::NoTarget)?;
    let flow =
        activity_type(ctx, running.activity).map_or(Ok(Flow::Stop), |own| own.advance(ctx, actor, &running, choice))?;
    if flow == Flow::Stop {
        ctx.end_activity(actor, false);
    }
    Ok(())
}
