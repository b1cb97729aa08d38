//! Which triggers each thing is in. Only what moved this tick, or had a trigger move onto or off it, is looked at, in
//! order of id.
//!
//! A thing leaves its old triggers before it enters new ones, each in order of id and in a chain of its own.

use serde::{Deserialize, Serialize};

use super::{ANY, Few, TRIGGERS};
use crate::content::Activation;
use crate::data::{PropId, Thing};
use crate::prop::{Call, PropRef};
use crate::store::Table;
use crate::tick::{Cause, Ctx, Happening, View};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Inside;

impl Table for Inside {
    const NAME: &str = "inside";
    const SAVED: bool = true;
    type Key = (Thing, PropId);
}

/// The index of [`Inside`] by trigger.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Occupant;

impl Table for Occupant {
    const NAME: &str = "occupant index";
    type Key = (PropId, Thing);
}

/// Something that moved after the last tick's triggers had run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct MovedLate;

impl Table for MovedLate {
    const NAME: &str = "moved late";
    const SAVED: bool = true;
    type Key = Thing;
}

impl View {
    /// What is inside a trigger, in order of id.
    pub fn occupants(&self, trigger: PropId) -> impl Iterator<Item = Thing> {
        self.range::<Occupant>((trigger, Thing::FIRST)..=(trigger, Thing::LAST)).map(|((_, thing), _)| thing)
    }

    fn triggers_touching(&self, thing: Thing) -> Few<PropId> {
        let mut found = Few::new();
        self.find_triggers(thing, &mut found);
        found
    }

    /// Fills an empty list with the triggers that a thing touches, in order of id.
    fn find_triggers(&self, thing: Thing, found: &mut Few<PropId>) {
        let place = match thing {
            Thing::Actor(actor) => self.actor_bounds(actor).filter(|_| !self.is_dead(actor)),
            Thing::Prop(prop) => {
                self.prop(prop).filter(|body| body.placed().moves).and_then(|body| Some((body.room()?, body.bounds())))
            }
        };
        let Some((room, bounds)) = place else { return };
        self.visit_props::<TRIGGERS>(
            room,
            &bounds,
            |_| true,
            |prop, _| {
                if Thing::Prop(prop.id()) != thing {
                    found.push(prop.id());
                }
            },
        );
        found.sort_unstable();
    }

    #[inline]
    fn triggers_holding(&self, thing: Thing) -> impl Iterator<Item = PropId> {
        self.range::<Inside>((thing, PropId::FIRST)..=(thing, PropId::LAST)).map(|((_, prop), _)| prop)
    }
}

impl Ctx<'_> {
    /// Handles everything that has moved. What moves as a result, through a teleporter say, waits a tick.
    pub(crate) fn run_triggers(&mut self, mut also: impl FnMut(&mut Self, Thing)) {
        if self.store.count::<MovedLate>() > 0 {
            self.scratch.moved.extend(self.view.iter::<MovedLate>().map(|(thing, _)| thing));
            self.remove_range::<MovedLate>(Thing::FIRST..=Thing::LAST);
        }
        self.scratch.moved.sort_unstable();
        self.scratch.moved.dedup();
        let count = self.scratch.moved.len();
        for at in 0..count {
            let thing = self.scratch.moved[at];
            let mut now = Few::new();
            self.find_triggers(thing, &mut now);
            let is_as_before = match self.store.count::<Inside>() {
                0 => now.is_empty(),
                _ => self.triggers_holding(thing).eq(now.iter().copied()),
            };
            if !is_as_before {
                self.cross_triggers(thing, &now);
            }
            also(self, thing);
        }
        self.scratch.moved.drain(..count);
    }

    /// Counts what a trigger holds or now covers as having moved, because the trigger has.
    pub(super) fn stir_occupants(&mut self, trigger: PropId) {
        let found = self.view.prop(trigger).filter(|found| found.placed().activation == Activation::Trigger);
        let Some((room, area)) = found.and_then(|found| Some((found.room()?, found.bounds()))) else { return };
        let (view, moved) = (&self.view, &mut self.scratch.moved);
        moved.extend(view.occupants(trigger));
        moved.extend(view.find_actors(room, &area).into_iter().map(Thing::Actor));
        moved.extend(view.find_props::<ANY>(room, &area, |prop| prop.placed().moves).into_iter().map(Thing::Prop));
    }

    /// Counts a thing as already inside some of the triggers that it touches, so that they do not fire.
    pub(crate) fn arrive_inside(&mut self, thing: Thing, quiet: impl Fn(&PropRef<'_>) -> bool) {
        for prop in self.triggers_touching(thing) {
            if self.prop(prop).is_some_and(|found| quiet(&found)) {
                self.put_inside(thing, prop);
            }
        }
    }

    pub(crate) fn hold_moves_over(&mut self) {
        while let Some(thing) = self.scratch.moved.pop() {
            self.set(thing, MovedLate);
        }
    }

    fn put_inside(&mut self, thing: Thing, trigger: PropId) {
        self.set((thing, trigger), Inside);
        self.view.store.set((trigger, thing), Occupant);
    }

    fn cross_triggers(&mut self, thing: Thing, now: &[PropId]) {
        let before: Few<PropId> = self.triggers_holding(thing).collect();
        for &prop in before.iter().filter(|prop| now.binary_search(prop).is_err()) {
            self.begin(Cause::Movement, thing.actor());
            self.remove::<Inside>((thing, prop));
            self.view.store.remove::<Occupant>((prop, thing));
            self.emit(Happening::Exited { prop, thing });
            self.tell(prop, Call::Leave(thing));
        }
        for &prop in now.iter().filter(|prop| before.binary_search(prop).is_err()) {
            // An earlier trigger may have sent it somewhere else.
            if !self.triggers_touching(thing).contains(&prop) || self.get::<Inside>((thing, prop)).is_some() {
                continue;
            }
            self.begin(Cause::Movement, thing.actor());
            self.put_inside(thing, prop);
            self.emit(Happening::Entered { prop, thing });
            self.tell(prop, Call::Enter(thing));
        }
    }
}
