//! Interactions that last: a hold, or an open menu or display. An actor is in at most one.
//!
//! Leaving the target's reach ends either, and so does the level's `interaction_timeout` an open one.

use serde::{Deserialize, Serialize};

use super::{Mode, Request};
use crate::data::{ActorId, PropId, Tag};
use crate::num::Fx;
use crate::signals::TimerId;
use crate::space::Few;
use crate::store::Table;
use crate::tick::{Command, Ctx, Happening, View};

/// The name that holds' and time-outs' timers are filed under.
pub(crate) const ENGAGEMENT: &str = "interaction";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    Holding { verb: Tag, detail: u32, ticks: u32, by_button: bool },
    Open { selection: u16 },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Engaged {
    pub(super) target: PropId,
    pub(super) stage: Stage,
    timer: Option<TimerId>,
}

impl Table for Engaged {
    const NAME: &str = "interaction";
    const SAVED: bool = true;
    type Key = ActorId;
}

/// An interaction that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interaction {
    /// The prop.
    pub target: PropId,
    /// How far a hold has got, from 0 to 1, or `None` for something that is open.
    pub progress: Option<Fx>,
}

impl View {
    /// The hold, menu or display that an actor is busy with.
    #[inline]
    pub fn interaction(&self, actor: impl Into<ActorId>) -> Option<Interaction> {
        let &Engaged { target, stage, timer } = self.get(actor.into())?;
        let ticks = if let Stage::Holding { ticks, .. } = stage { Some(ticks) } else { None };
        Some(Interaction { target, progress: timer.zip(ticks).map(|(timer, ticks)| timer.progress(self, ticks)) })
    }

    /// Whether an actor has a prop's menu or display open.
    pub fn has_open(&self, actor: impl Into<ActorId>, prop: PropId) -> bool {
        let actor = actor.into();
        self.interaction(actor) == Some(Interaction { target: prop, progress: None })
    }
}

impl Ctx<'_> {
    fn engage(&mut self, actor: ActorId, target: PropId, stage: Stage, ticks: u32) {
        self.disengage(actor);
        let timer = (ticks > 0).then(|| self.wake_system(ENGAGEMENT, actor, ticks, 0));
        self.set(actor, Engaged { target, stage, timer });
    }

    /// Begins a hold if that is the request's mode, and says whether it did.
    pub(super) fn begin_hold(&mut self, request: &Request, by_button: bool) -> bool {
        let Request { actor, verb, target, detail } = *request;
        let Some(Mode::Hold(time)) = self.offer_for(request).map(|offer| offer.mode) else { return false };
        let ticks = self.content.ticks(time);
        // What is chosen from an open menu needs no second hold, and nor does closing it.
        if ticks == 0 || self.prop(target).is_none() || self.has_open(actor, target) {
            return false;
        }
        self.engage(actor, target, Stage::Holding { verb, detail, ticks, by_button }, ticks);
        self.emit(Happening::HoldStarted { actor, prop: target, ticks });
        true
    }

    /// Opens a closeable prop for an actor, or closes it if it is open. Says whether it is open now.
    pub fn toggle_open(&mut self, actor: ActorId, prop: PropId) -> bool {
        if self.has_open(actor, prop) {
            self.disengage(actor);
            return false;
        }
        let timeout = self.content.ticks(self.content.player().interaction_timeout);
        self.engage(actor, prop, Stage::Open { selection: 0 }, timeout);
        self.emit(Happening::Opened { actor, prop });
        true
    }

    /// Cancels an actor's hold, or closes what it has open. Says whether there was either.
    pub fn disengage(&mut self, actor: ActorId) -> bool {
        let Some(Engaged { target: prop, stage, mut timer }) = self.remove(actor) else { return false };
        self.cancel(&mut timer);
        self.emit(match stage {
            Stage::Holding { .. } => Happening::HoldCancelled { actor, prop },
            Stage::Open { .. } => Happening::Closed { actor, prop, timed_out: false },
        });
        true
    }

    /// Closes a prop for everyone who has it open.
    pub fn close_for_all(&mut self, prop: PropId) {
        let viewers: Few<ActorId> =
            self.iter::<Engaged>().map(|(actor, _)| actor).filter(|&actor| self.has_open(actor, prop)).collect();
        viewers.into_iter().for_each(|actor| _ = self.disengage(actor));
    }

    /// Nobody holds a button across a saved game.
    pub(crate) fn release_button(&mut self, actor: ActorId) {
        if self
            .get::<Engaged>(actor)
            .is_some_and(|engaged| matches!(engaged.stage, Stage::Holding { by_button: true, .. }))
        {
            self.disengage(actor);
        }
    }

    pub(crate) fn engagement_due(&mut self, actor: ActorId) {
        let Some(Engaged { target, stage, .. }) = self.remove(actor) else { return };
        let Stage::Holding { verb, detail, by_button, .. } = stage else {
            return self.emit(Happening::Closed { actor, prop: target, timed_out: true });
        };
        let request = Request { actor, verb, target, detail };
        let done = self.run_command(actor, Command::Verb { verb, target, detail }, super::commands::Via::FinishedHold);
        let repeats = self.offer_for(&request).is_some_and(|offer| offer.repeats);
        if done.is_ok() && by_button && repeats && self.check(&request).is_ok() {
            self.begin_hold(&request, true);
        }
    }

    /// Ends an interaction whose target is gone or out of reach.
    #[inline]
    pub(crate) fn check_engagement(&mut self, actor: ActorId) {
        let Some(&Engaged { target, stage, .. }) = self.get(actor) else { return };
        let (verb, detail) =
            if let Stage::Holding { verb, detail, .. } = stage { (verb, detail) } else { (super::verbs::USE, 0) };
        let range = self.offer_for(&Request { actor, verb, target, detail }).and_then(|offer| offer.range);
        let allowed = self.authorise(actor, &Command::Verb { verb, target, detail }) == Ok(true);
        if self.is_working(target).is_err() || (!allowed && self.reaches(actor, target, range).is_err()) {
            self.disengage(actor);
        }
    }
}
