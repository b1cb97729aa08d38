//! Named timers, each of which raises a hook.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::kernel::data::{PropId, Tag};
use crate::kernel::messages::Hook;
use crate::kernel::signals::Timer;
use crate::kernel::signals::{TimerId, raise_hook, set_built_in_timer};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// The name that named timers are filed under.
pub(super) const SCRIPT_TIMERS: &str = "script";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct NamedTimer(pub(super) TimerId);

impl Table for NamedTimer {
    const NAME: &str = "named timer";
    type Key = Tag;
}

impl Ctx<'_> {
    /// Starts a named timer afresh. [`Hook::Timer`] is raised after so many ticks, at least one.
    pub fn start_timer(&mut self, name: Tag, ticks: u32) {
        self.stop_timer(name);
        let timer = set_built_in_timer(self, SCRIPT_TIMERS, PropId::NONE.into(), ticks, name.0);
        self.set(name, NamedTimer(timer));
    }

    /// Stops a named timer, if it is running.
    pub fn stop_timer(&mut self, name: Tag) {
        let mut timer = self.remove::<NamedTimer>(name).map(|named| named.0);
        self.cancel(&mut timer);
    }
}

pub(crate) fn is_timer_running(view: &View, name: Tag) -> bool {
    view.get::<NamedTimer>(name).is_some()
}

pub(super) fn named_timer_due(ctx: &mut Ctx<'_>, code: u32) {
    ctx.remove::<NamedTimer>(Tag(code));
    raise_hook(ctx, Hook::Timer(Tag(code)));
}

/// A timer holds its name as a bare number, which loading cannot know to rename.
pub(super) fn follow_renames(ctx: &mut Ctx<'_>) {
    let named: Vec<(Tag, TimerId)> = ctx.iter::<NamedTimer>().map(|(name, timer)| (name, timer.0)).collect();
    for (name, id) in named {
        if let Some(mut timer) = ctx.get::<Timer>(id).copied().filter(|it| it.system == Some(Tag::new(SCRIPT_TIMERS))) {
            timer.code = name.0;
            ctx.set(id, timer);
        }
    }
}
