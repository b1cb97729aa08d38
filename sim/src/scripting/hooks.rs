//! The points that scripts and a game's systems can hook, and named timers.

use serde::{Deserialize, Serialize};

use super::Scripts;
use crate::data::{PropId, RoomId, Tag};
use crate::signals::{Message, TimerId};
use crate::store::Table;
use crate::tick::{Ctx, Happening};

/// The name that named timers are filed under.
pub(crate) const SCRIPT_TIMERS: &str = "script";

/// Something that scripts and [`System::hook`](crate::System::hook) can answer. [`Ctx::by`] says who set it off.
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
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct NamedTimer(TimerId);

impl Table for NamedTimer {
    const NAME: &str = "named timer";
    const SAVED: bool = true;
    type Key = Tag;
}

impl Ctx<'_> {
    /// Queues a hook, if anything answers it.
    pub(crate) fn raise(&mut self, hook: Hook) {
        let wanted = self.content.section::<Scripts>().answering(hook).next().is_some();
        if wanted || self.rules.systems.iter().any(|(_, system)| system.answers(&hook)) {
            self.send(Message::Hook { hook, by: self.by }, 0);
        }
    }

    /// Raises a named trigger.
    pub fn trigger(&mut self, name: Tag) {
        self.emit(Happening::Triggered { name });
        self.raise(Hook::Trigger(name));
    }

    /// Starts a named timer afresh. [`Hook::Timer`] is raised after so many ticks, at least one.
    pub fn start_timer(&mut self, name: Tag, ticks: u32) {
        self.stop_timer(name);
        let timer = self.wake_system(SCRIPT_TIMERS, PropId::NONE, ticks, name.0);
        self.set(name, NamedTimer(timer));
    }

    /// Stops a named timer, if it is running.
    pub fn stop_timer(&mut self, name: Tag) {
        let mut timer = self.remove::<NamedTimer>(name).map(|named| named.0);
        self.cancel(&mut timer);
    }

    pub(crate) fn named_timer_due(&mut self, code: u32) {
        self.remove::<NamedTimer>(Tag(code));
        self.raise(Hook::Timer(Tag(code)));
    }

    /// Runs what answers a hook, and says how much of the budget that took beyond the message itself.
    pub(crate) fn answer(&mut self, hook: Hook) -> usize {
        let scripts = self.content.section::<Scripts>().answering(hook).map(|script| self.run_script(script)).sum();
        self.rules
            .systems
            .iter()
            .filter(|(_, system)| system.answers(&hook))
            .for_each(|(_, system)| system.hook(self, &hook));
        scripts
    }
}
