//! Props that come and go while the world runs.
//!
//! A spawned prop's handle is a draw of its origin's dice, so what others spawn does not shift it. If the handle is
//! taken, its first holder keeps it and the next draw is used.

use super::{Call, Status};
use crate::content::Action;
use crate::data::{PropId, RoomId, Thing};
use crate::health::Wounds;
use crate::limits;
use crate::num::Vec3;
use crate::signals::{Fired, Signal};
use crate::space::{Placement, Spawned};
use crate::tick::{Ctx, Happening, Limit};

impl Ctx<'_> {
    /// Makes a copy of a template prop. `None` if that is no template, or the limit is reached.
    pub fn spawn_prop(&mut self, origin: impl Into<Thing>, template: PropId, room: RoomId, at: Vec3) -> Option<PropId> {
        self.spawn(origin.into(), Spawned::Template(template), Placement { room, position: at })
    }

    pub(crate) fn spawn(&mut self, origin: Thing, what: Spawned, placement: Placement) -> Option<PropId> {
        what.pattern(self.content)?;
        if self.store.count::<Spawned>() >= limits::SPAWNED {
            self.emit(Happening::LimitReached { limit: Limit::Spawned });
            return None;
        }
        let mut dice = self.dice(origin, "spawn");
        let mut handles = core::iter::repeat_with(|| PropId(dice.bits() | PropId::SPAWNED_BIT));
        let prop = handles.find(|&prop| self.get::<Spawned>(prop).is_none())?;
        self.spawn_as(prop, what, placement);
        Some(prop)
    }

    pub(crate) fn spawn_as(&mut self, prop: PropId, what: Spawned, placement: Placement) {
        self.replace_spawned(prop, Some(what));
        self.replace_placement(prop, Some(placement));
        self.emit(Happening::Spawned { thing: prop.into() });
        let starts = what.pattern(self.content).is_some_and(|placed| {
            (self.rules.kind_words[usize::from(placed.kind)].starts)(&self.content.settings[placed.settings as usize])
        });
        if starts {
            self.tell(prop, Call::Start);
        }
    }

    /// Takes a prop out of the world, with anything that it holds. Says whether it was there.
    pub fn remove_prop(&mut self, prop: PropId) -> bool {
        let Some(located) = self.locate_present(prop) else { return false };
        let (placed, was_on) = (located.placed, self.prop(prop).is_some_and(|found| found.is_on()));
        let farewell = Signal::unwired(prop, Action::Remove, self.by);
        self.tell(prop, Call::Signal(&farewell));
        self.rules.kinds[usize::from(placed.kind)].forget(self, prop);
        self.remove_range::<Fired>((prop, 0)..=(prop, u32::MAX));
        self.forget_rolls(prop.into());
        self.clear_contents(prop);
        self.remove::<Wounds>(prop.into());
        self.wake_bodies(located.room, &located.bounds());
        self.replace_placement(prop, None);
        self.write(prop, Status { removed: prop.index().is_some(), ..Status::default() });
        self.replace_spawned(prop, None);
        self.emit(Happening::Removed { thing: prop.into() });
        if was_on {
            self.notify_followers(prop, placed);
        }
        true
    }
}
