//! Carries out a traversal. Meanwhile the actor can do nothing else, and afterwards there is a cooldown.
//!
//! To the rules the actor stays where it began until the move ends, so it is never inside the obstacle. If the way or
//! the landing is no longer free by then, it stays there.

use serde::{Deserialize, Serialize};

use super::{Move, Passage};
use crate::data::ActorId;
use crate::num::{Fx, Moment, Vec3};
use crate::signals::TimerId;
use crate::space::Actor;
use crate::store::Table;
use crate::tick::{Command, Ctx, Happening, Refusal, View};

/// The name that traversals' timers are filed under.
pub(crate) const TRAVERSAL: &str = "traversal";

/// A traversal that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Traversal {
    /// The way that it takes.
    pub passage: Passage,
    /// Whether the actor has reached a ledge, and so is hanging from it or climbing it.
    pub has_grabbed: bool,
    /// The end of this leg; none while hanging.
    timer: Option<TimerId>,
}

impl Table for Traversal {
    const NAME: &str = "traversal";
    const SAVED: bool = true;
    type Key = ActorId;
}

impl Traversal {
    /// Whether the actor is hanging, and waits to climb or drop.
    pub const fn is_hanging(&self) -> bool {
        self.timer.is_none()
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Winded {
    until: Moment,
}

impl Table for Winded {
    const NAME: &str = "traversal cooldown";
    const SAVED: bool = true;
    type Key = ActorId;
}

impl View {
    /// The traversal that an actor is in.
    #[inline]
    pub fn traversal(&self, actor: impl Into<ActorId>) -> Option<&Traversal> {
        self.get(actor.into())
    }

    /// How far an actor has got with a traversal, from 0 to 1. A ledge takes two legs, with 1 during the hang between.
    pub fn traversal_progress(&self, actor: impl Into<ActorId>) -> Option<Fx> {
        let ticks = self.content.ticks(self.content.player().traverse_time).max(1);
        Some(self.traversal(actor)?.timer.map_or(Fx::ONE, |timer| timer.progress(self, ticks)))
    }

    /// Where to draw an actor who is at `feet` in a traversal, so many ticks ago.
    pub(crate) fn traversal_pose(&self, traversal: &Traversal, feet: Vec3, ticks_ago: u32) -> Vec3 {
        let (Passage { kind, via, landing }, ticks) =
            (traversal.passage, self.content.ticks(self.content.player().traverse_time).max(1));
        let Some(timer) = traversal.timer else { return feet };
        let share = (timer.progress(self, ticks) - Fx::ratio(ticks_ago.into(), ticks.into())).max(Fx::ZERO);
        let along = |from: Vec3, to: Vec3, share: Fx| from + (to - from) * share;
        let via = if traversal.has_grabbed { Vec3 { z: landing.z, ..via } } else { via };
        match share + share {
            _ if kind == Move::Ledge && !traversal.has_grabbed => along(feet, via, share),
            twice if twice < Fx::ONE => along(feet, via, twice),
            twice => along(via, landing, twice - Fx::ONE),
        }
    }

    /// The actor has not moved off its line, so a new probe must find the same landing.
    fn is_still_open(&self, actor: ActorId, passage: &Passage) -> bool {
        self.probe(actor).is_ok_and(|now| now.landing == passage.landing)
    }

    /// Whether a traverse command would pass now, and the way that it would take.
    pub fn can_traverse(&self, actor: impl Into<ActorId>) -> Result<Passage, Refusal> {
        let actor = actor.into();
        self.authorise(actor, &Command::Traverse)?;
        self.check_traverse(actor)
    }

    fn check_traverse(&self, actor: ActorId) -> Result<Passage, Refusal> {
        if let Some(hanging) = self.traversal(actor).filter(|traversal| traversal.is_hanging()) {
            Refusal::Busy.unless(self.activity(actor).is_none_or(|running| !running.blocks.movement))?;
            return Refusal::Obstructed.unless(self.is_still_open(actor, &hanging.passage)).map(|()| hanging.passage);
        }
        self.can_move(actor)?;
        Refusal::TooSoon.unless(self.get::<Winded>(actor).is_none_or(|winded| self.now() >= winded.until))?;
        self.probe(actor)
    }
}

impl Ctx<'_> {
    /// Begins the move ahead, or from a hang, climbs.
    pub(crate) fn traverse(&mut self, actor: ActorId) -> Result<(), Refusal> {
        let (passage, has_grabbed) = (self.check_traverse(actor)?, self.traversal(actor).is_some());
        self.cancel_craft(actor);
        self.disengage(actor);
        self.let_go(actor, None);
        self.remove::<Winded>(actor);
        let timer =
            Some(self.wake_system(TRAVERSAL, actor, self.content.ticks(self.content.player().traverse_time), 0));
        self.set(actor, Traversal { passage, has_grabbed, timer });
        self.emit(Happening::TraversalStarted { actor, kind: passage.kind });
        Ok(())
    }

    pub(crate) fn traversal_due(&mut self, actor: ActorId) {
        let Some((&traversal, &state)) = self.traversal(actor).zip(self.actor(actor)) else { return };
        let hangs = traversal.passage.kind == Move::Ledge && !traversal.has_grabbed;
        let arrived = Actor {
            position: if hangs { traversal.passage.via } else { traversal.passage.landing },
            rise: Fx::ZERO,
            ..state
        };
        let is_free = self.is_still_open(actor, &traversal.passage);
        if is_free {
            self.place_actor(actor, arrived);
        }
        if hangs && is_free {
            self.set(actor, Traversal { has_grabbed: true, timer: None, ..traversal });
        } else {
            self.end_traversal(actor, is_free);
        }
    }

    /// Drops an actor whose ledge has gone.
    pub(crate) fn check_hang(&mut self, actor: ActorId) {
        if self.traversal(actor).is_some_and(Traversal::is_hanging) && self.probe(actor) == Err(Refusal::NoTarget) {
            self.end_traversal(actor, false);
        }
    }

    /// Says whether there was one.
    pub(crate) fn end_traversal(&mut self, actor: ActorId, landed: bool) -> bool {
        let Some(Traversal { passage, mut timer, .. }) = self.remove(actor) else { return false };
        self.cancel(&mut timer);
        self.set(
            actor,
            Winded { until: self.now().after(self.content.ticks(self.content.player().traverse_cooldown)) },
        );
        self.emit(Happening::TraversalEnded { actor, kind: passage.kind, landed });
        true
    }
}
