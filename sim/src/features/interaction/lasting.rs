//! Interactions that last: a hold, or an open menu or display. An actor is in at most one.
//!
//! Leaving the target's reach ends either, and so does the level's `interaction_timeout` an open one.

use serde::{Deserialize, Serialize};

use super::button::ButtonState;
use super::check::is_usable;
use super::check::offer_for;
use super::check::offer_of_prop;
use super::menu::Selected;
use crate::kernel::commands::{authorise, run_command};
use crate::kernel::content::Mode;
use crate::kernel::data::{ActorId, PropId, Tag};
use crate::kernel::kinds::PropRef;
use crate::kernel::messages::{Command, Happening, Request, verbs};
use crate::kernel::num::Fx;
use crate::kernel::num::tick_count;
use crate::kernel::signals::{TimerId, set_built_in_timer};
use crate::kernel::space::ShortList;
use crate::kernel::space::reaches_prop;
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, Origin, View};
use crate::kernel::versions::Quirk;

/// The name that holds' and time-outs' timers are filed under.
pub(super) const INTERACTION: &str = "interaction";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Stage {
    Holding {
        verb: Tag,
        detail: u32,
        #[serde(deserialize_with = "tick_count")]
        ticks: u32,
        by_button: bool,
    },
    Open {
        selection: u16,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct InteractionState {
    pub(super) target: PropId,
    pub(super) stage: Stage,
    pub(super) timer: Option<TimerId>,
}

impl Table for InteractionState {
    const NAME: &str = "interaction";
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
        let &InteractionState { target, stage, timer } = self.get(actor.into())?;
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
    /// Opens a closeable prop for an actor, or closes it if it is open. Says whether it is open now.
    pub fn toggle_open(&mut self, actor: ActorId, prop: PropId) -> bool {
        if self.has_open(actor, prop) {
            self.disengage(actor);
            return false;
        }
        let timeout = self.content.ticks(self.content.player().interaction_timeout);
        begin_lasting(self, actor, prop, Stage::Open { selection: 0 }, timeout);
        self.emit(Happening::Opened { actor, prop });
        true
    }

    /// Cancels an actor's hold, or closes what it has open. Says whether there was either.
    pub fn disengage(&mut self, actor: ActorId) -> bool {
        let Some(InteractionState { target: prop, stage, mut timer }) = self.remove(actor) else { return false };
        self.remove::<Selected>(actor);
        self.cancel(&mut timer);
        self.emit(match stage {
            Stage::Holding { .. } => Happening::HoldCancelled { actor, prop },
            Stage::Open { .. } => Happening::Closed { actor, prop, timed_out: false },
        });
        true
    }

    /// Closes a prop for everyone who has it open.
    pub fn close_for_all(&mut self, prop: PropId) {
        let viewers: ShortList<ActorId> = self
            .iter::<InteractionState>()
            .map(|(actor, _)| actor)
            .filter(|&actor| self.has_open(actor, prop))
            .collect();
        end_those(self, &viewers);
    }
}

fn begin_lasting(ctx: &mut Ctx<'_>, actor: ActorId, target: PropId, stage: Stage, ticks: u32) {
    ctx.disengage(actor);
    ctx.remove::<Selected>(actor);
    let timer = (ticks > 0).then(|| set_built_in_timer(ctx, INTERACTION, actor.into(), ticks, 0));
    ctx.set(actor, InteractionState { target, stage, timer });
}

/// Begins a hold if that is the request's mode, and says whether it did.
pub(super) fn begin_hold(ctx: &mut Ctx<'_>, request: &Request, by_button: bool) -> bool {
    let Request { actor, verb, target, detail } = *request;
    let Some(Mode::Hold(time)) = offer_for(ctx, request).map(|offer| offer.mode) else { return false };
    let ticks = ctx.content.ticks(time);
    // What is chosen from an open menu needs no second hold, and nor does closing it.
    if ticks == 0 || ctx.prop(target).is_none() || ctx.has_open(actor, target) {
        return false;
    }
    begin_lasting(ctx, actor, target, Stage::Holding { verb, detail, ticks, by_button }, ticks);
    ctx.emit(Happening::HoldStarted { actor, prop: target, ticks });
    true
}

/// A saved game of format 1 holds no buttons, so nothing would end a hold that one had begun.
pub(super) fn release_buttons(ctx: &mut Ctx<'_>) {
    let is_stray = |actor: ActorId, engaged: &InteractionState| {
        matches!(engaged.stage, Stage::Holding { by_button: true, .. }) && ctx.get::<ButtonState>(actor).is_none()
    };
    let actors = ctx.iter().filter(|&(actor, engaged)| is_stray(actor, engaged)).map(|(actor, _)| actor).collect();
    end_those(ctx, &actors);
}

pub(super) fn end_all_with(ctx: &mut Ctx<'_>, prop: PropId) {
    if !ctx.has_quirk(Quirk::RemovalEndsNothing) {
        let engaged = ctx.iter::<InteractionState>().filter(|(_, engaged)| engaged.target == prop);
        let actors = engaged.map(|(actor, _)| actor).collect();
        end_those(ctx, &actors);
    }
}

fn end_those(ctx: &mut Ctx<'_>, actors: &ShortList<ActorId>) {
    for &actor in actors {
        ctx.disengage(actor);
    }
}

pub(super) fn interaction_due(ctx: &mut Ctx<'_>, actor: ActorId) {
    let Some(InteractionState { target, stage, .. }) = ctx.remove(actor) else { return };
    ctx.remove::<Selected>(actor);
    let Stage::Holding { verb, detail, by_button, .. } = stage else {
        return ctx.emit(Happening::Closed { actor, prop: target, timed_out: true });
    };
    let request = Request { actor, verb, target, detail };
    let done = run_command(ctx, actor, Command::Verb { verb, target, detail }, Origin::FinishedHold);
    let repeats = offer_for(ctx, &request).is_some_and(|offer| offer.repeats);
    if done.is_ok() && by_button && repeats && ctx.check(&request).is_ok() {
        begin_hold(ctx, &request, true);
    }
}

/// Ends an interaction whose target is gone or out of reach.
#[inline]
pub(crate) fn check_interaction(ctx: &mut Ctx<'_>, actor: ActorId) {
    if let Some(&InteractionState { target, stage, .. }) = ctx.get(actor) {
        check_target(ctx, actor, target, stage);
    }
}

#[inline(never)]
fn check_target(ctx: &mut Ctx<'_>, actor: ActorId, target: PropId, stage: Stage) {
    let (verb, detail) = if let Stage::Holding { verb, detail, .. } = stage { (verb, detail) } else { (verbs::USE, 0) };
    let request = Request { actor, verb, target, detail };
    let allowed = authorise(ctx, actor, &Command::Verb { verb, target, detail }) == Ok(true);
    let serves = |prop: PropRef<'_>| {
        let range = || offer_of_prop(ctx, &prop, &request).and_then(|offer| offer.range);
        is_usable(&prop).is_ok() && (allowed || reaches_prop(ctx, actor, &prop, range()).is_ok())
    };
    if !ctx.prop(target).is_some_and(serves) {
        ctx.disengage(actor);
    }
}
